//! Connecting to Claude Code. A plugin in its skills folder loads by itself, so only the status line needs a setting.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Checkup, InstallOptions, Installer, Job, StatusLine};
use crate::{
    app::App,
    files,
    hosts::claude_code::{cannot_compact, home, settings, settings_path},
    paths::Paths,
    setup::{self, Bundle, OwnCommand, Settings, Syntax, embedded},
};

/// What Claude Code calls the plugin that `install` writes.
const OWN_PLUGIN: &str = "rewarm@skills-dir";
const ARGUMENTS: &str = "statusline";

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        kind: "plugin",
        home: home(paths),
        folder: home(paths).join("skills/rewarm"),
        files: &[
            ("hooks/register.js", embedded!("claude-code/hooks/register.js")),
            ("hooks/binary.js", embedded!("claude-code/hooks/binary.js")),
            ("hooks/compaction.js", embedded!("claude-code/hooks/compaction.js")),
            ("hooks/countdown.js", embedded!("claude-code/hooks/countdown.js")),
            ("hooks/effects.js", embedded!("claude-code/hooks/effects.js")),
            ("hooks/history.js", embedded!("claude-code/hooks/history.js")),
            ("hooks/mentions.js", embedded!("claude-code/hooks/mentions.js")),
            ("hooks/prompt.js", embedded!("claude-code/hooks/prompt.js")),
            ("hooks/screen.js", embedded!("claude-code/hooks/screen.js")),
            ("hooks/threshold.js", embedded!("claude-code/hooks/threshold.js")),
            ("hooks/undo.js", embedded!("claude-code/hooks/undo.js")),
            ("state.d.ts", embedded!("claude-code/state.d.ts")),
            ("commands/advise.md", embedded!("claude-code/commands/advise.md")),
            ("commands/handoff.md", embedded!("claude-code/commands/handoff.md")),
            ("commands/pickup.md", embedded!("claude-code/commands/pickup.md")),
            ("hooks/hooks.json", embedded!("claude-code/hooks/hooks.json")),
            (".claude-plugin/plugin.json", embedded!("claude-code/.claude-plugin/plugin.json")),
        ],
    }
}

fn own_command(paths: &Paths, status_line: &Value) -> Option<OwnCommand> {
    OwnCommand::parse(paths, status_line["command"].as_str()?, ARGUMENTS)
}

fn set_status_line(job: &mut Job, options: &InstallOptions) -> Result<()> {
    let path = settings_path(job.paths);
    let old = Settings::read(&path, Syntax::Json)?.value["statusLine"].take();
    let own = own_command(job.paths, &old);
    // The status line is all that rewarm ever changes in this file, so a receipt shows that it was set or declined.
    let was_removed = old.is_null() && home(job.paths).is_dir() && setup::has_receipt(job.paths, &path);
    if was_removed && options.status_line == StatusLine::UnlessRemoved {
        job.say("the status line that you removed or declined stays off; `rewarm install --statusline` sets it");
    } else if !old.is_null() && own.is_none() {
        job.say("your status line is kept; `rewarm statusline --help` shows how to add to it");
    } else if files::is_read_only(&path) {
        job.say(format!("{} is read-only, so its status line is left as it is", job.paths.show(&path)));
    } else {
        let command = setup::shell_command(&options.program, ARGUMENTS)?;
        job.edit("status line set", &path, Syntax::Json, |settings| match &own {
            Some(own) => settings.set("/statusLine/command", own.running(&options.program)?.into()),
            None => settings.set("/statusLine", json!({"type": "command", "command": command, "refreshInterval": 30})),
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
        match options.status_line {
            StatusLine::No => setup::leave_receipt(job.paths, &settings_path(job.paths))?,
            _ => set_status_line(job, options)?,
        }
        job.write(&bundle, &options.program)?;
        job.say("it starts with your next session; try /advise");
        Ok(())
    }

    fn uninstall(&self, job: &mut Job) -> Result<()> {
        job.remove(&bundle(job.paths))?;
        let paths = job.paths;
        job.take_back("the status line", &settings_path(paths), Syntax::Json, |settings| {
            own_command(paths, &settings.value["statusLine"]).map_or(Ok(()), |_| settings.remove("/statusLine"))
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
        let reach = if cannot_compact(&app.paths) {
            "nowhere, since DISABLE_COMPACT is set"
        } else if settings["autoCompactEnabled"] == false {
            "only at a prompt typed in the terminal, since auto-compact is off"
        } else {
            "in the terminal, editors and headless runs, but not in subagents"
        };
        checkup.remarks.push(format!("autopilot can act {reach}; it needs mods, which are on by default"));
        checkup.remarks.push(match &settings["statusLine"] {
            Value::Null => "status line: none".to_owned(),
            line if own_command(&app.paths, line).is_some() => "status line: rewarm's".to_owned(),
            _ => "status line: your own".to_owned(),
        });
        checkup
    }
}
