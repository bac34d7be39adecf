//! Claude Code's folders and settings.

use std::path::{Path, PathBuf};

use rewarm_economics::HostSettings;
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::Value;

use super::{Host, in_and_above};
use crate::{
    paths::{Paths, variable},
    setup,
};

/// The range that `/autocompact` takes.
const WINDOWS: (Tokens, Tokens) = (Tokens(100_000), Tokens(1_000_000));

pub struct ClaudeCode;

pub fn home(paths: &Paths) -> PathBuf {
    paths.named_or("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn settings_path(paths: &Paths) -> PathBuf {
    home(paths).join("settings.json")
}

pub fn settings(paths: &Paths) -> Option<Value> {
    setup::settings_in(&settings_path(paths))
}

impl Host for ClaudeCode {
    fn logs(&self, paths: &Paths) -> PathBuf {
        home(paths)
    }

    fn current_session(&self) -> Option<String> {
        variable("CLAUDE_CODE_SESSION_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let mut files = in_and_above(folder, &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"]);
        files.push(home(paths).join("CLAUDE.md"));
        files
    }

    fn settings(&self, paths: &Paths, _folder: &Path, _model: &str) -> HostSettings {
        let is_off = variable("DISABLE_AUTO_COMPACT").is_some_and(|set| set != "0" && set != "false");
        let in_settings = || settings(paths)?["autoCompactWindow"].as_u64().map(Tokens);
        let window = variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW").and_then(|set| set.parse().ok()).or_else(in_settings);
        let set = window.map(|window| AutoCompaction { window: Some(window), ..Harness::ClaudeCode.compactor().auto });
        let off = is_off.then_some(AutoCompaction { window: None, share: 1.0, reserve: Tokens::ZERO });
        HostSettings { auto_compaction: set.or(off), ..HostSettings::default() }
    }

    fn lowest_auto_compaction(&self) -> Tokens {
        WINDOWS.0 - Harness::ClaudeCode.compactor().auto.reserve
    }

    fn auto_compact_setting(&self, threshold: Tokens, _window: Option<Tokens>) -> String {
        let window = (threshold + Harness::ClaudeCode.compactor().auto.reserve).clamp(WINDOWS.0, WINDOWS.1);
        format!("/autocompact {}k", window.0.div_ceil(1_000))
    }
}
