//! The protocol of rewarm's own plugins, for harnesses that run JavaScript and can show a menu.
//! The plugin reports an event, and carries out the reply. It decides nothing.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::{Harness, Log, Lossy};
use serde::{Deserialize, Serialize};

use super::{Visit, carry, gate, note, slash::Slash};
use crate::{app::App, store::terminals};

#[derive(Deserialize)]
pub struct Call {
    pub event: Event,
    pub session: String,
    /// Left out where the harness has one log for all sessions.
    transcript: Option<PathBuf>,
    cwd: PathBuf,
    leaf: Option<String>,
    model: Option<String>,
    terminal: Option<String>,
    /// A prompt, or the words after a command.
    text: Option<Lossy>,
    command: Option<Slash>,
    choice: Option<Way>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    /// A person pressed Enter in an idle session. The reply may have a menu, or a brief that `/pickup` chose.
    Prompt,
    /// A prompt arrived from elsewhere, so no other hook may hold it either.
    UnattendedPrompt,
    /// They chose from the menu. The reply has the brief, if the choice needs one.
    Chose,
    Command,
    /// A reply ended.
    Stop,
    /// A new session replaced the last one in this terminal.
    Cleared,
    Resumed,
    Compacting,
    Compacted,
    End,
    /// A request of an unattended run ended. The reply says whether to compact.
    WorkerStep,
}

#[derive(Default, Serialize)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    menu: Option<Menu>,
    /// For the person only.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    /// For the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    compact: bool,
}

#[derive(Serialize)]
struct Menu {
    title: String,
    options: Vec<MenuOption>,
}

#[derive(Serialize)]
struct MenuOption {
    choice: Way,
    label: String,
}

impl Call {
    pub fn visit<'a>(&self, app: &'a App, harness: Harness) -> Visit<'a> {
        let path = self.transcript.clone().unwrap_or_else(|| app.home_of(harness));
        Visit {
            app,
            log: Log { session: Some(self.session.clone()), leaf: self.leaf.clone(), ..Log::new(harness, path) },
            session: self.session.clone(),
            folder: self.cwd.clone(),
            terminal: self.terminal.clone().unwrap_or_else(|| self.session.clone()),
            model: self.model.clone(),
            window: None,
        }
    }

    fn text(&self) -> &str {
        self.text.as_ref().map_or("", |text| &text.0)
    }

    pub fn answer(&self, visit: &Visit) -> Result<Reply> {
        Ok(match self.event {
            Event::Prompt => match self.menu(visit)? {
                Reply { menu: None, .. } => Reply::loading(carry::on_prompt_sent(visit)?),
                with_menu => with_menu,
            },
            Event::UnattendedPrompt => {
                if visit.cold_advice(rewarm_economics::Level::Hold)?.is_some() {
                    gate::expect_unattended(visit, [self.text()])?;
                }
                Reply::default()
            }
            Event::Chose => {
                let waiting = self.record_choice(visit)?;
                match self.choice {
                    Some(Way::Handoff | Way::CompactWithBrief) => {
                        carry::forget(visit)?;
                        let brief =
                            waiting.map_or_else(|| carry::write_automatic(visit), |handoff| Ok(handoff.brief))?;
                        Reply::loading(Some(carry::Loaded::from(visit, &brief)?))
                    }
                    _ => Reply::loading(carry::on_prompt_sent(visit)?),
                }
            }
            Event::Command => Reply::notice(self.command.map(|command| command.answer(visit, self.text()))),
            Event::Stop => Reply::notice(note::after_reply(visit)?),
            Event::Cleared => Reply::loading(carry::on_clear(visit)?),
            Event::Resumed => carry::forget(visit).and_then(|()| note::on_resume(visit)).map(Reply::notice)?,
            Event::Compacting => carry::before_compaction(visit).map(|()| Reply::default())?,
            Event::Compacted => Reply { context: carry::after_compaction(visit)?, ..Reply::default() },
            Event::End => carry::on_end(visit).map(|()| Reply::default())?,
            Event::WorkerStep => Reply { compact: is_over_ceiling(visit)?, ..Reply::default() },
        })
    }

    pub fn menu(&self, visit: &Visit) -> Result<Reply> {
        let submission = gate::Submission {
            text: self.text(),
            id: "",
            log_lag: Duration::ZERO,
            is_unattended: &|_| false,
            words: &|shown, _| shown.menu_title(),
            stays_in_box: false,
        };
        let Some(held) = gate::check(visit, &submission)? else { return Ok(Reply::default()) };
        let options = visit.shown(&held.advice)?.menu().into_iter().map(|(choice, label)| MenuOption { choice, label });
        Ok(Reply { menu: Some(Menu { title: held.words, options: options.collect() }), ..Reply::default() })
    }

    /// Gives the brief that the hold wrote. It stays waiting for a `/clear` only if the choice is a handoff.
    pub fn record_choice(&self, visit: &Visit) -> Result<Option<terminals::Handoff>> {
        let Some(choice) = self.choice else { return Ok(None) };
        gate::settle(visit, &visit.session, choice.action())?;
        visit.in_terminal(
            |waiting| if choice == Way::Handoff { waiting.for_clear.clone() } else { waiting.for_clear.take() },
        )
    }
}

fn is_over_ceiling(visit: &Visit) -> Result<bool> {
    let Some(ceiling) = visit.app.config()?.unattended_ceiling else { return Ok(false) };
    let is_over =
        |survey: crate::survey::Survey| survey.snapshot.voided.is_none() && survey.snapshot.context() >= ceiling;
    Ok(!crate::app::is_switched_off() && visit.glance()?.is_some_and(is_over))
}

impl Reply {
    fn notice(notice: Option<String>) -> Reply {
        Reply { notice, ..Reply::default() }
    }

    fn loading(loaded: Option<carry::Loaded>) -> Reply {
        let notice = loaded.as_ref().map(|loaded| format!("rewarm loaded the brief in {}", loaded.place));
        Reply { notice, context: loaded.map(|loaded| loaded.text), ..Reply::default() }
    }

    pub fn to_json(&self) -> Result<Option<String>> {
        Ok(Some(serde_json::to_string(self)?))
    }
}
