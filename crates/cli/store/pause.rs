//! `rewarm pause`.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::paths::Paths;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Pause {
    until: Option<Timestamp>,
}

fn path(paths: &Paths) -> PathBuf {
    paths.state.join("pause.json")
}

/// When the pause ends, if one is on.
pub fn until(paths: &Paths, now: Timestamp) -> Result<Option<Timestamp>> {
    Ok(super::load::<Pause>(&path(paths))?.until.filter(|&until| until > now))
}

pub fn set(paths: &Paths, until: Option<Timestamp>) -> Result<()> {
    super::update(paths, &path(paths), |pause: &mut Pause| pause.until = until)
}
