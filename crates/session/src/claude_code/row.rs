//! One line of a transcript. The format is internal to Claude Code, so unknown rows and fields are passed over.

use super::{reminder, response, skim, user};
use crate::{
    Changed, Compaction, Detail, Event, EventKind, Purpose, Text, Tokens,
    changes::LatestValues,
    json::{Lazy, Object},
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

const NESTED: &[&str] = &["message", "content", "usage", "cache_creation", "iterations", "attachment", "data"];

pub struct Rows;

impl Format for Rows {
    const BRANCHING: Branching = Branching::Loose;

    fn parse(&self, text: &str, row: &mut Row, facts: &mut SessionFacts, detail: Detail) -> Option<()> {
        let line = Object::parse_until(text, NESTED, skim::is_long_copy)?;
        read(&line, row, facts, detail);
        row.link(line["uuid"], line["parentUuid"].or(line["logicalParentUuid"]), detail);
        if let Some(of) = line["copyOf"].some() {
            let starts_turn = row.events.drain(..).any(|event| event.starts_turn());
            // A copied result hangs from the original call. Without a parent it follows the row before it.
            row.parent.take_if(|_| !starts_turn);
            row.author = Author::Copy { of: of.into(), starts_turn };
        } else if line["rowSource"].word() == "hook" {
            row.author = Author::Plugin;
        }
        Some(())
    }

    fn response_in(line: &[u8]) -> Option<(&[u8], bool)> {
        skim::response(line)
    }

    fn can_skip(&self, line: &[u8], ledger: Option<AwaitedResults>) -> bool {
        let bookkeeping: [&[u8]; 4] = [b"api-request", b"file-history-", b"call-started", b"last-prompt"];
        line.strip_prefix(br#"{"type":""#).is_some_and(|kind| bookkeeping.iter().any(|name| kind.starts_with(name)))
            || ledger.is_some_and(|awaited| skim::is_unbilled_bulk(line, awaited))
    }
}

fn read(line: &Object, row: &mut Row, facts: &mut SessionFacts, detail: Detail) {
    if detail != Detail::Dialogue {
        row.at = line["timestamp"].word().parse().unwrap_or_default();
    }
    facts.id(line["sessionId"]);
    facts.folder(line["cwd"]);
    if let entrypoint @ [_, ..] = line["entrypoint"].word().as_bytes() {
        facts.unattended(entrypoint.starts_with(b"sdk") || entrypoint.ends_with(b"github-action"));
    }
    if line["isSidechain"].is_true() {
        row.subagent = Some(line["agentId"].some().map_or_else(|| "subagent".into(), Box::from));
    } else {
        facts.branch(line["gitBranch"]);
        facts.turn(line["promptId"]);
        if let Some(model) = Some(line["requestedModel"].word()).filter(|model| !model.is_empty()) {
            facts.window(model.ends_with("[1m]").then_some(Tokens(1_000_000)));
        }
    }
    if let Some(values) = &mut facts.values {
        row.extend(changes(line, values));
    }
    let words = detail.keeps_words();
    if words && line["permissionMode"].is_present() {
        row.push(EventKind::Planning(line["permissionMode"].word() == "plan"));
    }
    match line["type"].word() {
        "assistant" => {
            response::read(line, Purpose::Work, row, detail);
            if detail <= Detail::Dialogue {
                facts.note_routine_calls(row);
            }
        }
        "ai-title" => facts.title(line["aiTitle"], false),
        "custom-title" => facts.title(line["customTitle"], true),
        "user" => user::read(line, row, facts, detail),
        "system" => system(line, row, detail),
        "attachment" => attachment(line, row, detail),
        "progress" => progress(line, row),
        "queue-operation" if words => match line["operation"].word() {
            "enqueue" => row.push(EventKind::Queued(line["content"].sized(true))),
            "popAll" => row.push(EventKind::Withdrawn(line["content"].sized(true))),
            _ => {}
        },
        "pr-link" if words => row.push(EventKind::Link(line["prUrl"].string())),
        "cost-state" => row.push(EventKind::Restarted),
        _ => {}
    }
}

fn changes(line: &Object, values: &mut LatestValues) -> Option<EventKind> {
    match line["type"].word() {
        "assistant" if line["isSidechain"].is_true() => {
            values.note("subagent's effort", line["effort"].raw(), Changed::Setting)
        }
        "assistant" => values.note("effort", line["effort"].raw(), Changed::Setting),
        "attachment" => {
            let lists_tools =
                matches!(line.child("attachment")["type"].word(), "deferred_tools_delta" | "mcp_instructions_delta");
            lists_tools.then_some(EventKind::Changed(Changed::Tools))
        }
        // An upgrade takes a restart, and so shows in the next prompt.
        "user" => {
            let thinking = values.note("thinking", line["thinkingMetadata"].raw(), Changed::Setting);
            values.note("version", line["version"].raw(), Changed::Version).or(thinking)
        }
        _ => None,
    }
}

fn system(line: &Object, row: &mut Row, detail: Detail) {
    match line["subtype"].word() {
        "compact_boundary" => {
            let metadata = line["compactMetadata"].object();
            row.push(EventKind::Compaction(Compaction {
                automatic: metadata["trigger"].word() == "auto",
                before: metadata["preTokens"].parse(),
                kept: metadata["postTokens"].parse(),
                kept_from: metadata["preservedSegment"].object()["headUuid"].some().map(Box::from),
                supplied: false,
            }));
        }
        "away_summary" => row.push(EventKind::CacheRenewed),
        "local_command" => user::model_change(line["content"], row),
        "scheduled_task_fire" if detail.keeps_words() => row.push(EventKind::Queued(line["prompt"].sized(true))),
        _ => {}
    }
}

fn attachment(line: &Object, row: &mut Row, detail: Detail) {
    let (attachment, words) = (line.child("attachment"), detail.keeps_words());
    if words {
        row.extend(reminder::read(attachment, line["rendered"]));
    }
    match attachment["type"].word() {
        "queued_command" => {
            let by_person = user::is_person(attachment["origin"]).unwrap_or(true)
                && matches!(attachment["commandMode"].word(), "" | "prompt");
            row.extend(user::message(attachment["prompt"].sized(true), by_person, false).events(true, true, detail));
        }
        "hook_additional_context" | "plugin_note" => {
            let texts = ["content", "heldContent"].map(|key| attachment[key].parse::<Vec<Lazy>>().unwrap_or_default());
            row.extend(texts.concat().into_iter().map(|text| EventKind::Supplied(text.sized(words))));
        }
        "model" => row.extend(attachment["identity"].object()["modelId"].some().map(EventKind::Model)),
        _ if is_resume(attachment["hookName"]) => row.push(EventKind::Restarted),
        _ if words && line["rendered"].is_present() => {
            row.push(EventKind::Injected(Text { bytes: line["rendered"].raw().len(), body: String::new() }));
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
            EventKind::Request(_) | EventKind::Responded | EventKind::Compaction(_) => unsent.clear(),
            _ => {}
        }
        true
    });
}

/// Older versions nest a subagent's responses in the parent's file.
fn progress(line: &Object, row: &mut Row) {
    let (data, nested) = (line.child("data"), line.child("data").child("message"));
    if nested["type"].word() == "assistant" {
        response::read(nested, Purpose::Subagent(data["agentId"].string()), row, Detail::Counts);
        row.events.retain(|event| matches!(event.kind, EventKind::Request(_)));
    } else if is_resume(data["hookName"]) {
        row.push(EventKind::Restarted);
    }
}

fn is_resume(hook_name: Lazy) -> bool {
    hook_name.word() == "SessionStart:resume"
}
