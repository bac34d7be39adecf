//! Claude Code's hook protocol.

use std::{env, path::PathBuf, time::Duration};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::{EventKind, Harness, Log, Lossy, Session, Tokens};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use crate::{
    adapters::supply,
    app::App,
    hook::{
        self, Visit,
        bridge::{self, Reply},
        carry, gate, note,
        slash::Slash,
    },
    paths::variable,
    show::{advice::Shown, wrapped},
};

/// Rows reach the log about 100 ms late, and only they tell a scheduled prompt from a typed one.
const LOG_LAG: Duration = Duration::from_millis(150);

#[derive(Deserialize)]
struct Payload {
    hook_event_name: Option<String>,
    /// Set by the mod, which speaks the bridge's protocol.
    event: Option<IgnoredAny>,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<Lossy>,
    agent_id: Option<IgnoredAny>,
    source: Option<String>,
    prompt: Option<Lossy>,
    prompt_id: Option<String>,
    command_name: Option<String>,
    command_args: Option<Lossy>,
    context_window: Option<Window>,
    session_crons: Option<Vec<Cron>>,
}

#[derive(Deserialize)]
struct Window {
    context_window_size: Option<Tokens>,
}

#[derive(Deserialize)]
struct Cron {
    prompt: Option<Lossy>,
}

fn text(field: &Option<Lossy>) -> &str {
    field.as_ref().map_or("", |text| &text.0)
}

/// The process stays the same across `/clear`.
fn terminal() -> Option<String> {
    variable("CLAUDE_PID")
}

fn is_headless() -> bool {
    env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|attended| attended == "0")
        || env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entrypoint| entrypoint == "sdk-cli")
}

/// Desktop and VS Code do not show why a prompt was blocked.
fn can_hold() -> bool {
    env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entrypoint| entrypoint == "cli") && !is_headless()
}

pub fn answer(app: &App, event: &str) -> Result<Option<String>> {
    let payload: Payload = hook::parse(event)?;
    if payload.event.is_some() {
        return answer_mod(app, hook::parse(event)?)?.to_json();
    }
    let (Some(session), None) = (payload.session_id.clone(), payload.agent_id) else { return Ok(None) };
    let visit = Visit {
        app,
        log: Log::new(Harness::ClaudeCode, payload.transcript_path.clone().unwrap_or_default()),
        folder: text(&payload.cwd).into(),
        terminal: terminal().unwrap_or_else(|| session.clone()),
        session,
        model: None,
        window: payload.context_window.as_ref().and_then(|window| window.context_window_size),
    };
    let answer = match payload.hook_event_name.as_deref().unwrap_or_default() {
        "UserPromptSubmit" => on_prompt(&visit, &payload)?,
        "UserPromptExpansion" => {
            let own = payload.command_name.as_deref().and_then(|name| Slash::named(name.strip_prefix("rewarm:")?));
            own.map(|command| block("UserPromptExpansion", &command.answer(&visit, text(&payload.command_args)), true))
        }
        "Stop" if !is_headless() => {
            gate::expect_unattended(&visit, payload.session_crons.iter().flatten().map(|cron| text(&cron.prompt)))?;
            note::after_reply(&visit)?.map(|line| json!({"systemMessage": line}))
        }
        "SessionStart" => on_start(&visit, payload.source.as_deref().unwrap_or_default())?,
        "PreCompact" => carry::before_compaction(&visit).map(|()| None)?,
        "SessionEnd" => carry::on_end(&visit).map(|()| None)?,
        _ => None,
    };
    Ok(answer.map(|answer| answer.to_string()))
}

/// The command hooks still fire beside the mod, and they are what loads a brief.
fn answer_mod(app: &App, call: bridge::Call) -> Result<Reply> {
    let mut visit = call.visit(app, Harness::ClaudeCode);
    visit.log.session = None;
    visit.terminal = terminal().unwrap_or(visit.terminal);
    match call.event {
        bridge::Event::Prompt if can_hold() && app.config()?.picker => call.menu(&visit),
        bridge::Event::Prompt => Ok(Reply::default()),
        bridge::Event::Chose => call.record_choice(&visit).map(|_| Reply::default()),
        _ => call.answer(&visit),
    }
}

fn on_prompt(visit: &Visit, payload: &Payload) -> Result<Option<Value>> {
    let (prompt, id) = (text(&payload.prompt), payload.prompt_id.as_deref().unwrap_or_default());
    let command = prompt.trim_start().strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    let is_ours = command.is_some_and(|name| Slash::named(name.trim_start_matches("rewarm:")).is_some());
    let is_injected = ["<task-notification>", "<teammate-message", "<channel "]
        .iter()
        .any(|tag| prompt.trim_start().starts_with(tag));
    if is_ours || is_injected || payload.source.as_ref().is_some_and(|source| source != "user") {
        return Ok(None);
    }
    let draft = match (prompt.starts_with('/'), env::var_os("REWARM_MOD")) {
        (false, _) => Draft::Prompt,
        (true, Some(_)) => Draft::CommandInBox,
        (true, None) => Draft::CommandInHistory,
    };
    let stays_in_box = draft != Draft::CommandInHistory;
    let submission = gate::Submission {
        text: prompt,
        id,
        log_lag: LOG_LAG,
        is_unattended: &|session| {
            if id.is_empty() { ends_in_a_call(session) } else { session.turn.as_deref() == Some(id) }
        },
        words: &|shown, typed_on| hold_words(shown, typed_on, draft),
        stays_in_box,
    };
    if can_hold()
        && let Some(held) = gate::check(visit, &submission)?
    {
        return Ok(Some(block("UserPromptSubmit", &held.words, stays_in_box)));
    }
    if carry::is_waiting_for_the_person(visit, prompt)? {
        return Ok(None);
    }
    Ok(carry::on_prompt_sent(visit)?.map(|loaded| {
        supply("UserPromptSubmit", &loaded.text, Some(format!("rewarm sent the brief in {} along.", loaded.place)))
    }))
}

/// The only sign of a running turn in a version that gives prompts no id.
fn ends_in_a_call(session: &Session) -> bool {
    let is_step = |kind: &&EventKind| {
        matches!(
            kind,
            EventKind::Call(_)
                | EventKind::ToolResult(_)
                | EventKind::Reply(_)
                | EventKind::Interrupted
                | EventKind::Restarted
        )
    };
    matches!(session.events.iter().map(|event| &event.kind).rfind(is_step), Some(EventKind::Call(_)))
}

/// What becomes of held text, on which its keys depend.
#[derive(Clone, Copy, PartialEq)]
pub enum Draft {
    /// It stays in the box. Put aside with Ctrl+S, it comes back by itself after the next command.
    Prompt,
    /// A slash command stays in the box where a mod is loaded, but comes back only with a second Ctrl+S.
    CommandInBox,
    CommandInHistory,
}

pub fn hold_words(shown: &Shown, typed_on: Option<&str>, draft: Draft) -> String {
    let keys = |way| {
        Some(match (draft, way) {
            (_, Way::CompactWithBrief) => return None,
            (Draft::Prompt | Draft::CommandInBox, Way::Continue) => "Enter",
            (Draft::Prompt, Way::Compact) => "Ctrl+S, /compact, Enter",
            (Draft::Prompt, Way::Handoff) => "Ctrl+S, /clear, Enter",
            (Draft::Prompt, Way::Fresh) => "Ctrl+S, /clear, Ctrl+S, /clear, Enter",
            (Draft::CommandInBox, Way::Compact) => "Ctrl+S, /compact, Ctrl+S, Enter",
            (Draft::CommandInBox, Way::Handoff) => "Ctrl+S, /clear, Ctrl+S, Enter",
            (Draft::CommandInBox, Way::Fresh) => "Ctrl+S, /clear, /clear, Ctrl+S, Enter",
            (Draft::CommandInHistory, Way::Continue) => "Up, Enter",
            (Draft::CommandInHistory, Way::Compact) => "/compact, Up, Up, Enter",
            (Draft::CommandInHistory, Way::Handoff) => "/clear, Up, Up, Enter",
            (Draft::CommandInHistory, Way::Fresh) => "/clear, /clear, Up, Up, Up, Enter",
        })
    };
    match typed_on {
        None => shown.hold(&keys),
        Some(command) => {
            let opening = format!(
                "rewarm held this prompt again; nothing was sent. {command} was typed onto the end of your draft, \
                 where it is only text. Delete it, then put the draft aside with Ctrl+S:"
            );
            format!("{}\n\n{}", wrapped(&opening), shown.table(&keys))
        }
    }
}

fn on_start(visit: &Visit, source: &str) -> Result<Option<Value>> {
    Ok(match source {
        "clear" => carry::on_clear(visit)?.map(|loaded| {
            let notice = format!(
                "rewarm loaded the brief in {}\nTo undo: /clear again, or /rewind and choose \"previous session\".",
                loaded.place
            );
            supply("SessionStart", &loaded.text, Some(notice))
        }),
        "compact" => carry::after_compaction(visit)?.map(|reminder| supply("SessionStart", &reminder, None)),
        _ => {
            carry::forget(visit)?;
            let line = if source == "resume" && !is_headless() { note::on_resume(visit)? } else { None };
            line.map(|line| json!({"systemMessage": line}))
        }
    })
}

fn block(event: &str, reason: &str, hide_prompt: bool) -> Value {
    json!({
        "decision": "block",
        "reason": reason,
        "hookSpecificOutput": {"hookEventName": event, "suppressOriginalPrompt": hide_prompt},
    })
}
