//! rewarm's handlers in Codex's hooks.json. Codex ties its trust to a handler's text and position, so rewarm's are
//! the same in every release, come after the person's own, and are mended where they stand.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::{config, home};
use crate::{
    install::{Checkup, Job},
    paths::Paths,
    setup::{self, Settings, Syntax},
};

const ARGUMENTS: &str = "hook codex";
/// In tokens. The default of 2,500 would cut a brief that is not in ASCII.
pub const CONTEXT_LIMIT: usize = 8_000;
/// In seconds. Codex allows no more at the end of a session.
const TIMEOUT: usize = 3;

struct Event {
    name: &'static str,
    /// Its name in the keys of Codex's trust records.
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

/// One of rewarm's handlers, as it is installed.
struct Handler {
    event: &'static Event,
    /// The group's place in the event's list, and the handler's place in the group.
    place: (usize, usize),
    program: String,
}

impl Handler {
    fn group(&self) -> String {
        format!("/hooks/{}/{}", self.event.name, self.place.0)
    }

    fn pointer(&self) -> String {
        format!("{}/hooks/{}", self.group(), self.place.1)
    }
}

fn own_handlers(settings: &Value) -> Vec<Handler> {
    let mut found = Vec::new();
    for event in &EVENTS {
        for (group, handlers) in settings["hooks"][event.name].as_array().into_iter().flatten().enumerate() {
            for (place, handler) in handlers["hooks"].as_array().into_iter().flatten().enumerate() {
                let program = handler["command"].as_str().and_then(|line| setup::program_of(line, ARGUMENTS));
                found.extend(program.map(|program| Handler { event, place: (group, place), program }));
            }
        }
    }
    found
}

fn add_handlers(settings: &mut Settings, program: &str) -> Result<()> {
    let command = setup::shell_command(program, ARGUMENTS)?;
    for event in &EVENTS {
        if let Some(own) = own_handlers(&settings.value).iter().find(|own| own.event.name == event.name) {
            settings.set(&format!("{}/command", own.pointer()), json!(command))?;
        } else {
            let mut handler = json!({"type": "command", "command": command, "timeout": TIMEOUT});
            if event.takes_context {
                handler["additionalContextLimit"] = CONTEXT_LIMIT.into();
            }
            settings.push(&format!("/hooks/{}", event.name), json!({"hooks": [handler]}))?;
        }
    }
    Ok(())
}

fn remove_handlers(settings: &mut Settings) -> Result<()> {
    while let Some(own) = own_handlers(&settings.value).pop() {
        let is_alone = settings.value.pointer(&format!("{}/hooks/1", own.group())).is_none();
        settings.remove(&if is_alone { own.group() } else { own.pointer() })?;
    }
    Ok(())
}

/// Whether Codex has a trust record for each.
pub fn are_trusted(paths: &Paths) -> bool {
    let config = config(paths).unwrap_or_default();
    let state = config.get("hooks").and_then(|hooks| hooks.get("state"));
    let file = home(paths).canonicalize().map(|home| home.join("hooks.json")).unwrap_or_default();
    own_handlers(&setup::settings_in(&path(paths)).unwrap_or_default()).iter().all(
        |Handler { event, place, .. }| {
            let record =
                |file: &PathBuf| state?.get(format!("{}:{}:{}:{}", file.display(), event.key, place.0, place.1));
            record(&path(paths)).or_else(|| record(&file)).is_some_and(|record| record.get("trusted_hash").is_some())
        },
    )
}

pub fn install(job: &mut Job, program: &str) -> Result<()> {
    job.edit("hooks set", &path(job.paths), Syntax::Json, |settings| add_handlers(settings, program))
}

pub fn uninstall(job: &mut Job) -> Result<()> {
    job.take_back("the hooks", &path(job.paths), Syntax::Json, remove_handlers)
}

pub fn checkup(paths: &Paths) -> Checkup {
    let mut settings = match Settings::read(&path(paths), Syntax::Json) {
        Ok(settings) => settings,
        Err(error) => return Checkup { problems: vec![format!("{error:#}")], ..Checkup::default() },
    };
    let (before, mut checkup) = (settings.value.clone(), Checkup::default());
    if let Some(Handler { program, .. }) = own_handlers(&before).into_iter().next() {
        checkup.connection = Some(format!("hooks in {}", paths.show(&path(paths))));
        checkup.outdated = add_handlers(&mut settings, &program).is_ok() && settings.value != before;
        checkup.program = Some(program);
        if config(paths).and_then(|config| config.get("features")?.get("hooks")?.as_bool()) == Some(false) {
            checkup.problems.push("hooks = false is set under [features] in its config.toml, so no hook runs".into());
        }
    }
    checkup
}
