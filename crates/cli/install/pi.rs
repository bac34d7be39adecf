//! Connecting to Pi, which loads any extension in its folder.

use anyhow::Result;

use super::{Checkup, InstallOptions, Installer, Job};
use crate::{
    app::App,
    hosts::pi::home,
    paths::Paths,
    setup::{Bundle, embedded},
};

pub struct Pi;

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        kind: "extension",
        home: home(paths),
        folder: home(paths).join("extensions/rewarm"),
        files: &[
            ("binary.js", embedded!("binary.js")),
            ("effects.js", embedded!("claude-code/hooks/effects.js")),
            ("countdown.js", embedded!("countdown.js")),
            ("summary.js", embedded!("summary.js")),
            ("session.js", embedded!("pi/session.js")),
            ("history.js", embedded!("pi/history.js")),
            ("compaction.js", embedded!("pi/compaction.js")),
            ("prompts.js", embedded!("pi/prompts.js")),
            ("index.js", embedded!("pi/index.js")),
        ],
    }
}

impl Installer for Pi {
    fn is_present(&self, paths: &Paths) -> bool {
        // Other programs are called `pi` too, so the name on PATH proves nothing.
        home(paths).is_dir()
    }

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()> {
        job.write(&bundle(job.paths), &options.program)?;
        job.say("it starts with your next session, or with /reload; try /advise");
        Ok(())
    }

    fn uninstall(&self, job: &mut Job) -> Result<()> {
        job.remove(&bundle(job.paths))
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), &app.paths);
        checkup.never_held = "print, JSON and RPC runs, prompts from other extensions, and mid-turn prompts";
        checkup.remarks.push("autopilot can act in the terminal, and in print, JSON and RPC runs".to_owned());
        let ceiling = app.config().ok().and_then(|config| config.unattended_ceiling);
        checkup.remarks.extend(ceiling.map(|ceiling| format!("unattended runs compact at {ceiling} tokens")));
        checkup
    }
}
