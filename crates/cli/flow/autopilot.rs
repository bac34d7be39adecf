//! Compacting with the brief unasked: by the `autopilot` setting, or at the ceiling of an unattended run.

use anyhow::Result;
use rewarm_economics::{Action, Autopilot};
use rewarm_session::Tokens;

use super::{
    capabilities::Attendance,
    context::HookContext,
    own_compaction::Prepared,
    protocol::{Effect, Summary},
};
use crate::{
    store::{
        Locked,
        resets::{self, By},
    },
    tail::SessionTail,
};

/// A session must have grown by this factor since its last compaction, or since one that was tried and did not happen.
const LEAST_GROWTH: f64 = 1.25;
/// After the person has compacted with the brief this often, they are told of the autopilot.
const CHOICES_BEFORE_OFFER: usize = 2;

/// Whether anything may compact unasked here. Only then is each request of a turn reported.
pub fn is_on(context: &HookContext) -> Result<bool> {
    let Ok(config) = context.app.config() else { return Ok(false) };
    let is_set = config.autopilot != Autopilot::Off || ceiling(context)?.is_some();
    Ok(is_set && context.can.compacts && !context.app.is_paused()?)
}

fn ceiling(context: &HookContext) -> Result<Option<Tokens>> {
    Ok(context.app.config()?.unattended_ceiling.filter(|_| context.can.attendance == Attendance::Nobody))
}

/// The compaction that is due before the next request, if any. Most calls read only the last usage.
pub fn before_request(context: &HookContext) -> Result<Option<Effect>> {
    let Some(glance) = is_on(context)?.then(|| context.glance()).transpose()?.flatten() else { return Ok(None) };
    let (setting, ceiling) = (context.app.config()?.autopilot, ceiling(context)?);
    let is_over = ceiling.is_some_and(|ceiling| glance.snapshot.context() >= ceiling);
    if glance.session.parent.is_some() || !(is_over || glance.could_compact(context.app)?) {
        return Ok(None);
    }
    let Some(mut tail) = grown_tail(context)? else { return Ok(None) };
    // The estimate spares most calls the brief, and the real brief has the last word.
    if !is_over && !setting.covers(tail.advise(&context.app.config()?.advisor, context.app.now)?.autopilot) {
        return Ok(None);
    }
    let prepared = Prepared::of(context, tail)?;
    let advice = &prepared.advice;
    let is_due = setting.covers(advice.autopilot) || (is_over && advice.by_brief.sent < advice.context);
    let summary = is_due.then(|| prepared.begin(context, By::Autopilot)).transpose()?;
    Ok(summary.map(|summary| Effect::Compact { summary: Some(summary) }))
}

/// Under `full`, the brief takes the place of the harness's automatic summary, unless it would free too little.
pub fn instead_of_summary(context: &HookContext) -> Result<Option<Summary>> {
    if !is_on(context)? || context.app.config()?.autopilot != Autopilot::Full {
        return Ok(None);
    }
    let Some(tail) = grown_tail(context)? else { return Ok(None) };
    let prepared = Prepared::of(context, tail)?;
    let frees_enough = prepared.advice.compacts_with_brief();
    frees_enough.then(|| prepared.begin(context, By::Autopilot)).transpose()
}

/// `None` for a session that has not grown enough to be compacted again.
fn grown_tail(context: &HookContext) -> Result<Option<SessionTail>> {
    let failed = context.session_state()?.own_compaction.filter(|own| !own.done && own.by == By::Autopilot);
    Ok(context.tail()?.filter(|SessionTail { snapshot, .. }| {
        let least = snapshot.rebuilt.unwrap_or(snapshot.startup).max(failed.map(|own| own.before).unwrap_or_default());
        snapshot.voided != Some(rewarm_economics::ColdCause::Compacted)
            && snapshot.context() >= least.times(LEAST_GROWTH)
    }))
}

/// Tells a person who keeps choosing to compact, once, that rewarm can do it for them.
pub fn offer(context: &HookContext, locked: &Locked) -> Result<Vec<Effect>> {
    let resets = resets::read(&context.app.paths)?;
    let chosen = resets.iter().filter(|reset| (reset.action, reset.by) == (Action::Compact, By::Person));
    let is_due = chosen.count() >= CHOICES_BEFORE_OFFER && context.app.config()?.autopilot == Autopilot::Off;
    let text = "rewarm can compact like this by itself whenever the cache is cold and it pays. To turn that on, run: \
                rewarm autopilot cold";
    let is_first = is_due && context.is_attended() && locked.mark_autopilot_offered()?;
    Ok(is_first.then(|| Effect::Notify { text: text.to_owned() }).into_iter().collect())
}
