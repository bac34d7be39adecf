//! The status line: the context, the time until the cache expires, and the price of a miss or the advice.

use anyhow::Result;
use rewarm_economics::{ColdCause, HostFacts};
use rewarm_session::{Detail, Log, Session, TailExtent};

use crate::{app::App, plan::Subscription, show::advice::AdviceText, tail::SessionTail};

/// `None` while the session has had no request.
pub fn line(app: &App, log: &Log, facts: HostFacts) -> Result<Option<String>> {
    let (session, exists) = match log.tail(TailExtent::LAST_REQUEST, Detail::Words) {
        Err(error) if error.is_missing() => (Session::new(log.harness, ""), false),
        session => (session?, true),
    };
    let mut tail = SessionTail::new(log, session, None, facts.clone());
    if exists && (tail.snapshot.voided == Some(ColdCause::Compacted) || tail.could_speak(app)?) {
        tail = SessionTail::read(app, log, &facts)?;
    }
    let plan = Subscription::of(app, &tail).record().plan();
    let (snapshot, config) = (&tail.snapshot, app.config()?);
    if snapshot.model.is_empty() || (snapshot.cache_used.is_none() && snapshot.added < snapshot.startup.times(0.1)) {
        return Ok(None);
    }
    let advice = config.advisor.advise(snapshot, app.now);
    Ok(Some(AdviceText::new(&advice, config.units).on_plan(plan, app.now).status(snapshot, app.now)))
}
