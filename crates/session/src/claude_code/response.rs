//! An `assistant` row: the request that it belongs to, and what the model said or called.

use serde::Deserialize;

use super::{row::Line, tools};
use crate::{
    Call, CallArgs, Detail, EventKind, Purpose, Request, Service, Tier, Tokens, Usage,
    json::{Lazy, count},
    jsonl::Row,
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Lazy<'a>,
    pub model: Lazy<'a>,
    pub content: Lazy<'a>,
    pub usage: Option<Counts<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: Lazy<'a>,
    pub text: Lazy<'a>,
    pub thinking: Lazy<'a>,
    pub id: Lazy<'a>,
    pub name: Lazy<'a>,
    pub input: Lazy<'a>,
    pub tool_use_id: Lazy<'a>,
    pub content: Lazy<'a>,
    pub is_error: Lazy<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Counts<'a> {
    #[serde(deserialize_with = "count")]
    input_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    cache_read_input_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    cache_creation_input_tokens: Tokens,
    #[serde(deserialize_with = "count")]
    output_tokens: Tokens,
    cache_creation: Option<Parts>,
    output_tokens_details: Option<Parts>,
    speed: Lazy<'a>,
    service_tier: Lazy<'a>,
    inference_geo: Lazy<'a>,
    iterations: Option<Vec<Counts<'a>>>,
    r#type: Lazy<'a>,
    model: Lazy<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Parts {
    ephemeral_1h_input_tokens: Option<Tokens>,
    ephemeral_5m_input_tokens: Option<Tokens>,
    thinking_tokens: Option<Tokens>,
}

impl Counts<'_> {
    fn usage(&self) -> Usage {
        let hour = self.cache_creation.and_then(|parts| parts.ephemeral_1h_input_tokens).unwrap_or_default();
        Usage {
            input: self.input_tokens,
            cache_read: self.cache_read_input_tokens,
            cache_write: self.cache_creation_input_tokens,
            cache_write_1h: hour.min(self.cache_creation_input_tokens),
            output: self.output_tokens,
            reasoning: self.output_tokens_details.and_then(|parts| parts.thinking_tokens).unwrap_or_default(),
        }
    }
}

/// An API error is logged as a response that no model wrote.
fn real<'a, 'b>(line: &'b Line<'a>) -> Option<&'b Message<'a>> {
    line.message.as_ref().filter(|message| message.model.word() != "<synthetic>")
}

pub fn requests(line: &Line, purpose: Purpose, row: &mut Row) {
    let Some(message) = real(line) else { return };
    let uncounted = Counts::default();
    let counts = message.usage.as_ref().unwrap_or(&uncounted);
    let id = if message.id.word().is_empty() { line.uuid } else { message.id };
    let mut request = Request::new(id.word(), message.model.text(), counts.usage());
    request.purpose = purpose;
    // A gateway may log a write without its tier.
    let is_short = counts.cache_creation.and_then(|parts| parts.ephemeral_5m_input_tokens) > Some(Tokens::ZERO);
    request.tier = match (request.usage.tier(), line.prompt_cache_requested.word()) {
        (written @ (Tier::OneHour | Tier::Unstated), _) => written,
        (Tier::FiveMinutes, requested) if is_short || requested != "1h" => Tier::FiveMinutes,
        (_, "1h") => Tier::OneHour,
        (_, "5m") => Tier::FiveMinutes,
        (_, "off") => Tier::Off,
        (shown, _) => shown,
    };
    request.service = match (counts.speed.word(), counts.service_tier.word()) {
        ("fast", _) => Service::Fast,
        (_, "batch") => Service::Discounted,
        _ => Service::Standard,
    };
    request.regional = counts.inference_geo.word() == "us";
    // The top-level counts sum the model's own passes, and leave out an advisor's.
    for (number, pass) in counts.iterations.iter().flatten().enumerate() {
        let usage = pass.usage();
        if !matches!(pass.r#type.word(), "advisor_message" | "compaction") {
            if usage.prompt() > Tokens::ZERO {
                (request.context, request.reply) = (usage.prompt(), usage.output);
            }
            continue;
        }
        let model = pass.model.some().unwrap_or_else(|| request.model.clone());
        let aside = Request::new(format!("{}#{number}", request.id), model, usage);
        row.push(EventKind::Request(Box::new(Request { purpose: Purpose::Aside, ..aside })));
    }
    row.push(EventKind::Request(Box::new(request)));
}

pub fn content(line: &Line, row: &mut Row, detail: Detail) {
    let Some(message) = real(line) else { return };
    let words = detail >= Detail::Words;
    if words && message.content.is_string() {
        row.push(EventKind::Reply(message.content.sized(true)));
    } else if !words && !tools::may_show_a_phase(message.content.raw()) {
        return;
    }
    for block in message.content.list::<Block>() {
        match block.r#type.word() {
            "text" if words => row.push(EventKind::Reply(block.text.sized(true))),
            "thinking" if words => {
                block.thinking.some().into_iter().for_each(|it| row.push(EventKind::Thought(it.into())))
            }
            "tool_use" => {
                let tool = tools::tool(block.name.word(), block.input).filter(|tool| words || tool.shows_a_phase());
                let call_args = tool.as_ref().filter(|_| words).and_then(|tool| CallArgs::of(tool, block.input));
                tool.into_iter().for_each(|tool| row.push(EventKind::Call(Call::new(block.id.string(), tool))));
                call_args.into_iter().for_each(|call_args| row.push(EventKind::CallArgs(call_args)));
            }
            _ => {}
        }
    }
}
