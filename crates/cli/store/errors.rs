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
    errors: super::json::Records<Entry>,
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
    Ok(super::load::<Errors>(&path(paths))?.errors.readable().next_back())
}

/// Sends what `log` is given to the file.
pub fn start_logging() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

/// It takes no lock, since the lock may be what went wrong.
fn add(message: &str) -> Result<()> {
    let message = rewarm_handoff::redact(message).chars().take(LONGEST_MESSAGE).collect();
    super::json::edit(&path(&Paths::find()?), |file: &mut Errors| {
        file.errors.push(&Entry { at: Timestamp::now(), message }, KEPT)
    })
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
