//! The last few things that went wrong in a hook, where nobody could be told. `doctor` shows them.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::paths::Paths;

const KEPT: usize = 20;
const LONGEST_MESSAGE: usize = 1_000;

#[derive(Default, Serialize, Deserialize)]
struct Errors {
    errors: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    pub message: String,
}

pub fn path(paths: &Paths) -> PathBuf {
    paths.state.join("errors.json")
}

pub fn last(paths: &Paths) -> Result<Option<Entry>> {
    Ok(super::load::<Errors>(&path(paths))?.errors.pop())
}

/// Sends what `log` is given to the file.
pub fn start_logging() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

/// It takes no lock, since the lock may be what went wrong.
fn add(message: &str) -> Result<()> {
    let path = path(&Paths::find()?);
    let mut file: Errors = super::load(&path)?;
    let message = rewarm_handoff::redact(message).chars().take(LONGEST_MESSAGE).collect();
    file.errors.push(Entry { at: Timestamp::now(), message });
    file.errors.drain(..file.errors.len().saturating_sub(KEPT));
    super::save(&path, &file)
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        _ = add(&record.args().to_string());
    }

    fn flush(&self) {}
}
