//! Telling which session a `/clear` ended, where terminals have no id.
//!
//! Each brief waits under its own session, and the folder lists the sessions that have been in use since. A brief
//! loads only if no other session can have been the cleared one, or if the first prompt is the one that was held.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::Action;
use rewarm_session::{Detail, Wanted};

use super::{context::HookContext, pending_brief, pickup, protocol::Effect};
use crate::{
    files::digest,
    locate,
    show::{printable, wrapped},
    store::{briefs::StoredBrief, sessions, terminals::Handoff},
};

/// Codex reports no end of a session that was cleared, so one that is unused for this long is taken to be closed.
const LONGEST_IDLE: Duration = Duration::from_hours(24);

/// A brief that waits for a `/clear` in this folder, and the name that it waits under.
struct Candidate {
    terminal: String,
    handoff: Handoff,
}

/// The briefs that other sessions in this folder have waiting.
#[derive(Default)]
struct OthersBriefs {
    /// Those that began to wait before this session was opened.
    candidates: Vec<Candidate>,
    /// One began to wait since. It is not for this session, but the folder must go on listing it.
    has_later: bool,
}

pub fn on_clear(context: &HookContext) -> Result<Vec<Effect>> {
    let in_use = context.terminal_state(&context.folder_name())?.sessions;
    match &others_briefs(context, &in_use)?.candidates[..] {
        [] => Ok(vec![]),
        [only] if in_use.len() <= 1 && !had_company(context, &only.handoff) => {
            pending_brief::on_clear_of(context, &only.terminal)
        }
        several => {
            context.remember(|state| state.cleared_unknown = true)?;
            let opening = "rewarm cannot tell which session this /clear ended, so it loads a brief only for a prompt \
                           that it held.";
            Ok(vec![Effect::Notify { text: listing(context, opening, several) }])
        }
    }
}

/// From now on a `/clear` in this folder may be this session's.
pub fn on_start(context: &HookContext) -> Result<()> {
    let folder = context.folder_name();
    if !context.terminal_state(&folder)?.sessions.is_empty() && context.is_attended() {
        context.lock()?.terminal(&folder, |state| state.sessions.insert(context.session.clone()))?;
    }
    Ok(())
}

/// Gives effects only for the first prompt after a `/clear` that could not be placed.
pub fn on_prompt(context: &HookContext, text: &str) -> Result<Vec<Effect>> {
    let folder = context.folder_name();
    let in_use = context.terminal_state(&folder)?.sessions;
    if in_use.is_empty() || !context.is_attended() {
        return Ok(vec![]);
    }
    let OthersBriefs { candidates: waiting, has_later } = others_briefs(context, &in_use)?;
    let was_held_there = |candidate: &&Candidate| {
        let state = sessions::read(&context.app.paths, context.log.harness, &candidate.handoff.session);
        state.is_ok_and(|state| state.hold.is_some_and(|hold| hold.prompt_digest == digest(text.trim())))
    };
    let resent: Vec<&Candidate> = waiting.iter().filter(was_held_there).collect();
    let was_cleared = context.remember(|state| std::mem::take(&mut state.cleared_unknown))?;
    let has_brief = context.terminal_state(context.terminal())?.for_prompt.is_some();
    match resent[..] {
        [one] if was_cleared && !has_brief => return pending_brief::on_clear_of(context, &one.terminal),
        _ if was_cleared && !has_brief && !waiting.is_empty() => {
            let opening = "rewarm: nothing was sent. If you meant to hand off, pick the brief first. Up, Enter sends \
                           the prompt as it is.";
            return Ok(vec![Effect::Block { text: listing(context, opening, &waiting) }]);
        }
        [one] if context.glance()?.is_none_or(|tail| tail.session.last_request().is_empty()) => {
            let locked = context.lock()?;
            locked.settle(&one.handoff.session, Action::Fresh)?;
            locked.terminal(&one.terminal, std::mem::take)?;
        }
        _ => context.lock()?.terminal(&folder, |state| match waiting.is_empty() && !has_later {
            true => state.sessions.clear(),
            false => _ = state.sessions.insert(context.session.clone()),
        })?,
    }
    Ok(vec![])
}

fn others_briefs<'a>(context: &HookContext, in_use: impl IntoIterator<Item = &'a String>) -> Result<OthersBriefs> {
    let is_later =
        |at: Timestamp| opened(&context.session).is_some_and(|opened| (opened..Timestamp::now()).contains(&at));
    let mut found = OthersBriefs::default();
    // Release 0.1.0 kept a brief under the folder itself.
    for terminal in in_use.into_iter().cloned().chain([context.folder_name()]) {
        let waiting = context.terminal_state(&terminal)?.for_clear;
        let Some(handoff) = waiting.filter(|it| it.session != context.session) else { continue };
        if is_later(handoff.at) {
            found.has_later = true;
        } else if !pending_brief::has_carried_on(&handoff) {
            found.candidates.push(Candidate { terminal, handoff });
        }
    }
    Ok(found)
}

/// Whether a person used another session in this folder while that one ran, and has not closed it. A hold can wait
/// unseen, so for its brief a terminal that has been idle since the day before counts too.
fn had_company(context: &HookContext, handoff: &Handoff) -> bool {
    let began = handoff.log.head(Detail::Counts).ok().and_then(|head| Some(head.events.first()?.at));
    let began = began.and_then(|at| if handoff.is_asked() { Some(at) } else { at.checked_sub(LONGEST_IDLE).ok() });
    let others = locate::sessions(context.app, Some(context.log.harness), Wanted::In(&context.folder));
    others.iter().filter(|other| ![&handoff.session, &context.session].contains(&&other.id)).any(|other| {
        let ended = sessions::read(&context.app.paths, context.log.harness, &other.id).ok().and_then(|it| it.ended);
        locate::attended_at(&other.log).is_some_and(|used| Some(used) > began.max(ended))
    })
}

fn listing(context: &HookContext, opening: &str, candidates: &[Candidate]) -> String {
    let entry = |Candidate { handoff, .. }: &Candidate| {
        let brief = pending_brief::brief_of(context, handoff).and_then(|path| StoredBrief::read(&path));
        let goal = brief.map(|brief| pickup::describe(context.app, &brief)).unwrap_or_default();
        format!("\n{goal}\n  {}pickup {}", context.can.sigil, printable(&handoff.session))
    };
    wrapped(opening) + &candidates.iter().map(entry).collect::<String>()
}

/// The time in a version 7 UUID, which starts with it in milliseconds.
fn opened(session: &str) -> Option<Timestamp> {
    let digits = session.get(..15)?.strip_suffix("-7")?.replace('-', "");
    Timestamp::from_millisecond(i64::from_str_radix(&digits, 16).ok()?).ok()
}
