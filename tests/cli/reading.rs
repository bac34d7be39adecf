//! The rarer forms of logs, through the commands.

use std::{fs, time::SystemTime};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{HOUR, Scene, fixture, write};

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

#[test]
fn a_codex_thread_in_several_files_is_audited_as_it_would_be_in_one() {
    let audits = |is_split: bool| {
        let scene = Scene::empty();
        let row = |hours_ago: u32, kind: &str, payload: Value| {
            format!("{}\n", json!({"timestamp": scene.now() - hours_ago * HOUR, "type": kind, "payload": payload}))
        };
        let turn = |hours_ago: u32, context: u64| {
            let usage = json!({"input_tokens": context, "cached_input_tokens": 5_000});
            let record = json!({"response_id": format!("resp_{context}a"), "usage": usage});
            row(hours_ago, "turn_context", json!({"model": "gpt-6.3-astra"}))
                + &row(hours_ago, "event_msg", json!({"type": "user_message", "message": "Go on."}))
                + &row(hours_ago, "token_usage_record", record)
        };
        let head = |base: Value| row(80, "session_meta", json!({"id": "story", "cwd": "/app", "history_base": base}));
        let save = |ending: &str, text: String, is_old: bool| {
            let path =
                scene.home.join(format!(".codex/sessions/2027/01/02/rollout-2027-01-02T00-00-00-{ending}.jsonl"));
            write(&path, text);
            if is_old {
                fs::File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH + 55 * 365 * 24 * HOUR).unwrap();
            }
        };
        let parts = [turn(80, 20_000) + &turn(79, 150_000), turn(70, 180_000), turn(0, 200_000)];
        if is_split {
            let after = |file: &str| head(json!({"thread_id": file, "end_byte_offset": 0}));
            save("story", head(Value::Null) + &parts[0], true);
            save("story_second", after("story") + &parts[1], true);
            save("story_third", after("story") + &parts[2], false);
        } else {
            save("story", head(Value::Null) + &parts.concat(), false);
        }
        [&["audit"][..], &["audit", "--since", "today"]].map(|args| {
            let mut report = scene.json(args);
            report["files"].take();
            report
        })
    };
    let whole = audits(false);
    assert_eq!([&whole[0]["totals"]["requests"], &whole[1]["misses"][0]["count"]], [4, 1]);
    assert_eq!(audits(true), whole);
}

#[test]
fn a_relay_may_number_its_responses_anew_in_each_session() {
    for prefix in ["chatcmpl-", "msg_00000000"] {
        let mut scene = Scene::empty();
        for (hours, session) in [(1, "early"), (2, "later")] {
            scene.switch_to(session);
            scene.log.wait(hours * HOUR).turn("Go on.", 60_000);
            let relayed = fs::read_to_string(&scene.log.path).unwrap().replace(&format!("msg-{session}-"), prefix);
            write(&scene.log.path, &relayed);
            write(&scene.log.path.with_file_name(format!("{session}-fork.jsonl")), relayed.replace(session, "fork"));
        }
        assert_eq!(scene.json(&["audit"])["totals"]["requests"], 4, "{prefix}");
    }
}
