//! The brief in the place of a compaction's summary, so that no summary call is made.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use rewarm_economics::elapsed;
use rewarm_session::EventKind;

use super::{Visit, carry};
use crate::{app::is_switched_off, store::terminals::Pickup, survey::Survey};

/// The compaction starts at once. One that comes later than this is another, and gets the harness's own summary.
const LONGEST_WAIT: Duration = Duration::from_mins(1);
/// A worker must have grown by this factor, or one that starts near its ceiling would compact at every step.
const LEAST_GROWTH: f64 = 1.25;

/// It is kept with the session, since the process that compacts may not be the one that asked.
pub fn choose(visit: &Visit, brief: PathBuf) -> Result<()> {
    visit.remember(|memory| memory.summary = Some(Pickup { at: visit.app.now, brief }))
}

pub fn chosen(visit: &Visit) -> Result<Option<String>> {
    let chosen = visit.remember(|memory| {
        memory.summary.take_if(|chosen| elapsed(chosen.at, visit.app.now) > LONGEST_WAIT);
        memory.summary.clone()
    })?;
    chosen.map(|chosen| Ok(carry::Loaded::from(visit, &chosen.brief)?.text)).transpose()
}

/// Whether the compaction that has just ended took the brief.
pub fn was_supplied(visit: &Visit) -> Result<bool> {
    visit.remember(|memory| memory.summary.take().is_some())
}

/// The summary for an unattended run that has reached `unattended_ceiling`.
pub fn at_ceiling(visit: &Visit) -> Result<Option<String>> {
    let Some(ceiling) = visit.app.config()?.unattended_ceiling.filter(|_| !is_switched_off()) else { return Ok(None) };
    let is_over = |survey: &Survey| survey.snapshot.voided.is_none() && survey.snapshot.context() >= ceiling;
    if !visit.glance()?.is_some_and(|glance| is_over(&glance)) {
        return Ok(None);
    }
    let Some(Survey { session, snapshot, .. }) = visit.survey()? else { return Ok(None) };
    let compacted = session.events.iter().rposition(|event| matches!(event.kind, EventKind::Compaction(_)));
    let rebuilt = compacted.and_then(|at| session.events[at..].iter().find_map(|event| event.work()));
    if snapshot.context() < rebuilt.map_or(snapshot.startup, |request| request.context).times(LEAST_GROWTH) {
        return Ok(None);
    }
    Ok(Some(carry::Loaded::from(visit, &carry::write_automatic(visit)?)?.text))
}
