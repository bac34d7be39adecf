//! Connecting to OpenCode. Version 2 finds the plugin, and version 1 must be told.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Checkup, InstallOptions, Installer};
use crate::{
    app::App,
    files,
    hosts::opencode::{data, home},
    paths::Paths,
    setup::{
        self, Bundle, embedded,
        json::{self, Input, TrailingCommas},
    },
};

/// How version 1 is told.
const ENTRY: &str = "./plugins/rewarm/tui.js";
/// Each file that may hold the entry, and its list. Version 2 copies the list to cli.json when it first starts.
const LISTS: [(&str, &str); 3] = [("tui.json", "plugin"), ("tui.jsonc", "plugin"), ("cli.json", "plugins")];

pub struct OpenCode;

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        folder: home(paths).join("plugins/rewarm"),
        files: &[
            ("binary.js", embedded!("binary.js")),
            ("v1.js", embedded!("opencode/v1.js")),
            ("v2.js", embedded!("opencode/v2.js")),
            ("flow.js", embedded!("opencode/flow.js")),
            ("tui.js", embedded!("opencode/tui.js")),
            ("index.js", embedded!("opencode/index.js")),
        ],
        placeholder: setup::PLACEHOLDER,
    }
}

/// Where a person has both, the list in tui.jsonc is the later one.
fn tui_settings(paths: &Paths) -> PathBuf {
    Some(home(paths).join("tui.jsonc")).filter(|path| path.exists()).unwrap_or_else(|| home(paths).join("tui.json"))
}

fn with_entry(text: Option<&str>) -> Result<Option<String>> {
    json::edit(text, TrailingCommas::Allowed, |settings| {
        let list = settings.array_value_or_create("plugin").context("its \"plugin\" is not a list")?;
        if !list.elements().iter().any(|entry| entry.to_serde_value().is_some_and(|entry| entry == ENTRY)) {
            list.append(Input::String(ENTRY.to_owned()));
        }
        Ok(())
    })
}

fn without_entry(text: Option<&str>, key: &str) -> Result<Option<String>> {
    json::edit(text, TrailingCommas::Allowed, |settings| {
        json::remove_from_list(settings, key, |entry| entry.to_serde_value().is_some_and(|entry| entry == ENTRY));
        Ok(())
    })
}

impl Installer for OpenCode {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || data(paths).is_dir() || setup::on_path("opencode").is_some()
    }

    fn install(&self, app: &App, options: &InstallOptions) -> Result<Vec<String>> {
        let (bundle, path) = (bundle(&app.paths), tui_settings(&app.paths));
        bundle.check()?;
        let backup = setup::rewrite(&app.paths, &path, with_entry)?;
        bundle.write(&options.program)?;
        let mut done = vec![
            format!("plugin written to {}", app.paths.show(&bundle.folder)),
            format!("plugin listed in {}, for OpenCode 1", app.paths.show(&path)),
        ];
        done.extend(backup.map(|backup| format!("the old settings are in {}", app.paths.show(&backup))));
        done.push("it starts when you next open OpenCode; try /advise".to_owned());
        Ok(done)
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        let mut done = Vec::new();
        for (name, key) in LISTS {
            let path = home(&app.paths).join(name);
            let mentions_rewarm = files::text_file(&path)?.is_some_and(|text| text.contains(ENTRY));
            if mentions_rewarm && setup::take_back(&app.paths, &path, |text| without_entry(text, key))? {
                done.push(format!("removed the plugin's entry from {}", app.paths.show(&path)));
            }
        }
        done.extend(setup::remove(&app.paths, &bundle(&app.paths), &home(&app.paths))?);
        Ok(done)
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), "plugin", &app.paths);
        checkup.never_held = "`opencode run`, the desktop and web apps, subagents, and queued or mid-turn prompts";
        let path = tui_settings(&app.paths);
        match files::text_file(&path).and_then(|text| with_entry(text.as_deref())) {
            Ok(None) => {}
            Ok(Some(_)) => checkup.remarks.push(format!(
                "OpenCode 1 does not load it, since {} does not list it; `rewarm install opencode` adds that",
                app.paths.show(&path)
            )),
            Err(error) => checkup.problems.push(format!("{}: {error:#}", app.paths.show(&path))),
        }
        checkup
    }
}
