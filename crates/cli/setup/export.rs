//! Writing a file that the person named on the command line.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::edit::back_up;
use crate::{
    files::{self, replace},
    paths::Paths,
};

/// Whatever was there is first copied to rewarm's backups.
pub fn export(paths: &Paths, path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if fs::metadata(&target).is_ok_and(|old| !old.is_file()) {
        fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        return Ok(path.to_owned());
    }
    if let Some(old) = files::small_file(&target)?.filter(|old| !old.is_empty() && old != bytes) {
        let backup = back_up(paths, &target, &old)?;
        eprintln!("rewarm: what the file held before is in {}", paths.show(&backup));
    }
    replace(&target, bytes, File::sync_all).map(|()| target)
}
