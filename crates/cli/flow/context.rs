//! The session that one call from a harness is about, and the ways to look at it.

use std::path::PathBuf;

use anyhow::Result;
use rewarm_economics::{Advice, Advisor, Cache, ColdCause, Level, same_model};
use rewarm_session::{Detail, Log, TailExtent, Tokens};

use super::capabilities::{Attendance, Capabilities};
use crate::{
    app::App,
    show::advice::Shown,
    store::{
        Locked,
        sessions::{self, SessionState},
        terminals::{self, TerminalState},
    },
    survey::Survey,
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
    /// The model that the next request goes to, where the harness says.
    pub model: Option<String>,
    /// That model's window, where the harness says.
    pub window: Option<Tokens>,
}

impl HookContext<'_> {
    /// Reads only the last usage. `None` while the session has no log.
    pub fn glance(&self) -> Result<Option<Survey>> {
        self.informed(Survey::glance(&self.log, TailExtent::LAST_USAGE))
    }

    pub fn survey(&self) -> Result<Option<Survey>> {
        self.informed(Survey::take(&self.log))
    }

    /// Adds what the harness says and the log does not show yet.
    fn informed(&self, survey: Result<Survey, rewarm_session::Error>) -> Result<Option<Survey>> {
        let mut survey = match survey {
            Err(error) if error.is_missing() => return Ok(None),
            survey => survey?,
        };
        let snapshot = &mut survey.snapshot;
        if let Some(model) =
            self.model.as_ref().filter(|model| snapshot.last.is_some() && !same_model(&snapshot.model, model))
        {
            snapshot.model.clone_from(model);
            snapshot.voided = snapshot.voided.or(Some(ColdCause::ModelSwitch));
        }
        if survey.snapshot.context() > Tokens(40_000) {
            survey.snapshot.settings = self.app.settings_of(&survey.session);
            survey.snapshot.settings.window = self.window.or(survey.snapshot.settings.window);
        }
        Ok(Some(survey))
    }

    pub fn advisor(&self) -> Result<Advisor> {
        Ok(self.app.config()?.advisor.clone())
    }

    /// The advice, if the cache is lost and the advice is to hold. On a warm cache it reads only the last usage.
    pub fn cold_advice(&self, allowed: Level) -> Result<Option<(Survey, Advice)>> {
        let now = self.app.now;
        let is_lost = |glance: &Survey| Cache::of(&glance.snapshot, now).was_lost();
        let Some(glance) = self.glance()?.filter(is_lost) else { return Ok(None) };
        if self.app.loudest()? < allowed
            || glance.snapshot.context().times(1.2) < self.app.config()?.advisor.params.floor
        {
            return Ok(None);
        }
        let advisor = self.advisor()?;
        if !advisor.could_speak(&glance.snapshot, now) {
            return Ok(None);
        }
        let Some(mut survey) = self.survey()? else { return Ok(None) };
        let advice = survey.advise(&advisor, now)?;
        Ok((advice.level == Level::Hold).then_some((survey, advice)))
    }

    pub fn shown<'a>(&self, advice: &'a Advice) -> Result<Shown<'a>> {
        Ok(Shown::new(advice, self.app.config()?.units))
    }

    pub fn is_attended(&self) -> bool {
        match self.can.attendance {
            Attendance::AsLogged => {
                self.log.tail(TailExtent::LAST_USAGE, Detail::Counts).is_ok_and(|session| !session.unattended)
            }
            known => known == Attendance::Person,
        }
    }

    /// The folder that the session began in. The agent's shell may have left it since.
    pub fn start_folder(&self) -> PathBuf {
        self.log.head(Detail::Counts).ok().and_then(|head| head.project).map_or(self.folder.clone(), PathBuf::from)
    }

    /// What briefs wait under. Where terminals have no id, each session stands for its own.
    pub fn terminal(&self) -> &str {
        self.terminal.as_ref().unwrap_or(&self.session)
    }

    /// What the sessions of this folder are listed under, where terminals have no id.
    pub fn folder_name(&self) -> String {
        self.folder.to_string_lossy().into_owned()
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
