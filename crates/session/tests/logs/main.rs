//! The readers, on logs that the real harnesses wrote and on logs that the tests write.

mod codex;
mod commits;
mod content;
mod counting;
mod figures;
mod finding;
mod ledgers;
mod opencode;
mod pi;
mod properties;
mod rare;
mod reminders;
mod rough;
mod shortcuts;
mod support;
mod words;
mod write;
