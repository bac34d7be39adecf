//! What a harness can do in one call. These are the only differences between harnesses that the flow knows.

use std::time::Duration;

use rewarm_session::Session;

use crate::{paths::Paths, show::Keys};

#[derive(Clone, Copy)]
pub struct Capabilities {
    pub attendance: Attendance,
    pub hold: HoldStyle,
    /// For when no prompt is held.
    pub keys: Keys,
    /// What the names of rewarm's commands start with.
    pub sigil: char,
    /// The brief can stand in for a summary, in the versions of the harness that allow it.
    pub takes_summary: bool,
    /// This hook can carry such a compaction out, as a plugin can and a command hook cannot.
    pub compacts: bool,
    /// Added to the line after it: how to get the old history back.
    pub restore_hint: &'static str,
    /// The most text that one call can put before the model.
    pub supply_chars: usize,
    pub supply_bytes: fn(&Paths) -> Option<usize>,
    /// A cleared session gets its brief with its first prompt, where more fits.
    pub supplies_at_prompt: bool,
    /// Added to the notice that a `/clear` has loaded a brief.
    pub undo_hint: &'static str,
    /// The start of a session is reported only with its first prompt.
    pub reports_start_late: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Attendance {
    Person,
    Nobody,
    /// Only the log tells who started the turn.
    AsLogged,
}

#[derive(Clone, Copy)]
pub enum HoldStyle {
    Never,
    /// Another hook of the same harness sees the prompt next, and holds it if need be.
    Later,
    Menu,
    Text(TextHold),
}

#[derive(Clone, Copy)]
pub struct TextHold {
    pub keys: Keys,
    /// Added below the table.
    pub postscript: &'static str,
    /// Where a held prompt stays in the box, the key that puts it aside.
    pub put_aside: Option<&'static str>,
    /// How long the harness may take to log that a prompt was scheduled or queued.
    pub log_lag: Duration,
    /// Whether the prompt with this id was typed during the session's running turn.
    pub joins_turn: fn(&Session, &str) -> bool,
}

impl Capabilities {
    /// A terminal UI with one of rewarm's own plugins in it.
    pub const PLUGIN: Capabilities = Capabilities {
        attendance: Attendance::Person,
        hold: HoldStyle::Menu,
        keys: Keys::USUAL,
        sigil: '/',
        takes_summary: true,
        compacts: true,
        restore_hint: "",
        supply_chars: usize::MAX,
        supply_bytes: |_| None,
        supplies_at_prompt: false,
        undo_hint: "",
        reports_start_late: false,
    };
}
