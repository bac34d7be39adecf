//! What other choices would have saved. These figures come from a replay, and price no loss of quality.

use std::{cell::LazyCell, iter::Sum};

use rayon::prelude::*;
use rewarm_economics::{Autopilot, Params, Replayed, Scenario, Usd};
use rewarm_session::Tokens;
use serde::Serialize;

use crate::{Ledger, ledger::Thread, stats::share};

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

/// A session with a price, replayed as it was.
#[derive(Clone, Copy)]
pub(crate) struct Baseline<'a> {
    pub thread: &'a Thread,
    pub peak: Tokens,
    params: Params,
    recorded: Replayed,
}

impl<'a> Baseline<'a> {
    /// Oldest first.
    pub fn all(ledger: &'a Ledger, params: Params) -> Vec<Baseline<'a>> {
        let priced = ledger.sessions().filter(|thread| thread.work().any(|request| request.tariff.price.is_some()));
        let baseline = |thread: &'a Thread| {
            let recorded = thread.trace().replay(Scenario::AsRecorded, params);
            Baseline { thread, peak: thread.peak(), params, recorded }
        };
        priced.collect::<Vec<_>>().into_par_iter().map(baseline).collect()
    }

    /// Those that grew past the floor. No reset changes the others.
    pub fn large(all: &[Baseline<'a>]) -> Vec<Baseline<'a>> {
        all.iter().copied().filter(|session| session.peak >= session.params.floor).collect()
    }

    /// False where a replay would only repeat the log, which spares most of them.
    fn can_change(&self, scenario: Scenario) -> bool {
        let Baseline { thread, peak, .. } = *self;
        match scenario {
            Scenario::AsRecorded => false,
            Scenario::CompactAbove(most) => peak > most || thread.compactions.iter().any(|it| it.logged.automatic),
            Scenario::Advice { .. } | Scenario::SplitAtBoundaries => thread.work().any(|it| it.lead.seen.is_some()),
            Scenario::Autopilot(Autopilot::Cold) => thread
                .work()
                .any(|it| it.lead.switched || it.tariff.lifetime.ttl().is_some_and(|ttl| it.lead.idle > ttl)),
            Scenario::Autopilot(_) => true,
            Scenario::Tier(ttl) => thread.work().any(|it| it.tariff.lifetime.ttl() != Some(ttl)),
        }
    }
}

/// The saving of each session in each of some scenarios.
pub(crate) struct Replays(Vec<Vec<Saving>>);

impl Replays {
    pub fn of(sessions: &[Baseline], scenarios: &[Scenario]) -> Replays {
        let replay = |session: &Baseline| {
            let (trace, recorded) = (LazyCell::new(|| session.thread.trace()), session.recorded);
            let saving = |&scenario: &Scenario| {
                let replayed =
                    if session.can_change(scenario) { trace.replay(scenario, session.params) } else { recorded };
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
        Replays(sessions.par_iter().map(replay).collect())
    }

    /// The sums in all scenarios.
    pub fn totals<const N: usize>(sessions: &[Baseline], scenarios: [Scenario; N]) -> [Saving; N] {
        let replays = Replays::of(sessions, &scenarios);
        std::array::from_fn(|scenario| replays.each(scenario).sum())
    }

    /// In the order of the sessions, so that sums are the same on every run.
    pub fn each(&self, scenario: usize) -> impl Iterator<Item = Saving> {
        self.0.iter().map(move |savings| savings[scenario])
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
