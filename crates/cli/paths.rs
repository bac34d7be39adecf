//! Where rewarm keeps its files.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use directories::BaseDirs;

pub struct Paths {
    pub home: PathBuf,
    pub config: PathBuf,
    /// What a person would miss: briefs, backups and the record of holds.
    pub data: PathBuf,
    /// What can be deleted at any time.
    pub state: PathBuf,
}

impl Paths {
    pub fn find() -> Result<Paths> {
        let base = BaseDirs::new().context("cannot find your home folder: set HOME")?;
        let data = base.data_local_dir().join("rewarm");
        Ok(Paths {
            home: base.home_dir().to_owned(),
            config: base.config_dir().join("rewarm").join("config.toml"),
            state: base.state_dir().map_or_else(|| data.join("state"), |state| state.join("rewarm")),
            data,
        })
    }

    /// The folder that `variable` names, else `usual` under the home folder.
    pub fn named_or(&self, variable: &str, usual: &str) -> PathBuf {
        let named = env::var_os(variable).filter(|value| !value.is_empty());
        named.map_or_else(|| self.home.join(usual), |named| self.expand(named.as_ref()))
    }

    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }

    /// For people to read: with `~` for the home folder.
    pub fn show(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.home).map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest));
        // Joining the parts again gives every separator the form that this system prefers.
        rewarm_audit::render::plain(&PathBuf::from_iter(short.components()).to_string_lossy())
    }
}

/// The spelling by which paths compare: absolute, with links followed as far as the path exists.
/// On Windows it has no `\\?\` in front, which no harness and no person writes.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let from = |above: &Path| {
        let rest = path.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(from).unwrap_or_else(|| path.clone())
}

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
