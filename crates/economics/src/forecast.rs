//! Each way of going on, priced over the requests that are likely to follow.

use std::time::Duration;

use rewarm_session::Tokens;

use crate::{Cache, CacheState, CostModel, Phase, Snapshot, Step, Usd, Way};

const REQUESTS_PER_PROMPT: f64 = 11.7;
/// The session's own pauses count for as much as public sessions' once there are this many.
const PRIOR_PAUSES: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Priced {
    pub way: Way,
    /// What the next request would send.
    pub sent: Tokens,
    /// What a summary call would send before that.
    pub summarised: Tokens,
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

pub struct Forecast<'a> {
    model: &'a CostModel,
    context: Tokens,
    cached: Tokens,
    phase: Phase,
    cold: bool,
    /// That a later request misses.
    miss_rate: f64,
    auto_compaction: Option<Tokens>,
}

impl<'a> Forecast<'a> {
    pub fn new(model: &'a CostModel, snapshot: &Snapshot, cache: &Cache) -> Forecast<'a> {
        Forecast {
            model,
            context: snapshot.context(),
            cached: snapshot.counted.times(1.0 - cache.miss_chance),
            phase: snapshot.phase,
            cold: cache.state == CacheState::Cold,
            miss_rate: miss_rate(snapshot),
            auto_compaction: model.auto_compaction(snapshot.context()),
        }
    }

    pub fn price(&self, way: Way) -> Priced {
        let step = self.step(way);
        Priced {
            way,
            sent: step.sent,
            summarised: if way == Way::Compact { self.model.summarised(self.context) } else { Tokens::ZERO },
            next: step.next(),
            expected: step.total() + self.later(step.context),
            friction: if way == Way::Continue { Usd::ZERO } else { self.friction() },
            payback: self.payback(way, &step),
        }
    }

    /// In how many requests the context passes `limit`, if that is within the horizon.
    pub fn requests_until(&self, limit: Tokens) -> Option<u32> {
        let requests = ((limit - self.context).as_f64() / self.model.params.growth.as_f64().max(1.0)).ceil() as u32;
        (requests < self.model.params.horizon).then_some(requests)
    }

    pub fn requests_until_auto_compaction(&self) -> Option<u32> {
        self.requests_until(self.auto_compaction?)
    }

    fn step(&self, way: Way) -> Step {
        self.model.step(way, self.context, self.cached, self.phase)
    }

    /// The next request's output, and the rest of the horizon.
    fn later(&self, mut context: Tokens) -> Usd {
        let model = self.model;
        let mut cost =
            model.request(context, context, model.output(context)) - model.request(context, context, Tokens::ZERO);
        for _ in 1..model.params.horizon {
            if self.auto_compaction.is_some_and(|threshold| context >= threshold) {
                let forced = model.step(Way::Compact, context, context, Phase::Working);
                cost += forced.total();
                context = forced.context;
            }
            let mut miss_rate = self.miss_rate;
            if model.compacts_when_idle(context) {
                // A long pause ends in a summary of the warm context and a rebuild, instead of in a miss.
                let [warm, cold] =
                    [context, Tokens::ZERO].map(|cached| model.step(Way::Compact, context, cached, Phase::Working));
                cost += (warm.summary_call + cold.next_input + cold.rereading) * miss_rate;
                context = context - (context - cold.context).times(miss_rate);
                miss_rate = 0.0;
            }
            let cached = context;
            context += model.params.growth;
            cost += model.likely_request(context, cached, model.output(context), miss_rate);
        }
        cost
    }

    /// Shrinks as an auto-compaction nears, since a reset is then coming anyway.
    fn friction(&self) -> Usd {
        let params = &self.model.params;
        let tokens = if self.cold { params.cold_friction } else { params.friction };
        // Priced on a small request, where no cliff applies.
        let sample = Tokens(1_000);
        let read =
            self.model.likely_request(sample, sample, Tokens::ZERO, self.model.lifetime.miss_chance(Duration::ZERO));
        let avoidable =
            self.requests_until_auto_compaction().map_or(1.0, |left| f64::from(left) / f64::from(params.horizon));
        read * (tokens.as_f64() / sample.as_f64() * avoidable)
    }

    fn payback(&self, way: Way, step: &Step) -> Option<f64> {
        let extra = (step.total() - self.step(Way::Continue).total()).0;
        let carry = |context| self.model.likely_request(context, context, self.model.output(context), self.miss_rate);
        let saving = (carry(self.context) - carry(step.context)).0;
        match (way, extra <= 0.0) {
            (Way::Continue, _) => Some(0.0),
            (_, true) if saving >= 0.0 => Some(0.0),
            _ => (saving > 0.0).then(|| (extra / saving).ceil()),
        }
    }
}

/// Misses come from the person's pauses: those seen lately, weighed with those of public sessions.
fn miss_rate(snapshot: &Snapshot) -> f64 {
    let lifetime = snapshot.lifetime;
    let at_once = lifetime.miss_chance(Duration::ZERO);
    if snapshot.pace.rapid {
        return at_once;
    }
    let usual = lifetime.usual_miss_rate();
    let seen: f64 = snapshot.pace.pauses.iter().map(|&pause| lifetime.miss_chance(pause)).sum();
    let per_prompt = (seen + usual * PRIOR_PAUSES) / (snapshot.pace.pauses.len() as f64 + PRIOR_PAUSES);
    at_once + (per_prompt - at_once) / REQUESTS_PER_PROMPT
}
