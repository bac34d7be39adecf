//! One adapter for each harness: its hook protocol, its keys, and how rewarm is connected to it.

pub mod claude_code;
mod codex;
mod opencode;
mod pi;

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::Harness;

use crate::app::App;

pub fn of(harness: Harness) -> &'static dyn Adapter {
    match harness {
        Harness::ClaudeCode => &claude_code::ClaudeCode,
        Harness::Codex => &codex::Codex,
        Harness::OpenCode => &opencode::OpenCode,
        Harness::Pi => &pi::Pi,
    }
}

pub trait Adapter {
    /// What to print in answer to one event.
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>>;

    /// What a person types to go this way when no prompt is held, if they can.
    fn keys(&self, way: Way) -> Option<&'static str>;

    /// What the names of rewarm's commands start with.
    fn sigil(&self) -> char {
        '/'
    }

    /// The most injected text that it takes, where it counts bytes.
    fn brief_bytes(&self) -> Option<usize> {
        None
    }
}

/// Hook output that puts `context` before the model, in the form that Codex took over from Claude Code.
fn supply(event: &str, context: &str, notice: Option<String>) -> serde_json::Value {
    let mut answer = serde_json::json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}});
    if let Some(notice) = notice {
        answer["systemMessage"] = notice.into();
    }
    answer
}
