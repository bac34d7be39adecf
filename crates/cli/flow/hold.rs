//! Whether a prompt is held: at most once a break, and only where that can be recorded, so that nobody is trapped.

use std::time::Duration;

use anyhow::Result;
use rewarm_economics::{Action, Advice, Level, elapsed};
use rewarm_session::EventKind;

use super::{
    capabilities::{HoldStyle, TextHold},
    choice,
    context::HookContext,
    pending_brief,
    protocol::Effect,
};
use crate::{
    files::digest,
    show::{advice::AdviceText, wrapped},
    store::{
        self, briefs,
        sessions::{Compacting, LastHold, SessionState},
    },
    tail::SessionTail,
};

/// A session in which the person carried on is left alone until it has grown by this factor, or for this long.
const REGROWTH: f64 = 1.25;
const RESPITE: Duration = Duration::from_hours(24);
/// A compaction that the log does not show after this long has failed or was cancelled.
const LONGEST_COMPACTION: Duration = Duration::from_mins(10);
const MOST_EXEMPT: usize = 64;

/// The menu or the block, if the prompt is held.
pub fn check(context: &HookContext, text: &str, id: &str) -> Result<Option<Effect>> {
    let in_text = match &context.can.hold {
        HoldStyle::Never | HoldStyle::Later => return Ok(None),
        HoldStyle::Menu => None,
        HoldStyle::Text(style) => Some(style),
    };
    let Some((tail, advice)) = context.cold_advice(Level::Hold)? else { return Ok(None) };
    let state = context.session_state()?;
    let is_exempt = |tail: &SessionTail| {
        is_not_typed_now(context, &state, tail, text) || in_text.is_some_and(|it| (it.joins_turn)(&tail.session, id))
    };
    if is_exempt(&tail) || !context.is_attended() {
        return Ok(None);
    }
    if let Some(style) = in_text.filter(|style| !style.log_lag.is_zero() && !is_quiet(context, &state, &tail)) {
        std::thread::sleep(style.log_lag);
        if context.glance_again()?.is_none_or(|later| is_exempt(&later)) {
            return Ok(None);
        }
    }
    let wording = context.wording_on_plan(&advice, &tail)?;
    let words = in_text.map_or_else(|| wording.menu_title(), |style| hold_text(&wording, style));
    let first = LastHold {
        at: context.app.now,
        after: tail.session.last_request().to_owned(),
        context: advice.context,
        prompt_digest: digest(text.trim()),
        prompt_bytes: text.trim().len(),
        answers: vec![(digest(id), words.clone())],
        offered_brief: Some(advice.compacts_with_brief()),
        chosen: None,
    };
    Ok(match (begin(context, &tail, &advice, first)?, in_text) {
        (true, None) => Some(choice::menu(&wording, words)),
        (true, Some(_)) => Some(Effect::Block { text: words }),
        (false, None) => None,
        (false, Some(style)) => context.remember(|state| {
            let hold = state.hold.as_mut().filter(|hold| hold.after == tail.session.last_request())?;
            repeat(hold, text, id, &wording, style).map(|text| Effect::Block { text })
        })?,
    })
}

pub fn hold_text(wording: &AdviceText, style: &TextHold) -> String {
    wording.hold(&style.keys) + style.postscript
}

/// Records the hold, unless this break has had one.
fn begin(context: &HookContext, tail: &SessionTail, advice: &Advice, hold: LastHold) -> Result<bool> {
    let locked = context.lock()?;
    if is_quiet(context, &context.session_state()?, tail) {
        return Ok(false);
    }
    // The brief itself is written only once it is needed, so that a hold never waits for one.
    let brief = briefs::automatic_path(&context.app.paths, context.log.harness, &tail.session.id);
    pending_brief::arm(context, &locked, brief, &tail.session)?;
    locked.session(&context.session, |state| state.hold = Some(hold))?;
    _ = locked.add_hold(context.app.now, &context.session, advice).inspect_err(|error| log::warn!("{error:#}"));
    store::sweep(&context.app.paths);
    Ok(true)
}

/// After a hold, the same prompt id gets the same words, and a command typed onto the end of the draft is caught once.
fn repeat(hold: &mut LastHold, text: &str, id: &str, wording: &AdviceText, style: &TextHold) -> Option<String> {
    if let Some((_, words)) = hold.answers.iter().find(|(held, _)| !id.is_empty() && *held == digest(id)) {
        return Some(words.clone());
    }
    let put_aside = style.put_aside.filter(|_| hold.chosen.is_none() && hold.answers.len() == 1)?;
    let opening = format!(
        "rewarm held this prompt again; nothing was sent. {} was typed onto the end of your draft, where it is only \
         text. Delete it, then put the draft aside with {put_aside}:",
        command_on_end(hold, text.trim())?
    );
    let words = format!("{}\n\n{}", wrapped(&opening), wording.table(&style.keys));
    hold.answers.push((digest(id), words.clone()));
    Some(words)
}

fn command_on_end(hold: &LastHold, text: &str) -> Option<&'static str> {
    match text.split_at_checked(hold.prompt_bytes).filter(|(draft, _)| digest(draft) == hold.prompt_digest) {
        Some((_, added)) => {
            let first = added.split_whitespace().next()?;
            ["/clear", "/compact", "/handoff", "/advise"].into_iter().find(|&command| command == first)
        }
        None => ["/clear", "/compact"].into_iter().find(|command| text.ends_with(command)),
    }
}

/// Whether the prompt was scheduled, queued earlier, or typed during a compaction.
fn is_not_typed_now(context: &HookContext, state: &SessionState, tail: &SessionTail, text: &str) -> bool {
    let is_running = |it: &Compacting| {
        it.after == tail.session.last_request() && elapsed(it.since, context.app.now) < LONGEST_COMPACTION
    };
    let mut since_last_request = tail.session.events.iter().rev().take_while(|event| event.work().is_none());
    since_last_request.any(|event| matches!(&event.kind, EventKind::Queued(it) if it.body.trim() == text.trim()))
        || state.expects_unattended(text)
        || state.compacting.as_ref().is_some_and(is_running)
}

fn is_quiet(context: &HookContext, state: &SessionState, tail: &SessionTail) -> bool {
    recent_hold(context, state).is_some_and(|hold| hold.after == tail.last_request())
        || is_left_alone(context, state, tail)
}

/// Whether the person carried on after a hold, which promised them quiet for now.
pub fn is_left_alone(context: &HookContext, state: &SessionState, tail: &SessionTail) -> bool {
    recent_hold(context, state).is_some_and(|hold| {
        let carried_on = hold.chosen.map_or(hold.after != tail.last_request(), |chosen| chosen == Action::Continue);
        carried_on && tail.snapshot.context() < hold.context.times(REGROWTH)
    })
}

fn recent_hold<'a>(context: &HookContext, state: &'a SessionState) -> Option<&'a LastHold> {
    state.hold.as_ref().filter(|hold| elapsed(hold.at, context.app.now) < RESPITE)
}

/// Remembers prompts that will arrive with nobody at the keyboard, such as scheduled ones.
pub fn exempt(context: &HookContext, prompts: &[String]) -> Result<()> {
    if prompts.is_empty() || !context.is_attended() {
        return Ok(());
    }
    let digests: Vec<String> = prompts.iter().map(|prompt| digest(prompt.trim())).collect();
    context.remember(|state| {
        state.unattended.retain(|known| !digests.contains(known));
        state.unattended.splice(..0, digests);
        state.unattended.truncate(MOST_EXEMPT);
    })
}

/// The same for one that is being sent now. It writes nothing unless the prompt could be held.
pub fn exempt_if_cold(context: &HookContext, prompt: &str) -> Result<()> {
    context.cold_advice(Level::Hold)?.map_or(Ok(()), |_| exempt(context, &[prompt.to_owned()]))
}
