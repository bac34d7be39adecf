//! Why the advice is what it is, in one plain sentence.

use std::{fmt, time::Duration};

use rewarm_session::Tokens;

use crate::{Action, Advice, Boundary, ColdCause, CostModel, Lifetime, Phase, Snapshot, forecast::Forecast};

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
    pub(crate) fn of(snapshot: &Snapshot, model: &CostModel, forecast: &Forecast, action: Action) -> Option<Factor> {
        let resets = action != Action::Continue;
        let pauses = &snapshot.pace.pauses;
        let outlasted = pauses.iter().filter(|&&pause| snapshot.lifetime.ttl().is_some_and(|ttl| pause > ttl));
        Some(match (model.price.cliff, snapshot.phase) {
            (Some(cliff), _) if snapshot.context() > cliff.above => Factor::OverCliff(cliff.above),
            (Some(cliff), _) if forecast.requests_until(cliff.above).is_some() => Factor::CliffAhead(cliff.above),
            _ if resets && forecast.requests_until_auto_compaction().is_some() => Factor::AutoCompactionAhead,
            (_, Phase::MidRefactor { files }) => Factor::MidRefactor { files },
            (_, Phase::Boundary(boundary)) => Factor::Boundary(boundary),
            _ if snapshot.pace.rapid => Factor::RapidPace,
            _ if outlasted.count() * 2 > pauses.len().max(2) => Factor::SlowPace,
            _ => return None,
        })
    }

    pub fn favours_a_reset(self) -> bool {
        !matches!(self, Factor::MidRefactor { .. } | Factor::RapidPace)
    }
}

/// A clause with no capital and no full stop.
impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Factor::OverCliff(size) => write!(f, "you are past the {size} price cliff"),
            Factor::CliffAhead(size) => write!(f, "the {size} price cliff is just ahead"),
            Factor::AutoCompactionAhead => f.write_str("an auto-compaction is just ahead"),
            Factor::MidRefactor { files } => write!(f, "you are mid-refactor across {files} files"),
            Factor::Boundary(Boundary::PlanAccepted) => f.write_str("you have just accepted a plan"),
            Factor::Boundary(Boundary::TestsScaffolded) => f.write_str("the tests are scaffolded"),
            Factor::Boundary(Boundary::Committed) => f.write_str("you have just committed"),
            Factor::Boundary(Boundary::TasksDone) => f.write_str("all tasks are done"),
            Factor::RapidPace => f.write_str("your prompts are coming rapid-fire"),
            Factor::SlowPace => f.write_str("your pauses often outlast the cache"),
        }
    }
}

impl Advice {
    /// What has become of the cache, as a clause with no capital and no full stop.
    pub fn cache_clause(&self) -> String {
        let cache = &self.cache;
        match (cache.cause, cache.lifetime) {
            (None, _) => "cache is warm".to_owned(),
            (Some(ColdCause::Expired), Lifetime::Expires(ttl)) => {
                format!("cache expired {} ago", spoken(cache.idle.saturating_sub(ttl)))
            }
            (Some(ColdCause::Expired), _) => format!("cache has faded after {}", spoken(cache.idle)),
            (Some(ColdCause::Fading), _) => format!("cache is fading after {}", spoken(cache.idle)),
            (Some(ColdCause::Expiring), _) => "cache is expiring now".to_owned(),
            (Some(ColdCause::ModelSwitch), _) => "cache was lost in the model switch".to_owned(),
            (Some(ColdCause::Compacted), _) => "session has just been compacted".to_owned(),
            (Some(ColdCause::CachingOff), _) => "cache is off".to_owned(),
            (Some(ColdCause::NoCounts), _) => "log has no token counts yet".to_owned(),
        }
    }

    pub fn reason(&self) -> String {
        let (context, resets) = (self.context, self.action() != Action::Continue);
        let cost = match (resets, self.cache.was_lost()) {
            (true, true) => format!("so continuing would rewrite {context} tokens"),
            (true, false) => format!("but every request carries {context} tokens"),
            (false, true) => format!("but at {context} tokens a reset is not worth it"),
            (false, false) => format!("and at {context} tokens a reset is not worth it"),
        };
        let factor = match self.factor {
            Some(factor) if factor.favours_a_reset() == resets => {
                format!(", {} {factor}", if resets { "and" } else { "as" })
            }
            Some(factor) => format!(", even though {factor}"),
            None => String::new(),
        };
        format!("The {}, {cost}{factor}.", self.cache_clause())
    }
}

/// A length of time in its one largest fitting unit.
pub fn spoken(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..5_400 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", (seconds + 1_800) / 3_600),
        seconds => format!("{} days", seconds / 86_400),
    }
}
