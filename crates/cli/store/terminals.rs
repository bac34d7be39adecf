//! The briefs that are waiting in one terminal. A session's id changes at `/clear`, but its terminal's does not.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rewarm_session::{Harness, Log};
use serde::{Deserialize, Serialize};

use crate::paths::Paths;

pub(super) const FOLDER: &str = "terminals";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TerminalState {
    pub for_clear: Option<Handoff>,
    /// What the last `/clear` loaded, until it has reached the model.
    pub handed_off: Option<Handoff>,
    /// What `/pickup` chose.
    pub for_prompt: Option<Pickup>,
    /// The held session whose brief the last `/clear` loaded. Clearing once more turns that into a fresh start.
    pub just_handed_off: Option<String>,
    /// In the state of a folder whose terminals have no ids: the sessions in use since a brief began to wait there.
    pub sessions: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub at: Timestamp,
    pub brief: PathBuf,
    pub log: Log,
    pub session: String,
    /// The time of the last prompt or compaction. A later one means that the person has carried on.
    pub last_move: Option<Timestamp>,
}

impl Handoff {
    /// Whether it comes from `/handoff`, and not from a hold.
    pub fn is_asked(&self) -> bool {
        !super::briefs::is_automatic(&self.brief)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pickup {
    pub at: Timestamp,
    pub brief: PathBuf,
}

pub fn read(paths: &Paths, harness: Harness, terminal: &str) -> Result<TerminalState> {
    super::load(&super::state_file(paths, FOLDER, harness, terminal))
}
