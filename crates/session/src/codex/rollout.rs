//! A rollout on disk, and those that it was forked from.

use std::{
    collections::BTreeSet,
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
    Detail, ErrorKind, Service, Session, Wanted,
    file::{self, open, open_seekable},
    find::children,
    jsonl::{self, lines, stop_if},
};

/// In bytes: how far a service tier is sought at every prompt, and how far for a read that prices the session.
pub const QUICK_SEARCH: usize = 128 << 10;
pub const WHOLE_SEARCH: usize = 16 << 20;

#[derive(Clone)]
pub struct Rollout {
    pub path: PathBuf,
    pub header: Header,
    /// The byte at which the part that counts ends.
    pub end: u64,
}

impl Rollout {
    pub fn open(path: &Path) -> Result<Rollout, ErrorKind> {
        let path = file::current_path(path);
        let mut header = Header::parse(&jsonl::first_line(&path)?).unwrap_or_default();
        if header.id.is_empty() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let stem = file::stem(&name).unwrap_or(&name);
            header.id = (NAMING.id_of)(stem).unwrap_or(stem).to_owned();
        }
        Ok(Rollout { path, header, end: u64::MAX })
    }

    /// Calls `visit` on this rollout and then on each that it was forked from, until it breaks.
    pub fn lineage(
        self,
        mut visit: impl FnMut(&Rollout) -> Result<ControlFlow<()>, ErrorKind>,
    ) -> Result<(), ErrorKind> {
        // A damaged log may name itself as its base.
        let (mut next, mut seen) = (Some(self), BTreeSet::new());
        while let Some(rollout) = next.filter(|rollout| seen.insert(rollout.path.clone())) {
            next = visit(&rollout)?.is_continue().then(|| rollout.base()).flatten();
        }
        Ok(())
    }

    /// The part of another rollout that this one continues. It may have been archived, or the two copied elsewhere.
    fn base(&self) -> Option<Rollout> {
        let base = self.header.base.as_ref()?;
        let is_store = |it: &&Path| it.ends_with("sessions") || it.ends_with("archived_sessions");
        let path = std::path::absolute(&self.path).ok()?;
        let is_named = |stem: &str| stem.ends_with(&base.thread_id);
        let found = match path.ancestors().take(5).find(is_store).and_then(Path::parent) {
            Some(home) => {
                Rollout::open(&listings(home, Wanted::All).flatten().find(|it| is_named(&it.stem))?.path()).ok()
            }
            // Outside Codex's own folder, files may have any name.
            None => children(path.parent()?).filter(|other| *other != path).find_map(|other| {
                let stem = file::stem(other.file_name()?.to_str()?)?;
                let is_later_file = stem.contains(&format!("{}_", base.thread_id));
                Rollout::open(&other)
                    .ok()
                    .filter(|it| is_named(stem) || it.header.id == base.thread_id && !is_later_file)
            }),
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
        if let Some(base) = self.base() {
            thread.service = base.last_service(WHOLE_SEARCH)?.unwrap_or_default();
        }
        self.feed(&mut thread, Detail::Counts, false)?;
        Ok(thread.finish())
    }

    /// The service tier that holds at `end`, sought within `limit` bytes of it and then at the file's start. Codex may
    /// log a tier only once.
    pub fn last_service(self, limit: usize) -> Result<Option<Service>, ErrorKind> {
        let mut service = None;
        self.lineage(|rollout| {
            let mut searched = 0;
            lines::backward(open_seekable(&rollout.path)?, rollout.end, |bytes| {
                (service, searched) = (line::service(bytes), searched + bytes.len());
                stop_if(service.is_some() || searched > limit)
            })?;
            if service.is_none() && searched > limit {
                lines::forward(open(&rollout.path)?.take(QUICK_SEARCH as u64), |bytes| {
                    service = line::service(bytes).or(service);
                    ControlFlow::Continue(())
                })?;
            }
            Ok(stop_if(service.is_some()))
        })?;
        Ok(service)
    }

    fn feed(&self, thread: &mut Thread, detail: Detail, head: bool) -> Result<(), ErrorKind> {
        let mut unread = self.end.min(self.path.metadata()?.len());
        lines::forward(open(&self.path)?.take(self.end), |bytes| {
            let detail = detail.at(unread);
            unread = unread.saturating_sub(bytes.len() as u64 + 1);
            let awaited = thread.awaits_output();
            if let Some(line) = self.line(bytes, detail, awaited, &mut thread.session.skipped_lines) {
                thread.add(line);
            }
            stop_if(head && thread.has_usage())
        })
    }

    /// The line, if it is this thread's own and can matter at this detail, or is one of the `outputs` asked for.
    /// A damaged line is counted as `skipped`.
    pub fn line(&self, bytes: &[u8], detail: Detail, outputs: bool, skipped: &mut usize) -> Option<Line> {
        let bytes = jsonl::trim(bytes);
        if bytes.is_empty() || (bytes.ends_with(b"}") && line::can_skip(bytes, detail, outputs)) {
            return None;
        }
        let line = line::parse(&jsonl::text(bytes), detail);
        *skipped += usize::from(line.is_none());
        line.filter(|line| line.ordinal.is_none_or(|ordinal| ordinal >= self.header.first_own_line))
    }
}
