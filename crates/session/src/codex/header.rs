//! A rollout's first line, which says whose thread it is and where its history came from.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::json::Lazy;

/// Copied lines are written in one burst, sooner than any model answers.
const COPYING: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Default)]
pub struct Header {
    pub id: String,
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// For a subagent, the thread that started it.
    pub parent: Option<String>,
    pub is_subagent: bool,
    /// A program began the thread: `codex exec`, or a client of Codex's MCP server.
    pub scripted: bool,
    /// A fork's earlier history, which stays in the file that it came from.
    pub base: Option<Base>,
    /// Lines with a lower ordinal are a subagent's copy of its parent's.
    pub first_own_line: u64,
    /// When an older fork copied its history into this file.
    copied: Option<Timestamp>,
}

#[derive(Clone, Deserialize)]
pub struct Base {
    pub thread_id: String,
    pub end_byte_offset: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Fields<'a> {
    r#type: Lazy<'a>,
    timestamp: Lazy<'a>,
    payload: Option<Box<Fields<'a>>>,
    id: Lazy<'a>,
    cwd: Lazy<'a>,
    git: Lazy<'a>,
    branch: Lazy<'a>,
    source: Lazy<'a>,
    originator: Lazy<'a>,
    forked_from_id: Lazy<'a>,
    parent_thread_id: Lazy<'a>,
    history_base: Lazy<'a>,
    subagent_history_start_ordinal: Lazy<'a>,
}

impl Header {
    pub fn parse(line: &str) -> Option<Header> {
        let line: Fields = serde_json::from_str(line).ok()?;
        let meta = line.payload.filter(|_| line.r#type.word() == "session_meta")?;
        let is_subagent = meta.source.raw().starts_with('{');
        let spawner = crate::json::peek(meta.source.raw().as_bytes(), r#""parent_thread_id""#);
        let is_copy = meta.forked_from_id.is_present()
            && !meta.history_base.is_present()
            && !meta.subagent_history_start_ordinal.is_present();
        Some(Header {
            id: meta.id.string(),
            folder: meta.cwd.some(),
            branch: meta.git.parse().and_then(|git: Fields| git.branch.some()),
            parent: meta.parent_thread_id.or(spawner).some().filter(|_| is_subagent),
            is_subagent,
            scripted: matches!(meta.source.word(), "exec" | "mcp") || meta.originator.word() == "codex_exec",
            base: meta.history_base.parse(),
            first_own_line: meta.subagent_history_start_ordinal.parse().unwrap_or_default(),
            copied: line.timestamp.word().parse().ok().filter(|_| is_copy),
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
