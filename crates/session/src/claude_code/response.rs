//! An `assistant` row: the request that it belongs to, and what the model said or called.

use super::{
    line::{Counts, Line, Message},
    skim,
};
use crate::{Detail, EventKind, Purpose, Request, Service, Tier, Tokens, Usage, json::Lazy, jsonl::Row, tools};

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

pub fn read(line: &Line, purpose: Purpose, row: &mut Row, detail: Detail) {
    // An API error is logged as a response that no model wrote.
    if let Some(message) = line.message.as_ref().filter(|message| message.model.word() != "<synthetic>") {
        requests(line, message, purpose, row);
        content(message.content, row, detail);
    }
}

fn requests(line: &Line, message: &Message, purpose: Purpose, row: &mut Row) {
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

fn content(content: Lazy, row: &mut Row, detail: Detail) {
    let words = detail.keeps_words();
    let call = |row: &mut Row, id: &str, name: &str, input: &str| {
        row.called(name);
        row.extend(tools::calls(id, name, input, "", detail).into_iter().map(EventKind::Call));
    };
    if words && content.is_string() {
        return row.push(EventKind::Reply(content.sized(true)));
    } else if let Some(skimmed) = (!words).then(|| skim::only_call(content.raw())).flatten() {
        return skimmed.into_iter().for_each(|(id, name, input)| call(row, id, name, &input));
    }
    for block in content.objects() {
        if block["type"].word() == "tool_use" {
            call(row, block["id"].word(), block["name"].word(), block["input"].raw());
        } else if words {
            row.extend(tools::prose(&block));
        }
    }
}
