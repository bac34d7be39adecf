//! Requests that wrote again what the cache had held, and why.

use std::time::Duration;

use rewarm_economics::{Lifetime, Usd};
use rewarm_session::{Tokens, Usage};
use serde::Serialize;

use super::Excess;
use crate::{
    Ledger,
    ledger::{Billed, Kind, Thread},
};

/// A request missed if it found less than this share of the earlier context. The tools and system prompt are often
/// still there, since other sessions keep them warm.
const FOUND: f64 = 0.7;
/// Providers cache no shorter prefix, or do so in blocks of up to this size.
const SMALLEST_LOSS: Tokens = Tokens(4_096);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MissCause {
    Away,
    /// A tool or a subagent ran for longer than the cache lasts.
    SlowTool,
    ModelSwitch,
    Resume,
    Unexplained,
}

impl MissCause {
    const ALL: [MissCause; 5] =
        [MissCause::Away, MissCause::SlowTool, MissCause::ModelSwitch, MissCause::Resume, MissCause::Unexplained];

    /// Time comes first: a cache that had expired was not lost to anything else.
    fn of(request: &Billed) -> MissCause {
        let (lead, lifetime) = (&request.lead, request.tariff.lifetime);
        let aged = lifetime.miss_chance(lead.idle) > lifetime.miss_chance(Duration::ZERO);
        let expired = lifetime.ttl().is_some_and(|ttl| lead.idle > ttl);
        match (lead.switched && !expired, aged) {
            (true, _) => MissCause::ModelSwitch,
            (false, true) if lead.prompted || lead.consulted || lead.restarted => MissCause::Away,
            (false, true) => MissCause::SlowTool,
            (false, false) if lead.restarted => MissCause::Resume,
            (false, false) => MissCause::Unexplained,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            MissCause::Away => "you were away",
            MissCause::SlowTool => "slow tool or subagent",
            MissCause::ModelSwitch => "model switch",
            MissCause::Resume => "resume",
            MissCause::Unexplained => "unexplained",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub cause: MissCause,
    pub lost: Tokens,
    pub beyond_a_hit: Option<Usd>,
}

impl Miss {
    /// A rebuild is no miss: it belongs to its compaction.
    fn of(request: &Billed) -> Option<Miss> {
        let (usage, expected) = (request.usage, request.lead.previous.min(request.context));
        let lost = expected - usage.cache_read;
        let missed = usage.cache_read < expected.times(FOUND) && lost >= SMALLEST_LOSS;
        (missed && request.kind == Kind::Normal && request.tariff.lifetime != Lifetime::Off).then(|| {
            let hit = Usage { cache_read: usage.cache_read + lost, ..without_fresh(usage, lost) };
            let beyond_a_hit = request.tariff.price.map(|price| price.cost(&usage) - price.cost(&hit));
            Miss { cause: MissCause::of(request), lost, beyond_a_hit }
        })
    }
}

/// `usage` with this many fewer tokens that the cache did not hold.
pub(super) fn without_fresh(usage: Usage, tokens: Tokens) -> Usage {
    Usage {
        cache_write: usage.cache_write - tokens,
        cache_write_1h: usage.cache_write_1h - tokens,
        input: usage.input - (tokens - usage.cache_write),
        ..usage
    }
}

/// Each request that counts, and its miss if it had one.
pub(crate) fn beside(thread: &Thread) -> impl Iterator<Item = (&Billed, Option<Miss>)> {
    // A provider with no cache has no misses.
    let caches = thread.requests.iter().any(|request| request.usage.prompt() > request.usage.input);
    thread.counted().map(move |request| (request, Miss::of(request).filter(|_| caches)))
}

pub(crate) fn of(thread: &Thread) -> impl Iterator<Item = (&Billed, Miss)> {
    beside(thread).filter_map(|(request, miss)| Some((request, miss?)))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Misses {
    pub cause: MissCause,
    /// That were written again.
    pub tokens: Tokens,
    /// What they cost beyond a hit.
    #[serde(flatten)]
    pub excess: Excess,
}

impl Misses {
    pub(super) fn by_cause(ledger: &Ledger) -> Vec<Misses> {
        let mut all = MissCause::ALL.map(|cause| Misses { cause, tokens: Tokens::ZERO, excess: Excess::default() });
        for (_, miss) in ledger.threads.iter().flat_map(of) {
            let misses = &mut all[miss.cause as usize];
            misses.tokens += miss.lost;
            misses.excess.add(miss.beyond_a_hit);
        }
        all.into()
    }
}
