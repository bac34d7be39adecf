//! An `assistant` row: the request that it belongs to, and what the model said or called.

use crate::{
    Detail, EventKind, Purpose, Request, Service, Tier, Tokens, Usage,
    json::Object,
    jsonl::{Row, row_id},
    tools,
};

fn usage(counts: &Object) -> Usage {
    let cache_write = counts["cache_creation_input_tokens"].tokens();
    Usage {
        input: counts["input_tokens"].tokens(),
        cache_read: counts["cache_read_input_tokens"].tokens(),
        cache_write,
        cache_write_1h: counts.child("cache_creation")["ephemeral_1h_input_tokens"].tokens().min(cache_write),
        output: counts["output_tokens"].tokens(),
        reasoning: counts["output_tokens_details"].object()["thinking_tokens"].tokens(),
    }
}

pub fn read(line: &Object, purpose: Purpose, row: &mut Row, detail: Detail) {
    // An API error is logged as a response that no model wrote.
    if let Some(message) = line.children("message").find(|message| message["model"].word() != "<synthetic>") {
        let id = if message["id"].word().is_empty() { line["uuid"] } else { message["id"] }.word();
        if detail == Detail::Dialogue {
            // Keeping the counts takes a fifth of the time of a long session's brief, which has no use for them.
            row.response = row_id(id);
        } else {
            requests(id, line, message, purpose, row);
        }
        content(message, row, detail);
    }
}

fn requests(id: &str, line: &Object, message: &Object, purpose: Purpose, row: &mut Row) {
    let counts = message.child("usage");
    let mut request = Request::new(id, message["model"].text(), usage(counts));
    request.purpose = purpose;
    // A gateway may log a write without its tier.
    let is_short = counts.child("cache_creation")["ephemeral_5m_input_tokens"].tokens() > Tokens::ZERO;
    request.tier = match (request.usage.tier(), line["promptCacheRequested"].word()) {
        (written @ (Tier::OneHour | Tier::Unstated), _) => written,
        (Tier::FiveMinutes, requested) if is_short || requested != "1h" => Tier::FiveMinutes,
        (_, "1h") => Tier::OneHour,
        (_, "5m") => Tier::FiveMinutes,
        (_, "off") => Tier::Off,
        (shown, _) => shown,
    };
    request.service = match (counts["speed"].word(), counts["service_tier"].word()) {
        ("fast", _) => Service::Fast,
        (_, "batch") => Service::Discounted,
        _ => Service::Standard,
    };
    request.miss_reason = message["diagnostics"].object()["cache_miss_reason"].object()["type"].some().map(Box::from);
    request.regional = counts["inference_geo"].word() == "us";
    // The top-level counts sum the model's own passes, and leave out an advisor's.
    for (number, pass) in counts.children("iterations").enumerate() {
        let usage = usage(pass);
        if !matches!(pass["type"].word(), "advisor_message" | "compaction") {
            if usage.prompt() > Tokens::ZERO {
                (request.context, request.reply) = (usage.prompt(), usage.output);
            }
            continue;
        }
        let model = pass["model"].some().unwrap_or_else(|| request.model.clone());
        let aside = Request::new(format!("{}#{number}", request.id), model, usage);
        row.push(EventKind::Request(Box::new(Request { purpose: Purpose::Aside, ..aside })));
    }
    row.push(EventKind::Request(Box::new(request)));
}

fn content(message: &Object, row: &mut Row, detail: Detail) {
    if detail.keeps_words() && message["content"].is_string() {
        row.push(EventKind::Reply(message["content"].sized(true)));
    }
    for block in message.children("content") {
        if block["type"].word() == "tool_use" {
            row.call(block["id"].word(), block["name"].word(), block["input"].raw(), "", detail);
        } else {
            row.extend(tools::prose(block, detail));
        }
    }
}
