//! Writing a file that the person named on the command line.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rewarm_session::Log;

use super::edit::back_up;
use crate::{
    files::{self, replace},
    paths::{self, Paths},
};

/// How SQLite, zstd, gzip, xz and bzip2 files start. Their logs cannot all be told from other content.
const PACKED: [&[u8]; 5] = [b"SQLite format 3\0", b"\x28\xb5\x2f\xfd", b"\x1f\x8b", b"\xfd7zXZ", b"BZh"];
/// These tell a log that is empty or damaged, and the files that belong to a database.
const LOG_ENDINGS: [&str; 6] = ["jsonl", "zst", "db", "db-wal", "db-shm", "db-journal"];

/// Fails if writing to `path` would replace a session log. With `--html *.jsonl`, the shell names one by accident.
pub fn spare_logs(path: &Path) -> Result<()> {
    let target = paths::resolved(path);
    if !target.is_file() {
        return Ok(());
    }
    let mut head = Vec::new();
    let read = File::open(&target).and_then(|file| file.take(4096).read_to_end(&mut head));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    let is_log = target.extension().is_some_and(|ending| LOG_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it)))
        || PACKED.iter().any(|start| head.starts_with(start))
        // A blank file would pass for a session that has just begun.
        || (!head.trim_ascii().is_empty() && Log::recognise(&target).is_ok());
    ensure!(
        !is_log,
        "{} is a session log, or may hold one, so it is left as it is: name another file to write",
        path.display()
    );
    Ok(())
}

/// Whatever was there is first copied to rewarm's backups.
pub fn export(paths: &Paths, path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    spare_logs(path)?;
    let target = paths::resolved(path);
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        return Ok(path.to_owned());
    }
    ensure!(!files::is_read_only(&target), "{} is read-only, so it is left as it is", path.display());
    if let Some(old) = files::small_file(&target)?.filter(|old| !old.is_empty() && old != bytes) {
        let backup = back_up(paths, &target, &old)?;
        eprintln!("rewarm: what the file held before is in {}", paths.show(&backup));
    }
    replace(&target, bytes, File::sync_all).map(|()| target)
}
