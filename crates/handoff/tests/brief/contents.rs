//! What a brief holds, and what gives way when the room is short.

use rewarm_handoff::{Options, brief};
use rewarm_session::{Call, EventKind, Task, TaskStatus, Tool, ToolResult, ToolStatus};

use crate::script::{Script, assert_holds, assert_in_order, assert_lacks, section};

const GOAL: &str = "Port billing to the ledger API.";

#[test]
fn a_conversation_that_fits_is_whole_and_in_order() {
    let said: Vec<String> = (0..60).map(|at| format!("Words number {at}, {}end.", "and more ".repeat(at))).collect();
    let mut script = Script::new("s1");
    said.chunks(2).for_each(|turn| _ = script.prompt(&turn[0]).edit("a.rs").reply(&turn[1]));
    let text = script.sized(45_000);
    assert_in_order(&text, &said.iter().map(String::as_str).collect::<Vec<_>>());
    assert_lacks(section(&text, "Conversation"), &["[…"]);
}

#[test]
fn every_size_keeps_both_ends_and_counts_the_gap() {
    let mut script = Script::asking(GOAL);
    script.routine(400).run(
        "cargo test",
        ToolStatus::Failed,
        &format!("{}rounds ... FAILED", "Compiling\n".repeat(900)),
    );
    for size in [2_000, 9_500, 45_000] {
        let text = script.sized(size);
        assert_in_order(
            &text,
            &[GOAL, " by the person]", "report number 399", "`cargo test`, which gave an error", "FAILED"],
        );
        assert!(text.chars().count() <= size);
    }
}

#[test]
fn a_paste_keeps_its_ends() {
    let paste = format!("Why does this fail?\n{}Add no dependency.", "журнал 日志 🙂 line\n".repeat(50_000));
    assert_in_order(&Script::asking(&paste).brief(), &["> Why does this fail?", "\n  […]\n", "> Add no dependency."]);
}

#[test]
fn a_bare_yes_an_answer_and_a_refusal_keep_their_occasions() {
    let mut script = Script::asking(GOAL);
    let answer = ToolStatus::Answered(vec![("Which rounding?".into(), "Half to even".into())]);
    script.call(Tool::Ask { questions: Vec::new() }, answer, "");
    script.run("git push", ToolStatus::Refused { reason: "Open a draft first".into() }, "").routine(200);
    let text = script.reply("Shall I move it into Ledger::post?").prompt("yes").routine(8).brief();
    let refusal = "so not done: Ran `git push`";
    assert_in_order(
        &text,
        &["| Which rounding?", "> Half to even", refusal, "> Open a draft", "Ledger::post?", "> yes"],
    );
}

#[test]
fn reports_are_quoted_from_the_foreground_and_the_background() {
    let delegate = |background| Tool::Delegate { description: "Find the cause".into(), background };
    let mut script = Script::asking(GOAL);
    script.call(delegate(false), ToolStatus::Done, "The limit is 4096.");
    script.push(Call::new("bg".into(), delegate(true)).into());
    let started =
        ToolResult { call: "bg".into(), status: ToolStatus::Done, output: "".into(), handle: Some("a7".into()) };
    assert_holds(&script.push(started.into()).brief(), &["no end logged: Asked a subagent: Find the cause (a7)"]);
    let text =
        script.push(EventKind::Report { agent: "a7".into(), text: "The cache is stale.".into() }).routine(99).brief();
    assert_in_order(&text, &["A subagent reported (Find the cause)", "The limit is 4096.", "The cache is stale."]);
    assert_lacks(&text, &["no end logged"]);
}

#[test]
fn a_file_is_shown_as_it_now_stands() {
    let mut script = Script::asking(GOAL);
    script.read("tax.go", "func Round(cents int) int {\n\treturn truncate(cents)\n}\n");
    script.replace("tax.go", "truncate(cents)", "halfUp(cents, scale)").replace("tax.go", "halfUp", "halfEven");
    let text = script.reply("Done.").brief();
    assert_holds(
        section(&text, "Files as"),
        &["  func Round(cents int) int {\n  \treturn halfEven(cents, scale)\n  }\n"],
    );
    assert_lacks(&text, &["truncate", "halfUp"]);
}

#[test]
fn an_edit_with_no_result_is_not_taken_as_made() {
    let mut script = Script::asking(GOAL);
    script.replace("tax.go", "old", "return halfEven(cents)").0.events.pop();
    let text = script.brief();
    assert_holds(&text, &["tax.go, with no result logged\n  ```\n  return halfEven(cents)"]);
    assert_eq!(section(&text, "Files as"), "");
}

#[test]
fn a_name_that_nothing_else_shows_comes_with_its_line_and_source() {
    let mut script = Script::asking(GOAL);
    let noise = "nothing of note here\n".repeat(300);
    script.run("./limits", ToolStatus::Done, &format!("{noise}quota of widget_pool is 4117\n{noise}"));
    assert_holds(section(&script.routine(3).brief(), "Lines that"), &["output: quota of widget_pool is 4117"]);
}

#[test]
fn a_secret_is_no_name_though_it_also_stands_alone_nearby() {
    let mut script = Script::asking(GOAL);
    let noise = |lines| "nothing of note here\n".repeat(lines);
    let output = format!("{}password:\n  xK9mQ2vLp7Zt\n{}xK9mQ2vLp7Zt\n{}", noise(300), noise(20), noise(300));
    assert_lacks(&script.run("./settings", ToolStatus::Done, &output).routine(3).brief(), &["xK9mQ2vLp7Zt"]);
}

#[test]
fn tasks_are_stated_with_their_age_and_never_as_orders() {
    let task = |subject: &str, status| Task { subject: subject.into(), status };
    let tasks = Tool::Tasks(vec![task("Users", TaskStatus::Done), task("Orders", TaskStatus::Started)]);
    let text = Script::asking(GOAL).call(tasks, ToolStatus::Done, "").routine(3).brief();
    assert_holds(&text, &["marked them, 3 prompts ago\n  ```\n  [>] Orders\n  ```"]);
    assert_lacks(&text, &["Users", "Next"]);
}

#[test]
fn a_plan_is_called_accepted_only_if_it_was() {
    let plan = |text: &str| Tool::Plan { text: text.into() };
    let mut script = Script::asking(GOAL);
    script.call(plan("All at once"), ToolStatus::Refused { reason: "Too risky".into() }, "");
    let text = script.call(plan("Table by table"), ToolStatus::Done, "").edit("a.rs").brief();
    assert_in_order(
        &text,
        &["no acceptance logged:\n| All at once", "> Too risky", "the person accepted:\n| Table by table"],
    );
}

#[test]
fn a_focus_keeps_what_mentions_it() {
    let mut script = Script::asking(GOAL);
    script.routine(50).reply("Refunds are netted at settlement.").edit("a.rs").routine(200);
    let made = brief(&script.0, &Options { focus: Some("finish the refunds"), ..Options::default() });
    assert_in_order(&made.text, &["Refunds are netted", "## Next goal\n> finish the refunds"]);
    assert_eq!(made.goal, "finish the refunds");
    assert_lacks(&script.brief(), &["Refunds are netted"]);
}

#[test]
fn an_edit_of_code_shows_that_plan_mode_has_ended() {
    let mut script = Script::asking(GOAL);
    assert_holds(&script.push(EventKind::Planning(true)).edit("plan.md").brief(), &["Plan mode is on"]);
    assert_lacks(&script.edit("a.rs").brief(), &["Plan mode"]);
}

#[test]
fn a_long_last_reply_leaves_room_for_the_earlier_turns_answers() {
    let mut script = Script::new("s1");
    for turn in 0..12 {
        script.prompt(&format!("What are the choices for part {turn} of the ledger, and which one is best?"));
        script.reply(&format!("Part {turn} takes option A. {}", "It keeps the totals as they are. ".repeat(8)));
    }
    script.prompt("Now go through all files of the ledger, and explain each of them.");
    for file in 0..60 {
        let text: String = (0..40).map(|line| format!("let value_{file}_{line} = total + {line};\n")).collect();
        script.read(&format!("src/part{file}.rs"), &text).run("make", ToolStatus::Done, &text);
    }
    for _ in 0..3 {
        script
            .reply(&"This file holds one part of the ledger.\n".repeat(200))
            .prompt("Say more of the next files, please, at the same length.");
    }
    let text = script.sized(45_000);
    (0..12).for_each(|turn| assert_holds(&text, &[&format!("Part {turn} takes option A.")]));
}
