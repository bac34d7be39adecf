//! Connecting to Claude Code. A plugin in its skills folder loads by itself, so only the status line needs a setting.

use anyhow::Result;
use serde_json::Value;

use super::{Checkup, InstallOptions, Installer};
use crate::{
    app::App,
    files,
    hosts::claude_code::{home, settings, settings_path},
    paths::Paths,
    setup::{
        self, Bundle, embedded,
        json::{self, Object, TrailingCommas},
    },
};

/// What Claude Code calls the plugin that `install` writes.
const OWN_PLUGIN: &str = "rewarm@skills-dir";

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        folder: home(paths).join("skills/rewarm"),
        files: &[
            ("hooks/register.js", embedded!("claude-code/hooks/register.js")),
            ("commands/advise.md", embedded!("claude-code/commands/advise.md")),
            ("commands/handoff.md", embedded!("claude-code/commands/handoff.md")),
            ("commands/pickup.md", embedded!("claude-code/commands/pickup.md")),
            ("hooks/hooks.json", embedded!("claude-code/hooks/hooks.json")),
            (".claude-plugin/plugin.json", embedded!("claude-code/.claude-plugin/plugin.json")),
        ],
        placeholder: r#""${CLAUDE_PLUGIN_ROOT}/launch.sh""#,
    }
}

fn is_own_status_line(value: &Value) -> bool {
    value["command"].as_str().is_some_and(|command| setup::program_of(command, "statusline").is_some())
}

fn status_line(settings: &Object) -> Option<Value> {
    settings.get("statusLine")?.value()?.to_serde_value()
}

fn set_status_line(app: &App, program: &str) -> Result<Vec<String>> {
    let (path, command) = (settings_path(&app.paths), setup::shell_command(program, "statusline")?);
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Ok(vec![format!("{} is read-only, so no status line is set", app.paths.show(&path))]);
    }
    let mut theirs = false;
    let change = |settings: &Object| {
        let fields = [("type", "command".into()), ("command", command.as_str().into()), ("refreshInterval", 30.into())];
        match (settings.get("statusLine"), status_line(settings).filter(|old| !old.is_null())) {
            (None, _) => _ = settings.append("statusLine", json::object(fields)),
            (Some(null), None) => null.set_value(json::object(fields)),
            (_, Some(old)) if !is_own_status_line(&old) => theirs = true,
            (_, Some(old)) if old["command"] == *command => {}
            (line, Some(_)) => {
                let old = line.and_then(|line| line.object_value()?.get("command"));
                old.into_iter().for_each(|old| old.set_value(command.as_str().into()));
            }
        }
        Ok(())
    };
    let backup = setup::rewrite(&app.paths, &path, |text| json::edit(text, TrailingCommas::Refused, change))?;
    let outcome = match theirs {
        true => "your status line is kept; `rewarm statusline --help` shows how to add to it".to_owned(),
        false => format!("status line set in {}", app.paths.show(&path)),
    };
    let backup = backup.map(|backup| format!("the old settings are in {}", app.paths.show(&backup)));
    Ok([outcome].into_iter().chain(backup).collect())
}

fn marketplace_plugin(settings: &Value) -> Option<String> {
    let mut enabled = settings["enabledPlugins"].as_object()?.iter().filter(|(_, on)| **on == true);
    enabled
        .find(|(name, _)| name.starts_with("rewarm@") && *name != OWN_PLUGIN)
        .map(|(name, _)| crate::show::printable(name))
}

pub struct ClaudeCode;

impl Installer for ClaudeCode {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || paths.home.join(".claude.json").is_file() || setup::on_path("claude").is_some()
    }

    fn install(&self, app: &App, options: &InstallOptions) -> Result<Vec<String>> {
        let bundle = bundle(&app.paths);
        bundle.check()?;
        let mut done = vec![format!("plugin written to {}", app.paths.show(&bundle.folder))];
        if options.status_line {
            done.extend(set_status_line(app, &options.program)?);
        }
        bundle.write(&options.program)?;
        done.push("it starts with your next session; try /advise".to_owned());
        Ok(done)
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        let (bundle, path) = (bundle(&app.paths), settings_path(&app.paths));
        let mut done = setup::remove(&app.paths, &bundle, &home(&app.paths))?;
        let mentions_rewarm = files::text_file(&path)?.is_some_and(|text| text.contains("statusline"));
        let without_status_line = |text: Option<&str>| {
            json::edit(text, TrailingCommas::Refused, |settings| {
                let own = settings
                    .get("statusLine")
                    .filter(|_| status_line(settings).is_some_and(|it| is_own_status_line(&it)));
                own.into_iter().for_each(|own| own.remove());
                Ok(())
            })
        };
        if mentions_rewarm && setup::take_back(&app.paths, &path, without_status_line)? {
            done.push(format!("removed the status line from {}", app.paths.show(&path)));
        }
        if let Some(name) = marketplace_plugin(&settings(&app.paths).unwrap_or_default()) {
            done.push(format!("the marketplace's plugin is still on: remove it with `claude plugin uninstall {name}`"));
        }
        Ok(done)
    }

    fn checkup(&self, app: &App) -> Checkup {
        let (bundle, path) = (bundle(&app.paths), settings_path(&app.paths));
        let mut checkup = Checkup {
            never_held: "headless runs (-p, the SDK), Desktop and VS Code, notifications, scheduled and mid-turn prompts",
            ..Checkup::of(&bundle, "plugin", &app.paths)
        };
        let text = files::text_file(&path).ok().flatten();
        if let Err(error) = json::edit(text.as_deref(), TrailingCommas::Refused, |_| Ok(())) {
            checkup.problems.push(format!("{}: {error:#}", app.paths.show(&path)));
        }
        let settings = settings(&app.paths).unwrap_or_default();
        if let Some(name) = marketplace_plugin(&settings) {
            checkup.connection = Some(format!("marketplace plugin {name}"));
        } else if bundle.is_installed() && settings["enabledPlugins"][OWN_PLUGIN] == false {
            checkup.problems.push(format!("the plugin is disabled; run `claude plugin enable {OWN_PLUGIN}`"));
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
}
