//! `rewarm pause`.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::app::App;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Pause {
    until: Option<Timestamp>,
}

fn path(app: &App) -> PathBuf {
    app.paths.state.join("pause.json")
}

/// When the pause ends, if one is on.
pub fn until(app: &App) -> Result<Option<Timestamp>> {
    Ok(super::load::<Pause>(&path(app))?.until.filter(|&until| until > app.now))
}

pub fn set(app: &App, until: Option<Timestamp>) -> Result<()> {
    super::update(app, &path(app), |pause: &mut Pause| pause.until = until)
}
