//! One line of a rollout, read by itself. What it means among its neighbours is for [`super::thread`] to say.

use jiff::Timestamp;

use super::calls::{self, CallRecord};
use crate::{
    Detail, EventKind, Limit, Service, Text, Tokens, Usage,
    json::{Lazy, Object, mark, peek},
    jsonl,
    markup::inside,
    wrappers::Message,
};

pub struct Line {
    pub at: Timestamp,
    pub ordinal: Option<u64>,
    pub fact: Option<Fact>,
    pub limits: Vec<Limit>,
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
        effort: String,
        planning: bool,
    },
    Effort(String),
    Service(Service),
    Title(String),
    TurnEnded {
        interrupted: bool,
    },
    Prompt(Message),
    Reply(Text),
    Call(CallRecord),
    Usage(LoggedUsage),
    Compacted {
        summary: Text,
        call: String,
    },
    /// The person took back this many prompts, with all that followed them.
    RolledBack(usize),
    Plain(EventKind),
    /// Of the subagents that the agent waited for.
    Reports(Vec<EventKind>),
}

/// A usage record, which names its response, or a token count, which older files have instead and which repeats.
#[derive(Clone)]
pub struct LoggedUsage {
    pub usage: Usage,
    pub response: Option<String>,
    pub model: Option<String>,
    /// The thread's running sum, for a token count.
    pub total: Option<Tokens>,
}

impl LoggedUsage {
    /// Whether this is about the same response as `earlier`, the usage line before it.
    pub fn repeats(&self, earlier: &LoggedUsage) -> bool {
        match (&self.response, self.total.zip(earlier.total)) {
            // A relay may give all responses one id.
            (Some(_), _) => self.response == earlier.response && self.usage == earlier.usage,
            (None, Some((total, before))) => total == before,
            (None, None) => self.usage == earlier.usage,
        }
    }
}

/// Codex counts what was cached inside the input. `None` for the estimate that follows a compaction.
fn usage(counts: &Object) -> Option<Usage> {
    let prompt = counts["input_tokens"].tokens();
    let cache_read = counts["cached_input_tokens"].tokens().min(prompt);
    let cache_write = counts["cache_write_input_tokens"].tokens().min(prompt - cache_read);
    let (output, reasoning) = (counts["output_tokens"].tokens(), counts["reasoning_output_tokens"].tokens());
    let input = prompt - cache_read - cache_write;
    let usage = Usage { input, cache_read, cache_write, output, reasoning, ..Usage::default() };
    (usage != Usage::default()).then_some(usage)
}

pub fn is_codex(line: &str) -> bool {
    let is_known = |kind: &str| matches!(kind, "session_meta" | "turn_context" | "event_msg" | "response_item");
    // The first line is long, and its start is enough.
    kinds(line.as_bytes()).is_some_and(|[kind, ..]| kind == b"session_meta")
        || Object::parse(line, &[]).is_some_and(|it| is_known(it["type"].word()) && it["payload"].is_present())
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
pub fn can_skip(line: &[u8], detail: Detail, outputs: bool) -> bool {
    let counts = detail == Detail::Counts;
    match kinds(line) {
        Some([b"session_meta" | b"world_state", ..]) => true,
        Some([_, b"reasoning" | b"additional_tools", _] | [_, _, b"Reasoning"]) => true,
        Some([_, b"agent_reasoning" | b"mcp_tool_call_end", _]) => counts,
        Some([_, b"message", _]) => {
            let start = &line[..line.len().min(400)];
            let is_tagged = mark!(r#""<skill>"#).find(start).or(mark!(r#""<subagent_"#).find(start)).is_some();
            !is_tagged && mark!("hooks.additional_context").find(line).is_none()
        }
        Some([_, b"function_call_output" | b"custom_tool_call_output", _]) => counts && !outputs,
        Some([_, b"exec_command_end", _] | [_, _, b"CommandExecution"]) => {
            counts && memchr::memmem::find(&line[..line.len().min(8 << 10)], b"commit").is_none()
        }
        _ => false,
    }
}

/// False only for a line that is sure not to say how a turn was set up.
pub fn may_set_up_a_turn(line: &[u8]) -> bool {
    let events: [&[u8]; 5] = [b"", b"task_started", b"thread_settings_applied", b"task_complete", b"turn_aborted"];
    kinds(line)
        .is_none_or(|[kind, event, _]| kind == b"turn_context" || kind == b"event_msg" && events.contains(&event))
}

/// The service tier, if this line sets one.
pub fn service(line: &[u8]) -> Option<Service> {
    mark!(r#""thread_settings_applied""#).find(&line[..line.len().min(200)])?;
    let fact = parse(&jsonl::text(jsonl::trim(line)), Detail::Counts)?.fact?;
    if let Fact::Service(service) = fact { Some(service) } else { None }
}

/// `None` if the line is damaged.
pub fn parse(text: &str, detail: Detail) -> Option<Line> {
    let line = Object::parse(text, &["payload", "item", "info", "usage", "last_token_usage", "total_token_usage"])?;
    let fact = fact(line["type"].word(), line.child("payload"), detail);
    let at = line["timestamp"].word().parse().unwrap_or_default();
    Some(Line { at, ordinal: line["ordinal"].parse(), fact, limits: limits(line.child("payload")["rate_limits"], at) })
}

/// The plan's main limits. Some models have limits of their own, under another id.
fn limits(logged: Lazy, at: Timestamp) -> Vec<Limit> {
    let Some(logged) = Object::parse(logged.raw(), &["primary", "secondary"]) else { return Vec::new() };
    let limit = |window: &Object| {
        let after = || at.as_second().checked_add(window["resets_in_seconds"].parse()?);
        let resets_at = window["resets_at"].parse().or_else(after).and_then(|it| Timestamp::from_second(it).ok());
        Some(Limit {
            window_minutes: window["window_minutes"].parse()?,
            used_percent: window["used_percent"].parse()?,
            resets_at,
        })
    };
    let windows = logged.children("primary").chain(logged.children("secondary"));
    windows.filter(|_| matches!(logged["limit_id"].word(), "" | "codex")).filter_map(limit).collect()
}

fn fact(kind: &str, payload: &Object, detail: Detail) -> Option<Fact> {
    let words = detail.keeps_words();
    let within = |value: Lazy<'_>, key| peek(value.raw().as_bytes(), key).some();
    let text = || payload.any(&["message", "content", "text"]).sized(words);
    Some(match (kind, payload["type"].word()) {
        ("event_msg", "item_completed") => return fact("item", payload.child("item"), detail),
        ("event_msg", "task_started" | "turn_started") => Fact::TurnStarted {
            id: payload["turn_id"].some(),
            by_person: within(payload["turn_attribution"], r#""turn_trigger""#).map(|trigger| trigger == "user"),
            window: payload["model_context_window"].parse(),
        },
        ("turn_context", _) => Fact::TurnContext {
            id: payload["turn_id"].some(),
            model: payload["model"].string(),
            folder: payload["cwd"].some(),
            effort: payload["effort"].string(),
            planning: words && payload["collaboration_mode"].object()["mode"].word() == "plan",
        },
        ("event_msg", "thread_settings_applied") => {
            Fact::Service(match within(payload["thread_settings"], r#""service_tier""#).as_deref() {
                Some("priority" | "fast") => Service::Fast,
                Some("ultrafast") => Service::Ultrafast,
                Some("flex") => Service::Discounted,
                _ => Service::Standard,
            })
        }
        ("event_msg", "task_complete" | "turn_complete" | "turn_aborted") => {
            Fact::TurnEnded { interrupted: payload["reason"].word() == "interrupted" }
        }
        ("response_item", "configuration_update") => Fact::Effort(payload["reasoning"].object()["effort"].some()?),
        ("event_msg", "thread_name_updated") => Fact::Title(payload["thread_name"].some()?),
        ("event_msg", "thread_rolled_back") => Fact::RolledBack(payload["num_turns"].parse()?),
        ("event_msg", "user_message") | ("item", "UserMessage") => {
            Fact::Prompt(Message::new(payload.any(&["message", "content"]).sized(true)))
        }
        ("event_msg", "agent_message") | ("item", "AgentMessage") => reply(text()),
        ("event_msg", "agent_reasoning") if words => Fact::Plain(EventKind::Thought(text())),
        ("response_item", "agent_message" | "message") => Fact::Plain(message(payload, text())?),
        ("event_msg", "collab_waiting_end") if words => {
            let report = |it: &Object| {
                let text = it["status"].object()["completed"].some()?.into();
                Some(EventKind::Report { agent: it["thread_id"].string(), text })
            };
            Fact::Reports(payload["agent_statuses"].objects().iter().filter_map(report).collect())
        }
        ("token_usage_record", _) => Fact::Usage(LoggedUsage {
            usage: usage(payload.child("usage"))?,
            response: payload["response_id"].some(),
            model: payload["model"].some(),
            total: None,
        }),
        ("event_msg", "token_count") => {
            let sum = |total: &Object| total["input_tokens"].tokens() + total["output_tokens"].tokens();
            let total = payload.child("info").children("total_token_usage").next().map(sum);
            let usage = usage(payload.child("info").child("last_token_usage"))?;
            Fact::Usage(LoggedUsage { usage, response: None, model: None, total })
        }
        ("compacted", _) => Fact::Compacted { summary: text(), call: payload["compaction_response_id"].string() },
        _ => Fact::Call(calls::record(payload, detail)?),
    })
}

/// A message to the model that has no other record: a hook's, a skill's or another agent's.
fn message(payload: &Object, text: Text) -> Option<EventKind> {
    let body = text.body.as_str();
    Some(if payload["internal_chat_message_metadata_passthrough"].raw().contains("hooks.additional_context") {
        EventKind::Supplied(text)
    } else if body.starts_with("<skill>") {
        let name = inside(body.lines().nth(1)?, "name")?.to_owned();
        EventKind::Skill { name, text: text.narrowed(inside(body, "skill")?.split_once("</path>")?.1) }
    } else if body.starts_with("<subagent_notification>") {
        let field = |key| peek(body.as_bytes(), key);
        let agent = field(r#""agent_id""#).or(field(r#""agent_path""#)).string();
        EventKind::Report { agent, text: text.narrowed(&field(r#""completed""#).some()?) }
    } else if let Some((_, report)) = body.strip_prefix("Message Type: FINAL").and_then(|it| it.split_once("Payload:"))
    {
        EventKind::Report { agent: payload["author"].string(), text: text.narrowed(report) }
    } else {
        (payload["type"].word() == "agent_message").then_some(EventKind::Injected(text))?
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
