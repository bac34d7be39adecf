//! What, beside size and cache, bears most on the advice.

use std::time::Duration;

use rewarm_session::Tokens;

use crate::{Action, Boundary, CostModel, Phase, Snapshot, forecast::Forecast};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Factor {
    OverCliff(Tokens),
    CliffAhead(Tokens),
    AutoCompactionAhead,
    MidRefactor {
        files: usize,
    },
    Boundary(Boundary),
    RapidPace,
    /// Most of the latest pauses outlasted the cache.
    SlowPace,
}

impl Factor {
    pub(crate) fn of(
        snapshot: &Snapshot,
        model: &CostModel,
        forecast: &Forecast,
        action: Action,
        idle: Duration,
    ) -> Option<Factor> {
        let resets = action != Action::Continue;
        let pauses = &snapshot.pace.pauses;
        let outlasted = pauses.iter().filter(|&&pause| snapshot.lifetime.ttl().is_some_and(|ttl| pause > ttl));
        Some(match (model.price.cliff, snapshot.phase) {
            (Some(cliff), _) if snapshot.context() > cliff.above => Factor::OverCliff(cliff.above),
            (Some(cliff), _) if forecast.requests_until(cliff.above).is_some() => Factor::CliffAhead(cliff.above),
            _ if resets && forecast.requests_until_auto_compaction().is_some() => Factor::AutoCompactionAhead,
            (_, Phase::MidRefactor { files }) => Factor::MidRefactor { files },
            (_, Phase::Boundary(boundary)) => Factor::Boundary(boundary),
            _ if snapshot.pace.is_rapid(idle) => Factor::RapidPace,
            _ if outlasted.count() * 2 > pauses.len().max(2) => Factor::SlowPace,
            _ => return None,
        })
    }

    pub fn favours_a_reset(self) -> bool {
        !matches!(self, Factor::MidRefactor { .. } | Factor::RapidPace)
    }
}
