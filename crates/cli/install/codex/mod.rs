//! Connecting to Codex: command hooks, and three skills that exist so that their names can be typed.

pub mod handlers;
pub mod skills;

use anyhow::Result;

use super::{Checkup, InstallOptions, Installer, Job};
use crate::{
    app::App,
    hosts::codex::{config, home},
    paths::Paths,
    setup,
};

const TRUST: &str = "Codex runs no hook until you trust it: do so at its next start, under \"Hooks need review\"";

pub struct Codex;

impl Installer for Codex {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || setup::on_path("codex").is_some()
    }

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()> {
        handlers::install(job, &options.program)?;
        skills::install(job)?;
        job.say(if handlers::are_trusted(job.paths) { "try $advise" } else { TRUST });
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
        checkup.remarks.push(match handlers::are_trusted(&app.paths) {
            true => "hooks: trusted in Codex, which asks again if they are edited".to_owned(),
            false => TRUST.to_owned(),
        });
        checkup
    }
}
