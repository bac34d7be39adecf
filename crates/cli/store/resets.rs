//! The resets that rewarm made or advised, from which the audit works out what it saved.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::Action;
use rewarm_session::{Harness, Tokens};
use serde::{Deserialize, Serialize};

use super::json::{self, Records};
use crate::paths::Paths;

const KEPT: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Resets {
    resets: Records<Reset>,
    autopilot_offered: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reset {
    pub at: Timestamp,
    pub harness: Harness,
    pub session: String,
    pub action: Action,
    pub by: By,
    /// The session that a handoff began, where it was known.
    pub next_session: Option<String>,
    /// The context before it, where that was read.
    pub before: Tokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum By {
    Autopilot,
    Person,
    /// A note advised it. Only the log shows whether the person then did it.
    Note,
}

fn path(paths: &Paths) -> PathBuf {
    paths.data.join("resets.json")
}

/// Oldest first.
pub fn read(paths: &Paths) -> Result<Vec<Reset>> {
    Ok(json::load::<Resets>(&path(paths))?.resets.readable().collect())
}

pub(super) fn add(paths: &Paths, reset: &Reset) -> Result<()> {
    json::edit(&path(paths), |file: &mut Resets| file.resets.push(reset, KEPT))
}

/// Says whether this is the first time.
pub(super) fn mark_autopilot_offered(paths: &Paths) -> Result<bool> {
    json::edit(&path(paths), |file: &mut Resets| !std::mem::replace(&mut file.autopilot_offered, true))
}
