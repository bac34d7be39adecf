//! When rewarm compacts with the brief by itself.
//!
//! It goes by the same forecast as the advice. It leaves out the person's pace and the phase boundaries, which say
//! little between the requests of a turn, and so the last usage is enough to rule it out.

use rewarm_session::Tokens;
use serde::{Deserialize, Serialize};

use crate::{
    CostModel, HostSettings, Offer, Pace, Params, Phase,
    forecast::{Forecast, Start},
    offer::LEAST_SHRINK,
};

/// Nobody has to act, so a saving is counted over this many times the advice's horizon.
const HORIZON_FACTOR: f64 = 1.5;
/// A warm cache can wait for a break, when compacting costs less, so there the margin is this many times the advice's.
const WARM_MARGIN_FACTOR: f64 = 1.7;

/// Each setting does all that the one before it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Autopilot {
    #[default]
    Off,
    /// Compacts where the cache is lost and it pays.
    Cold,
    /// Also on a warm cache, where it clearly pays.
    Full,
}

impl Autopilot {
    /// The lowest setting that can act at all.
    pub fn needed(cache_was_lost: bool) -> Autopilot {
        if cache_was_lost { Autopilot::Cold } else { Autopilot::Full }
    }

    /// Whether this setting acts, given the lowest one that would.
    pub fn covers(self, lowest: Option<Autopilot>) -> bool {
        lowest.is_some_and(|lowest| lowest <= self)
    }

    /// The lowest setting that would take `brief` before the next request. `rebuilt` is the context that the last
    /// compaction left.
    pub(crate) fn lowest(
        model: &CostModel,
        start: Start,
        brief: Offer,
        phase: Phase,
        rebuilt: Option<Tokens>,
    ) -> Option<Autopilot> {
        let Params { horizon, friction, floor, .. } = model.params;
        let has_grown = rebuilt.is_none_or(|rebuilt| start.context >= rebuilt.times(LEAST_SHRINK));
        if start.context < floor || !has_grown || !brief.frees_enough(model.startup, start.context) {
            return None;
        }
        let params = Params {
            horizon: (f64::from(horizon) * HORIZON_FACTOR).round() as u32,
            friction: friction.times(WARM_MARGIN_FACTOR),
            ..model.params
        };
        // Only `full` acts on a warm cache, and it replaces the harness's own summaries, so it need not forestall them.
        let settings = if start.lost { model.settings } else { HostSettings::default() };
        let model = CostModel { params, settings, ..*model };
        let forecast = Forecast::new(&model, start, &Pace::default());
        let forecast = if start.lost { forecast } else { forecast.without_auto_compaction() };
        let brief = if matches!(phase, Phase::MidRefactor { .. }) { brief.in_phase(phase) } else { brief };
        let pays = forecast.price(brief).rank() < forecast.price(Offer::CONTINUE).rank();
        pays.then_some(Autopilot::needed(start.lost))
    }
}
