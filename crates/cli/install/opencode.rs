//! Connecting to OpenCode. Version 2 finds the plugin, and version 1 must be told.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::{Checkup, InstallOptions, Installer, Job};
use crate::{
    app::App,
    hosts::opencode::{data, home},
    paths::Paths,
    setup::{self, Bundle, Settings, Syntax, embedded},
};

const SYNTAX: Syntax = Syntax::JsonWithTrailingCommas;
/// The entry in its list of plugins that makes version 1 load rewarm.
const ENTRY: &str = "./plugins/rewarm/tui.js";
/// Each file that may hold the entry, and its list. Version 2 copies the list to cli.json when it first starts.
const LISTS: [(&str, &str); 3] = [("tui.json", "plugin"), ("tui.jsonc", "plugin"), ("cli.json", "plugins")];

pub struct OpenCode;

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        kind: "plugin",
        home: home(paths),
        folder: home(paths).join("plugins/rewarm"),
        files: &[
            ("binary.js", embedded!("binary.js")),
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

/// The pointer to rewarm's entry in the list at `key`.
fn own_entry(settings: &Value, key: &str) -> Option<String> {
    settings[key].as_array()?.iter().position(|entry| entry == ENTRY).map(|place| format!("/{key}/{place}"))
}

impl Installer for OpenCode {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || data(paths).is_dir() || setup::on_path("opencode").is_some()
    }

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()> {
        let bundle = bundle(job.paths);
        bundle.check()?;
        job.edit("plugin listed for OpenCode 1", &tui_settings(job.paths), SYNTAX, |settings| {
            own_entry(&settings.value, "plugin").map_or_else(|| settings.push("/plugin", ENTRY.into()), |_| Ok(()))
        })?;
        job.write(&bundle, &options.program)?;
        job.say("it starts when you next open OpenCode; try /advise");
        Ok(())
    }

    fn uninstall(&self, job: &mut Job) -> Result<()> {
        for (name, key) in LISTS {
            job.take_back("the plugin's entry", &home(job.paths).join(name), SYNTAX, |settings| {
                own_entry(&settings.value, key).map_or(Ok(()), |own| settings.remove(&own))
            })?;
        }
        job.remove(&bundle(job.paths))
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), &app.paths);
        checkup.never_held = "`opencode run`, the desktop and web apps, subagents, and queued or mid-turn prompts";
        let path = tui_settings(&app.paths);
        match Settings::read(&path, SYNTAX) {
            Ok(settings) if own_entry(&settings.value, "plugin").is_some() => {}
            Ok(_) => checkup.remarks.push(format!(
                "OpenCode 1 does not load it, since {} does not list it; `rewarm install opencode` adds that",
                app.paths.show(&path)
            )),
            Err(error) => checkup.problems.push(format!("{error:#}")),
        }
        checkup
    }
}
