//! Logs in throwaway folders, and short ways to ask about them.

use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
};

use rewarm_economics::Snapshot;
use rewarm_session::{Detail, EventKind, Log, Request, Session, TailExtent, Usage};
use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;

/// A log that lasts as long as this does.
pub struct Saved {
    pub log: Log,
    _folder: TempDir,
}

impl Deref for Saved {
    type Target = Log;

    fn deref(&self) -> &Log {
        &self.log
    }
}

impl Saved {
    pub fn by(write: impl FnOnce(&Path)) -> Saved {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("log");
        write(&path);
        Saved { log: Log::recognise(&path).unwrap(), _folder: folder }
    }

    pub fn bytes(bytes: impl AsRef<[u8]>) -> Saved {
        Saved::by(|path| fs::write(path, bytes).unwrap())
    }

    pub fn rows(rows: &[Value]) -> Saved {
        Saved::bytes(lines(rows))
    }
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name)
}

pub fn load(dump: &str, path: &Path) -> Connection {
    let sql = Connection::open(path).unwrap();
    sql.execute_batch("PRAGMA synchronous = OFF").unwrap();
    sql.execute_batch(&fs::read_to_string(fixture_path(dump)).unwrap()).unwrap();
    sql
}

/// A fixture by its path, and for a database the end of a session's id after a space.
pub fn fixture(name: &str) -> Saved {
    let Some((dump, ending)) = name.split_once(' ') else {
        return Saved { log: Log::recognise(&fixture_path(name)).unwrap(), _folder: TempDir::new().unwrap() };
    };
    let mut saved = Saved::by(|path| drop(load(dump, path)));
    let id = saved.ledgers().unwrap().into_iter().map(|session| session.id).find(|id| id.ends_with(ending));
    saved.log.session = Some(id.expect(name));
    saved
}

pub fn whole(log: &Log) -> Session {
    log.conversation(Detail::Words).unwrap()
}

pub fn snapshot(log: &Log, extent: TailExtent) -> Snapshot {
    Snapshot::of(&log.tail(extent, Detail::Words).unwrap(), None)
}

/// The ledger of the session that `log` names.
pub fn ledger(log: &Log) -> Session {
    let named = |session: &Session| log.session.as_ref().is_none_or(|id| *id == session.id);
    log.ledgers().unwrap().into_iter().find(named).unwrap()
}

pub fn counts(usage: Usage) -> [u64; 4] {
    [usage.input.0, usage.cache_read.0, usage.cache_write.0, usage.output.0]
}

/// The number of requests, and their input, cache reads, cache writes and output.
pub fn totals(session: &Session) -> (usize, [u64; 4]) {
    (session.requests().count(), counts(session.requests().map(|(_, request)| request.usage).sum()))
}

pub fn last_work(session: &Session) -> &Request {
    session.events.iter().rev().find_map(|event| event.work()).unwrap()
}

pub fn pick<'a, T>(session: &'a Session, pick: impl Fn(&'a EventKind) -> Option<T>) -> Vec<T> {
    session.events.iter().filter_map(|event| pick(&event.kind)).collect()
}

pub fn prompts(session: &Session) -> Vec<&str> {
    pick(session, |kind| if let EventKind::Prompt(prompt) = kind { Some(&*prompt.text.body) } else { None })
}

/// With its keys sorted, a row is in no order that a shortcut knows.
pub fn reordered(text: &str) -> String {
    let row = |line: &str| {
        serde_json::from_str::<Value>(line).map_or(line.to_owned(), |mut row| {
            row.sort_all_objects();
            row.to_string()
        })
    };
    text.lines().map(|line| row(line) + "\n").collect()
}
