//! Replays recorded requests in another scenario.
//!
//! The work stays as it was: what each request added and wrote, when it was sent, and whether it missed the cache.
//! A reset only takes tokens out of the context, and pays for its summary call, its rebuild and reading again.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::{Compaction, Compactor, Harness, Tokens, estimate};

use crate::{
    Action, Advisor, Autopilot, Cache, CostModel, HostSettings, Level, Lifetime, Offer, Params, Phase, Price,
    SHARED_PREFIX, Snapshot, Usd, forecast::Start, offer::takes_brief, simulation::Simulation,
};

/// How far ahead of a warm context a replay looks for the point at which autopilot would act.
const LOOK_AHEAD: Tokens = Tokens(16_000);

/// The requests that carried one context, oldest first.
#[derive(Clone, Debug)]
pub struct Trace<'a> {
    pub harness: Harness,
    pub compactor: Compactor,
    pub settings: HostSettings,
    pub startup: Tokens,
    pub requests: Vec<Recorded<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Recorded<'a> {
    pub model: &'a str,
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
    /// Compacts with the brief before any request where this setting would, in a harness that takes one.
    Autopilot(Autopilot),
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
        let Trace { harness, compactor, settings, startup, .. } = *self;
        let mut run = Run {
            scenario,
            harness,
            session: Simulation::default(),
            recorded: Tokens::ZERO,
            rebuilt: None,
            ahead: None,
        };
        let mut friction = Usd::ZERO;
        let mut model =
            CostModel { price: Price::UNITS, lifetime: Lifetime::Off, compactor, settings, startup, params };
        for request in &self.requests {
            let request = if let Scenario::Tier(ttl) = scenario { request.on_tier(ttl) } else { *request };
            (model.price, model.lifetime) = (*request.price, request.lifetime);
            let resets = run.session.resets;
            run.send(&model, &request);
            if run.session.resets > resets {
                friction += model.margin(request.lost_the_cache());
                run.rebuilt = Some(run.session.context);
            }
        }
        Replayed { cost: run.session.cost, resets: run.session.resets, friction }
    }
}

impl Recorded<'_> {
    /// Whether the provider sells this request's cache by the lifetime.
    pub fn has_tiers(&self) -> bool {
        let rates = self.price.rates;
        rates.write_1h > rates.write && matches!(self.lifetime, Lifetime::Expires(ttl) if ttl <= crate::ONE_HOUR)
    }

    fn lost_the_cache(&self) -> bool {
        self.switched || self.lifetime.ttl().is_some_and(|ttl| self.idle > ttl)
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
    harness: Harness,
    session: Simulation,
    /// What the latest reset left.
    rebuilt: Option<Tokens>,
    /// The latest context in the log.
    recorded: Tokens,
    ahead: Option<Ahead>,
}

/// Whether compacting would pay at a warm context that lies ahead. If not, it pays at no smaller one either, which
/// spares most requests the forecast.
struct Ahead {
    price: Price,
    lifetime: Lifetime,
    found: f64,
    context: Tokens,
    pays: bool,
}

impl Run<'_> {
    /// Pays for the request and any reset before it.
    fn send(&mut self, model: &CostModel, request: &Recorded) {
        let [before, context] = [request.previous, request.context].map(|context| self.shifted(context, model));
        let (offer, (context, cached)) = match request.compaction {
            Some(compaction) => (None, self.pass_compaction(model, request, compaction, before)),
            None => {
                (self.choose(model, request, before, context), (context, request.cached_of(context, model.startup)))
            }
        };
        let output = |context| {
            if context == request.context || model.params.reasoning_multiplier == 1.0 {
                return request.output;
            }
            let inflation = model.output(context).as_f64() / model.output(request.context).as_f64();
            if inflation.is_normal() { request.output.times(inflation) } else { request.output }
        };
        (self.session.context, self.recorded) = (before, request.context);
        let mut offer = offer.unwrap_or(Offer::CONTINUE);
        if offer.with_brief() {
            // What the request added is the last exchange, which must not count twice.
            offer.kept = offer.kept - (context - before);
        }
        self.session.send(model, offer, context, cached, output);
    }

    /// What a recorded context has become in the replay.
    fn shifted(&self, context: Tokens, model: &CostModel) -> Tokens {
        (context + self.session.context - self.recorded).max(model.startup.min(context))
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
        let (grown, summary) = (before + model.params.growth, Offer::model_summary(&model.compactor));
        let upfront = model.upfront(summary, before, cached);
        if before == Tokens::ZERO {
            return (request.context, request.cached);
        } else if compaction.automatic && self.threshold(model).is_some_and(|threshold| grown <= threshold) {
            // The recorded requests that follow did its reading again, which is undone with it.
            self.session.cost += upfront.rereading * -1.0;
            return (grown - summary.reread, cached - summary.reread);
        }
        self.session.cost += if compaction.supplied { Usd::ZERO } else { upfront.summary_call };
        self.session.resets += 1;
        (request.context, request.cached)
    }

    fn choose(&mut self, model: &CostModel, request: &Recorded, before: Tokens, context: Tokens) -> Option<Offer> {
        let phase = request.prompt.map_or(Phase::Working, |(_, snapshot)| snapshot.phase);
        match self.scenario {
            Scenario::AsRecorded | Scenario::Tier(_) => None,
            Scenario::CompactAbove(_) => {
                let summary = Offer::model_summary(&model.compactor).in_phase(phase);
                (before > model.startup + summary.text + summary.kept && context > self.threshold(model)?)
                    .then_some(summary)
            }
            Scenario::Autopilot(setting) => self.autopilot(setting, model, request, (before, context), phase),
            Scenario::SplitAtBoundaries => {
                let (_, seen) = request.prompt?;
                let splits = before >= model.params.floor && matches!(seen.phase, Phase::Boundary(_));
                Offer::all(seen, &model.params).into_iter().find(|offer| splits && offer.action == Action::Handoff)
            }
            Scenario::Advice { advisor, heeds } => {
                // Only a lost cache is held for, which spares most prompts the forecast.
                let (now, seen) =
                    request.prompt.filter(|(now, seen)| heeds < Level::Hold || Cache::of(seen, *now).was_lost())?;
                let counted = self.shifted(seen.counted, model);
                // Nor is anything said below the floor, where a reset leaves the context for a while.
                if counted + seen.added < advisor.params.floor {
                    return None;
                }
                let advice = advisor.decide(&Snapshot { counted, ..seen.clone() }, *now);
                (advice.level >= heeds).then_some(advice.best().offer)
            }
        }
    }

    fn autopilot(
        &mut self,
        setting: Autopilot,
        model: &CostModel,
        request: &Recorded,
        (before, context): (Tokens, Tokens),
        phase: Phase,
    ) -> Option<Offer> {
        let lost = request.lost_the_cache();
        if before == Tokens::ZERO || !takes_brief(self.harness, &model.compactor) || setting < Autopilot::needed(lost) {
            return None;
        }
        let found = if request.switched { 0.0 } else { 1.0 - request.lifetime.miss_chance(request.idle) };
        let idle = request.idle;
        let choice = |before: Tokens, context: Tokens| {
            let brief = Offer::brief(estimate(model.params.brief_size, request.model), context - before);
            (Start { context, cached: before.times(found), lost, idle }, brief)
        };
        if !lost {
            let CostModel { price, lifetime, .. } = *model;
            let is_passed = |it: &Ahead| context > it.context || (it.pays && context + LOOK_AHEAD < it.context);
            self.ahead.take_if(|it| is_passed(it) || (it.price, it.lifetime, it.found) != (price, lifetime, found));
            let ahead = self.ahead.get_or_insert_with(|| {
                let context = context + LOOK_AHEAD;
                let (start, brief) = choice(context, context);
                let pays = Autopilot::lowest(model, start, brief, Phase::Working, None).is_some();
                Ahead { price, lifetime, found, context, pays }
            });
            if !ahead.pays {
                return None;
            }
        }
        let (start, brief) = choice(before, context);
        Autopilot::lowest(model, start, brief, phase, self.rebuilt).map(|_| brief.in_phase(phase))
    }

    /// No setting takes a session past its model's window.
    fn threshold(&self, model: &CostModel) -> Option<Tokens> {
        let Scenario::CompactAbove(threshold) = self.scenario else { return None };
        Some(model.latest_compaction(self.recorded).map_or(threshold, |latest| threshold.min(latest)))
    }
}

#[cfg(test)]
mod tests;
