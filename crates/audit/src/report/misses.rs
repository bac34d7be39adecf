//! Requests that wrote again what the cache had held, and why.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_economics::{Lifetime, Usd};
use rewarm_session::{Harness, Tokens, Usage};
use serde::Serialize;

use super::Excess;
use crate::{
    Ledger,
    ledger::{Billed, Change, Thread},
    stats::dearest_first,
};

const MOST_LISTED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MissCause {
    Away,
    /// A tool, a subagent or a permission prompt took longer than the cache lasts. The log does not tell them apart.
    SlowTool,
    ModelSwitch,
    Resume,
    ToolsChanged,
    SettingChanged,
    Upgrade,
    SystemChanged,
    /// Earlier messages were trimmed or rewritten.
    HistoryChanged,
    Unexplained,
}

impl MissCause {
    const ALL: [MissCause; 10] = [
        MissCause::Away,
        MissCause::SlowTool,
        MissCause::ModelSwitch,
        MissCause::Resume,
        MissCause::ToolsChanged,
        MissCause::SettingChanged,
        MissCause::Upgrade,
        MissCause::SystemChanged,
        MissCause::HistoryChanged,
        MissCause::Unexplained,
    ];

    /// A cache that had expired was not lost to anything else. One that only fades is blamed on time last.
    fn of(request: &Billed) -> MissCause {
        let (lead, lifetime) = (&request.lead, request.tariff.lifetime);
        let aged = lifetime.miss_chance(lead.idle) > lifetime.miss_chance(Duration::ZERO);
        let waited = lead.prompted || lead.consulted || lead.restarted;
        let by_time = if waited { MissCause::Away } else { MissCause::SlowTool };
        match lead.change {
            _ if lead.expired => by_time,
            _ if lead.switched => MissCause::ModelSwitch,
            Some(Change::Version) => MissCause::Upgrade,
            _ if lead.restarted && !aged => MissCause::Resume,
            Some(Change::Tools) => MissCause::ToolsChanged,
            Some(Change::Setting) => MissCause::SettingChanged,
            Some(Change::SystemPrompt) => MissCause::SystemChanged,
            Some(Change::History) => MissCause::HistoryChanged,
            None if aged => by_time,
            None => MissCause::Unexplained,
        }
    }

    /// It completes "The cache was lost".
    pub fn label(self) -> &'static str {
        match self {
            MissCause::Away => "while you were away",
            MissCause::SlowTool => "waiting on a tool or permission",
            MissCause::ModelSwitch => "to a change of model",
            MissCause::Resume => "on resuming a session",
            MissCause::ToolsChanged => "to tools loaded in mid-session",
            MissCause::SettingChanged => "to a changed setting",
            MissCause::Upgrade => "to an upgrade of the harness",
            MissCause::SystemChanged => "to a changed system prompt",
            MissCause::HistoryChanged => "to trimmed or rewritten history",
            MissCause::Unexplained => "for no reason that the log shows",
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
    fn of(request: &Billed) -> Option<Miss> {
        let (usage, lost) = (request.usage, request.lost()?);
        (request.tariff.lifetime != Lifetime::Off).then(|| {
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DearMiss {
    pub at: Timestamp,
    pub harness: Harness,
    pub session: String,
    pub cause: MissCause,
    pub tokens: Tokens,
    pub cost: Option<Usd>,
}

/// The sum for each cause, and the dearest single misses.
pub(super) fn by_cause_and_dearest(ledger: &Ledger) -> (Vec<Misses>, Vec<DearMiss>) {
    let mut sums = MissCause::ALL.map(|cause| Misses { cause, tokens: Tokens::ZERO, excess: Excess::default() });
    let mut all: Vec<_> = ledger.threads.iter().flat_map(|thread| of(thread).map(move |it| (thread, it))).collect();
    for (_, (_, miss)) in &all {
        let sum = &mut sums[miss.cause as usize];
        sum.tokens += miss.lost;
        sum.excess.add(miss.beyond_a_hit);
    }
    dearest_first(&mut all, |(_, (_, miss))| miss.beyond_a_hit);
    let dearest = all.iter().take(MOST_LISTED).map(|(thread, (request, miss))| DearMiss {
        at: request.at,
        harness: thread.harness,
        session: thread.id.clone(),
        cause: miss.cause,
        tokens: miss.lost,
        cost: miss.beyond_a_hit,
    });
    (sums.into(), dearest.collect())
}
