//! How work is finished in a session.

use rewarm_session::ToolStatus;

use crate::script::{Script, assert_holds};

fn finished_once(request: &str, last_command: &str) -> Script {
    let mut script = Script::asking(request);
    script.edit("tax.rs").run("cargo test tax::rounds", ToolStatus::Done, "").edit("tax.rs");
    script.run("cargo test && cargo clippy && cargo fmt", ToolStatus::Done, "").run(last_command, ToolStatus::Done, "");
    script.reply("Done.").prompt("Now the refunds.").edit("refund.rs");
    script
}

#[test]
fn names_the_closing_checks_and_those_still_to_run() {
    let mut script = finished_once("Round to even.", "ls");
    assert_holds(&script.brief(), &["with `cargo fmt`, then `cargo clippy`, then `cargo test`. Still to do"]);
    script.run("cargo test", ToolStatus::Done, "");
    assert_holds(&script.brief(), &["Still to run: `cargo fmt`, `cargo clippy`."]);
    assert!(!script.brief().contains("committing"));
}

#[test]
fn tells_commits_that_were_asked_for_from_the_agents_own() {
    let asked = finished_once("Round to even, and commit.", "git commit -m Round").brief();
    assert_holds(&asked, &["committing when asked (commits: 1; never pushed)", "not committed its latest edits"]);
    let own = finished_once("Round to even.", "git commit -m Round && git push").brief();
    assert_holds(&own, &["committing by itself", "pushes: 1"]);
}
