use std::path::Path;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::*;

const TABLES: &str = "
    PRAGMA synchronous = OFF; BEGIN;
    CREATE TABLE session (id PRIMARY KEY, directory, parent_id, time_created, time_updated, revert);
    CREATE TABLE session_v2 (id PRIMARY KEY, directory, parent_id, time_created, time_updated, revert);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, data);
    CREATE INDEX parts ON part (message_id, id);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, data);";

const ORDERS: &[&str] = &["type text tool callID id name state", "status input output content"];

struct Writer {
    sql: Connection,
    clock: Clock,
    old: bool,
    model: usize,
    prompts: Vec<String>,
}

/// A database with one session, in the tables of 1.x if `old`.
pub fn database(story: &[Act], old: bool, path: &Path) {
    let sql = Connection::open(path).unwrap();
    sql.execute_batch(TABLES).unwrap();
    let table = if old { "session" } else { "session_v2" };
    sql.execute(&format!("INSERT INTO {table} VALUES ('story', '/app', NULL, ?1, ?1, NULL)"), [START]).unwrap();
    let mut writer = Writer { sql, clock: Clock::default(), old, model: 0, prompts: Vec::new() };
    story.iter().for_each(|act| writer.act(act));
    writer.sql.execute_batch("COMMIT").unwrap();
}

impl Writer {
    fn store(&mut self, kind: &str, data: String) -> String {
        let (seq, at) = (self.clock.tick(), self.clock.millisecond());
        let id = format!("msg_{seq:06}");
        match self.old {
            true => self.sql.execute("INSERT INTO message VALUES (?, 'story', ?, ?)", params![id, at, data]),
            false => self.sql.execute(
                "INSERT INTO session_message VALUES (?, 'story', ?, ?, ?, ?)",
                params![id, kind, seq, at, data],
            ),
        }
        .unwrap();
        id
    }

    fn message(&mut self, kind: &str, mut data: Value, parts: Vec<Value>) -> String {
        (data["role"], data["model"]) = (json!(kind), json!({"id": CLAUDES[self.model]}));
        if !self.old {
            data["content"] = json!(parts);
        }
        let id = self.store(kind, in_order(&data, ORDERS));
        for (number, part) in parts.iter().enumerate().filter(|_| self.old) {
            self.sql
                .execute(
                    "INSERT INTO part VALUES (?, ?, ?)",
                    [format!("{id}-{number}"), id.clone(), in_order(part, ORDERS)],
                )
                .unwrap();
        }
        id
    }

    fn summary(&mut self, completed: bool) {
        let tokens = json!({"input": INPUT, "output": OUTPUT});
        if self.old {
            let data = json!({"summary": true, "tokens": tokens, "finish": completed.then_some("stop")});
            self.message("assistant", data, vec![json!({"type": "text", "text": "summary"})]);
        } else {
            let status = if completed { "completed" } else { "failed" };
            self.message("compaction", json!({"status": status, "summary": "summary", "tokens": tokens}), Vec::new());
        }
    }

    fn act(&mut self, act: &Act) {
        match *act {
            Act::Prompt | Act::Steer => {
                let text = json!({"type": "text", "text": format!("prompt {}", self.clock.ticks)});
                let id = self.message("user", text.clone(), vec![text]);
                self.prompts.push(id);
            }
            Act::Respond(Response { read, write, edits, bulk, .. }) => {
                let call = |edit| {
                    let id = format!("call-{}-{edit}", self.clock.ticks);
                    let (status, text) = (if fails(bulk) { "error" } else { "completed" }, "x".repeat(bulk));
                    let mut state = json!({"status": status, "input": {"path": id}});
                    if self.old {
                        state["output"] = json!(text);
                        return json!({"type": "tool", "tool": "edit", "callID": id, "state": state});
                    }
                    state["content"] = json!([{"type": "text", "text": text}]);
                    json!({"type": "tool", "id": id, "name": "edit", "state": state})
                };
                let tokens = json!({"input": INPUT, "output": OUTPUT - 10, "reasoning": 10, "cache": {"read": read, "write": write}});
                self.message("assistant", json!({"tokens": tokens, "finish": "stop"}), (0..edits).map(call).collect());
            }
            Act::Side => self.summary(false),
            Act::Compact => self.summary(true),
            // The next prompt deletes what was taken back.
            Act::Rewind(prompts) => {
                let first = self.prompts.drain(self.prompts.len().saturating_sub(prompts)..).next();
                for table in ["message", "session_message"] {
                    self.sql.execute(&format!("DELETE FROM {table} WHERE id >= ?"), [&first]).unwrap();
                }
            }
            Act::Switch => {
                self.model ^= 1;
                self.message("model-switched", json!({}), Vec::new());
            }
            Act::Idle { minutes } => self.clock.wait(minutes),
            Act::Damage => _ = self.store("assistant", "{\"tokens\":{\"inp".to_owned()),
        }
    }
}
