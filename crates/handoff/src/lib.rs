//! Writes a handoff brief from a session, with no model call, and finds again what a brief left out.
//!
//! Everything here is a pure function of its arguments: no I/O, no clock, and no knowledge of any one harness.
//!
//! ```
//! use rewarm_handoff::{Options, brief};
//! use rewarm_session::{Event, Harness, Prompt, Session, EventKind};
//!
//! let mut session = Session::new(Harness::ClaudeCode, "7f3a");
//! let prompt = Prompt::typed("Port billing to the ledger API. Never push to main.");
//! session.events.push(Event::new(Default::default(), EventKind::Prompt(prompt)));
//!
//! let brief = brief(&session, &Options::default());
//! assert_eq!(brief.rules, ["Never push to main."]);
//! assert!(brief.text.contains("rewarm recall --session 7f3a"));
//! ```

mod compose;
mod earlier;
mod failure;
mod fit;
mod names;
mod outline;
mod page;
mod recall;
mod redact;
mod remarks;
mod routine;
mod rules;
mod shell;
mod story;
mod summary;
mod text;

use rewarm_session::{EventKind, Session, Tool};

pub use crate::{
    compose::{brief, reminder},
    earlier::ancestors,
    fit::fit,
    recall::{Passage, recall},
    redact::redact,
    rules::missing_rules,
};

/// The longest brief, in characters. It also holds in UTF-16 units, which is how JavaScript hosts count.
pub const LIMIT: usize = 9_500;

/// The longest [`reminder`], counted like [`LIMIT`].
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

#[derive(Clone, Copy, Debug, Default)]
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
}

#[derive(Clone, Debug, PartialEq)]
pub struct Brief {
    pub text: String,
    /// One redacted line.
    pub goal: String,
    /// The person's standing instructions and corrections, redacted, oldest first.
    pub rules: Vec<String>,
}

/// Whether a session is worth a brief when it ends: a question and its answer are not.
pub fn has_real_work(session: &Session) -> bool {
    const PROMPTS: usize = 3;
    const CALLS: usize = 8;
    let (mut prompts, mut calls, mut answered) = (0, 0, false);
    for event in &session.events {
        match &event.kind {
            EventKind::Call(call)
                if matches!(call.tool, Tool::Edit { .. } | Tool::Plan { .. }) || call.tool.commits() =>
            {
                return true;
            }
            EventKind::Compaction(_) => return true,
            EventKind::Call(_) => calls += 1,
            EventKind::Prompt(_) => prompts += 1,
            EventKind::Reply(_) | EventKind::Request(_) => answered = true,
            _ => {}
        }
    }
    calls >= CALLS || (answered && prompts >= PROMPTS)
}
