//! OpenCode: all sessions in one SQLite database. 2.x has tables of its own beside those of 1.x, and copies the old
//! sessions into them once. Only the tables of sessions, messages and parts are read; others hold credentials.

mod database;
mod history;
mod message;
mod part;
mod skim;

use std::{
    iter,
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rayon::prelude::*;

use self::{
    database::{Database, Generation, MessageRow, SessionRow},
    history::Order,
    message::MessageReader,
};
use crate::{
    AutoCompaction, Compactor, Detail, ErrorKind, Found, Harness, Log, Session, SummaryCall, TailExtent, Tokens,
    Wanted,
    extent::TailMeter,
    find::{FEW, children, one_for_each_id},
    jsonl::stop_if,
    log::{Reader, Scope, TakeLedger},
};

/// One file holds all of a person's sessions, so they are read side by side. Each batch pays for a connection.
const SESSIONS_PER_CONNECTION: usize = 32;
const BATCHES: usize = 32;

pub struct OpenCode;

impl Reader for OpenCode {
    fn recognises(&self, path: &Path, head: &[u8]) -> Result<bool, ErrorKind> {
        Ok(head.starts_with(b"SQLite format 3\0") && Database::open(path).map(|_| true)?)
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
        let mut opened = open_session(&log.path, log.session.as_deref());
        // A plugin knows its session's id, but not which release channel it runs in, and a database may have been
        // copied to another. The quick check at each prompt skips the search: a stale copy looks cold,
        // so a full read follows.
        let is_glance = opened.is_ok() && matches!(scope, Scope::Tail(TailExtent::LAST_USAGE));
        for path in (log.session.is_some() && !is_glance).then(|| channels(&log.path)).into_iter().flatten().skip(1) {
            let other = open_session(&path, log.session.as_deref());
            let updated = |it: &Result<(Database, SessionRow), _>| it.as_ref().ok().map(|(_, row)| row.updated);
            opened = if updated(&other) > updated(&opened) { other } else { opened };
        }
        let (database, own) = opened?;
        let undone = database.undone_from(&own)?;
        let (mut meter, order) = match scope {
            Scope::Tail(extent) => (Some(TailMeter::new(extent)), Order::NewestFirst),
            Scope::Live | Scope::Head => (None, Order::OldestFirst),
        };
        let mut session = blank(&own);
        let is_live = |row: &MessageRow| undone.as_ref().is_none_or(|(at, id)| (row.at, &*row.id) < (*at, id.as_str()));
        let reader = MessageReader::new(&database, &own, detail);
        session.skipped_lines = history::visit(reader, order, is_live, |mut events| {
            if order == Order::NewestFirst {
                events.reverse();
            }
            let enough = match &mut meter {
                Some(meter) => events.iter().any(|event| meter.is_met_by(event)),
                None => matches!(scope, Scope::Head) && events.iter().any(|event| event.work().is_some()),
            };
            session.events.append(&mut events);
            stop_if(enough)
        })?;
        if order == Order::NewestFirst {
            session.events.reverse();
        }
        Ok(session)
    }

    fn ledgers(&self, log: &Log, since: Option<jiff::Timestamp>, take: TakeLedger) -> Result<(), ErrorKind> {
        let ids =
            Vec::from_iter(Database::open(&log.path)?.family(log.session.as_deref(), since)?.into_iter().enumerate());
        ids.par_chunks(SESSIONS_PER_CONNECTION.max(ids.len() / BATCHES)).with_max_len(1).try_for_each(|ids| {
            let database = Database::open(&log.path)?;
            // Mapping the file spares a call to the system for each page.
            database.sql.pragma_update(None, "mmap_size", i32::MAX)?;
            ids.iter().try_for_each(|(place, id)| ledger(&database, id).map(|session| take(*place, session)))
        })
    }

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found> {
        let most = matches!(wanted, Wanted::In(_)).then_some(FEW);
        let mut found = Vec::new();
        for path in channels(home) {
            let sessions = Database::open(&path).and_then(|database| database.top_level(wanted, most));
            found.extend(sessions.into_iter().flatten().map(|(id, touched)| Found {
                log: Log { session: Some(id.clone()), ..Log::new(Harness::OpenCode, &path) },
                id,
                touched: SystemTime::UNIX_EPOCH + touched.as_duration().try_into().unwrap_or(Duration::ZERO),
            }));
        }
        one_for_each_id(&mut found, |copy| copy.touched);
        found
    }

    fn stores(&self, home: &Path) -> Vec<PathBuf> {
        channels(home)
    }
}

/// This database and, if it is the default one, those of the other release channels beside it.
fn channels(path: &Path) -> Vec<PathBuf> {
    let is_channel = |other: &PathBuf| {
        let name = other.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("opencode-") && name.ends_with(".db")
    };
    let folder = path.parent().filter(|_| path.ends_with("opencode.db"));
    iter::once(path.to_owned()).chain(folder.into_iter().flat_map(children).filter(is_channel)).collect()
}

/// The session with this id, or else the newest.
fn open_session(path: &Path, id: Option<&str>) -> Result<(Database, SessionRow), ErrorKind> {
    let database = Database::open(path)?;
    let row = match id {
        Some(id) => database.named(id)?,
        None => database.session(&database.top_level(Wanted::All, Some(1))?.first().ok_or(ErrorKind::NoSession)?.0)?,
    };
    Ok((database, row))
}

fn ledger(database: &Database, id: &str) -> Result<Session, ErrorKind> {
    let own = database.session(id)?;
    let mut session = blank(&own);
    // A fork's copies have new ids and keep their times.
    let is_own = |row: &MessageRow| row.at >= own.created;
    let reader = MessageReader::new(database, &own, Detail::Counts).noting_changes();
    session.skipped_lines = history::visit(reader, Order::OldestFirst, is_own, |mut events| {
        session.events.append(&mut events);
        ControlFlow::Continue(())
    })?;
    Ok(session)
}

fn blank(row: &SessionRow) -> Session {
    let mut session = Session::new(Harness::OpenCode, &row.id);
    (session.project, session.folder) = (Some(row.folder.clone()), Some(row.folder.clone()));
    session.title.clone_from(&row.title);
    (session.parent, session.unattended) = (row.parent.clone(), row.parent.is_some());
    if row.generation == Generation::V1 {
        // 1.x sends the history as text with its tool results cut short, and leaves room for the longest reply.
        let auto = AutoCompaction { window: None, share: 1.0, reserve: Tokens(32_000) };
        session.compactor =
            Compactor { call: SummaryCall::Rendering(0.65), takes_summary: false, auto, ..session.compactor };
    }
    session
}
