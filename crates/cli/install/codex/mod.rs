//! Connecting to Codex: command hooks, and three skills that exist so that their names can be typed.

pub mod handlers;
pub mod skills;

use anyhow::Result;

use super::{Checkup, InstallOptions, Installer};
use crate::{
    app::App,
    hosts::codex::{config, home},
    paths::Paths,
    setup::{self},
};

const TRUST: &str = "Codex runs no hook until you trust it: do so at its next start, under \"Hooks need review\"";

pub struct Codex;

impl Installer for Codex {
    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || setup::on_path("codex").is_some()
    }

    fn install(&self, app: &App, options: &InstallOptions) -> Result<Vec<String>> {
        let mut done = handlers::install(app, &options.program)?;
        done.extend(skills::install(app)?);
        done.push(if handlers::are_trusted(&app.paths) { "try $advise" } else { TRUST }.to_owned());
        Ok(done)
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        Ok([handlers::uninstall(app)?, skills::uninstall(app)?].concat())
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = handlers::checkup(app);
        checkup.never_held = "`codex exec`, subagents, and mid-turn prompts";
        checkup.outdated |= !skills::are_current(&app.paths);
        checkup.remarks.push(match handlers::are_trusted(&app.paths) {
            true => "hooks: trusted in Codex, which asks again if they are edited".to_owned(),
            false => TRUST.to_owned(),
        });
        checkup
    }
}
