//! What rewarm does when a harness calls: one function from an event to effects, for all harnesses alike.

mod capabilities;
mod choice;
mod compaction;
mod context;
mod hold;
mod note;
mod pending_brief;
pub mod pickup;
mod protocol;
mod shared_terminal;
mod slash;

use anyhow::Result;

#[cfg(test)]
pub use self::protocol::MenuOption;
pub use self::{
    capabilities::{Attendance, Capabilities, HoldStyle, TextHold},
    context::HookContext,
    hold::hold_text,
    protocol::{Command, Effect, Event},
};

/// It never fails: an error is logged, and leaves the prompt to go through.
pub fn handle(context: &HookContext, event: &Event) -> Vec<Effect> {
    let logged =
        |effects: Result<Vec<Effect>>| effects.inspect_err(|error| log::error!("{error:#}")).unwrap_or_default();
    let mut effects = logged(respond(context, event));
    if matches!(event, Event::Prompt { .. } | Event::Stop { .. } | Event::Started | Event::Resumed) {
        effects.extend(logged(note::of_broken_config(context)));
    }
    effects
}

fn respond(context: &HookContext, event: &Event) -> Result<Vec<Effect>> {
    Ok(match event {
        Event::Prompt { text, id } => on_prompt(context, text, id)?,
        Event::FirstPrompt => pending_brief::on_first_prompt(context)?,
        Event::UnattendedPrompt { text } => hold::exempt_if_cold(context, text).map(|()| vec![])?,
        Event::Chose { choice } => choice::carry_out(context, *choice),
        Event::Command { command, text } => vec![Effect::Answer { text: slash::answer(context, *command, text) }],
        Event::Stop { scheduled } => hold::exempt(context, scheduled).and_then(|()| note::after_reply(context))?,
        Event::Started if context.terminal.is_none() => shared_terminal::on_start(context).map(|()| vec![])?,
        Event::Started => pending_brief::forget(context).map(|()| vec![])?,
        Event::Cleared if context.terminal.is_none() => shared_terminal::on_clear(context)?,
        Event::Cleared => pending_brief::on_clear(context)?,
        Event::Resumed => pending_brief::forget(context).and_then(|()| note::on_resume(context))?,
        Event::Compacting => compaction::before(context)?,
        Event::Compacted => compaction::after(context)?,
        Event::End => pending_brief::on_end(context).map(|()| vec![])?,
        Event::WorkerStep => compaction::at_ceiling(context)?,
    })
}

fn on_prompt(context: &HookContext, text: &str, id: &str) -> Result<Vec<Effect>> {
    // A brief that waits for this prompt goes along even if no advice can be given.
    if let Some(held) = hold::check(context, text, id).inspect_err(|error| log::error!("{error:#}")).unwrap_or_default()
    {
        return Ok(vec![held]);
    }
    let placed = if context.terminal.is_none() { shared_terminal::on_prompt(context, text)? } else { vec![] };
    if placed.is_empty() { pending_brief::on_prompt(context, text) } else { Ok(placed) }
}

#[cfg(test)]
mod tests;
