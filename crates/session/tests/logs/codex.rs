//! What only Codex's rollouts show.

use std::fs;

use rewarm_economics::ColdCause;
use rewarm_session::{Detail, EventKind, Log, TailExtent, Task, TaskStatus, Tokens, Tool, ToolStatus};
use serde_json::{Value, json};

use crate::{
    content::calls,
    support::*,
    write::{Act::*, *},
};

fn line(time: &str, kind: &str, payload: Value) -> Value {
    json!({"timestamp": format!("2027-01-02T{time}Z"), "type": kind, "payload": payload})
}

/// The fixture up to and with the last line that holds `mark`.
fn up_to(name: &str, mark: &str) -> String {
    let text = fs::read_to_string(fixture_path(name)).unwrap();
    let at = text.rfind(mark).unwrap();
    text[..=at + text[at..].find('\n').unwrap()].to_owned()
}

#[test]
fn the_latest_turn_says_who_started_it_and_whether_it_runs() {
    let (typed, scripted) = ("codex/tui-edits.jsonl", "codex/exec-resume-direct-tools.jsonl");
    for (name, mark, unattended, under_way) in [
        (typed, r#""type":"turn_context""#, false, false),
        (typed, "UserMessage", false, true),
        (typed, "token_count", false, true),
        (typed, "task_complete", false, false),
        (scripted, r#""type":"turn_context""#, true, false),
    ] {
        let session = Saved::bytes(up_to(name, mark)).tail(TailExtent::LAST_USAGE, Detail::Words).unwrap();
        assert_eq!((session.unattended, session.under_way), (unattended, under_way), "{name} {mark}");
        assert_eq!(session.turn, whole(&fixture(name)).turn);
    }
}

#[test]
fn a_persons_session_that_exec_resumes_is_unattended() {
    let started = json!({"type": "task_started", "turn_id": "next", "turn_attribution": {"turn_trigger": "exec"}});
    let text = up_to("codex/tui-edits.jsonl", "task_complete") + &lines(&[line("09:00:00", "event_msg", started)]);
    let session = Saved::bytes(text).tail(TailExtent::LAST_USAGE, Detail::Words).unwrap();
    assert_eq!((session.turn.as_deref(), session.unattended), (Some("next"), true));
}

#[test]
fn a_fork_without_usage_reads_its_parent_up_to_the_fork() {
    let home = tempfile::tempdir().unwrap();
    let (day, archive) = (home.path().join("sessions/2027/01/03"), home.path().join("archived_sessions"));
    [&day, &archive].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    let parent = whole(&fixture("codex/tui-edits.jsonl"));
    let carried_on = up_to("codex/tui-edits.jsonl", "task_complete") + &rollout(&[Prompt, respond(99_000, 0)], false);
    let fork = day.join("fork.jsonl");
    fs::write(&fork, up_to("codex/tui-fork.jsonl", r#""type":"turn_context""#)).unwrap();
    let log = Log::recognise(&fork).unwrap();
    assert_eq!(snapshot(&log, TailExtent::LAST_USAGE).last, None);

    fs::write(archive.join(format!("rollout-2027-01-02T04-46-41-{}.jsonl", parent.id)), carried_on).unwrap();
    assert_eq!(snapshot(&log, TailExtent::LAST_USAGE).last.unwrap().context, last_work(&parent).context);
    assert_eq!(prompts(&whole(&log)), prompts(&parent));
    assert_ne!(whole(&log).id, parent.id);
    assert_eq!(ledger(&log).requests().count(), 0);
}

#[test]
fn an_older_fork_is_not_billed_for_the_history_that_it_copied() {
    let id = |time: &str| format!("{time}-0000-7000-8000-000000000000");
    let turn = |at, made| line(at, "turn_context", json!({"turn_id": id(made), "model": "gpt-5.5"}));
    let count = |at, last: u64, total: u64| {
        let info = json!({"last_token_usage": {"input_tokens": last}, "total_token_usage": {"input_tokens": total}});
        line(at, "event_msg", json!({"type": "token_count", "info": info}))
    };
    let log = Saved::rows(&[
        line("09:00:00", "session_meta", json!({"id": id("01a20002"), "forked_from_id": id("01a20000")})),
        turn("09:00:00", "01a20001"),
        count("09:00:00", 100, 100),
        count("09:00:02", 200, 300),
        turn("09:00:30", "01a20003"),
        count("09:00:31", 200, 300),
        count("09:00:40", 400, 700),
    ]);
    assert_eq!(totals(&ledger(&log)), (1, [400, 0, 0, 0]));
    assert_eq!(whole(&log).requests().count(), 3);
}

#[test]
fn older_calls_are_read_from_what_the_model_asked_and_was_told() {
    let item = |payload| line("09:00:00", "response_item", payload);
    let ask = |name, arguments: Value| {
        item(json!({"type": "function_call", "call_id": name, "name": name, "arguments": arguments.to_string()}))
    };
    let session = whole(&Saved::rows(&[
        ask("shell", json!({"command": ["bash", "-lc", "make test"]})),
        item(json!({"type": "function_call_output", "call_id": "shell", "output": "Exit code: 2\nOutput:\nno rule"})),
        ask("update_plan", json!({"plan": [{"step": "Mend it", "status": "in_progress"}]})),
        line("09:00:09", "event_msg", json!({"type": "turn_aborted", "reason": "interrupted"})),
    ]));
    let tasks = Tool::Tasks(vec![Task { subject: "Mend it".to_owned(), status: TaskStatus::Started }]);
    let tools: Vec<&Tool> = calls(&session).into_iter().map(|call| &call.tool).collect();
    assert_eq!(tools, [&Tool::Shell { command: "make test".to_owned(), background: false }, &tasks]);
    assert!(matches!(&session.events[1].kind, EventKind::ToolResult(outcome) if outcome.status == ToolStatus::Failed));
    assert_eq!(session.events.last().unwrap().kind, EventKind::Interrupted);
}

#[test]
fn a_new_turn_on_another_model_voids_the_cache() {
    for old in [true, false] {
        let after =
            snapshot(&Saved::bytes(rollout(&[Prompt, respond(80_000, 0), Switch], old)), TailExtent::LAST_USAGE);
        assert_eq!((&*after.model, after.voided), ("gpt-5.5", Some(ColdCause::ModelSwitch)));
    }
}

#[test]
fn a_rolled_back_turn_leaves_the_context() {
    let log = Saved::bytes(rollout(&[Prompt, respond(10_000, 0), Prompt, respond(90_000, 0), Rewind(1)], false));
    assert_eq!(snapshot(&log, TailExtent::LAST_USAGE).last.unwrap().context, Tokens(10_000 + INPUT));
}

#[test]
fn the_logged_window_sets_the_point_of_auto_compaction() {
    let point = |log: &Log| snapshot(log, TailExtent::LAST_USAGE).compactor.auto.threshold(Tokens(1_000_000));
    assert_eq!(point(&fixture("codex/tui-edits.jsonl")), Tokens(244_800));
    assert_eq!(point(&Saved::bytes(rollout(&[Prompt, respond(1, 0)], false))), Tokens(450_000));
}

#[test]
fn the_desktop_apps_buttons_are_no_part_of_a_reply() {
    let message = "Pushed, with `::git-push{}`.\n::git-stage{cwd=\"/app\"}\n::git-push{cwd=\"/app\"}";
    let log = Saved::rows(&[line("09:00:00", "event_msg", json!({"type": "agent_message", "message": message}))]);
    let replies =
        pick(&whole(&log), |kind| if let EventKind::Reply(text) = kind { Some(text.body.clone()) } else { None });
    assert_eq!(replies, ["Pushed, with `::git-push{}`.\n"]);
}
