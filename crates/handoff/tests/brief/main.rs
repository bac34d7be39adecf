//! The crate from outside, on made-up sessions.

mod chain;
mod contents;
mod decisions;
mod from_a_log;
mod pick_up;
mod properties;
mod recall;
mod redaction;
mod rules;
mod script;
mod trust;
