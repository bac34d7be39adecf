//! The real harnesses against a mock API. Run them with `tests/harness/run.sh`.
//!
//! The tests in this file check the rig itself, without rewarm's hooks.

mod claude_code;
mod claude_code_compacting;
mod codex;
mod compacting;
mod kept;
mod menu;
mod opencode;
mod pi;
pub mod rig;
mod scene;
mod settings;

use std::time::Duration;

use jiff::Timestamp;
use rig::{ClaudeCode, Codex, Harness, Kind, OpenCode, Pi, Reply, Rig, Usage};

const BREAK: Duration = Duration::from_secs(2 * 60 * 60);

fn smoke(harness: impl Harness + 'static) {
    let mut rig = Rig::new(harness);
    assert!(rig.home.rewarm(&["--version"]).contains("rewarm"));

    rig.start();
    rig.api.queue(Reply::shell("echo $((6 * 7))nd > answer"));
    rig.api.queue(Reply::text("The answer is written."));
    rig.prompt("Write the answer down");
    assert_eq!(rig.home.read("project/answer"), "42nd\n");
    assert_eq!(rig.api.conversation().len(), 2);

    let large = Usage::context(212_000);
    rig.api.report(large);
    rig.prompt("Now grow large");
    assert!(rig.log().contains(&large.cache_read.to_string()));

    rig.age(BREAK);
    let idle = Timestamp::now().duration_since(rig.last_logged());
    assert!((BREAK..BREAK * 2).contains(&idle.unsigned_abs()), "{idle:#}");

    rig.prompt("Carry on after the break");
    assert!(rig.api.last().contains("Write the answer down"));
    assert!(rig.api.requests(Kind::Summary).is_empty());

    rig.compact();
    assert_eq!(rig.api.conversation().len(), 4);
    rig.prompt("Carry on after the summary");
    assert!(rig.api.last().contains(rig::SUMMARY_MARK));
    rig.quit();

    rig.api.queue(Reply::text("Nobody is watching."));
    assert!(rig.headless("Work alone").contains("Nobody is watching."));
    assert!(!rig.api.last().contains("Carry on"));
    rig.resume_headless("Work alone again");
    assert!(rig.api.last().contains("Nobody is watching."));
}

#[test]
fn smoke_claude_code() {
    smoke(ClaudeCode);
}

#[test]
fn smoke_codex() {
    smoke(Codex);
}

#[test]
fn smoke_opencode_1() {
    smoke(OpenCode::V1);
}

#[test]
fn smoke_opencode_2() {
    smoke(OpenCode::V2);
}

#[test]
fn smoke_pi() {
    smoke(Pi);
}
