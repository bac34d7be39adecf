//! Claude Code: command hooks, and beside them a mod that shows a menu, compacts and can pass on more text.

pub mod status;

use std::time::Duration;

use anyhow::Result;
use rewarm_session::{EventKind, Harness, Session};

use super::{
    Call,
    command_hook::{Payload, text},
    parse, plugin,
};
use crate::{
    app::App,
    flow::{Attendance, Capabilities, Command, Event, HoldStyle, TextHold},
    hosts::is_on,
    paths::variable,
    show::Keys,
};

pub const KEYS: Keys = Keys { handoff: "/handoff, then /clear", fresh: "/clear", ..Keys::USUAL };

/// A held prompt stays in the box. Put aside with Ctrl+S, it comes back by itself after the next command.
pub const HELD_PROMPT: TextHold = TextHold {
    keys: Keys {
        carry_on: "Enter",
        compact: "Ctrl+S, /compact, Enter",
        handoff: "Ctrl+S, /clear, Enter",
        fresh: "Ctrl+S, /clear, Ctrl+S, /clear, Enter",
    },
    postscript: "",
    put_aside: Some("Ctrl+S"),
    // Rows reach the log about 100 ms late.
    log_lag: Duration::from_millis(150),
    joins_turn,
};

/// Where a mod is loaded, a held slash command stays in the box too, but comes back only with a second Ctrl+S.
const HELD_COMMAND_WITH_MOD: TextHold = TextHold {
    keys: Keys {
        carry_on: "Enter",
        compact: "Ctrl+S, /compact, Ctrl+S, Enter",
        handoff: "Ctrl+S, /clear, Ctrl+S, Enter",
        fresh: "Ctrl+S, /clear, /clear, Ctrl+S, Enter",
    },
    ..HELD_PROMPT
};

/// Otherwise it goes into the history.
const HELD_COMMAND: TextHold = TextHold {
    keys: Keys {
        carry_on: "Up, Enter",
        compact: "/compact, Up, Up, Enter",
        handoff: "/clear, Up, Up, Enter",
        fresh: "/clear, /clear, Up, Up, Up, Enter",
    },
    put_aside: None,
    ..HELD_PROMPT
};

/// How prompts start that the harness or another agent wrote.
const INJECTED: [&str; 3] = ["<task-notification>", "<teammate-message", "<channel "];
/// Claude Code cuts a command hook's text at 10,000 characters, and a mod's at 100,000.
const HOOK_CHARS: usize = 9_500;
const MOD_CHARS: usize = 99_000;

pub(super) fn decode<'a>(app: &'a App, json: &str) -> Result<Option<Call<'a>>> {
    let payload: Payload = parse(json)?;
    let call = if payload.hook_event_name.is_some() { of_hook(app, payload) } else { Some(of_mod(app, json)?) };
    Ok(call.map(|mut call| {
        let entrypoint = variable("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
        let context = &mut call.context;
        context.can.keys = KEYS;
        context.terminal = variable("CLAUDE_PID").or(Some(context.session.clone()));
        if entrypoint == "sdk-cli" || variable("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|attended| attended == "0") {
            context.can.attendance = Attendance::Nobody;
        }
        if is_on(variable("DISABLE_COMPACT")) {
            (context.can.takes_summary, context.can.compacts) = (false, false);
        }
        // Desktop and VS Code do not show why a prompt was blocked.
        if entrypoint != "cli" || context.can.attendance == Attendance::Nobody {
            context.can.hold = HoldStyle::Never;
        }
        call
    }))
}

fn of_mod<'a>(app: &'a App, json: &str) -> Result<Call<'a>> {
    let mut call = plugin::decode(app, Harness::ClaudeCode, json)?;
    call.context.can.supply_chars = MOD_CHARS;
    if variable("CLAUDE_CODE_ENTRYPOINT").is_none_or(|entrypoint| entrypoint != "sdk-cli") {
        call.context.can.restore_hint = " · /compact undo brings the history back.";
    }
    if app.config().is_ok_and(|config| !config.picker) {
        call.context.can.hold = HoldStyle::Later;
    }
    Ok(call)
}

fn of_hook(app: &App, payload: Payload) -> Option<Call<'_>> {
    let (prompt, has_mod) = (text(&payload.prompt), variable("REWARM_MOD").is_some());
    let event = match &payload.command_name {
        Some(name) if payload.hook_event_name.as_deref() == Some("UserPromptExpansion") => Event::Command {
            command: Command::named(name.strip_prefix("rewarm:")?)?,
            text: text(&payload.command_args).to_owned(),
        },
        _ => payload.event()?,
    };
    let style = match (&event, prompt.starts_with('/'), has_mod) {
        (Event::Prompt { .. }, ..) if !is_for_the_model(prompt, payload.source.as_deref()) => return None,
        (Event::Prompt { .. }, true, true) => HELD_COMMAND_WITH_MOD,
        (Event::Prompt { .. }, true, false) => HELD_COMMAND,
        _ => HELD_PROMPT,
    };
    let can = Capabilities {
        hold: HoldStyle::Text(style),
        supply_chars: HOOK_CHARS,
        takes_summary: has_mod,
        compacts: false,
        supplies_at_prompt: has_mod,
        undo_hint: "\nTo undo: /clear again, or /rewind and choose \"previous session\".",
        ..Capabilities::PLUGIN
    };
    // The mod names the last row of a conversation that has just been rewound, which the log does not show yet.
    let leaf = variable("REWARM_LEAF").filter(|_| matches!(event, Event::End));
    let mut call = payload.call(app, Harness::ClaudeCode, can, event)?;
    call.context.log.leaf = leaf;
    Some(call)
}

/// False for rewarm's own commands, which come here first, and for what no person typed.
fn is_for_the_model(prompt: &str, source: Option<&str>) -> bool {
    let command = prompt.trim_start().strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    command.is_none_or(|name| Command::named(name.trim_start_matches("rewarm:")).is_none())
        && !INJECTED.iter().any(|tag| prompt.trim_start().starts_with(tag))
        && source.is_none_or(|source| source == "user")
}

/// Such a prompt has the running turn's id. In a version that gives prompts no id, the only sign is an open call.
fn joins_turn(session: &Session, id: &str) -> bool {
    use EventKind::{Call, Interrupted, Reply, Restarted, ToolResult};
    let mut kinds = session.events.iter().map(|event| &event.kind);
    let last_step = kinds.rfind(|kind| matches!(kind, Call(_) | ToolResult(_) | Reply(_) | Interrupted | Restarted));
    if id.is_empty() { matches!(last_step, Some(Call(_))) } else { session.turn.as_deref() == Some(id) }
}
