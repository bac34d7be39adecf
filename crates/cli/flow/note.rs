//! The one line that a person may get when a reply ends, or when they resume a cold session.

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Factor, Level};

use super::{context::HookContext, hold, protocol::Effect};
use crate::{
    app::is_switched_off,
    show::printable,
    store::{
        resets::{By, Reset},
        sessions::LastNote,
    },
};

/// A note is repeated once the context has grown or shrunk by this factor.
const MUCH: f64 = 1.25;

pub fn after_reply(context: &HookContext) -> Result<Vec<Effect>> {
    let now = context.app.now;
    let Some(glance) = context.glance()? else { return Ok(vec![]) };
    if !glance.could_speak(context.app)? || context.app.loudest()? < Level::Note || !context.is_attended() {
        return Ok(vec![]);
    }
    let (Some(mut tail), advisor) = (context.tail()?, &context.app.config()?.advisor) else { return Ok(vec![]) };
    let is_near = |last: &LastNote, size: rewarm_session::Tokens| {
        size < last.context.times(MUCH) && last.context < size.times(MUCH)
    };
    let estimated = advisor.advise(&tail.snapshot, now);
    let note = LastNote {
        context: estimated.context,
        at_boundary: matches!(estimated.factor, Some(Factor::Boundary(_))),
        at_cliff: matches!(estimated.factor, Some(Factor::CliffAhead(_) | Factor::OverCliff(_))),
    };
    let is_news = |last: &Option<LastNote>| {
        last.as_ref().is_none_or(|last| {
            !is_near(last, note.context) || (note.at_boundary && !last.at_boundary) || (note.at_cliff && !last.at_cliff)
        })
    };
    if estimated.level < Level::Note {
        return Ok(vec![]);
    }
    let state = context.session_state()?;
    if !is_news(&state.note) || hold::is_left_alone(context, &state, &tail) {
        return Ok(vec![]);
    }
    let advice = tail.advise(advisor, now)?;
    let line = context.wording(&advice)?.note(&context.can.keys);
    let first = advice.level >= Level::Note
        && context.remember(|state| is_news(&state.note).then(|| state.note = Some(note.clone())).is_some())?;
    if first && advice.best().offer.is_reset() {
        context.lock()?.add_reset(Reset { before: advice.context, ..context.reset(advice.action(), By::Note) });
    }
    Ok(if first { vec![Effect::Notify { text: line }] } else { vec![] })
}

/// Warns of a cold cache. The first prompt is still held, since this line is easily missed.
pub fn on_resume(context: &HookContext) -> Result<Vec<Effect>> {
    let hold_follows_at_once = context.can.reports_start_late && context.app.loudest()? == Level::Hold;
    if hold_follows_at_once {
        return Ok(vec![]);
    }
    let Some((tail, advice)) = context.cold_advice(Level::Note)?.filter(|_| context.is_attended()) else {
        return Ok(vec![]);
    };
    if hold::is_left_alone(context, &context.session_state()?, &tail) {
        return Ok(vec![]);
    }
    Ok(vec![Effect::Notify { text: context.wording(&advice)?.note(&context.can.keys) }])
}

/// A config that cannot be read turns the advice off, which each session is told once for each time it is saved.
pub fn of_broken_config(context: &HookContext) -> Result<Vec<Effect>> {
    let Err(error) = context.app.config() else { return Ok(vec![]) };
    let modified = context.app.paths.config.metadata().and_then(|file| file.modified());
    let saved = modified.ok().and_then(|at| Timestamp::try_from(at).ok()).unwrap_or_default();
    let is_due = !is_switched_off() && context.session_state()?.broken_config != Some(saved) && context.is_attended();
    if !is_due || context.remember(|state| state.broken_config.replace(saved))? == Some(saved) {
        return Ok(vec![]);
    }
    let cause: Vec<String> = rewarm_handoff::redact(&format!("{error:#}")).lines().map(printable).collect();
    Ok(vec![Effect::Notify {
        text: format!("rewarm gives no advice while its config is broken: {}", cause.join("\n")),
    }])
}
