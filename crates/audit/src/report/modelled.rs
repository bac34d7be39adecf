//! What other choices would have saved. These figures come from a replay, and price no loss of quality.

use rayon::prelude::*;
use rewarm_economics::{Advisor, Level, Replayed, Scenario, Usd};
use serde::Serialize;

use crate::{Ledger, ledger::Thread};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Modelled {
    /// Following rewarm's holds and notes.
    pub advice: Saving,
    pub holds_only: Saving,
    /// Handing off at each phase boundary, against the one long thread that was recorded.
    pub split_at_boundaries: Saving,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Saving {
    /// Negative where it would have cost more.
    pub saved: Usd,
    pub resets: usize,
    pub sessions_touched: usize,
    pub sessions_dearer: usize,
}

impl Modelled {
    pub(super) fn of(ledger: &Ledger, advisor: &Advisor) -> Modelled {
        let scenarios = [
            Scenario::Advice { advisor, heeds: Level::Note },
            Scenario::Advice { advisor, heeds: Level::Hold },
            Scenario::SplitAtBoundaries,
        ];
        let replay = |thread: &&Thread| {
            let trace = thread.trace();
            let run = |scenario| trace.replay(scenario, advisor.params);
            (run(Scenario::AsRecorded), scenarios.map(run))
        };
        let advisable: Vec<_> = ledger.sessions().filter(|it| it.work().any(|it| it.lead.seen.is_some())).collect();
        // Added up in order, so that the sums are the same on every run.
        let mut savings = [Saving::default(); 3];
        for (recorded, replays) in advisable.par_iter().map(replay).collect::<Vec<_>>() {
            savings.iter_mut().zip(replays).for_each(|(saving, replayed)| saving.add(recorded, replayed));
        }
        let [advice, holds_only, split_at_boundaries] = savings;
        Modelled { advice, holds_only, split_at_boundaries }
    }
}

impl Saving {
    fn add(&mut self, recorded: Replayed, replayed: Replayed) {
        self.saved += recorded.cost - replayed.cost;
        self.resets += replayed.resets - recorded.resets;
        self.sessions_touched += usize::from(replayed.resets > recorded.resets);
        self.sessions_dearer += usize::from(replayed.cost > recorded.cost);
    }
}
