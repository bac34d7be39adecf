//! What following rewarm's advice would have saved.

use rewarm_economics::{Advisor, Level, Scenario};
use serde::Serialize;

use crate::{
    Saving,
    replays::{Baseline, Replays},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Modelled {
    /// Following rewarm's holds and notes.
    pub advice: Saving,
    pub holds_only: Saving,
    /// Handing off at each phase boundary, against the one long thread that was recorded.
    pub split_at_boundaries: Saving,
}

impl Modelled {
    pub(super) fn of(sessions: &[Baseline], advisor: &Advisor) -> Modelled {
        let scenarios = [
            Scenario::Advice { advisor, heeds: Level::Note },
            Scenario::Advice { advisor, heeds: Level::Hold },
            Scenario::SplitAtBoundaries,
        ];
        let [advice, holds_only, split_at_boundaries] = Replays::totals(sessions, scenarios);
        Modelled { advice, holds_only, split_at_boundaries }
    }
}
