//! Connecting to OpenCode. Version 2 finds the plugin, and version 1 must be told.

use std::path::{Path, PathBuf};

use anyhow::Result;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Checkup, InstallOptions, Installer, Job};
use crate::{
    app::App,
    hosts::opencode::{data, home},
    paths::{self, Paths},
    setup::{self, Bundle, Settings, Syntax, embedded},
};

const SYNTAX: Syntax = Syntax::JsonWithTrailingCommas;
/// The entry in its list of plugins that makes version 1 load rewarm.
const ENTRY: &str = "./plugins/rewarm/tui.js";
/// The files that may list plugins. Version 2 copies the list in tui.json to cli.json when it first starts.
const SETTINGS: [&str; 6] = ["tui.json", "tui.jsonc", "cli.json", "cli.jsonc", "opencode.json", "opencode.jsonc"];

pub struct OpenCode;

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        kind: "plugin",
        home: home(paths),
        folder: home(paths).join("plugins/rewarm"),
        files: &[
            ("binary.js", embedded!("binary.js")),
            ("effects.js", embedded!("claude-code/hooks/effects.js")),
            ("countdown.js", embedded!("countdown.js")),
            ("summary.js", embedded!("summary.js")),
            ("channel.js", embedded!("opencode/channel.js")),
            ("checkpoint.js", embedded!("opencode/checkpoint.js")),
            ("plan.js", embedded!("opencode/plan.js")),
            ("draft.js", embedded!("opencode/draft.js")),
            ("footer.js", embedded!("opencode/footer.js")),
            ("v1.js", embedded!("opencode/v1.js")),
            ("v2.js", embedded!("opencode/v2.js")),
            ("flow.js", embedded!("opencode/flow.js")),
            ("tui.js", embedded!("opencode/tui.js")),
            ("index.js", embedded!("opencode/index.js")),
        ],
    }
}

/// Where both files exist, the list in tui.jsonc wins.
fn tui_settings(paths: &Paths) -> PathBuf {
    Some(home(paths).join("tui.jsonc")).filter(|path| path.exists()).unwrap_or_else(|| home(paths).join("tui.json"))
}

/// An entry in a list of plugins that stands for rewarm's.
struct OwnEntry {
    pointer: String,
    /// Whether it is spelled so that version 1 loads the installed plugin.
    loads: bool,
}

fn own_entries(paths: &Paths, settings: &Value, key: &str) -> Vec<OwnEntry> {
    let folder = paths::resolved(&bundle(paths).folder);
    let own = |(place, entry): (usize, &Value)| {
        // An entry with options is a pair or an object.
        let spelling = [entry, &entry[0], &entry["package"]].into_iter().find_map(Value::as_str)?;
        let file = paths::resolved(&named_file(paths, spelling));
        // Settings that are shared between machines may name another home.
        let is_stale = !file.exists() && file.ends_with(ENTRY.trim_start_matches("./"));
        let is_path =
            spelling.starts_with(['.', '{']) || spelling.starts_with("file://") || Path::new(spelling).is_absolute();
        let loads =
            is_path && (cfg!(windows) || !spelling.contains('\\')) && file == paths::resolved(&folder.join("tui.js"));
        (loads || file.starts_with(&folder) || is_stale).then(|| OwnEntry { pointer: format!("/{key}/{place}"), loads })
    };
    settings[key].as_array().into_iter().flatten().enumerate().filter_map(own).collect()
}

/// The file that an entry names, whether as a file URL, a path, or a path that starts with `~` or a variable.
fn named_file(paths: &Paths, entry: &str) -> PathBuf {
    let entry = entry.replace('\\', "/");
    if let Some(url) = entry.strip_prefix("file://") {
        let path = percent_decode_str(url.trim_start_matches("localhost")).decode_utf8_lossy();
        // A drive's letter follows the slash.
        return PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    }
    let expanded = entry.split_once('/').filter(|(first, _)| first.starts_with(['~', '$', '%', '{']));
    let expanded = expanded.and_then(|(first, rest)| Some(setup::folder_named(paths, first)?.join(rest)));
    expanded.unwrap_or_else(|| home(paths).join(&entry))
}

/// Leaves one entry that loads the plugin.
fn mend_entries(paths: &Paths, settings: &mut Settings) -> Result<()> {
    let mut own = own_entries(paths, &settings.value, "plugin");
    match own.iter().position(|entry| entry.loads) {
        Some(kept) => _ = own.remove(kept),
        None => settings.push("/plugin", ENTRY.into())?,
    }
    own.iter().rev().try_for_each(|entry| settings.remove(&entry.pointer))
}

impl Installer for OpenCode {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || data(paths).is_dir() || setup::on_path("opencode").is_some()
    }

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()> {
        let (paths, bundle) = (job.paths, bundle(job.paths));
        bundle.check()?;
        job.edit("plugin listed for OpenCode 1", &tui_settings(paths), SYNTAX, |it| mend_entries(paths, it))?;
        job.write(&bundle, &options.program)?;
        job.say("it starts when you next open OpenCode; try /advise");
        Ok(())
    }

    fn uninstall(&self, job: &mut Job) -> Result<()> {
        let paths = job.paths;
        for name in SETTINGS {
            job.take_back("the plugin's entry", &home(paths).join(name), SYNTAX, |settings| {
                let own = ["plugin", "plugins"].map(|key| own_entries(paths, &settings.value, key));
                own.iter().flatten().rev().try_for_each(|entry| settings.remove(&entry.pointer))
            })?;
        }
        job.remove(&bundle(job.paths))
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), &app.paths);
        checkup.never_held = "`opencode run`, the desktop and web apps, subagents, and queued or mid-turn prompts";
        checkup.remarks.push("autopilot can act in every client of OpenCode 2, and not in OpenCode 1".to_owned());
        let path = tui_settings(&app.paths);
        match Settings::read(&path, SYNTAX) {
            Ok(settings) if own_entries(&app.paths, &settings.value, "plugin").iter().any(|entry| entry.loads) => {}
            Ok(_) => checkup.remarks.push(format!(
                "OpenCode 1 does not load it, since {} does not list it; `rewarm install opencode` adds that",
                app.paths.show(&path)
            )),
            Err(error) => checkup.problems.push(format!("{error:#}")),
        }
        checkup
    }
}
