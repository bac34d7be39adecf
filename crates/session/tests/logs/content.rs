//! The same work, done in each harness, reads as the same events.

use std::collections::BTreeSet;

use rewarm_session::{Call, Change, Detail, EventKind, Lines, Session, Tool, ToolStatus};
use serde_json::json;

use crate::support::*;

const EDITS: [&str; 4] = [
    "codex/tui-edits.jsonl",
    "pi/edits.jsonl",
    "opencode-v1/edits-and-fork.sql d7JkQ",
    "opencode-v2/edits-and-fork.sql QXz4YW",
];

pub fn calls(session: &Session) -> Vec<&Call> {
    pick(session, |kind| if let EventKind::Call(call) = kind { Some(&**call) } else { None })
}

fn edits(session: &Session) -> Vec<(&str, bool)> {
    let edited = calls(session).into_iter().map(|call| &call.tool);
    edited
        .filter_map(|tool| if let Tool::Edit { path, whole } = tool { Some((&**path, *whole)) } else { None })
        .collect()
}

#[test]
fn prompts_replies_and_reads() {
    for name in EDITS {
        let session = whole(&fixture(name));
        assert_eq!(session.folder.as_deref(), Some("/home/dev/project"), "{name}");
        let asked = ["Look at how invoices are totalled.", "Fix the rounding and add a test.", "Check the export too."];
        assert_eq!(prompts(&session).len(), asked.len(), "{name}");
        assert!(prompts(&session).iter().zip(asked).all(|(prompt, start)| prompt.starts_with(start)), "{name}");
        assert_eq!(
            pick(&session, |kind| matches!(kind, EventKind::Reply(it) if !it.body.is_empty()).then_some(())).len(),
            3
        );
        let read = |call: &Call| if let Tool::Read { path } = &call.tool { Some(path.clone()) } else { None };
        let expected = ["export", "invoice", "ledger", "tax"].map(|file| format!("/home/dev/project/src/{file}.py"));
        assert_eq!(calls(&session).into_iter().filter_map(read).collect::<BTreeSet<_>>(), expected.into(), "{name}");
    }
}

#[test]
fn edits_have_absolute_paths_at_every_detail() {
    let expected = [("/home/dev/project/src/tax.py", false), ("/home/dev/project/tests/test_rounding.py", true)];
    for name in EDITS.into_iter().chain(["codex/exec-resume-direct-tools.jsonl", "opencode-v2/run-openai.sql LbK89E"]) {
        let log = fixture(name);
        assert_eq!(edits(&whole(&log)), expected, "{name}");
        assert_eq!(edits(&ledger(&log)), expected, "{name}");
    }
}

#[test]
fn a_failed_command_keeps_its_output() {
    for name in EDITS {
        let session = whole(&fixture(name));
        let outcomes =
            pick(&session, |kind| if let EventKind::ToolResult(outcome) = kind { Some(outcome) } else { None });
        assert_eq!(outcomes.len(), calls(&session).len(), "{name}");
        let [failure] = outcomes.iter().filter(|it| it.status == ToolStatus::Failed).collect::<Vec<_>>()[..] else {
            panic!("{name} has one failure");
        };
        assert!(failure.output.body.contains("No module named"), "{name}");
        let command = Tool::Shell { command: "python3 -m tests.test_export".to_owned(), background: false };
        assert!(calls(&session).iter().any(|call| call.id == failure.call && call.tool == command), "{name}");
    }
}

#[test]
fn what_was_read_is_kept_only_on_request() {
    for name in EDITS {
        let has_source = |detail| {
            let events = fixture(name).conversation(detail).unwrap().events;
            events
                .iter()
                .any(|it| matches!(&it.kind, EventKind::ToolResult(it) if it.output.body.contains("invoice_rule_0")))
        };
        assert_eq!([Detail::Words, Detail::Everything].map(has_source), [false, true], "{name}");
    }
}

#[test]
fn a_brief_is_supplied_text_and_no_prompt() {
    for name in [
        "codex/tui-injected-brief.jsonl",
        "pi/handoff-new-session.jsonl",
        "opencode-v1/handoff-new-session.sql Fo5kL",
        "opencode-v2/handoff-new-session.sql grovMj",
    ] {
        let session = whole(&fixture(name));
        let supplied =
            pick(&session, |kind| if let EventKind::Supplied(text) = kind { Some(&text.body[..6]) } else { None });
        assert_eq!((supplied, prompts(&session).len()), (vec!["Brief:"], 1), "{name}");
    }
}

#[test]
fn a_subagent_names_its_parent_and_has_no_typed_prompt() {
    for (parent, child) in [
        ("claude-code/subagent.jsonl", "claude-code/subagent/subagents/agent-a74b4774cfa560c93.jsonl"),
        ("codex/tui-subagent-parent.jsonl", "codex/tui-subagent-child.jsonl"),
        ("opencode-v1/subagent.sql btY90", "opencode-v1/subagent.sql DlSHx"),
        ("opencode-v2/subagent.sql OVUJHC", "opencode-v2/subagent.sql 8v1vLs"),
    ] {
        let (parent, child) = (whole(&fixture(parent)), whole(&fixture(child)));
        assert_eq!((&parent.parent, child.parent.as_ref()), (&None, Some(&parent.id)));
        assert!(calls(&parent).iter().any(|call| matches!(call.tool, Tool::Delegate { .. })), "{}", parent.harness);
        assert!(
            !child.events.iter().any(|it| matches!(&it.kind, EventKind::Prompt(it) if it.typed)),
            "{}",
            child.harness
        );
    }
}

#[test]
fn compactions_say_whether_they_were_automatic() {
    for (name, automatic) in [
        ("codex/tui-compact-local.jsonl", false),
        ("codex/exec-compact-remote-auto.jsonl", true),
        ("opencode-v1/compact.sql um42D", false),
        ("opencode-v2/compact-auto.sql 3nKaHK", true),
        ("opencode-v2/migrated-from-v1.sql um42D", false),
    ] {
        let session = whole(&fixture(name));
        let flags = pick(&session, |kind| if let EventKind::Compaction(it) = kind { Some(it.automatic) } else { None });
        assert_eq!(flags, [automatic], "{name}");
    }
}

#[test]
fn a_rewound_turn_is_billed_and_no_part_of_the_conversation() {
    for name in ["claude-code/rewind.jsonl", "pi/tree-branch-summary.jsonl"] {
        let log = fixture(name);
        assert_eq!(prompts(&ledger(&log)).len() - prompts(&whole(&log)).len(), 1, "{name}");
        assert!(ledger(&log).requests().count() > whole(&log).requests().count(), "{name}");
    }
}

#[test]
fn an_edit_has_its_old_and_new_text_and_every_event_its_row() {
    let patched = ["codex/exec-resume-direct-tools.jsonl", "opencode-v2/run-openai.sql LbK89E"];
    for name in EDITS.into_iter().chain(patched).chain(["claude-code/plain-1h.jsonl"]) {
        let session = whole(&fixture(name));
        let changes: Vec<Change> = calls(&session).iter().flat_map(|call| call.changes()).collect();
        let (edit, write) = (&changes[0], changes.last().unwrap());
        assert!(!edit.old.is_empty() && edit.old != edit.new, "{name}");
        assert!(
            name.starts_with("claude") || edit.old.contains("\"line\"") && edit.new.contains("\"total\""),
            "{name}"
        );
        assert!(write.old.is_empty() && !write.new.is_empty(), "{name}");
        assert!(calls(&session).iter().all(|call| !call.name.is_empty() && !call.input.is_empty()), "{name}");
        assert!(session.events.iter().filter(|it| it.starts_turn()).all(|prompt| prompt.row.is_some()), "{name}");
    }
}

#[test]
fn a_call_shows_its_lines_its_purpose_and_its_server() {
    let call = |name, input| json!({"type": "tool_use", "id": name, "name": name, "input": input});
    let content = [
        call("Read", json!({"file_path": "/a", "offset": 10, "limit": 5})),
        call("Bash", json!({"command": "make", "description": "Build"})),
        call("mcp__tracker__open", json!({"title": "A \"bug\"", "labels": [1]})),
        call("TaskOutput", json!({"task_id": "b7"})),
    ];
    let session = whole(&Saved::rows(&[json!({"type": "assistant", "message": {"content": content}})]));
    let [read, shell, mcp, job] = calls(&session)[..] else { panic!("four calls") };
    assert_eq!(read.lines(), Some(Lines { first: 10, count: Some(5) }));
    assert_eq!((shell.purpose().as_deref(), shell.is_external()), (Some("Build"), false));
    assert!(mcp.is_external() && matches!(&mcp.tool, Tool::Other { name } if name.starts_with("mcp__tracker__")));
    assert!(mcp.arguments().contains(&("title".into(), "A \"bug\"".into())));
    assert_eq!(job.job().as_deref(), Some("b7"));
}

#[test]
fn a_subagents_report_is_bare_text() {
    for (name, report) in [
        ("claude-code/subagent.jsonl", "No ledger entry is affected."),
        ("codex/tui-subagent-parent.jsonl", "There are four source files."),
        ("opencode-v1/subagent.sql btY90", "There are four source files."),
        ("opencode-v2/subagent.sql OVUJHC", "There are four source files."),
    ] {
        let session = whole(&fixture(name));
        let result = pick(&session, |kind| if let EventKind::ToolResult(it) = kind { Some(it) } else { None })[0];
        let later = pick(&session, |kind| match kind {
            EventKind::Report { agent, text } if result.handle.as_ref() == Some(agent) => Some(text),
            _ => None,
        });
        assert_eq!(later.first().unwrap_or(&&result.output).body, report, "{name}");
    }
}

#[test]
fn a_skills_text_has_the_name_that_invoked_it() {
    let user = |text: &str, meta| json!({"type": "user", "isMeta": meta, "message": {"content": text}});
    let command = "<command-message>ship</command-message>\n<command-name>/ship</command-name>";
    let session = whole(&Saved::rows(&[user(command, false), user("Tag it.", true), user("Go on.", true)]));
    let skills = pick(&session, |kind| matches!(kind, EventKind::Skill { .. }).then_some(kind));
    assert_eq!(skills, [&EventKind::Skill { name: "ship".into(), text: "Tag it.".into() }]);
}

#[test]
fn the_context_starts_with_what_a_compaction_kept() {
    for name in ["claude-code/compact-manual.jsonl", "pi/compact.jsonl", "opencode-v2/compact.sql NQws3X"] {
        let session = whole(&fixture(name));
        let compacted = session.events.iter().rposition(|it| matches!(it.kind, EventKind::Compaction(_))).unwrap();
        assert!((1..compacted).contains(&session.context_start()), "{name}");
    }
    assert_eq!(whole(&fixture("pi/edits.jsonl")).context_start(), 0);
}
