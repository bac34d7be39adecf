//! Looking for sessions among many files, with as few calls to the system as will do.

use std::{
    fs::{self, DirEntry},
    io::Read,
    path::{Path, PathBuf},
    time::SystemTime,
};

use rayon::prelude::*;

use crate::{
    Found, Harness, Log, Wanted,
    file::{self, open},
    json::peek,
};

/// How many of a folder's sessions are given. The very newest may be empty, or be the one that is asking.
pub const FEW: usize = 32;
/// Files whose names tell when they began are looked at in batches of this size, latest first.
const BATCH: usize = 500;
/// Each file costs a call to the system, and more than this many are worth threads.
const WORTH_THREADS: usize = 128;

/// What lies directly in `folder`.
fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).map(|entry| entry.path())
}

/// A file of JSON lines, of which only the name is known.
pub struct LogFile {
    entry: DirEntry,
    pub stem: String,
}

/// How a harness names its logs.
pub struct Naming {
    pub harness: Harness,
    /// The session's id, from a file's stem. `None` for a file that is no person's session.
    pub id_of: fn(&str) -> Option<&str>,
}

impl Naming {
    /// The logs directly in `folder`, less those that `wanted` rules out by their id.
    pub fn list(&self, folder: &Path, wanted: Wanted) -> impl Iterator<Item = LogFile> + use<> {
        let (id_of, prefix) = (self.id_of, if let Wanted::Id(prefix) = wanted { prefix } else { "" }.to_owned());
        entries(folder).filter_map(move |entry| {
            let mut stem = entry.file_name().into_string().ok()?;
            stem.truncate(file::stem(&stem)?.len());
            id_of(&stem)?.starts_with(&prefix).then_some(LogFile { entry, stem })
        })
    }

    pub fn id<'a>(&self, file: &'a LogFile) -> Option<&'a str> {
        (self.id_of)(&file.stem)
    }

    /// The files that `fits`, newest first: all of them, or for one folder only a few.
    pub fn newest(
        &self,
        files: impl Iterator<Item = LogFile> + Send,
        wanted: Wanted,
        fits: impl Fn(&LogFile) -> bool + Sync,
    ) -> Vec<Found> {
        let most = if matches!(wanted, Wanted::In(_)) { FEW } else { usize::MAX };
        let date = |file: LogFile| Some((fits(&file).then(|| file.entry.metadata())?.ok()?.modified().ok()?, file));
        let newest_of = |mut dated: Vec<(SystemTime, LogFile)>| {
            dated.sort_unstable_by(|a, b| (b.0, &b.1.stem).cmp(&(a.0, &a.1.stem)));
            dated.truncate(most);
            dated
        };
        let of_batch = |batch: Vec<LogFile>| newest_of(batch.into_iter().filter_map(date).collect());
        let mut batches = in_batches(files, WORTH_THREADS).peekable();
        let mut dated = batches.next().map(of_batch).unwrap_or_default();
        if batches.peek().is_some() {
            dated.par_extend(batches.par_bridge().flat_map_iter(of_batch));
        }
        let found = |(touched, file): (SystemTime, LogFile)| {
            let id = self.id(&file)?.to_owned();
            Some(Found { id, touched, log: Log::new(self.harness, file.path()) })
        };
        newest_of(dated).into_iter().filter_map(found).collect()
    }

    /// [`Naming::newest`] for files whose names sort by their start, in `groups` that come latest first.
    pub fn latest(
        &self,
        groups: impl Iterator<Item = impl Iterator<Item = LogFile>>,
        wanted: Wanted,
        fits: impl Fn(&LogFile) -> bool + Sync,
    ) -> Vec<Found> {
        let files = groups.flat_map(|group| {
            let mut group: Vec<LogFile> = group.collect();
            group.sort_unstable_by(|a, b| b.stem.cmp(&a.stem));
            group
        });
        let mut found = Vec::new();
        for batch in in_batches(files, BATCH) {
            found.extend(self.newest(batch.into_iter(), wanted, &fits));
            if !found.is_empty() && matches!(wanted, Wanted::In(_)) {
                break;
            }
        }
        found
    }
}

fn in_batches<T>(mut items: impl Iterator<Item = T>, size: usize) -> impl Iterator<Item = Vec<T>> {
    std::iter::from_fn(move || Some(items.by_ref().take(size).collect::<Vec<T>>()).filter(|batch| !batch.is_empty()))
}

impl LogFile {
    pub fn path(&self) -> PathBuf {
        self.entry.path()
    }

    /// The start of the first line: enough to hold the short fields of a header.
    pub fn opening(&self) -> Vec<u8> {
        let mut bytes = [0; 2 << 10];
        let filled = open(&self.path()).ok().and_then(|mut file| file.read(&mut bytes).ok()).unwrap_or_default();
        bytes[..filled].split(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
    }
}

/// False only if one folder's sessions are wanted and the `cwd` in this header is another.
pub fn began_in(header: &[u8], wanted: Wanted) -> bool {
    let Wanted::In(folder) = wanted else { return true };
    Path::new(&*peek(header, r#""cwd""#).text()) == folder
}

/// Keeps one log of each session, the one with the greatest `rank`, and puts the newest first.
pub fn one_for_each_id<R: Ord>(found: &mut Vec<Found>, rank: impl Fn(&Found) -> R) {
    found.sort_unstable_by(|a, b| a.id.cmp(&b.id).then_with(|| rank(b).cmp(&rank(a))));
    found.dedup_by(|a, b| a.id == b.id);
    found.sort_by_key(|found| std::cmp::Reverse(found.touched));
}
