//! The cost model: what a request, a summary call and each kind of reset cost, for one model in one harness.

use rewarm_session::{Compactor, SummaryCall, Tokens, Usage};
use serde::{Deserialize, Serialize};

use crate::{Action, FIVE_MINUTES, HostSettings, Lifetime, ONE_HOUR, Params, Phase, Price, Usd};

/// The tools and system prompt, which stay cached across a reset.
pub const SHARED_PREFIX: Tokens = Tokens(15_000);
pub const BRIEF: Tokens = Tokens(3_000);
/// Reading again takes one short request for this many tokens.
const READ_PER_REQUEST: f64 = 4_000.0;
const READING_OUTPUT: Tokens = Tokens(150);

/// How far one step can take a context past the point at which the harness then compacts it.
const OVERSHOOT: Tokens = Tokens(33_000);
/// The least context that Claude Code summarises by itself while the person is away.
const IDLE_COMPACTION: Tokens = Tokens(200_000);

/// One way to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    Continue,
    Compact,
    /// A compaction whose summary is the brief, so that no call is made.
    CompactWithBrief,
    Fresh,
    Handoff,
}

impl Way {
    pub fn action(self) -> Action {
        match self {
            Way::Continue => Action::Continue,
            Way::Compact | Way::CompactWithBrief => Action::Compact,
            Way::Fresh => Action::Fresh,
            Way::Handoff => Action::Handoff,
        }
    }

    /// What the agent reads again to get back to where it was.
    pub fn reread(self, phase: Phase) -> Tokens {
        let usual = match self {
            Way::Continue => Tokens::ZERO,
            Way::Compact | Way::CompactWithBrief => Tokens(10_000),
            Way::Handoff => Tokens(24_000),
            Way::Fresh => Tokens(40_000),
        };
        usual.times(match phase {
            Phase::Working => 1.0,
            Phase::MidRefactor { .. } => 2.0,
            Phase::Boundary(_) => 0.5,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct CostModel {
    pub price: Price,
    pub lifetime: Lifetime,
    pub compactor: Compactor,
    pub settings: HostSettings,
    pub startup: Tokens,
    pub params: Params,
}

/// What taking one way costs at once, and where it leaves the session.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub summary_call: Usd,
    /// The input of the next request: after a reset, the rebuild.
    pub next_input: Usd,
    pub rereading: Usd,
    /// What the next request sends.
    pub sent: Tokens,
    /// The context once the reading is done.
    pub context: Tokens,
}

impl Step {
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

    /// The same where the whole prefix is lost with this chance.
    pub fn likely_request(&self, context: Tokens, cached: Tokens, output: Tokens, miss_chance: f64) -> Usd {
        self.request(context, cached.times(1.0 - miss_chance), output)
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

    /// Goes `way` from a context of which `cached` tokens are in the cache.
    pub fn step(&self, way: Way, context: Tokens, cached: Tokens, phase: Phase) -> Step {
        let Compactor { summary, tail, .. } = self.compactor;
        let tail = tail.min(context - self.startup);
        let sent = match way {
            Way::Continue => context,
            Way::Compact => self.startup + summary + tail,
            Way::CompactWithBrief => self.startup + BRIEF + tail,
            Way::Handoff => self.startup + BRIEF,
            Way::Fresh => self.startup,
        };
        let found = match way {
            Way::Continue => cached,
            _ => SHARED_PREFIX.min(self.startup).min(cached),
        };
        let reread = way.reread(phase);
        let reading_requests = reread.as_f64() / READ_PER_REQUEST;
        let midway = sent + reread.times(0.5);
        let reading = self.request(midway, midway - Tokens(READ_PER_REQUEST as u64), READING_OUTPUT);
        Step {
            summary_call: if way == Way::Compact { self.summary_call(context, cached, summary) } else { Usd::ZERO },
            next_input: self.request(sent, found, Tokens::ZERO),
            rereading: reading * reading_requests,
            sent,
            context: sent + reread,
        }
    }

    /// The context at which the harness compacts by itself. A session that is already past its setting has had that
    /// raised, and is bounded only by the window.
    pub fn auto_compaction(&self, context: Tokens) -> Option<Tokens> {
        let (usual, rule) = (self.compactor.auto, self.settings.auto_compaction.unwrap_or(self.compactor.auto));
        let window = [self.settings.window, self.price.window].into_iter().flatten().find(|&window| window >= context);
        let at_most = window.map(|window| window - rule.reserve.min(usual.reserve));
        let by_rule = window.or(rule.window).map(|window| rule.threshold(window));
        let set = self.params.auto_compact.map(|set| at_most.map_or(set, |most| set.min(most)));
        let left = self.step(Way::Compact, Tokens(u64::MAX), Tokens::ZERO, Phase::Working).context;
        let holds = |&threshold: &Tokens| threshold > left && context < threshold + OVERSHOOT;
        [set.or(by_rule), at_most].into_iter().flatten().find(holds)
    }

    /// Whether the harness would summarise this context shortly before its cache expires.
    pub fn compacts_when_idle(&self, context: Tokens) -> bool {
        self.settings.compacts_when_idle && context >= IDLE_COMPACTION && self.lifetime == Lifetime::Expires(ONE_HOUR)
    }
}
