use serde_json::{Value, json};

use super::*;

const ORDERS: &[&str] = &[
    "type id parentId timestamp kind summary modelId message usage",
    "role toolCallId toolName content model usage isError timestamp",
    "type id name arguments text",
];

#[derive(Default)]
struct Writer {
    text: String,
    clock: Clock,
    chain: Chain,
    model: usize,
}

pub fn entries(story: &[Act]) -> String {
    let mut writer = Writer::default();
    writer.text =
        format!("{}\n", json!({"type": "session", "id": "story", "timestamp": writer.clock.time(), "cwd": "/app"}));
    story.iter().for_each(|act| writer.act(act));
    writer.text
}

impl Writer {
    fn entry(&mut self, mut entry: Value) {
        let id = format!("entry-{}", self.clock.tick());
        (entry["id"], entry["timestamp"]) = (json!(id), json!(self.clock.time()));
        entry["parentId"] = json!(self.chain.leaf.replace(id));
        self.text += &(in_order(&entry, ORDERS) + "\n");
    }

    fn message(&mut self, mut message: Value) {
        message["timestamp"] = json!(self.clock.millisecond());
        self.entry(json!({"type": "message", "message": message}));
    }

    fn act(&mut self, act: &Act) {
        let small = json!({"input": INPUT, "output": OUTPUT});
        match *act {
            Act::Prompt | Act::Steer => {
                self.chain.forks.push(self.chain.leaf.clone());
                self.message(json!({"role": "user", "content": format!("prompt {}", self.clock.ticks)}));
            }
            Act::Respond(Response { read, write, hour, edits, bulk }) => {
                let calls: Vec<String> = (0..edits).map(|edit| format!("call-{}-{edit}", self.clock.ticks)).collect();
                let block = |id| json!({"type": "toolCall", "id": id, "name": "edit", "arguments": {"path": id}});
                let usage = json!({
                    "input": INPUT, "output": OUTPUT, "cacheRead": read, "cacheWrite": write,
                    "cacheWrite1h": if hour { write } else { 0 },
                });
                let content: Vec<Value> = calls.iter().map(block).collect();
                self.message(
                    json!({"role": "assistant", "model": CLAUDES[self.model], "usage": usage, "content": content}),
                );
                for id in calls {
                    self.message(json!({
                        "role": "toolResult", "toolCallId": id, "toolName": "edit",
                        "content": [{"type": "text", "text": "x".repeat(bulk)}], "isError": fails(bulk),
                    }));
                }
            }
            Act::Side => self.entry(json!({"type": "usage", "kind": "cache_warm", "usage": small})),
            Act::Compact => self.entry(json!({"type": "compaction", "summary": "summary", "usage": small})),
            Act::Rewind(prompts) => self.chain.rewind(prompts),
            Act::Switch => {
                self.model ^= 1;
                self.entry(json!({"type": "model_change", "modelId": CLAUDES[self.model]}));
            }
            Act::Idle { minutes } => self.clock.wait(minutes),
            Act::Damage => self.text += "{\"type\":\"message\",\"id\":\"cu\n",
        }
    }
}
