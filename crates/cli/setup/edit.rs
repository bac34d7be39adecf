//! Changing a file that is somebody else's: under the lock, with a backup, in one step, and through any link.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{files, paths::Paths};

const BOM: &str = "\u{feff}";
const MOST_BACKUPS: u32 = 5;
const RECEIPT_FORMAT: u32 = 1;

/// What a file was before rewarm first changed it, for as long as nobody else has changed it since.
#[derive(Default, Serialize, Deserialize)]
struct Receipt {
    format: u32,
    before: Option<String>,
    digest_after: String,
}

/// Gives `change` the file's text, or `None` if there is no file, and writes what it returns, if anything.
/// Returns where the old text was saved.
pub fn rewrite(
    paths: &Paths,
    path: &Path,
    change: impl FnOnce(Option<&str>) -> Result<Option<String>>,
) -> Result<Option<PathBuf>> {
    let _lock = files::lock(paths)?;
    let file = Edited::open(paths, path)?;
    let Some(new) = file.changed(change)? else {
        // The change may have come with the person's dotfiles.
        return file.old.map(|_| leave_receipt(paths, path)).transpose().map(|_| None);
    };
    let receipt = file.read_receipt();
    let backup = file.back_up(paths, path)?;
    file.write(&new)?;
    if let Some(receipt) = receipt {
        let before = if file.is_as_left(&receipt) { receipt.before } else { file.old };
        let receipt = Receipt { format: RECEIPT_FORMAT, before, digest_after: files::digest(&new) };
        files::replace(&file.receipt, &serde_json::to_vec(&receipt)?, |_| Ok(()))?;
    }
    Ok(backup)
}

/// For a file that was not changed. This receipt matches no text, so it restores none.
pub fn leave_receipt(paths: &Paths, path: &Path) -> Result<()> {
    if has_receipt(paths, path) {
        return Ok(());
    }
    let blank = serde_json::to_vec(&Receipt { format: RECEIPT_FORMAT, ..Receipt::default() })?;
    files::replace(&kept_for(paths, path, "receipt"), &blank, |_| Ok(()))
}

/// Whether rewarm has made, found or been denied its change in this file, and has not taken it back.
pub fn has_receipt(paths: &Paths, path: &Path) -> bool {
    kept_for(paths, path, "receipt").exists()
}

/// Undoes [`rewrite`] with `change`. If the file is as rewarm left it, the very bytes from before
/// come back. Says whether anything changed.
pub fn take_back(paths: &Paths, path: &Path, change: impl Fn(Option<&str>) -> Result<Option<String>>) -> Result<bool> {
    let _lock = files::lock(paths)?;
    let file = Edited::open(paths, path)?;
    let Some(new) = file.changed(&change)? else { return Ok(false) };
    let receipt = file.read_receipt();
    file.back_up(paths, path)?;
    let Some(receipt) = receipt else { return file.write(&new).map(|()| true) };
    let was_clean = change(receipt.before.as_deref().map(without_bom)).is_ok_and(|changed| changed.is_none());
    match (file.is_as_left(&receipt) && was_clean, receipt.before) {
        (true, None) => fs::remove_file(&file.target).with_context(|| format!("cannot remove {}", path.display()))?,
        (true, Some(before)) => file.write(&before)?,
        (false, _) => file.write(&new)?,
    }
    _ = fs::remove_file(&file.receipt);
    Ok(true)
}

/// Keeps the last few versions of a file. The newest ends in `.1`.
pub fn back_up(paths: &Paths, path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let numbered = |number: u32| kept_for(paths, path, &number.to_string());
    for number in (1..MOST_BACKUPS).rev() {
        _ = fs::rename(numbered(number), numbered(number + 1));
    }
    files::replace(&numbered(1), bytes, fs::File::sync_all).map(|()| numbered(1))
}

fn kept_for(paths: &Paths, path: &Path, ending: &str) -> PathBuf {
    let (whose, name) = (files::digest(path.as_os_str().as_encoded_bytes()), path.file_name().unwrap_or_default());
    paths.data.join("backups").join(format!("{}-{}.{ending}", &whose[..8], name.display()))
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

struct Edited {
    /// With links followed, so that they survive.
    target: PathBuf,
    old: Option<String>,
    receipt: PathBuf,
}

impl Edited {
    fn open(paths: &Paths, path: &Path) -> Result<Edited> {
        let dangling = || Some(path.parent()?.join(fs::read_link(path).ok()?));
        let target = dunce::canonicalize(path).ok().or_else(dangling).unwrap_or_else(|| path.to_owned());
        let old = files::small_file(&target)?.map(String::from_utf8).transpose().ok();
        let old = old.filter(|old| old.as_ref().is_none_or(|text| !text.contains('\0')));
        let old =
            old.with_context(|| format!("{} is not UTF-8, so it is left as it is: save it as UTF-8", path.display()))?;
        Ok(Edited { target, old, receipt: kept_for(paths, path, "receipt") })
    }

    fn changed(&self, change: impl FnOnce(Option<&str>) -> Result<Option<String>>) -> Result<Option<String>> {
        let old = self.old.as_deref();
        let new =
            change(old.map(without_bom)).with_context(|| format!("{} is left as it is", self.target.display()))?;
        let bom = if old.is_some_and(|old| old.starts_with(BOM)) { BOM } else { "" };
        let new = new.map(|new| format!("{bom}{new}")).filter(|new| Some(&**new) != old);
        let read_only = files::is_read_only(&self.target);
        ensure!(new.is_none() || !read_only, "{} is read-only, so it is left as it is", self.target.display());
        Ok(new)
    }

    /// `None` for one that is damaged or from a newer release. It is then left as it is, and the edit does without.
    fn read_receipt(&self) -> Option<Receipt> {
        let Some(bytes) = files::small_file(&self.receipt).ok()? else { return Some(Receipt::default()) };
        serde_json::from_slice(&bytes).ok().filter(|receipt: &Receipt| receipt.format == RECEIPT_FORMAT)
    }

    fn is_as_left(&self, receipt: &Receipt) -> bool {
        self.old.as_ref().is_some_and(|old| files::digest(old) == receipt.digest_after)
    }

    fn back_up(&self, paths: &Paths, path: &Path) -> Result<Option<PathBuf>> {
        self.old.as_ref().map(|old| back_up(paths, path, old.as_bytes())).transpose()
    }

    fn write(&self, text: &str) -> Result<()> {
        let permissions = fs::metadata(&self.target).map(|old| old.permissions());
        files::replace(&self.target, text.as_bytes(), |file| {
            permissions.into_iter().try_for_each(|permissions| file.set_permissions(permissions))?;
            file.sync_all()
        })
    }
}
