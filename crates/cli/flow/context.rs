//! The session that one call from a harness is about, and the ways to look at it.

use std::{cell::OnceCell, path::PathBuf};

use anyhow::Result;
use rewarm_economics::{Action, Advice, BriefFacts, Cache, HostFacts, Level};
use rewarm_session::{Detail, Log, Tokens};

use super::capabilities::{Attendance, Capabilities};
use crate::{
    app::App,
    plan::{Patience, Subscription},
    show::advice::AdviceText,
    store::{
        Locked,
        resets::{By, Reset},
        sessions::{self, SessionState},
        terminals::{self, TerminalState},
    },
    tail::SessionTail,
};

#[derive(Clone)]
pub struct HookContext<'a> {
    pub app: &'a App,
    pub can: Capabilities,
    pub log: Log,
    pub session: String,
    /// The folder that the harness is in now.
    pub folder: PathBuf,
    /// The terminal's id: the harness's process id, where it has one.
    pub terminal: Option<String>,
    /// What the harness says in this call, which the log may not show.
    pub facts: HostFacts,
    /// What [`HookContext::glance`] read, since most events look at the last usage several times.
    pub glanced: OnceCell<Option<SessionTail>>,
}

impl HookContext<'_> {
    /// The last usage, as it was when this call first looked. `None` while the session has no log.
    pub fn glance(&self) -> Result<Option<&SessionTail>> {
        match self.glanced.get() {
            Some(glance) => Ok(glance.as_ref()),
            None => self.glance_again().map(|glance| self.glanced.get_or_init(|| glance).as_ref()),
        }
    }

    /// Reads the log anew, and leaves what `glance` gives as it is.
    pub fn glance_again(&self) -> Result<Option<SessionTail>> {
        unless_missing(SessionTail::glance(&self.log, &self.facts()))
    }

    pub fn tail(&self) -> Result<Option<SessionTail>> {
        unless_missing(SessionTail::read(self.app, &self.log, &self.facts()))
    }

    pub fn facts(&self) -> HostFacts {
        let (cannot_compact, handoff_limit) = (!self.can.takes_summary, Some(self.can.supply_chars));
        HostFacts { brief: BriefFacts { cannot_compact, handoff_limit, ..self.facts.brief }, ..self.facts.clone() }
    }

    /// The advice, if the cache is lost and the advice is to hold. On a warm cache it reads only the last usage.
    pub fn cold_advice(&self, allowed: Level) -> Result<Option<(SessionTail, Advice)>> {
        let is_lost = |glance: &&SessionTail| Cache::of(&glance.snapshot, self.app.now).was_lost();
        let Some(glance) = self.glance()?.filter(is_lost) else { return Ok(None) };
        if self.app.loudest()? < allowed || !glance.could_speak(self.app)? {
            return Ok(None);
        }
        let Some(mut tail) = self.tail()? else { return Ok(None) };
        let advice = tail.advise(&self.app.config()?.advisor, self.app.now)?;
        Ok((advice.level == Level::Hold).then_some((tail, advice)))
    }

    pub fn wording<'a>(&self, advice: &'a Advice) -> Result<AdviceText<'a>> {
        Ok(AdviceText::new(advice, self.app.config()?.units))
    }

    /// The same with the limits of the session's subscription.
    pub fn wording_on_plan<'a>(&self, advice: &'a Advice, tail: &SessionTail) -> Result<AdviceText<'a>> {
        let plan = Subscription::of(self.app, tail).record().keep_learning(Patience::Short).plan();
        Ok(self.wording(advice)?.on_plan(plan, self.app.now))
    }

    pub fn is_attended(&self) -> bool {
        match self.can.attendance {
            Attendance::AsLogged => matches!(self.glance(), Ok(Some(glance)) if !glance.session.unattended),
            known => known == Attendance::Person,
        }
    }

    /// The folder that the session began in. The agent's shell may have left it since.
    pub fn start_folder(&self) -> PathBuf {
        self.log.head(Detail::Counts).ok().and_then(|head| head.project).map_or(self.folder.clone(), PathBuf::from)
    }

    /// The key under which this terminal's waiting briefs are stored. If it has no id, the session's id serves.
    pub fn terminal(&self) -> &str {
        self.terminal.as_ref().unwrap_or(&self.session)
    }

    /// The key under which this folder's sessions are listed, where terminals have no id.
    pub fn folder_name(&self) -> String {
        self.folder.to_string_lossy().into_owned()
    }

    /// A record of this session and this moment.
    pub fn reset(&self, action: Action, by: By) -> Reset {
        let (at, harness, session) = (self.app.now, self.log.harness, self.session.clone());
        Reset { at, harness, session, action, by, next_session: None, before: Tokens::ZERO }
    }

    pub fn session_state(&self) -> Result<SessionState> {
        sessions::read(&self.app.paths, self.log.harness, &self.session)
    }

    pub fn terminal_state(&self, terminal: &str) -> Result<TerminalState> {
        terminals::read(&self.app.paths, self.log.harness, terminal)
    }

    pub fn lock(&self) -> Result<Locked<'_>> {
        Locked::new(&self.app.paths, self.log.harness)
    }

    /// For a change to this session's state alone.
    pub fn remember<R>(&self, change: impl FnOnce(&mut SessionState) -> R) -> Result<R> {
        self.lock()?.session(&self.session, change)
    }
}

fn unless_missing(tail: Result<SessionTail, rewarm_session::Error>) -> Result<Option<SessionTail>> {
    if tail.as_ref().is_err_and(rewarm_session::Error::is_missing) { Ok(None) } else { Ok(Some(tail?)) }
}
