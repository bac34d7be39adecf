use serde_json::{Value, json};

use super::*;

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
    fn row(&mut self, mut row: Value) {
        let id = format!("row-{}", self.clock.tick());
        let link = if row["subtype"] == "compact_boundary" { "logicalParentUuid" } else { "parentUuid" };
        (row["uuid"], row[link]) = (json!(id), json!(self.chain.leaf));
        (row["timestamp"], row["sessionId"]) = (json!(self.clock.time()), json!("story"));
        if row["isSidechain"] != true {
            self.chain.leaf = Some(id);
        }
        self.text += &format!("{row}\n");
    }

    fn user(&mut self, content: Value) {
        self.row(json!({"type": "user", "message": {"content": content}}));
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
                let message = json!({"id": format!("side-{}", self.clock.ticks), "model": CLAUDES[1], "usage": usage});
                self.row(json!({"type": "assistant", "isSidechain": true, "agentId": "helper", "message": message}));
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
                "input_tokens": INPUT, "cache_read_input_tokens": read, "cache_creation_input_tokens": write,
                "output_tokens": output, "cache_creation": {"ephemeral_1h_input_tokens": if hour { write } else { 0 }},
            });
            json!({"type": "assistant", "message": {"id": id, "model": CLAUDES[model], "content": [block], "usage": usage}})
        };
        for edit in 0..edits {
            let call = format!("{id}-{edit}");
            let block = json!({"type": "tool_use", "id": call, "name": "Edit", "input": {"file_path": call}});
            self.row(row(self.model, block, 1));
            self.user(json!([{"type": "tool_result", "tool_use_id": call, "content": "x".repeat(bulk)}]));
        }
        self.row(row(self.model, json!({"type": "text", "text": "done"}), OUTPUT));
    }
}
