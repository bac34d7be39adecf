use serde_json::{Value, json};

use super::*;

const ORDERS: &[&str] = &[
    "parentUuid logicalParentUuid isSidechain attachment type subtype message isCompactSummary compactMetadata uuid
     timestamp toolUseResult userType entrypoint cwd sessionId version gitBranch",
    "parentUuid isSidechain agentId message requestId type uuid timestamp userType entrypoint cwd sessionId version
     gitBranch",
    "id type role model content stop_reason stop_sequence usage",
    "tool_use_id type content",
    "type id name input text content is_error tool_use_id",
    "file_path old_string new_string",
];

#[derive(Default)]
struct Writer {
    text: String,
    clock: Clock,
    chain: Chain,
    model: usize,
}

pub fn transcript(story: &[Act]) -> String {
    let mut writer = Writer::default();
    story.iter().for_each(|act| writer.act(act));
    writer.text
}

impl Writer {
    fn row(&mut self, fields: Value) {
        let id = format!("row-{}", self.clock.tick());
        let mut row = match fields["subtype"] == "compact_boundary" {
            true => json!({"parentUuid": null, "logicalParentUuid": self.chain.leaf, "isSidechain": false}),
            false => json!({"parentUuid": self.chain.leaf, "isSidechain": false}),
        };
        let session = json!({
            "userType": "external", "entrypoint": "cli", "cwd": "/app", "sessionId": "story", "version": "2.1.358",
            "gitBranch": "main",
        });
        for more in [fields, json!({"uuid": id, "timestamp": self.clock.time()}), session] {
            row.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
        }
        if row["isSidechain"] != true {
            self.chain.leaf = Some(id);
        }
        self.text += &(in_order(&row, ORDERS) + "\n");
    }

    fn user(&mut self, content: Value) {
        self.row(json!({"type": "user", "message": {"role": "user", "content": content}}));
    }

    fn act(&mut self, act: &Act) {
        match *act {
            Act::Prompt => {
                self.chain.forks.push(self.chain.leaf.clone());
                self.user(json!(format!("prompt {}", self.clock.ticks)));
            }
            Act::Steer => {
                self.row(json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and this"}}));
            }
            Act::Respond(response) => self.respond(response),
            Act::Side => {
                let usage = json!({"input_tokens": INPUT, "output_tokens": OUTPUT});
                let message = message(&format!("side-{}", self.clock.ticks), 1, json!({"type": "text"}), usage);
                self.row(json!({"isSidechain": true, "agentId": "aside", "message": message, "type": "assistant"}));
            }
            Act::Compact => {
                self.row(
                    json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"postTokens": 700}}),
                );
                self.row(json!({"type": "user", "isCompactSummary": true, "message": {"content": "summary"}}));
            }
            // A rewind shows only in the parent of the prompt that follows it.
            Act::Rewind(prompts) => {
                self.chain.rewind(prompts);
                self.act(&Act::Prompt);
            }
            Act::Switch => {
                self.model ^= 1;
                self.user(json!(format!(
                    "<local-command-stdout>Set model to {}</local-command-stdout>",
                    CLAUDES[self.model]
                )));
            }
            Act::Idle { minutes } => self.clock.wait(minutes),
            Act::Damage => self.text += "{\"type\":\"assistant\",\"message\":{\"usa\n",
        }
    }

    fn respond(&mut self, Response { read, write, hour, edits, bulk }: Response) {
        let id = format!("response-{}", self.clock.ticks);
        let row = |model: usize, block: Value, output: u64| {
            let usage = json!({
                "input_tokens": INPUT, "cache_creation_input_tokens": write, "cache_read_input_tokens": read,
                "output_tokens": output, "service_tier": "standard",
                "cache_creation": {"ephemeral_1h_input_tokens": if hour { write } else { 0 }}, "iterations": [],
            });
            json!({"message": message(&id, model, block, usage), "requestId": id, "type": "assistant"})
        };
        for edit in 0..edits {
            let (call, text) = (format!("{id}-{edit}"), "x".repeat(bulk));
            let input = json!({"file_path": call, "old_string": "a", "new_string": "b"});
            self.row(row(self.model, json!({"type": "tool_use", "id": call, "name": "Edit", "input": input}), 1));
            let result = match fails(bulk) {
                true => json!({"type": "tool_result", "content": text, "is_error": true, "tool_use_id": call}),
                false => json!({"tool_use_id": call, "type": "tool_result", "content": text}),
            };
            let copy = if fails(bulk) { json!(text) } else { json!({"filePath": call, "originalFile": text}) };
            self.row(json!({"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": copy}));
        }
        self.row(row(self.model, json!({"type": "text", "text": "done"}), OUTPUT));
    }
}

fn message(id: &str, model: usize, block: Value, usage: Value) -> Value {
    json!({
        "id": id, "type": "message", "role": "assistant", "model": CLAUDES[model], "content": [block],
        "stop_reason": null, "stop_sequence": null, "usage": usage,
    })
}
