//! Carrying a brief over a reset: when one starts to wait, and the few moments at which it loads by itself.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Action, elapsed};
use rewarm_session::{Detail, EventKind, Log, Prompt, Session, TailExtent};

use super::{
    capabilities::{Attendance, HoldStyle},
    context::HookContext,
    delivery::Delivery,
    protocol::Effect,
};
use crate::{
    app::is_switched_off,
    briefing::Briefing,
    git,
    show::{printable, wrapped},
    store::{
        self, Locked,
        briefs::{self, StoredBrief},
        resets::{By, Reset},
        terminals::{Handoff, TerminalState},
    },
};

/// A `/clear` that comes this long after a hold may have nothing to do with it.
const LONGEST_WAIT_AFTER_HOLD: Duration = Duration::from_hours(24);

pub fn write_automatic(context: &HookContext, log: &Log) -> Result<PathBuf> {
    let mut briefing = Briefing::write(context.app, log, None)?;
    briefing.origin.unattended = !context.is_attended() && (briefing.origin.unattended || !briefing.session.unattended);
    briefs::save_automatic(&context.app.paths, &briefing.origin, &briefing.brief.text)
}

/// Makes the next `/clear` in this terminal load `brief`.
pub fn arm(context: &HookContext, locked: &Locked, brief: PathBuf, session: &Session) -> Result<()> {
    // After a rewind the file still ends in the abandoned turn, which must not count as new work.
    let last_move = last_move(session).max(context.log.leaf.as_ref().and_then(|_| last_move_in_file(&context.log)));
    let (at, log, session) = (context.app.now, context.log.clone(), context.session.clone());
    let new = Handoff { at, brief, log, session, last_move };
    if context.terminal.is_none() {
        locked.terminal(&context.folder_name(), |state| state.sessions.insert(context.session.clone()))?;
    }
    locked.terminal(context.terminal(), |state| {
        // One that the person has just asked for, perhaps with a focus, is not displaced by a hold's.
        let is_better = |old: &Handoff| old.is_asked() && old.session == new.session && old.last_move == last_move;
        if new.is_asked() || !state.for_clear.as_ref().is_some_and(is_better) {
            state.for_clear = Some(new);
        }
    })
}

/// When the person last typed a prompt, or the session was last compacted.
fn last_move(session: &Session) -> Option<Timestamp> {
    let is_move =
        |kind: &EventKind| matches!(kind, EventKind::Prompt(Prompt { typed: true, .. }) | EventKind::Compaction(_));
    TailExtent::RECENT.cut(&session.events).iter().rfind(|event| is_move(&event.kind)).map(|event| event.at)
}

fn last_move_in_file(log: &Log) -> Option<Timestamp> {
    last_move(&Log { leaf: None, ..log.clone() }.tail(TailExtent::RECENT, Detail::Words).ok()?)
}

pub fn has_carried_on(handoff: &Handoff) -> bool {
    last_move_in_file(&handoff.log) > handoff.last_move
}

/// The handoff's brief. An automatic one is written now, unless the stored one knows of the log's last request.
pub fn brief_of(context: &HookContext, handoff: &Handoff) -> Result<PathBuf> {
    let stored = StoredBrief::read(&handoff.brief).ok().and_then(|brief| brief.origin);
    let is_behind = |active: Timestamp| {
        let tail = handoff.log.tail(TailExtent::LAST_USAGE, Detail::Counts);
        tail.is_ok_and(|tail| tail.requests().any(|(ended, _)| ended > active))
    };
    match handoff.is_asked() || stored.is_some_and(|origin| !is_behind(origin.active)) {
        true => Ok(handoff.brief.clone()),
        false => write_automatic(context, &handoff.log),
    }
}

/// The brief of this session, which may be one that the person asked for.
pub fn own_brief(context: &HookContext) -> Result<PathBuf> {
    match context.terminal_state(context.terminal())?.for_clear {
        Some(handoff) if handoff.session == context.session && handoff.is_asked() => Ok(handoff.brief),
        _ => write_automatic(context, &context.log),
    }
}

/// A prompt goes through. If the brief that should go with it cannot be had, the prompt is given back, once.
pub fn on_prompt(context: &HookContext, text: &str) -> Result<Vec<Effect>> {
    let state = context.terminal_state(context.terminal())?;
    if state == TerminalState::default() || context.session_state()?.expects_unattended(text) {
        return Ok(vec![]);
    }
    let due = match context.can.hold {
        // The prompt may still be held, so the next `/clear` keeps its brief.
        HoldStyle::Later => context.lock()?.terminal(context.terminal(), |state| TerminalState {
            for_prompt: state.for_prompt.take(),
            handed_off: state.handed_off.take(),
            ..TerminalState::default()
        })?,
        _ => take_all(context, Action::Continue)?,
    };
    Ok(go_with_prompt(context, due))
}

/// The person chose to send a held prompt as it is.
pub fn carry_on(context: &HookContext) -> Result<Vec<Effect>> {
    Ok(go_with_prompt(context, take_all(context, Action::Continue)?))
}

fn go_with_prompt(context: &HookContext, due: TerminalState) -> Vec<Effect> {
    deliver(context, due).map_or_else(|error| vec![undelivered(context, &error)], Delivery::effects)
}

/// The person has `chosen` a reset, so no `/clear` loads anything now. Gives what waited for their prompt.
pub fn move_on(context: &HookContext, chosen: Action) -> Result<Delivery> {
    deliver(context, take_all(context, chosen)?)
}

fn take_all(context: &HookContext, chosen: Action) -> Result<TerminalState> {
    let locked = context.lock()?;
    locked.settle(&context.session, chosen)?;
    locked.terminal(context.terminal(), std::mem::take)
}

fn deliver(context: &HookContext, due: TerminalState) -> Result<Delivery> {
    let handed_off = due.handed_off.map(|handoff| brief_of(context, &handoff)).transpose()?;
    let mut paths = handed_off.into_iter().chain(due.for_prompt.map(|pickup| pickup.brief));
    paths.try_fold(Delivery::default(), |all, path| Ok(all.and(Delivery::of(context, &path)?)))
}

fn undelivered(context: &HookContext, error: &anyhow::Error) -> Effect {
    log::error!("{error:#}");
    let text = format!(
        "rewarm: nothing was sent, because the brief could not be loaded: {}. {}pickup tries again. Sent as it is, \
         the prompt goes without a brief.",
        printable(&format!("{error:#}")),
        context.can.sigil
    );
    let text = wrapped(&text);
    if matches!(context.can.hold, HoldStyle::Never) { Effect::Notify { text } } else { Effect::Block { text } }
}

pub fn on_clear(context: &HookContext) -> Result<Vec<Effect>> {
    on_clear_of(context, context.terminal())
}

/// This session replaces the one that was in `terminal`, and gets the brief that waited there.
pub fn on_clear_of(context: &HookContext, terminal: &str) -> Result<Vec<Effect>> {
    if context.terminal_state(terminal)? == TerminalState::default() {
        return Ok(vec![]);
    }
    let locked = context.lock()?;
    let (waiting, undone) = locked.terminal(terminal, |state| {
        state.handed_off = None;
        (state.for_clear.take(), state.just_handed_off.take())
    })?;
    undone.map(|session| locked.revise_hold(&session, Action::Fresh)).transpose()?;
    let Some(handoff) = waiting.filter(|handoff| !has_carried_on(handoff)) else { return Ok(vec![]) };
    if !handoff.is_asked() && elapsed(handoff.at, context.app.now) > LONGEST_WAIT_AFTER_HOLD {
        let text =
            format!("rewarm loaded no brief, as the hold was over a day ago. {}pickup loads it.", context.can.sigil);
        return Ok(vec![Effect::Notify { text }]);
    }
    let was_held = locked.settle(&handoff.session, Action::Handoff)?;
    let (session, next_session) = (handoff.session.clone(), Some(context.session.clone()).filter(|id| !id.is_empty()));
    locked.add_reset(Reset { session, next_session, ..context.reset(Action::Handoff, By::Person) });
    // Until it is delivered it waits for the first prompt, so that a failure here loses nothing.
    locked.terminal(context.terminal(), |state| {
        (state.handed_off, state.just_handed_off) = (Some(handoff.clone()), was_held.then(|| handoff.session.clone()));
    })?;
    drop(locked);
    let brief = brief_of(context, &handoff)?;
    if context.can.supplies_at_prompt {
        let place = context.app.paths.show(&brief);
        let text =
            format!("rewarm loaded the brief in {place}\nIt goes with your next prompt.{}", context.can.undo_hint);
        return Ok(vec![Effect::Notify { text }]);
    }
    let delivery = Delivery::of(context, &brief)?.with_hint(context.can.undo_hint);
    context.lock()?.terminal(context.terminal(), |state| state.handed_off = None)?;
    Ok(delivery.effects())
}

/// The session that this prompt starts gets what a `/clear` would load, or what `/pickup` chose.
pub fn on_first_prompt(context: &HookContext) -> Result<Vec<Effect>> {
    let state = context.terminal_state(context.terminal())?;
    let mut effects = Vec::new();
    if state.for_prompt.is_none() {
        let mut deferring = context.clone();
        deferring.can.supplies_at_prompt = true;
        // An error leaves the brief waiting, and comes again below.
        effects = on_clear(&deferring).unwrap_or_default();
    }
    let due = context.terminal_state(context.terminal())?;
    if due.handed_off.is_none() && due.for_prompt.is_none() {
        return Ok(effects);
    }
    let due = context.lock()?.terminal(context.terminal(), std::mem::take)?;
    Ok(vec![deliver(context, due).map_or_else(|error| undelivered(context, &error), Delivery::in_new_session)])
}

/// The terminal has moved to another session in some other way, or its id has been reused.
pub fn forget(context: &HookContext) -> Result<()> {
    if context.terminal.is_some() && context.terminal_state(context.terminal())? != TerminalState::default() {
        context.lock()?.terminal(context.terminal(), std::mem::take)?;
    }
    Ok(())
}

/// A worktree may be gone by the time that its session's brief is written, and with it the link to its repository.
pub fn remember_repository(context: &HookContext) -> Result<()> {
    if let Some(repository) = git::linked_to(&context.folder)
        && context.session_state()?.repository.is_none()
    {
        context.remember(|state| state.repository = Some(repository))?;
    }
    Ok(())
}

/// A session with real work leaves a brief when it ends.
pub fn on_end(context: &HookContext) -> Result<()> {
    if is_switched_off() || context.glance()?.is_none_or(|tail| tail.session.last_request().is_empty()) {
        return Ok(());
    }
    if context.terminal.is_none() {
        context.remember(|state| state.ended = Some(context.app.now))?;
    }
    let waiting = context.terminal_state(context.terminal())?.for_clear;
    if let Some(handoff) = waiting.filter(|it| it.session == context.session && !has_carried_on(it)) {
        return brief_of(context, &handoff).map(drop);
    }
    let mut briefing = Briefing::write(context.app, &context.log, None)?;
    // Where the log tells prompts apart, a headless run that went on with a person's session leaves it theirs.
    briefing.origin.unattended |= context.can.attendance == Attendance::Nobody && !briefing.session.unattended;
    briefing.save_if_real_work(context.app)?;
    store::sweep(&context.app.paths);
    Ok(())
}
