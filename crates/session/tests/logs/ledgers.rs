//! What a ledger has beside the usage: tools, changes, titles and limits.

use std::fs;

use jiff::Timestamp;
use rewarm_session::{Changed, Detail, EventKind, Limit, Log, TailExtent};
use rusqlite::Connection;
use serde_json::json;

use crate::{
    support::*,
    write::{Act::*, *},
};

fn text(name: &str) -> String {
    fs::read_to_string(fixture_path(name)).unwrap()
}

fn tools(log: &Log) -> Vec<String> {
    ledger(log).requests().flat_map(|(_, request)| request.tools.iter().map(|name| name.to_string())).collect()
}

fn changes(log: &Log) -> Vec<Changed> {
    pick(&ledger(log), |kind| if let EventKind::Changed(what) = kind { Some(*what) } else { None })
}

/// The text with the last `from` in it replaced.
fn with_last(text: &str, from: &str, to: &str) -> String {
    let (before, after) = text.rsplit_once(from).unwrap();
    [before, to, after].concat()
}

#[test]
fn a_ledger_names_every_call_that_the_transcript_has() {
    for name in [
        "claude-code/plain-1h.jsonl",
        "pi/edits.jsonl",
        "opencode-v1/edits-and-fork.sql d7JkQ",
        "opencode-v2/edits-and-fork.sql QXz4YW",
    ] {
        let log = fixture(name);
        let called =
            pick(&whole(&log), |kind| if let EventKind::Call(it) = kind { Some(it.name.clone()) } else { None });
        assert!(called.len() > 3, "{name}");
        assert_eq!(tools(&log), called, "{name}");
    }
    let direct = tools(&fixture("codex/exec-resume-direct-tools.jsonl"));
    assert!(direct.contains(&"exec_command".into()) && direct.contains(&"apply_patch".into()));
}

#[test]
fn an_mcp_tool_has_one_form_of_name() {
    let story = [Prompt, Respond(Response { edits: 1, ..Response::default() })];
    let stored = Saved::by(|path| database(&story, false, path));
    let rename = r#"UPDATE session_message SET data = replace(data, '"edit"', '"docs_find"')"#;
    Connection::open(&stored.path).unwrap().execute(rename, []).unwrap();
    let direct = rollout(&story, false).replace(r#""apply_patch""#, r#""find","namespace":"mcp__docs__""#);
    let item = json!({"type": "McpToolCall", "id": "m", "server": "docs", "tool": "find"});
    let ran = json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let scripted = rollout(&story, false).replace(r#""apply_patch""#, r#""exec""#) + &lines(&[ran]);
    for log in [stored, Saved::bytes(direct), Saved::bytes(scripted)] {
        assert_eq!(tools(&log), ["mcp__docs__find"]);
        assert!(
            pick(&whole(&log), |kind| matches!(kind, EventKind::Call(it) if it.is_external()).then_some(())) == [()]
        );
    }
}

#[test]
fn only_a_change_after_the_first_request_is_an_event() {
    let plain = text("claude-code/plain-1h.jsonl");
    let more = [
        json!({"type": "user", "version": "9.9.9", "message": {"content": "Go on."}}),
        json!({"type": "attachment", "attachment": {"type": "deferred_tools_delta"}}),
    ];
    let changed = with_last(&plain, r#""effort":"medium","perTurn"#, r#""effort":"high","perTurn"#) + &lines(&more);
    assert_eq!(changes(&Saved::bytes(plain)), []);
    assert_eq!(changes(&Saved::bytes(changed)), [Changed::Setting, Changed::Version, Changed::Tools]);

    assert_eq!(changes(&fixture("opencode-v2/migrated-from-v1.sql um42D")), [Changed::Version]);

    let level = json!({"type": "thinking_level_change", "thinkingLevel": "off"});
    let efforts = ["low", "low", "high"].map(|effort| json!({"type": "turn_context", "payload": {"effort": effort}}));
    let stored = fixture("opencode-v2/edits-and-fork.sql QXz4YW");
    assert_eq!(changes(&stored), []);
    let switch = "UPDATE session_message SET data = json_set(data, '$.agent', 'plan') WHERE seq >= 45";
    Connection::open(&stored.path).unwrap().execute(switch, []).unwrap();
    let pi = Saved::bytes(text("pi/edits.jsonl") + &lines(&[level]));
    for log in [pi, Saved::bytes(rollout(&[Prompt, respond(1, 1)], false) + &lines(&efforts)), stored] {
        assert_eq!(changes(&log), [Changed::Setting], "{}", log.harness);
    }
}

#[test]
fn the_persons_title_outranks_the_harnesss() {
    let made_up = |title| json!({"type": "ai-title", "aiTitle": title, "sessionId": "s"});
    let own = json!({"type": "custom-title", "customTitle": "Mine"});
    let title = |log: Saved| ledger(&log).title.unwrap();
    assert_eq!(title(Saved::rows(&[made_up("One"), made_up("Two")])), "Two");
    assert_eq!(title(Saved::rows(&[made_up("One"), own, made_up("Two")])), "Mine");
    assert_eq!(title(Saved::bytes(entries(&[]) + &lines(&[json!({"type": "session_info", "name": "Mine"})]))), "Mine");
    assert!(!title(fixture("opencode-v2/edits-and-fork.sql QXz4YW")).is_empty());
}

#[test]
fn old_sessions_of_a_database_can_be_left_out() {
    let log = Saved::by(|path| database(&[Prompt, Idle { minutes: 14_400 }, respond(1, 1)], false, path));
    let sessions = |days: i64| {
        log.reduce_ledgers(Timestamp::from_millisecond(START + days * 86_400_000).ok(), |session| session).unwrap()
    };
    assert_eq!((sessions(10).len(), sessions(12).len()), (1, 0));
    assert_eq!(sessions(10), log.ledgers().unwrap());
}

#[test]
fn codex_logs_its_limits_after_a_request() {
    let window = r#""primary":{"used_percent":41.0,"window_minutes":300,"resets_at":1798870000}"#;
    let log = Saved::bytes(with_last(&text("codex/tui-edits.jsonl"), r#""primary":null"#, window));
    let limit =
        Limit { window_minutes: 300, used_percent: 41.0, resets_at: Timestamp::from_second(1_798_870_000).ok() };
    for session in [log.tail(TailExtent::LAST_USAGE, Detail::Counts).unwrap(), whole(&log), ledger(&log)] {
        assert_eq!(last_work(&session).limits, [limit]);
        assert_eq!(session.requests().flat_map(|(_, request)| &request.limits).count(), 1);
    }
}
