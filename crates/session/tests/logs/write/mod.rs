//! Writes one story in each harness's format.

mod claude_code;
mod codex;
mod opencode;
mod pi;

use jiff::Timestamp;
use serde_json::Value;

pub use self::{claude_code::transcript, codex::rollout, opencode::database, pi::entries};

#[derive(Clone, Debug)]
pub enum Act {
    Prompt,
    /// Typed while a turn runs.
    Steer,
    Respond(Response),
    /// A subagent's response, or whatever else the format bills beside the conversation.
    Side,
    Compact,
    /// Takes back this many prompts.
    Rewind(usize),
    Switch,
    Idle {
        minutes: i64,
    },
    /// A line that was cut off.
    Damage,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Response {
    pub read: u64,
    pub write: u64,
    pub hour: bool,
    /// Each edits a file of its own.
    pub edits: usize,
    /// The size of each call's result.
    pub bulk: usize,
}

pub const INPUT: u64 = 3;
pub const OUTPUT: u64 = 40;
pub const START: i64 = 1_798_000_000_000;

pub fn respond(read: u64, write: u64) -> Act {
    Act::Respond(Response { read, write, ..Response::default() })
}

/// Gives every row a later time and a new number.
#[derive(Default)]
struct Clock {
    ticks: i64,
    idle: i64,
}

impl Clock {
    fn tick(&mut self) -> i64 {
        self.ticks += 1;
        self.ticks
    }

    fn wait(&mut self, minutes: i64) {
        self.idle += minutes * 60_000;
    }

    fn millisecond(&self) -> i64 {
        START + self.ticks * 1_000 + self.idle
    }

    fn time(&self) -> String {
        Timestamp::from_millisecond(self.millisecond()).unwrap().to_string()
    }
}

/// The end of a chain of rows, and the rows that its prompts hang from.
#[derive(Default)]
struct Chain {
    leaf: Option<String>,
    forks: Vec<Option<String>>,
}

impl Chain {
    fn rewind(&mut self, prompts: usize) {
        for _ in 0..prompts {
            self.leaf = self.forks.pop().unwrap_or(self.leaf.take());
        }
    }
}

const CLAUDES: [&str; 2] = ["claude-opus-5-6", "claude-sonnet-5-6"];

/// Whether the calls with results of this size fail.
fn fails(bulk: usize) -> bool {
    bulk % 7 == 6
}

/// JSON with each object's keys in the first of the `orders` that has them all. The readers' shortcuts depend on it.
fn in_order(value: &Value, orders: &[&str]) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(|it| in_order(it, orders))).join(",")),
        Value::Object(fields) => {
            let mut keys: Vec<&String> = fields.keys().collect();
            let place = |order: &str, key: &str| order.split_whitespace().position(|known| known == key);
            if let Some(order) = orders.iter().find(|order| keys.iter().all(|key| place(order, key).is_some())) {
                keys.sort_by_key(|key| place(order, key));
            }
            let field = |key: &&String| format!("{key:?}:{}", in_order(&fields[*key], orders));
            format!("{{{}}}", Vec::from_iter(keys.iter().map(field)).join(","))
        }
        other => other.to_string(),
    }
}
