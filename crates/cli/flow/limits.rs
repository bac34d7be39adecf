//! Keeps up with a subscription's limits, and warns once in each window where one is about to be reached.

use anyhow::Result;
use rewarm_economics::Level;

use super::{context::HookContext, protocol::Effect};
use crate::{
    plan::{Patience, Subscription},
    show::plan::PlanText,
};

/// For readings that come with an event, and are in no log.
pub fn record(context: &HookContext) -> Result<()> {
    if !context.facts.limits.is_empty()
        && let Some(glance) = context.glance()?
    {
        Subscription::of(context.app, glance).record();
    }
    Ok(())
}

/// The logs are studied when a reply ends, so that no prompt has to wait for it.
pub fn after_reply(context: &HookContext) -> Result<Vec<Effect>> {
    let (app, now) = (context.app, context.app.now);
    let Some(glance) = context.glance()? else { return Ok(vec![]) };
    let subscription = Subscription::of(app, glance).record().keep_learning(Patience::Long);
    let plan = subscription.plan();
    if plan.current(now).all(|it| it.point.is_none()) || app.loudest()? < Level::Note || !context.is_attended() {
        return Ok(vec![]);
    }
    let Some(tail) = context.tail()? else { return Ok(vec![]) };
    let advice = app.config()?.advisor.advise(&tail.snapshot, now);
    let (text, mut warnings) = (PlanText { plan, now }, Vec::new());
    for reached in text.plan.reached_by(advice.continuing().expected, now).filter(|_| advice.in_dollars) {
        if subscription.claim_warning(&reached.limit)? {
            warnings.push(Effect::Notify { text: text.warning(&reached.limit) });
        }
    }
    Ok(warnings)
}
