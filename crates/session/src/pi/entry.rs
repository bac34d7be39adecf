//! One line of a Pi session. Files from before the tree have no ids, and are one branch.

use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::Deserialize;

use crate::{
    Compaction, Detail, EventKind, Prompt, Purpose, Request, Session, Tier, Tokens, ToolResult, Usage,
    content::text_of,
    json::{Lazy, count},
    jsonl::{Branching, Format, Row, Seen, row_id},
    tools::{call_args, call_events, keeps_output, status, tools},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    r#type: Lazy<'a>,
    id: Lazy<'a>,
    parent_id: Lazy<'a>,
    timestamp: Lazy<'a>,
    cwd: Lazy<'a>,
    parent_session: Lazy<'a>,
    message: Option<Message<'a>>,
    model: Lazy<'a>,
    model_id: Lazy<'a>,
    kind: Lazy<'a>,
    usage: Option<Counts>,
    summary: Lazy<'a>,
    tokens_before: Lazy<'a>,
    from_hook: Lazy<'a>,
    content: Lazy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Lazy<'a>,
    content: Lazy<'a>,
    timestamp: Lazy<'a>,
    model: Lazy<'a>,
    usage: Option<Counts>,
    response_id: Lazy<'a>,
    stop_reason: Lazy<'a>,
    tool_call_id: Lazy<'a>,
    tool_name: Lazy<'a>,
    is_error: Lazy<'a>,
    output: Lazy<'a>,
    exclude_from_context: Lazy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Lazy<'a>,
    text: Lazy<'a>,
    thinking: Lazy<'a>,
    id: Lazy<'a>,
    name: Lazy<'a>,
    arguments: Lazy<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    #[serde(deserialize_with = "count")]
    input: Tokens,
    #[serde(deserialize_with = "count")]
    output: Tokens,
    #[serde(deserialize_with = "count")]
    cache_read: Tokens,
    #[serde(deserialize_with = "count")]
    cache_write: Tokens,
    #[serde(deserialize_with = "count")]
    reasoning: Tokens,
    cache_write_1h: Option<Tokens>,
}

impl Counts {
    fn usage(self) -> Usage {
        let Counts { input, output, cache_read, cache_write, reasoning, cache_write_1h } = self;
        let cache_write_1h = cache_write_1h.unwrap_or_default().min(cache_write);
        Usage { input, cache_read, cache_write, cache_write_1h, output, reasoning }
    }
}

/// The first line.
#[derive(Default)]
pub struct Header {
    id: Option<String>,
    pub folder: String,
    /// When the session began, if it came from another. A fork's copies keep their older times.
    pub forked: Option<Timestamp>,
}

impl Header {
    pub fn parse(line: &str) -> Option<Header> {
        let entry: Entry = serde_json::from_str(line).ok()?;
        (entry.r#type.word() == "session" && entry.cwd.is_string()).then(|| Header {
            id: entry.id.some(),
            folder: entry.cwd.string(),
            forked: entry.timestamp.word().parse().ok().filter(|_| entry.parent_session.is_present()),
        })
    }

    pub fn describe(self, session: Session) -> Session {
        let folder = Some(self.folder).filter(|folder| !folder.is_empty());
        Session { id: self.id.unwrap_or(session.id), project: folder.clone(), folder, ..session }
    }
}

/// For a file whose header is lost.
pub fn is_pi(line: &str) -> bool {
    serde_json::from_str(line).is_ok_and(|entry: Entry| {
        entry.r#type.word() == "message" && entry.message.is_some_and(|message| message.timestamp.is_present())
    })
}

pub struct Entries<'a> {
    pub folder: &'a str,
    /// Entries that are older than this are left out.
    pub copied_before: Option<Timestamp>,
}

impl Format for Entries<'_> {
    const BRANCHING: Branching = Branching::Strict;

    fn parse(&self, line: &str, row: &mut Row, _: &mut Seen, detail: Detail) -> Option<()> {
        let entry: Entry = serde_json::from_str(line).ok()?;
        row.at = entry.timestamp.word().parse().unwrap_or_default();
        if entry.r#type.word() != "session" {
            (row.id, row.parent) = (row_id(entry.id.word()), row_id(entry.parent_id.word()));
        }
        let words = detail >= Detail::Words;
        match entry.r#type.word() {
            "message" => self.message(&entry, entry.message.as_ref()?, row, detail),
            "session" | "model_change" => {
                entry.model_id.some().into_iter().for_each(|it| row.push(EventKind::Model(it)))
            }
            "compaction" => {
                side_request(&entry, entry.usage, Purpose::Summary, row);
                let supplied = entry.from_hook.is_true() && entry.usage.is_none();
                let before = entry.tokens_before.tokens();
                row.push(EventKind::Compaction(Compaction { before, supplied, ..Compaction::default() }));
                row.push(EventKind::Summary(entry.summary.sized(words)));
            }
            "branch_summary" => {
                side_request(&entry, entry.usage, Purpose::Aside, row);
                row.push(EventKind::Injected(entry.summary.sized(words)));
            }
            "usage" if entry.kind.word() == "cache_warm" => side_request(&entry, entry.usage, Purpose::Warming, row),
            "usage" => side_request(&entry, entry.usage, Purpose::Aside, row),
            "custom_message" => row.push(EventKind::Supplied(text_of(entry.content, words))),
            _ => {}
        }
        if self.copied_before.is_some_and(|forked| row.at < forked) {
            row.events.retain(|event| matches!(event.kind, EventKind::Model(_)));
        }
        Some(())
    }

    fn can_skip(&self, line: &[u8], ledger: bool) -> bool {
        static RESULT: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""message":{"role":"toolResult""#));
        static USAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""usage""#));
        ledger && RESULT.find(&line[..line.len().min(200)]).is_some() && USAGE.find(line).is_none()
    }
}

impl Entries<'_> {
    fn message(&self, entry: &Entry, message: &Message, row: &mut Row, detail: Detail) {
        let words = detail >= Detail::Words;
        match message.role.word() {
            "user" => row.push(EventKind::Prompt(Prompt::typed(text_of(message.content, words)))),
            "assistant" => {
                response(entry, message, row);
                self.content(message.content, row, detail);
                if message.stop_reason.word() == "aborted" {
                    row.push(EventKind::Interrupted);
                }
            }
            "toolResult" => {
                side_request(entry, message.usage, Purpose::Aside, row);
                if words {
                    let failed = message.is_error.is_true();
                    let keep = keeps_output(detail, message.tool_name.word() == "read", failed);
                    let (call, output) = (message.tool_call_id.string(), text_of(message.content, keep));
                    row.push(EventKind::ToolResult(ToolResult { call, status: status(failed), output, handle: None }));
                }
            }
            "bashExecution" if !message.exclude_from_context.is_true() => {
                row.push(EventKind::Injected(message.output.sized(words)));
            }
            "custom" | "hookMessage" => row.push(EventKind::Supplied(text_of(message.content, words))),
            _ => {}
        }
    }

    fn content(&self, content: Lazy, row: &mut Row, detail: Detail) {
        let words = detail >= Detail::Words;
        static CALL: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""toolCall""#));
        if !words && CALL.find(content.raw().as_bytes()).is_none() {
            return;
        }
        for block in content.list::<Block>() {
            match block.r#type.word() {
                "text" if words => row.push(EventKind::Reply(block.text.sized(true))),
                "thinking" if words => {
                    block.thinking.some().into_iter().for_each(|it| row.push(EventKind::Thought(it.into())))
                }
                "toolCall" => {
                    let tools = tools(block.name.word(), block.arguments, self.folder);
                    let call_args = call_args(&tools, block.arguments, detail);
                    call_events(block.id.word(), tools, None, detail)
                        .into_iter()
                        .chain(call_args)
                        .for_each(|kind| row.push(kind));
                }
                _ => {}
            }
        }
    }
}

fn response(entry: &Entry, message: &Message, row: &mut Row) {
    let counts = message.usage.unwrap_or_default();
    let usage = counts.usage();
    if usage == Usage::default() && matches!(message.stop_reason.word(), "error" | "aborted") {
        return;
    }
    // Older files have no response id, and some servers repeat theirs.
    let name = message.response_id.or(entry.id).word();
    let id = format!("{name}@{}:{}", row.at.as_millisecond(), usage.prompt().0);
    let mut request = Request::new(id, message.model.text(), usage);
    request.started = message.timestamp.millisecond().filter(|started| *started <= row.at);
    let shows_tiers = counts.cache_write_1h.is_some() && request.model.contains("claude");
    request.tier = if shows_tiers { usage.tier() } else { Tier::Unstated };
    row.push(EventKind::Request(Box::new(request)));
}

/// A billed request that is no step of the work. Where it names no model, the session's stands in later.
fn side_request(entry: &Entry, counts: Option<Counts>, purpose: Purpose, row: &mut Row) {
    if let Some(usage) = counts.map(Counts::usage).filter(|usage| *usage != Usage::default()) {
        let request =
            Request::new(format!("{}@{}", entry.id.word(), row.at.as_millisecond()), entry.model.text(), usage);
        row.push(EventKind::Request(Box::new(Request { purpose, ..request })));
    }
}
