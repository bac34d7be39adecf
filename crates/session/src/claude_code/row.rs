//! One line of a transcript. The format is internal to Claude Code, so unknown rows and fields are passed over.

use serde::Deserialize;

use super::{ClaudeCode, response, skim, user};
use crate::{
    Compaction, Detail, EventKind, Prompt, Purpose, Text,
    json::Lazy,
    jsonl::{Branching, Format, Row, Seen, row_id},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    pub r#type: Lazy<'a>,
    pub subtype: Lazy<'a>,
    pub uuid: Lazy<'a>,
    pub parent_uuid: Lazy<'a>,
    pub logical_parent_uuid: Lazy<'a>,
    pub timestamp: Lazy<'a>,
    pub session_id: Lazy<'a>,
    pub prompt_id: Lazy<'a>,
    pub cwd: Lazy<'a>,
    pub git_branch: Lazy<'a>,
    pub agent_id: Lazy<'a>,
    pub is_sidechain: Lazy<'a>,
    pub is_meta: Lazy<'a>,
    pub is_compact_summary: Lazy<'a>,
    pub origin: Lazy<'a>,
    pub prompt_source: Lazy<'a>,
    pub plan_content: Lazy<'a>,
    pub permission_mode: Lazy<'a>,
    pub prompt_cache_requested: Lazy<'a>,
    pub message: Option<response::Message<'a>>,
    pub tool_use_result: Lazy<'a>,
    pub content: Lazy<'a>,
    pub prompt: Lazy<'a>,
    pub operation: Lazy<'a>,
    pub pr_url: Lazy<'a>,
    pub compact_metadata: Lazy<'a>,
    pub attachment: Option<Attachment<'a>>,
    pub rendered: Lazy<'a>,
    pub data: Option<Progress<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    r#type: Lazy<'a>,
    prompt: Lazy<'a>,
    origin: Lazy<'a>,
    command_mode: Lazy<'a>,
    content: Lazy<'a>,
    hook_name: Lazy<'a>,
    identity: Lazy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    agent_id: Lazy<'a>,
    hook_name: Lazy<'a>,
    message: Option<Box<Line<'a>>>,
}

/// The fields that any row can be asked for, whatever else it holds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    r#type: Lazy<'a>,
    uuid: Lazy<'a>,
    parent_uuid: Lazy<'a>,
    session_id: Lazy<'a>,
    message: Lazy<'a>,
}

pub fn is_claude_code(line: &str) -> bool {
    serde_json::from_str(line).is_ok_and(|row: Envelope| match row.r#type.word() {
        "" => false,
        "user" | "assistant" if row.message.is_present() => true,
        kind => row.session_id.is_present() || row.uuid.is_present() || kind == "file-history-snapshot",
    })
}

impl Format for ClaudeCode {
    const BRANCHING: Branching = Branching::Loose;

    fn parse(&self, text: &str, row: &mut Row, seen: &mut Seen, detail: Detail) -> Option<()> {
        if let Some(line) = &skim::response(text, detail).or_else(|| skim::link(text)) {
            read(line, row, seen, detail);
            return Some(());
        }
        let shortened = skim::without_file_copy(text);
        let line = shortened.as_deref().and_then(|text| serde_json::from_str::<Line>(text).ok());
        let line = line.filter(|line| line.uuid.is_present() && line.message.is_some());
        let Ok(line) = line.map_or_else(|| serde_json::from_str(text), Ok) else {
            // A kind of row that is not read may give these field names any shape.
            let other: Envelope = serde_json::from_str(text).ok()?;
            (row.id, row.parent) = (row_id(other.uuid.word()), row_id(other.parent_uuid.word()));
            return (!matches!(other.r#type.word(), "user" | "assistant")).then_some(());
        };
        read(&line, row, seen, detail);
        Some(())
    }

    fn can_skip(&self, line: &[u8], ledger: bool) -> bool {
        let bookkeeping: [&[u8]; 5] = [b"api-request", b"file-history-", b"call-started", b"last-prompt", b"ai-title"];
        line.strip_prefix(br#"{"type":""#).is_some_and(|kind| bookkeeping.iter().any(|name| kind.starts_with(name)))
            || (ledger && skim::is_unbilled_bulk(line))
    }
}

fn read(line: &Line, row: &mut Row, seen: &mut Seen, detail: Detail) {
    row.id = row_id(line.uuid.word());
    row.parent = row_id(line.parent_uuid.word()).or_else(|| row_id(line.logical_parent_uuid.word()));
    row.at = line.timestamp.word().parse().unwrap_or_default();
    seen.id(line.session_id);
    seen.folder(line.cwd);
    if line.is_sidechain.is_true() {
        row.subagent = Some(line.agent_id.some().unwrap_or_else(|| "subagent".to_owned()));
    } else {
        seen.branch(line.git_branch);
        seen.turn(line.prompt_id);
    }
    let words = detail >= Detail::Words;
    if words && line.permission_mode.is_present() {
        row.push(EventKind::Planning(line.permission_mode.word() == "plan"));
    }
    match line.r#type.word() {
        "assistant" => {
            response::requests(line, Purpose::Work, row);
            response::content(line, row, detail);
        }
        "user" => user::read(line, row, detail),
        "system" => system(line, row, detail),
        "attachment" => attachment(line, row, detail),
        "progress" => line.data.iter().for_each(|data| progress(data, row)),
        "queue-operation" if words && line.operation.word() == "enqueue" => {
            row.push(EventKind::Queued(line.content.sized(true)));
        }
        "queue-operation" if words && line.operation.word() == "popAll" => {
            row.push(EventKind::Withdrawn(line.content.sized(true)));
        }
        "pr-link" if words => row.push(EventKind::Link(line.pr_url.string())),
        "cost-state" => row.push(EventKind::Restarted),
        _ => {}
    }
}

fn system(line: &Line, row: &mut Row, detail: Detail) {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
    struct Metadata<'a> {
        trigger: Lazy<'a>,
        pre_tokens: Lazy<'a>,
        post_tokens: Lazy<'a>,
    }
    match line.subtype.word() {
        "compact_boundary" => {
            let metadata: Metadata = line.compact_metadata.parse().unwrap_or_default();
            row.push(EventKind::Compaction(Compaction {
                automatic: metadata.trigger.word() == "auto",
                before: metadata.pre_tokens.tokens(),
                kept: metadata.post_tokens.tokens(),
                supplied: false,
            }));
        }
        "away_summary" => row.push(EventKind::CacheRenewed),
        "local_command" => user::model_change(line.content, row),
        "scheduled_task_fire" if detail >= Detail::Words => row.push(EventKind::Queued(line.prompt.sized(true))),
        _ => {}
    }
}

fn attachment(line: &Line, row: &mut Row, detail: Detail) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Identity {
        model_id: String,
    }
    let Some(attachment) = &line.attachment else { return };
    let words = detail >= Detail::Words;
    match attachment.r#type.word() {
        "queued_command" => {
            let text = user::text_of(attachment.prompt, true);
            let by_person = user::is_person(attachment.origin).unwrap_or(true)
                && matches!(attachment.command_mode.word(), "" | "prompt")
                && !user::is_harness_text(&text.body);
            let text = if words { text } else { Text { body: String::new(), ..text } };
            row.push(if by_person {
                EventKind::Prompt(Prompt { mid_turn: true, ..Prompt::typed(text) })
            } else {
                EventKind::Injected(text)
            });
        }
        "hook_additional_context" => {
            for text in attachment.content.list::<Lazy>() {
                row.push(EventKind::Supplied(text.sized(words)));
            }
        }
        "model" => {
            attachment.identity.parse().into_iter().for_each(|it: Identity| row.push(EventKind::Model(it.model_id)))
        }
        _ if is_resume(attachment.hook_name) => row.push(EventKind::Restarted),
        _ if words && line.rendered.is_present() => {
            row.push(EventKind::Injected(Text { bytes: line.rendered.raw().len(), body: String::new() }));
        }
        _ => {}
    }
}

/// Older versions nest a subagent's responses in the parent's file.
fn progress(data: &Progress, row: &mut Row) {
    if let Some(nested) = data.message.as_ref().filter(|nested| nested.r#type.word() == "assistant") {
        response::requests(nested, Purpose::Subagent(data.agent_id.string()), row);
    } else if is_resume(data.hook_name) {
        row.push(EventKind::Restarted);
    }
}

fn is_resume(hook_name: Lazy) -> bool {
    hook_name.word() == "SessionStart:resume"
}
