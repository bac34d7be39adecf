//! What a harness says, which its log does not show or does not show yet.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::{AutoCompaction, Compactor, Harness, Limit, Tokens};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostFacts {
    pub settings: HostSettings,
    /// The model that the next request goes to.
    pub next_model: Option<String>,
    /// That model's window. It goes before the one in `settings`.
    pub window: Option<Tokens>,
    /// A reply has just ended, and so has used the cache.
    pub replied_at: Option<Timestamp>,
    pub status: Option<StatusFigures>,
    /// The person's next prompts will come in quick succession.
    pub rapid: bool,
    pub brief: BriefFacts,
    /// How a subscription's limits stood after the last request.
    pub limits: Vec<Limit>,
}

/// What the harness does with a brief, and this session's real sizes. What is `None` is estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BriefFacts {
    /// Nothing here can put the brief in the history's place, as in Claude Code without mods.
    pub cannot_compact: bool,
    /// The most characters that a new session can be given.
    pub handoff_limit: Option<usize>,
    pub bytes: Option<usize>,
    /// What a compaction keeps beside the brief.
    pub kept: Option<Tokens>,
}

/// A model as the logs show it, which is what a harness's settings depend on.
#[derive(Clone, Copy, Debug)]
pub struct UsedModel<'a> {
    pub harness: Harness,
    pub id: &'a str,
    pub provider: Option<&'a str>,
    /// It tells the harness's version, and any window that the log names.
    pub compactor: &'a Compactor,
    /// A context that it has taken, which its window therefore holds.
    pub context: Tokens,
}

/// The settings that hold for one model in one project. `None` leaves the log's value or the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostSettings {
    /// The model's window as the harness takes it, which may be less than the provider allows.
    pub window: Option<Tokens>,
    pub auto_compaction: Option<AutoCompaction>,
    /// The harness summarises a large session by itself shortly before its cache expires.
    pub compacts_when_idle: bool,
    /// The harness does not compact even when it is asked to.
    pub refuses_to_compact: bool,
}

/// What a status line is told. It is ahead of the log, but empty after a resume or a compaction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusFigures {
    pub model: Option<String>,
    /// The last request's prompt and output.
    pub last: Option<(Tokens, Tokens)>,
    /// `None` where nothing is said of the cache.
    pub warm: Option<bool>,
    /// The cache's lifetime, and when that began.
    pub timing: Option<(Duration, Timestamp)>,
}
