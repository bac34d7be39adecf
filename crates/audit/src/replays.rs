//! What other choices would have saved. These figures come from a replay, and price no loss of quality.

use std::iter::Sum;

use rayon::prelude::*;
use rewarm_economics::{Params, Scenario, Usd};
use serde::Serialize;

use crate::{ledger::Thread, stats::share};

/// A replay against the sessions as they were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, derive_more::Add)]
pub struct Saving {
    /// Negative where it would have cost more.
    pub saved: Usd,
    /// Beyond the recorded compactions.
    pub resets: usize,
    pub sessions_touched: usize,
    pub sessions_dearer: usize,
    /// Of the sessions, replayed as they were.
    #[serde(skip)]
    pub(crate) cost: Usd,
    #[serde(skip)]
    all_resets: usize,
    #[serde(skip)]
    added_friction: Usd,
}

/// The same as `tune` compares it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gain {
    pub saved: Usd,
    pub saved_share: f64,
    /// Recorded compactions included.
    pub resets: usize,
    /// The saving less the friction of the resets that it adds.
    pub net_of_friction: Usd,
    pub sessions_dearer: usize,
}

/// The saving of each thread in each of some scenarios.
pub(crate) struct Replays(Vec<Vec<Saving>>);

impl Replays {
    pub fn of(threads: &[&Thread], scenarios: &[Scenario], params: Params) -> Replays {
        let replay = |thread: &&Thread| {
            let trace = thread.trace();
            let recorded = trace.replay(Scenario::AsRecorded, params);
            let saving = |&scenario: &Scenario| {
                let replayed = if can_change(scenario, thread) { trace.replay(scenario, params) } else { recorded };
                Saving {
                    saved: recorded.cost - replayed.cost,
                    resets: replayed.resets.saturating_sub(recorded.resets),
                    sessions_touched: usize::from(replayed.resets > recorded.resets),
                    sessions_dearer: usize::from(replayed.cost > recorded.cost),
                    cost: recorded.cost,
                    all_resets: replayed.resets,
                    added_friction: replayed.friction - recorded.friction,
                }
            };
            scenarios.iter().map(saving).collect()
        };
        Replays(threads.par_iter().map(replay).collect())
    }

    /// The sums in all scenarios.
    pub fn totals<const N: usize>(threads: &[&Thread], scenarios: [Scenario; N], params: Params) -> [Saving; N] {
        let replays = Replays::of(threads, &scenarios, params);
        std::array::from_fn(|scenario| replays.each(scenario).sum())
    }

    /// In the order of the threads, so that sums are the same on every run.
    pub fn each(&self, scenario: usize) -> impl Iterator<Item = Saving> {
        self.0.iter().map(move |savings| savings[scenario])
    }
}

/// False where a replay would only repeat the log, which spares most of them.
fn can_change(scenario: Scenario, thread: &Thread) -> bool {
    match scenario {
        Scenario::AsRecorded => false,
        Scenario::CompactAbove(threshold) => {
            thread.compactions.iter().any(|it| it.logged.automatic) || thread.work().any(|it| it.context > threshold)
        }
        Scenario::Advice { .. } | Scenario::SplitAtBoundaries => thread.work().any(|it| it.lead.seen.is_some()),
        Scenario::Autopilot(_) | Scenario::Tier(_) => true,
    }
}

impl Sum for Saving {
    fn sum<I: Iterator<Item = Saving>>(savings: I) -> Saving {
        savings.fold(Saving::default(), |sum, saving| sum + saving)
    }
}

impl From<Saving> for Gain {
    fn from(Saving { saved, cost, all_resets, added_friction, sessions_dearer, .. }: Saving) -> Gain {
        Gain {
            saved,
            saved_share: share(saved, cost).unwrap_or_default(),
            resets: all_resets,
            net_of_friction: saved - added_friction,
            sessions_dearer,
        }
    }
}
