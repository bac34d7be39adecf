//! A session's messages from either end, along the indexes, so that a read which stops early has read little.

use std::ops::ControlFlow;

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
    let mut v1 = v1.as_mut().map(|statement| statement.query([&session.id])).transpose()?;
    let mut v2 = v2.as_mut().map(|statement| statement.query([&session.id])).transpose()?;
    let (mut next_v1, mut next_v2, mut damaged) = (None, None, 0);
    loop {
        fill(&mut next_v1, &mut v1, Generation::V1)?;
        fill(&mut next_v2, &mut v2, Generation::V2)?;
        let is_first =
            |v1: &mut MessageRow| next_v2.as_ref().is_none_or(|v2| (v1.at < v2.at) == (order == Order::OldestFirst));
        let Some(row) = next_v1.take_if(is_first).or_else(|| next_v2.take()) else { return Ok(damaged) };
        if !keep(&row) || (session.migrated && is_copy(database, &row)?) {
            continue;
        }
        match reader.events(&row)?.map(&mut visit) {
            None => damaged += 1,
            Some(ControlFlow::Break(())) => return Ok(damaged),
            Some(ControlFlow::Continue(())) => {}
        }
    }
}

/// Puts the next message in `slot`, if that is empty.
fn fill(slot: &mut Option<MessageRow>, rows: &mut Option<Rows>, generation: Generation) -> rusqlite::Result<()> {
    if let (None, Some(rows)) = (&slot, rows) {
        *slot = rows.next()?.map(|row| {
            let at = instant(row.get(1).unwrap_or_default());
            let [id, kind, data] = [0, 2, 3].map(|column| text(bytes(row, column)).into_owned());
            MessageRow { id, at, generation, kind, data }
        });
    }
    Ok(())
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
