//! Writes a brief from a session, with no model call, and finds again what a brief left out.
//!
//! A brief is the conversation itself, word for word and in order, packed to a size. The `timeline` puts a session's
//! events in order, `items` says what is worth how much room, and `pack` fills a `page` with them. Everything here is a
//! pure function of its arguments: no I/O, no clock, and no knowledge of any one harness.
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
//! assert!(brief.text.contains("> Port billing to the ledger API. Never push to main."));
//! assert_eq!(brief.rules, ["Never push to main."]);
//! ```

mod calls;
mod compose;
mod items;
mod layout;
mod logged;
mod options;
mod pack;
mod page;
mod recall;
mod redact;
mod repeats;
mod rules;
mod stored;
mod text;
mod timeline;
mod withheld;

pub use crate::{
    compose::{Brief, Summary, brief, fit, reminder, summary},
    layout::EDITED,
    options::{Abridged, End, Git, LIMIT, Options, REMINDER_LIMIT, SIZES},
    page::{Author, Part},
    recall::{Passage, recall},
    redact::{printable, redact},
    rules::missing_rules,
    stored::{Edits, ancestors, note_digests, quoted, with_edits_of},
    text::Redacted,
    timeline::has_real_work,
};
