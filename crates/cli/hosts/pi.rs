//! Pi's folders and settings.

use std::{
    env,
    path::{Path, PathBuf},
};

use rewarm_economics::HostSettings;
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::Value;

use super::{Host, in_and_above};
use crate::{
    paths::{Paths, variable},
    setup,
};

pub struct Pi;

pub fn home(paths: &Paths) -> PathBuf {
    paths.named_or("PI_CODING_AGENT_DIR", ".pi/agent")
}

/// The project's value, else the person's.
pub fn setting(paths: &Paths, pointer: &str) -> Option<Value> {
    let files = [PathBuf::from(".pi/settings.json"), home(paths).join("settings.json")];
    files.iter().find_map(|file| setup::settings_in(file)?.pointer(pointer).cloned())
}

impl Host for Pi {
    fn logs(&self, paths: &Paths) -> PathBuf {
        let in_settings = || Some(setting(paths, "/sessionDir")?.as_str()?.to_owned());
        match variable("PI_CODING_AGENT_SESSION_DIR").or_else(in_settings) {
            Some(named) => env::current_dir().unwrap_or_default().join(paths.expand(Path::new(&named))),
            None => home(paths).join("sessions"),
        }
    }

    fn current_session(&self) -> Option<String> {
        variable("PI_SESSION_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let names = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"];
        let mut files = in_and_above(folder, &names);
        files.extend(names.map(|name| home(paths).join(name)));
        files
    }

    fn settings(&self, paths: &Paths, _folder: &Path, _model: &str) -> HostSettings {
        HostSettings { auto_compaction: auto_compaction(paths), ..HostSettings::default() }
    }

    fn auto_compact_setting(&self, threshold: Tokens, window: Option<Tokens>) -> String {
        format!(r#""compaction": {{"reserveTokens": {}}} in Pi's settings.json"#, super::room_above(threshold, window))
    }
}

fn auto_compaction(paths: &Paths) -> Option<AutoCompaction> {
    let is_off = setting(paths, "/compaction/enabled") == Some(Value::Bool(false));
    let reserve = if is_off { 0 } else { setting(paths, "/compaction/reserveTokens")?.as_u64()? };
    Some(AutoCompaction { reserve: Tokens(reserve), ..Harness::Pi.compactor().auto })
}
