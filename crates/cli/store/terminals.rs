//! The briefs that are waiting in one terminal. A session's id changes at `/clear`, but its terminal's does not.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_session::{Harness, Log};
use serde::{Deserialize, Serialize};

use crate::paths::Paths;

pub(super) const FOLDER: &str = "terminals";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Waiting {
    pub for_clear: Option<Handoff>,
    pub for_prompt: Option<Pickup>,
    /// The held session whose brief the last `/clear` loaded. Clearing once more turns that into a fresh start.
    pub just_handed_off: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub at: Timestamp,
    pub brief: PathBuf,
    pub log: Log,
    pub session: String,
    /// The time of the last prompt or compaction. A later one means that the person has carried on.
    pub last_move: Option<Timestamp>,
    /// The id of the last request that the brief knows of.
    pub last_request: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pickup {
    pub at: Timestamp,
    pub brief: PathBuf,
}

pub fn read(paths: &Paths, harness: Harness, terminal: &str) -> Result<Waiting> {
    super::load(&super::state_file(paths, FOLDER, harness, terminal))
}

pub fn update<R>(paths: &Paths, harness: Harness, terminal: &str, change: impl FnOnce(&mut Waiting) -> R) -> Result<R> {
    super::update(paths, &super::state_file(paths, FOLDER, harness, terminal), change)
}

/// Gives what is waiting to one caller only. Where nothing is, as at most prompts, it neither locks nor writes.
pub fn take(paths: &Paths, harness: Harness, terminal: &str) -> Result<Waiting> {
    if read(paths, harness, terminal)? == Waiting::default() {
        return Ok(Waiting::default());
    }
    update(paths, harness, terminal, std::mem::take)
}
