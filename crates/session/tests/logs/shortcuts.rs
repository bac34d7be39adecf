//! The quick ways through a Claude Code log give what the plain way gives.

use std::fs;

use rewarm_session::{Event, EventKind, Session};
use serde_json::json;

use crate::support::{Saved, fixture_path, ledger, prompts, reordered, whole};

fn billed(text: &str) -> Session {
    let mut session = ledger(&Saved::bytes(text));
    session
        .events
        .retain(|event| matches!(event.kind, EventKind::Request(_) | EventKind::Call(_) | EventKind::Prompt(_)));
    // A ledger has no use for these.
    Session { turn: None, branch: None, ..session }
}

#[test]
fn a_skimmed_ledger_equals_a_parsed_one() {
    let decoy = json!({
        "usage": {"input_tokens": 7}, "id": "x", "model": "y", "type": "assistant", "uuid": "z", "timestamp": "1999",
        "list": [], "stop_reason": null, "content": [{"type": "tool_result"}], "name": "Read",
    });
    let mut logs = 0;
    for path in rewarm_session::logs_under(&fixture_path("claude-code")) {
        let clean = fs::read_to_string(path.unwrap()).unwrap();
        let with_decoys = clean.replace(r#""input":{"#, &format!(r#""input":{{"decoy":{decoy},"#));
        let on_windows = clean.replace("/home/dev/project", r"C:\\Users\\dev\\project");
        let joined = clean.replace("\"gitBranch\":\"main\"}\n{\"parentUuid\"", "{\"parentUuid\"");
        for text in [clean, with_decoys, on_windows] {
            assert_eq!(billed(&text), billed(&reordered(&text)));
        }
        assert_eq!(billed(&joined).requests().count(), billed(&reordered(&joined)).requests().count());
        logs += 1;
    }
    assert!(logs > 10);
}

#[test]
fn a_skimmed_conversation_equals_a_parsed_one() {
    let clean = fs::read_to_string(fixture_path("claude-code/plain-1h.jsonl")).unwrap();
    let spaced =
        clean.replace(r#","toolUseResult":"#, r#", "toolUseResult":"#).replace(r#"{"parentUuid""#, r#"{ "parentUuid""#);
    assert!(spaced != clean);
    assert_eq!(whole(&Saved::bytes(clean)), whole(&Saved::bytes(spaced)));
}

#[test]
fn a_skimmed_report_of_progress_still_links_the_chain() {
    let prompt =
        |id: &str, parent: &str| json!({"type": "user", "uuid": id, "parentUuid": parent, "message": {"content": id}});
    let progress = format!(
        r#"{{"parentUuid":"first","isSidechain":false,"type":"progress","data":{{"uuid":"inner","output":"{}"}},"parentToolUseID":"t","uuid":"link"}}"#,
        "x".repeat(1_000)
    );
    let log =
        format!("{}\n{progress}\n{}\n{}\n", prompt("first", "gone"), prompt("rewound", "link"), prompt("live", "link"));
    assert_eq!(prompts(&whole(&Saved::bytes(log))), ["first", "live"]);
}

#[test]
fn a_large_log_read_in_stretches_loses_and_repeats_no_line() {
    // Lines of a power of two in length end exactly where a stretch does.
    for (length, lines) in [(1 << 16, 64), (50_001, 77), (3 << 20, 2)] {
        let line = |number: usize| {
            let row = json!({"type": "user", "cwd": format!("/{number}"), "message": {"content": number.to_string()}});
            format!("{row}{}\n", " ".repeat(length - 1 - row.to_string().len()))
        };
        let session = whole(&Saved::bytes((0..lines).map(line).collect::<String>()));
        let said = |event: &Event| {
            if let EventKind::Prompt(prompt) = &event.kind { prompt.text.body.parse().ok() } else { None }
        };
        assert_eq!(session.events.iter().filter_map(said).collect::<Vec<usize>>(), Vec::from_iter(0..lines));
        assert_eq!((session.project.unwrap(), session.folder.unwrap()), ("/0".to_owned(), format!("/{}", lines - 1)));
    }
}

#[test]
fn a_ledger_passes_over_a_hooks_success_unless_it_shows_a_resume() {
    let clean = fs::read_to_string(fixture_path("claude-code/plain-1h.jsonl")).unwrap();
    let restarts = |hook: &str| {
        let row = format!(r#"{{"attachment":{{"type":"hook_success","hookName":"{hook}"}},"type":"attachment"}}"#);
        let events = ledger(&Saved::bytes(format!("{clean}{row}\n"))).events;
        events.iter().filter(|event| event.kind == EventKind::Restarted).count()
    };
    assert_eq!(restarts("SessionStart:resume"), restarts("Stop") + 1);
}
