//! Codex's hook protocol.
//!
//! Its hooks are children of a server that all terminals share, and nothing ties a cleared session to the one before
//! it. So a brief waits for `/clear` under the session's folder, and any other prompt in that folder cancels it.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Action, Level, Way};
use rewarm_session::{Harness, Log, Lossy, Session};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use crate::install::codex::skills;
use crate::{
    adapters::supply,
    app::App,
    hook::{self, Visit, carry, gate, note, slash::Slash},
    store::terminals::{self, Handoff},
};

/// The history of a new session has only the text of earlier prompts.
const IMAGES: &str = "\n\nAfter /clear or /new, attach the prompt's images again before Enter.";

#[derive(Deserialize)]
struct Payload {
    hook_event_name: Option<String>,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<Lossy>,
    agent_id: Option<IgnoredAny>,
    source: Option<String>,
    prompt: Option<Lossy>,
    turn_id: Option<String>,
}

pub fn answer(app: &App, event: &str) -> Result<Option<String>> {
    let payload: Payload = hook::parse(event)?;
    let (Some(session), None) = (payload.session_id, payload.agent_id) else { return Ok(None) };
    let folder = payload.cwd.map(|cwd| cwd.0).unwrap_or_default();
    let visit = Visit {
        app,
        log: Log::new(Harness::Codex, payload.transcript_path.unwrap_or_default()),
        session,
        folder: folder.clone().into(),
        terminal: folder,
        model: None,
        window: None,
    };
    let answer = match payload.hook_event_name.as_deref().unwrap_or_default() {
        "UserPromptSubmit" => {
            on_prompt(&visit, &payload.prompt.map(|it| it.0).unwrap_or_default(), &payload.turn_id.unwrap_or_default())?
        }
        "SessionStart" => on_start(&visit, payload.source.as_deref().unwrap_or_default())?,
        "Stop" if is_attended(&visit)? => note::after_reply(&visit)?.map(notice),
        "PreCompact" => carry::before_compaction(&visit).map(|()| None)?,
        "SessionEnd" => carry::on_end(&visit).map(|()| None)?,
        _ => None,
    };
    Ok(answer.map(|answer| answer.to_string()))
}

/// The payload does not tell `codex exec` from a person, but the turn's first line does.
fn is_attended(visit: &Visit) -> Result<bool> {
    Ok(visit.glance()?.is_some_and(|glance| !glance.session.unattended))
}

/// The brief that `$pickup` chose is for the same session, so it need not wait under the folder.
fn in_session<'a>(visit: &Visit<'a>) -> Visit<'a> {
    Visit { terminal: visit.session.clone(), ..visit.clone() }
}

fn waiting(visit: &Visit) -> Result<Option<Handoff>> {
    Ok(terminals::read(&visit.app.paths, Harness::Codex, &visit.terminal)?.for_clear)
}

fn on_prompt(visit: &Visit, prompt: &str, turn: &str) -> Result<Option<Value>> {
    if let Some((command, words)) = command(&visit.app.paths, &visit.folder, prompt)
        && is_attended(visit)?
    {
        let place = if matches!(command, Slash::Pickup) { &in_session(visit) } else { visit };
        return Ok(Some(block(&command.answer(place, words))));
    }
    let submission = gate::Submission {
        text: prompt,
        id: turn,
        log_lag: Duration::ZERO,
        is_unattended: &|session: &Session| session.unattended || steers(session, turn),
        words: &|shown, _| shown.hold(&held_keys) + if prompt.contains("[Image #") { IMAGES } else { "" },
        stays_in_box: false,
    };
    if let Some(held) = gate::check(visit, &submission)? {
        return Ok(Some(block(&held.words)));
    }
    if waiting(visit)?.is_some() && is_attended(visit)? {
        carry::on_prompt_sent(visit)?;
    }
    Ok(carry::on_prompt_sent(&in_session(visit))?.map(|loaded| {
        supply("UserPromptSubmit", &loaded.text, Some(format!("rewarm sent the brief in {} along.", loaded.place)))
    }))
}

/// A prompt typed during a turn carries that turn's id. One with another id follows a turn whose end was never logged.
fn steers(session: &Session, turn: &str) -> bool {
    session.under_way && (turn.is_empty() || session.turn.as_deref().is_none_or(|running| running == turn))
}

/// A held prompt is left in the history, which `/compact` enters and the other two do not. `/new` may ask where to run.
fn held_keys(way: Way) -> Option<&'static str> {
    match way {
        Way::Continue => Some("Up, Enter"),
        Way::Compact => Some("/compact, Up, Up, Enter"),
        Way::Handoff => Some("/clear, Up, Enter"),
        Way::Fresh => Some("/new, Enter, Up, Enter"),
        Way::CompactWithBrief => None,
    }
}

/// Codex reports the start of a session only with its first prompt.
fn on_start(visit: &Visit, source: &str) -> Result<Option<Value>> {
    Ok(match (source, waiting(visit)?) {
        ("compact", _) => carry::after_compaction(visit)?.map(|reminder| supply("SessionStart", &reminder, None)),
        // This terminal was cleared before the brief was written, so the brief is another's.
        ("clear", Some(handoff))
            if opened(&visit.session).is_some_and(|at| (at..Timestamp::now()).contains(&handoff.at)) =>
        {
            None
        }
        ("clear", Some(_)) => carry::on_clear(visit)?.map(|loaded| {
            supply("SessionStart", &loaded.text, Some(format!("rewarm loaded the brief in {}", loaded.place)))
        }),
        ("startup", Some(handoff)) if is_attended(visit)? => {
            carry::forget(visit)?;
            gate::settle(visit, &handoff.session, Action::Fresh).map(|_| None)?
        }
        // Where prompts are held, the hold follows at once and says more.
        ("resume", _) if visit.app.loudest()? == Level::Note && is_attended(visit)? => {
            note::on_resume(visit)?.map(notice)
        }
        _ => None,
    })
}

/// A session's id is a version 7 UUID, which starts with the time in milliseconds.
fn opened(session: &str) -> Option<Timestamp> {
    let digits = session.get(..15)?.strip_suffix("-7")?.replace('-', "");
    Timestamp::from_millisecond(i64::from_str_radix(&digits, 16).ok()?).ok()
}

fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

fn notice(line: String) -> Value {
    json!({"systemMessage": line})
}

/// The command that a prompt starts with, and the words after it. `$rewarm:advise` is always rewarm's.
fn command<'a>(paths: &crate::paths::Paths, project: &std::path::Path, prompt: &'a str) -> Option<(Slash, &'a str)> {
    let prompt = prompt.trim().strip_prefix('$')?;
    let (name, words) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let command = match name.strip_prefix("rewarm:") {
        Some(name) => Slash::named(name),
        None => Slash::named(name).filter(|_| !skills::is_taken(paths, Some(project), name)),
    };
    Some((command?, words))
}
