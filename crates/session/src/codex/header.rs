//! A rollout's first line, which says whose thread it is and where its history came from.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::json::{Object, peek};

/// Copied lines are written in one burst, sooner than any model answers.
const COPYING: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Default)]
pub struct Header {
    pub id: String,
    pub folder: Option<String>,
    pub provider: Option<Box<str>>,
    pub branch: Option<String>,
    /// For a subagent, the thread that started it.
    pub parent: Option<String>,
    pub is_subagent: bool,
    /// A program began the thread: `codex exec`, or a client of Codex's MCP server.
    pub scripted: bool,
    /// The history before a fork, or before a prompt was taken back, which stays in the file that it came from.
    pub base: Option<Base>,
    /// Lines with a lower ordinal are a subagent's copy of its parent's.
    pub first_own_line: u64,
    /// When an older fork copied its history into this file.
    copied: Option<Timestamp>,
}

#[derive(Clone, Deserialize)]
pub struct Base {
    /// The last id in that file's name.
    pub thread_id: String,
    pub end_byte_offset: u64,
}

impl Header {
    pub fn parse(line: &str) -> Option<Header> {
        let line = Object::parse(line, &["payload", "git"]).filter(|line| line["type"].word() == "session_meta")?;
        let meta = line.child("payload");
        let is_subagent = meta["source"].raw().starts_with('{');
        let spawner = peek(meta["source"].raw().as_bytes(), r#""parent_thread_id""#);
        let (base, first_own_line) = (meta["history_base"], meta["subagent_history_start_ordinal"]);
        let is_copy = meta["forked_from_id"].is_present() && !base.or(first_own_line).is_present();
        Some(Header {
            id: meta["id"].string(),
            folder: meta["cwd"].some(),
            provider: meta["model_provider"].some().map(Box::from),
            branch: meta.child("git")["branch"].some(),
            parent: meta["parent_thread_id"].or(spawner).some().filter(|_| is_subagent),
            is_subagent,
            scripted: matches!(meta["source"].word(), "exec" | "mcp") || meta["originator"].word() == "codex_exec",
            base: base.parse(),
            first_own_line: first_own_line.parse().unwrap_or_default(),
            copied: line["timestamp"].word().parse().ok().filter(|_| is_copy),
        })
    }

    /// Whether a line of `turn`, written `at`, is an older fork's copy. Copies get new times but keep their turn's
    /// id, and version 7 ids sort by when they were made.
    pub fn is_copy(&self, turn: Option<&str>, at: Timestamp) -> bool {
        let is_dated = |id: &str| id.len() == 36 && id.as_bytes()[14] == b'7';
        self.copied.is_some_and(|copied| {
            at.duration_since(copied) < COPYING
                || turn.is_some_and(|turn| is_dated(turn) && is_dated(&self.id) && turn < self.id.as_str())
        })
    }
}
