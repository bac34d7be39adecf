//! Subagents that carried more context than a worker should.

use foldhash::HashMap;
use rewarm_economics::{LARGEST_STARTUP, Usd};
use rewarm_session::{Tokens, Usage};
use serde::Serialize;

use super::{Excess, misses::without_fresh};
use crate::{
    Ledger,
    ledger::{Billed, Kind, Thread},
    stats::known_sum,
};

/// A first request that is larger than the parent's start-up prompt by less may only have a long task.
const SMALLEST_HISTORY: Tokens = Tokens(5_000);
/// A first request whose size is within these multiples of the parent's context is a copy of it.
const LIKE_THE_PARENT: std::ops::RangeInclusive<f64> = 0.9..=1.25;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Subagents {
    pub count: usize,
    pub cost: Option<Usd>,
    pub ceiling: Tokens,
    /// Those that passed the ceiling, and what the tokens above it cost.
    pub outgrew: Excess,
    /// Those that began with their parent's history, and what carrying it cost.
    pub inherited: Excess,
}

impl Subagents {
    pub(super) fn of(ledger: &Ledger, ceiling: Tokens) -> Subagents {
        let by_id: HashMap<&str, &Thread> = ledger.threads.iter().map(|thread| (&*thread.id, thread)).collect();
        let mut all =
            Subagents { count: 0, cost: None, ceiling, outgrew: Excess::default(), inherited: Excess::default() };
        for thread in ledger.active() {
            let Some(parent) = &thread.parent else { continue };
            all.count += 1;
            all.cost = known_sum(thread.counted().map(Billed::cost).chain([all.cost]));
            if thread.peak() > ceiling {
                all.outgrew.add(known_sum(thread.work().map(|request| carrying(request, request.context - ceiling))));
            }
            if let Some(history) = inherited(thread, by_id.get(&**parent).copied()) {
                let with_history = thread.work().take_while(|request| request.kind != Kind::Rebuild);
                all.inherited.add(known_sum(with_history.map(|request| carrying(request, history))));
            }
        }
        all
    }
}

/// What `tokens` of the request's history added to its cost. The start-up prompt is cached before them.
fn carrying(request: &Billed, tokens: Tokens) -> Option<Usd> {
    let (price, usage) = (request.tariff.price.as_ref()?, request.usage);
    let lighter = Usage { cache_read: usage.cache_read - tokens, ..without_fresh(usage, tokens - usage.cache_read) };
    Some(price.cost(&usage) - price.cost(&lighter))
}

/// How much of its first request was the parent's history, if any was.
fn inherited(thread: &Thread, parent: Option<&Thread>) -> Option<Tokens> {
    let first = thread.requests.iter().find(|request| request.is_work()).filter(|first| first.kind == Kind::Normal)?;
    let startup = parent.map_or(LARGEST_STARTUP, |parent| parent.startup);
    let then = parent.and_then(|parent| parent.requests.iter().rfind(|it| it.is_work() && it.at <= first.at));
    let as_large = then.is_some_and(|then| LIKE_THE_PARENT.contains(&(first.context.as_f64() / then.context.as_f64())));
    let cached = first.usage.cache_read;
    let already_cached = cached >= startup + SMALLEST_HISTORY && cached > first.context.times(0.5);
    let history = then.map_or(first.context, |then| then.context.min(first.context)) - startup;
    ((as_large || already_cached) && history >= SMALLEST_HISTORY).then_some(history)
}
