//! Each harness on this machine: where it keeps its files, and what its settings say.

pub mod claude_code;
pub mod codex;
mod layers;
pub mod opencode;
pub mod pi;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use rewarm_economics::{HostSettings, UsedModel};
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::Value;

use crate::{git, paths::Paths};

/// With auto-compaction off, only the window ends a session.
const NEVER: AutoCompaction = AutoCompaction { window: None, share: 1.0, reserve: Tokens::ZERO };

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
    fn settings_for(&self, paths: &Paths, folder: &Path, model: &UsedModel) -> HostSettings;

    /// Whether the price table's window is near enough to its own to say where it compacts.
    fn uses_listed_windows(&self) -> bool {
        true
    }

    /// The smallest context at which it can be set to compact.
    fn lowest_auto_compaction(&self) -> Tokens {
        Tokens::ZERO
    }

    /// What to type or save so that it compacts at the target's threshold. The error says why nothing would.
    fn auto_compact_setting(&self, paths: &Paths, target: &Target) -> Result<String>;

    /// A sentence on why that setting holds another number than the threshold, if it does.
    fn auto_compact_remark(&self, _: &Paths, _: &Target) -> Option<String> {
        None
    }

    /// The cache lifetime that its settings ask for, if they ask for one.
    fn cache_tier(&self, _: &Paths, _folder: &Path) -> Option<Duration> {
        None
    }

    /// What to do so that it asks for this lifetime, if it lets a person choose. It names no path.
    fn cache_tier_setting(&self, _: &Paths, _folder: &Path, _ttl: Duration) -> Option<String> {
        None
    }
}

/// Where someone wants a harness to compact.
pub struct Target<'a> {
    pub threshold: Tokens,
    pub model: UsedModel<'a>,
    /// The window in the price table, which may be more than the harness uses.
    pub listed_window: Option<Tokens>,
    /// The project whose settings count.
    pub folder: &'a Path,
}

impl Target<'_> {
    /// `latest` is the largest context at which the harness can be set to compact on this model.
    fn fits(&self, latest: Tokens) -> Result<()> {
        ensure!(self.threshold <= latest, "on {} it compacts by {latest} at the latest", self.model.id);
        Ok(())
    }
}

/// A member to merge into a JSON file, such as `"a": {"b":1} in FILE`.
fn json_setting(key: &str, value: &Value, paths: &Paths, file: &Path) -> String {
    format!("\"{key}\": {value} in {}", paths.show(file))
}

/// Whether the value of an environment variable switches something on.
pub fn is_on(value: Option<String>) -> bool {
    value.is_some_and(|value| matches!(&*value.trim().to_lowercase(), "1" | "true" | "yes" | "on"))
}

/// `folder` and the folders above it in the same work tree, nearest first.
pub fn up_to_top(folder: &Path) -> impl Iterator<Item = &Path> {
    let top = git::root(folder).unwrap_or(folder);
    folder.ancestors().take_while(move |above| above.starts_with(top))
}

/// Each of `names` in each of those folders.
pub fn in_and_above(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    up_to_top(folder).flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
}
