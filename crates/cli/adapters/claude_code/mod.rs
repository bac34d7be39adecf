//! Claude Code: a plugin whose command hooks do all the work, with a mod on top that turns a hold into a picker.

mod events;
mod plugin;
pub mod status;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::{AutoCompaction, Harness, Tokens};

pub use self::events::{Draft, hold_words};
use super::{Adapter, Checkup, Wishes, in_and_above, variable};
use crate::{app::App, paths::Paths, setup};

/// The range that `/autocompact` takes.
const WINDOWS: (Tokens, Tokens) = (Tokens(100_000), Tokens(1_000_000));

pub struct ClaudeCode;

fn home(paths: &Paths) -> PathBuf {
    paths.named_or("CLAUDE_CONFIG_DIR", ".claude")
}

impl Adapter for ClaudeCode {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        events::answer(app, event)
    }

    fn logs(&self, paths: &Paths) -> PathBuf {
        home(paths)
    }

    fn current_session(&self) -> Option<String> {
        variable("CLAUDE_CODE_SESSION_ID")
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        match way {
            Way::Continue => Some("just go on"),
            Way::Compact => Some("/compact"),
            Way::Fresh => Some("/clear"),
            Way::Handoff => Some("/handoff, then /clear"),
            Way::CompactWithBrief => None,
        }
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let mut files = in_and_above(folder, &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"]);
        files.push(home(paths).join("CLAUDE.md"));
        files
    }

    fn auto_compaction(&self, paths: &Paths) -> Option<Tokens> {
        let in_settings = || plugin::settings(paths)?["autoCompactWindow"].as_u64().map(Tokens);
        let window =
            variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW").and_then(|set| set.parse().ok()).or_else(in_settings)?;
        Some(window - Harness::ClaudeCode.compactor().auto.reserve)
    }

    fn auto_compaction_rule(&self, _paths: &Paths) -> Option<AutoCompaction> {
        let is_off = variable("DISABLE_AUTO_COMPACT").is_some_and(|set| set != "0" && set != "false");
        is_off.then_some(AutoCompaction { window: None, share: 1.0, reserve: Tokens::ZERO })
    }

    fn lowest_auto_compaction(&self) -> Tokens {
        WINDOWS.0 - Harness::ClaudeCode.compactor().auto.reserve
    }

    fn auto_compact_setting(&self, threshold: Tokens, _window: Option<Tokens>) -> String {
        let window = (threshold + Harness::ClaudeCode.compactor().auto.reserve).clamp(WINDOWS.0, WINDOWS.1);
        format!("/autocompact {}k", window.0.div_ceil(1_000))
    }

    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || paths.home.join(".claude.json").is_file() || setup::on_path("claude").is_some()
    }

    fn install(&self, app: &App, wishes: &Wishes) -> Result<Vec<String>> {
        plugin::install(app, wishes)
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        plugin::uninstall(app)
    }

    fn checkup(&self, app: &App) -> Checkup {
        plugin::checkup(app)
    }
}
