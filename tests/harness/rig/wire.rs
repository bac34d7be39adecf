//! The two wire formats: Anthropic's Messages and OpenAI's Responses.

use serde_json::{Value, json};
use tiny_http::Header;

use super::{Kind, Reply, Request, THOUGHT, Ttl, Usage};

/// Only Codex labels its summary calls. The others are known by how they ask.
const ASKS_FOR_SUMMARY: [&str; 5] = [
    "create a detailed summary of",            // Claude Code
    "Do not include the <template> tags",      // OpenCode
    "structured context checkpoint summary",   // Pi
    "<previous-summary>",                      // Pi, from the second time on
    "Create a concise checkpoint of the user", // Pi, for a turn that it cuts in two
];

pub fn classify(path: &str, headers: &[Header], body: &Value) -> Kind {
    if !matches!(path, "/v1/messages" | "/v1/responses") {
        return Kind::Other;
    }
    if let Some(header) = headers.iter().find(|header| header.field.equiv("x-codex-turn-metadata")) {
        let labels: Value = serde_json::from_str(header.value.as_str()).unwrap_or_default();
        return match (labels["request_kind"].as_str(), labels["thread_source"].as_str()) {
            (Some("compaction"), _) => Kind::Summary,
            (_, Some("thread_title")) => Kind::Other,
            _ => Kind::Conversation,
        };
    }
    let last = last_message(body);
    if ASKS_FOR_SUMMARY.iter().any(|words| last.contains(words)) {
        Kind::Summary
    } else if !offers_tools(body) || body["max_tokens"] == 1 {
        Kind::Other
    } else {
        Kind::Conversation
    }
}

/// The JSON of the last message that has the user's role.
pub fn last_message(body: &Value) -> String {
    let messages = body["messages"].as_array().or(body["input"].as_array());
    let last = messages.into_iter().flatten().rfind(|message| message["role"] == "user");
    last.map(|message| message["content"].to_string()).unwrap_or_default()
}

pub fn call_id(request: usize) -> String {
    format!("call_{request:04}")
}

/// With a signature, a thinking block comes first.
pub fn messages(request: &Request, id: usize, signature: Option<String>, reply: Reply, usage: Usage) -> String {
    let (block, delta, stop) = match resolve(reply, &request.body) {
        Content::Text(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Content::Call(name, input) => (
            json!({"type": "tool_use", "id": call_id(id), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
    };
    let asked_long = request.body.to_string().contains(r#""ttl":"1h""#);
    let long = usage.ttl.map_or(asked_long, |ttl| ttl == Ttl::OneHour);
    let written_long = if long { usage.cache_write } else { 0 };
    let counts = json!({
        "input_tokens": usage.input,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_creation": {
            "ephemeral_1h_input_tokens": written_long,
            "ephemeral_5m_input_tokens": usage.cache_write - written_long,
        },
        "output_tokens": 1,
    });
    let thinking = signature.map(|signature| {
        let thought = json!({"type": "thinking_delta", "thinking": THOUGHT});
        let deltas = vec![thought, json!({"type": "signature_delta", "signature": signature})];
        (json!({"type": "thinking", "thinking": "", "signature": ""}), deltas)
    });
    let mut events = vec![json!({"type": "message_start", "message": {
        "id": format!("msg_{id}"), "type": "message", "role": "assistant",
        "model": request.body["model"], "content": [], "usage": counts,
    }})];
    for (index, (block, deltas)) in thinking.into_iter().chain([(block, vec![delta])]).enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": usage.output}}),
    );
    events.push(json!({"type": "message_stop"}));
    stream(events)
}

pub fn responses(request: &Request, id: usize, reply: Reply, usage: Usage) -> String {
    let (item_id, call_id) = (format!("item_{id}"), call_id(id));
    let last_input = request.body["input"].as_array().and_then(|items| items.last());
    let remote = last_input.is_some_and(|item| item["type"] == "compaction_trigger");
    let item = match resolve(reply, &request.body) {
        Content::Text(text) if remote => json!({"type": "compaction", "encrypted_content": text}),
        Content::Text(text) => json!({"type": "message", "id": item_id, "role": "assistant",
            "content": [{"type": "output_text", "text": text, "annotations": []}]}),
        Content::Call(name, Value::String(input)) => {
            json!({"type": "custom_tool_call", "id": item_id,
            "call_id": call_id, "name": name, "input": input, "status": "completed"})
        }
        Content::Call(name, input) => {
            json!({"type": "function_call", "id": item_id, "call_id": call_id,
            "name": name, "arguments": input.to_string(), "status": "completed"})
        }
    };
    let mut opening = item.clone();
    let delta = item["content"][0]["text"].as_str().map(|text| {
        opening["content"] = json!([]);
        json!({"type": "response.output_text.delta", "item_id": item_id,
            "output_index": 0, "content_index": 0, "delta": text})
    });
    let input = usage.input + usage.cache_read + usage.cache_write;
    let response = json!({"id": format!("resp_{id}"), "model": request.body["model"]});
    let mut completed = response.clone();
    completed["status"] = json!("completed");
    completed["usage"] = json!({
        "input_tokens": input,
        "input_tokens_details": {
            "cached_tokens": usage.cache_read,
            "cache_write_tokens": usage.cache_write,
        },
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": input + usage.output,
    });
    let head = [
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": opening}),
    ];
    let tail = [
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": completed}),
    ];
    stream(head.into_iter().chain(delta).chain(tail))
}

enum Content {
    Text(String),
    Call(String, Value),
}

/// Words a shell command for the tool that this request offers.
fn resolve(reply: Reply, body: &Value) -> Content {
    let command = match reply {
        Reply::Text(text) => return Content::Text(text),
        Reply::Tool(name, input) => return Content::Call(name, input),
        Reply::Shell(command) => command,
    };
    let shells = ["Bash", "bash", "shell", "exec_command"];
    let name = tools(body).find(|name| shells.contains(name)).unwrap_or("exec");
    let input = match name {
        "exec_command" => json!({"cmd": command}),
        // Codex's newer models reach every tool through a script.
        "exec" => json!(format!("text(await tools.exec_command({}))", json!({"cmd": command}))),
        _ => json!({"command": command, "description": "Run a command"}),
    };
    Content::Call(name.to_owned(), input)
}

/// OpenAI's newer models get theirs in an item of the input.
fn offers_tools(body: &Value) -> bool {
    body["input"].as_array().into_iter().flatten().chain([body]).any(|part| part["tools"][0].is_object())
}

fn tools(body: &Value) -> impl Iterator<Item = &str> {
    body["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str())
}

fn stream(events: impl IntoIterator<Item = Value>) -> String {
    let frame = |event: Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    events.into_iter().map(frame).collect()
}
