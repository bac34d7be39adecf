//! Looking for sessions among many files, with as few calls to the system as will do.

use std::{
    cmp::Reverse,
    fs::{self, DirEntry},
    io::Read,
    path::{Path, PathBuf},
    thread,
    time::SystemTime,
};

use crate::{Found, Harness, Log, Wanted, json::peek};

/// How many of a folder's sessions are given. The very newest may be empty, or be the one that is asking.
pub const FEW: usize = 8;
/// Files whose names tell when they began are looked at in batches of this size, latest first. So a resumed session
/// is found as the newest unless this many have begun since it did.
const BATCH: usize = 500;
/// Below this, starting threads takes longer than it saves.
const WORTH_THREADS: usize = 256;

/// What lies directly in `folder`.
pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).map(|entry| entry.path())
}

/// A `.jsonl` file of which only the name is known.
pub struct Listed {
    entry: DirEntry,
    stem: String,
}

/// How a harness names its logs.
pub struct Naming {
    pub harness: Harness,
    /// The session's id, from a file's stem. `None` for a file that is no person's session.
    pub id_of: fn(&str) -> Option<&str>,
}

impl Naming {
    /// The logs directly in `folder`, less those that `wanted` rules out by their id.
    pub fn list(&self, folder: &Path, wanted: Wanted) -> Vec<Listed> {
        let prefix = if let Wanted::Id(prefix) = wanted { prefix } else { "" };
        let listed = |entry: DirEntry| {
            let mut stem = entry.file_name().into_string().ok()?;
            stem.truncate(stem.strip_suffix(".jsonl")?.len());
            (self.id_of)(&stem)?.starts_with(prefix).then_some(Listed { entry, stem })
        };
        entries(folder).filter_map(listed).collect()
    }

    /// The files that `fits`, newest first: all of them, or for one folder only a few.
    pub fn newest(&self, files: &[Listed], wanted: Wanted, fits: impl Fn(&Listed) -> bool + Sync) -> Vec<Found> {
        let touched = |file: &Listed| file.entry.metadata().ok()?.modified().ok();
        let mut dated: Vec<(SystemTime, &Listed)> =
            in_parallel(files, |file| Some((fits(file).then(|| touched(file))??, file)));
        let order = |a: &(SystemTime, &Listed), b: &(SystemTime, &Listed)| (b.0, &b.1.stem).cmp(&(a.0, &a.1.stem));
        if matches!(wanted, Wanted::In(_)) && dated.len() > FEW {
            dated.select_nth_unstable_by(FEW, order);
            dated.truncate(FEW);
        }
        dated.sort_unstable_by(order);
        let found = |(touched, file): (SystemTime, &Listed)| {
            let id = (self.id_of)(&file.stem)?.to_owned();
            Some(Found { id, touched, log: Log::new(self.harness, file.entry.path()) })
        };
        dated.into_iter().filter_map(found).collect()
    }

    /// [`Naming::newest`] for files whose names sort by their start, in `groups` that come latest first.
    pub fn latest(
        &self,
        groups: impl Iterator<Item = Vec<Listed>>,
        wanted: Wanted,
        fits: impl Fn(&Listed) -> bool + Sync,
    ) -> Vec<Found> {
        let mut files = groups.flat_map(|mut group| {
            group.sort_unstable_by(|a, b| b.stem.cmp(&a.stem));
            group
        });
        let mut found = Vec::new();
        while found.is_empty() || !matches!(wanted, Wanted::In(_)) {
            let batch: Vec<Listed> = files.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                break;
            }
            found.extend(self.newest(&batch, wanted, &fits));
        }
        found.sort_by_key(|found| Reverse(found.touched));
        found
    }
}

impl Listed {
    pub fn path(&self) -> PathBuf {
        self.entry.path()
    }

    /// Enough of the file's start to hold the short fields of a header.
    pub fn opening(&self) -> Opening {
        let mut bytes = [0; 2 << 10];
        // Opening a pipe would wait for a writer.
        let is_file = self.entry.file_type().is_ok_and(|kind| kind.is_file() || self.entry.path().is_file());
        let read = || fs::File::open(self.entry.path())?.read(&mut bytes);
        let filled = is_file.then(read).and_then(Result::ok).unwrap_or_default();
        Opening(bytes[..filled].split(|&byte| byte == b'\n').next().unwrap_or_default().to_vec())
    }
}

pub struct Opening(pub Vec<u8>);

impl Opening {
    /// False only if one folder's sessions are wanted and this one's `cwd` is another.
    pub fn is_in(&self, wanted: Wanted) -> bool {
        let Wanted::In(folder) = wanted else { return true };
        Path::new(&*peek(&self.0, r#""cwd""#).text()) == folder
    }
}

/// Each item costs a call to the system, and those run side by side.
fn in_parallel<'a, T: Sync, U: Send>(items: &'a [T], map: impl Fn(&'a T) -> Option<U> + Sync) -> Vec<U> {
    let run = |share: &'a [T]| share.iter().filter_map(&map).collect::<Vec<U>>();
    if items.len() < WORTH_THREADS {
        return run(items);
    }
    let threads = thread::available_parallelism().map_or(1, usize::from).min(4);
    let (own, others) = items.split_at(items.len() / threads);
    thread::scope(|scope| {
        let start = |share| (share, thread::Builder::new().spawn_scoped(scope, move || run(share)));
        let started: Vec<_> = others.chunks(own.len() + threads).map(start).collect();
        let mut results = run(own);
        for (share, thread) in started {
            results.extend(thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| run(share)));
        }
        results
    })
}
