//! The one line that a person may get when a reply ends, or when they resume a cold session.

use anyhow::Result;
use rewarm_economics::{CacheUse, ColdCause, Factor, Level};

use super::{context::HookContext, protocol::Effect};
use crate::{app::is_switched_off, show::printable, store::sessions::LastNote, survey::Survey};

/// A note is repeated once the context has grown or shrunk by this factor.
const MUCH: f64 = 1.25;

pub fn after_reply(context: &HookContext) -> Result<Vec<Effect>> {
    let now = context.app.now;
    // The reply has just used the cache, though the log may not show it yet.
    let just_replied = |mut survey: Survey| {
        let snapshot = &mut survey.snapshot;
        snapshot.cache_used = snapshot.cache_used.map(|_| CacheUse { started: now, ended: now });
        snapshot.voided = snapshot.voided.filter(|&cause| cause == ColdCause::Compacted);
        survey
    };
    let Some(glance) = context.glance()?.map(just_replied) else { return Ok(vec![]) };
    let advisor = context.advisor()?;
    if !advisor.could_speak(&glance.snapshot, now) || context.app.loudest()? < Level::Note || !context.is_attended() {
        return Ok(vec![]);
    }
    let Some(mut survey) = context.survey()?.map(just_replied) else { return Ok(vec![]) };
    let is_near = |last: &LastNote, size: rewarm_session::Tokens| {
        size < last.context.times(MUCH) && last.context < size.times(MUCH)
    };
    let estimated = advisor.advise(&survey.snapshot, now);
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
    if estimated.level < Level::Note || !is_news(&context.session_state()?.note) {
        return Ok(vec![]);
    }
    let advice = survey.advise(&advisor, now)?;
    let line = context.shown(&advice)?.line(&|way| context.can.keys.of(way));
    let first = advice.level >= Level::Note
        && context.remember(|state| is_news(&state.note).then(|| state.note = Some(note.clone())).is_some())?;
    Ok(if first { vec![Effect::Notify { text: line }] } else { vec![] })
}

/// It leaves the hold for the first prompt, as the line is easily missed.
pub fn on_resume(context: &HookContext) -> Result<Vec<Effect>> {
    let hold_follows_at_once = context.can.reports_start_late && context.app.loudest()? == Level::Hold;
    let Some((_, advice)) =
        context.cold_advice(Level::Note)?.filter(|_| !hold_follows_at_once && context.is_attended())
    else {
        return Ok(vec![]);
    };
    Ok(vec![Effect::Notify { text: context.shown(&advice)?.line(&|way| context.can.keys.of(way)) }])
}

/// A config that cannot be read turns the advice off, which each session is told once.
pub fn of_broken_config(context: &HookContext) -> Result<Vec<Effect>> {
    let Err(error) = context.app.config() else { return Ok(vec![]) };
    let is_due = !is_switched_off() && !context.session_state()?.told_of_config && context.is_attended();
    if !is_due || context.remember(|state| std::mem::replace(&mut state.told_of_config, true))? {
        return Ok(vec![]);
    }
    let cause: Vec<String> = rewarm_handoff::redact(&format!("{error:#}")).lines().map(printable).collect();
    Ok(vec![Effect::Notify {
        text: format!("rewarm gives no advice while its config is broken: {}", cause.join("\n")),
    }])
}
