//! The one line that a person may get when a reply ends, or when they resume a cold session.

use anyhow::Result;
use rewarm_economics::{CacheUse, ColdCause, Factor, Level};

use super::Visit;
use crate::{store::sessions::LastNote, survey::Survey};

/// A note is repeated once the context has grown or shrunk by this factor.
const MUCH: f64 = 1.25;

pub fn after_reply(visit: &Visit) -> Result<Option<String>> {
    let now = visit.app.now;
    // The reply has just used the cache, though the log may not show it yet.
    let just_replied = |mut survey: Survey| {
        let snapshot = &mut survey.snapshot;
        snapshot.cache_used = snapshot.cache_used.map(|_| CacheUse { started: now, ended: now });
        snapshot.voided = snapshot.voided.filter(|&cause| cause == ColdCause::Compacted);
        survey
    };
    let Some(glance) = visit.glance()?.map(just_replied) else { return Ok(None) };
    let advisor = visit.advisor()?;
    if !advisor.could_speak(&glance.snapshot, now) || visit.app.loudest()? < Level::Note {
        return Ok(None);
    }
    let Some(mut survey) = visit.survey()?.map(just_replied) else { return Ok(None) };
    let is_near = |last: &LastNote, context: rewarm_session::Tokens| {
        context < last.context.times(MUCH) && last.context < context.times(MUCH)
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
    if estimated.level < Level::Note || !is_news(&visit.memory()?.note) {
        return Ok(None);
    }
    let advice = survey.advise(&advisor, now)?;
    let line = visit.shown(&advice)?.line(&|way| visit.adapter().keys(way));
    let first = advice.level >= Level::Note
        && visit.remember(|memory| is_news(&memory.note).then(|| memory.note = Some(note.clone())).is_some())?;
    Ok(first.then_some(line))
}

/// It leaves the hold for the first prompt, as the line is easily missed.
pub fn on_resume(visit: &Visit) -> Result<Option<String>> {
    let Some((_, advice)) = visit.cold_advice(Level::Note)? else { return Ok(None) };
    Ok(Some(visit.shown(&advice)?.line(&|way| visit.adapter().keys(way))))
}
