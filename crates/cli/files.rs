//! Reading small files, replacing them in one step, and the lock that all writers share.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Read, Write},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use fs2::FileExt;
use tempfile::NamedTempFile;

use crate::paths::Paths;

/// Settings, configuration and briefs are far smaller.
const LARGEST_FILE: u64 = 8 << 20;
/// Holders keep the lock for well under a millisecond.
const LOCK_PATIENCE: Duration = Duration::from_millis(700);
/// How the name of a file starts while it is being written.
pub const UNFINISHED: &str = ".rewarm-unfinished-";

/// The bytes of a small file, or `None` if there is no such file.
pub fn small_file(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = || {
        let metadata = match fs::metadata(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            metadata => metadata?,
        };
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= LARGEST_FILE, "it is over {} MiB", LARGEST_FILE >> 20);
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The text of a small file that a person may have saved from any editor.
pub fn text_file(path: &Path) -> Result<Option<String>> {
    Ok(small_file(path)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Whoever reads `path` sees the old bytes or the new, even if this process is killed or the disk is full.
pub fn replace(path: &Path, bytes: &[u8], finish: impl FnOnce(&File) -> std::io::Result<()>) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        make_folder(folder)?;
        let mut file = NamedTempFile::with_prefix_in(UNFINISHED, folder)?;
        file.write_all(bytes)?;
        finish(file.as_file())?;
        // Unlike `persist`, `rename` also replaces a file that a reader has open on Windows.
        let (_, written) = file.keep().map_err(|failure| failure.error)?;
        anyhow::Ok(fs::rename(&written, path).inspect_err(|_| _ = fs::remove_file(&written))?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn is_read_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.permissions().readonly())
}

fn make_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Held until the file is dropped, or the process ends in whatever way.
pub fn lock(paths: &Paths) -> Result<File> {
    let path = paths.state.join("lock");
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows cannot lock a file that is open only for appending.
    options.write(true).create(true).truncate(false);
    let open = || make_folder(&paths.state).and_then(|()| options.open(&path));
    let file = open().with_context(|| format!("cannot write {}", path.display()))?;
    let deadline = Instant::now() + LOCK_PATIENCE;
    while let Err(error) = file.try_lock_exclusive() {
        if Instant::now() > deadline {
            bail!("another process keeps {} locked ({error}): end it, or try again", path.display());
        }
        thread::sleep(Duration::from_millis(2));
    }
    Ok(file)
}

/// A fingerprint that stays the same from one release to the next.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_ref()))
}
