//! Where a session is stored, and the interface of the readers.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Detail, Error, ErrorKind, Harness, Session, TailExtent, file};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Log {
    pub harness: Harness,
    pub path: PathBuf,
    /// Which session, where the file holds several; by default the newest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The row that the live branch ends at, where the harness knows better than the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leaf: Option<String>,
}

/// A session on disk that has not been read.
#[derive(Clone, Debug)]
pub struct Found {
    pub log: Log,
    pub id: String,
    /// Bookkeeping moves this too, so it only orders sessions.
    pub touched: SystemTime,
}

impl Log {
    pub fn new(harness: Harness, path: impl Into<PathBuf>) -> Log {
        Log { harness, path: path.into(), session: None, leaf: None }
    }
}

/// Which sessions to look for.
#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    All,
    /// Those started in this folder. A reader may give only the newest few.
    In(&'a Path),
    /// Those whose id starts with this.
    Id(&'a str),
}

/// Which part of a session a read gives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scope {
    /// The end of the live branch.
    Tail(TailExtent),
    /// The start, up to the first request.
    Head,
    /// The whole live branch.
    Live,
}

/// Is given each session of a file with its place among them, in any order and on any thread.
pub(crate) type TakeLedger<'a> = &'a (dyn Fn(usize, Session) + Sync);

/// Says whether some bytes of a log hold what is looked for.
pub type Matcher<'a> = &'a (dyn Fn(&[u8]) -> bool + Sync);

/// What each harness's module provides. Nothing outside that module knows its format.
pub(crate) trait Reader: Sync {
    /// Whether the file, which starts with `head`, is this harness's.
    fn recognises(&self, path: &Path, head: &[u8]) -> Result<bool, ErrorKind>;

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind>;

    /// At least the matching rows that a read at `detail` abridged, whole. The default is for a reader that keeps all
    /// output at [`Detail::RecentOutput`].
    fn abridged(&self, log: &Log, detail: Detail, _: Matcher) -> Result<Session, ErrorKind> {
        if detail >= Detail::RecentOutput {
            return Ok(Session::new(log.harness, ""));
        }
        self.read(log, Scope::Live, Detail::Everything)
    }

    fn ledgers(&self, log: &Log, since: Option<Timestamp>, take: TakeLedger) -> Result<(), ErrorKind>;

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found>;

    fn stores(&self, home: &Path) -> Vec<PathBuf>;
}

/// `root` itself if it is a file, else the files at any depth below it that may be logs.
pub fn logs_under(root: &Path) -> impl Iterator<Item = Result<PathBuf, Error>> {
    walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => {
            let name = entry.file_name().to_string_lossy();
            let likely = file::stem(&name).is_some() || name.ends_with(".db");
            (likely || entry.depth() == 0).then(|| Ok(entry.into_path()))
        }
        Err(error) => {
            let path = error.path().unwrap_or(root).to_owned();
            error.into_io_error().map(|error| Err(ErrorKind::Io(error).at(&path)))
        }
    })
}
