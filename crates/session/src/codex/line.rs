//! One line of a rollout, read by itself. What it means among its neighbours is for [`super::thread`] to say.

use jiff::Timestamp;
use serde::Deserialize;

use super::calls::{self, Step};
use crate::{
    Detail, EventKind, Service, Text, Tokens, Tool, Usage,
    content::text_of,
    json::{Lazy, count, peek},
};

pub struct Line {
    pub at: Timestamp,
    pub ordinal: Option<u64>,
    pub fact: Fact,
}

pub enum Fact {
    TurnStarted {
        id: Option<String>,
        by_person: Option<bool>,
        window: Option<Tokens>,
    },
    TurnContext {
        id: Option<String>,
        model: String,
        folder: Option<String>,
    },
    Service(Service),
    TurnEnded {
        interrupted: bool,
    },
    Prompt(Text),
    Reply(Text),
    Step(Step),
    Usage(Billed),
    Compacted {
        summary: Text,
        call: String,
    },
    /// The person took back this many prompts, with all that followed them.
    RolledBack(usize),
    Plain(EventKind),
    Nothing,
}

/// A usage record, which names its response, or a token count, which older files have instead and which repeats.
#[derive(Clone)]
pub struct Billed {
    pub usage: Usage,
    pub response: Option<String>,
    pub model: Option<String>,
    /// The thread's running sum, for a token count.
    pub total: Option<Tokens>,
}

impl Billed {
    /// Whether this only tells again of the response that `earlier`, the usage line before it, told of.
    pub fn repeats(&self, earlier: &Billed) -> bool {
        match (&self.response, self.total.zip(earlier.total)) {
            (Some(_), _) => self.response == earlier.response,
            (None, Some((total, before))) => total == before,
            (None, None) => self.usage == earlier.usage,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    timestamp: Lazy<'a>,
    ordinal: Lazy<'a>,
    r#type: Lazy<'a>,
    payload: Option<Payload<'a>>,
}

/// The fields of a line's payload, and of the item in it.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub r#type: Lazy<'a>,
    item: Option<Box<Payload<'a>>>,
    turn_id: Lazy<'a>,
    turn_attribution: Lazy<'a>,
    model_context_window: Lazy<'a>,
    model: Lazy<'a>,
    thread_settings: Lazy<'a>,
    reason: Lazy<'a>,
    num_turns: Lazy<'a>,
    response_id: Lazy<'a>,
    compaction_response_id: Lazy<'a>,
    usage: Lazy<'a>,
    info: Option<Info>,
    message: Lazy<'a>,
    content: Lazy<'a>,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    provenance: Lazy<'a>,
    pub cwd: Lazy<'a>,
    pub id: Lazy<'a>,
    pub call_id: Lazy<'a>,
    pub name: Lazy<'a>,
    pub arguments: Lazy<'a>,
    pub input: Lazy<'a>,
    pub output: Lazy<'a>,
    pub command: Lazy<'a>,
    pub parsed_cmd: Lazy<'a>,
    pub aggregated_output: Lazy<'a>,
    pub exit_code: Lazy<'a>,
    pub status: Lazy<'a>,
    pub success: Lazy<'a>,
    pub changes: Lazy<'a>,
    pub stderr: Lazy<'a>,
    pub query: Lazy<'a>,
    pub text: Lazy<'a>,
}

#[derive(Deserialize)]
struct Info {
    last_token_usage: Option<Counts>,
    total_token_usage: Option<Counts>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(deserialize_with = "count")]
    input_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    cached_input_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    cache_write_input_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    output_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    reasoning_output_tokens: Tokens,
}

impl Counts {
    /// Codex counts what was cached inside the input. `None` for the estimate that follows a compaction.
    fn usage(self) -> Option<Usage> {
        let cache_read = self.cached_input_tokens.min(self.input_tokens);
        let cache_write = self.cache_write_input_tokens.min(self.input_tokens - cache_read);
        let (output, reasoning) = (self.output_tokens, self.reasoning_output_tokens);
        let input = self.input_tokens - cache_read - cache_write;
        let usage = Usage { input, cache_read, cache_write, output, reasoning, ..Usage::default() };
        (usage != Usage::default()).then_some(usage)
    }
}

pub fn is_codex(line: &str) -> bool {
    let is_known = |kind: &str| matches!(kind, "session_meta" | "turn_context" | "event_msg" | "response_item");
    // The first line is long, and its start is enough.
    kinds(line.as_bytes()).is_some_and(|[kind, ..]| kind == b"session_meta")
        || serde_json::from_str(line).is_ok_and(|it: Envelope| is_known(it.r#type.word()) && it.payload.is_some())
}

/// The types of a line, its payload and its item, from its first bytes. `None` unless it is laid out as Codex
/// writes it, and empty for a type that is not there.
fn kinds(line: &[u8]) -> Option<[&[u8]; 3]> {
    fn word_after<'a>(text: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
        let rest = text.strip_prefix(mark)?;
        Some(rest.split_at(memchr::memchr(b'"', rest)?))
    }
    let head = &line[..line.len().min(320)];
    let (_, rest) = word_after(head, br#"{"timestamp":""#)?;
    let rest = rest
        .strip_prefix(br#"","ordinal":"#)
        .map_or(&rest[1..], |rest| &rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..]);
    let (kind, rest) = word_after(rest, br#","type":""#)?;
    let Some((payload, rest)) = word_after(rest, br#"","payload":{"type":""#) else { return Some([kind, b"", b""]) };
    let opens_item = || memchr::memchr(b'{', rest).and_then(|brace| word_after(&rest[brace..], br#"{"type":""#));
    let item = (payload == b"item_completed").then(opens_item).flatten();
    Some([kind, payload, item.map_or(b"", |(item, _)| item)])
}

/// True for a line that is sure to give nothing at this detail.
pub fn can_skip(line: &[u8], detail: Detail) -> bool {
    let counts = detail == Detail::Counts;
    match kinds(line) {
        Some([b"session_meta" | b"world_state", ..]) => true,
        Some([_, b"reasoning" | b"additional_tools" | b"mcp_tool_call_end", _]) => true,
        Some([_, b"agent_reasoning", _]) => counts,
        Some([_, _, b"Reasoning" | b"McpToolCall"]) => true,
        Some([_, b"message", _]) => memchr::memmem::find(line, b"hooks.additional_context").is_none(),
        Some([_, b"function_call_output" | b"custom_tool_call_output", _]) => counts,
        Some([_, b"exec_command_end", _] | [_, _, b"CommandExecution"]) => {
            counts && memchr::memmem::find(&line[..line.len().min(8 << 10)], b"commit").is_none()
        }
        _ => false,
    }
}

/// False only for a line that is sure not to say how a turn was set up.
pub fn may_set_up_a_turn(line: &[u8]) -> bool {
    matches!(
        kinds(line),
        None | Some(
            [b"turn_context", ..]
                | [
                    b"event_msg",
                    b"" | b"task_started" | b"thread_settings_applied" | b"task_complete" | b"turn_aborted",
                    _
                ]
        )
    )
}

/// `None` if the line is damaged.
pub fn parse(text: &str, detail: Detail) -> Option<Line> {
    let line: Envelope = serde_json::from_str(text).ok()?;
    let fact = line.payload.and_then(|payload| fact(line.r#type.word(), &payload, detail)).unwrap_or(Fact::Nothing);
    Some(Line { at: line.timestamp.word().parse().unwrap_or_default(), ordinal: line.ordinal.parse(), fact })
}

fn fact(kind: &str, payload: &Payload, detail: Detail) -> Option<Fact> {
    let words = detail >= Detail::Words;
    let inside = |value: Lazy<'_>, key| peek(value.raw().as_bytes(), key).some();
    Some(match (kind, payload.r#type.word()) {
        ("event_msg", "item_completed") => return fact("item", payload.item.as_ref()?, detail),
        ("event_msg", "task_started" | "turn_started") => Fact::TurnStarted {
            id: payload.turn_id.some(),
            by_person: inside(payload.turn_attribution, r#""turn_trigger""#).map(|trigger| trigger == "user"),
            window: payload.model_context_window.tokens(),
        },
        ("turn_context", _) => {
            Fact::TurnContext { id: payload.turn_id.some(), model: payload.model.string(), folder: payload.cwd.some() }
        }
        ("event_msg", "thread_settings_applied") => {
            Fact::Service(match inside(payload.thread_settings, r#""service_tier""#).as_deref() {
                Some("priority" | "fast") => Service::Fast,
                Some("flex") => Service::Discounted,
                _ => Service::Standard,
            })
        }
        ("event_msg", "task_complete" | "turn_complete" | "turn_aborted") => {
            Fact::TurnEnded { interrupted: payload.reason.word() == "interrupted" }
        }
        ("event_msg", "thread_rolled_back") => Fact::RolledBack(payload.num_turns.parse()?),
        ("event_msg", "user_message") => Fact::Prompt(payload.message.sized(words)),
        ("item", "UserMessage") => Fact::Prompt(text_of(payload.content, words)),
        ("event_msg", "agent_message") => reply(payload.message.sized(words)),
        ("item", "AgentMessage") => reply(text_of(payload.content, words)),
        ("event_msg", "agent_reasoning") if words => Fact::Plain(EventKind::Thought(payload.text.sized(true))),
        ("item", "Plan") => {
            let plan = Tool::Plan { text: payload.text.sized(words).body };
            Fact::Step(Step::Ran { id: payload.id.string(), folder: None, tools: vec![plan], result: None })
        }
        ("response_item", "agent_message") => Fact::Plain(EventKind::Injected(text_of(payload.content, words))),
        ("response_item", "message") if payload.provenance.raw().contains("hooks.additional_context") => {
            Fact::Plain(EventKind::Supplied(text_of(payload.content, words)))
        }
        ("token_usage_record", _) => Fact::Usage(Billed {
            usage: payload.usage.parse::<Counts>()?.usage()?,
            response: payload.response_id.some(),
            model: payload.model.some(),
            total: None,
        }),
        ("event_msg", "token_count") => {
            let info = payload.info.as_ref()?;
            let total = info.total_token_usage.map(|total| total.input_tokens + total.output_tokens);
            Fact::Usage(Billed { usage: info.last_token_usage?.usage()?, response: None, model: None, total })
        }
        ("compacted", _) => {
            Fact::Compacted { summary: payload.message.sized(words), call: payload.compaction_response_id.string() }
        }
        _ => Fact::Step(calls::step(payload, detail)?),
    })
}

/// The desktop app has the model end a reply with lines such as `::git-push{cwd="…"}`, which it shows as buttons.
fn reply(mut text: Text) -> Fact {
    if text.body.contains("::git-") {
        let is_button = |line: &str| line.starts_with("::git-") && line.trim_end().ends_with('}');
        text.body = text.body.split_inclusive('\n').filter(|line| !is_button(line)).collect();
    }
    Fact::Reply(text)
}
