//! What rewarm keeps on disk. Each file states its format, is replaced in one step, and is its owner's alone.

pub mod briefs;
pub mod errors;
pub mod holds;
pub mod pause;
pub mod sessions;
pub mod terminals;

use std::{
    fs::{self},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rewarm_session::Harness;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    app::App,
    files::{self, UNFINISHED, digest, lock, replace},
};

const FORMAT: u32 = 1;
const STATE_LIFETIME: Duration = Duration::from_hours(7 * 24);

#[derive(Deserialize)]
pub struct Version {
    pub format: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    format: u32,
    #[serde(flatten)]
    content: &'a T,
}

fn versioned<T: Serialize>(content: &T) -> Result<String> {
    Ok(serde_json::to_string(&Versioned { format: FORMAT, content })?)
}

fn is_newer(json: &[u8]) -> bool {
    serde_json::from_slice(json).is_ok_and(|version: Version| version.format > FORMAT)
}

/// A missing or damaged file reads as the default. One from a newer release is an error, so that nobody replaces it.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let Some(bytes) = files::small_file(path)? else { return Ok(T::default()) };
    ensure!(!is_newer(&bytes), "{} was written by a newer rewarm, and is left as it is: upgrade", path.display());
    Ok(serde_json::from_slice(&bytes).unwrap_or_default())
}

pub fn save<T: Serialize>(path: &Path, content: &T) -> Result<()> {
    replace(path, (versioned(content)? + "\n").as_bytes(), |_| Ok(()))
}

/// Reads, changes and writes a file under the lock. A file that is left with nothing to say is removed.
pub fn update<T, R>(app: &App, path: &Path, change: impl FnOnce(&mut T) -> R) -> Result<R>
where
    T: Serialize + DeserializeOwned + Default + PartialEq + Clone,
{
    let _lock = lock(&app.paths)?;
    let old: T = load(path)?;
    let mut new = old.clone();
    let result = change(&mut new);
    if new != old && new == T::default() {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    } else if new != old {
        save(path, &new)?;
    }
    Ok(result)
}

/// A file name for an id that came from outside, and so could be a path.
fn name_for(harness: Harness, id: &str) -> String {
    let plain =
        (1..=80).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    format!("{}-{}", harness.name(), if plain { id.to_owned() } else { digest(id) })
}

fn state_file(app: &App, folder: &str, harness: Harness, id: &str) -> PathBuf {
    app.paths.state.join(folder).join(name_for(harness, id) + ".json")
}

/// The files in a folder with their ages by the file system's own clock, youngest first.
fn by_age(folder: &Path) -> Vec<(Duration, PathBuf)> {
    let aged = |entry: fs::DirEntry| {
        Some((entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(aged).collect();
    files.sort_unstable();
    files
}

/// Removes state that is too old to matter, and what killed writers left behind.
pub fn sweep(app: &App) {
    let (state, data) = (&app.paths.state, &app.paths.data);
    let expiring = [state.join(sessions::FOLDER), state.join(terminals::FOLDER)];
    for folder in expiring.iter().chain([state, data, &briefs::folder(app)]) {
        for (age, path) in by_age(folder) {
            let unfinished =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(UNFINISHED.as_bytes()));
            let expired = expiring.contains(folder) && age > STATE_LIFETIME && load::<()>(&path).is_ok();
            if expired || (unfinished && age > Duration::from_mins(1)) {
                _ = fs::remove_file(path);
            }
        }
    }
}
