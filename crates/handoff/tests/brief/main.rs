//! The crate from outside, on made-up sessions.

mod chain;
mod contents;
mod decisions;
mod from_a_log;
mod habits;
mod pick_up;
mod properties;
mod recall;
mod redaction;
mod remaining;
mod rules;
mod script;
mod standing_out;
mod trust;
