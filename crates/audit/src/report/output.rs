//! Whether a request writes more when its context is larger.

use std::ops::Range;

use rewarm_session::Tokens;
use serde::Serialize;

use crate::{
    ledger::{Billed, Thread},
    stats::mean_tokens,
};

const BANDS: [Range<u64>; 5] = [0..50_000, 50_000..100_000, 100_000..150_000, 150_000..250_000, 250_000..u64::MAX];
/// The multiplier compares requests at about 200k with those at about 50k.
const SMALL: Range<u64> = 25_000..75_000;
const LARGE: Range<u64> = 150_000..250_000;
/// Output varies so much that a mean of fewer requests says nothing.
const FEWEST_REQUESTS: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Output {
    pub by_context: Vec<Band>,
    /// How many times as much a request writes at 200k of context as at 50k.
    pub multiplier: Option<f64>,
    /// The same for reasoning alone, where the log tells it apart.
    pub reasoning_multiplier: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Band {
    pub from: Tokens,
    pub below: Option<Tokens>,
    pub requests: usize,
    /// Reasoning included.
    pub mean_output: Tokens,
    /// In the sessions whose log tells it apart.
    pub mean_reasoning: Option<Tokens>,
}

impl Output {
    pub(crate) fn of<'a>(threads: impl Iterator<Item = &'a Thread>) -> Output {
        let threads: Vec<&Thread> = threads.collect();
        // Sessions differ in model and effort, so only those that were both small and large are compared.
        let was = |thread: &Thread, sizes: Range<u64>| thread.work().any(|it| sizes.contains(&it.context.0));
        let grown: Vec<&Thread> = threads.iter().copied().filter(|it| was(it, SMALL) && was(it, LARGE)).collect();
        let ratio = |threads: &[&Thread], mean: fn(Band) -> Option<Tokens>| {
            let mean = |sizes| mean(Band::of(threads, sizes).filter(|band| band.requests >= FEWEST_REQUESTS)?);
            Some(mean(LARGE)?.as_f64() / mean(SMALL)?.as_f64()).filter(|ratio| ratio.is_finite())
        };
        Output {
            by_context: BANDS.into_iter().filter_map(|sizes| Band::of(&threads, sizes)).collect(),
            multiplier: ratio(&grown, |band| Some(band.mean_output)),
            reasoning_multiplier: ratio(&reasoning(&grown), |band| band.mean_reasoning),
        }
    }
}

impl Band {
    fn of(threads: &[&Thread], sizes: Range<u64>) -> Option<Band> {
        let within = |request: &&Billed| sizes.contains(&request.context.0);
        let all = || threads.iter().flat_map(|thread| thread.work()).filter(within);
        let reasoned = reasoning(threads).into_iter().flat_map(|thread| thread.work()).filter(within);
        Some(Band {
            from: Tokens(sizes.start),
            below: (sizes.end < u64::MAX).then_some(Tokens(sizes.end)),
            requests: all().count(),
            mean_output: mean_tokens(all().map(|request| request.usage.output))?,
            mean_reasoning: mean_tokens(reasoned.map(|request| request.usage.reasoning)),
        })
    }
}

/// Those whose log tells reasoning apart.
fn reasoning<'a>(threads: &[&'a Thread]) -> Vec<&'a Thread> {
    threads.iter().copied().filter(|thread| thread.work().any(|it| it.usage.reasoning > Tokens::ZERO)).collect()
}
