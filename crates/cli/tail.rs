//! From a log to advice, reading no more of it than the question needs.

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Advice, Advisor, Autopilot, Cache, HostFacts, Snapshot, startup, uncounted};
use rewarm_session::{Detail, Error, Limit, Log, Session, TailExtent, Tokens, tokenize};

use crate::{app::App, config::Config};

/// The latest part of a session, and the snapshot that it gives.
#[derive(Clone)]
pub struct SessionTail {
    pub log: Log,
    pub session: Session,
    pub snapshot: Snapshot,
    facts: HostFacts,
}

impl SessionTail {
    pub fn new(log: &Log, session: Session, first_context: Option<Tokens>, facts: HostFacts) -> SessionTail {
        let snapshot = Snapshot::fold(&session, &session.events, first_context, &facts);
        SessionTail { log: log.clone(), session, snapshot, facts }
    }

    /// Reads the last usage and no other file. It knows the context and the cache, but not the start-up size, the
    /// phase, the pace or the harness's settings.
    pub fn glance(log: &Log, facts: &HostFacts) -> Result<SessionTail, Error> {
        Ok(SessionTail::new(log, log.tail(TailExtent::LAST_USAGE, Detail::Words)?, None, facts.clone()))
    }

    /// Reads all that advice needs.
    pub fn read(app: &App, log: &Log, facts: &HostFacts) -> Result<SessionTail, Error> {
        let (head, mut session) = (log.head(Detail::Counts)?, log.tail(TailExtent::RECENT, Detail::Words)?);
        let first_context = head.first_context();
        session.project = head.project.or(session.project);
        let facts = app.complete(facts, &session, &session.events);
        Ok(SessionTail::new(log, session, first_context, facts))
    }

    /// For a glance: false where the advice is sure to be silent, so that no more need be read.
    pub fn could_speak(&self, app: &App) -> Result<bool> {
        let advisor = &app.config()?.advisor;
        Ok(advisor.could_reach_floor(&self.snapshot) && advisor.could_speak(&self.with_settings(app), app.now))
    }

    /// For a glance: false where the autopilot, as it is set, is sure to leave the session alone. The log's start is
    /// read only if the answer hangs on the start-up size.
    pub fn could_compact(&self, app: &App) -> Result<bool> {
        let Config { advisor, autopilot, .. } = app.config()?;
        let needed = Autopilot::needed(Cache::of(&self.snapshot, app.now).was_lost());
        if *autopilot < needed || !advisor.could_reach_floor(&self.snapshot) {
            return Ok(false);
        }
        let glance = self.with_settings(app);
        let could = |startup| advisor.could_compact(&Snapshot { startup, ..glance.clone() }, app.now);
        Ok(could(Tokens::ZERO) && could(startup(self.log.head(Detail::Counts)?.first_context())))
    }

    fn with_settings(&self, app: &App) -> Snapshot {
        let session = &self.session;
        Snapshot::fold(session, &session.events, None, &app.complete(&self.facts, session, &session.events))
    }

    /// Loads the tokenizer only if the advice hangs on how many tokens the uncounted text makes.
    pub fn advise(&mut self, advisor: &Advisor, now: Timestamp) -> Result<Advice> {
        let with_added = |factor| Snapshot { added: self.snapshot.added.times(factor), ..self.snapshot.clone() };
        let action_at = |factor| advisor.advise(&with_added(factor), now).action();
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

    /// The latest readings of a subscription's limits, from the harness or else from the log.
    pub fn limits(&self) -> &[Limit] {
        // The last request may not have its reading yet. Older ones may be from before a move to an API key.
        let logged = self.session.requests().rev().take(2).map(|(_, request)| &request.limits);
        [&self.facts.limits].into_iter().chain(logged).find(|limits| !limits.is_empty()).map_or(&[], Vec::as_slice)
    }

    /// Whether the log holds the readings, as Codex's does.
    pub fn logs_limits(&self) -> bool {
        self.session.requests().any(|(_, request)| !request.limits.is_empty())
    }

    /// The id of the last request, which names the break that follows it.
    pub fn last_request(&self) -> &str {
        self.session.last_request()
    }
}
