//! Whether a prompt is held. At most once a break, and only where that can be recorded, so that nobody is trapped.

use std::time::{Duration, Instant};

use anyhow::Result;
use rewarm_economics::{Action, Advice, Level, elapsed};
use rewarm_session::{EventKind, Session};

use super::{Visit, carry};
use crate::{
    files::digest,
    show::advice::Shown,
    store::{
        self, holds,
        sessions::{Compacting, LastHold, Memory},
    },
    survey::Survey,
};

/// A session in which the person carried on is left alone until it has grown by this factor, or for this long.
const REGROWTH: f64 = 1.25;
const RESPITE: Duration = Duration::from_hours(24);
/// One that the log does not show after this long has failed or was cancelled.
const LONGEST_COMPACTION: Duration = Duration::from_mins(10);
const MOST_UNATTENDED: usize = 64;

pub struct Submission<'a> {
    pub text: &'a str,
    /// The harness's id for it, or empty.
    pub id: &'a str,
    /// How long the harness may take to log that the prompt was not typed by an idle person.
    pub log_lag: Duration,
    /// Whether the log shows that it came in mid-turn or from a program.
    pub is_unattended: &'a dyn Fn(&Session) -> bool,
    /// The words of a hold. Its second argument is a command that was typed onto the end of the held draft.
    pub words: &'a dyn Fn(&Shown, Option<&str>) -> String,
    /// Whether a held prompt stays in the box, where a command could be typed onto it.
    pub stays_in_box: bool,
}

pub struct Held {
    pub words: String,
    pub advice: Advice,
}

pub fn check(visit: &Visit, submission: &Submission) -> Result<Option<Held>> {
    let Some((survey, advice)) = visit.cold_advice(Level::Hold)? else { return Ok(None) };
    let noticed = Instant::now();
    let memory = visit.memory()?;
    if is_exempt(visit, &memory, &survey, submission) {
        return Ok(None);
    }
    if !is_quiet(visit, &memory, &survey) {
        let brief = carry::write_automatic(visit)?;
        if !submission.log_lag.is_zero() {
            std::thread::sleep(submission.log_lag.saturating_sub(noticed.elapsed()));
            if visit.survey()?.is_none_or(|later| is_exempt(visit, &memory, &later, submission)) {
                return Ok(None);
            }
        }
        let words = (submission.words)(&visit.shown(&advice)?, None);
        if begin(visit, &survey, submission, &words)? {
            carry::arm(visit, brief, &survey.session)?;
            if let Err(error) = holds::add(&visit.app.paths, visit.app.now, visit.log.harness, &visit.session, &advice)
            {
                log::warn!("{error:#}");
            }
            store::sweep(&visit.app.paths);
            return Ok(Some(Held { words, advice }));
        }
    }
    Ok(again(visit, &survey, submission, &visit.shown(&advice)?)?.map(|words| Held { words, advice }))
}

/// Records the hold, unless another call has just done so.
fn begin(visit: &Visit, survey: &Survey, submission: &Submission, words: &str) -> Result<bool> {
    visit.remember(|memory| {
        let first = !is_quiet(visit, memory, survey);
        if first {
            memory.hold = Some(LastHold {
                at: visit.app.now,
                after: survey.last_request().to_owned(),
                context: survey.snapshot.context(),
                prompt_digest: digest(submission.text.trim()),
                prompt_bytes: submission.text.trim().len(),
                answers: vec![(digest(submission.id), words.to_owned())],
                chosen: None,
            });
        }
        first
    })
}

/// After a hold: the same id gets the same words, and a command typed onto the draft is caught once.
fn again(visit: &Visit, survey: &Survey, submission: &Submission, shown: &Shown) -> Result<Option<String>> {
    visit.remember(|memory| {
        let hold = memory.hold.as_mut().filter(|hold| hold.after == survey.last_request())?;
        let id = digest(submission.id);
        if let Some((_, words)) = hold.answers.iter().find(|(held, _)| !submission.id.is_empty() && *held == id) {
            return Some(words.clone());
        }
        let catches = submission.stays_in_box && hold.chosen.is_none() && hold.answers.len() == 1;
        let words = (submission.words)(shown, Some(command_on_end(hold, submission.text).filter(|_| catches)?));
        hold.answers.push((id, words.clone()));
        Some(words)
    })
}

fn command_on_end(hold: &LastHold, text: &str) -> Option<&'static str> {
    let text = text.trim();
    let added = text.split_at_checked(hold.prompt_bytes).filter(|(draft, _)| digest(draft) == hold.prompt_digest);
    match added.map(|(_, added)| added.split_whitespace().next()) {
        Some(first) => {
            ["/clear", "/compact", "/handoff", "/advise"].into_iter().find(|&command| first == Some(command))
        }
        None => ["/clear", "/compact"].into_iter().find(|command| text.ends_with(command)),
    }
}

fn is_exempt(visit: &Visit, memory: &Memory, survey: &Survey, submission: &Submission) -> bool {
    let is_running =
        |it: &Compacting| it.after == survey.last_request() && elapsed(it.since, visit.app.now) < LONGEST_COMPACTION;
    let since_last_request = survey.session.events.iter().rev().take_while(|event| event.work().is_none());
    let mut queued = since_last_request
        .filter_map(|event| if let EventKind::Queued(text) = &event.kind { Some(text) } else { None });
    queued.any(|queued| queued.body.trim() == submission.text.trim())
        || memory.expects_unattended(submission.text)
        || memory.compacting.as_ref().is_some_and(is_running)
        || (submission.is_unattended)(&survey.session)
}

fn is_quiet(visit: &Visit, memory: &Memory, survey: &Survey) -> bool {
    memory.hold.as_ref().filter(|hold| elapsed(hold.at, visit.app.now) < RESPITE).is_some_and(|hold| {
        let carried_on = matches!(hold.chosen, None | Some(Action::Continue));
        hold.after == survey.last_request() || (carried_on && survey.snapshot.context() < hold.context.times(REGROWTH))
    })
}

/// Records what the person did about a hold that is still open.
pub fn settle(visit: &Visit, session: &str, chosen: Action) -> Result<bool> {
    let open = store::sessions::update(&visit.app.paths, visit.log.harness, session, |memory| {
        memory.hold.as_mut().filter(|hold| hold.chosen.is_none()).map(|hold| hold.chosen = Some(chosen)).is_some()
    })?;
    if open {
        holds::settle(&visit.app.paths, session, chosen)?;
    }
    Ok(open)
}

/// Remembers prompts that will arrive with nobody at the keyboard, such as scheduled ones.
pub fn expect_unattended<'a>(visit: &Visit, prompts: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut digests: Vec<String> = prompts.into_iter().map(|prompt| digest(prompt.trim())).collect();
    if !digests.is_empty() {
        visit.remember(|memory| {
            memory.unattended.retain(|known| !digests.contains(known));
            digests.append(&mut memory.unattended);
            digests.truncate(MOST_UNATTENDED);
            memory.unattended = digests;
        })?;
    }
    Ok(())
}
