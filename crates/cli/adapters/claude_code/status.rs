//! What Claude Code tells a status line.

use jiff::Timestamp;
use rewarm_economics::StatusFigures;
use rewarm_session::{Harness, Limit, Log, Tokens};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{adapters::plugin, times};

/// Any of its fields may be missing or null.
#[derive(Deserialize)]
pub struct Status(Map<String, Value>);

impl Status {
    pub fn log(&self) -> Log {
        Log::new(Harness::ClaudeCode, self.field("transcript_path").as_str().unwrap_or_default())
    }

    pub fn figures(&self) -> StatusFigures {
        let (window, cache) = (self.field("context_window"), self.field("prompt_cache"));
        let sent = window["total_input_tokens"].as_u64().filter(|&sent| sent > 0);
        let output = window["current_usage"]["output_tokens"].as_u64().unwrap_or_default();
        let timing = || {
            let ttl = times::duration(cache["ttl"].as_str()?).ok()?;
            Some((ttl, Timestamp::from_second(cache["expires_at"].as_i64()?).ok()?.checked_sub(ttl).ok()?))
        };
        StatusFigures {
            model: self.field("model")["id"].as_str().map(str::to_owned),
            last: sent.map(|sent| (Tokens(sent), Tokens(output))),
            warm: cache.is_object().then(|| cache["warm"] != false),
            timing: timing(),
        }
    }

    pub fn limits(&self) -> Vec<Limit> {
        let windows = self.field("rate_limits").as_object().into_iter().flatten();
        let read = |(kind, window): (&String, &Value)| {
            let resets_at = window["resets_at"].as_i64().and_then(|second| Timestamp::from_second(second).ok());
            plugin::limit(kind, window["used_percentage"].as_f64()?, resets_at)
        };
        windows.filter_map(read).collect()
    }

    fn field(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }
}
