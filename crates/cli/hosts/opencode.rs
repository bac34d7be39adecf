//! OpenCode's folders and settings.

use std::path::{Path, PathBuf};

use rewarm_economics::HostSettings;
use rewarm_session::{AutoCompaction, Tokens};
use serde_json::Value;

use super::{Host, in_and_above};
use crate::{
    paths::{Paths, variable},
    setup,
};

pub struct OpenCode;

/// OpenCode follows the XDG layout on every system.
pub fn home(paths: &Paths) -> PathBuf {
    let usual = || paths.named_or("XDG_CONFIG_HOME", ".config").join("opencode");
    variable("OPENCODE_CONFIG_DIR").map_or_else(usual, PathBuf::from)
}

pub fn data(paths: &Paths) -> PathBuf {
    paths.named_or("XDG_DATA_HOME", ".local/share").join("opencode")
}

impl Host for OpenCode {
    fn logs(&self, paths: &Paths) -> PathBuf {
        data(paths).join(variable("OPENCODE_DB").as_deref().unwrap_or("opencode.db"))
    }

    fn current_session(&self) -> Option<String> {
        variable("OPENCODE_SESSION_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let mut files = in_and_above(folder, &["AGENTS.md"]);
        files.push(home(paths).join("AGENTS.md"));
        files
    }

    fn settings(&self, paths: &Paths, _folder: &Path, _model: &str) -> HostSettings {
        HostSettings { auto_compaction: auto_compaction(paths), ..HostSettings::default() }
    }

    fn auto_compact_setting(&self, threshold: Tokens, window: Option<Tokens>) -> String {
        // Version 1 keeps 20k of a model's input limit free.
        format!(
            r#""compaction": {{"buffer": {}}} in opencode.json (in 1.x, "input": {} in the model's "limit")"#,
            super::room_above(threshold, window),
            threshold.0 + 20_000
        )
    }
}

fn auto_compaction(paths: &Paths) -> Option<AutoCompaction> {
    let setting = |pointer: &str| {
        let names = ["opencode.jsonc", "opencode.json"];
        let mut files = names.map(PathBuf::from).into_iter().chain(names.map(|name| home(paths).join(name)));
        files.find_map(|file| setup::settings_in(&file)?.pointer(pointer).cloned())
    };
    let whole_window = AutoCompaction { window: None, share: 1.0, reserve: Tokens::ZERO };
    if setting("/compaction/auto") == Some(Value::Bool(false)) {
        return Some(whole_window);
    }
    Some(match setting("/compaction/buffer")? {
        Value::String(share) => {
            let percent = share.strip_suffix('%')?.parse::<f64>().ok().filter(|it| (0.0..100.0).contains(it))?;
            AutoCompaction { share: 1.0 - percent / 100.0, ..whole_window }
        }
        tokens => AutoCompaction { reserve: Tokens(tokens.as_u64()?), ..whole_window },
    })
}
