//! The conversation that a request carries, in either wire format, and the rules that the API holds it to.

use std::collections::HashMap;

use serde_json::{Value, json};

/// What one side said without the other in between.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// `user`, `assistant`, `system` or `developer`. Tool results have the user's role, as in Anthropic's format.
    pub role: String,
    /// Without cache-control marks. Plain text is a `text` block.
    pub blocks: Vec<Value>,
}

impl Message {
    /// Its own words, without tool calls, tool results or thinking.
    pub fn text(&self) -> String {
        self.blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The ids of its tool calls.
    pub fn calls(&self) -> Vec<&str> {
        self.ids(&["tool_use", "function_call", "custom_tool_call"])
    }

    /// The ids of the calls that it has results for.
    pub fn results(&self) -> Vec<&str> {
        self.ids(&RESULTS)
    }

    fn ids(&self, types: &[&str]) -> Vec<&str> {
        let blocks = self.blocks.iter().filter(|block| is_one_of(block, types));
        blocks.filter_map(|block| ["call_id", "tool_use_id", "id"].iter().find_map(|key| block[key].as_str())).collect()
    }
}

const RESULTS: [&str; 3] = ["tool_result", "function_call_output", "custom_tool_call_output"];

fn is_one_of(block: &Value, types: &[&str]) -> bool {
    types.iter().any(|kind| block["type"] == *kind)
}

pub fn messages(body: &Value) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    for item in body["messages"].as_array().or(body["input"].as_array()).into_iter().flatten() {
        let item = unmarked(item);
        // OpenAI's calls, results and reasoning are items with no role.
        let role = item["role"].as_str().unwrap_or(if is_one_of(&item, &RESULTS) { "user" } else { "assistant" });
        let blocks = match &item["content"] {
            Value::String(text) => vec![json!({"type": "text", "text": text})],
            Value::Array(blocks) if item["role"].is_string() => blocks.clone(),
            _ => vec![item.clone()],
        };
        match messages.last_mut().filter(|last| last.role == role) {
            Some(last) => last.blocks.extend(blocks),
            None => messages.push(Message { role: role.to_owned(), blocks }),
        }
    }
    messages
}

pub fn unmarked(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| *key != "cache_control");
            kept.map(|(key, value)| (key.clone(), unmarked(value))).collect()
        }
        Value::Array(items) => items.iter().map(unmarked).collect(),
        _ => value.clone(),
    }
}

/// Each block with its role, in order.
pub fn blocks(messages: &[Message]) -> impl Iterator<Item = (&str, &Value)> {
    messages.iter().flat_map(|message| message.blocks.iter().map(|block| (&*message.role, block)))
}

/// Why the calls and results do not pair up. Anthropic wants the results first in the very next message.
pub fn broken_pair(messages: &[Message], is_anthropic: bool) -> Option<String> {
    let mut open: Vec<&str> = Vec::new();
    let unanswered =
        |id: &&str| format!("`tool_use` ids were found without `tool_result` blocks immediately after: {id}");
    for message in messages {
        let results = message.results();
        for id in &results {
            let Some(at) = open.iter().position(|call| call == id) else {
                return Some(format!("unexpected `tool_use_id` found in `tool_result` blocks: {id}"));
            };
            open.remove(at);
        }
        let is_late = message.blocks[..results.len()].iter().any(|block| !is_one_of(block, &RESULTS));
        if let Some(id) = open.first().or(results.last().filter(|_| is_late)).filter(|_| is_anthropic) {
            return Some(unanswered(id));
        }
        open.extend(message.calls());
    }
    open.first().map(unanswered)
}

/// The signatures of the thinking blocks that were served, each with the messages that it followed.
#[derive(Default)]
pub struct Signatures(HashMap<String, Vec<Message>>);

impl Signatures {
    pub fn sign(&mut self, before: Vec<Message>) -> String {
        let signature = format!("mocksigned{:06}", self.0.len());
        self.0.insert(signature.clone(), before);
        signature
    }

    /// Why a thinking block does not belong where it stands. Earlier thinking may have been dropped.
    pub fn stale(&self, messages: &[Message]) -> Option<String> {
        let is_thinking = |(_, block): &(&str, &Value)| block["type"] == "thinking";
        let mut thoughts = blocks(messages).enumerate().filter(|(_, block)| is_thinking(block));
        let (at, _) = thoughts.find(|&(at, (_, thought))| {
            let signed = self.0.get(thought["signature"].as_str().unwrap_or_default());
            let before = blocks(messages).take(at).filter(|block| !is_thinking(block));
            signed.is_none_or(|signed| before.ne(blocks(signed).filter(|block| !is_thinking(block))))
        })?;
        Some(format!("block {at}: Invalid `signature` in `thinking` block: the messages before it have changed"))
    }
}
