//! One line of a transcript. The format is internal to Claude Code, so unknown rows and fields are passed over.

use super::{line::Line, response, skim, user};
use crate::{
    Changed, Compaction, Detail, Event, EventKind, Purpose, Text,
    changes::LatestValues,
    json::{Lazy, Object, peek},
    jsonl::{Author, AwaitedResults, Branching, Format, Row, SessionFacts},
};

pub fn is_claude_code(line: &str) -> bool {
    Object::parse(line, &[]).is_some_and(|row| match row["type"].word() {
        "" => false,
        "user" | "assistant" if row["message"].is_present() => true,
        kind => row.any(&["sessionId", "uuid"]).is_present() || kind == "file-history-snapshot",
    })
}

/// How many notes before one request are compared with later ones.
const MOST_NOTES: usize = 16;

pub struct Rows;

impl Format for Rows {
    const BRANCHING: Branching = Branching::Loose;

    fn parse(&self, text: &str, row: &mut Row, facts: &mut SessionFacts, detail: Detail) -> Option<()> {
        let skimmed = skim::response(text, detail).or_else(|| skim::progress(text));
        let shortened = skimmed.is_none().then(|| skim::without_file_copy(text)).flatten();
        let is_whole = |line: &Line| line.uuid.is_present() && line.message.is_some();
        let line = skimmed.or_else(|| serde_json::from_str(shortened.as_deref()?).ok().filter(is_whole));
        let Some(line) = line.or_else(|| serde_json::from_str(text).ok()) else {
            // A kind of row that is not read may give these field names any shape.
            let other = Object::parse(text, &[])?;
            row.link(other["uuid"], other["parentUuid"], detail);
            return (!matches!(other["type"].word(), "user" | "assistant")).then_some(());
        };
        read(&line, row, facts, detail);
        row.link(line.uuid, line.parent_uuid.or(line.logical_parent_uuid), detail);
        if let Some(of) = line.copy_of.some() {
            let starts_turn = row.events.drain(..).any(|event| event.starts_turn());
            // A copied result hangs from the original call. Without a parent it follows the row before it.
            row.parent.take_if(|_| !starts_turn);
            row.author = Author::Copy { of: of.into(), starts_turn };
        } else if line.row_source.word() == "hook" {
            row.author = Author::Plugin;
        }
        Some(())
    }

    fn can_skip(&self, line: &[u8], ledger: Option<AwaitedResults>) -> bool {
        let bookkeeping: [&[u8]; 4] = [b"api-request", b"file-history-", b"call-started", b"last-prompt"];
        line.strip_prefix(br#"{"type":""#).is_some_and(|kind| bookkeeping.iter().any(|name| kind.starts_with(name)))
            || ledger.is_some_and(|awaited| skim::is_unbilled_bulk(line, awaited))
    }
}

fn read(line: &Line, row: &mut Row, facts: &mut SessionFacts, detail: Detail) {
    row.at = line.timestamp.word().parse().unwrap_or_default();
    facts.id(line.session_id);
    facts.folder(line.cwd);
    if let entrypoint @ [_, ..] = line.entrypoint.word().as_bytes() {
        facts.unattended(entrypoint.starts_with(b"sdk") || entrypoint.ends_with(b"github-action"));
    }
    if line.is_sidechain.is_true() {
        row.subagent = Some(line.agent_id.some().unwrap_or_else(|| "subagent".to_owned()));
    } else {
        facts.branch(line.git_branch);
        facts.turn(line.prompt_id);
    }
    if let Some(values) = &mut facts.values {
        row.extend(changes(line, values));
    }
    let words = detail.keeps_words();
    if words && line.permission_mode.is_present() {
        row.push(EventKind::Planning(line.permission_mode.word() == "plan"));
    }
    match line.r#type.word() {
        "assistant" => response::read(line, Purpose::Work, row, detail),
        "ai-title" => facts.title(line.ai_title, false),
        "custom-title" => facts.title(line.custom_title, true),
        "user" => user::read(line, row, detail),
        "system" => system(line, row, detail),
        "attachment" => attachment(line, row, detail),
        "progress" => progress(line, row),
        "queue-operation" if words => match line.operation.word() {
            "enqueue" => row.push(EventKind::Queued(line.content.sized(true))),
            "popAll" => row.push(EventKind::Withdrawn(line.content.sized(true))),
            _ => {}
        },
        "pr-link" if words => row.push(EventKind::Link(line.pr_url.string())),
        "cost-state" => row.push(EventKind::Restarted),
        _ => {}
    }
}

fn changes(line: &Line, values: &mut LatestValues) -> Option<EventKind> {
    match line.r#type.word() {
        "assistant" if line.is_sidechain.is_true() => {
            values.note("subagent's effort", line.effort.raw(), Changed::Setting)
        }
        "assistant" => values.note("effort", line.effort.raw(), Changed::Setting),
        "attachment" => {
            let kind = peek(line.attachment.raw().as_bytes(), r#""type""#).word();
            matches!(kind, "deferred_tools_delta" | "mcp_instructions_delta")
                .then_some(EventKind::Changed(Changed::Tools))
        }
        // An upgrade takes a restart, and so shows in the next prompt.
        "user" => {
            let thinking = values.note("thinking", line.thinking_metadata.raw(), Changed::Setting);
            values.note("version", line.version.raw(), Changed::Version).or(thinking)
        }
        _ => None,
    }
}

fn system(line: &Line, row: &mut Row, detail: Detail) {
    match line.subtype.word() {
        "compact_boundary" => {
            let metadata = line.compact_metadata.object();
            row.push(EventKind::Compaction(Compaction {
                automatic: metadata["trigger"].word() == "auto",
                before: metadata["preTokens"].parse(),
                kept: metadata["postTokens"].parse(),
                kept_from: metadata["preservedSegment"].object()["headUuid"].some().map(Box::from),
                supplied: false,
            }));
        }
        "away_summary" => row.push(EventKind::CacheRenewed),
        "local_command" => user::model_change(line.content, row),
        "scheduled_task_fire" if detail.keeps_words() => row.push(EventKind::Queued(line.prompt.sized(true))),
        _ => {}
    }
}

fn attachment(line: &Line, row: &mut Row, detail: Detail) {
    let (attachment, words) = (line.attachment.object(), detail.keeps_words());
    match attachment["type"].word() {
        "queued_command" => {
            let by_person = user::is_person(attachment["origin"]).unwrap_or(true)
                && matches!(attachment["commandMode"].word(), "" | "prompt");
            row.extend(user::message(attachment["prompt"].sized(true), by_person).events(true, true, detail));
        }
        "hook_additional_context" | "plugin_note" => {
            let texts = ["content", "heldContent"].map(|key| attachment[key].parse::<Vec<Lazy>>().unwrap_or_default());
            row.extend(texts.concat().into_iter().map(|text| EventKind::Supplied(text.sized(words))));
        }
        "model" => row.extend(attachment["identity"].object()["modelId"].some().map(EventKind::Model)),
        _ if is_resume(attachment["hookName"]) => row.push(EventKind::Restarted),
        _ if words && line.rendered.is_present() => {
            row.push(EventKind::Injected(Text { bytes: line.rendered.raw().len(), body: String::new() }));
        }
        _ => {}
    }
}

/// A mod's note is logged when it is held for the next request, and again when it is sent.
pub fn drop_repeated_notes(events: &mut Vec<Event>) {
    let mut unsent = Vec::new();
    events.retain(|event| {
        match &event.kind {
            EventKind::Supplied(text) if unsent.contains(text) => return false,
            EventKind::Supplied(text) if unsent.len() < MOST_NOTES => unsent.push(text.clone()),
            EventKind::Request(_) | EventKind::Compaction(_) => unsent.clear(),
            _ => {}
        }
        true
    });
}

/// Older versions nest a subagent's responses in the parent's file.
fn progress(line: &Line, row: &mut Row) {
    let Some(data) = &line.data else { return };
    if let Some(nested) = data.message.as_ref().filter(|nested| nested.r#type.word() == "assistant") {
        response::read(nested, Purpose::Subagent(data.agent_id.string()), row, Detail::Counts);
        row.events.retain(|event| matches!(event.kind, EventKind::Request(_)));
    } else if is_resume(data.hook_name) {
        row.push(EventKind::Restarted);
    }
}

fn is_resume(hook_name: Lazy) -> bool {
    hook_name.word() == "SessionStart:resume"
}
