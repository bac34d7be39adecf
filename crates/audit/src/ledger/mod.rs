//! Every billed request of many logs, once, without the text.

mod dedupe;
mod files;
mod parts;
mod read;
mod reduce;
mod thread;

use std::{ops::Bound, ops::RangeBounds, path::Path};

use foldhash::HashMap;
use jiff::Timestamp;
use rewarm_economics::{Advisor, HostFacts};
use rewarm_session::{Error, Event, Harness, Session};
use serde::Serialize;

pub(crate) use self::thread::{Billed, Change, Compacted, Kind, Thread};
pub use self::{files::Files, read::Reading};

/// What the harness would have told the hook after these events of a session.
pub type FactsOf<'a> = &'a (dyn Fn(&Session, &[Event]) -> HostFacts + Sync);

#[derive(Debug, Default)]
pub struct Ledger {
    /// Oldest first.
    pub(crate) threads: Vec<Thread>,
    /// How many logs were read.
    pub files: usize,
    /// How many were not, since they were last written before the period.
    pub old_files: usize,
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
    /// The ledger of sessions that are already read.
    pub fn of(sessions: Vec<Session>, advisor: &Advisor, facts_of: FactsOf) -> Ledger {
        let mut threads: Vec<_> =
            sessions.iter().flat_map(|session| reduce::threads(session, advisor, facts_of)).collect();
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

    /// Each active thread, with the id and the project of the session that it belongs to.
    pub(crate) fn with_roots(&self) -> impl Iterator<Item = (&Thread, &str, Option<&str>)> {
        let by_id: HashMap<&str, &Thread> = self.threads.iter().map(|thread| (&*thread.id, thread)).collect();
        self.active().map(move |thread| {
            let parent = |child: &&Thread| by_id.get(child.parent.as_deref()?).copied();
            // Subagents start subagents. The bound ends a circle of them, which only a damaged log holds.
            let top = std::iter::successors(Some(thread), parent).take(16).last().unwrap_or(thread);
            (thread, top.parent.as_deref().unwrap_or(&top.id), top.project.as_deref())
        })
    }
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
