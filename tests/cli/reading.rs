//! The rarer forms of logs, through the commands.

use std::fs;

use rusqlite::Connection;

use crate::support::{Scene, fixture, write};

#[test]
fn a_compaction_that_a_mod_supplied_cost_nothing_and_repeats_no_prompt() {
    let (scene, log) = (Scene::empty(), fixture("claude-code/compact-by-mod.jsonl").display().to_string());
    let report = scene.json(&["audit", &log]);
    let costs: Vec<_> =
        report["compactions"].as_array().unwrap().iter().map(|it| it["summary_cost"].as_f64()).collect();
    assert_eq!((costs, report["totals"]["requests"].as_u64()), (vec![Some(0.0); 2], Some(14)));
    assert_eq!(scene.ok(&["handoff", "--transcript", &log, "--stdout"]).matches("say COLD one").count(), 1);
}

#[test]
fn an_audit_finds_every_channel_of_opencode_and_counts_a_copy_once() {
    let scene = Scene::empty();
    let add = |name: &str, dump: &str| {
        let path = scene.home.join(".local/share/opencode").join(name);
        write(&path, "");
        let rows = fs::read_to_string(fixture(dump)).unwrap();
        Connection::open(path).unwrap().execute_batch(&format!("PRAGMA synchronous = OFF; {rows}")).unwrap();
        scene.json(&["audit"])["totals"]["requests"].as_u64().unwrap()
    };
    let one = add("opencode-beta.db", "opencode-v1/run.sql");
    assert_eq!(add("opencode.db", "opencode-v1/run.sql"), one);
    assert!(add("opencode-local.db", "opencode-v2/subagent.sql") > one);
}
