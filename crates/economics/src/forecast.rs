//! Each option, priced over the requests that are likely to follow.

use std::{iter, time::Duration};

use rewarm_session::Tokens;

use crate::{Cache, CostModel, Lifetime, Offer, Pace, Payback, Snapshot, Summary, Usd, simulation::Simulation};

const REQUESTS_PER_PROMPT: f64 = 11.7;
/// The session's own pauses count for as much as public sessions' once there are this many.
const PRIOR_PAUSES: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Priced {
    pub offer: Offer,
    /// What the next request would send, and any summary call before it.
    pub sent: Tokens,
    /// The context once the reading again is done, and what each request then costs.
    pub context: Tokens,
    pub each: Usd,
    /// The next request's input, plus a compaction's summary call.
    pub next: Usd,
    /// With reading again and the requests that are likely to follow.
    pub expected: Usd,
    /// The margin by which a reset must win.
    pub friction: Usd,
    /// After how many requests it has cost no more than continuing; `None` if never.
    pub payback: Option<f64>,
}

impl Priced {
    pub fn rank(&self) -> f64 {
        (self.expected + self.friction).0
    }
}

/// Where a forecast starts from.
#[derive(Clone, Copy)]
pub struct Start {
    pub context: Tokens,
    /// What the next request is likely to find in the cache.
    pub cached: Tokens,
    /// The cache was lost to a break or a switch.
    pub lost: bool,
    pub idle: Duration,
}

impl Start {
    pub fn of(snapshot: &Snapshot, cache: &Cache) -> Start {
        let cached = snapshot.counted.times(1.0 - cache.miss_chance);
        Start { context: snapshot.context(), cached, lost: cache.was_lost(), idle: cache.idle }
    }
}

pub struct Forecast<'a> {
    model: &'a CostModel,
    start: Start,
    /// That a later request misses.
    miss_rate: f64,
    auto_compaction: Option<Tokens>,
}

impl<'a> Forecast<'a> {
    pub fn new(model: &'a CostModel, start: Start, pace: &Pace) -> Forecast<'a> {
        let miss_rate = miss_rate(model.lifetime, pace, start.idle);
        Forecast { model, start, miss_rate, auto_compaction: model.auto_compaction(start.context) }
    }

    pub fn without_auto_compaction(self) -> Forecast<'a> {
        Forecast { auto_compaction: None, ..self }
    }

    pub fn price(&self, offer: Offer) -> Priced {
        let Forecast { model, start: Start { context, cached, lost, .. }, miss_rate, .. } = *self;
        let [upfront, continuing] = [offer, Offer::CONTINUE].map(|offer| model.upfront(offer, context, cached));
        let mut ahead = Simulation { context, ..Simulation::default() };
        ahead.send(model, offer, context, cached, |context| model.output(context));
        ahead.work(model, self.auto_compaction, iter::repeat_n(miss_rate, model.params.horizon.max(1) as usize - 1));
        let each = model.carrying(upfront.context, miss_rate);
        let saving = model.carrying(context, miss_rate) - each;
        // The margin shrinks where an auto-compaction is due within a usual turn, since a reset is then coming anyway.
        let left = self.requests_until_auto_compaction().map_or(f64::INFINITY, f64::from);
        let avoidable = (left / REQUESTS_PER_PROMPT).min(1.0);
        Priced {
            offer,
            sent: upfront.sent
                + if offer.summary == Some(Summary::Model) { model.summarised(context) } else { Tokens::ZERO },
            context: upfront.context,
            each,
            next: upfront.next(),
            expected: ahead.cost,
            friction: if offer.is_reset() { model.margin(lost) * avoidable } else { Usd::ZERO },
            payback: Payback { incremental: upfront.total() - continuing.total(), saving }.requests().map(f64::ceil),
        }
    }

    /// In how many requests the context passes `limit`, if that is within the horizon.
    pub fn requests_until(&self, limit: Tokens) -> Option<u32> {
        let requests =
            ((limit - self.start.context).as_f64() / self.model.params.growth.as_f64().max(1.0)).ceil() as u32;
        (requests < self.model.params.horizon).then_some(requests)
    }

    pub fn requests_until_auto_compaction(&self) -> Option<u32> {
        self.requests_until(self.auto_compaction?)
    }
}

/// Misses come from the person's pauses: those seen lately, weighed with those of public sessions.
fn miss_rate(lifetime: Lifetime, pace: &Pace, idle: Duration) -> f64 {
    let at_once = lifetime.miss_chance(Duration::ZERO);
    if pace.is_rapid(idle) {
        return at_once;
    }
    let usual = lifetime.usual_miss_rate();
    let seen: f64 = pace.pauses.iter().map(|&pause| lifetime.miss_chance(pause)).sum();
    let per_prompt = (seen + usual * PRIOR_PAUSES) / (pace.pauses.len() as f64 + PRIOR_PAUSES);
    at_once + (per_prompt - at_once) / REQUESTS_PER_PROMPT
}
