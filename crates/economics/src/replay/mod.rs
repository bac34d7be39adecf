//! Replays recorded requests in another scenario.
//!
//! The work stays as it was: what each request added and wrote, when it was sent, and whether it missed the cache.
//! A reset only takes tokens out of the context, and pays for its summary call, its rebuild and reading again.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::{Compaction, Compactor, Tokens};

use crate::{Advisor, CostModel, Level, Lifetime, Params, Phase, Price, SHARED_PREFIX, Snapshot, Usd, Way};

/// The requests that carried one context, oldest first.
#[derive(Clone, Debug)]
pub struct Trace<'a> {
    pub compactor: Compactor,
    pub startup: Tokens,
    pub requests: Vec<Recorded<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Recorded<'a> {
    pub price: &'a Price,
    pub lifetime: Lifetime,
    /// The context of the request before it; zero for the first.
    pub previous: Tokens,
    pub context: Tokens,
    pub cached: Tokens,
    pub output: Tokens,
    /// Since the cache was last used.
    pub idle: Duration,
    /// It went to another model than the request before it.
    pub switched: bool,
    /// The compaction whose rebuild it was.
    pub compaction: Option<&'a Compaction>,
    /// Where a person's prompt started it: the time, and what the hook would have seen then.
    pub prompt: Option<&'a (Timestamp, Snapshot)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Scenario<'a> {
    AsRecorded,
    /// Does what the advisor says whenever it speaks at the level `heeds` or louder.
    Advice {
        advisor: &'a Advisor,
        heeds: Level,
    },
    /// The harness compacts by itself above this context, instead of where it did.
    CompactAbove(Tokens),
    /// Hands off at each phase boundary, unless the context is below the floor.
    SplitAtBoundaries,
    /// Caches for this long, where the provider has tiers.
    Tier(Duration),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, derive_more::Add, derive_more::Sum)]
pub struct Replayed {
    pub cost: Usd,
    /// Those that the scenario made, and the recorded compactions that it kept.
    pub resets: usize,
    /// The price that the advice puts on the bother of those resets.
    pub friction: Usd,
}

impl Trace<'_> {
    pub fn replay(&self, scenario: Scenario, params: Params) -> Replayed {
        let mut run = Run { scenario, total: Replayed::default(), replayed: Tokens::ZERO, recorded: Tokens::ZERO };
        for request in &self.requests {
            let request = if let Scenario::Tier(ttl) = scenario { request.on_tier(ttl) } else { *request };
            let Trace { compactor, startup, .. } = *self;
            let (price, lifetime, settings) = (*request.price, request.lifetime, Default::default());
            let model = CostModel { price, lifetime, compactor, settings, startup, params };
            run.replayed = run.send(&model, &request);
            run.recorded = request.context;
        }
        run.total
    }
}

impl Recorded<'_> {
    /// Whether the provider sells this request's cache by the lifetime.
    pub fn has_tiers(&self) -> bool {
        let rates = self.price.rates;
        rates.write_1h > rates.write && matches!(self.lifetime, Lifetime::Expires(ttl) if ttl <= crate::ONE_HOUR)
    }

    fn on_tier(&self, ttl: Duration) -> Self {
        if !self.has_tiers() {
            return *self;
        }
        let same_prefix = !self.switched && self.compaction.is_none();
        let cached = match (self.lifetime.miss_chance(self.idle) > 0.0, self.idle > ttl) {
            (false, true) => self.cached.min(SHARED_PREFIX),
            (true, false) if same_prefix => self.cached.max(self.previous.min(self.context)),
            _ => self.cached,
        };
        Recorded { lifetime: Lifetime::Expires(ttl), cached, ..*self }
    }

    /// What it would have found in the cache had it sent `context`: a hit writes as much as it did, and a miss
    /// finds as little.
    fn cached_of(&self, context: Tokens, startup: Tokens) -> Tokens {
        let fresh = self.context - self.cached;
        let found = if context > self.context && fresh > self.cached { self.cached } else { context - fresh };
        found.max(self.cached.min(startup)).min(context)
    }
}

struct Run<'a> {
    scenario: Scenario<'a>,
    total: Replayed,
    /// The latest context, in the replay and in the log.
    replayed: Tokens,
    recorded: Tokens,
}

impl Run<'_> {
    /// Pays for the request and any reset before it, and gives the context that it sent.
    fn send(&mut self, model: &CostModel, request: &Recorded) -> Tokens {
        let before = self.shifted(request.previous, model);
        let (context, cached) = match request.compaction {
            Some(compaction) => self.pass_compaction(model, request, compaction, before),
            None => {
                let context = self.shifted(request.context, model);
                (context, request.cached_of(context, model.startup))
            }
        };
        let output = |context| {
            let inflation = model.output(context).as_f64() / model.output(request.context).as_f64();
            if inflation.is_normal() { request.output.times(inflation) } else { request.output }
        };
        let Some(way) = self.choose(model, request, before, context) else {
            self.total.cost += model.request(context, cached, output(context));
            return context;
        };
        let phase = request.prompt.map_or(Phase::Working, |(_, snapshot)| snapshot.phase);
        let step = model.step(way, before, cached.min(before), phase);
        let after = step.context + (context - before);
        // The step has paid for sending the new prefix, so only the request's own input and output are left.
        let own =
            model.request(after, step.context, output(after)) - model.request(step.context, step.context, Tokens::ZERO);
        self.reset(model, step.total() + own);
        after
    }

    fn shifted(&self, context: Tokens, model: &CostModel) -> Tokens {
        (context + self.replayed - self.recorded).max(model.startup.min(context))
    }

    /// The context and its cached part after a recorded compaction, which another threshold may undo.
    fn pass_compaction(
        &mut self,
        model: &CostModel,
        request: &Recorded,
        compaction: &Compaction,
        before: Tokens,
    ) -> (Tokens, Tokens) {
        let cached = before.times(1.0 - request.lifetime.miss_chance(request.idle));
        let grown = before + model.params.growth;
        if before == Tokens::ZERO {
            return (request.context, request.cached);
        } else if compaction.automatic && self.threshold(model).is_some_and(|threshold| grown <= threshold) {
            // The recorded requests that follow did its reading again, which is undone with it.
            let undone = model.step(Way::Compact, before, cached, Phase::Working);
            self.total.cost += undone.rereading * -1.0;
            return (grown - (undone.context - undone.sent), cached - (undone.context - undone.sent));
        }
        let call = model.summary_call(before, cached, model.compactor.summary);
        self.reset(model, if compaction.supplied { Usd::ZERO } else { call });
        (request.context, request.cached)
    }

    fn choose(&self, model: &CostModel, request: &Recorded, before: Tokens, context: Tokens) -> Option<Way> {
        let prompt = request.prompt.filter(|_| before >= model.params.floor);
        match self.scenario {
            _ if request.compaction.is_some() => None,
            Scenario::AsRecorded | Scenario::Tier(_) => None,
            Scenario::CompactAbove(_) => {
                let shrinks = before > model.startup + model.compactor.summary + model.compactor.tail;
                (shrinks && context > self.threshold(model)?).then_some(Way::Compact)
            }
            Scenario::SplitAtBoundaries => matches!(prompt?.1.phase, Phase::Boundary(_)).then_some(Way::Handoff),
            Scenario::Advice { advisor, heeds } => {
                let (now, seen) = prompt?;
                let snapshot = Snapshot { counted: self.shifted(seen.counted, model), ..seen.clone() };
                // Only a lost cache is held for, which spares most prompts the forecast.
                if heeds == Level::Hold && !crate::Cache::of(&snapshot, *now).was_lost() {
                    return None;
                }
                let advice = advisor.advise(&snapshot, *now);
                Some(advice.best().way).filter(|&way| way != Way::Continue && advice.level >= heeds)
            }
        }
    }

    /// No setting takes a session past its model's window.
    fn threshold(&self, model: &CostModel) -> Option<Tokens> {
        let Scenario::CompactAbove(threshold) = self.scenario else { return None };
        // A log that is already past the listed window shows that the listing does not hold for it.
        let window = model.price.window.filter(|&window| window >= self.recorded);
        Some(window.map_or(threshold, |window| threshold.min(window - model.compactor.auto.reserve)))
    }

    fn reset(&mut self, model: &CostModel, cost: Usd) {
        self.total.cost += cost;
        self.total.resets += 1;
        // One token at a time, so that no cliff applies.
        self.total.friction += model.price.read(Tokens(1)) * model.params.friction.as_f64();
    }
}

#[cfg(test)]
mod tests;
