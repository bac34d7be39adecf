use serde_json::{Value, json};

use super::*;

const MODELS: [&str; 2] = ["gpt-6.3-astra", "gpt-5.5"];
const ORDERS: &[&str] = &[
    "timestamp type payload",
    "type turn_id model_context_window thread_settings num_turns item info message content call_id name input output",
];

#[derive(Default)]
struct Writer {
    text: String,
    clock: Clock,
    old: bool,
    model: usize,
    total: u64,
    last_count: Value,
}

/// An `old` rollout has token counts alone, and no items.
pub fn rollout(story: &[Act], old: bool) -> String {
    let mut writer = Writer { old, ..Writer::default() };
    writer.line("session_meta", "", json!({"id": "story", "cwd": "/app", "source": "cli"}));
    story.iter().for_each(|act| writer.act(act));
    writer.text
}

impl Writer {
    fn line(&mut self, kind: &str, inner: &str, mut payload: Value) {
        self.clock.tick();
        if !inner.is_empty() {
            payload["type"] = json!(inner);
        }
        let line = json!({"timestamp": self.clock.time(), "type": kind, "payload": payload});
        self.text += &(in_order(&line, ORDERS) + "\n");
    }

    fn said(&mut self, event: &str, item: &str, text: String) {
        match self.old {
            true => self.line("event_msg", event, json!({"message": text})),
            false => {
                self.line("event_msg", "item_completed", json!({"item": {"type": item, "content": [{"text": text}]}}))
            }
        }
    }

    fn count_again(&mut self) {
        self.line("event_msg", "token_count", json!({"info": self.last_count}));
    }

    fn record(&mut self, read: u64, write: u64) -> Value {
        let usage = json!({
            "input_tokens": INPUT + read + write, "cached_input_tokens": read, "cache_write_input_tokens": write,
            "output_tokens": OUTPUT,
        });
        if !self.old {
            let id = format!("response-{}", self.clock.ticks);
            self.line(
                "token_usage_record",
                "",
                json!({"response_id": id, "model": MODELS[self.model], "usage": usage}),
            );
        }
        usage
    }

    fn start_turn(&mut self) {
        self.line("event_msg", "task_complete", json!({"turn_id": "earlier"}));
        let tier = ["default", "priority"][self.model];
        self.line("event_msg", "thread_settings_applied", json!({"thread_settings": {"service_tier": tier}}));
        let turn = format!("turn-{}", self.clock.ticks);
        self.line("event_msg", "task_started", json!({"turn_id": turn, "model_context_window": 475_000}));
        self.line("turn_context", "", json!({"turn_id": turn, "model": MODELS[self.model], "cwd": "/app"}));
    }

    fn act(&mut self, act: &Act) {
        match *act {
            Act::Prompt => {
                self.start_turn();
                self.act(&Act::Steer);
                self.count_again();
            }
            Act::Steer => self.said("user_message", "UserMessage", format!("prompt {}", self.clock.ticks)),
            Act::Respond(Response { read, write, edits, bulk, .. }) => {
                self.said("agent_message", "AgentMessage", "working".to_owned());
                let calls: Vec<String> = (0..edits).map(|edit| format!("call-{}-{edit}", self.clock.ticks)).collect();
                for id in &calls {
                    let patch = format!("*** Begin Patch\n*** Update File: {id}\n*** End Patch");
                    self.line(
                        "response_item",
                        "custom_tool_call",
                        json!({"call_id": id, "name": "apply_patch", "input": patch}),
                    );
                }
                let usage = self.record(read, write);
                for id in calls {
                    self.line(
                        "response_item",
                        "custom_tool_call_output",
                        json!({"call_id": id, "output": format!("Exit code: {}\nWall time: 0\nOutput:\n{}", u8::from(fails(bulk)), "x".repeat(bulk))}),
                    );
                }
                self.total += INPUT + read + write;
                self.last_count = json!({"last_token_usage": usage, "total_token_usage": {"input_tokens": self.total}});
                self.count_again();
            }
            Act::Side => self.count_again(),
            Act::Compact => {
                let call = format!("response-{}", self.clock.ticks);
                self.record(0, 0);
                self.line("compacted", "", json!({"message": "summary", "compaction_response_id": call}));
                self.last_count = json!({"last_token_usage": {"total_tokens": 9_000}});
                self.count_again();
            }
            Act::Rewind(prompts) => {
                self.line("event_msg", "thread_rolled_back", json!({"num_turns": prompts}));
                self.act(&Act::Prompt);
            }
            // The prompt of this turn is held, so the turn stays empty.
            Act::Switch => {
                self.model ^= 1;
                self.start_turn();
            }
            Act::Idle { minutes } => self.clock.wait(minutes),
            Act::Damage => self.text += "{\"timestamp\":\"2027-01-02T00:00:00Z\",\"type\":\"event_m\n",
        }
    }
}
