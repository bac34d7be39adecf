//! Connecting to Claude Code. A plugin in its skills folder loads by itself, so only the status line needs a setting.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::home;
use crate::{
    adapters::{Checkup, Wishes},
    app::App,
    paths::Paths,
    setup::{
        self, Bundle,
        json::{self, Input, Object, TrailingCommas},
    },
    typed,
};

macro_rules! file {
    ($name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/claude-code/", $name)))
    };
}

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        folder: home(paths).join("skills/rewarm"),
        files: &[
            file!("hooks/register.js"),
            file!("commands/advise.md"),
            file!("commands/handoff.md"),
            file!("commands/pickup.md"),
            file!("hooks/hooks.json"),
            file!(".claude-plugin/plugin.json"),
        ],
        placeholder: r#""${CLAUDE_PLUGIN_ROOT}/launch.sh""#,
    }
}

fn settings_path(paths: &Paths) -> PathBuf {
    home(paths).join("settings.json")
}

pub fn settings(paths: &Paths) -> Option<Value> {
    setup::settings_in(&settings_path(paths))
}

fn is_own_status_line(value: &Value) -> bool {
    value["command"].as_str().is_some_and(|command| setup::program_of(command, "statusline").is_some())
}

fn status_line(settings: &Object) -> Option<Value> {
    settings.get("statusLine")?.value()?.to_serde_value()
}

pub fn install(app: &App, wishes: &Wishes) -> Result<Vec<String>> {
    let (bundle, path) = (bundle(&app.paths), settings_path(&app.paths));
    bundle.check()?;
    let mut done = vec![format!("plugin written to {}", app.paths.show(&bundle.folder))];
    if wishes.status_line {
        let command = setup::shell_command(&wishes.program, "statusline")?;
        let mut theirs = false;
        let backup = setup::rewrite(app, &path, |text| {
            json::edit(text, TrailingCommas::Refused, |settings| {
                match status_line(settings) {
                    None => {
                        let fields =
                            [("type", "command".into()), ("command", command.into()), ("refreshInterval", 30.into())];
                        settings.append(
                            "statusLine",
                            Input::Object(fields.map(|(key, value)| (key.to_owned(), value)).into()),
                        );
                    }
                    Some(old) if !is_own_status_line(&old) => theirs = true,
                    Some(old) if old["command"] == *command => {}
                    Some(_) => {
                        let old = settings.object_value("statusLine").and_then(|line| line.get("command"));
                        old.into_iter().for_each(|old| old.set_value(command.as_str().into()));
                    }
                }
                Ok(())
            })
        })?;
        done.push(match theirs {
            true => "your status line is kept; `rewarm statusline --help` shows how to add to it".to_owned(),
            false => format!("status line set in {}", app.paths.show(&path)),
        });
        done.extend(backup.map(|backup| format!("the old settings are in {}", app.paths.show(&backup))));
    }
    bundle.write(&wishes.program)?;
    done.push("it starts with your next session; try /advise".to_owned());
    Ok(done)
}

pub fn uninstall(app: &App) -> Result<Vec<String>> {
    let (bundle, path) = (bundle(&app.paths), settings_path(&app.paths));
    let mut done = Vec::new();
    if bundle.remove(&home(&app.paths))? {
        done.push(format!("removed {}", app.paths.show(&bundle.folder)));
    }
    let mentions_rewarm = typed::text_file(&path)?.is_some_and(|text| text.contains("statusline"));
    let without_status_line = |text: Option<&str>| {
        json::edit(text, TrailingCommas::Refused, |settings| {
            let own =
                settings.get("statusLine").filter(|_| status_line(settings).is_some_and(|it| is_own_status_line(&it)));
            own.into_iter().for_each(|own| own.remove());
            Ok(())
        })
    };
    if mentions_rewarm && setup::take_back(app, &path, without_status_line)? {
        done.push(format!("removed the status line from {}", app.paths.show(&path)));
    }
    if let Some(name) = marketplace_plugin(&settings(&app.paths).unwrap_or_default()) {
        done.push(format!("the marketplace's plugin is still on: remove it with `claude plugin uninstall {name}`"));
    }
    Ok(done)
}

fn marketplace_plugin(settings: &Value) -> Option<String> {
    let mut enabled = settings["enabledPlugins"].as_object()?.iter().filter(|(_, on)| **on == true);
    enabled
        .find(|(name, _)| name.starts_with("rewarm@") && *name != "rewarm@skills-dir")
        .map(|(name, _)| crate::show::printable(name))
}

pub fn checkup(app: &App) -> Checkup {
    let (bundle, path) = (bundle(&app.paths), settings_path(&app.paths));
    let mut checkup = Checkup {
        never_held: "headless runs (-p, the SDK), Desktop and VS Code, notifications, scheduled and mid-turn prompts",
        ..Checkup::default()
    };
    let text = typed::text_file(&path).ok().flatten();
    if let Err(error) = json::edit(text.as_deref(), TrailingCommas::Refused, |_| Ok(())) {
        checkup.problems.push(format!("{}: {error:#}", app.paths.show(&path)));
    }
    let settings = settings(&app.paths).unwrap_or_default();
    if bundle.is_installed() {
        checkup.connection = Some(format!("plugin in {}", app.paths.show(&bundle.folder)));
        (checkup.program, checkup.outdated) = (bundle.program(), !bundle.is_current());
    } else {
        checkup.connection = marketplace_plugin(&settings).map(|name| format!("marketplace plugin {name}"));
    }
    if settings["disableAllHooks"] == true {
        checkup.problems.push(format!("disableAllHooks is set in {}, so no hook runs", app.paths.show(&path)));
    }
    checkup.remarks.push(match &settings["statusLine"] {
        Value::Null => "status line: none".to_owned(),
        line if is_own_status_line(line) => "status line: rewarm's".to_owned(),
        _ => "status line: your own".to_owned(),
    });
    checkup
}
