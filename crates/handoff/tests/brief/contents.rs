use rewarm_handoff::{Git, LIMIT, Options, brief, fit, has_real_work};
use rewarm_session::{Call, EventKind, Prompt, Task, TaskStatus, Tool, ToolResult, ToolStatus};

use crate::script::{Script, assert_holds, section};

#[test]
fn says_where_the_work_broke_off() {
    let mut script = Script::asking("Port billing to the ledger API.");
    script.routine(120).prompt("Fix the three review comments.");
    script.reply("The import is fixed. The retry limit and the log level remain.");
    let output = format!("{}test rounds_half_even ... FAILED", "   Compiling dep\n".repeat(400));
    let text = script.run("cargo test -p billing", ToolStatus::Failed, &output).brief();
    assert_holds(section(&text, "Goal"), &["Port billing"]);
    assert_holds(section(&text, "Latest request"), &["three review comments"]);
    assert_holds(section(&text, "Last test"), &["`cargo test -p billing` failed", "rounds_half_even"]);
    assert_holds(section(&text, "Where to pick up"), &["unfinished", "the log level remain"]);
    assert_holds(&text, &["report119.rs", "messages", "rewarm recall --session s1 WORDS"]);
    assert!(!text.contains("Compiling"));
}

#[test]
fn a_failure_that_was_mended_is_not_reported() {
    let mut script = Script::asking("Make the tests pass.");
    script.run("go test ./...", ToolStatus::Failed, "--- FAIL: TestOld").edit("a.go");
    let text = script.run("go test ./...", ToolStatus::Done, "ok").brief();
    assert_holds(&text, &["`go test ./...` passed; no edit since"]);
    assert!(!text.contains("TestOld"));
}

#[test]
fn a_pipe_does_not_hide_a_failure() {
    let text = Script::asking("Build it.").run("go build | head", ToolStatus::Done, "a.go:3:9: undefined: x").brief();
    assert_holds(section(&text, "Last test"), &["failed", "undefined: x"]);
}

#[test]
fn keeps_decisions_with_what_they_decide() {
    let mut script = Script::asking("Port billing to the ledger API.");
    script.routine(120).reply("I suggest moving rounding into Ledger::post. Shall I?").prompt("да").edit("ledger.rs");
    let answers = ToolStatus::Answered(vec![("Which store?".into(), "SQLite".into())]);
    script.call(Tool::Ask { questions: vec!["Which store?".into()] }, answers, "");
    script.run("rm -r cache", ToolStatus::Refused { reason: "The cache takes a day to fill".into() }, "");
    let text = script.prompt("Now the docs, please.").brief();
    assert_holds(&text, &["moving rounding into Ledger::post", "Which store?\n  > SQLite"]);
    assert_holds(&text, &["turned down: run `rm -r cache`\n  > The cache takes a day"]);
}

#[test]
fn a_remark_in_mid_turn_adds_to_the_request() {
    let mut script = Script::asking("Port billing to the ledger API.");
    script.prompt("Now split the parser.").edit("a.rs");
    let text = script.push(EventKind::Prompt(Prompt { mid_turn: true, ..Prompt::typed("and log it too") })).brief();
    assert_holds(section(&text, "Latest request"), &["split the parser"]);
    assert_holds(section(&text, "Where to pick up"), &["and log it too"]);
}

#[test]
fn keeps_the_accepted_plan_and_the_open_tasks() {
    let mut script = Script::asking("Plan the move.");
    script.call(Tool::Plan { text: "# Move by table\n1. Users".into() }, ToolStatus::Done, "");
    script.call(Tool::Plan { text: "# Move at once".into() }, ToolStatus::Refused { reason: String::new() }, "");
    let task = |subject: &str, status| Task { subject: subject.into(), status };
    let tasks = vec![task("Users", TaskStatus::Done), task("Orders", TaskStatus::Started)];
    let text = script.call(Tool::Tasks(tasks), ToolStatus::Done, "").brief();
    assert_holds(&text, &["Move by table", "[x] 1 done: Users", "[ ] (in progress) Orders"]);
    assert!(!text.contains("Move at once") && !text.contains("Later requests"));
    assert_holds(section(&script.routine(2).brief(), "Accepted plan"), &["Later requests"]);
}

#[test]
fn names_loose_ends_until_they_are_tied() {
    let mut script = Script::asking("Run the benchmark.");
    let tool = Tool::Shell { command: "./bench.sh".into(), background: true };
    script.push(EventKind::Call(Call::new("c".into(), tool)));
    let handle = Some("job42".into());
    script.push(EventKind::ToolResult(ToolResult {
        call: "c".into(),
        status: ToolStatus::Done,
        output: "".into(),
        handle,
    }));
    assert_holds(&script.push(EventKind::Interrupted).brief(), &["interrupted", "(job42): run `./bench.sh`"]);
    assert!(!script.push(EventKind::Injected("job42 completed".into())).brief().contains("job42"));
}

#[test]
fn uses_the_last_summary_for_what_came_before_it() {
    let summary = "Summary:\n1. Primary Request and Intent:\n   Port billing.\n2. Files:\n   noise.rs\n\
                   3. Pending Tasks:\n   - Convert refunds";
    let text = Script::new("s1").push(EventKind::Summary(summary.into())).edit("a.rs").brief();
    assert_holds(section(&text, "From the agent's summary"), &["Port billing.", "Convert refunds"]);
    assert!(!text.contains("noise.rs"));
}

#[test]
fn focus_states_the_goal_and_steers_what_is_kept() {
    let mut script = Script::asking("Port billing to the ledger API.");
    script
        .routine(3)
        .prompt("Now convert the Zurich refunds report to the new call and check its totals.")
        .routine(300);
    assert!(!script.brief().contains("Zurich"));
    let focused = brief(&script.0, &Options { focus: Some("finish refunds"), ..Options::default() });
    assert_holds(&focused.text, &["## Next goal\n- > finish refunds", "Zurich"]);
    assert_eq!(focused.goal, "finish refunds");
}

#[test]
fn shows_the_work_tree_and_the_commands_in_use() {
    let mut script = Script::asking("Tidy the build.");
    script.run("cd web && CI=1 npm run lint 2>&1 | tail -3", ToolStatus::Done, "");
    script.run("git commit -m \"$(cat <<'EOF'\nTidy it\n\nmake nothing of this\nEOF\n)\"", ToolStatus::Done, "");
    assert_holds(&script.brief(), &["Commands that worked: `npm run lint`\n", "Committed, newest first: \"Tidy it\""]);
    let (commits, changes) = (vec!["abc1234 Tidy it".into()], vec![" M a.rs".into()]);
    let git = Git { root: "/repo".into(), branch: Some("tidy".into()), commits, changes };
    let text = brief(&script.0, &Options { git: Some(&git), ..Options::default() }).text;
    assert_holds(&text, &["Branch `tidy`", "Uncommitted: M a.rs", "abc1234 Tidy it"]);
}

#[test]
fn a_long_paste_keeps_its_two_ends() {
    let paste =
        format!("Why does this fail?\n{}Fix it without adding a dependency.", "журнал 日志 🙂\n".repeat(50_000));
    let text = Script::asking(&paste).brief();
    assert_holds(section(&text, "Goal"), &["Why does this fail?", "without adding a dependency"]);
    assert!(text.encode_utf16().count() <= LIMIT);
}

#[test]
fn an_emoji_across_the_limit_is_dropped_whole() {
    for limit in 200..210 {
        let text = fit(&"🙂".repeat(500), limit, Some(limit + 150));
        assert!(text.starts_with('🙂') && text.encode_utf16().count() <= limit && text.len() <= limit + 150);
    }
}

#[test]
fn fit_drops_the_least_needed_and_keeps_what_the_person_added() {
    let mut script = Script::asking("Port billing to the ledger API. Never push to main.");
    let edited = script.routine(120).brief() + "\nAsk Ines about the tax table.\n";
    assert_eq!(fit(&edited, 20_000, None), edited);
    let text = fit(&edited, 2_000, None);
    assert_holds(&text, &["Port billing", "Never push to main.", "number 119", "Ask Ines", "Shortened", "recall"]);
    assert!(text.chars().count() <= 2_000);
}

#[test]
fn a_question_and_its_answer_are_no_real_work() {
    let mut script = Script::asking("What is a monad?");
    assert!(!has_real_work(&script.reply("A pattern.").0));
    assert!(has_real_work(&script.edit("notes.md").0));
}

#[test]
fn a_conflict_and_unchecked_edits_are_still_open() {
    let mut script = Script::asking("Merge the parent branch.");
    script.run("git merge parent", ToolStatus::Failed, "Auto-merging a.go\nCONFLICT in a.go\nCONFLICT in b.go");
    let text = script.run("git status", ToolStatus::Done, "").edit("a.go").reply("Now the second file:").brief();
    assert_holds(section(&text, "Last test"), &["`git merge parent` failed", "CONFLICT in b.go"]);
    assert_holds(section(&text, "Where to pick up"), &["unfinished", "not built or tested since: a.go"]);
}
