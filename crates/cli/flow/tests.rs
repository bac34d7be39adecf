//! The flow as a table, with no harness: what a harness can do, the events so far, and the effects of the last one.

use std::{fs, time::Duration};

use jiff::Timestamp;
use rewarm_session::{Harness, Log};
use serde_json::{Value, json};

use super::*;
use crate::{app::App, paths::Paths};

const MENU: Capabilities = Capabilities::PLUGIN;
const NO_BRIEF: Capabilities = Capabilities { takes_summary: false, compacts: false, ..MENU };
const TEXT: Capabilities = Capabilities {
    hold: HoldStyle::Text(TextHold {
        keys: MENU.keys,
        postscript: "",
        put_aside: Some("Ctrl+S"),
        log_lag: Duration::ZERO,
        joins_turn: |_, id| id == "running",
    }),
    ..NO_BRIEF
};
const LATER: Capabilities = Capabilities { hold: HoldStyle::Later, ..MENU };
const DEFERRING: Capabilities = Capabilities { supplies_at_prompt: true, ..TEXT };
const HEADLESS: Capabilities = Capabilities { attendance: Attendance::Nobody, hold: HoldStyle::Never, ..MENU };

const WARM: Duration = Duration::from_mins(1);
const COLD: Duration = Duration::from_hours(2);

/// Plays `steps` on a session of 340k tokens, and names the last one's effects. A step is an event's name, and for
/// some its one argument. `set` writes the config. After `cleared` the session is a new one.
fn play(can: Capabilities, idle: Duration, steps: &str) -> String {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join(name);
    let fixture = include_str!("../../../tests/fixtures/claude-code/plain-1h.jsonl");
    fs::write(at("old"), fixture.replace(r#"read_input_tokens":37190"#, r#"read_input_tokens":337190"#)).unwrap();
    let replied: Timestamp = "2027-01-02T04:43:25Z".parse().unwrap();
    let paths = Paths { home: at(""), config: at("config.toml"), data: at("data"), state: at("state") };
    let app = App::at(paths, replied + idle);
    let (mut session, mut effects) = ("old", Vec::new());
    for step in steps.split(", ") {
        let (name, argument) = step.split_once(' ').unwrap_or((step, ""));
        if name == "set" {
            fs::write(at("config.toml"), argument).unwrap();
            continue;
        }
        let fields = json!({"event": name, "text": argument, "words": argument, "automatic": argument == "auto", "supplied": argument == "supplied", "choice": argument, "command": argument});
        let mut event: Event = serde_json::from_value(fields).unwrap();
        match &mut event {
            Event::Cleared | Event::FirstPrompt => session = "new",
            Event::Prompt { id, .. } => argument.clone_into(id),
            Event::Command { text, .. } => text.clear(),
            _ => {}
        }
        let mut context = HookContext {
            app: &app,
            can,
            log: Log::new(Harness::ClaudeCode, at(session)),
            session: session.to_owned(),
            folder: at(""),
            terminal: Some("7".to_owned()),
            facts: Default::default(),
            glanced: Default::default(),
        };
        effects = handle(&mut context, &event);
    }
    let name = |effect: &Effect| match (effect, &json!(effect)["do"]) {
        (Effect::NewSession { context: Some(_), .. }, _) => "new-session with a brief".to_owned(),
        (Effect::Compact { summary: Some(_) }, _) => "compact with the brief".to_owned(),
        (_, Value::String(name)) => name.clone(),
        _ => unreachable!("every effect has a name"),
    };
    effects.iter().map(name).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_event_has_these_effects() {
    let table = [
        (MENU, WARM, "prompt", ""),
        (MENU, COLD, "prompt", "ask"),
        (MENU, COLD, "prompt, prompt", ""),
        (MENU, COLD, "prompt, chose continue", ""),
        (MENU, COLD, "prompt, chose compact", "compact with the brief"),
        (NO_BRIEF, COLD, "prompt, chose compact", "compact"),
        (MENU, COLD, "prompt, chose fresh", "new-session"),
        (MENU, COLD, "prompt, chose fresh, cleared", ""),
        (MENU, COLD, "prompt, chose handoff", "new-session with a brief"),
        (MENU, COLD, "prompt, chose handoff, cleared", ""),
        (MENU, COLD, "chose handoff", "new-session with a brief"),
        (MENU, COLD, "prompt, cleared", "supply, notify"),
        (MENU, COLD, "unattended-prompt tick, prompt tick", ""),
        (MENU, COLD, "unattended-prompt tick, prompt mine", "ask"),
        (MENU, COLD, "compacting, prompt", ""),
        (MENU, COLD, "resumed", "notify"),
        (MENU, WARM, "resumed", ""),
        (MENU, WARM, "stop", "notify"),
        (MENU, WARM, "stop, stop", ""),
        (MENU, WARM, "command advise", "answer"),
        (MENU, WARM, "cleared", ""),
        (MENU, WARM, "command handoff, cleared", "supply, notify"),
        (MENU, WARM, "command handoff, first-prompt", "new-session with a brief"),
        (MENU, WARM, "command handoff, prompt, cleared", ""),
        (MENU, WARM, "command handoff, started, cleared", ""),
        (MENU, WARM, "first-prompt", ""),
        (MENU, WARM, "compacting", ""),
        (MENU, WARM, "compacting, compacted", "supply"),
        (MENU, WARM, "compacting auto", ""),
        (MENU, WARM, "compacting keep the plan", ""),
        (MENU, WARM, "compacting brief", "summarise"),
        (MENU, WARM, "compacting brief, compacted", ""),
        (MENU, WARM, "compacting brief, compacting, compacted", "supply"),
        (MENU, WARM, "cleared, compacting brief", "block"),
        (MENU, WARM, "command compact", "compact with the brief"),
        (NO_BRIEF, WARM, "command compact", "answer"),
        (MENU, WARM, "command compact, compacted supplied, compacted supplied", ""),
        (MENU, WARM, "command compact, compacted supplied, command compact, compacted supplied", "notify"),
        (
            MENU,
            WARM,
            "command compact, compacted supplied, command compact, compacted supplied, command compact, compacted supplied",
            "",
        ),
        (MENU, WARM, "status", "status"),
        (MENU, WARM, "set countdown = false, status", ""),
        (MENU, COLD, "step", ""),
        (MENU, COLD, "set autopilot = 'cold', prompt", "watch, compact with the brief"),
        (MENU, COLD, "set autopilot = 'cold', prompt, prompt", "watch"),
        (MENU, COLD, "set autopilot = 'cold', unattended-prompt", "watch, compact with the brief"),
        (MENU, COLD, "set autopilot = 'cold', step", "compact with the brief"),
        (MENU, COLD, "set autopilot = 'cold', step, step", ""),
        (MENU, WARM, "set autopilot = 'cold', prompt", "watch"),
        (MENU, WARM, "set autopilot = 'cold', compacting auto", ""),
        (MENU, WARM, "set autopilot = 'full', step", "compact with the brief"),
        (MENU, WARM, "set autopilot = 'full', compacting auto", "summarise"),
        (MENU, WARM, "set autopilot = 'full', compacting", ""),
        (NO_BRIEF, COLD, "set autopilot = 'full', prompt", "ask"),
        (HEADLESS, COLD, "set autopilot = 'cold', prompt", "watch, compact with the brief"),
        (HEADLESS, WARM, "set unattended_ceiling = '90k', step", "compact with the brief"),
        (HEADLESS, WARM, "set unattended_ceiling = '400k', step", ""),
        (MENU, WARM, "set unattended_ceiling = '90k', prompt", ""),
        (TEXT, COLD, "prompt one", "block"),
        (TEXT, COLD, "prompt one, prompt one", "block"),
        (TEXT, COLD, "prompt one, prompt two", ""),
        (TEXT, COLD, "prompt one, prompt one/clear", "block"),
        (TEXT, COLD, "prompt running", ""),
        (TEXT, COLD, "prompt one, cleared", "supply, notify"),
        (TEXT, COLD, "prompt one, cleared, prompt two", ""),
        (TEXT, COLD, "prompt one, cleared, cleared", ""),
        (DEFERRING, COLD, "prompt one, cleared", "notify"),
        (DEFERRING, COLD, "prompt one, cleared, prompt two", "supply, notify"),
        (DEFERRING, COLD, "prompt one, cleared, cleared, prompt two", ""),
        (LATER, COLD, "prompt", ""),
        (LATER, WARM, "command handoff, prompt, cleared", "supply, notify"),
        (HEADLESS, COLD, "prompt", ""),
        (HEADLESS, COLD, "resumed", ""),
        (HEADLESS, WARM, "stop", ""),
    ];
    let wrong: Vec<_> = table
        .iter()
        .enumerate()
        .map(|(row, &(can, idle, steps, expected))| (row, steps, expected, play(can, idle, steps)))
        .filter(|(.., expected, found)| expected != found)
        .collect();
    assert!(wrong.is_empty(), "row, steps, expected, found: {wrong:#?}");
}
