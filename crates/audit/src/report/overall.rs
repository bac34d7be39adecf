//! All compactions together: their share of the bill, their paybacks, and how both move with the read price.

use rayon::prelude::*;
use rewarm_economics::Usd;
use serde::Serialize;

use super::{CompactionCost, SummaryTokens, compactions};
use crate::{
    Ledger,
    stats::{known_sum, median, median_cost, median_tokens, percentile, share},
};

/// As shares of the input price.
const READ_PRICES: [f64; 6] = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0];

/// A payback that is never reached is infinite, which JSON shows as null.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overall {
    pub compactions: usize,
    pub estimated_summaries: usize,
    /// Those made with the brief, or with other text from a plugin, and so with no summary call.
    pub supplied_summaries: usize,
    /// The summary calls.
    pub labelled_cost: Option<Usd>,
    /// The incremental costs.
    pub true_cost: Option<Usd>,
    pub of_compacted_sessions: Shares,
    pub of_all_sessions: Shares,
    pub rebuilds: usize,
    pub rebuilds_over_half_fresh: usize,
    pub median_payback: Option<f64>,
    pub p90_payback: Option<f64>,
    pub median_payback_growing: Option<f64>,
    pub intervals: usize,
    pub median_interval: Option<f64>,
    pub p10_interval: Option<f64>,
    pub intervals_short: usize,
    pub median_summary_cost: Option<Usd>,
    /// Each count's median over the calls that are logged.
    pub median_summary_call: Option<SummaryTokens>,
    pub read_prices: Vec<AtReadPrice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Shares {
    /// The logged requests, and the summary calls that had to be estimated.
    pub bill: Usd,
    pub labelled_share: Option<f64>,
    pub true_share: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AtReadPrice {
    pub read_price: f64,
    pub median_payback: Option<f64>,
    pub true_share_of_compacted: Option<f64>,
    pub true_share_of_all: Option<f64>,
}

impl Overall {
    pub(super) fn of(ledger: &Ledger, all: &[CompactionCost]) -> Overall {
        let paybacks = || all.iter().filter_map(CompactionCost::payback_or_never);
        let growing = all.iter().filter(|it| it.saving_per_request.is_some());
        let intervals = || all.iter().filter_map(|it| Some(it.interval_requests? as f64));
        let fresh_shares = || all.iter().filter_map(|it| it.rebuild_fresh_share);
        let [of_compacted_sessions, of_all_sessions] = bills(ledger, None).map(|bill| Shares::of(all, bill));
        Overall {
            compactions: all.len(),
            estimated_summaries: all.iter().filter(|it| it.summary_estimated).count(),
            supplied_summaries: all.iter().filter(|it| it.supplied).count(),
            labelled_cost: known_sum(all.iter().map(|it| it.summary_cost)),
            true_cost: known_sum(all.iter().map(|it| it.incremental_cost)),
            of_compacted_sessions,
            of_all_sessions,
            rebuilds: fresh_shares().count(),
            rebuilds_over_half_fresh: fresh_shares().filter(|&fresh| fresh > 0.5).count(),
            median_payback: median(paybacks()),
            p90_payback: percentile(paybacks(), 0.9),
            median_payback_growing: median(growing.map(|it| it.payback_growing_requests.unwrap_or(f64::INFINITY))),
            intervals: intervals().count(),
            median_interval: median(intervals()),
            p10_interval: percentile(intervals(), 0.1),
            intervals_short: all.iter().filter(|it| it.paid_back == Some(false)).count(),
            median_summary_cost: median_cost(all.iter().filter_map(|it| it.summary_cost)),
            median_summary_call: median_summary_call(all),
            read_prices: if all.is_empty() { Vec::new() } else { at_read_prices(ledger) },
        }
    }
}

/// What the logged requests cost: in the sessions that compacted, and in all.
fn bills(ledger: &Ledger, reads_at: Option<f64>) -> [Usd; 2] {
    let (mut compacted, mut everything) = (Usd::ZERO, Usd::ZERO);
    for thread in &ledger.threads {
        let bill = thread.counted().filter_map(|request| compactions::cost(request, reads_at)).sum();
        everything += bill;
        if thread.compactions.iter().any(|compacted| compacted.counts) {
            compacted += bill;
        }
    }
    [compacted, everything]
}

impl Shares {
    fn of(all: &[CompactionCost], logged: Usd) -> Shares {
        let bill = logged + all.iter().filter(|it| it.summary_estimated).filter_map(|it| it.summary_cost).sum();
        let labelled = all.iter().filter_map(|it| it.summary_cost).sum();
        let incremental = all.iter().filter_map(|it| it.incremental_cost).sum();
        Shares { bill, labelled_share: share(labelled, bill), true_share: share(incremental, bill) }
    }
}

fn at_read_prices(ledger: &Ledger) -> Vec<AtReadPrice> {
    // A bill is linear in the read price, so two passes over the requests give every row.
    let [free, full] = [0.0, 1.0].map(|reads_at| bills(ledger, Some(reads_at)));
    let row = |read_price: f64| {
        let all: Vec<_> = ledger.threads.iter().flat_map(|thread| compactions::of(thread, Some(read_price))).collect();
        let true_share = |of: usize| Shares::of(&all, free[of] + (full[of] - free[of]) * read_price).true_share;
        AtReadPrice {
            read_price,
            median_payback: median(all.iter().filter_map(CompactionCost::payback_or_never)),
            true_share_of_compacted: true_share(0),
            true_share_of_all: true_share(1),
        }
    };
    READ_PRICES.into_par_iter().map(row).collect()
}

fn median_summary_call(all: &[CompactionCost]) -> Option<SummaryTokens> {
    let calls = || all.iter().filter_map(|it| it.summary_tokens);
    Some(SummaryTokens {
        cached: median_tokens(calls().map(|call| call.cached))?,
        fresh: median_tokens(calls().map(|call| call.fresh))?,
        written: median_tokens(calls().map(|call| call.written))?,
        reasoning: median_tokens(calls().map(|call| call.reasoning))?,
    })
}
