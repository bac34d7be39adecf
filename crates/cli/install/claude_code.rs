//! Connecting to Claude Code. A plugin in its skills folder loads by itself, so only the status line needs a setting.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Checkup, InstallOptions, Installer, Job};
use crate::{
    app::App,
    hosts::claude_code::{home, settings, settings_path},
    paths::Paths,
    setup::{self, Bundle, Settings, Syntax, embedded},
};

/// What Claude Code calls the plugin that `install` writes.
const OWN_PLUGIN: &str = "rewarm@skills-dir";

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        kind: "plugin",
        home: home(paths),
        folder: home(paths).join("skills/rewarm"),
        files: &[
            ("hooks/register.js", embedded!("claude-code/hooks/register.js")),
            ("commands/advise.md", embedded!("claude-code/commands/advise.md")),
            ("commands/handoff.md", embedded!("claude-code/commands/handoff.md")),
            ("commands/pickup.md", embedded!("claude-code/commands/pickup.md")),
            ("hooks/hooks.json", embedded!("claude-code/hooks/hooks.json")),
            (".claude-plugin/plugin.json", embedded!("claude-code/.claude-plugin/plugin.json")),
        ],
    }
}

fn is_own_status_line(value: &Value) -> bool {
    value["command"].as_str().is_some_and(|command| setup::program_of(command, "statusline").is_some())
}

fn set_status_line(job: &mut Job, program: &str) -> Result<()> {
    let (path, command) = (settings_path(job.paths), setup::shell_command(program, "statusline")?);
    let old = Settings::read(&path, Syntax::Json)?.value["statusLine"].take();
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        job.say(format!("{} is read-only, so no status line is set", job.paths.show(&path)));
    } else if !old.is_null() && !is_own_status_line(&old) {
        job.say("your status line is kept; `rewarm statusline --help` shows how to add to it");
    } else {
        job.edit("status line set", &path, Syntax::Json, |settings| match old {
            Value::Null => {
                settings.set("/statusLine", json!({"type": "command", "command": command, "refreshInterval": 30}))
            }
            _ => settings.set("/statusLine/command", json!(command)),
        })?;
    }
    Ok(())
}

fn marketplace_plugin(settings: &Value) -> Option<String> {
    let mut enabled = settings["enabledPlugins"].as_object()?.iter().filter(|(_, on)| **on == true);
    enabled
        .find(|(name, _)| name.starts_with("rewarm@") && *name != OWN_PLUGIN)
        .map(|(name, _)| rewarm_audit::render::plain(name))
}

pub struct ClaudeCode;

impl Installer for ClaudeCode {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || paths.home.join(".claude.json").is_file() || setup::on_path("claude").is_some()
    }

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()> {
        let bundle = bundle(job.paths);
        bundle.check()?;
        if options.status_line {
            set_status_line(job, &options.program)?;
        }
        job.write(&bundle, &options.program)?;
        job.say("it starts with your next session; try /advise");
        Ok(())
    }

    fn uninstall(&self, job: &mut Job) -> Result<()> {
        job.remove(&bundle(job.paths))?;
        job.take_back("the status line", &settings_path(job.paths), Syntax::Json, |settings| {
            if is_own_status_line(&settings.value["statusLine"]) { settings.remove("/statusLine") } else { Ok(()) }
        })?;
        if let Some(name) = marketplace_plugin(&settings(job.paths).unwrap_or_default()) {
            job.say(format!("the marketplace's plugin is still on: remove it with `claude plugin uninstall {name}`"));
        }
        Ok(())
    }

    fn checkup(&self, app: &App) -> Checkup {
        let (bundle, path) = (bundle(&app.paths), settings_path(&app.paths));
        let mut checkup = Checkup::of(&bundle, &app.paths);
        checkup.never_held =
            "headless runs (-p, the SDK), Desktop and VS Code, notifications, scheduled and mid-turn prompts";
        checkup.problems.extend(Settings::read(&path, Syntax::Json).err().map(|error| format!("{error:#}")));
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
