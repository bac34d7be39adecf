//! What every command and hook event needs from the outside world.

use std::{env, path::PathBuf, sync::OnceLock};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rewarm_economics::{HostFacts, Level, UsedModel, same_model};
use rewarm_session::{Event, Harness, Session};

use crate::{config::Config, hosts, paths::Paths, store, times};

pub struct App {
    pub paths: Paths,
    pub now: Timestamp,
    config: OnceLock<Config>,
}

impl App {
    /// The clock is `now`, else `REWARM_NOW`, else the system's.
    pub fn new(now: Option<Timestamp>) -> Result<App> {
        let now = match (now, crate::paths::variable("REWARM_NOW")) {
            (Some(now), _) => now,
            (None, Some(set)) => times::instant(&set).map_err(anyhow::Error::msg).context("REWARM_NOW")?,
            (None, None) => Timestamp::now(),
        };
        Ok(App::at(Paths::find()?, now))
    }

    pub fn at(paths: Paths, now: Timestamp) -> App {
        App { paths, now, config: OnceLock::new() }
    }

    /// Read on first use, since most prompts never need it.
    pub fn config(&self) -> Result<&Config> {
        match self.config.get() {
            Some(config) => Ok(config),
            None => Config::load(&self.paths.config).map(|config| self.config.get_or_init(|| config)),
        }
    }

    /// Adds the harness's settings after these `events` of a session, for its own project folder and model.
    pub fn complete(&self, facts: &HostFacts, session: &Session, events: &[Event]) -> HostFacts {
        let folder = session.project.as_deref().unwrap_or(".");
        let last = events.iter().rev().find_map(Event::work);
        let id = facts.next_model.as_deref().or(last.map(|last| &*last.model)).unwrap_or_default();
        // The last request says nothing of another model's provider or window.
        let last = last.filter(|last| same_model(&last.model, id));
        let (provider, context) = last.map(|last| (last.provider.as_deref(), last.context)).unwrap_or_default();
        let model = UsedModel { harness: session.harness, id, provider, compactor: &session.compactor, context };
        HostFacts {
            settings: hosts::of(session.harness).settings_for(&self.paths, folder.as_ref(), &model),
            ..facts.clone()
        }
    }

    /// Where this harness keeps its logs.
    pub fn home_of(&self, harness: Harness) -> PathBuf {
        hosts::of(harness).logs(&self.paths)
    }

    /// The most that the hook may say at present.
    pub fn loudest(&self) -> Result<Level> {
        Ok(if self.is_paused()? { Level::Silent } else { self.config()?.max_level })
    }

    pub fn is_paused(&self) -> Result<bool> {
        Ok(is_switched_off() || store::pause::until(&self.paths, self.now)?.is_some())
    }
}

pub fn is_switched_off() -> bool {
    env::var("REWARM").is_ok_and(|value| matches!(&*value.trim().to_lowercase(), "off" | "0" | "false" | "no"))
}
