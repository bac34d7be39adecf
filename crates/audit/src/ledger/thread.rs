//! What is kept of a session: a small record for each request and each compaction.

use std::{ops::Range, sync::Arc, time::Duration};

use jiff::Timestamp;
use rewarm_economics::{CostModel, HostSettings, Lifetime, Params, Price, Recorded, Snapshot, Trace, Usd, same_model};
use rewarm_session::{Compaction, Compactor, Harness, Tokens, Usage};
use serde::Serialize;

use crate::stats::share;

/// A request missed if it found less than this share of the earlier context. The tools and system prompt are often
/// still there, since other sessions keep them warm.
const FOUND: f64 = 0.7;
/// Providers cache no shorter prefix, or do so in blocks of up to this size.
const SMALLEST_LOSS: Tokens = Tokens(4_096);

/// The requests that share one context: a session's own, or one subagent's.
#[derive(Debug)]
pub struct Thread {
    pub harness: Harness,
    pub id: String,
    /// For a subagent, the session that started it.
    pub parent: Option<String>,
    pub project: Option<String>,
    pub title: Option<String>,
    /// A subagent as its parent's log shows it, which may be less than its own log does.
    pub nested: bool,
    pub compactor: Compactor,
    /// As they were at the last prompt that was large enough for advice.
    pub settings: HostSettings,
    pub startup: Tokens,
    /// A hook or a plugin gave it text, such as a brief, before its first request.
    pub briefed: bool,
    /// The name of each tool that it called, once.
    pub tools: Vec<Box<str>>,
    /// Every call in order, as a place in `tools`.
    pub calls: Vec<u32>,
    pub requests: Vec<Billed>,
    pub compactions: Vec<Compacted>,
}

/// What a run of requests was billed by, looked up once for all of them.
#[derive(Debug)]
pub struct Tariff {
    pub model: String,
    pub provider: Option<Box<str>>,
    pub price: Option<Price>,
    /// The price is what the logged costs show, so each request costs what was logged for it.
    pub from_log: bool,
    pub lifetime: Lifetime,
}

impl Tariff {
    /// Each provider has a cache of its own for each model.
    pub fn shares_a_cache_with(&self, next: &Tariff) -> bool {
        let providers = self.provider.as_ref().zip(next.provider.as_ref());
        same_model(&self.model, &next.model) && providers.is_none_or(|(from, to)| from == to)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Normal,
    Rebuild,
    Summary,
    Warming,
    Aside,
}

#[derive(Debug)]
pub struct Billed {
    /// A hash of the response's id, where it has one.
    pub id: Option<u64>,
    pub at: Timestamp,
    pub kind: Kind,
    pub tariff: Arc<Tariff>,
    pub usage: Usage,
    /// Zero where the log has none.
    pub logged_cost: Usd,
    pub context: Tokens,
    pub lead: Lead,
    /// False for a copy, and outside the filter.
    pub counts: bool,
}

#[derive(Clone, Copy, Default)]
pub struct CostParts {
    /// The input that the cache held.
    pub cached: Usd,
    pub fresh: Usd,
    pub output: Usd,
}

/// What lay between a request and the one that carried the context before it.
#[derive(Debug, Default)]
pub struct Lead {
    /// The context of that request; zero if there is none.
    pub previous: Tokens,
    pub idle: Duration,
    /// A person's prompt started a turn.
    pub prompted: bool,
    /// A plan or a question was put to the person.
    pub consulted: bool,
    pub restarted: bool,
    pub switched: bool,
    /// The lifetime that the earlier request asked for ran out, whatever this one asks for.
    pub expired: bool,
    pub change: Option<Change>,
    /// What the agent and the person added to the context. The rest of its growth is the output of `calls`.
    pub said: Tokens,
    /// Places in [`Thread::calls`].
    pub calls: Range<u32>,
    /// What the hook would have seen at the prompt, if the context was large enough for advice.
    pub seen: Option<Box<(Timestamp, Snapshot)>>,
}

/// What the log shows to have changed in the part of the context that was cached. The later ones say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    History,
    SystemPrompt,
    Setting,
    Tools,
    Version,
}

/// A compaction, with the places of its neighbours in [`Thread::requests`].
#[derive(Debug)]
pub struct Compacted {
    pub at: Timestamp,
    pub logged: Compaction,
    /// Since the cache was last used.
    pub idle: Duration,
    pub summary_bytes: usize,
    pub last: Option<usize>,
    pub summary_calls: Vec<usize>,
    pub rebuild: Option<usize>,
    /// The requests from the rebuild to the next compaction, or to the end.
    pub followed_by: usize,
    pub counts: bool,
}

impl Billed {
    /// Whether it carried the thread's context and moved the work on.
    pub fn is_work(&self) -> bool {
        matches!(self.kind, Kind::Normal | Kind::Rebuild)
    }

    pub fn cost(&self) -> Option<Usd> {
        let logged = Some(self.logged_cost).filter(|&logged| self.tariff.from_log && logged > Usd::ZERO);
        logged.or_else(|| self.tariff.price.as_ref().map(|price| price.cost(&self.usage)))
    }

    /// Its cost, split as its price list splits it.
    pub fn cost_parts(&self) -> Option<CostParts> {
        let (price, usage, cost) = (self.tariff.price.as_ref()?, self.usage, self.cost()?);
        let listed = price.cost(&usage);
        let part = |usage| cost * share(price.cost_at(self.usage.prompt(), &usage), listed).unwrap_or_default();
        let cached = part(Usage { cache_read: usage.cache_read, ..Usage::default() });
        let output = part(Usage { output: usage.output, ..Usage::default() });
        Some(CostParts { cached, fresh: cost - cached - output, output })
    }

    /// If it missed the cache, how much of the earlier context it did not find. A rebuild is no miss: it belongs to
    /// its compaction.
    pub fn lost(&self) -> Option<Tokens> {
        let (found, expected) = (self.usage.cache_read, self.lead.previous.min(self.context));
        let lost = expected - found;
        (self.kind == Kind::Normal && lost >= SMALLEST_LOSS && found < expected.times(FOUND)).then_some(lost)
    }

    /// As a replay takes it, if it has a price. `compacted` is the compaction whose rebuild it was.
    pub fn recorded<'a>(&'a self, compacted: Option<&'a Compacted>) -> Option<Recorded<'a>> {
        Some(Recorded {
            model: &self.tariff.model,
            price: self.tariff.price.as_ref()?,
            lifetime: self.tariff.lifetime,
            previous: self.lead.previous,
            context: self.context,
            cached: self.usage.cache_read.min(self.context),
            output: self.usage.output,
            idle: compacted.map_or(self.lead.idle, |compacted| compacted.idle),
            switched: self.lead.switched,
            compaction: compacted.map(|compacted| &compacted.logged),
            prompt: self.lead.seen.as_deref(),
        })
    }

    /// What a normal request added to the context.
    pub fn growth(&self) -> Option<Tokens> {
        (self.kind == Kind::Normal && self.lead.previous > Tokens::ZERO).then(|| self.context - self.lead.previous)
    }
}

impl Thread {
    pub fn counted(&self) -> impl DoubleEndedIterator<Item = &Billed> + Clone {
        self.requests.iter().filter(|request| request.counts)
    }

    pub fn work(&self) -> impl DoubleEndedIterator<Item = &Billed> + Clone {
        self.counted().filter(|request| request.is_work())
    }

    pub fn peak(&self) -> Tokens {
        self.work().map(|request| request.context).max().unwrap_or_default()
    }

    pub fn prompts(&self) -> usize {
        self.work().filter(|request| request.lead.prompted).count()
    }

    /// The cost model as it stood at one of its requests, if that has a price.
    pub fn cost_model(&self, request: &Billed, params: Params) -> Option<CostModel> {
        let Thread { compactor, settings, startup, .. } = *self;
        let Tariff { price, lifetime, .. } = *request.tariff;
        Some(CostModel { price: price?, lifetime, compactor, settings, startup, params })
    }

    /// The work that has a price, for a replay.
    pub fn trace(&self) -> Trace<'_> {
        let rebuilt_by = |place| {
            let earlier = &self.compactions[..self.compactions.partition_point(|it| it.last < Some(place))];
            earlier.last().filter(|compacted| compacted.rebuild == Some(place))
        };
        let work = self.requests.iter().enumerate().filter(|(_, request)| request.counts && request.is_work());
        let mut requests = Vec::with_capacity(self.requests.len());
        requests.extend(work.filter_map(|(place, request)| {
            request.recorded(if request.kind == Kind::Rebuild { rebuilt_by(place) } else { None })
        }));
        Trace {
            harness: self.harness,
            compactor: self.compactor,
            settings: self.settings,
            startup: self.startup,
            requests,
        }
    }
}
