//! Each harness's hook protocol. An adapter decodes a payload into an event and encodes effects; it decides nothing.

pub mod claude_code;
mod codex;
mod command_hook;
mod plugin;

use anyhow::{Context, Result};
use rewarm_session::Harness;
use serde::Deserialize;

use crate::{
    app::App,
    flow::{self, Effect, Event, HookContext},
    show::Keys,
};

/// One call from a harness.
struct Call<'a> {
    context: HookContext<'a>,
    event: Event,
    /// A command hook's name for the event, which its answer must repeat. A plugin gives none.
    hook_name: Option<String>,
}

/// What to print in answer to one payload.
pub fn answer(app: &App, harness: Harness, payload: &str) -> Result<Option<String>> {
    let call = match harness {
        Harness::ClaudeCode => claude_code::decode(app, payload)?,
        Harness::Codex => codex::decode(app, payload)?,
        Harness::OpenCode | Harness::Pi => Some(plugin::decode(app, harness, payload)?),
    };
    let Some(mut call) = call else { return Ok(None) };
    let effects: Vec<Effect> = flow::handle(&mut call.context, &call.event);
    Ok(match &call.hook_name {
        Some(name) => command_hook::encode(name, &call.context, effects),
        None => Some(plugin::encode(effects)),
    })
}

/// What a person types in this harness when no prompt is held.
pub fn keys(harness: Harness) -> Keys {
    match harness {
        Harness::ClaudeCode => claude_code::KEYS,
        Harness::Codex => codex::KEYS,
        Harness::OpenCode | Harness::Pi => Keys::USUAL,
    }
}

pub fn parse<'a, T: Deserialize<'a>>(payload: &'a str) -> Result<T> {
    serde_json::from_str(payload).context("the event has not the expected fields")
}
