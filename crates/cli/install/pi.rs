//! Connecting to Pi, which loads any extension in its folder.

use anyhow::Result;

use super::{Checkup, InstallOptions, Installer};
use crate::{
    app::App,
    hosts::pi::home,
    paths::Paths,
    setup::{self, Bundle, embedded},
};

pub struct Pi;

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        folder: home(paths).join("extensions/rewarm"),
        files: &[("binary.js", embedded!("binary.js")), ("index.js", embedded!("pi/index.js"))],
        placeholder: setup::PLACEHOLDER,
    }
}

impl Installer for Pi {
    fn is_present(&self, paths: &Paths) -> bool {
        // Other programs are called `pi` too, so the name on PATH proves nothing.
        home(paths).is_dir()
    }

    fn install(&self, app: &App, options: &InstallOptions) -> Result<Vec<String>> {
        let bundle = bundle(&app.paths);
        bundle.write(&options.program)?;
        Ok(vec![
            format!("extension written to {}", app.paths.show(&bundle.folder)),
            "it starts with your next session, or with /reload; try /advise".to_owned(),
        ])
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        setup::remove(&app.paths, &bundle(&app.paths), &home(&app.paths))
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), "extension", &app.paths);
        checkup.never_held = "print, JSON and RPC runs, prompts from other extensions, and mid-turn prompts";
        let ceiling = app.config().ok().and_then(|config| config.unattended_ceiling);
        checkup.remarks.extend(ceiling.map(|ceiling| format!("unattended runs compact at {ceiling} tokens")));
        checkup
    }
}
