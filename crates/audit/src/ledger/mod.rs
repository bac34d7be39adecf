//! Every billed request of many logs, once, without the text.

mod dedupe;
mod files;
mod reduce;
mod thread;

use std::{ops::Bound, ops::RangeBounds, path::Path};

use jiff::Timestamp;
use rayon::prelude::*;
use rewarm_economics::{Advisor, HostFacts};
use rewarm_session::{Error, ErrorKind, Event, Harness, Log, Session};
use serde::Serialize;

pub use self::files::Files;
pub(crate) use self::thread::{Billed, Compacted, Kind, Thread};

/// What the harness would have told the hook after these events of a session.
pub type FactsOf<'a> = &'a (dyn Fn(&Session, &[Event]) -> HostFacts + Sync);

#[derive(Debug, Default)]
pub struct Ledger {
    /// Oldest first.
    pub(crate) threads: Vec<Thread>,
    /// How many logs were read.
    pub files: usize,
    pub problems: Problems,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Problems {
    pub skipped_lines: usize,
    /// The logs that those lines are in.
    pub damaged_files: Vec<String>,
    pub unreadable_files: Vec<Unreadable>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unreadable {
    pub path: String,
    pub cause: String,
}

/// Which requests count. Those outside it still show what came before the ones inside.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub since: Option<Timestamp>,
    /// The first moment that is left out.
    pub before: Option<Timestamp>,
    /// An absolute path that the project is in, or any part of the project's path.
    pub project: Option<String>,
    pub harness: Option<Harness>,
}

impl Ledger {
    /// Reads the files in parallel, and tells `progress` the size of each that is done.
    pub fn read(files: Files, advisor: &Advisor, facts_of: FactsOf, progress: impl Fn(u64) + Sync) -> Ledger {
        // The files come largest first and are taken in turn, so that no core is left with a large one at the end.
        let read = |file: &files::File| {
            let sessions = Log::recognise(&file.path).and_then(|log| log.ledgers());
            progress(file.bytes);
            let skipped = sessions.iter().flatten().map(|session| session.skipped_lines).sum::<usize>();
            sessions.map(|sessions| (reduce_all(sessions, advisor, facts_of), skipped))
        };
        let mut results: Vec<_> = files.found.iter().par_bridge().map(|file| (file, read(file))).collect();
        results.sort_by_key(|(file, _)| &file.path);

        let mut ledger = Ledger::default();
        ledger.problems.unreadable_files.extend(files.failures.iter().map(Unreadable::from));
        for (file, result) in results {
            match result {
                Ok((threads, skipped)) => {
                    ledger.files += 1;
                    ledger.threads.extend(threads);
                    ledger.problems.skipped_lines += skipped;
                    ledger.problems.damaged_files.extend((skipped > 0).then(|| file.path.display().to_string()));
                }
                Err(Error { cause: ErrorKind::UnknownFormat, .. }) if !file.named => {}
                Err(error) => ledger.problems.unreadable_files.push(Unreadable::from(&error)),
            }
        }
        dedupe::count_once(&mut ledger.threads);
        ledger
    }

    /// The ledger of sessions that are already read.
    pub fn of(sessions: Vec<Session>, advisor: &Advisor, facts_of: FactsOf) -> Ledger {
        let mut threads = reduce_all(sessions, advisor, facts_of);
        dedupe::count_once(&mut threads);
        Ledger { threads, ..Ledger::default() }
    }

    pub fn keep(&mut self, filter: &Filter) {
        self.threads.retain(|thread| filter.admits(thread));
        for thread in &mut self.threads {
            thread.requests.iter_mut().for_each(|request| request.counts &= filter.covers(request.at));
            thread.compactions.iter_mut().for_each(|compacted| compacted.counts &= filter.covers(compacted.at));
        }
    }

    /// The threads in which anything counts.
    pub(crate) fn active(&self) -> impl Iterator<Item = &Thread> + Clone {
        self.threads.iter().filter(|thread| {
            thread.counted().next().is_some() || thread.compactions.iter().any(|compacted| compacted.counts)
        })
    }

    /// The same without subagents.
    pub(crate) fn sessions(&self) -> impl Iterator<Item = &Thread> + Clone {
        self.active().filter(|thread| thread.parent.is_none())
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &Billed> + Clone {
        self.threads.iter().flat_map(Thread::counted)
    }
}

fn reduce_all(sessions: Vec<Session>, advisor: &Advisor, facts_of: FactsOf) -> Vec<Thread> {
    sessions.into_iter().flat_map(|session| reduce::threads(&session, advisor, facts_of)).collect()
}

impl Filter {
    pub fn covers(&self, at: Timestamp) -> bool {
        let since = self.since.map_or(Bound::Unbounded, Bound::Included);
        (since, self.before.map_or(Bound::Unbounded, Bound::Excluded)).contains(&at)
    }

    fn admits(&self, thread: &Thread) -> bool {
        let project = thread.project.as_deref().unwrap_or_default();
        let in_project = |wanted: &String| match Path::new(wanted) {
            folder if folder.is_absolute() => Path::new(project).starts_with(folder),
            _ => project.contains(wanted),
        };
        self.harness.is_none_or(|harness| harness == thread.harness) && self.project.as_ref().is_none_or(in_project)
    }
}

impl From<&Error> for Unreadable {
    fn from(error: &Error) -> Unreadable {
        Unreadable { path: error.path.display().to_string(), cause: error.cause.to_string() }
    }
}
