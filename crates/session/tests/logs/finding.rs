//! Finding a folder's sessions in each harness's home.

use std::{
    fs::{self, File},
    path::Path,
    time::{Duration, SystemTime},
};

use rewarm_session::{Harness, Wanted};
use serde_json::{Value, json};

use crate::support::*;

fn save(path: &Path, header: Value, touched: u64) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, lines(&[header])).unwrap();
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(touched))
        .unwrap();
}

/// The ids, newest first.
fn find(harness: Harness, home: &Path, wanted: Wanted) -> Vec<String> {
    let mut found = harness.find(home, wanted);
    found.sort_by_key(|found| std::cmp::Reverse(found.touched));
    found.into_iter().map(|found| found.id).collect()
}

fn within(folder: &str) -> Wanted<'_> {
    Wanted::In(Path::new(folder))
}

#[test]
fn claude_code_turns_every_other_character_into_a_dash() {
    let home = tempfile::tempdir().unwrap();
    save(&home.path().join("projects/C--Program-Files-x/one.jsonl"), json!({}), 1);
    save(&home.path().join("projects/C--Program-Files-x/agent-two.jsonl"), json!({}), 2);
    save(&home.path().join(format!("projects/-{}-hash/three.jsonl", "a".repeat(199))), json!({}), 3);
    assert_eq!(find(Harness::ClaudeCode, home.path(), within(r"C:\Program Files\x")), ["one"]);
    assert_eq!(find(Harness::ClaudeCode, home.path(), within(&format!("/{}", "a".repeat(250)))), ["three"]);
    assert_eq!(find(Harness::ClaudeCode, home.path(), Wanted::All), ["three", "one"]);
    assert_eq!(find(Harness::ClaudeCode, home.path(), Wanted::Id("th")), ["three"]);
}

#[test]
fn the_newest_of_many_is_found() {
    let home = tempfile::tempdir().unwrap();
    for number in 0..601 {
        save(&home.path().join(format!("projects/-app/{number}.jsonl")), json!({}), (number + 200) % 601);
    }
    assert_eq!(find(Harness::ClaudeCode, home.path(), within("/app"))[..2], ["400", "399"]);
    assert_eq!(find(Harness::ClaudeCode, home.path(), Wanted::All).len(), 601);
}

#[test]
fn codex_sessions_are_told_apart_by_their_first_line() {
    let home = tempfile::tempdir().unwrap();
    let add = |folder: &str, id: &str, cwd: &str, source: Value, touched| {
        let header = json!({"type": "session_meta", "payload": {"id": id, "cwd": cwd, "source": source}});
        save(&home.path().join(format!("{folder}/rollout-2027-01-02T04-00-00-{id}.jsonl")), header, touched);
    };
    add("sessions/2026/12/31", "resumed", "/app", json!("cli"), 5);
    add("sessions/2027/01/02", "later", "/app", json!("vscode"), 4);
    add("sessions/2027/01/02", "helper", "/app", json!({"subagent": "review"}), 9);
    add("archived_sessions", "archived", "/app", json!("cli"), 3);
    assert_eq!(find(Harness::Codex, home.path(), Wanted::All), ["resumed", "later", "archived"]);
    (0..600).for_each(|number| add("sessions/2027/01/03", &format!("other{number}"), "/other", json!("cli"), 8));
    assert_eq!(find(Harness::Codex, home.path(), within("/app")), ["resumed", "later"]);
    add("sessions/2027/01/04", "latest", "/app", json!("cli"), 2);
    let prompted = json!({"session_id": "resumed", "ts": 4_000_000_000u64, "text": "Go on."});
    save(&home.path().join("history.jsonl"), prompted, 5);
    assert_eq!(find(Harness::Codex, home.path(), within("/app")), ["resumed", "latest"]);
    assert_eq!(find(Harness::Codex, home.path(), Wanted::Id("arch")), ["archived"]);
}

#[test]
fn pi_sessions_lie_by_project_or_side_by_side() {
    let home = tempfile::tempdir().unwrap();
    save(&home.path().join("--my-app--/2027-01-02T04-00-00-000Z_nested.jsonl"), json!({"cwd": "/my/app"}), 1);
    save(&home.path().join("2027-01-02T05-00-00-000Z_flat.jsonl"), json!({"cwd": "/site"}), 2);
    save(&home.path().join("2027-01-02T06-00-00-000Z_other.jsonl"), json!({"cwd": "/other"}), 3);
    assert_eq!(find(Harness::Pi, home.path(), within("/my/app")), ["nested"]);
    assert_eq!(find(Harness::Pi, home.path(), within("/site")), ["flat"]);
    assert_eq!(find(Harness::Pi, home.path(), Wanted::All), ["other", "flat", "nested"]);
}

#[test]
fn opencode_lists_a_migrated_session_once_and_no_subagent() {
    let migrated = fixture("opencode-v2/migrated-from-v1.sql um42D");
    let id = migrated.session.clone().unwrap();
    assert_eq!(find(Harness::OpenCode, &migrated.path, within("/home/dev/project"))[1..], [id.as_str()]);
    assert_eq!(find(Harness::OpenCode, &migrated.path, Wanted::Id(&id[..16])), [id.as_str()]);
    assert!(find(Harness::OpenCode, &migrated.path, within("/elsewhere")).is_empty());
    assert_eq!(find(Harness::OpenCode, &fixture("opencode-v1/subagent.sql btY90").path, Wanted::All).len(), 1);
}

#[test]
fn a_missing_home_has_no_sessions() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("missing");
    assert!(Harness::ALL.iter().all(|it| it.find(&home, Wanted::All).is_empty() && it.stores(&home).is_empty()));
    assert!(!home.exists());
}
