//! The requests that really followed a reset, against the same work without it.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_economics::{Action, HostFacts, Offer, Params, Simulation, Snapshot, Usd, elapsed};
use rewarm_session::Tokens;

use super::compactions::summary_cost;
use crate::ledger::{Billed, Compacted, Kind, Thread};

/// A request that regains this share of what a reset freed has undone it.
const UNDONE_SHARE: f64 = 0.8;

/// The work from a reset to the next compaction, or to its session's end.
pub(super) struct Stretch<'a> {
    pub at: Timestamp,
    pub action: Action,
    pub thread: &'a Thread,
    /// The last request before the reset.
    pub last: &'a Billed,
    pub requests: Vec<&'a Billed>,
    /// For how long the old context would have lain unused by the first of them.
    idle: Duration,
    summary_cost: Option<Usd>,
}

impl<'a> Stretch<'a> {
    pub fn after_compaction(thread: &'a Thread, compacted: &Compacted) -> Option<Stretch<'a>> {
        let requests = compacted.rebuild.map_or(Vec::new(), |rebuild| until_compaction(&thread.requests[rebuild..]));
        Some(Stretch {
            at: compacted.at,
            action: Action::Compact,
            thread,
            last: &thread.requests[compacted.last?],
            idle: requests.first().map_or(Duration::ZERO, |first| first.lead.idle),
            requests,
            summary_cost: summary_cost(thread, compacted),
        })
    }

    pub fn in_new_session(old: &'a Thread, new: &'a Thread, with_brief: bool) -> Option<Stretch<'a>> {
        let requests = until_compaction(&new.requests);
        let at = requests.first()?.at;
        let last = old.requests.iter().rfind(|request| request.is_work() && request.at <= at)?;
        let action = if with_brief { Action::Handoff } else { Action::Fresh };
        let idle = elapsed(last.at, at);
        Some(Stretch { at, action, thread: new, last, requests, idle, summary_cost: Some(Usd::ZERO) })
    }

    /// Without the reset each request adds what it really added, less what the agent is taken to have read again,
    /// and misses the cache if it really did. The harness compacts where it is set to.
    pub fn saved(&self, params: &Params) -> Option<Usd> {
        let mut real = Simulation { cost: self.summary_cost?, ..Simulation::default() };
        let mut without = Simulation { context: self.last.context, ..Simulation::default() };
        let Some(first) = self.requests.first() else { return Some(without.cost - real.cost) };
        let (offer, mut reread) = (self.offer(first, params)?, Tokens::ZERO);
        for (place, request) in self.requests.iter().enumerate() {
            let model = self.thread.cost_model(request, *params)?;
            let (found, previous) = (request.usage.cache_read.min(request.context), request.lead.previous);
            let (context, cached) = if place == 0 {
                let is_same_cache = self.last.tariff.shares_a_cache_with(&request.tariff);
                let chance = if is_same_cache { 1.0 - self.last.tariff.lifetime.miss_chance(self.idle) } else { 0.0 };
                (without.context, without.context.times(chance).max(found.min(model.startup)))
            } else if request.context - previous > (without.context - previous).times(UNDONE_SHARE)
                && without.context > previous
            {
                // The person went back to the old history, which the other side has had all along.
                (request.context, without.context.min(request.context))
            } else {
                let again = (request.context - previous).min(offer.reread - reread);
                reread += again;
                let context = without.context + request.context - previous - again;
                (context, if request.lost().is_some() { found } else { context - (request.context - found) })
            };
            let is_full = model.auto_compaction(without.context).is_some_and(|threshold| context > threshold);
            let by_harness = if is_full { Offer::model_summary(&model.compactor) } else { Offer::CONTINUE };
            without.send(&model, by_harness, context, cached, |_| request.usage.output);
            real.send(&model, Offer::CONTINUE, request.context, found, |_| request.usage.output);
        }
        // Both sides have paid for the requests that did the reading again, and only the real one made them.
        let reading = Offer { text: first.context - self.thread.startup, kept: Tokens::ZERO, reread, ..offer };
        let rereading = self.thread.cost_model(first, *params)?.upfront(reading, first.context, Tokens::ZERO).rereading;
        Some(without.cost - rereading - real.cost)
    }

    /// The option as the advice prices it, which says how much is read again.
    fn offer(&self, first: &Billed, params: &Params) -> Option<Offer> {
        let (tariff, facts) = (&first.tariff, HostFacts::default());
        let seen = Snapshot::described(
            self.thread.harness,
            &tariff.model,
            self.last.context,
            tariff.lifetime,
            self.at,
            &facts,
        );
        Offer::all(&seen, params).into_iter().find(|offer| offer.action == self.action)
    }
}

/// The work that counts, from the first request up to the next rebuild.
fn until_compaction(requests: &[Billed]) -> Vec<&Billed> {
    let work = requests.iter().filter(|request| request.is_work()).enumerate();
    // Claude Code logs an undo as a compaction that makes the context larger.
    let is_shrinking_rebuild =
        |request: &Billed| request.kind == Kind::Rebuild && request.context <= request.lead.previous;
    let stretch = work.take_while(|(place, request)| request.counts && (*place == 0 || !is_shrinking_rebuild(request)));
    stretch.map(|(_, request)| request).collect()
}
