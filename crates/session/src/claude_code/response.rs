//! An `assistant` row: the request that it belongs to, and what the model said or called.

use super::{
    line::{Counts, Line, Message},
    skim,
};
use crate::{Detail, EventKind, Purpose, Request, Service, Tier, Tokens, Usage, jsonl::Row, tools};

fn usage(counts: &Counts) -> Usage {
    let hour = counts.cache_creation.and_then(|parts| parts.ephemeral_1h_input_tokens);
    Usage {
        input: counts.input_tokens.unwrap_or_default(),
        cache_read: counts.cache_read_input_tokens.unwrap_or_default(),
        cache_write: counts.cache_creation_input_tokens.unwrap_or_default(),
        cache_write_1h: hour.min(counts.cache_creation_input_tokens).unwrap_or_default(),
        output: counts.output_tokens.unwrap_or_default(),
        reasoning: counts.output_tokens_details.and_then(|parts| parts.thinking_tokens).unwrap_or_default(),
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
    let mut request = Request::new(id.word(), message.model.text(), usage(counts));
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
    request.miss_reason = message.diagnostics.object()["cache_miss_reason"].object()["type"].some().map(Box::from);
    request.regional = counts.inference_geo.word() == "us";
    // The top-level counts sum the model's own passes, and leave out an advisor's.
    for (number, pass) in counts.iterations.iter().flatten().enumerate() {
        let usage = usage(pass);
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
    let words = detail.keeps_words();
    if words && message.content.is_string() {
        row.push(EventKind::Reply(message.content.sized(true)));
    } else if !words && !skim::may_show_a_phase(message.content.raw()) {
        return;
    }
    for block in message.content.objects() {
        if block["type"].word() == "tool_use" {
            let calls = tools::calls(block["id"].word(), block["name"].word(), block["input"].raw(), "", detail);
            row.extend(calls.into_iter().map(EventKind::Call));
        } else if words {
            row.extend(tools::prose(&block));
        }
    }
}
