//! The harnesses, and the one interface behind which each keeps its log format.

use std::{fmt, path::Path, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Detail, ErrorKind, Found, Log, Session, TailExtent, Tokens, claude_code, codex, opencode, pi};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Harness {
    ClaudeCode,
    Codex,
    OpenCode,
    Pi,
}

impl Harness {
    pub const ALL: &[Harness] = &[Harness::ClaudeCode, Harness::Codex, Harness::OpenCode, Harness::Pi];

    pub(crate) fn reader(self) -> &'static dyn Reader {
        match self {
            Harness::ClaudeCode => &claude_code::ClaudeCode,
            Harness::Codex => &codex::Codex,
            Harness::OpenCode => &opencode::OpenCode,
            Harness::Pi => &pi::Pi,
        }
    }

    /// As typed on the command line.
    pub fn name(self) -> &'static str {
        self.reader().traits().name
    }

    /// The default. [`Session::compactor`] is what a session's log shows.
    pub fn compactor(self) -> &'static Compactor {
        &self.reader().traits().compactor
    }

    /// The sessions that people had with this harness, in no order. `home` is the harness's own folder: for Pi that of
    /// its sessions, and for OpenCode the database file.
    pub fn find(self, home: &Path, wanted: Wanted) -> Vec<Found> {
        self.reader().find(home, wanted)
    }
}

/// Which sessions to look for.
#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    All,
    /// Those started in this folder. A reader may give only the newest few.
    In(&'a Path),
    /// Those whose id starts with this.
    Id(&'a str),
}

pub(crate) struct Traits {
    pub name: &'static str,
    pub title: &'static str,
    pub compactor: Compactor,
}

/// How a harness compacts, which sets the price of that option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compactor {
    pub call: SummaryCall,
    /// The usual output of the summary call.
    pub summary: Tokens,
    /// What usually stays beside the start-up prompt and the summary: a tail of the history, files attached again.
    pub tail: Tokens,
    /// Whether a plugin may supply the summary, so that no call is made.
    pub takes_summary: bool,
    /// By default it compacts at `share` of the model's window, taken as at most `window`, less `reserve`.
    pub auto: AutoCompaction,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SummaryCall {
    /// Sends the whole context, and reads the cache if that is warm.
    WholeContext,
    /// Sends a shortened rendering of about this share of the history, which no cache holds.
    Rendering(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoCompaction {
    pub window: Option<Tokens>,
    pub share: f64,
    pub reserve: Tokens,
}

impl AutoCompaction {
    /// The context at which the harness compacts by itself, for a model with this window.
    pub fn threshold(&self, window: Tokens) -> Tokens {
        self.window.map_or(window, |most| most.min(window)).times(self.share) - self.reserve
    }
}

/// Which part of a session a read gives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scope {
    /// The live branch, as far back as the reach asks.
    Tail(TailExtent),
    /// The start, up to the first request.
    Head,
    /// The whole live branch.
    Live,
}

pub(crate) trait Reader: Sync {
    fn traits(&self) -> &'static Traits;

    /// Whether a file that starts with these bytes is this harness's.
    fn recognises(&self, head: &[u8]) -> bool;

    /// A closer look at a file whose first bytes fit, for a format that other programs share.
    fn confirm(&self, _path: &Path) -> Result<(), ErrorKind> {
        Ok(())
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind>;

    /// Every session in the log with all that it was billed for, dead branches included and inherited history
    /// left out where the log marks it.
    fn ledgers(&self, log: &Log) -> Result<Vec<Session>, ErrorKind>;

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found>;

    /// The files and folders that hold all of its logs, subagents' included.
    fn stores(&self, home: &Path) -> Vec<std::path::PathBuf>;
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.reader().traits().title)
    }
}

impl FromStr for Harness {
    type Err = String;

    fn from_str(name: &str) -> Result<Harness, String> {
        let is_named = |own: &str| own.eq_ignore_ascii_case(name) || own.split('-').next() == Some(name);
        Harness::ALL.iter().copied().find(|harness| is_named(harness.name())).ok_or_else(|| {
            let names: Vec<_> = Harness::ALL.iter().map(|harness| harness.name()).collect();
            format!("{name:?} is no harness that rewarm knows: use one of {}", names.join(", "))
        })
    }
}

impl TryFrom<String> for Harness {
    type Error = String;

    fn try_from(name: String) -> Result<Harness, String> {
        name.parse()
    }
}

impl From<Harness> for &str {
    fn from(harness: Harness) -> &'static str {
        harness.name()
    }
}
