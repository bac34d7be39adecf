//! Why the advice is what it is, in one plain sentence.

use std::time::Duration;

use crate::{Action, Advice, Boundary, ColdCause, Factor, Lifetime, snapshot::SAME_SITTING};

impl Advice {
    /// The factor, as a clause with no capital and no full stop. After a long break, the work is spoken of as past.
    pub fn factor_clause(&self) -> Option<String> {
        let tense = |now: &str, then: &str| {
            if self.cache.idle < SAME_SITTING { now.to_owned() } else { format!("the work stopped {then}") }
        };
        Some(match self.factor? {
            Factor::OverCliff(size) => format!("you are past the {size} price cliff"),
            Factor::CliffAhead(size) => format!("the {size} price cliff is just ahead"),
            Factor::AutoCompactionAhead => "an auto-compaction is just ahead".to_owned(),
            Factor::MidRefactor { files } => tense("you are", "in") + &format!(" mid-refactor across {files} files"),
            Factor::Boundary(Boundary::PlanAccepted) => tense("you have just accepted a plan", "at an accepted plan"),
            Factor::Boundary(Boundary::TestsScaffolded) => "the tests are scaffolded".to_owned(),
            Factor::Boundary(Boundary::Committed) => tense("you have just committed", "at a commit"),
            Factor::Boundary(Boundary::TasksDone) => "all tasks are done".to_owned(),
            Factor::RapidPace if self.cache.was_lost() => "your prompts tend to come rapid-fire".to_owned(),
            Factor::RapidPace => "your prompts are coming rapid-fire".to_owned(),
            Factor::SlowPace => "your pauses often outlast the cache".to_owned(),
        })
    }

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
            (Some(ColdCause::Compacted), _) => "session was compacted after its last reply".to_owned(),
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
        let factor = match self.factor.zip(self.factor_clause()) {
            Some((factor, clause)) if factor.favours_a_reset() != resets => format!(", even though {clause}"),
            Some((_, clause)) => format!(", {} {clause}", if resets { "and" } else { "as" }),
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
