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

mod call_args;
mod claude_code;
mod codex;
mod content;
mod error;
mod estimate;
mod extent;
mod find;
mod harness;
mod json;
mod jsonl;
mod log;
mod model;
mod opencode;
mod parallel;
mod phase;
mod pi;
mod tokens;
mod tools;

pub use crate::{
    call_args::CallArgs,
    error::{Error, ErrorKind},
    estimate::{estimate, tokenize},
    extent::TailExtent,
    harness::{AutoCompaction, Compactor, Harness, SummaryCall, Wanted},
    json::Lossy,
    log::{Found, Log, logs_under},
    model::*,
    tokens::Tokens,
};

/// In bytes. The longest real rows, which hold a PDF twice over, stay below it.
pub const LONGEST_LINE: usize = 128 << 20;
