//! rewarm's handlers in Codex's hooks.json. Codex ties its trust to a handler's text and position, so rewarm's are
//! the same in every release, come after the person's own, and are mended where they stand.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{config, home};
use crate::{
    app::App,
    files,
    install::Checkup,
    paths::Paths,
    setup::{
        self,
        json::{self, Input, Node, Object, TrailingCommas},
    },
};

const ARGUMENTS: &str = "hook codex";
/// In tokens. The default of 2,500 would cut a brief that is not in ASCII.
pub const CONTEXT_LIMIT: usize = 8_000;
/// In seconds. Codex allows no more at the end of a session.
const TIMEOUT: usize = 3;

struct Event {
    name: &'static str,
    /// As the keys of trust spell it.
    key: &'static str,
    takes_context: bool,
}

const EVENTS: [Event; 5] = [
    Event { name: "UserPromptSubmit", key: "user_prompt_submit", takes_context: true },
    Event { name: "SessionStart", key: "session_start", takes_context: true },
    Event { name: "Stop", key: "stop", takes_context: false },
    Event { name: "PreCompact", key: "pre_compact", takes_context: false },
    Event { name: "SessionEnd", key: "session_end", takes_context: false },
];

fn path(paths: &Paths) -> PathBuf {
    home(paths).join("hooks.json")
}

fn program_of(handler: &Value) -> Option<String> {
    setup::program_of(handler["command"].as_str()?, ARGUMENTS)
}

fn is_own(handler: &Node) -> bool {
    handler.to_serde_value().is_some_and(|handler| program_of(&handler).is_some())
}

fn with_handlers(text: Option<&str>, program: &str) -> Result<Option<String>> {
    let command = setup::shell_command(program, ARGUMENTS)?;
    json::edit(text, TrailingCommas::Refused, |file| {
        let events = file.object_value_or_create("hooks").context("its \"hooks\" is not an object")?;
        for Event { name, takes_context, .. } in EVENTS {
            let groups = events.array_value_or_create(name).with_context(|| format!("its {name:?} is not a list"))?;
            let lists = groups.elements().into_iter().filter_map(|group| group.as_object()?.array_value("hooks"));
            let own = lists.flat_map(|list| list.elements()).find(is_own);
            match own.and_then(|own| own.as_object()?.get("command")) {
                Some(old) if old.to_serde_value().is_some_and(|old| old == *command) => {}
                Some(old) => old.set_value(command.as_str().into()),
                None => {
                    let mut handler = vec![
                        ("type", "command".into()),
                        ("command", command.as_str().into()),
                        ("timeout", TIMEOUT.into()),
                    ];
                    handler.extend(takes_context.then(|| ("additionalContextLimit", CONTEXT_LIMIT.into())));
                    groups.append(json::object([("hooks", Input::Array(vec![json::object(handler)]))]));
                }
            }
        }
        Ok(())
    })
}

/// A group, an event or `hooks` itself goes only if rewarm's handler was all that it held.
fn without_handlers(text: Option<&str>) -> Result<Option<String>> {
    json::edit(text, TrailingCommas::Refused, |file| {
        let Some(events) = file.object_value("hooks") else { return Ok(()) };
        let is_emptied = |group: Object| json::remove_from_list(&group, "hooks", is_own);
        let emptied = EVENTS.map(|event| {
            json::remove_from_list(&events, event.name, |group| group.as_object().is_some_and(is_emptied))
        });
        if emptied.contains(&true) && events.properties().is_empty() {
            file.get("hooks").into_iter().for_each(|hooks| hooks.remove());
        }
        Ok(())
    })
}

/// Each of rewarm's handlers: the end of its key of trust, and the program that it runs.
fn installed(paths: &Paths) -> Vec<(String, String)> {
    let file = setup::settings_in(&path(paths)).unwrap_or_default();
    let mut found = Vec::new();
    for event in EVENTS {
        for (group, handlers) in file["hooks"][event.name].as_array().into_iter().flatten().enumerate() {
            for (place, handler) in handlers["hooks"].as_array().into_iter().flatten().enumerate() {
                found.extend(program_of(handler).map(|program| (format!("{}:{group}:{place}", event.key), program)));
            }
        }
    }
    found
}

/// Whether Codex has a record of trust for each. What the record's hash covers is Codex's own affair.
pub fn are_trusted(paths: &Paths) -> bool {
    let config = config(paths).unwrap_or_default();
    let state = config.get("hooks").and_then(|hooks| hooks.get("state"));
    let file = home(paths).canonicalize().map(|home| home.join("hooks.json")).unwrap_or_default();
    installed(paths).iter().all(|(key, _)| {
        let record = |file: &PathBuf| state?.get(format!("{}:{key}", file.display()));
        record(&path(paths)).or_else(|| record(&file)).is_some_and(|record| record.get("trusted_hash").is_some())
    })
}

pub fn install(app: &App, program: &str) -> Result<Vec<String>> {
    let path = path(&app.paths);
    let backup = setup::rewrite(&app.paths, &path, |text| with_handlers(text, program))?;
    let mut done = vec![format!("hooks added to {}", app.paths.show(&path))];
    done.extend(backup.map(|backup| format!("the old hooks are in {}", app.paths.show(&backup))));
    Ok(done)
}

pub fn uninstall(app: &App) -> Result<Vec<String>> {
    let path = path(&app.paths);
    let mentions_rewarm = files::text_file(&path)?.is_some_and(|text| text.contains(ARGUMENTS));
    let removed = mentions_rewarm && setup::take_back(&app.paths, &path, without_handlers)?;
    Ok(removed.then(|| format!("removed the hooks from {}", app.paths.show(&path))).into_iter().collect())
}

pub fn checkup(app: &App) -> Checkup {
    let (path, mut checkup) = (path(&app.paths), Checkup::default());
    let text = files::text_file(&path).ok().flatten();
    if let Err(error) = without_handlers(text.as_deref()) {
        checkup.problems.push(format!("{}: {error:#}", app.paths.show(&path)));
    }
    if let Some((_, program)) = installed(&app.paths).into_iter().next() {
        checkup.connection = Some(format!("hooks in {}", app.paths.show(&path)));
        checkup.outdated = with_handlers(text.as_deref(), &program).is_ok_and(|changed| changed.is_some());
        checkup.program = Some(program);
        let switch = config(&app.paths).and_then(|config| config.get("features")?.get("hooks")?.as_bool());
        if switch == Some(false) {
            checkup.problems.push("hooks = false is set under [features] in its config.toml, so no hook runs".into());
        }
    }
    checkup
}
