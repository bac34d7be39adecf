//! OpenCode: all sessions in one SQLite database. 2.x has tables of its own beside those of 1.x, and copies the old
//! sessions into them once. Only the tables of sessions, messages and parts are read; others hold credentials.

mod database;
mod history;
mod message;
mod part;

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use self::{
    database::{Database, Described, Generation},
    history::Order,
};
use crate::{
    AutoCompaction, Compactor, Detail, ErrorKind, Found, Harness, Log, Session, SummaryCall, Tokens, Wanted,
    extent::TailMeter,
    find::FEW,
    harness::{Reader, Scope, Traits},
    jsonl::stop_if,
    parallel::in_batches,
};

/// One file holds all of a person's sessions, so they are read side by side.
const SESSIONS_PER_CONNECTION: usize = 32;

const COMPACTOR: Compactor = Compactor {
    call: SummaryCall::WholeContext,
    summary: Tokens(1_500),
    tail: Tokens(15_000),
    takes_summary: true,
    auto: AutoCompaction { window: None, share: 0.85, reserve: Tokens::ZERO },
};

/// 1.x sends the history as text with its tool results cut short, and leaves room for the longest reply.
const OLD_COMPACTOR: Compactor = Compactor {
    call: SummaryCall::Rendering(0.65),
    takes_summary: false,
    auto: AutoCompaction { window: None, share: 1.0, reserve: Tokens(32_000) },
    ..COMPACTOR
};

pub struct OpenCode;

impl Reader for OpenCode {
    fn traits(&self) -> &'static Traits {
        &Traits { name: "opencode", title: "OpenCode", compactor: COMPACTOR }
    }

    fn recognises(&self, head: &[u8]) -> bool {
        head.starts_with(b"SQLite format 3\0")
    }

    fn confirm(&self, path: &Path) -> Result<(), ErrorKind> {
        Database::open(path).map(drop)
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
        let database = Database::open(&log.path)?;
        let id = match &log.session {
            Some(id) => id.clone(),
            None => database.top_level(Wanted::All, Some(1))?.into_iter().next().ok_or(ErrorKind::NoSession)?.0,
        };
        let described = database.named(&id)?;
        let undone = database.undone_from(&described)?;
        let (mut meter, order) = match scope {
            Scope::Tail(extent) => (Some(TailMeter::new(extent)), Order::NewestFirst),
            Scope::Head | Scope::Live => (None, Order::OldestFirst),
        };
        let mut session = blank(&described);
        let is_live = |at, id: &str| undone.as_ref().is_none_or(|(from, first)| (at, id) < (*from, first));
        session.skipped_lines = history::visit(&database, &described, order, detail, is_live, |mut events| {
            let enough = match &mut meter {
                Some(meter) => {
                    events.reverse();
                    events.iter().any(|event| meter.is_met_by(event))
                }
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

    fn ledgers(&self, log: &Log) -> Result<Vec<Session>, ErrorKind> {
        let ids = Database::open(&log.path)?.family(log.session.as_deref())?;
        let batches = in_batches(ids.into_iter(), SESSIONS_PER_CONNECTION, |ids| {
            let database = Database::open(&log.path)?;
            ids.iter().map(|id| ledger(&database, id)).collect::<Result<Vec<Session>, ErrorKind>>()
        });
        let mut sessions: Vec<Session> =
            batches.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        sessions.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        Ok(sessions)
    }

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found> {
        let most = matches!(wanted, Wanted::In(_)).then_some(FEW);
        let found = |(id, touched): (String, jiff::Timestamp)| Found {
            log: Log { session: Some(id.clone()), ..Log::new(Harness::OpenCode, home) },
            id,
            touched: SystemTime::UNIX_EPOCH + touched.as_duration().try_into().unwrap_or(Duration::ZERO),
        };
        let sessions = Database::open(home).and_then(|database| database.top_level(wanted, most));
        sessions.into_iter().flatten().map(found).collect()
    }

    fn stores(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.to_owned()]
    }
}

fn ledger(database: &Database, id: &str) -> Result<Session, ErrorKind> {
    let described = database.session(id)?;
    let mut session = blank(&described);
    // A fork's copies have new ids and keep their times.
    let is_own = |at, _: &str| at >= described.created;
    session.skipped_lines =
        history::visit(database, &described, Order::OldestFirst, Detail::Counts, is_own, |mut events| {
            session.events.append(&mut events);
            ControlFlow::Continue(())
        })?;
    Ok(session)
}

fn blank(described: &Described) -> Session {
    let folder = Some(described.folder.clone());
    Session {
        project: folder.clone(),
        folder,
        parent: described.parent.clone(),
        unattended: described.parent.is_some(),
        compactor: if described.generation == Generation::Old { OLD_COMPACTOR } else { COMPACTOR },
        ..Session::new(Harness::OpenCode, &described.id)
    }
}
