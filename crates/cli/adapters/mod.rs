//! One adapter for each harness: its hook protocol, its keys, and how rewarm is connected to it.

pub mod claude_code;
mod codex;
mod opencode;
mod pi;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::{AutoCompaction, Harness, Tokens};

use crate::{app::App, git, paths::Paths, setup::Bundle};

pub fn of(harness: Harness) -> &'static dyn Adapter {
    match harness {
        Harness::ClaudeCode => &claude_code::ClaudeCode,
        Harness::Codex => &codex::Codex,
        Harness::OpenCode => &opencode::OpenCode,
        Harness::Pi => &pi::Pi,
    }
}

pub trait Adapter {
    /// What to print in answer to one event.
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>>;

    /// What its reader is given to find sessions in.
    fn logs(&self, paths: &Paths) -> PathBuf;

    /// The id of the session whose shell this command runs in.
    fn current_session(&self) -> Option<String> {
        None
    }

    /// What a person types to go this way when no prompt is held, if they can.
    fn keys(&self, way: Way) -> Option<&'static str>;

    /// What the names of rewarm's commands start with.
    fn sigil(&self) -> char {
        '/'
    }

    /// The most injected text that it takes, where it counts bytes.
    fn brief_bytes(&self) -> Option<usize> {
        None
    }

    /// The files whose instructions every session in `folder` gets, the usual one first.
    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf>;

    /// The context at which the person has set it to compact.
    fn auto_compaction(&self, _paths: &Paths) -> Option<Tokens> {
        None
    }

    /// The same, where the setting is a distance from the end of the model's window.
    fn auto_compaction_rule(&self, _paths: &Paths) -> Option<AutoCompaction> {
        None
    }

    /// The smallest context at which it can be set to compact.
    fn lowest_auto_compaction(&self) -> Tokens {
        Tokens::ZERO
    }

    /// How to make it compact at `threshold`, on a model with this window.
    fn auto_compact_setting(&self, threshold: Tokens, window: Option<Tokens>) -> String;

    /// Whether it is installed on this machine.
    fn is_present(&self, paths: &Paths) -> bool;

    /// Connects rewarm, and says what it did and what is left to do.
    fn install(&self, app: &App, wishes: &Wishes) -> Result<Vec<String>>;

    /// Takes back what `install` added, and says what that was.
    fn uninstall(&self, app: &App) -> Result<Vec<String>>;

    fn checkup(&self, app: &App) -> Checkup;
}

pub struct Wishes {
    pub program: String,
    pub status_line: bool,
}

#[derive(Default)]
pub struct Checkup {
    /// How it is connected, if it is.
    pub connection: Option<String>,
    /// The binary that its hooks call, where they name one.
    pub program: Option<String>,
    /// Whether its files are those of another release.
    pub outdated: bool,
    pub never_held: &'static str,
    pub problems: Vec<String>,
    pub remarks: Vec<String>,
}

impl Checkup {
    /// For a harness that loads this bundle, and calls it a `kind`.
    fn of(bundle: &Bundle, kind: &str, paths: &Paths) -> Checkup {
        if !bundle.is_installed() {
            return Checkup::default();
        }
        Checkup {
            connection: Some(format!("{kind} in {}", paths.show(&bundle.folder))),
            program: bundle.program(),
            outdated: !bundle.is_current(),
            ..Checkup::default()
        }
    }
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The value for a setting that says how much of the window stays free.
fn room_above(threshold: Tokens, window: Option<Tokens>) -> String {
    window.map_or_else(|| format!("<the window less {}>", threshold.0), |window| (window - threshold).0.to_string())
}

/// Hook output that puts `context` before the model, in the form that Codex took over from Claude Code.
fn supply(event: &str, context: &str, notice: Option<String>) -> serde_json::Value {
    let mut answer = serde_json::json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}});
    if let Some(notice) = notice {
        answer["systemMessage"] = notice.into();
    }
    answer
}

/// Each of `names` in `folder` and in the folders above it in the same work tree.
fn in_and_above(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let top = git::root(folder).unwrap_or(folder);
    let folders = folder.ancestors().take_while(|above| above.starts_with(top));
    folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
}
