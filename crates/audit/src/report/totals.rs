//! Plain sums over the logged requests.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{civil::Date, tz::TimeZone};
use rewarm_economics::Usd;
use rewarm_session::{Tokens, Usage};
use serde::Serialize;

use crate::{Ledger, stats::known_sum};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Totals {
    /// A subagent counts with the session that started it.
    pub sessions: usize,
    pub requests: usize,
    pub input: Tokens,
    pub cache_read: Tokens,
    pub cache_write: Tokens,
    pub output: Tokens,
    pub reasoning: Tokens,
    /// Of the requests that have a price; `None` if there are requests and none has.
    pub usd: Option<Usd>,
    /// The part of that which paid for output.
    pub output_cost: Option<Usd>,
    pub unpriced_requests: usize,
}

impl Totals {
    pub(crate) fn of(ledger: &Ledger) -> Totals {
        let usage: Usage = ledger.requests().map(|request| request.usage).sum();
        let sessions: BTreeSet<_> = ledger.with_roots().map(|(_, session, _)| session).collect();
        let requests = ledger.requests().count();
        Totals {
            sessions: sessions.len(),
            requests,
            input: usage.input,
            cache_read: usage.cache_read,
            cache_write: usage.cache_write,
            output: usage.output,
            reasoning: usage.reasoning,
            usd: known_sum(ledger.requests().map(|request| request.cost())).or((requests == 0).then_some(Usd::ZERO)),
            output_cost: known_sum(ledger.requests().map(|request| Some(request.cost_parts()?.output))),
            unpriced_requests: ledger.requests().filter(|request| request.tariff.price.is_none()).count(),
        }
    }
}

/// How often something happened, and what it cost where that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Excess {
    pub count: usize,
    pub cost: Option<Usd>,
}

impl Excess {
    pub(super) fn add(&mut self, cost: Option<Usd>) {
        *self = Excess { count: self.count + 1, cost: known_sum([self.cost, cost]) };
    }
}

pub(super) fn over_cliffs(ledger: &Ledger) -> Excess {
    let mut over = Excess::default();
    for request in ledger.requests() {
        if let Some(price) = request.tariff.price.as_ref().filter(|price| price.is_over_cliff(request.usage.prompt())) {
            over.add(Some(price.cost(&request.usage) - price.cost_at(Tokens::ZERO, &request.usage)));
        }
    }
    over
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Day {
    pub day: Date,
    pub requests: usize,
    pub cost: Option<Usd>,
}

impl Day {
    pub(super) fn all(ledger: &Ledger, zone: &TimeZone) -> Vec<Day> {
        let mut days: BTreeMap<Date, Excess> = BTreeMap::new();
        for request in ledger.requests() {
            days.entry(zone.to_datetime(request.at).date()).or_default().add(request.cost());
        }
        days.into_iter().map(|(day, sum)| Day { day, requests: sum.count, cost: sum.cost }).collect()
    }
}

/// A model that has no price.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unpriced {
    pub model: String,
    pub requests: usize,
}

impl Unpriced {
    /// Most used first.
    pub(crate) fn all(ledger: &Ledger) -> Vec<Unpriced> {
        let mut models: BTreeMap<&str, usize> = BTreeMap::new();
        for request in ledger.requests().filter(|request| request.tariff.price.is_none()) {
            *models.entry(&request.tariff.model).or_default() += 1;
        }
        let mut all: Vec<_> =
            models.into_iter().map(|(model, requests)| Unpriced { model: model.to_owned(), requests }).collect();
        all.sort_by_key(|unpriced| std::cmp::Reverse(unpriced.requests));
        all
    }
}
