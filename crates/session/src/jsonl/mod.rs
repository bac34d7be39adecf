//! Reading a log of JSON lines. A format turns each line into a row by itself, so it can be read from either end.

mod assemble;
mod branch;
mod facts;
mod ledger;
pub mod lines;

use std::{borrow::Cow, hash::BuildHasher, hint::black_box, num::NonZeroU64, ops::ControlFlow, path::Path};

use jiff::Timestamp;
use rayon::prelude::*;
use smallvec::SmallVec;

use self::branch::{Liveness, liveness};
pub use self::{assemble::plausible_start, branch::Branching, facts::SessionFacts, ledger::ledger};
use crate::{
    Detail, ErrorKind, Event, EventKind, Log, Matcher, Session, TailExtent,
    extent::TailMeter,
    file::{is_compressed, open, open_seekable},
    json::Lazy,
    log::Scope,
    tools,
};

/// A fork point that is not within this many bytes is taken to be missing.
const FORK_SEARCH: usize = 8 << 20;
/// A whole read of this many bytes is shared among threads, in that many stretches.
const WORTH_THREADS: u64 = 2 << 20;
const STRETCHES: u64 = 32;
/// In bytes. The rows of most stretches need less.
const HEAP_STEP: usize = 4 << 20;

pub trait Format: Sync {
    const BRANCHING: Branching;

    /// Fills `row` from one line, or gives `None` if the line is damaged.
    fn parse(&self, line: &str, row: &mut Row, facts: &mut SessionFacts, detail: Detail) -> Option<()>;

    /// True for a line that the read has no use for, which spares most bytes the parser. Only a `ledger` follows no
    /// branch, and so can do without lines that are links in the chain of rows.
    fn can_skip(&self, line: &[u8], ledger: Option<AwaitedResults>) -> bool;

    /// Where a response takes several lines that each repeat its usage: its id, and whether this line has no call.
    fn response_in(_line: &[u8]) -> Option<(&[u8], bool)> {
        None
    }
}

/// Which tool results a ledger needs in order to know how the calls of the latest response ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AwaitedResults {
    None,
    Failed,
    /// A commit's failure may show only in its output.
    All,
}

/// Who wrote a row. After a compaction that a plugin supplied, the log repeats the rows that were kept.
#[derive(Default, PartialEq)]
pub enum Author {
    #[default]
    Harness,
    Plugin,
    /// It repeats the row with the id `of`.
    Copy {
        of: Box<str>,
        starts_turn: bool,
    },
}

#[derive(Default)]
pub struct Row {
    pub id: Option<RowId>,
    pub parent: Option<RowId>,
    /// Set on a row that a subagent wrote.
    pub subagent: Option<Box<str>>,
    pub author: Author,
    /// The id of the response that it is a part of, where the read leaves out the request.
    pub response: Option<RowId>,
    pub at: Timestamp,
    /// Most rows have one or two, and a log has too many rows for an allocation each.
    pub events: SmallVec<[Event; 1]>,
}

impl Row {
    pub fn push(&mut self, kind: EventKind) {
        self.events.push(Event::new(self.at, kind));
    }

    fn starts_turn(&self) -> bool {
        matches!(self.author, Author::Copy { starts_turn: true, .. }) || self.events.iter().any(Event::starts_turn)
    }

    /// Adds a call, and notes its tool in the row's request.
    pub fn call(&mut self, id: &str, name: &str, input: &str, folder: &str, detail: Detail) {
        if let Some(request) = self.events.iter_mut().rev().find_map(Event::request_mut) {
            request.tools.push(name.into());
        }
        self.extend(tools::calls(id, name, input, folder, detail).into_iter().map(EventKind::from));
    }

    pub fn extend(&mut self, kinds: impl IntoIterator<Item = EventKind>) {
        kinds.into_iter().for_each(|kind| self.push(kind));
    }

    /// Places the row in the chain, and gives its events the harness's id for it if the read asks for that.
    pub fn link(&mut self, id: Lazy, parent: Lazy, detail: Detail) {
        (self.id, self.parent) = (row_id(id.word()), row_id(parent.word()));
        if detail >= Detail::Words && self.id.is_some() {
            self.events.iter_mut().for_each(|event| event.row = Some(id.word().into()));
        }
    }
}

/// Row ids are only compared, so a hash stands in for the text.
pub type RowId = NonZeroU64;

pub fn row_id(id: &str) -> Option<RowId> {
    (!id.is_empty()).then(|| RowId::MIN | foldhash::quality::FixedState::default().hash_one(id))
}

pub fn read<F: Format>(format: &F, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
    let mut scan = Scan::new(format, log, detail, matches!(scope, Scope::Tail(_)));
    match scope {
        Scope::Tail(extent) => _ = scan.backward(log, extent.by_rows())?,
        Scope::Head => scan.forward(log, |row| row.events.iter().any(|event| event.work().is_some()))?,
        Scope::Live => scan.forward_in_parallel(log)?,
    }
    let liveness = liveness(&scan.all_rows().collect::<Vec<_>>(), F::BRANCHING, scan.leaf);
    Ok(scan.finish(log, |at, _| liveness[at] != Liveness::Dead))
}

/// The matching rows, on whichever branch, in the part of the log that a read at `detail` abridges.
pub fn abridged<F: Format>(format: &F, log: &Log, detail: Detail, matches: Matcher) -> Result<Session, ErrorKind> {
    let mut scan = Scan::new(format, log, Detail::Everything, false);
    if is_compressed(&log.path) {
        scan.forward(log, |_| false)?;
    } else {
        let end = log.path.metadata()?.len().saturating_sub(detail.bytes_kept_whole());
        scan.in_stretches(log, end, |part, line, _| _ = matches(line).then(|| part.take(line)))?;
    }
    Ok(scan.finish(log, |_, _| true))
}

/// The lines in the first bytes of a file, for telling its format.
pub fn first_lines(head: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    head.split(|&byte| byte == b'\n').map(|line| text(trim(line)))
}

/// The first line that is not blank.
pub fn first_line(path: &Path) -> Result<String, ErrorKind> {
    let mut first = String::new();
    lines::forward(open(path)?, |line| {
        first = text(trim(line)).into_owned();
        stop_if(!first.is_empty())
    })?;
    Ok(first)
}

pub fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

pub fn text(line: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}

struct Scan<'a, F> {
    format: &'a F,
    detail: Detail,
    ledger: Option<AwaitedResults>,
    leaf: Option<RowId>,
    facts: SessionFacts,
    rows: Vec<Row>,
    /// The rows that other threads read, which are too many to copy into one list.
    stretches: Vec<Vec<Row>>,
}

impl<'a, F: Format> Scan<'a, F> {
    fn new(format: &'a F, log: &Log, detail: Detail, backward: bool) -> Self {
        let facts = SessionFacts::new(log.harness, backward);
        Scan {
            format,
            detail,
            ledger: None,
            leaf: log.leaf.as_deref().and_then(row_id),
            facts,
            rows: Vec::new(),
            stretches: Vec::new(),
        }
    }

    /// Keeps the line's row and gives it, if it has one that matters.
    fn take(&mut self, line: &[u8]) -> Option<&Row> {
        let line = trim(line);
        if line.is_empty() || (line.ends_with(b"}") && self.format.can_skip(line, self.ledger)) {
            return None;
        }
        let mut row = Row::default();
        if self.format.parse(&text(line), &mut row, &mut self.facts, self.detail).is_none() {
            self.facts.session.skipped_lines += 1;
            return None;
        }
        (row.id.is_some() || !row.events.is_empty()).then(|| &*self.rows.push_mut(row))
    }

    fn forward(&mut self, log: &Log, is_last: impl Fn(&Row) -> bool) -> Result<(), ErrorKind> {
        lines::forward(open(&log.path)?, |line| stop_if(self.take(line).is_some_and(&is_last)))
    }

    fn forward_in_parallel(&mut self, log: &Log) -> Result<(), ErrorKind> {
        let length = log.path.metadata()?.len();
        if length < WORTH_THREADS || is_compressed(&log.path) {
            return self.forward(log, |_| false);
        }
        // What is recent is counted back from the last responses, since images or a paste after them can be megabytes.
        let tail = || Scan::new(self.format, log, Detail::Counts, true).backward(log, TailExtent::LAST_RESPONSES);
        let last_responses = length.saturating_sub(if self.detail == Detail::RecentOutput { tail()? } else { 0 });
        let detail = self.detail;
        self.in_stretches(log, length, |part, line, position| {
            part.detail = detail.at(last_responses.saturating_sub(position));
            part.take(line);
        })
    }

    /// Shares out the lines that start before byte `end`. Each thread shows those of one stretch to `visit`, with their
    /// positions and a scan of its own.
    fn in_stretches(
        &mut self,
        log: &Log,
        end: u64,
        visit: impl Fn(&mut Self, &[u8], u64) + Sync,
    ) -> Result<(), ErrorKind> {
        let stretches = if end < WORTH_THREADS { end.min(1) } else { STRETCHES };
        let read = |number: u64| {
            // glibc grows a thread's heap with a system call for each page, unless it has once been that large.
            drop(black_box(Vec::<u8>::with_capacity(HEAP_STEP)));
            let mut scan = Scan::new(self.format, log, self.detail, false);
            let stretch = end * number / stretches..end * (number + 1) / stretches;
            lines::starting_in(open_seekable(&log.path)?, stretch, |line, position| visit(&mut scan, line, position))?;
            Ok::<_, ErrorKind>(scan)
        };
        // Starting threads takes longer than reading a short log.
        let parts: Result<Vec<Self>, _> = if stretches > 1 {
            (0..stretches).into_par_iter().map(read).collect()
        } else {
            (0..stretches).map(read).collect()
        };
        for part in parts? {
            self.stretches.push(part.rows);
            self.facts.then(part.facts);
        }
        Ok(())
    }

    /// Gives the number of bytes that it read.
    fn backward(&mut self, log: &Log, extent: TailExtent) -> Result<u64, ErrorKind> {
        let mut meter = TailMeter::new(extent);
        let (mut next_check, mut read, mut searched, mut leaf) = (0, 0, 0, self.leaf);
        lines::backward(open_seekable(&log.path)?, u64::MAX, |line| {
            read += line.len() as u64 + 1;
            searched += if next_check > 0 { line.len() } else { 0 };
            let Some(row) = self.take(line).filter(|row| row.subagent.is_none()) else {
                return ControlFlow::Continue(());
            };
            leaf.take_if(|leaf| row.id == Some(*leaf));
            // This meter counts dead rows too, so it only says when the real check is worth its time.
            row.events.iter().rev().for_each(|event| _ = meter.is_met_by(event));
            if leaf.is_some() || !meter.is_met() || self.rows.len() < next_check {
                return ControlFlow::Continue(());
            }
            next_check = self.rows.len() * 2;
            // In a strict tree only damage loses a parent.
            let must_exist = F::BRANCHING == Branching::Strict && self.facts.session.skipped_lines == 0;
            stop_if(self.live_rows_meet(extent, must_exist || searched < FORK_SEARCH))
        })?;
        self.rows.reverse();
        Ok(read)
    }

    fn live_rows_meet(&self, extent: TailExtent, seek_forks: bool) -> bool {
        let liveness = liveness(&self.rows.iter().rev().collect::<Vec<_>>(), F::BRANCHING, self.leaf);
        let mut meter = TailMeter::new(extent);
        for (row, &state) in self.rows.iter().zip(liveness.iter().rev()) {
            if state == Liveness::Dead || row.subagent.is_some() {
                continue;
            } else if state == Liveness::Root || row.events.iter().rev().any(|event| meter.is_met_by(event)) {
                return true;
            } else if state == Liveness::ForksFurtherBack && seek_forks {
                break;
            }
        }
        false
    }

    fn all_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain(self.stretches.iter().flatten())
    }

    /// The session of the rows that `keep` accepts, given each one's place.
    fn finish(self, log: &Log, mut keep: impl FnMut(usize, &Row) -> bool) -> Session {
        let linked = || self.all_rows().filter(|row| row.id.is_some());
        let subagent = linked().next().and_then(|row| row.subagent.as_deref().map(str::to_owned));
        let subagent = subagent.filter(|_| linked().all(|row| row.subagent.is_some()));
        let size = self.all_rows().map(|row| row.events.len() + usize::from(row.response.is_some())).sum();
        let mut session = self.facts.into_session();
        if session.id.is_empty() {
            session.id = log.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        session.parent = subagent.map(|own| std::mem::replace(&mut session.id, own));
        let rows = self.rows.into_iter().chain(self.stretches.into_iter().flatten()).enumerate();
        let rows = rows.filter(|(at, row)| keep(*at, row)).map(|(_, row)| row);
        session.events = assemble::assemble(rows, size, session.parent.is_some(), self.detail);
        session
    }
}

pub fn stop_if(done: bool) -> ControlFlow<()> {
    if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
