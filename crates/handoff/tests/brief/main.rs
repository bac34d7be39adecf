//! The crate from outside, on made-up sessions.

mod chain;
mod compaction;
mod contents;
mod edits;
mod from_a_log;
mod properties;
mod recall;
mod redaction;
mod repeats;
mod rules;
mod script;
mod trust;
mod whole;
