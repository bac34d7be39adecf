//! Where a session is stored, and the ways to read it.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::{Detail, Error, ErrorKind, EventKind, Harness, Session, TailExtent, Tokens, harness::Scope};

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

    /// Tells the harness from the file's content.
    pub fn recognise(path: &Path) -> Result<Log, Error> {
        let harness = || {
            let mut file = open(path)?;
            let mut head = Vec::new();
            // The first line nearly always tells, but it may be long or damaged.
            for more in [4 << 10, 32 << 10, 1 << 20, 32 << 20] {
                head.reserve(more);
                let ended = file.by_ref().take(more as u64).read_to_end(&mut head)? < more;
                if let Some(&harness) = Harness::ALL.iter().find(|harness| harness.reader().recognises(&head)) {
                    return harness.reader().confirm(path).map(|()| harness);
                } else if ended {
                    break;
                }
            }
            // A session that has only just begun.
            if head.trim_ascii().is_empty() { Ok(Harness::ClaudeCode) } else { Err(ErrorKind::UnknownFormat) }
        };
        harness().map(|harness| Log::new(harness, path)).map_err(|cause| cause.at(path))
    }

    /// The end of the live branch. Its time does not grow with the log.
    pub fn tail(&self, extent: TailExtent, detail: Detail) -> Result<Session, Error> {
        self.read(Scope::Tail(extent), detail)
    }

    /// The start of the session, up to its first request.
    pub fn head(&self, detail: Detail) -> Result<Session, Error> {
        self.read(Scope::Head, detail)
    }

    /// The whole live branch, across compactions.
    pub fn conversation(&self, detail: Detail) -> Result<Session, Error> {
        self.read(Scope::Live, detail)
    }

    /// Every session in the file at [`Detail::Counts`], with every request that was billed, on whichever branch.
    /// Copies of one response in several sessions share their `id`.
    pub fn ledgers(&self) -> Result<Vec<Session>, Error> {
        self.harness.reader().ledgers(self).map_err(|cause| cause.at(&self.path))
    }

    fn read(&self, scope: Scope, detail: Detail) -> Result<Session, Error> {
        self.harness.reader().read(self, scope, detail).map_err(|cause| cause.at(&self.path))
    }
}

impl Session {
    /// The size of the first request, unless that already carried a compacted history.
    pub fn first_context(&self) -> Option<Tokens> {
        let mut before_compaction =
            self.events.iter().take_while(|event| !matches!(event.kind, EventKind::Compaction(_)));
        before_compaction.find_map(|event| event.work()).filter(|first| first.is_counted()).map(|first| first.context)
    }
}

impl Harness {
    /// The files and folders under the harness's own folder that hold all of its logs.
    pub fn stores(self, home: &Path) -> Vec<PathBuf> {
        self.reader().stores(home).into_iter().filter(|store| store.exists()).collect()
    }
}

/// `root` itself if it is a file, else the files at any depth below it that may be logs.
pub fn logs_under(root: &Path) -> impl Iterator<Item = Result<PathBuf, Error>> {
    walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => {
            let likely = entry.path().extension().is_some_and(|ending| ending == "jsonl" || ending == "db");
            (likely || entry.depth() == 0).then(|| Ok(entry.into_path()))
        }
        Err(error) => {
            let path = error.path().unwrap_or(root).to_owned();
            error.into_io_error().map(|error| Err(ErrorKind::Io(error).at(&path)))
        }
    })
}

/// Opening a pipe would wait for a writer, and a device never ends.
pub(crate) fn open(path: &Path) -> Result<File, ErrorKind> {
    if fs::metadata(path)?.is_file() { Ok(File::open(path)?) } else { Err(ErrorKind::NotAFile) }
}
