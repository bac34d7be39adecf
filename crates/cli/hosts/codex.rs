//! Codex's folders and settings.

use std::path::{Path, PathBuf};

use rewarm_economics::HostSettings;
use rewarm_session::{AutoCompaction, Tokens};

use super::{Host, in_and_above};
use crate::{
    files,
    paths::{Paths, variable},
};

pub struct Codex;

pub fn home(paths: &Paths) -> PathBuf {
    paths.named_or("CODEX_HOME", ".codex")
}

pub fn config(paths: &Paths) -> Option<toml::Table> {
    files::text_file(&home(paths).join("config.toml")).ok()??.parse().ok()
}

impl Host for Codex {
    fn logs(&self, paths: &Paths) -> PathBuf {
        home(paths)
    }

    fn current_session(&self) -> Option<String> {
        variable("CODEX_THREAD_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let names = ["AGENTS.md", "AGENTS.override.md"];
        let mut files = in_and_above(folder, &names);
        files.extend(names.map(|name| home(paths).join(name)));
        files
    }

    fn settings(&self, paths: &Paths, _folder: &Path, _model: &str) -> HostSettings {
        let limit = || config(paths)?.get("model_auto_compact_token_limit")?.as_integer()?.try_into().ok();
        let rule = |limit| AutoCompaction { window: Some(Tokens(limit)), share: 1.0, reserve: Tokens::ZERO };
        HostSettings { auto_compaction: limit().map(rule), ..HostSettings::default() }
    }

    fn auto_compact_setting(&self, threshold: Tokens, _window: Option<Tokens>) -> String {
        format!("model_auto_compact_token_limit = {} in Codex's config.toml", threshold.0)
    }
}
