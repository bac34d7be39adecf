//! A session's messages from either end, along the indexes, so that a read which stops early has read little.

use std::ops::ControlFlow;

use jiff::Timestamp;
use rusqlite::{CachedStatement, Rows, fallible_streaming_iterator::FallibleStreamingIterator};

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
    let mut v1 = Cursor { rows: v1, generation: Generation::V1 };
    let mut v2 = Cursor { rows: v2, generation: Generation::V2 };
    let mut damaged = 0;
    v1.advance()?;
    v2.advance()?;
    loop {
        let cursor = match v1.at() {
            Some(a) if v2.at().is_none_or(|b| (a < b) == (order == Order::OldestFirst)) => &mut v1,
            _ => &mut v2,
        };
        let Some(row) = cursor.message() else { return Ok(damaged) };
        if keep(&row) && !(session.migrated && is_copy(database, &row)?) {
            match reader.events(&row)?.map(&mut visit) {
                None => damaged += 1,
                Some(ControlFlow::Break(())) => return Ok(damaged),
                Some(ControlFlow::Continue(())) => {}
            }
        }
        cursor.advance()?;
    }
}

/// The messages of one generation.
struct Cursor<'a> {
    rows: Option<Rows<'a>>,
    generation: Generation,
}

impl Cursor<'_> {
    fn advance(&mut self) -> rusqlite::Result<()> {
        self.rows.as_mut().map_or(Ok(()), Rows::advance)
    }

    /// When the message at the cursor was made.
    fn at(&self) -> Option<Timestamp> {
        Some(instant(self.rows.as_ref()?.get()?.get(1).unwrap_or_default()))
    }

    fn message(&self) -> Option<MessageRow<'_>> {
        let row = self.rows.as_ref()?.get()?;
        let [id, kind, data] = [0, 2, 3].map(|column| text(bytes(row, column)));
        Some(MessageRow { id, at: self.at()?, generation: self.generation, kind, data })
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
        && database.sql.prepare_cached("SELECT 1 FROM message WHERE id = ?1")?.exists([&*message.id])?)
}
