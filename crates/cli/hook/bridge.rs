//! The protocol of rewarm's own plugins, for harnesses that run JavaScript and can show a menu.
//! The plugin reports an event, and carries out the reply. It decides nothing.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::{Harness, Log, Lossy};
use serde::{Deserialize, Serialize};

use super::{Visit, carry, gate, note, slash::Slash, summary};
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
    /// The same where a session begins only with its first prompt. The reply may have a brief to begin it with.
    FirstPrompt,
    /// A prompt arrived from elsewhere, so no other hook may hold it either.
    UnattendedPrompt,
    /// They chose from the menu. The reply has whatever brief goes before the prompt, wherever that is sent.
    Chose,
    Command,
    /// A reply ended.
    Stop,
    /// A new session replaced the last one in this terminal.
    Cleared,
    Resumed,
    /// The reply has the summary, if the person chose the brief for that.
    Compacting,
    Compacted,
    End,
    /// A request of an unattended run ended. The reply has a summary if it is to compact now.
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
    /// To replace the history with, in place of a summary call.
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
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
            Event::FirstPrompt => {
                let picked_up =
                    terminals::read(&visit.app.paths, visit.log.harness, &visit.terminal)?.for_prompt.is_some();
                Reply::loading(if picked_up { carry::on_prompt_sent(visit)? } else { carry::on_clear(visit)? })
            }
            Event::Chose => self.carry_out(visit)?,
            Event::Command => Reply::notice(self.command.map(|command| command.answer(visit, self.text()))),
            Event::Stop => Reply::notice(note::after_reply(visit)?),
            Event::Cleared => Reply::loading(carry::on_clear(visit)?),
            Event::Resumed => carry::forget(visit).and_then(|()| note::on_resume(visit)).map(Reply::notice)?,
            Event::Compacting => {
                carry::before_compaction(visit).and_then(|()| summary::chosen(visit)).map(Reply::summary)?
            }
            // The brief holds all that the reminder would.
            Event::Compacted if summary::was_supplied(visit)? => Reply::default(),
            Event::Compacted => Reply { context: carry::after_compaction(visit)?, ..Reply::default() },
            Event::End => carry::on_end(visit).map(|()| Reply::default())?,
            Event::WorkerStep => Reply::summary(summary::at_ceiling(visit)?),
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

    /// The plugin resets the session itself, so nothing is left waiting for that.
    fn carry_out(&self, visit: &Visit) -> Result<Reply> {
        let waiting = self.record_choice(visit)?;
        let brief = || waiting.map_or_else(|| carry::write_automatic(visit), |handoff| Ok(handoff.brief));
        let handed_off = match self.choice {
            Some(Way::Handoff) => Some(carry::Loaded::from(visit, &brief()?)?),
            Some(Way::CompactWithBrief) => summary::choose(visit, brief()?).map(|()| None)?,
            _ => None,
        };
        Ok(Reply::loading(handed_off.into_iter().chain(carry::on_prompt_sent(visit)?)))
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

/// What a person types in a harness that has this protocol's commands. Only the menu compacts with the brief.
pub fn keys(way: Way) -> Option<&'static str> {
    match way {
        Way::Continue => Some("just go on"),
        Way::Compact => Some("/compact"),
        Way::Fresh => Some("/new"),
        Way::Handoff => Some("/handoff, then /new"),
        Way::CompactWithBrief => None,
    }
}

impl Reply {
    fn notice(notice: Option<String>) -> Reply {
        Reply { notice, ..Reply::default() }
    }

    fn loading(briefs: impl IntoIterator<Item = carry::Loaded>) -> Reply {
        let (notices, texts): (Vec<String>, Vec<String>) =
            briefs.into_iter().map(|brief| (format!("rewarm loaded the brief in {}", brief.place), brief.text)).unzip();
        let joined = |parts: Vec<String>| (!parts.is_empty()).then(|| parts.join("\n"));
        Reply { notice: joined(notices), context: joined(texts), ..Reply::default() }
    }

    fn summary(summary: Option<String>) -> Reply {
        Reply { summary, ..Reply::default() }
    }

    pub fn to_json(&self) -> Result<Option<String>> {
        Ok(Some(serde_json::to_string(self)?))
    }
}
