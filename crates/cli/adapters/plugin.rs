//! The protocol of rewarm's own plugins, for harnesses that run JavaScript: the flow's events and effects as JSON.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::HostFacts;
use rewarm_session::{Harness, Limit, Log, Tokens};
use serde::Deserialize;
use serde_json::Value;

use super::{Call, parse};
use crate::{
    app::App,
    flow::{Attendance, Capabilities, Effect, HoldStyle, HookContext},
    hosts,
    store::windows::{self, Limits},
};

/// What a plugin says of its session, beside each event.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
struct About {
    session: String,
    cwd: PathBuf,
    /// Left out where the harness has one log for all sessions.
    transcript: Option<PathBuf>,
    /// The row that the live branch ends at.
    leaf: Option<String>,
    model: Option<String>,
    #[cfg_attr(test, ts(as = "Option<u32>"))]
    window: Option<Tokens>,
    /// The harness's process id.
    terminal: Option<String>,
    /// Nobody is at the keyboard.
    unattended: Option<bool>,
    /// False where the plugin cannot show a menu at present.
    menu: Option<bool>,
    /// False in a version of the harness that takes no summary from a plugin.
    takes_summary: Option<bool>,
    listed: Option<Listed>,
    #[cfg_attr(test, ts(type = "readonly { kind: string, percentUsed: number, resetsAt?: string }[]", optional))]
    limits: Option<Vec<Value>>,
}

/// One of Claude Code's limits. A gateway's spending limit has no window, and is left out.
pub(super) fn limit(kind: &str, used_percent: f64, resets_at: Option<Timestamp>) -> Option<Limit> {
    let (_, window_minutes) = [("five_hour", 300), ("seven_day", 10_080)].into_iter().find(|(it, _)| *it == kind)?;
    (0.0..1_000.0).contains(&used_percent).then_some(Limit { window_minutes, used_percent, resets_at })
}

fn reported_limit(it: &Value) -> Option<Limit> {
    limit(it["kind"].as_str()?, it["percentUsed"].as_f64()?, it["resetsAt"].as_str().and_then(|at| at.parse().ok()))
}

/// A model's entry in the harness's own catalogue.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Listed {
    provider: String,
    id: String,
    #[cfg_attr(test, ts(type = "{ context?: number, input?: number, output?: number }"))]
    limit: Limits,
}

impl Listed {
    /// Kept for the commands that run outside the harness.
    fn remember(&self, app: &App, harness: Harness) {
        if let Err(error) = windows::remember(&app.paths, harness, &self.provider, &self.id, self.limit) {
            log::warn!("{error:#}");
        }
    }
}

fn restore_hint(harness: Harness) -> &'static str {
    match harness {
        Harness::Pi => " · Old history: /tree",
        Harness::OpenCode => " · Old history: /fork at an earlier prompt",
        Harness::ClaudeCode | Harness::Codex => "",
    }
}

pub(super) fn decode<'a>(app: &'a App, harness: Harness, payload: &str) -> Result<Call<'a>> {
    let About {
        session,
        cwd,
        transcript,
        leaf,
        model,
        window,
        terminal,
        unattended,
        menu,
        takes_summary,
        listed,
        limits,
    } = parse(payload)?;
    listed.iter().for_each(|listed| listed.remember(app, harness));
    let path = transcript.unwrap_or_else(|| hosts::of(harness).logs(&app.paths));
    let in_database = (harness == Harness::OpenCode).then(|| session.clone());
    let takes_summary = takes_summary.unwrap_or(true);
    let usual = Capabilities {
        takes_summary,
        compacts: takes_summary,
        restore_hint: restore_hint(harness),
        ..Capabilities::PLUGIN
    };
    let can = match (unattended, menu) {
        (Some(true), _) => Capabilities { attendance: Attendance::Nobody, hold: HoldStyle::Never, ..usual },
        (_, Some(false)) => Capabilities { hold: HoldStyle::Later, ..usual },
        _ => usual,
    };
    let log = Log { session: in_database, leaf, ..Log::new(harness, path) };
    let terminal = Some(terminal.unwrap_or_else(|| session.clone()));
    let limits = limits.iter().flatten().filter_map(reported_limit).collect();
    let facts = HostFacts { next_model: model, window, limits, ..HostFacts::default() };
    let context = HookContext { app, can, log, session, folder: cwd, terminal, facts, glanced: Default::default() };
    Ok(Call { context, event: parse(payload)?, hook_name: None })
}

pub(super) fn encode(effects: Vec<Effect>) -> String {
    serde_json::json!({"effects": effects}).to_string()
}

#[cfg(test)]
mod tests {
    use ts_rs::{Config, TS};

    use super::{About, Effect, Listed};
    use crate::flow::{Command, Event, MenuOption, Part, PartAuthor, Summary};

    /// `UPDATE_TYPES=1 cargo test` writes the file anew.
    #[test]
    fn the_plugins_types_are_those_of_the_flow() {
        let config = Config::default();
        let types = [
            About::decl,
            Listed::decl,
            Event::decl,
            Command::decl,
            Effect::decl,
            MenuOption::decl,
            Summary::decl,
            Part::decl,
            PartAuthor::decl,
        ];
        let declared = types.map(|declare| format!("\nexport {}\n", declare(&config))).concat();
        let text =
            format!("// Generated from crates/cli/flow/protocol.rs and crates/cli/adapters/plugin.rs.\n{declared}");
        let text: String = text.lines().map(|line| format!("{}\n", line.trim_end())).collect();
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/protocol.d.ts");
        if std::env::var_os("UPDATE_TYPES").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    }
}
