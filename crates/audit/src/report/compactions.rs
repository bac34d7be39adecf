//! The true cost of each compaction: its summary call and its rebuild, less a normal request.

use jiff::Timestamp;
use rewarm_economics::{CostModel, Params, Payback, Price, Usd};
use rewarm_session::{Harness, Tokens, Usage, estimate};
use serde::Serialize;

use crate::{
    ledger::{Billed, Compacted, Kind, Thread},
    stats::{median_cost, median_tokens},
};

/// A cost is `None` where the model has no price, or where no request followed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CompactionCost {
    pub harness: Option<Harness>,
    pub session: String,
    pub at: Timestamp,
    pub model: String,
    pub automatic: bool,
    pub context_before: Option<Tokens>,
    pub context_after: Option<Tokens>,
    pub summary_cost: Option<Usd>,
    /// The harness does not log the summary call.
    pub summary_estimated: bool,
    pub rebuild_cost: Option<Usd>,
    /// The share of the rebuild's prompt that the cache did not hold.
    pub rebuild_fresh_share: Option<f64>,
    pub normal_cost: Option<Usd>,
    pub incremental_cost: Option<Usd>,
    pub saving_per_request: Option<Usd>,
    /// Also `None` where it never pays.
    pub payback_requests: Option<f64>,
    /// Had the old context kept growing at the session's median pace.
    pub payback_growing_requests: Option<f64>,
    /// From the rebuild to the next compaction; `None` after the last one.
    pub interval_requests: Option<usize>,
    /// `None` after the last compaction, until the payback is reached.
    pub paid_back: Option<bool>,
    /// The interval, or what there is of it so far.
    pub requests_after: usize,
    /// A plugin supplied the summary, as rewarm does with its brief.
    #[serde(skip)]
    pub(crate) supplied: bool,
    #[serde(skip)]
    pub(crate) summary_tokens: Option<SummaryTokens>,
}

/// The counts of a logged summary call.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SummaryTokens {
    pub cached: Tokens,
    pub fresh: Tokens,
    /// Without the reasoning.
    pub written: Tokens,
    pub reasoning: Tokens,
}

impl CompactionCost {
    /// Infinite where it never pays, and `None` where that cannot be told.
    pub(crate) fn payback_or_never(&self) -> Option<f64> {
        self.saving_per_request.map(|_| self.payback_requests.unwrap_or(f64::INFINITY))
    }
}

/// The request's price, or what that would be with cache reads at a share of the input price.
pub(super) fn price(request: &Billed, reads_at: Option<f64>) -> Option<Price> {
    request.tariff.price.map(|price| reads_at.map_or(price, |share| price.with_reads_at(share)))
}

pub(super) fn cost(request: &Billed, reads_at: Option<f64>) -> Option<Usd> {
    if reads_at.is_none() { request.cost() } else { Some(price(request, reads_at)?.cost(&request.usage)) }
}

pub(super) fn of(thread: &Thread, reads_at: Option<f64>) -> Vec<CompactionCost> {
    if thread.compactions.is_empty() {
        return Vec::new();
    }
    let normal = thread.requests.iter().filter(|request| request.kind == Kind::Normal);
    let pricing = Pricing {
        thread,
        reads_at,
        normal: median_cost(normal.filter_map(|request| cost(request, reads_at))),
        growth: median_tokens(thread.requests.iter().filter_map(Billed::growth)).unwrap_or_default(),
    };
    let counted = thread.compactions.iter().enumerate().filter(|(_, compacted)| compacted.counts);
    counted.map(|(place, compacted)| pricing.price(compacted, place + 1 < thread.compactions.len())).collect()
}

/// What the summary call of one compaction cost, as logged or estimated.
pub(super) fn summary_cost(thread: &Thread, compacted: &Compacted) -> Option<Usd> {
    Pricing { thread, reads_at: None, normal: None, growth: Tokens::ZERO }.price(compacted, false).summary_cost
}

struct Pricing<'a> {
    thread: &'a Thread,
    reads_at: Option<f64>,
    normal: Option<Usd>,
    growth: Tokens,
}

impl Pricing<'_> {
    fn price(&self, compacted: &Compacted, closed: bool) -> CompactionCost {
        let request = |place: Option<usize>| place.map(|place| &self.thread.requests[place]);
        let (last, rebuild) = (request(compacted.last), request(compacted.rebuild));
        let before = last.map(|last| last.context).or(compacted.logged.before);
        let calls = || compacted.summary_calls.iter().map(|&place| &self.thread.requests[place]);
        let logged = !compacted.summary_calls.is_empty();
        let summary_estimated = !logged && !compacted.logged.supplied;
        let mut priced = CompactionCost {
            harness: Some(self.thread.harness),
            session: self.thread.id.clone(),
            at: compacted.at,
            model: rebuild.or(last).map(|request| request.tariff.model.clone()).unwrap_or_default(),
            automatic: compacted.logged.automatic,
            context_before: before,
            context_after: rebuild.map(|rebuild| rebuild.context),
            summary_cost: match summary_estimated {
                true => self.estimate_summary(compacted, last.or(rebuild), before),
                // A sum of no floats is -0, which an export would show as such.
                false => calls().try_fold(Usd::ZERO, |sum, call| Some(sum + cost(call, self.reads_at)?)),
            },
            summary_estimated,
            supplied: compacted.logged.supplied,
            rebuild_cost: rebuild.and_then(|rebuild| cost(rebuild, self.reads_at)),
            rebuild_fresh_share: rebuild.map(|rebuild| fresh_share(&rebuild.usage)),
            normal_cost: self.normal,
            interval_requests: closed.then_some(compacted.followed_by),
            requests_after: compacted.followed_by,
            summary_tokens: logged.then(|| SummaryTokens::from(calls().map(|call| call.usage).sum::<Usage>())),
            ..CompactionCost::default()
        };
        priced.incremental_cost = match rebuild {
            Some(_) => (|| Some(priced.summary_cost? + priced.rebuild_cost? - priced.normal_cost?))(),
            // Nothing followed, so the summary call is all that it cost.
            None => priced.summary_cost,
        };
        if let (Some(rebuild), Some(before), Some(incremental)) = (rebuild, before, priced.incremental_cost)
            && let Some(price) = price(rebuild, self.reads_at)
        {
            let payback = Payback::new(&price, incremental, before, rebuild.context);
            priced.saving_per_request = Some(payback.saving);
            priced.payback_requests = payback.requests();
            priced.payback_growing_requests = payback.requests_growing(price.read(self.growth));
            let reached = priced.payback_requests.is_some_and(|requests| compacted.followed_by as f64 >= requests);
            priced.paid_back = (reached || closed).then_some(reached);
        } else if closed && rebuild.is_none() {
            priced.paid_back = Some(false);
        }
        priced
    }

    /// From the context, the time since the cache was used, and the length of the summary.
    fn estimate_summary(&self, compacted: &Compacted, near: Option<&Billed>, before: Option<Tokens>) -> Option<Usd> {
        let (near, before) = (near?, before?);
        let model =
            CostModel { price: price(near, self.reads_at)?, ..self.thread.cost_model(near, Params::default())? };
        let output = match compacted.summary_bytes {
            0 => model.compactor.summary,
            bytes => estimate(bytes, &near.tariff.model),
        };
        let cached = before.times(1.0 - model.lifetime.miss_chance(compacted.idle));
        Some(model.summary_call(before.max(compacted.logged.before.unwrap_or_default()), cached, output))
    }
}

fn fresh_share(usage: &Usage) -> f64 {
    (usage.prompt() - usage.cache_read).as_f64() / usage.prompt().as_f64().max(1.0)
}

impl From<Usage> for SummaryTokens {
    fn from(usage: Usage) -> SummaryTokens {
        SummaryTokens {
            cached: usage.cache_read,
            fresh: usage.prompt() - usage.cache_read,
            written: usage.output - usage.reasoning,
            reasoning: usage.reasoning,
        }
    }
}
