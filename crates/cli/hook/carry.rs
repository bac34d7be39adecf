//! Carrying a brief over a reset: when one is written, and the few moments at which one loads by itself.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Action, elapsed};
use rewarm_session::{Detail, EventKind, Log, Prompt, Session, TailExtent};

use super::{Visit, gate};
use crate::{
    app::is_switched_off,
    briefing::Briefing,
    store::{
        self,
        briefs::{self, StoredBrief},
        holds,
        sessions::Compacting,
        terminals::{self, Handoff},
    },
};

/// A brief that has waited for longer is no longer what the person expects.
const LONGEST_WAIT: Duration = Duration::from_hours(24);

/// A brief on its way to the model.
pub struct Loaded {
    pub text: String,
    /// Where it is, for the person.
    pub place: String,
}

impl Loaded {
    /// As the person left it, but redacted again and within what this harness takes.
    pub fn from(visit: &Visit, path: &Path) -> Result<Loaded> {
        let whole = rewarm_handoff::redact(&StoredBrief::read(path)?.text);
        let text = rewarm_handoff::fit(&whole, rewarm_handoff::LIMIT, visit.adapter().brief_bytes());
        let shortened = if text.trim_end() == whole.trim_end() { "" } else { " (shortened to fit)" };
        Ok(Loaded { text, place: visit.app.paths.show(path) + shortened })
    }
}

pub fn write_automatic(visit: &Visit) -> Result<PathBuf> {
    let briefing = Briefing::write(&visit.log, None)?;
    briefs::save_automatic(&visit.app.paths, &briefing.origin, &briefing.brief.text)
}

/// Makes the next `/clear` in this terminal load `brief`.
pub fn arm(visit: &Visit, brief: PathBuf, session: &Session) -> Result<()> {
    let (last_move, last_request) = (last_move(session), session.last_request().to_owned());
    visit.in_terminal(|waiting| {
        // One that the person has just asked for, perhaps with a focus, is not displaced by a hold's.
        let asked = |old: &Handoff| {
            old.session == visit.session && old.last_move == last_move && !briefs::is_automatic(&old.brief)
        };
        if !(briefs::is_automatic(&brief) && waiting.for_clear.as_ref().is_some_and(asked)) {
            let (log, session) = (visit.log.clone(), visit.session.clone());
            waiting.for_clear = Some(Handoff { at: visit.app.now, brief, log, session, last_move, last_request });
        }
    })
}

fn last_move(session: &Session) -> Option<Timestamp> {
    let is_move =
        |kind: &EventKind| matches!(kind, EventKind::Prompt(Prompt { typed: true, .. }) | EventKind::Compaction(_));
    TailExtent::RECENT.cut(&session.events).iter().rfind(|event| is_move(&event.kind)).map(|event| event.at)
}

/// The person has sent a prompt, so no `/clear` loads anything now. Gives the brief that `/pickup` chose.
pub fn on_prompt_sent(visit: &Visit) -> Result<Option<Loaded>> {
    let waiting = terminals::take(&visit.app.paths, visit.log.harness, &visit.terminal)?;
    if waiting.for_clear.is_some() {
        gate::settle(visit, &visit.session, Action::Continue)?;
    }
    let pickup = waiting.for_prompt.filter(|pickup| elapsed(pickup.at, visit.app.now) < LONGEST_WAIT);
    pickup.map(|pickup| Loaded::from(visit, &pickup.brief)).transpose()
}

/// Whether a prompt that nobody typed would be taken for the person's, and so use up a waiting brief.
pub fn is_waiting_for_the_person(visit: &Visit, prompt: &str) -> Result<bool> {
    let is_waiting = terminals::read(&visit.app.paths, visit.log.harness, &visit.terminal)? != Default::default();
    Ok(is_waiting && visit.memory()?.expects_unattended(prompt))
}

/// Gives the brief that was waiting for this `/clear`, if any.
pub fn on_clear(visit: &Visit) -> Result<Option<Loaded>> {
    let waiting = terminals::take(&visit.app.paths, visit.log.harness, &visit.terminal)?;
    if waiting.for_prompt.is_some() {
        visit.in_terminal(|still| still.for_prompt = waiting.for_prompt)?;
    }
    if let Some(session) = waiting.just_handed_off {
        holds::settle(&visit.app.paths, &session, Action::Fresh)?;
    }
    let Some(handoff) = waiting.for_clear.filter(|it| elapsed(it.at, visit.app.now) < LONGEST_WAIT) else {
        return Ok(None);
    };
    let now_in_log = Log { leaf: None, ..handoff.log }.tail(TailExtent::RECENT, Detail::Words);
    if now_in_log.is_ok_and(|session| last_move(&session) > handoff.last_move) {
        return Ok(None);
    }
    let loaded = Loaded::from(visit, &handoff.brief)?;
    if gate::settle(visit, &handoff.session, Action::Handoff).unwrap_or_default() {
        _ = visit.in_terminal(|waiting| waiting.just_handed_off = Some(handoff.session));
    }
    Ok(Some(loaded))
}

/// The terminal has moved to another session in some other way, or its id has been reused.
pub fn forget(visit: &Visit) -> Result<()> {
    terminals::take(&visit.app.paths, visit.log.harness, &visit.terminal).map(drop)
}

pub fn before_compaction(visit: &Visit) -> Result<()> {
    let Some(glance) = visit.glance()?.filter(|_| !is_switched_off()) else { return Ok(()) };
    gate::settle(visit, &visit.session, Action::Compact)?;
    visit.remember(|memory| {
        memory.compacting = Some(Compacting { since: visit.app.now, after: glance.last_request().to_owned() });
        memory.note = None;
        memory.hold.iter_mut().for_each(|hold| hold.chosen = Some(Action::Compact));
    })?;
    write_automatic(visit).map(drop)
}

/// The standing instructions and working files, which a summary tends to lose.
pub fn after_compaction(visit: &Visit) -> Result<Option<String>> {
    if is_switched_off() || visit.glance()?.is_none() {
        return Ok(None);
    }
    Ok(rewarm_handoff::reminder(&visit.log.conversation(Detail::Words)?))
}

pub fn on_end(visit: &Visit) -> Result<()> {
    let Some(glance) = visit.glance()?.filter(|it| !is_switched_off() && !it.last_request().is_empty()) else {
        return Ok(());
    };
    let waiting = terminals::read(&visit.app.paths, visit.log.harness, &visit.terminal)?.for_clear;
    let waiting = waiting.filter(|handoff| handoff.session == visit.session);
    // A brief that waits for this `/clear` is replaced only if a notification has moved the work on, and never if the
    // person has edited it.
    let is_edited = |brief: &Path| briefs::is_automatic(brief) && StoredBrief::read(brief).is_ok_and(|it| it.is_kept());
    if waiting.as_ref().is_some_and(|it| it.last_request == glance.last_request() || is_edited(&it.brief)) {
        return Ok(());
    }
    let briefing = Briefing::write(&visit.log, None)?;
    if waiting.is_some() || rewarm_handoff::has_real_work(&briefing.session) {
        briefs::save_automatic(&visit.app.paths, &briefing.origin, &briefing.brief.text)?;
    }
    store::sweep(&visit.app.paths);
    Ok(())
}
