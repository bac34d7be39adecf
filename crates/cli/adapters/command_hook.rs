//! Command hooks, as Claude Code defines them and Codex has taken them over.

use std::path::PathBuf;

use rewarm_economics::HostFacts;
use rewarm_session::{Harness, Log, Lossy, Tokens};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::Call;
use crate::{
    app::App,
    flow::{Capabilities, Effect, Event, HoldStyle, HookContext},
};

#[derive(Deserialize)]
pub struct Payload {
    pub hook_event_name: Option<String>,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    pub cwd: Option<Lossy>,
    agent_id: Option<IgnoredAny>,
    pub source: Option<String>,
    pub prompt: Option<Lossy>,
    prompt_id: Option<String>,
    turn_id: Option<String>,
    pub command_name: Option<String>,
    pub command_args: Option<Lossy>,
    context_window: Option<Window>,
    session_crons: Option<Vec<Cron>>,
}

#[derive(Deserialize)]
struct Window {
    context_window_size: Option<Tokens>,
}

#[derive(Deserialize)]
struct Cron {
    prompt: Option<Lossy>,
}

pub fn text(field: &Option<Lossy>) -> &str {
    field.as_ref().map_or("", |text| &text.0)
}

impl Payload {
    pub fn event(&self) -> Option<Event> {
        Some(match (self.hook_event_name.as_deref()?, self.source.as_deref()) {
            ("UserPromptSubmit", _) => {
                let id = self.prompt_id.clone().or(self.turn_id.clone()).unwrap_or_default();
                Event::Prompt { text: text(&self.prompt).to_owned(), id }
            }
            ("Stop", _) => Event::Stop {
                scheduled: self.session_crons.iter().flatten().map(|cron| text(&cron.prompt).to_owned()).collect(),
            },
            ("SessionStart", Some("clear")) => Event::Cleared,
            ("SessionStart", Some("compact")) => Event::Compacted { supplied: false },
            ("SessionStart", Some("resume")) => Event::Resumed,
            ("SessionStart", _) => Event::Started,
            ("PreCompact", _) => Event::Compacting { automatic: false, words: String::new() },
            ("SessionEnd", _) => Event::End,
            _ => return None,
        })
    }

    /// `None` for a subagent, which rewarm leaves alone.
    pub(super) fn call(self, app: &App, harness: Harness, can: Capabilities, event: Event) -> Option<Call<'_>> {
        let context = HookContext {
            app,
            can,
            log: Log::new(harness, self.transcript_path.unwrap_or_default()),
            session: self.session_id.filter(|_| self.agent_id.is_none())?,
            folder: text(&self.cwd).into(),
            terminal: None,
            facts: HostFacts {
                window: self.context_window.and_then(|it| it.context_window_size),
                ..HostFacts::default()
            },
            glanced: Default::default(),
        };
        Some(Call { context, event, hook_name: self.hook_event_name })
    }
}

pub fn encode(hook_name: &str, context: &HookContext, effects: Vec<Effect>) -> Option<String> {
    let mut answer = json!(null);
    let mut specific = serde_json::Map::new();
    let mut notices = Vec::new();
    for effect in effects {
        match effect {
            Effect::Block { text } | Effect::Answer { text } => {
                (answer["decision"], answer["reason"]) = ("block".into(), text.into());
                // Claude Code echoes a blocked prompt, which is needless where it stays in the box.
                let stays = !matches!(context.can.hold, HoldStyle::Text(style) if style.put_aside.is_none());
                if context.log.harness == Harness::ClaudeCode {
                    specific.insert("suppressOriginalPrompt".to_owned(), stays.into());
                }
            }
            Effect::Supply { text } => _ = specific.insert("additionalContext".to_owned(), text.into()),
            Effect::Notify { text } => notices.push(text),
            // These need a plugin, and a command hook's capabilities never lead to them.
            Effect::Watch
            | Effect::Status { .. }
            | Effect::Ask { .. }
            | Effect::Compact { .. }
            | Effect::Summarise { .. }
            | Effect::NewSession { .. } => {}
        }
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".to_owned(), hook_name.into());
        answer["hookSpecificOutput"] = specific.into();
    }
    if !notices.is_empty() {
        answer["systemMessage"] = notices.join("\n").into();
    }
    (!answer.is_null()).then(|| answer.to_string())
}
