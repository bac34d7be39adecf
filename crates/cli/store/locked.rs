//! Changes to the hook's state. Those that belong together are made under one lock.

use std::fs::File;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Action, Advice};
use rewarm_session::Harness;

use super::{
    holds, json,
    resets::{self, Reset},
    sessions::{self, SessionState},
    state_file,
    terminals::{self, TerminalState},
};
use crate::{files, paths::Paths};

pub struct Locked<'a> {
    paths: &'a Paths,
    harness: Harness,
    _lock: File,
}

impl<'a> Locked<'a> {
    pub fn new(paths: &'a Paths, harness: Harness) -> Result<Locked<'a>> {
        Ok(Locked { paths, harness, _lock: files::lock(paths)? })
    }

    pub fn session<R>(&self, id: &str, change: impl FnOnce(&mut SessionState) -> R) -> Result<R> {
        json::edit(&state_file(self.paths, sessions::FOLDER, self.harness, id), change)
    }

    pub fn terminal<R>(&self, id: &str, change: impl FnOnce(&mut TerminalState) -> R) -> Result<R> {
        json::edit(&state_file(self.paths, terminals::FOLDER, self.harness, id), change)
    }

    pub fn add_hold(&self, at: Timestamp, session: &str, advice: &Advice) -> Result<()> {
        holds::add(self.paths, at, self.harness, session, advice)
    }

    /// Records what the person did about the session's hold, and says whether it had one that was still open.
    pub fn settle(&self, session: &str, chosen: Action) -> Result<bool> {
        let was_open = self.session(session, |state| {
            state.hold.as_mut().filter(|hold| hold.chosen.is_none()).map(|hold| hold.chosen = Some(chosen)).is_some()
        })?;
        if was_open {
            // The record only serves the audit, and is no reason to stop a reset.
            _ = self.revise_hold(session, chosen).inspect_err(|error| log::warn!("{error:#}"));
        }
        Ok(was_open)
    }

    /// Like the record of holds, this is no reason to stop anything.
    pub fn add_reset(&self, reset: Reset) {
        _ = resets::add(self.paths, &reset).inspect_err(|error| log::warn!("{error:#}"));
    }

    pub fn mark_autopilot_offered(&self) -> Result<bool> {
        resets::mark_autopilot_offered(self.paths)
    }

    pub fn revise_hold(&self, session: &str, chosen: Action) -> Result<()> {
        holds::settle(self.paths, session, chosen)
    }
}
