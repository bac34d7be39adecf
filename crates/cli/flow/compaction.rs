//! Around a compaction: the brief that is stored before it, the brief as its summary, and the reminder after it.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use rewarm_economics::{Action, elapsed};
use rewarm_session::{Detail, EventKind};

use super::{
    context::HookContext,
    pending_brief::{Delivery, write_automatic},
    protocol::Effect,
};
use crate::{
    app::is_switched_off,
    store::{sessions::Compacting, terminals::Pickup},
    tail::SessionTail,
};

/// A chosen compaction starts at once. One that comes later than this is another, and gets the model's summary.
const LONGEST_WAIT: Duration = Duration::from_mins(1);
/// A worker must have grown by this factor, or one that starts near its ceiling would compact at every step.
const LEAST_GROWTH: f64 = 1.25;

/// Gives the summary, and keeps it with the session too, since the process that compacts may not be the one that asked.
pub fn choose_summary(context: &HookContext, brief: PathBuf) -> Result<String> {
    let summary = Delivery::of(context, &brief)?.text();
    context.remember(|state| state.summary = Some(Pickup { at: context.app.now, brief }))?;
    Ok(summary)
}

pub fn before(context: &HookContext) -> Result<Vec<Effect>> {
    // Nobody picks up a subagent's brief.
    let is_own = |tail: &SessionTail| tail.session.parent.is_none() && !is_switched_off();
    let Some(tail) = context.glance()?.filter(is_own) else { return Ok(vec![]) };
    let locked = context.lock()?;
    locked.settle(&context.session, Action::Compact)?;
    let chosen = locked.session(&context.session, |state| {
        state.compacting = Some(Compacting { since: context.app.now, after: tail.session.last_request().to_owned() });
        state.note = None;
        state.hold.iter_mut().for_each(|hold| hold.chosen = Some(Action::Compact));
        state.summary.take_if(|chosen| elapsed(chosen.at, context.app.now) > LONGEST_WAIT);
        state.summary.clone()
    })?;
    drop(locked);
    match chosen {
        Some(chosen) => Ok(vec![Effect::Summarise { text: Delivery::of(context, &chosen.brief)?.text() }]),
        None => write_automatic(context, &context.log).map(|_| vec![]),
    }
}

/// Puts back what a model's summary tends to lose. The brief holds all of that already.
pub fn after(context: &HookContext) -> Result<Vec<Effect>> {
    if is_switched_off() || context.glance()?.is_none() || context.remember(|state| state.summary.take().is_some())? {
        return Ok(vec![]);
    }
    let reminder = rewarm_handoff::reminder(&context.log.conversation(Detail::Words)?);
    Ok(reminder.into_iter().map(|text| Effect::Supply { text }).collect())
}

/// The summary for an unattended run that has reached `unattended_ceiling`.
pub fn at_ceiling(context: &HookContext) -> Result<Vec<Effect>> {
    let Some(ceiling) = context.app.config()?.unattended_ceiling.filter(|_| !is_switched_off()) else {
        return Ok(vec![]);
    };
    let is_over = |tail: &SessionTail| tail.snapshot.voided.is_none() && tail.snapshot.context() >= ceiling;
    if !context.glance()?.is_some_and(|glance| is_over(&glance)) {
        return Ok(vec![]);
    }
    let Some(SessionTail { session, snapshot, .. }) = context.tail()? else { return Ok(vec![]) };
    let compacted = session.events.iter().rposition(|event| matches!(event.kind, EventKind::Compaction(_)));
    let rebuilt = compacted.and_then(|at| session.events[at..].iter().find_map(|event| event.work()));
    if snapshot.context() < rebuilt.map_or(snapshot.startup, |request| request.context).times(LEAST_GROWTH) {
        return Ok(vec![]);
    }
    Ok(vec![Effect::Summarise { text: Delivery::of(context, &write_automatic(context, &context.log)?)?.text() }])
}
