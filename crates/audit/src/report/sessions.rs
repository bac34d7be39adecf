//! One row for each session and each subagent.

use jiff::Timestamp;
use rewarm_economics::{Payback, Usd};
use rewarm_session::{Harness, Tokens, Usage};
use serde::Serialize;

use super::{CompactionCost, misses};
use crate::{
    ledger::Thread,
    stats::{known_sum, median, median_cost, median_tokens, share},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SessionCost {
    pub harness: Option<Harness>,
    pub session: String,
    /// For a subagent, the session that started it.
    pub parent: Option<String>,
    pub project: Option<String>,
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub prompts: usize,
    pub requests: usize,
    pub input: Tokens,
    pub cache_read: Tokens,
    pub cache_write: Tokens,
    pub output: Tokens,
    pub cost: Option<Usd>,
    pub unpriced_requests: usize,
    pub peak_context: Tokens,
    pub misses: usize,
    pub miss_cost: Option<Usd>,
    pub compactions: usize,
    pub labelled_cost: Option<Usd>,
    pub true_cost: Option<Usd>,
    pub median_context_before: Option<Tokens>,
    pub median_context_after: Option<Tokens>,
    pub normal_cost: Option<Usd>,
    pub median_incremental_cost: Option<Usd>,
    pub incremental_in_normal_requests: Option<f64>,
    pub payback_from_medians: Option<f64>,
    pub median_interval: Option<f64>,
    /// Only where titles were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl SessionCost {
    pub(super) fn of(thread: &Thread, compactions: &[CompactionCost]) -> SessionCost {
        let usage: Usage = thread.counted().map(|request| request.usage).sum();
        let missed: Vec<_> = misses::of(thread).map(|(_, miss)| miss.beyond_a_hit).collect();
        let rebuilt = || compactions.iter().filter(|it| it.context_after.is_some());
        let before = median_tokens(rebuilt().filter_map(|it| it.context_before));
        let after = median_tokens(rebuilt().filter_map(|it| it.context_after));
        let normal = compactions.first().and_then(|it| it.normal_cost);
        let incremental = median_cost(rebuilt().filter_map(|it| it.incremental_cost));
        let price = thread.work().rev().find_map(|request| request.tariff.price.as_ref());
        SessionCost {
            harness: Some(thread.harness),
            session: thread.id.clone(),
            parent: thread.parent.clone(),
            project: thread.project.clone(),
            title: thread.title.clone(),
            started: thread.counted().map(|request| request.at).min(),
            ended: thread.counted().map(|request| request.at).max(),
            prompts: thread.prompts(),
            requests: thread.counted().count(),
            input: usage.input,
            cache_read: usage.cache_read,
            cache_write: usage.cache_write,
            output: usage.output,
            cost: known_sum(thread.counted().map(|request| request.cost())),
            unpriced_requests: thread.counted().filter(|request| request.tariff.price.is_none()).count(),
            peak_context: thread.peak(),
            misses: missed.len(),
            miss_cost: known_sum(missed),
            compactions: compactions.len(),
            labelled_cost: known_sum(compactions.iter().map(|it| it.summary_cost)),
            true_cost: known_sum(compactions.iter().map(|it| it.incremental_cost)),
            median_context_before: before,
            median_context_after: after,
            normal_cost: normal,
            median_incremental_cost: incremental,
            incremental_in_normal_requests: incremental.zip(normal).and_then(|(cost, normal)| share(cost, normal)),
            payback_from_medians: (|| Payback::new(price?, incremental?, before?, after?).requests())(),
            median_interval: median(compactions.iter().filter_map(|it| Some(it.interval_requests? as f64))),
        }
    }
}
