//! Each harness on this machine: where it keeps its files, and what its settings say.

pub mod claude_code;
pub mod codex;
pub mod opencode;
pub mod pi;

use std::path::{Path, PathBuf};

use rewarm_economics::HostSettings;
use rewarm_session::{Harness, Tokens};

use crate::{git, paths::Paths};

pub fn of(harness: Harness) -> &'static dyn Host {
    match harness {
        Harness::ClaudeCode => &claude_code::ClaudeCode,
        Harness::Codex => &codex::Codex,
        Harness::OpenCode => &opencode::OpenCode,
        Harness::Pi => &pi::Pi,
    }
}

pub trait Host {
    /// What its reader is given to find sessions in.
    fn logs(&self, paths: &Paths) -> PathBuf;

    /// The id of the session whose shell this command runs in.
    fn current_session(&self) -> Option<String> {
        None
    }

    /// The files whose instructions every session in `folder` gets, the usual one first.
    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf>;

    /// What holds for a session on `model` that was started in `folder`.
    fn settings(&self, paths: &Paths, folder: &Path, model: &str) -> HostSettings;

    /// The smallest context at which it can be set to compact.
    fn lowest_auto_compaction(&self) -> Tokens {
        Tokens::ZERO
    }

    /// How to make it compact at `threshold`, on a model with this window.
    fn auto_compact_setting(&self, threshold: Tokens, window: Option<Tokens>) -> String;
}

/// The value for a setting that says how much of the window stays free.
fn room_above(threshold: Tokens, window: Option<Tokens>) -> String {
    window.map_or_else(|| format!("<the window less {}>", threshold.0), |window| (window - threshold).0.to_string())
}

/// Each of `names` in `folder` and in the folders above it in the same work tree.
pub fn in_and_above(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let top = git::root(folder).unwrap_or(folder);
    let folders = folder.ancestors().take_while(|above| above.starts_with(top));
    folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
}
