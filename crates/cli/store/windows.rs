//! The limits of each model as its harness last reported them. Only the running harness knows its own catalogue.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use rewarm_session::{Harness, Tokens};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::paths::Paths;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub context: Option<Tokens>,
    /// The most that a request may send, where that is less than the context.
    pub input: Option<Tokens>,
    pub output: Option<Tokens>,
}

impl Limits {
    pub fn or(self, other: Limits) -> Limits {
        Limits {
            context: self.context.or(other.context),
            input: self.input.or(other.input),
            output: self.output.or(other.output),
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Windows {
    /// By `harness/provider/model`. Each stays as it was stored, so one that cannot be read spares the others.
    models: BTreeMap<String, Value>,
}

fn path(paths: &Paths) -> PathBuf {
    paths.state.join("windows.json")
}

fn key(harness: Harness, provider: &str, model: &str) -> String {
    format!("{}/{provider}/{model}", harness.name())
}

pub fn recall(paths: &Paths, harness: Harness, provider: &str, model: &str) -> Option<Limits> {
    Limits::deserialize(super::load::<Windows>(&path(paths)).ok()?.models.get(&key(harness, provider, model))?).ok()
}

/// Takes the lock and writes only if the limits are news, so it can be called at every event.
pub fn remember(paths: &Paths, harness: Harness, provider: &str, model: &str, limits: Limits) -> Result<()> {
    if recall(paths, harness, provider, model) == Some(limits) {
        return Ok(());
    }
    super::update(paths, &path(paths), |windows: &mut Windows| {
        windows.models.insert(key(harness, provider, model), json!(limits));
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_are_written_only_when_they_change() {
        let folder = tempfile::tempdir().unwrap();
        let [home, config, data, state] = ["home", "config", "data", "state"].map(|name| folder.path().join(name));
        let paths = Paths { home, config, data, state };
        let limits = |context| Limits { context: Some(Tokens(context)), ..Limits::default() };
        let report = |provider, context| remember(&paths, Harness::Pi, provider, "model", limits(context));
        report("one", 200_000).unwrap();
        report("other", 500_000).unwrap();
        report("one", 272_000).unwrap();
        assert_eq!(recall(&paths, Harness::Pi, "one", "model"), Some(limits(272_000)));
        assert_eq!(recall(&paths, Harness::OpenCode, "one", "model"), None);

        // A write would fail on the lock.
        let _lock = crate::files::lock(&paths).unwrap();
        report("other", 500_000).unwrap();
    }
}
