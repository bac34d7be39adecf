//! A rollout on disk, and those that it was forked from.

use std::{
    io::Read,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use super::{
    NAMING,
    header::Header,
    line::{self, Line},
    listings,
    thread::Thread,
};
use crate::{
    Detail, ErrorKind, Session, Wanted,
    find::children,
    jsonl::{self, lines, stop_if},
    log::open,
};

/// Forks of forks are followed this far, which also ends a loop.
const MOST_ANCESTORS: usize = 32;

#[derive(Clone)]
pub struct Rollout {
    pub path: PathBuf,
    pub header: Header,
    /// The byte at which the part that counts ends.
    pub end: u64,
}

impl Rollout {
    pub fn open(path: &Path) -> Result<Rollout, ErrorKind> {
        let mut header = Header::parse(&jsonl::first_line(path)?).unwrap_or_default();
        if header.id.is_empty() {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            header.id = (NAMING.id_of)(&stem).unwrap_or(&stem).to_owned();
        }
        Ok(Rollout { path: path.to_owned(), header, end: u64::MAX })
    }

    /// Calls `visit` on this rollout and then on each that it was forked from, until it breaks.
    pub fn lineage(
        self,
        mut visit: impl FnMut(&Rollout) -> Result<ControlFlow<()>, ErrorKind>,
    ) -> Result<(), ErrorKind> {
        let mut rollout = self;
        for _ in 0..MOST_ANCESTORS {
            match visit(&rollout)?.is_continue().then(|| rollout.base()).flatten() {
                Some(base) => rollout = base,
                None => break,
            }
        }
        Ok(())
    }

    /// The part of another rollout that this one continues. It may have been archived, or the two copied elsewhere.
    fn base(&self) -> Option<Rollout> {
        let base = self.header.base.as_ref()?;
        let is_base = |path: PathBuf| Rollout::open(&path).ok().filter(|other| other.header.id == base.thread_id);
        let is_store = |it: &&Path| it.ends_with("sessions") || it.ends_with("archived_sessions");
        let path = std::path::absolute(&self.path).ok()?;
        let found = match path.ancestors().take(5).find(is_store).and_then(Path::parent) {
            Some(home) => listings(home, Wanted::Id(&base.thread_id)).flatten().find_map(|file| is_base(file.path())),
            None => {
                let is_log = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "jsonl");
                children(path.parent()?).filter(is_log).find_map(is_base)
            }
        };
        found.map(|found| Rollout { end: base.end_byte_offset, ..found })
    }

    /// The whole conversation, or only its `head`.
    pub fn conversation(self, detail: Detail, head: bool) -> Result<Session, ErrorKind> {
        let mut thread = Thread::new(self.header.clone(), detail, false);
        let mut lineage = Vec::new();
        self.lineage(|rollout| {
            lineage.push(rollout.clone());
            Ok(ControlFlow::Continue(()))
        })?;
        for rollout in lineage.iter().rev() {
            if !(head && thread.has_usage()) {
                rollout.feed(&mut thread, detail, head)?;
            }
        }
        Ok(thread.finish())
    }

    pub fn ledger(self) -> Result<Session, ErrorKind> {
        let mut thread = Thread::new(self.header.clone(), Detail::Counts, true);
        self.feed(&mut thread, Detail::Counts, false)?;
        Ok(thread.finish())
    }

    fn feed(&self, thread: &mut Thread, detail: Detail, head: bool) -> Result<(), ErrorKind> {
        lines::forward(open(&self.path)?.take(self.end), |bytes| {
            if let Some(line) = self.line(bytes, detail, &mut thread.session.skipped_lines) {
                thread.add(line);
            }
            stop_if(head && thread.has_usage())
        })
    }

    /// The line, if it is this thread's own and can matter at this detail. A damaged one is counted as `skipped`.
    pub fn line(&self, bytes: &[u8], detail: Detail, skipped: &mut usize) -> Option<Line> {
        let bytes = jsonl::trim(bytes);
        if bytes.is_empty() || (bytes.ends_with(b"}") && line::can_skip(bytes, detail)) {
            return None;
        }
        let line = line::parse(&jsonl::text(bytes), detail);
        *skipped += usize::from(line.is_none());
        line.filter(|line| line.ordinal.is_none_or(|ordinal| ordinal >= self.header.first_own_line))
    }
}
