//! What rewarm keeps on disk. Each file is replaced in one step, and is its owner's alone.

pub mod briefs;
pub mod errors;
mod fingerprints;
pub mod holds;
mod json;
mod locked;
pub mod pause;
pub mod plans;
pub mod resets;
pub mod sessions;
pub mod terminals;
pub mod windows;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use rewarm_session::Harness;
use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    json::{Version, load},
    locked::Locked,
};
use crate::{files, paths::Paths};

const STATE_LIFETIME: Duration = Duration::from_hours(7 * 24);

/// Reads, changes and writes a file under the lock.
pub fn update<T, R>(paths: &Paths, path: &Path, change: impl FnOnce(&mut T) -> R) -> Result<R>
where
    T: Serialize + DeserializeOwned + Default,
{
    let _lock = files::lock(paths)?;
    json::edit(path, change)
}

/// A file name for an id that came from outside, and so could be a path.
fn name_for(harness: Harness, id: &str) -> String {
    let plain =
        (1..=80).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    format!("{}-{}", harness.name(), if plain { id.to_owned() } else { files::digest(id) })
}

fn state_file(paths: &Paths, folder: &str, harness: Harness, id: &str) -> PathBuf {
    paths.state.join(folder).join(name_for(harness, id) + ".json")
}

/// The files in a folder whose names fit, with their ages by the file system's own clock, youngest first.
fn by_age(folder: &Path, fits: impl Fn(&str) -> bool) -> Vec<(Duration, PathBuf)> {
    let aged = |entry: fs::DirEntry| {
        Some((entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), entry.path()))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.filter(|it| fits(&it.file_name().to_string_lossy())).filter_map(aged).collect();
    files.sort_unstable();
    files
}

/// Removes state that is too old to matter, and what killed writers left behind.
pub fn sweep(paths: &Paths) {
    let expiring = [paths.state.join(sessions::FOLDER), paths.state.join(terminals::FOLDER)];
    for folder in expiring.iter().chain([&paths.state, &paths.data, &briefs::folder(paths)]) {
        for (age, path) in by_age(folder, |_| true) {
            let unfinished = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(files::UNFINISHED));
            let expired = expiring.contains(folder) && age > STATE_LIFETIME && load::<()>(&path).is_ok();
            if expired || (unfinished && age > Duration::from_mins(1)) {
                _ = fs::remove_file(path);
            }
        }
    }
}
