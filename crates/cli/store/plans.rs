//! What is known of each account's limits. An account is a harness with one folder of logs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use rewarm_economics::{Movement, Usd};
use rewarm_session::{Harness, Limit};
use serde::{Deserialize, Serialize};

use crate::paths::Paths;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// The latest sessions that gave a reading which their log lacks. Any other may be paid for by the token.
    pub sessions: Vec<String>,
    /// By their length in minutes.
    pub windows: BTreeMap<u32, Window>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub resets_at: Option<Timestamp>,
    /// From this window's first reading to its latest.
    pub movement: Movement,
    /// What a point costs. It outlasts the window that it was learnt in.
    pub point: Option<Usd>,
    /// The share used when the logs were last read for `point`.
    pub studied_at: f64,
    pub warned: bool,
}

impl Window {
    pub fn limit(&self, window_minutes: u32) -> Limit {
        Limit { window_minutes, used_percent: self.movement.to.used_percent, resets_at: self.resets_at }
    }
}

pub fn path(paths: &Paths, harness: Harness, logs: &Path) -> PathBuf {
    super::state_file(paths, "plans", harness, &logs.to_string_lossy())
}
