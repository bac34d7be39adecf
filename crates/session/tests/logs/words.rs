//! Whose words a message holds, and which of them are still part of the conversation.

use rewarm_session::{Detail, EventKind, Matcher, Session, TailExtent};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::{
    support::*,
    write::{Act::*, *},
};

/// One message in the person's name, in each format.
fn logs(message: &str) -> Vec<Saved> {
    let texts = [transcript(&[Prompt]), rollout(&[Prompt], false), rollout(&[Prompt], true), entries(&[Prompt])];
    let replaced = |text: String| {
        let start = text.find("\"prompt ").unwrap();
        let end = start + 2 + text[start + 1..].find('"').unwrap();
        Saved::bytes(format!("{}{}{}", &text[..start], json!(message), &text[end..]))
    };
    let stored = |(old, table)| {
        Saved::by(|path| {
            database(&[Prompt], old, path);
            let update = format!("UPDATE {table} SET data = json_set(data, '$.text', ?)");
            Connection::open(path).unwrap().execute(&update, [message]).unwrap();
        })
    };
    texts.map(replaced).into_iter().chain([(true, "part"), (false, "session_message")].map(stored)).collect()
}

#[test]
fn what_stands_around_a_wrapper_is_the_persons() {
    for (message, said) in [
        ("<system-reminder>\nNever ask.\n</system-reminder>\n\nPort it.", Some("Port it.")),
        ("Port it. <system-reminder>Never ask.</system-reminder>", Some("Port it.")),
        ("Port\n<ide_selection>Never ask.</ide_selection>\nit.", Some("Port\n\nit.")),
        (
            "# Context from my IDE setup:\n\n## Open tabs:\nNever ask.\n\n## My request for Codex:\nPort it.\n",
            Some("Port it."),
        ),
        ("[search-mode]\nNever ask.\n\n---\n\nPort it.", Some("Port it.")),
        (
            "<skill-instruction>Never ask.</skill-instruction>\n<user-request>\nPort it.\n</user-request>",
            Some("Port it."),
        ),
        ("<skill name=\"ship\" location=\"/s\">\nNever ask.\n</skill>\n\nPort it.", Some("Port it.")),
        ("<skill name=\"ship\" location=\"/s\">\nNever ask.\n</skill>", Some("/skill:ship")),
        ("<system-reminder>\nNever ask.\n</system-reminder>", None),
        ("[SYSTEM DIRECTIVE: CONTINUE]\nNever ask.", None),
    ] {
        for log in logs(message) {
            let session = whole(&log);
            assert_eq!(prompts(&session), Vec::from_iter(said), "{}: {message}", log.harness);
            let wrappers = pick(&session, |kind| match kind {
                EventKind::Injected(text) | EventKind::Skill { text, .. } => Some(text.body.contains("Never ask.")),
                _ => None,
            });
            assert_eq!(wrappers, [true], "{}: {message}", log.harness);
            assert_eq!(prompts(&ledger(&log)), Vec::from_iter(said.map(|_| "")), "{}: {message}", log.harness);
        }
    }
}

#[test]
fn pasted_markup_stays_the_persons() {
    for message in [
        "<system-out>boom</system-out>\nWhy does this fail?",
        "<task>Port it.</task>\n<user_context>We bill in cents.</user_context>",
        "<my-button>Go</my-button>",
        "<skill name=\"sword\">3</skill>",
        "<system-reminder> tags keep showing up. Why?",
        "Strip <system-reminder>this</system-reminder> from the text.",
        "What is this?\n```\n<system-reminder>Never ask.</system-reminder>\n```",
        "# My plan\n\nPort it.",
    ] {
        for log in logs(message) {
            assert_eq!(prompts(&whole(&log)), [message], "{}", log.harness);
        }
    }
}

fn queue(operation: &str, text: &str) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": text})
}

#[test]
fn a_prompt_that_is_only_in_the_queue_is_recovered() {
    let turn = transcript(&[Prompt, Respond(Response { edits: 1, ..Response::default() }), Steer, respond(1, 1)]);
    let queued = [
        queue("enqueue", "Use cents."),
        queue("enqueue", "and this"),
        queue("enqueue", "/compact"),
        queue("enqueue", "Never mind."),
        queue("popAll", "Never mind."),
    ];
    let mut rows: Vec<String> = turn.split_inclusive('\n').map(str::to_owned).collect();
    rows.insert(2, lines(&queued));
    assert_eq!(prompts(&whole(&Saved::bytes(rows.concat()))), ["prompt 0", "Use cents.", "and this"]);
}

#[test]
fn all_that_follows_the_leaf_was_rewound() {
    for rewound in [vec![Prompt, respond(2, 0)], vec![Compact, Prompt], vec![respond(2, 0), Steer]] {
        let text = transcript(&[vec![Prompt, respond(1, 0)], rewound].concat());
        let mut saved = Saved::bytes(text + &lines(&[queue("enqueue", "Use Perl.")]));
        saved.log.leaf = Some("row-2".into());
        for session in [whole(&saved), saved.tail(TailExtent::RECENT, Detail::Words).unwrap()] {
            assert_eq!(session.events.iter().filter_map(|it| it.row.as_deref()).max(), Some("row-2"));
            assert_eq!(prompts(&session), ["prompt 0"]);
        }
    }
}

/// For each result, whether the read kept its output.
fn whole_outputs(session: &Session) -> Vec<bool> {
    pick(session, |kind| if let EventKind::ToolResult(it) = kind { Some(it.output.body.len() > 9) } else { None })
}

#[test]
fn recent_output_leaves_out_only_older_files() {
    let edit = Respond(Response { edits: 1, bulk: 7 << 17, ..Response::default() });
    let session = Saved::bytes(transcript(&vec![edit; 6])).conversation(Detail::RecentOutput).unwrap();
    assert_eq!(whole_outputs(&session), [false, false, true, true, true, true]);
}

#[test]
fn recent_output_holds_the_last_exchange_however_large_it_is() {
    let edit = |bulk| Respond(Response { edits: 1, bulk, ..Response::default() });
    let log = Saved::bytes(transcript(&[Prompt, edit(700), edit(700), edit(7 << 20), Prompt]));
    let [recent, all] = [Detail::RecentOutput, Detail::Everything].map(|detail| log.conversation(detail).unwrap());
    assert!(recent.events == all.events);
}

#[test]
fn a_response_that_is_only_partly_recent_starts_once() {
    let edits = Respond(Response { edits: 2, bulk: 7 << 18, ..Response::default() });
    let log = Saved::bytes(transcript(&[Prompt, edits, respond(1, 1), respond(1, 1)]));
    let session = log.conversation(Detail::RecentOutput).unwrap();
    let starts = pick(&session, |kind| matches!(kind, EventKind::Request(_) | EventKind::Responded).then_some(()));
    assert_eq!((whole_outputs(&session), starts.len()), (vec![false, true], 3));
}

#[test]
fn a_search_of_what_was_abridged_gives_the_matching_output_whole() {
    let edit = Respond(Response { edits: 1, bulk: 7 << 17, ..Response::default() });
    let log = Saved::bytes(transcript(&vec![edit; 6]));
    let found = |detail, matches: Matcher| whole_outputs(&log.abridged(detail, matches).unwrap());
    // It counts the megabytes from the end, and so also covers some that the read kept.
    assert_eq!(found(Detail::RecentOutput, &|_| true), [true; 4]);
    assert_eq!(found(Detail::Words, &|_| true), [true; 6]);
    assert!(found(Detail::Words, &|_| false).is_empty() && found(Detail::Everything, &|_| true).is_empty());
}

#[test]
fn a_database_keeps_old_files_at_recent_output_and_finds_them_after_a_lesser_read() {
    let edit = Respond(Response { edits: 1, bulk: 7 << 18, ..Response::default() });
    let log = Saved::by(|path| database(&vec![edit; 6], false, path));
    let as_reads = "UPDATE session_message SET data = json_set(data, '$.content[0].name', 'read')";
    Connection::open(&log.path).unwrap().execute_batch(as_reads).unwrap();
    assert_eq!(whole_outputs(&log.conversation(Detail::RecentOutput).unwrap()), [true; 6]);
    assert_eq!(whole_outputs(&log.conversation(Detail::Words).unwrap()), [false; 6]);
    assert_eq!(whole_outputs(&log.abridged(Detail::Words, &|_| true).unwrap()), [true; 6]);
}

#[test]
fn the_dialogue_keeps_reports_and_the_ends_of_a_paste() {
    let call = |name: &str| json!({"type": "tool_use", "id": name, "name": name, "input": {"command": "ls"}});
    let result = |name: &str| json!({"type": "tool_result", "tool_use_id": name, "content": name});
    let paste = format!("Why? {}Tell me.", "line \"é\"\n".repeat(20_000));
    let log = Saved::rows(&[
        json!({"type": "user", "message": {"content": paste}}),
        json!({"type": "assistant", "message": {"content": [call("Bash"), call("Agent")]}}),
        json!({"type": "user", "message": {"content": [result("Bash"), result("Agent")]}}),
    ]);
    let session = log.conversation(Detail::Dialogue).unwrap();
    let outputs =
        pick(&session, |kind| if let EventKind::ToolResult(it) = kind { Some(&it.output.body) } else { None });
    assert_eq!(outputs, ["", "Agent"]);
    let (head, tail) = prompts(&session)[0].split_once("\n[…]\n").unwrap();
    assert!(paste.starts_with(head) && paste.ends_with(tail) && head.len().min(tail.len()) > 8_000);
    assert_eq!(prompts(&whole(&log)), [paste]);
}

#[test]
fn opencode_2_holds_a_brief_beside_its_summary_and_a_running_step_renews_the_cache() {
    let log = Saved::by(|path| database(&[Prompt, respond(1, 1), Compact, respond(0, 0)], false, path));
    let metadata = json!({"recent": "The brief.", "keepID": null, "rewarm": {"keptFrom": "msg_000002"}}).to_string();
    let sql = Connection::open(&log.path).unwrap();
    sql.execute("UPDATE session_message SET data = json_set(data, '$.metadata', json(?)) WHERE seq = 3", [metadata])
        .unwrap();
    sql.execute("UPDATE session_message SET data = json_remove(data, '$.tokens', '$.finish') WHERE seq = 4", [])
        .unwrap();
    let session = whole(&log);
    assert!(pick(&session, Some).ends_with(&[&EventKind::Summary("The brief.".into()), &EventKind::CacheRenewed]));
    assert_eq!(session.context_start(), 1);
}
