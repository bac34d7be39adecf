//! The binary from outside, each test in a home of its own with an empty environment.

#![cfg(unix)]

mod advise;
mod audit;
mod briefs;
mod codex;
mod config;
mod faults;
mod figures;
mod formats;
mod harnesses;
mod help;
mod hold;
mod install;
mod limits;
mod losses;
mod prices;
mod quoting;
mod reading;
mod secrets;
mod settings;
mod statusline;
pub mod support;
