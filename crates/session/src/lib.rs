//! Reads each harness's log into one neutral model: requests, prompts, tool calls and compactions.
//!
//! ```no_run
//! use rewarm_session::{Detail, Log, TailExtent};
//!
//! let log = Log::recognise("session.jsonl".as_ref())?;
//! let session = log.tail(TailExtent::LAST_USAGE, Detail::Counts)?;
//! if let Some(last) = session.events.iter().rev().find_map(|event| event.work()) {
//!     println!("{} tokens on {}", last.context, last.model);
//! }
//! # Ok::<(), rewarm_session::Error>(())
//! ```

mod call;
mod changes;
mod claude_code;
mod codex;
mod error;
mod estimate;
mod extent;
mod file;
mod find;
mod harness;
mod json;
mod jsonl;
mod log;
mod markup;
mod model;
mod opencode;
mod pi;
mod read;
mod reminders;
mod settle;
mod shell;
mod tokens;
mod tools;
mod wrappers;

pub use crate::{
    call::{Change, Lines},
    error::{Error, ErrorKind, LONGEST_LINE},
    estimate::{estimate, tokenize},
    extent::TailExtent,
    harness::{AutoCompaction, Compactor, Harness, SummaryCall},
    json::Lossy,
    log::{Found, Log, Matcher, Wanted, logs_under},
    model::*,
    tokens::Tokens,
};
