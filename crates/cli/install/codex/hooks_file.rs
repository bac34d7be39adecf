//! The two files in which Codex takes hooks. Both hold the same shape: events, their groups, and each group's handlers.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::home;
use crate::{
    files,
    paths::Paths,
    setup::{OwnCommand, Settings, Syntax},
};

pub const ARGUMENTS: &str = "hook codex";

pub struct HooksFile {
    pub path: PathBuf,
    pub syntax: Syntax,
}

pub struct Handler {
    pub event: String,
    /// The group's place in the event's list, and the handler's place in the group.
    pub place: (usize, usize),
    pub matcher: Option<Value>,
    pub fields: Value,
    /// Set if the handler is rewarm's.
    pub own: Option<OwnCommand>,
}

impl HooksFile {
    /// hooks.json, then config.toml.
    pub fn both(paths: &Paths) -> [HooksFile; 2] {
        [("hooks.json", Syntax::Json), ("config.toml", Syntax::Toml)]
            .map(|(name, syntax)| HooksFile { path: home(paths).join(name), syntax })
    }

    /// A config.toml that never names hooks is not parsed, so damage to the rest of it is no obstacle.
    pub fn handlers(&self, paths: &Paths) -> Result<Vec<Handler>> {
        if self.syntax == Syntax::Toml && !files::text_file(&self.path)?.is_some_and(|text| text.contains("hooks")) {
            return Ok(Vec::new());
        }
        Ok(Handler::all_in(paths, &Settings::read(&self.path, self.syntax)?.value))
    }

    /// Codex takes only strict JSON, while rewarm also reads comments and a byte order mark.
    pub fn is_refused(&self) -> bool {
        let is_strict = |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).is_ok();
        self.syntax == Syntax::Json && files::small_file(&self.path).ok().flatten().is_some_and(|it| !is_strict(it))
    }
}

impl Handler {
    pub fn all_in(paths: &Paths, settings: &Value) -> Vec<Handler> {
        let mut found = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (first, group) in groups.as_array().into_iter().flatten().enumerate() {
                for (second, fields) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                    found.push(Handler {
                        event: event.clone(),
                        place: (first, second),
                        matcher: group.get("matcher").filter(|matcher| !matcher.is_null()).cloned(),
                        fields: fields.clone(),
                        own: fields["command"].as_str().and_then(|line| OwnCommand::parse(paths, line, ARGUMENTS)),
                    });
                }
            }
        }
        found
    }

    pub fn is_own(&self) -> bool {
        self.own.is_some()
    }

    /// Whether it is rewarm's, or a command of the person's that seems to run rewarm.
    pub fn names_rewarm(&self) -> bool {
        self.is_own()
            || self.fields["command"].as_str().is_some_and(|line| line.contains(ARGUMENTS) && line.contains("rewarm"))
    }

    /// A group that holds only this handler, in a form that both files can take: TOML has no null.
    pub fn as_group(&self) -> Value {
        let without_nulls = |mut object: Value| {
            object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
            object
        };
        without_nulls(json!({"matcher": self.matcher, "hooks": [without_nulls(self.fields.clone())]}))
    }

    fn group(&self) -> String {
        format!("/hooks/{}/{}", self.event, self.place.0)
    }

    pub fn set(&self, settings: &mut Settings, field: &str, value: Value) -> Result<()> {
        settings.set(&format!("{}/hooks/{}/{field}", self.group(), self.place.1), value)
    }

    /// Its group goes too, unless that has another handler.
    pub fn remove(&self, settings: &mut Settings) -> Result<()> {
        match settings.value.pointer(&format!("{}/hooks/1", self.group())) {
            Some(_) => settings.remove(&format!("{}/hooks/{}", self.group(), self.place.1)),
            None => settings.remove(&self.group()),
        }
    }
}
