//! A session's messages from either end, along the indexes, so that a read which stops early has read little.

use std::ops::ControlFlow;

use rusqlite::{CachedStatement, Row, Rows, types::ValueRef};

use super::{
    database::{Database, Described, Generation, instant},
    message::{Context, Stored},
};
use crate::{Detail, ErrorKind, Event, jsonl::text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

/// Shows `visit` the events of each message for whose time and id `keep` holds. Gives the number of damaged ones.
pub fn visit(
    database: &Database,
    session: &Described,
    order: Order,
    detail: Detail,
    keep: impl Fn(i64, &str) -> bool,
    mut visit: impl FnMut(Vec<Event>) -> ControlFlow<()>,
) -> Result<usize, ErrorKind> {
    let prepare = |generation| {
        (session.migrated || session.generation == generation)
            .then(|| messages(database, generation, order))
            .transpose()
    };
    let (mut old, mut new) = (prepare(Generation::Old)?, prepare(Generation::New)?);
    let mut old = Cursor::start(old.as_mut(), &session.id)?;
    let mut new = Cursor::start(new.as_mut(), &session.id)?;
    let context = Context { database, session, detail };
    let mut damaged = 0;
    loop {
        let (generation, cursor) = match (old.created()?, new.created()?) {
            (None, None) => return Ok(damaged),
            (Some(_), None) => (Generation::Old, &mut old),
            (Some(a), Some(b)) if (a < b) == (order == Order::OldestFirst) => (Generation::Old, &mut old),
            _ => (Generation::New, &mut new),
        };
        let Some((created, row)) = cursor.next.take() else { continue };
        if !keep(created, &row.id) || (session.migrated && is_told_elsewhere(database, generation, &row)?) {
            continue;
        }
        match context.events(&row, generation)? {
            None => damaged += 1,
            Some(events) => {
                if visit(events).is_break() {
                    return Ok(damaged);
                }
            }
        }
    }
}

fn messages(database: &Database, generation: Generation, order: Order) -> rusqlite::Result<CachedStatement<'_>> {
    let way = if order == Order::NewestFirst { "DESC" } else { "ASC" };
    let (kind, key) = match generation {
        Generation::Old => ("''", format!("time_created {way}, id")),
        Generation::New => ("type", "seq".to_owned()),
    };
    let table = generation.messages();
    let query =
        format!("SELECT id, time_created, {kind}, data FROM {table} WHERE session_id = ?1 ORDER BY {key} {way}");
    database.sql.prepare_cached(&query)
}

/// A migrated message is read from the new tables, except a compaction: its summary call was not copied.
fn is_told_elsewhere(database: &Database, generation: Generation, message: &Stored) -> rusqlite::Result<bool> {
    let other = match generation {
        Generation::Old => Generation::New,
        Generation::New if message.kind == "compaction" => Generation::Old,
        Generation::New => return Ok(false),
    };
    database.sql.prepare_cached(&format!("SELECT 1 FROM {} WHERE id = ?1", other.messages()))?.exists([&message.id])
}

struct Cursor<'a> {
    rows: Option<Rows<'a>>,
    next: Option<(i64, Stored)>,
}

impl<'a> Cursor<'a> {
    fn start(statement: Option<&'a mut CachedStatement>, session: &str) -> rusqlite::Result<Cursor<'a>> {
        Ok(Cursor { rows: statement.map(|statement| statement.query([session])).transpose()?, next: None })
    }

    /// When the next message was made.
    fn created(&mut self) -> rusqlite::Result<Option<i64>> {
        if let (None, Some(rows)) = (&self.next, &mut self.rows) {
            self.next = rows.next()?.map(|row| {
                let created = row.get(1).unwrap_or_default();
                (
                    created,
                    Stored { id: column(row, 0), at: instant(created), kind: column(row, 2), data: column(row, 3) },
                )
            });
        }
        Ok(self.next.as_ref().map(|(created, _)| *created))
    }
}

/// A column's text, even where it is no valid UTF-8.
pub fn column(row: &Row, index: usize) -> String {
    match row.get_ref(index) {
        Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => text(bytes).into_owned(),
        _ => String::new(),
    }
}
