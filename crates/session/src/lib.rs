//! Reads each harness's log into one neutral model: requests, prompts, tool calls and compactions.
//!
//! ```no_run
//! use rewarm_session::{Detail, Log, Reach};
//!
//! let log = Log::recognise("session.jsonl".as_ref())?;
//! let session = log.tail(Reach::LAST_USAGE, Detail::Counts)?;
//! if let Some(last) = session.events.iter().rev().find_map(|event| event.work()) {
//!     println!("{} tokens on {}", last.context, last.model);
//! }
//! # Ok::<(), rewarm_session::Error>(())
//! ```

mod claude_code;
mod codex;
mod content;
mod error;
mod estimate;
mod find;
mod gist;
mod harness;
mod json;
mod jsonl;
mod log;
mod model;
mod opencode;
mod parallel;
mod phase;
mod pi;
mod reach;
mod tokens;
mod tools;

pub use crate::{
    error::{Cause, Error},
    estimate::{estimate, tokenize},
    gist::Gist,
    harness::{AutoCompaction, Compactor, Harness, SummaryCall, Wanted},
    json::Lossy,
    log::{Found, Log, logs_under},
    model::*,
    reach::Reach,
    tokens::Tokens,
};

/// In bytes. The longest real rows, which hold a PDF twice over, stay below it.
pub const LONGEST_LINE: usize = 128 << 20;
