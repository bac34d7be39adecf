//! The files that an audit is about to read, and those that are too old to matter to it.

use std::{cmp::Reverse, fs, mem, path::PathBuf, time::Duration};

use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;
use rewarm_session::{Error, logs_under};

/// The clock that dated a file may differ from the one that dated its lines, as on a network drive.
const CLOCK_ERROR: Duration = Duration::from_hours(1);
/// Archives and images give every file a fixed date, such as 1970 or 1980. This is about the year 2000.
const EARLIEST_REAL_DATE: Duration = Duration::from_hours(30 * 365 * 24);

#[derive(Debug, Default)]
pub struct Files {
    /// Largest first.
    pub(super) found: Vec<File>,
    /// Logs that were last written before `since`.
    pub(super) old: Vec<File>,
    pub(super) since: Option<Timestamp>,
    pub(super) failures: Vec<Error>,
}

#[derive(Debug)]
pub(super) struct File {
    pub path: PathBuf,
    pub bytes: u64,
    /// Asked for by name, so that it is a fault if it is no log.
    pub named: bool,
}

impl Files {
    /// The given files, and what may be logs at any depth in the given folders. A log that was last written before
    /// `since` holds nothing from then on, and is set aside.
    pub fn under(roots: &[PathBuf], since: Option<Timestamp>) -> Files {
        // A period may be counted from a clock that is set ahead, and files are dated by the real one.
        let since = since.and_then(|since| since.min(Timestamp::now()).checked_sub(CLOCK_ERROR).ok());
        let old_dates = since.map(|since| Timestamp::UNIX_EPOCH + EARLIEST_REAL_DATE..since);
        let mut files = Files { since, ..Files::default() };
        for root in roots {
            let examine = |path: PathBuf| {
                let metadata = fs::metadata(&path).ok();
                let file = File { named: path == *root, bytes: metadata.as_ref().map_or(0, fs::Metadata::len), path };
                let written = metadata
                    .and_then(|it| Timestamp::try_from(it.modified().ok()?).ok())
                    .filter(|_| !file.named && !file.is_database());
                (old_dates.as_ref().zip(written).is_some_and(|(old, written)| old.contains(&written)), file)
            };
            for entry in
                logs_under(root).collect::<Vec<_>>().into_par_iter().map(|it| it.map(examine)).collect::<Vec<_>>()
            {
                match entry {
                    Ok((true, file)) => files.old.push(file),
                    Ok((false, file)) => files.found.push(file),
                    Err(error) => files.failures.push(error),
                }
            }
        }
        files.found.sort_by(|a, b| (Reverse(a.bytes), &a.path).cmp(&(Reverse(b.bytes), &b.path)));
        files.found.dedup_by(|a, b| a.path == b.path);
        files
    }

    pub fn bytes(&self) -> u64 {
        self.found.iter().map(|file| file.bytes).sum()
    }

    /// Takes out the old logs of these sessions. Every harness ends a log's name with its session's id, though a
    /// later part has `_` and an id of its own after that.
    pub(super) fn take_old(&mut self, ids: &HashSet<&str>) -> Vec<File> {
        let lengths: HashSet<usize> = ids.iter().map(|id| id.len()).filter(|&length| length > 0).collect();
        let is_wanted = |file: &File| {
            let stem = file.path.to_str().and_then(|path| Some(path.rsplit_once(".jsonl")?.0)).unwrap_or_default();
            let ends_with_an_id = |name: &str| {
                let mut ends = lengths.iter().filter_map(|&length| name.get(name.len().checked_sub(length)?..));
                ends.any(|end| ids.contains(end))
            };
            ends_with_an_id(stem) || stem.rsplit_once('_').is_some_and(|(start, _)| ends_with_an_id(start))
        };
        let wanted;
        (wanted, self.old) = mem::take(&mut self.old).into_iter().partition(is_wanted);
        wanted
    }
}

impl File {
    /// Its newest rows may be in a journal beside it, so its own date says nothing.
    pub fn is_database(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "db")
    }
}
