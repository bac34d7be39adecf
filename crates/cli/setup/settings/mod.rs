//! A harness's settings, read as a JSON value and changed in place. Places in them are named by JSON pointers.

mod json;
mod toml;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::files;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    JsonWithTrailingCommas,
    Toml,
}

pub struct Settings {
    pub value: Value,
    text: String,
    syntax: Syntax,
}

enum Change<'a> {
    Set(&'a str, &'a Value),
    Push(&'a Value),
    Remove(&'a str),
}

impl Settings {
    /// A file that is missing or empty has no settings.
    pub fn read(path: &Path, syntax: Syntax) -> Result<Settings> {
        Settings::parse(files::text_file(path)?.as_deref(), syntax).with_context(|| path.display().to_string())
    }

    fn parse(text: Option<&str>, syntax: Syntax) -> Result<Settings> {
        let empty = if syntax == Syntax::Toml { "" } else { "{}\n" };
        let text = text.filter(|text| !text.trim().is_empty()).unwrap_or(empty);
        let value = match syntax {
            Syntax::Toml => toml::parse(text)?,
            _ => json::parse(text, syntax != Syntax::Json)?.to_serde_value().unwrap_or(json!({})),
        };
        ensure!(value.is_object(), "it holds no JSON object");
        Ok(Settings { value, text: text.to_owned(), syntax })
    }

    /// The text after `edit`, or `None` if that changed nothing.
    pub fn edit(
        text: Option<&str>,
        syntax: Syntax,
        edit: impl FnOnce(&mut Settings) -> Result<()>,
    ) -> Result<Option<String>> {
        let mut settings = Settings::parse(text, syntax)?;
        let before = settings.value.clone();
        edit(&mut settings)?;
        Ok((settings.value != before).then_some(settings.text))
    }

    /// Makes the objects above it too, where they are missing.
    pub fn set(&mut self, pointer: &str, value: Value) -> Result<()> {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        match self.value.pointer(parent) {
            None => self.set(parent, json!({key: value})),
            Some(object) if object.get(key) == Some(&value) => Ok(()),
            Some(_) => self.apply(parent, Change::Set(key, &value), "an object"),
        }
    }

    pub fn push(&mut self, list: &str, value: Value) -> Result<()> {
        match self.value.pointer(list) {
            None => self.set(list, json!([value])),
            Some(_) => self.apply(list, Change::Push(&value), "a list"),
        }
    }

    /// A list or an object that holds nothing else goes with it.
    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        let size = |it: &Value| it.as_array().map(Vec::len).or(it.as_object().map(|fields| fields.len()));
        match !parent.is_empty() && self.value.pointer(parent).and_then(size) == Some(1) {
            true => self.remove(parent),
            false => self.apply(parent, Change::Remove(key), "a list or an object"),
        }
    }

    fn apply(&mut self, pointer: &str, change: Change, expected: &str) -> Result<()> {
        let path: Vec<_> = pointer.split('/').skip(1).collect();
        let changed = if self.syntax == Syntax::Toml { toml::changed } else { json::changed };
        let text = changed(&self.text, &path, change);
        let text = text.with_context(|| format!("its {:?} is not {expected}", path.join(".")))?;
        let changed = Settings::parse(Some(&text), self.syntax).ok();
        *self = changed.context("rewarm cannot edit it safely; make the change by hand")?;
        Ok(())
    }
}

/// A harness's JSON settings, for looking things up. A file that is missing or damaged has none.
pub fn settings_in(path: &Path) -> Option<Value> {
    settings_of(&files::text_file(path).ok()??)
}

pub fn settings_of(text: &str) -> Option<Value> {
    json::parse(text, true).ok()?.to_serde_value()
}
