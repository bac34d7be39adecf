//! The ways to find and read logs. Each call goes to the reader of its harness.

use std::{
    collections::BTreeMap,
    io::Read,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use jiff::Timestamp;

use crate::{
    Detail, Error, ErrorKind, EventKind, Found, Harness, Log, Matcher, Session, TailExtent, Wanted, claude_code, codex,
    file::open,
    log::{Reader, Scope},
    model::PASTE_END,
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

    /// What a [`Log::conversation`] at `detail` may have left out or cut: calls, their results, reasoning and long
    /// pastes. It has at least those that `matches` accepts, and a result may come without its call.
    pub fn abridged(&self, detail: Detail, matches: Matcher) -> Result<Session, Error> {
        let mut session =
            self.harness.reader().abridged(self, detail, matches).map_err(|cause| cause.at(&self.path))?;
        session.events.retain(|event| match &event.kind {
            EventKind::Prompt(prompt) => prompt.text.bytes > PASTE_END,
            EventKind::Reply(_) => false,
            _ => true,
        });
        Ok(session)
    }

    /// Every session in the file at [`Detail::Counts`], with every request that was billed, on whichever branch.
    /// Copies of one response in several sessions share their `id`.
    pub fn ledgers(&self) -> Result<Vec<Session>, Error> {
        self.reduce_ledgers(None, |session| session)
    }

    /// What `reduce` makes of each of [`Log::ledgers`] on the thread that read it, so that a database is never in
    /// memory whole. Its sessions that were last used before `since` may be left out.
    pub fn reduce_ledgers<T: Send>(
        &self,
        since: Option<Timestamp>,
        reduce: impl Fn(Session) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let reduced = Mutex::new(BTreeMap::new());
        let take = |place, session| {
            let own = reduce(settle(session, Detail::Counts));
            reduced.lock().unwrap_or_else(PoisonError::into_inner).insert(place, own);
        };
        self.harness.reader().ledgers(self, since, &take).map_err(|cause| cause.at(&self.path))?;
        Ok(reduced.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect())
    }

    fn read(&self, scope: Scope, detail: Detail) -> Result<Session, Error> {
        let session = self.harness.reader().read(self, scope, detail).map_err(|cause| cause.at(&self.path))?;
        Ok(settle(session, detail))
    }
}
