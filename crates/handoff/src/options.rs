//! What a caller can ask of a brief.

use std::ops::RangeInclusive;

use rewarm_session::{Event, Matcher, Session};

use crate::Edits;

/// The default size of a brief, in characters. Sizes also hold in UTF-16 units, which is how JavaScript hosts count.
pub const LIMIT: usize = 9_500;

/// The sizes that a person may ask for. A smaller brief would be all opening, and no model takes a larger one.
pub const SIZES: RangeInclusive<usize> = 1_000..=2_000_000;

/// The longest [`reminder`](crate::reminder), counted like [`LIMIT`].
pub const REMINDER_LIMIT: usize = 2_000;

/// The state of the work tree, which the caller asks git for.
#[derive(Clone, Debug, Default)]
pub struct Git {
    pub root: String,
    pub branch: Option<String>,
    /// Such as `abc1234 subject`, newest first.
    pub commits: Vec<String>,
    /// The lines of `git status --short`.
    pub changes: Vec<String>,
}

/// Gives [`Log::abridged`](rewarm_session::Log::abridged) of each session that a brief draws on.
pub type Abridged<'a> = &'a dyn Fn(Matcher) -> Vec<Session>;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The next goal. What mentions its words is kept before what does not.
    pub focus: Option<&'a str>,
    pub git: Option<&'a Git>,
    /// In characters; [`LIMIT`] by default.
    pub limit: Option<usize>,
    /// For hosts that cap by bytes.
    pub byte_limit: Option<usize>,
    /// How to call rewarm in a shell; `rewarm` by default.
    pub program: Option<&'a str>,
    /// Those of the session's [`ancestors`](crate::ancestors) whose logs still exist, in any order.
    pub earlier: &'a [Session],
    /// What the person did to this session's own stored briefs, which no log shows.
    pub edits: Option<&'a Edits>,
    pub end: End<'a>,
    /// Needed unless the sessions were read whole, since what was left out may name a secret.
    pub abridged: Option<Abridged<'a>>,
}

impl<'a> Options<'a> {
    pub(crate) fn focus(&self) -> Option<&'a str> {
        self.focus.map(str::trim).filter(|focus| !focus.is_empty())
    }
}

/// Where a brief stops. A host keeps what follows as real messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End<'a> {
    #[default]
    OfLog,
    /// Before the row with this id, or at the end of a log that does not have the row yet.
    BeforeRow(&'a str),
    /// Before the agent's last response, and so before the results of its calls and any prompt after it.
    BeforeLastExchange,
}

impl End<'_> {
    /// The events before the end, and those after it.
    pub(crate) fn split(self, events: &[Event]) -> (&[Event], &[Event]) {
        let at = match self {
            End::OfLog => None,
            End::BeforeRow(row) => events.iter().position(|event| event.row.as_deref() == Some(row)),
            End::BeforeLastExchange => events.iter().rposition(|event| event.work().is_some()),
        };
        events.split_at(at.unwrap_or(events.len()))
    }
}
