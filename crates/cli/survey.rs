//! From a log to advice, reading no more of it than the question needs.

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Advice, Advisor, Snapshot, uncounted};
use rewarm_session::{Detail, Log, Session, TailExtent, Tokens, tokenize};

/// The latest part of a session, and the snapshot that it gives.
pub struct Survey {
    pub log: Log,
    pub session: Session,
    pub snapshot: Snapshot,
}

impl Survey {
    /// Knows the context and the cache, but not the start-up size, the phase or the pace.
    pub fn glance(log: &Log, reach: TailExtent) -> Result<Survey, rewarm_session::Error> {
        Ok(Survey::of(log, None, log.tail(reach, Detail::Words)?))
    }

    pub fn take(log: &Log) -> Result<Survey, rewarm_session::Error> {
        let first_context = log.head(Detail::Counts)?.first_context();
        Ok(Survey::of(log, first_context, log.tail(TailExtent::RECENT, Detail::Words)?))
    }

    fn of(log: &Log, first_context: Option<Tokens>, session: Session) -> Survey {
        let snapshot = Snapshot::of(&session, first_context);
        Survey { log: log.clone(), session, snapshot }
    }

    /// Loads the tokenizer only if the advice hangs on how many tokens the uncounted text makes.
    pub fn advise(&mut self, advisor: &Advisor, now: Timestamp) -> Result<Advice> {
        let action_at = |factor: f64| {
            advisor
                .advise(&Snapshot { added: self.snapshot.added.times(factor), ..self.snapshot.clone() }, now)
                .action()
        };
        if !self.snapshot.is_measured() && action_at(0.6) != action_at(1.6) {
            self.count_text()?;
        }
        Ok(advisor.advise(&self.snapshot, now))
    }

    pub fn count_text(&mut self) -> Result<()> {
        let whole = self.log.tail(TailExtent::RECENT, Detail::Everything)?;
        self.snapshot.added = tokenize(uncounted(&whole.events), &self.snapshot.model);
        Ok(())
    }

    /// The id of the last request, which names the break that follows it.
    pub fn last_request(&self) -> &str {
        self.session.last_request()
    }
}
