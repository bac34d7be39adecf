//! Codex: command hooks. They are children of a server that all terminals share, so a terminal has no id.

use std::{path::Path, time::Duration};

use anyhow::Result;
use rewarm_session::{Harness, Session};

use super::{
    Call,
    command_hook::{Payload, text},
    parse,
};
use crate::{
    app::App,
    flow::{Attendance, Capabilities, Command, Event, HoldStyle, TextHold},
    install::codex::{handlers, skills},
    show::Keys,
};

pub const KEYS: Keys = Keys { handoff: "$handoff, then /clear", fresh: "/clear", ..Keys::USUAL };

/// A held prompt goes into the history, as `/compact` does and the other two do not. `/new` may ask where to run.
const HELD_KEYS: Keys = Keys {
    carry_on: "Up, Enter",
    compact: "/compact, Up, Up, Enter",
    handoff: "/clear, Up, Enter",
    fresh: "/new, Enter, Up, Enter",
};

/// The history of a new session has only the text of earlier prompts.
const IMAGES: &str = "\n\nAfter /clear or /new, attach the prompt's images again before Enter.";

pub(super) fn decode<'a>(app: &'a App, json: &str) -> Result<Option<Call<'a>>> {
    let payload: Payload = parse(json)?;
    let prompt = text(&payload.prompt);
    let postscript = if prompt.contains("[Image #") { IMAGES } else { "" };
    let hold = TextHold { keys: HELD_KEYS, postscript, put_aside: None, log_lag: Duration::ZERO, joins_turn };
    let can = Capabilities {
        // The payload does not tell `codex exec` from a person.
        attendance: Attendance::AsLogged,
        hold: HoldStyle::Text(hold),
        keys: KEYS,
        sigil: '$',
        supply_bytes: handlers::context_bytes,
        compacts: false,
        reports_start_late: true,
        ..Capabilities::PLUGIN
    };
    let command = command(app, text(&payload.cwd).as_ref(), prompt);
    let call = payload.event().and_then(|event| payload.call(app, Harness::Codex, can, event));
    Ok(call.map(|call| match command.filter(|_| call.context.is_attended()) {
        Some(event) => Call { event, ..call },
        None => call,
    }))
}

/// The command that a prompt starts with. `$rewarm:advise` is always rewarm's.
fn command(app: &App, project: &Path, prompt: &str) -> Option<Event> {
    let prompt = prompt.trim().strip_prefix('$')?;
    let (name, words) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let command = match name.strip_prefix("rewarm:") {
        Some(name) => Command::named(name),
        None => Command::named(name).filter(|_| !skills::is_taken(&app.paths, Some(project), name)),
    };
    Some(Event::Command {
        command: command.filter(|command| !matches!(command, Command::Compact))?,
        text: words.to_owned(),
    })
}

/// Such a prompt carries the running turn's id. One with another id follows a turn whose end was never logged.
fn joins_turn(session: &Session, turn: &str) -> bool {
    session.under_way && (turn.is_empty() || session.turn.as_deref().is_none_or(|running| running == turn))
}
