//! The holds that were really shown, and what the person then did.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rewarm_economics::{Action, Advice};
use rewarm_session::{Harness, Tokens};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::json::Records;
use crate::paths::Paths;

/// About a year of heavy use.
const KEPT: usize = 2_000;

#[derive(Default, Serialize, Deserialize)]
struct Holds {
    holds: Records<Hold>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub at: Timestamp,
    pub harness: Harness,
    pub session: String,
    pub context: Tokens,
    pub advised: Action,
    /// The forecast for each action, advised first; empty for a model without prices.
    pub expected_usd: Vec<(Action, f64)>,
    pub chosen: Option<Action>,
}

fn path(paths: &Paths) -> PathBuf {
    paths.data.join("holds.json")
}

/// Oldest first.
pub fn read(paths: &Paths) -> Result<Vec<Hold>> {
    Ok(super::load::<Holds>(&path(paths))?.holds.readable().collect())
}

pub(super) fn add(paths: &Paths, at: Timestamp, harness: Harness, session: &str, advice: &Advice) -> Result<()> {
    let priced = advice.options.iter().filter(|_| advice.in_dollars);
    let hold = Hold {
        at,
        harness,
        session: session.chars().take(100).collect(),
        context: advice.context,
        advised: advice.action(),
        expected_usd: priced.map(|option| (option.offer.action, option.expected.0)).collect(),
        chosen: None,
    };
    super::json::edit(&path(paths), |file: &mut Holds| file.holds.push(&hold, KEPT))
}

/// Says what became of the session's latest hold.
pub(super) fn settle(paths: &Paths, session: &str, chosen: Action) -> Result<()> {
    super::json::edit(&path(paths), |file: &mut Holds| {
        if let Some(hold) = file.holds.stored.iter_mut().rfind(|hold| hold["session"] == session) {
            hold["chosen"] = json!(chosen);
        }
    })
}
