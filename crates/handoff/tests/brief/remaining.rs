//! What is left of the current request.

use rewarm_session::{CallArgs, EventKind, Tool, ToolStatus};

use crate::script::{Script, assert_holds, section};

fn next(script: &Script) -> String {
    section(&script.brief(), "Where to pick up").to_owned()
}

#[test]
fn repeats_the_agents_own_list() {
    let mut script = Script::asking("Guard the overwrite.");
    script.reply("I'll need to:\n1. Add a flag\n2. Compare the times").edit("resume.go");
    assert_holds(&next(&script), &["edits since: 1", "| 2. Compare the times"]);
}

#[test]
fn names_the_files_of_the_plan_that_have_no_edit() {
    let mut script = Script::asking("Plan the rounding.");
    script.call(
        Tool::Plan { text: "Add tax.Round to src/tax.go, and call it in cart.go.".into() },
        ToolStatus::Done,
        "",
    );
    assert_holds(&next(script.edit("src/tax.go")), &["not edited since: cart.go\n"]);
}

#[test]
fn a_new_helper_is_open_until_an_edit_uses_it() {
    let change = |after: &str| EventKind::CallArgs(CallArgs::Change { before: String::new(), after: after.into() });
    let mut script = Script::asking("Guard the overwrite.");
    script.edit("resume.go").push(change("// isNewer compares.\nfunc isNewer() bool {}"));
    assert_holds(&next(&script), &["used by none of these edits yet: isNewer"]);
    assert!(!next(script.edit("resume.go").push(change("if isNewer() {"))).contains("used by none"));
}

#[test]
fn names_every_failing_test_and_keeps_the_reason() {
    let output: String =
        (0..14).map(|n| format!("--- FAIL: TestCase{n} (0.4s)\n    a_test.go:{n}: got {n} rows\n")).collect();
    let text = Script::asking("Run the tests.").run("go test ./...", ToolStatus::Failed, &output).brief();
    assert_holds(&text, &["got 0 rows", "[11 more failing: TestCase3, ", "TestCase13]"]);
}

#[test]
fn the_agents_next_words_settle_a_filtered_check() {
    let after =
        |words: &str| Script::asking("Lint it.").run("make lint | head", ToolStatus::Done, "…").reply(words).brief();
    assert_holds(&after("Lint is clean. Now the tests:"), &["passed, by the agent's account"]);
    assert_holds(&after("Lint is not clean yet:"), &["no failure in what the filter let through"]);
}
