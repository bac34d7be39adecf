//! What the hook remembers about one session, so that it does not say the same thing twice.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::Action;
use rewarm_session::{Harness, Tokens};
use serde::{Deserialize, Serialize};

use super::resets::By;
use crate::paths::Paths;

pub(super) const FOLDER: &str = "sessions";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    pub hold: Option<LastHold>,
    pub note: Option<LastNote>,
    pub compacting: Option<Compacting>,
    /// Set if the latest compaction to begin is one with the brief.
    pub own_compaction: Option<OwnCompaction>,
    /// Digests of prompts that will arrive with nobody at the keyboard.
    pub unattended: Vec<String>,
    /// When the broken config that it was last told of had been saved.
    pub broken_config: Option<Timestamp>,
    /// It began with a `/clear`, and which session that ended is not known yet.
    pub cleared_unknown: bool,
    /// When it was last closed. This is kept only where terminals have no id.
    pub ended: Option<Timestamp>,
    /// For a session in a linked work tree, the main one.
    pub repository: Option<PathBuf>,
}

impl SessionState {
    pub fn expects_unattended(&self, prompt: &str) -> bool {
        self.unattended.contains(&crate::files::digest(prompt.trim()))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct OwnCompaction {
    pub by: By,
    /// The context that it began from.
    pub before: Tokens,
    pub done: bool,
}

/// A compaction that has begun, which the log shows only once it is done.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Compacting {
    pub since: Timestamp,
    /// The id of the last request before it.
    pub after: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LastHold {
    pub at: Timestamp,
    /// The id of the last request before the break.
    pub after: String,
    pub context: Tokens,
    /// The held prompt itself is not stored.
    pub prompt_digest: String,
    pub prompt_bytes: usize,
    /// For each time that a prompt was held in this break: its id, and what the person was told.
    pub answers: Vec<(String, String)>,
    /// Whether its Compact was one with the brief. 0.1.0 did not store that.
    pub offered_brief: Option<bool>,
    pub chosen: Option<Action>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LastNote {
    pub context: Tokens,
    pub at_boundary: bool,
    pub at_cliff: bool,
}

pub fn read(paths: &Paths, harness: Harness, session: &str) -> Result<SessionState> {
    super::load(&super::state_file(paths, FOLDER, harness, session))
}
