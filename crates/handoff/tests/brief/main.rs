//! The crate from outside, on made-up sessions.

mod chain;
mod contents;
mod from_a_log;
mod properties;
mod recall;
mod redaction;
mod rules;
mod script;
mod trust;
