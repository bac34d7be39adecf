//! The cost model: what a request, a summary call and each kind of reset cost, for one model in one harness.

use rewarm_session::{Compactor, SummaryCall, Tokens, Usage};

use crate::{FIVE_MINUTES, HostSettings, Lifetime, ONE_HOUR, Offer, Params, Price, Summary, Usd};

/// The tools and system prompt, which stay cached across a reset.
pub const SHARED_PREFIX: Tokens = Tokens(15_000);
/// Reading again takes one short request for this many tokens.
const READ_PER_REQUEST: f64 = 4_000.0;
const READING_OUTPUT: Tokens = Tokens(150);

/// The harness goes by its own count, so it may let a context get this far past the point at which it compacts.
const OVERSHOOT: Tokens = Tokens(5_000);
/// The least context that Claude Code summarises by itself while the person is away.
const IDLE_COMPACTION: Tokens = Tokens(200_000);

#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    pub price: Price,
    pub lifetime: Lifetime,
    pub compactor: Compactor,
    pub settings: HostSettings,
    pub startup: Tokens,
    pub params: Params,
}

/// What taking an option costs at once, and where it leaves the session.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Upfront {
    pub summary_call: Usd,
    /// The input of the next request: after a reset, the rebuild.
    pub next_input: Usd,
    pub rereading: Usd,
    /// What the next request sends.
    pub sent: Tokens,
    /// The context once the reading is done.
    pub context: Tokens,
}

impl Upfront {
    pub fn next(&self) -> Usd {
        self.summary_call + self.next_input
    }

    pub fn total(&self) -> Usd {
        self.next() + self.rereading
    }
}

impl CostModel {
    /// A request that finds `cached` of its `context` in the cache and writes the rest to it.
    pub fn request(&self, context: Tokens, cached: Tokens, output: Tokens) -> Usd {
        let cache_read = cached.min(context);
        let written = context - cache_read;
        self.price.cost(&match self.lifetime {
            Lifetime::Off => Usage { input: context, output, ..Usage::default() },
            Lifetime::Expires(ttl) if ttl >= ONE_HOUR => {
                Usage { cache_read, cache_write: written, cache_write_1h: written, output, ..Usage::default() }
            }
            _ => Usage { cache_read, cache_write: written, output, ..Usage::default() },
        })
    }

    /// What each request costs at this context, if the cache is lost with this chance.
    pub fn carrying(&self, context: Tokens, miss_chance: f64) -> Usd {
        self.request(context, context.times(1.0 - miss_chance), self.output(context))
    }

    /// By how much a reset must win. It stands for the bother and the lost detail.
    pub fn margin(&self, cold: bool) -> Usd {
        let tokens = if cold { self.params.cold_friction } else { self.params.friction };
        // Priced on a small request, where no cliff applies.
        let sample = Tokens(1_000);
        let found = sample.times(1.0 - self.lifetime.miss_chance(std::time::Duration::ZERO));
        self.request(sample, found, Tokens::ZERO) * (tokens.as_f64() / sample.as_f64())
    }

    /// What a miss costs beyond a hit.
    pub fn miss_penalty(&self, context: Tokens) -> Usd {
        self.request(context, Tokens::ZERO, Tokens::ZERO) - self.request(context, context, Tokens::ZERO)
    }

    /// The call that writes a summary of `output` tokens. It asks for the short tier, whatever the session uses.
    pub fn summary_call(&self, context: Tokens, cached: Tokens, output: Tokens) -> Usd {
        let lifetime = if self.lifetime == Lifetime::Off { Lifetime::Off } else { Lifetime::Expires(FIVE_MINUTES) };
        match self.compactor.call {
            SummaryCall::WholeContext => CostModel { lifetime, ..*self }.request(context, cached, output),
            SummaryCall::Rendering(_) => {
                self.price.cost(&Usage { input: self.summarised(context), output, ..Usage::default() })
            }
        }
    }

    /// What the summary call sends.
    pub fn summarised(&self, context: Tokens) -> Tokens {
        match self.compactor.call {
            SummaryCall::WholeContext => context,
            SummaryCall::Rendering(share) => (context - self.startup - self.compactor.tail).times(share),
        }
    }

    /// The output of an ordinary request at this context.
    pub fn output(&self, context: Tokens) -> Tokens {
        let stretch = (context - Tokens(50_000)).as_f64() / 150_000.0;
        self.params.output.times(1.0 + (self.params.reasoning_multiplier - 1.0) * stretch)
    }

    /// Takes `offer` at a context of which `cached` tokens are in the cache.
    pub fn upfront(&self, offer: Offer, context: Tokens, cached: Tokens) -> Upfront {
        let sent = self.startup.min(context) + offer.text + offer.kept.min(context - self.startup);
        let found = if offer.is_reset() { SHARED_PREFIX.min(self.startup).min(cached) } else { cached };
        let midway = sent + offer.reread.times(0.5);
        let reading = self.request(midway, midway - Tokens(READ_PER_REQUEST as u64), READING_OUTPUT);
        let is_paid = offer.summary == Some(Summary::Model);
        Upfront {
            summary_call: if is_paid { self.summary_call(context, cached, offer.text) } else { Usd::ZERO },
            next_input: self.request(sent, found, Tokens::ZERO),
            rereading: reading * (offer.reread.as_f64() / READ_PER_REQUEST),
            sent,
            context: sent + offer.reread,
        }
    }

    /// The context that the harness's own compaction leaves, once the reading is done.
    pub fn compacted(&self) -> Tokens {
        self.upfront(Offer::model_summary(&self.compactor), Tokens(u64::MAX), Tokens::ZERO).context
    }

    /// The most that the harness can be set to compact at, on a model that has taken this context.
    pub fn latest_compaction(&self, context: Tokens) -> Option<Tokens> {
        let reserve = self.settings.auto_compaction.unwrap_or(self.compactor.auto).reserve;
        Some(self.window(context)? - reserve.min(self.compactor.auto.reserve))
    }

    fn window(&self, context: Tokens) -> Option<Tokens> {
        [self.settings.window, self.price.window].into_iter().flatten().find(|&window| window >= context)
    }

    /// The context at which the harness compacts by itself. A session that is already past its setting has had that
    /// raised, and is bounded only by the window.
    pub fn auto_compaction(&self, context: Tokens) -> Option<Tokens> {
        let (rule, at_most) =
            (self.settings.auto_compaction.unwrap_or(self.compactor.auto), self.latest_compaction(context));
        let by_rule = self.window(context).or(rule.window).map(|window| rule.threshold(window));
        let set = self.params.auto_compact.map(|set| at_most.map_or(set, |most| set.min(most)));
        let holds = |&threshold: &Tokens| threshold > self.compacted() && context < threshold + OVERSHOOT;
        [set.or(by_rule), at_most].into_iter().flatten().find(holds)
    }

    /// Whether the harness would summarise this context shortly before its cache expires.
    pub fn compacts_when_idle(&self, context: Tokens) -> bool {
        self.settings.compacts_when_idle && context >= IDLE_COMPACTION && self.lifetime == Lifetime::Expires(ONE_HOUR)
    }
}
