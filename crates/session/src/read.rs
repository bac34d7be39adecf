//! The ways to find and read logs. Each call goes to the reader of its harness.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use crate::{
    Detail, Error, ErrorKind, Found, Harness, Log, Session, TailExtent, Wanted, claude_code, codex,
    file::open,
    log::{Reader, Scope},
    opencode, pi,
    settle::settle,
};

impl Harness {
    fn reader(self) -> &'static dyn Reader {
        match self {
            Harness::ClaudeCode => &claude_code::ClaudeCode,
            Harness::Codex => &codex::Codex,
            Harness::OpenCode => &opencode::OpenCode,
            Harness::Pi => &pi::Pi,
        }
    }

    /// The sessions that people had with this harness, in no order. `home` is the harness's own folder: for Pi that of
    /// its sessions, and for OpenCode the database file.
    pub fn find(self, home: &Path, wanted: Wanted) -> Vec<Found> {
        self.reader().find(home, wanted)
    }

    /// The files and folders under the harness's own folder that hold all of its logs, subagents' included.
    pub fn stores(self, home: &Path) -> Vec<PathBuf> {
        self.reader().stores(home).into_iter().filter(|store| store.exists()).collect()
    }
}

impl Log {
    /// Tells the harness from the file's content.
    pub fn recognise(path: &Path) -> Result<Log, Error> {
        let harness = || {
            let mut file = open(path)?;
            let mut head = Vec::new();
            // The first line nearly always tells, but it may be long or damaged.
            for more in [4 << 10, 32 << 10, 1 << 20, 32 << 20] {
                head.reserve(more);
                let ended = file.by_ref().take(more as u64).read_to_end(&mut head)? < more;
                for &harness in Harness::ALL {
                    if harness.reader().recognises(path, &head)? {
                        return Ok(harness);
                    }
                }
                if ended {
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
        self.ledgers_since(None)
    }

    /// [`Log::ledgers`], perhaps without the sessions in a database that were last used before `since`.
    pub fn ledgers_since(&self, since: Option<Timestamp>) -> Result<Vec<Session>, Error> {
        let sessions = self.harness.reader().ledgers(self, since).map_err(|cause| cause.at(&self.path))?;
        Ok(sessions.into_iter().map(|session| settle(session, Detail::Counts)).collect())
    }

    fn read(&self, scope: Scope, detail: Detail) -> Result<Session, Error> {
        let session = self.harness.reader().read(self, scope, detail).map_err(|cause| cause.at(&self.path))?;
        Ok(settle(session, detail))
    }
}
