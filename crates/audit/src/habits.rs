//! How a person works, as the inputs of the curve.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use rewarm_economics::{
    CostModel, Curve, HostSettings, Lifetime, ONE_HOUR, Params, Price, Prices, Serving, USUAL_STARTUP, Workload,
};
use rewarm_session::{Compactor, Harness, Tokens};
use serde::{Serialize, Serializer};

use crate::{
    Currency, Ledger, Output,
    ledger::{Billed, Thread},
    report::misses,
    stats::{mean_tokens, median, median_tokens},
};

/// With less history than this, the medians of public sessions are the better guess.
const FEWEST_PROMPTS: usize = 10;
/// A measured multiplier below this is within what chance gives.
const REAL_MULTIPLIER: f64 = 1.25;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Habits {
    /// How many sessions they were measured on. With none, they are those of public sessions.
    pub sessions: usize,
    pub harness: Harness,
    #[serde(skip)]
    pub compactor: Compactor,
    pub model: String,
    /// The model's price, where that is known only from the logs.
    #[serde(skip)]
    pub logged_price: Option<Price>,
    #[serde(rename = "ttl_seconds", serialize_with = "ttl_seconds")]
    pub lifetime: Lifetime,
    pub turns: u32,
    pub requests_per_turn: u32,
    /// What a request adds to the context, its output included.
    pub growth: Tokens,
    pub output: Tokens,
    pub startup: Tokens,
    /// The share of prompts that find the cache cold.
    pub miss_rate: f64,
    pub reasoning_multiplier: f64,
}

/// A curve with what it was drawn from. Serialised, it is `curve --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Projection {
    pub currency: Currency,
    pub inputs: Habits,
    #[serde(flatten)]
    pub curve: Curve,
}

impl Default for Habits {
    fn default() -> Habits {
        let Params { growth, output, reasoning_multiplier, .. } = Params::default();
        Habits {
            sessions: 0,
            harness: Harness::ALL[0],
            compactor: *Harness::ALL[0].compactor(),
            model: "claude-opus-5-6".to_owned(),
            logged_price: None,
            lifetime: Lifetime::Expires(ONE_HOUR),
            turns: 30,
            requests_per_turn: 12,
            growth,
            output,
            startup: USUAL_STARTUP,
            miss_rate: Lifetime::Expires(ONE_HOUR).usual_miss_rate(),
            reasoning_multiplier,
        }
    }
}

impl Habits {
    /// Those of the person's most used harness. `None` with too little history.
    pub fn of(ledger: &Ledger) -> Option<Habits> {
        let harness = most_common(ledger.sessions().flat_map(|thread| thread.work().map(|_| thread.harness)))?;
        let threads: Vec<_> = ledger.sessions().filter(|it| it.harness == harness && it.prompts() > 0).collect();
        Habits::measure(&threads)
    }

    pub(crate) fn measure(threads: &[&Thread]) -> Option<Habits> {
        let work = || threads.iter().flat_map(|thread| thread.work());
        let prompts = Some(work().filter(|request| request.lead.prompted).count()).filter(|&n| n >= FEWEST_PROMPTS)?;
        let model = most_common(work().map(|request| &request.tariff.model))?;
        let on_model = || work().filter(|request| request.tariff.model == *model);
        let ttl = most_common(on_model().map(|request| request.tariff.lifetime.ttl()))?;
        let requests_per_turn = (work().count() as f64 / prompts as f64).round();
        // Most sessions are short and most money goes on long ones, so this is the session of the median request.
        let lengths = threads.iter().map(|thread| thread.work().count());
        let length = median(lengths.flat_map(|length| std::iter::repeat_n(length as f64, length)))?;
        let returns = work().filter(|request| request.lead.prompted && request.growth().is_some()).count();
        let cold = threads.iter().flat_map(|thread| misses::of(thread)).filter(|(request, _)| request.lead.prompted);
        let multiplier = Output::of(threads.iter().copied()).multiplier.filter(|&it| it >= REAL_MULTIPLIER);
        // With a multiplier, the output is that of a small context, which it multiplies.
        let unscaled = work().filter(|request| multiplier.is_none() || request.context < Tokens(75_000));
        Some(Habits {
            sessions: threads.len(),
            harness: threads.last()?.harness,
            compactor: threads.last()?.compactor,
            model: model.clone(),
            logged_price: on_model().next_back().filter(|last| last.tariff.from_log).and_then(|last| last.tariff.price),
            lifetime: on_model().map(|request| request.tariff.lifetime).find(|lifetime| lifetime.ttl() == ttl)?,
            turns: (length / requests_per_turn).round().max(1.0) as u32,
            requests_per_turn: requests_per_turn as u32,
            growth: mean_tokens(work().filter_map(Billed::growth))?,
            output: mean_tokens(unscaled.map(|request| request.usage.output))?,
            startup: median_tokens(threads.iter().map(|thread| thread.startup))?,
            miss_rate: cold.count() as f64 / returns.max(1) as f64,
            reasoning_multiplier: multiplier.map_or(1.0, |it| (it.min(100.0) * 10.0).round() / 10.0),
        })
    }

    pub fn price(&self, prices: &Prices, at: Timestamp) -> Option<Price> {
        self.logged_price.or_else(|| prices.of(&self.model, at, Serving::default()))
    }

    /// For a model with no price, the curve is in units at the usual ratios.
    pub fn project(self, price: Option<Price>, currency: Currency) -> Projection {
        let Habits { growth, output, reasoning_multiplier, turns, requests_per_turn, miss_rate, .. } = self;
        let model = CostModel {
            price: price.unwrap_or(Price::UNITS),
            lifetime: self.lifetime,
            compactor: self.compactor,
            settings: HostSettings::default(),
            startup: self.startup,
            params: Params { growth, output, reasoning_multiplier, ..Params::default() },
        };
        let curve = Curve::of(&model, Workload { turns, requests_per_turn, miss_rate });
        Projection { currency: if price.is_some() { currency } else { Currency::Units }, inputs: self, curve }
    }
}

pub(crate) fn most_common<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let (mut counts, mut values) = (BTreeMap::new(), values.peekable());
    // Values come in long runs, and counting a run is quicker than looking each one up.
    while let Some(value) = values.next() {
        let run = 1 + std::iter::from_fn(|| values.next_if_eq(&value)).count();
        *counts.entry(value).or_insert(0) += run;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

fn ttl_seconds<S: Serializer>(lifetime: &Lifetime, serializer: S) -> Result<S::Ok, S::Error> {
    lifetime.ttl().as_ref().map(Duration::as_secs).serialize(serializer)
}
