//! A session's messages from either end, along the indexes, so that a read which stops early has read little.

use std::ops::ControlFlow;

use jiff::Timestamp;
use rusqlite::{CachedStatement, Rows};

use super::{
    database::{Database, Generation, MessageRow, bytes, instant},
    message::MessageReader,
};
use crate::{ErrorKind, Event, jsonl::text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// Shows `visit` the events of each message for which `keep` holds. Gives the number of damaged ones.
pub fn visit(
    mut reader: MessageReader,
    order: Order,
    keep: impl Fn(&MessageRow) -> bool,
    mut visit: impl FnMut(Vec<Event>) -> ControlFlow<()>,
) -> Result<usize, ErrorKind> {
    let MessageReader { database, session, .. } = reader;
    let prepare =
        |of| (session.migrated || session.generation == of).then(|| messages(database, of, order)).transpose();
    let (mut v1, mut v2) = (prepare(Generation::V1)?, prepare(Generation::V2)?);
    let v1 = v1.as_mut().map(|statement| statement.query([&session.id])).transpose()?;
    let v2 = v2.as_mut().map(|statement| statement.query([&session.id])).transpose()?;
    let (mut v1, mut v2, mut damaged) = (Cursor::new(v1, Generation::V1), Cursor::new(v2, Generation::V2), 0);
    loop {
        let cursor = match (v1.peek()?, v2.peek()?) {
            (None, None) => return Ok(damaged),
            (Some(a), Some(b)) if (a < b) != (order == Order::OldestFirst) => &mut v2,
            (Some(_), _) => &mut v1,
            (None, _) => &mut v2,
        };
        cursor.is_unread = false;
        let row = &cursor.message;
        if !keep(row) || (session.migrated && is_copy(database, row)?) {
            continue;
        }
        match reader.events(row)?.map(&mut visit) {
            None => damaged += 1,
            Some(ControlFlow::Break(())) => return Ok(damaged),
            Some(ControlFlow::Continue(())) => {}
        }
    }
}

/// The messages of one generation. Each is read into the memory of the one before.
struct Cursor<'a> {
    rows: Option<Rows<'a>>,
    message: MessageRow,
    is_unread: bool,
}

impl<'a> Cursor<'a> {
    fn new(rows: Option<Rows<'a>>, generation: Generation) -> Cursor<'a> {
        let [id, kind, data] = Default::default();
        Cursor { rows, message: MessageRow { id, at: Timestamp::UNIX_EPOCH, generation, kind, data }, is_unread: false }
    }

    /// When the next message was made.
    fn peek(&mut self) -> rusqlite::Result<Option<Timestamp>> {
        if let (false, Some(rows)) = (self.is_unread, &mut self.rows)
            && let Some(row) = rows.next()?
        {
            let MessageRow { id, at, kind, data, .. } = &mut self.message;
            for (field, column) in [(id, 0), (kind, 2), (data, 3)] {
                text(bytes(row, column)).as_ref().clone_into(field);
            }
            (*at, self.is_unread) = (instant(row.get(1).unwrap_or_default()), true);
        }
        Ok(self.is_unread.then_some(self.message.at))
    }
}

fn messages(database: &Database, generation: Generation, order: Order) -> rusqlite::Result<CachedStatement<'_>> {
    let way = if order == Order::NewestFirst { "DESC" } else { "ASC" };
    let (kind, key) = match generation {
        Generation::V1 => ("''", format!("time_created {way}, id")),
        Generation::V2 => ("type", "seq".to_owned()),
    };
    let table = generation.messages();
    let query =
        format!("SELECT id, time_created, {kind}, data FROM {table} WHERE session_id = ?1 ORDER BY {key} {way}");
    database.sql.prepare_cached(&query)
}

/// A migrated message is read from the old tables, since its copy lacks the usage of summary calls and of steps.
fn is_copy(database: &Database, message: &MessageRow) -> rusqlite::Result<bool> {
    Ok(message.generation == Generation::V2
        && database.sql.prepare_cached("SELECT 1 FROM message WHERE id = ?1")?.exists([&message.id])?)
}
