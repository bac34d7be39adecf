//! Codex's folders and settings.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rewarm_economics::{HostSettings, UsedModel};
use rewarm_session::{AutoCompaction, Harness, Tokens};

use super::{
    Host, NEVER, Target, in_and_above,
    layers::{Layers, system_folder},
    up_to_top,
};
use crate::{
    files,
    paths::{Paths, variable},
};

const LIMIT: &str = "model_auto_compact_token_limit";

pub struct Codex;

pub fn home(paths: &Paths) -> PathBuf {
    paths.named_or("CODEX_HOME", ".codex")
}

pub fn config(paths: &Paths) -> Option<toml::Table> {
    files::text_file(&home(paths).join("config.toml")).ok()??.parse().ok()
}

impl Host for Codex {
    fn logs(&self, paths: &Paths) -> PathBuf {
        home(paths)
    }

    fn current_session(&self) -> Option<String> {
        variable("CODEX_THREAD_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let names = ["AGENTS.md", "AGENTS.override.md"];
        let mut files = in_and_above(folder, &names);
        files.extend(names.map(|name| home(paths).join(name)));
        files
    }

    fn settings_for(&self, paths: &Paths, folder: &Path, model: &UsedModel) -> HostSettings {
        let config = Config::read(paths, folder);
        let layers = config.stronger.over(config.own);
        let window = window(&layers, model);
        let latest = window.map(|window| window.times(model.compactor.auto.share));
        let threshold = layers.get(&[LIMIT]).into_iter().chain(latest).min();
        let auto_compaction = threshold.map(|threshold| AutoCompaction { window: Some(threshold), ..NEVER });
        HostSettings { window, auto_compaction, ..HostSettings::default() }
    }

    fn auto_compact_setting(&self, paths: &Paths, target: &Target) -> Result<String> {
        let Config { stronger, own } = Config::read(paths, target.folder);
        ensure!(stronger.get::<Tokens>(&[LIMIT]).is_none(), "a project, a profile or a managed config sets {LIMIT}");
        if let Some(window) = window(&stronger.over(own), &target.model) {
            target.fits(window.times(target.model.compactor.auto.share))?;
        }
        // Below a table's header, the key would belong to that table.
        Ok(format!("{LIMIT} = {} at the top of {}", target.threshold.0, paths.show(&home(paths).join("config.toml"))))
    }
}

struct Config {
    /// What goes before the person's own: the managed config, the project's, and the chosen profile.
    stronger: Layers,
    /// The person's own, over the system's.
    own: Layers,
}

impl Config {
    fn read(paths: &Paths, folder: &Path) -> Config {
        let system = system_folder("codex", "/etc/codex", r"C:\ProgramData\OpenAI\Codex");
        let own_file = home(paths).join("config.toml");
        let own = Layers::toml([own_file.clone(), system.join("config.toml")]);
        let trust = |above: &Path| own.get::<String>(&["projects", above.to_str()?, "trust_level"]);
        let is_trusted = up_to_top(folder).find_map(trust).is_none_or(|level| level == "trusted");
        let project = in_and_above(folder, &[".codex/config.toml"]).into_iter();
        let project = project.filter(|file| is_trusted && *file != own_file);
        // Newer versions take a profile only from their command line.
        let profile = own.get::<String>(&["profile"]).and_then(|name| own.get(&["profiles", &name]));
        let stronger = Layers::toml([system.join("managed_config.toml")].into_iter().chain(project));
        Config { stronger: stronger.over(Layers(Vec::from_iter(profile))), own }
    }
}

/// The log has the window in force, whichever file, profile or option set it. Older logs leave the default.
fn window(layers: &Layers, model: &UsedModel) -> Option<Tokens> {
    let usual = Harness::Codex.compactor().auto.window;
    let logged = model.compactor.auto.window.filter(|&window| Some(window) != usual);
    logged.or_else(|| layers.get(&["model_context_window"])).or(usual)
}
