//! What the brief says comes next.

use rewarm_session::{Call, EventKind, Tool, ToolStatus};

use crate::script::{Script, assert_holds, section};

fn next(script: &Script) -> String {
    section(&script.brief(), "Where to pick up").to_owned()
}

#[test]
fn a_failure_is_next_until_something_is_edited() {
    let mut script = Script::asking("Make the tests pass.");
    for _ in 0..3 {
        script.run("make lint", ToolStatus::Done, "");
    }
    script.run("go test ./tax 2>&1 | tail -9", ToolStatus::Done, "--- FAIL: TestRound");
    script.call(Tool::Read { path: "/repo/tax_test.go".into() }, ToolStatus::Done, "");
    assert_holds(&next(&script), &["read tax_test.go", "fix the failure of `go test ./tax`"]);
    assert_holds(&next(script.edit("tax.go")), &["That edit is applied", "run `go test ./tax`"]);
    script.run("go test ./tax", ToolStatus::Done, "ok");
    assert_holds(&next(script.edit("tax.go")), &["run `make lint`"]);
}

#[test]
fn a_piped_check_is_told_by_its_evidence() {
    for (filter, output, verdict) in [
        ("tail -3", "12 passed; 0 failed", "` passed"),
        ("tail -3", "", "` passed"),
        ("tail -3", "11 passed, 1 failed", "fix the failure of `npm test`"),
        ("tail -3", "closing the pool", "no failure at the end of its output"),
        ("grep tax", "", "Next: run `npm test"),
    ] {
        let text =
            Script::asking("Run the tests.").run(&format!("npm test | {filter}"), ToolStatus::Done, output).brief();
        assert_holds(&text, &[verdict]);
    }
}

#[test]
fn a_check_without_a_result_is_run_again() {
    let tool = Tool::Shell { command: "cargo test".into(), background: false };
    let mut script = Script::asking("Run the tests.");
    assert_holds(&next(script.push(EventKind::Call(Call::new("c".into(), tool)))), &["`cargo test`", "run that again"]);
}

#[test]
fn an_edited_script_is_checked_by_running_it() {
    let mut script = Script::asking("Mend the smoke test.");
    script.run("./bin/smoke.sh --keep", ToolStatus::Done, "").run("make test", ToolStatus::Done, "");
    assert_holds(&next(script.edit("bin/smoke.sh")), &["run `./bin/smoke.sh --keep`"]);
}

#[test]
fn an_offer_stays_open_until_an_edit() {
    let mut script = Script::asking("Why is the index corrupt?");
    script.reply("The status call rewrites it.\nWant me to drop it?").prompt("Since when has it been there?");
    script.reply("Since March.").prompt("That is a long time.");
    assert_holds(&next(&script), &["last offer", "The status call rewrites it. Want me to drop it?"]);
    assert!(!next(script.edit("status.go")).contains("offer"));
}

#[test]
fn a_question_puts_a_commit_off_and_a_refusal_ends_it() {
    let stopped = |reason: &str| {
        let mut script = Script::asking("Write the migration.");
        script
            .run("git commit -m 'Migrate'", ToolStatus::Refused { reason: reason.into() }, "")
            .prompt("Thanks, move on.");
        script
    };
    assert_holds(&stopped("Does it handle empty tables?").brief(), &["stopped this to ask", "a commit was put off"]);
    assert!(!next(&stopped("I commit myself.")).contains("put off"));
    assert!(!next(stopped("Is it safe?").run("git commit -m 'Migrate'", ToolStatus::Done, "")).contains("put off"));
}
