//! What rewarm does when a harness calls: one function from an event to effects, for all harnesses alike.

mod autopilot;
mod capabilities;
mod choice;
mod compaction;
mod context;
mod delivery;
mod hold;
mod limits;
mod note;
mod own_compaction;
mod pending_brief;
pub mod pickup;
mod protocol;
mod shared_terminal;
mod slash;
pub mod status;

use anyhow::Result;

#[cfg(test)]
pub use self::protocol::{MenuOption, Part, PartAuthor, Summary};
pub use self::{
    capabilities::{Attendance, Capabilities, HoldStyle, TextHold},
    context::HookContext,
    hold::hold_text,
    protocol::{Command, Effect, Event},
};
use crate::app::is_switched_off;

/// It never fails: an error is logged, and leaves the prompt to go through.
pub fn handle(context: &mut HookContext, event: &Event) -> Vec<Effect> {
    // A reply has just used the cache, which the log may not show yet.
    context.facts.replied_at = matches!(event, Event::Stop { .. }).then_some(context.app.now);
    if !is_switched_off() {
        logged(limits::record(context));
    }
    let mut effects = logged(respond(context, event));
    if matches!(event, Event::Stop { .. }) && !is_switched_off() {
        effects.extend(logged(limits::after_reply(context)));
    }
    if matches!(event, Event::Started | Event::Cleared | Event::Resumed | Event::Stop { .. }) && !is_switched_off() {
        logged(pending_brief::remember_repository(context));
    }
    if matches!(event, Event::Prompt { .. } | Event::Stop { .. } | Event::Started | Event::Resumed) {
        effects.extend(logged(note::of_broken_config(context)));
    }
    let starts_turn = matches!(event, Event::Prompt { .. } | Event::UnattendedPrompt { .. } | Event::Chose { .. });
    let is_held = effects.iter().any(|effect| matches!(effect, Effect::Ask { .. } | Effect::Block { .. }));
    if starts_turn && !is_held && logged(autopilot::is_on(context)) {
        effects.insert(0, Effect::Watch);
    }
    effects
}

fn logged<T: Default>(result: Result<T>) -> T {
    result.inspect_err(|error| log::error!("{error:#}")).unwrap_or_default()
}

fn respond(context: &HookContext, event: &Event) -> Result<Vec<Effect>> {
    Ok(match event {
        Event::Prompt { text, id } => on_prompt(context, text, id)?,
        Event::FirstPrompt => pending_brief::on_first_prompt(context)?,
        Event::UnattendedPrompt { text } => match logged(autopilot::before_request(context)) {
            Some(compaction) => vec![compaction],
            None => hold::exempt_if_cold(context, text).map(|()| vec![])?,
        },
        Event::Chose { choice } => choice::carry_out(context, *choice),
        Event::Command { command, text } => vec![slash::answer(context, *command, text)],
        Event::Stop { scheduled } => hold::exempt(context, scheduled).and_then(|()| note::after_reply(context))?,
        Event::Started if context.terminal.is_none() => shared_terminal::on_start(context).map(|()| vec![])?,
        Event::Started => pending_brief::forget(context).map(|()| vec![])?,
        Event::Cleared if context.terminal.is_none() => shared_terminal::on_clear(context)?,
        Event::Cleared => pending_brief::on_clear(context)?,
        Event::Resumed => pending_brief::forget(context).and_then(|()| note::on_resume(context))?,
        Event::Compacting { automatic, words } => compaction::before(context, *automatic, words)?,
        Event::Compacted { supplied } => compaction::after(context, *supplied)?,
        Event::End => pending_brief::on_end(context).map(|()| vec![])?,
        Event::Step => autopilot::before_request(context)?.into_iter().collect(),
        Event::Status if is_switched_off() || !context.app.config().is_ok_and(|config| config.countdown) => vec![],
        Event::Status => {
            let line = status::line(context.app, &context.log, context.facts())?;
            line.into_iter().map(|text| Effect::Status { text }).collect()
        }
    })
}

fn on_prompt(context: &HookContext, text: &str, id: &str) -> Result<Vec<Effect>> {
    // A brief that waits for this prompt goes along even if no advice can be given.
    let compaction = logged(autopilot::before_request(context));
    if compaction.is_none()
        && let Some(held) = logged(hold::check(context, text, id))
    {
        return Ok(vec![held]);
    }
    let placed = if context.terminal.is_none() { shared_terminal::on_prompt(context, text)? } else { vec![] };
    let briefs = if placed.is_empty() { logged(pending_brief::on_prompt(context, text)) } else { placed };
    Ok(compaction.into_iter().chain(briefs).collect())
}

#[cfg(test)]
mod tests;
