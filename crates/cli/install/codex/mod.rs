//! Connecting to Codex: command hooks, and three skills that exist so that their names can be typed.

pub mod handlers;
mod hooks_file;
pub mod skills;
mod trust;

use anyhow::Result;

use self::trust::Trust;
use super::{Checkup, InstallOptions, Installer, Job};
use crate::{
    app::App,
    hosts::codex::{config, home},
    paths::Paths,
    setup,
};

pub struct Codex;

impl Installer for Codex {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || setup::on_path("codex").is_some()
    }

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()> {
        handlers::install(job, &options.program)?;
        skills::install(job)?;
        match Trust::of_own_handlers(job.paths) {
            Trust::Given => job.say("try $advise"),
            Trust::SwitchedOff => {}
            wanting => job.say(wanting.in_words()),
        }
        Ok(())
    }

    fn uninstall(&self, job: &mut Job) -> Result<()> {
        handlers::uninstall(job)?;
        skills::bundles(job.paths).iter().try_for_each(|(_, bundle)| job.remove(bundle))
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = handlers::checkup(&app.paths);
        checkup.never_held = "`codex exec`, subagents, and mid-turn prompts";
        checkup.outdated |= !skills::are_current(&app.paths);
        checkup.remarks.push("autopilot cannot act, since a hook cannot compact here".to_owned());
        let trust = Trust::of_own_handlers(&app.paths);
        let list = if trust == Trust::SwitchedOff { &mut checkup.problems } else { &mut checkup.remarks };
        list.push(trust.in_words().to_owned());
        checkup
    }
}
