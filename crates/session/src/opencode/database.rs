//! Opening the database beside a running OpenCode, and its tables of sessions.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::Path,
    time::Duration,
};

use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};

use super::skim;
use crate::{Detail, ErrorKind, Wanted, json::peek};

/// Readers of a write-ahead log wait only while it is being recovered or reset.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// A request is dated by its end, which may be this long after its message was made.
const LONGEST_MESSAGE_MS: i64 = 24 * 60 * 60 * 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    V1,
    V2,
}

impl Generation {
    fn sessions(self) -> &'static str {
        if self == Generation::V1 { "session" } else { "session_v2" }
    }

    pub fn messages(self) -> &'static str {
        if self == Generation::V1 { "message" } else { "session_message" }
    }
}

pub struct Database {
    pub sql: Connection,
    generations: Vec<Generation>,
}

/// It borrows SQLite's own copy of the row.
pub struct MessageRow<'a> {
    pub id: Cow<'a, str>,
    pub at: Timestamp,
    pub generation: Generation,
    /// Empty in 1.x.
    pub kind: Cow<'a, str>,
    pub data: Cow<'a, str>,
}

pub struct SessionRow {
    pub id: String,
    pub folder: String,
    pub title: Option<String>,
    pub parent: Option<String>,
    pub created: Timestamp,
    pub updated: i64,
    /// The version of OpenCode that worked on it last.
    pub generation: Generation,
    /// It is in the tables of both versions.
    pub migrated: bool,
    /// Nothing shows that a person has had it on screen.
    pub unwatched: bool,
    /// The first message that `/undo` took back. It and the later ones stay until the next prompt.
    undone: Option<String>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Database, ErrorKind> {
        let path = fs::canonicalize(path)?;
        if !path.is_file() {
            return Err(ErrorKind::NotAFile);
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let sql = match path.to_str().filter(|path| !Path::new(&format!("{path}-wal")).exists()) {
            // Nobody has it open. An ordinary reader would leave two files beside it, or fail where it may not write.
            Some(path) => {
                let path = path.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
                Connection::open_with_flags(format!("file:{path}?immutable=1"), flags | OpenFlags::SQLITE_OPEN_URI)?
            }
            None => Connection::open_with_flags(&path, flags)?,
        };
        sql.busy_timeout(LONGEST_WAIT)?;
        // One transaction gives all queries the same view, and takes the locks once.
        sql.execute_batch("BEGIN")?;
        let mut generations = Vec::new();
        for generation in [Generation::V1, Generation::V2] {
            let has = |table, column| sql.column_exists(None, table, column);
            if has(generation.sessions(), "directory")? && has(generation.messages(), "data")? {
                generations.push(generation);
            }
        }
        if generations.is_empty() { Err(ErrorKind::UnknownFormat) } else { Ok(Database { sql, generations }) }
    }

    pub fn session(&self, id: &str) -> Result<SessionRow, ErrorKind> {
        let mut rows = Vec::new();
        for &generation in &self.generations {
            // Columns come and go between versions.
            let query = format!("SELECT * FROM {} WHERE id = ?1", generation.sessions());
            rows.extend(
                self.sql.prepare_cached(&query)?.query_row([id], |row| session_row(row, generation)).optional()?,
            );
        }
        let migrated = rows.len() > 1;
        let latest = rows.into_iter().max_by_key(|own| own.updated).ok_or(ErrorKind::NoSession)?;
        Ok(SessionRow { migrated, ..latest })
    }

    /// The session with this id, else the only one whose id starts or ends so: lists and reports shorten ids.
    pub fn named(&self, name: &str) -> Result<SessionRow, ErrorKind> {
        let name = name.trim().trim_start_matches('…');
        match self.session(name) {
            Err(ErrorKind::NoSession) if !name.is_empty() => {}
            exact => return exact,
        }
        let mut ids = BTreeSet::<String>::new();
        for table in self.generations.iter().map(|generation| generation.sessions()) {
            let query =
                format!("SELECT id FROM {table} WHERE ?1 IN (substr(id, 1, length(?1)), substr(id, -length(?1)))");
            for id in self.sql.prepare(&query)?.query_map([name], |row| row.get(0))? {
                ids.insert(id?);
            }
        }
        if ids.len() > 1 {
            let mend = format!("{} sessions have an id that starts or ends with {name:?}: give more of it", ids.len());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, mend).into());
        }
        self.session(ids.first().ok_or(ErrorKind::NoSession)?)
    }

    /// The time and id of the first message that was taken back.
    pub fn undone_from(&self, session: &SessionRow) -> Result<Option<(Timestamp, String)>, ErrorKind> {
        let Some(id) = &session.undone else { return Ok(None) };
        let query = format!("SELECT time_created FROM {} WHERE id = ?1", session.generation.messages());
        Ok(self.sql.query_row(&query, [id], |row| Ok((instant(row.get(0)?), id.clone()))).optional()?)
    }

    pub fn parts(&self, message: &str, generation: Generation, detail: Detail) -> rusqlite::Result<Vec<String>> {
        let query = match generation {
            Generation::V1 => "SELECT data FROM part WHERE message_id = ?1 ORDER BY id",
            Generation::V2 if !self.sql.table_exists(None, "session_part")? => return Ok(Vec::new()),
            Generation::V2 => "SELECT data FROM session_part WHERE message_id = ?1 ORDER BY ordinal",
        };
        self.sql.prepare_cached(query)?.query_map([message], |row| Ok(skim::part(bytes(row, 0), detail)))?.collect()
    }

    /// The sessions that are no subagent's and when each was last touched, newest first.
    pub fn top_level(&self, wanted: Wanted, most: Option<usize>) -> Result<Vec<(String, Timestamp)>, ErrorKind> {
        let (condition, value) = match wanted {
            // On Windows, OpenCode stores folders with forward slashes.
            Wanted::In(folder) => (r"directory IN (?1, replace(?1, '\', '/'))", folder.to_string_lossy()),
            Wanted::Id(prefix) => ("substr(id, 1, length(?1)) = ?1", prefix.into()),
            Wanted::All => ("?1 = ''", "".into()),
        };
        let mut touched = BTreeMap::new();
        for generation in &self.generations {
            // The plus sign keeps SQLite off the index of parents, since nearly every row has none.
            let query = format!(
                "SELECT id, time_updated FROM {} WHERE {condition} AND +parent_id IS NULL",
                generation.sessions()
            );
            let mut statement = self.sql.prepare(&query)?;
            let mut rows = statement.query([&value])?;
            let mut sessions: Vec<(i64, String)> = Vec::new();
            while let Some(row) = rows.next()? {
                sessions.push((row.get(1)?, row.get(0)?));
            }
            sessions.sort_unstable();
            for (updated, id) in sessions.into_iter().rev().take(most.unwrap_or(usize::MAX)) {
                touched.entry(id).and_modify(|known| *known = updated.max(*known)).or_insert(updated);
            }
        }
        let mut sessions: Vec<_> = touched.into_iter().map(|(id, updated)| (id, instant(updated))).collect();
        sessions.sort_by_key(|(_, touched)| std::cmp::Reverse(*touched));
        sessions.truncate(most.unwrap_or(usize::MAX));
        Ok(sessions)
    }

    /// The ids of the `root` session and its subagents at any depth, or of all sessions with a message `since` then.
    pub fn family(&self, root: Option<&str>, since: Option<Timestamp>) -> Result<BTreeSet<String>, ErrorKind> {
        let since = since.filter(|_| root.is_none()).map(|since| since.as_millisecond() - LONGEST_MESSAGE_MS);
        let mut ids = BTreeSet::new();
        for (table, messages) in self.generations.iter().map(|it| (it.sessions(), it.messages())) {
            let query = format!(
                "WITH RECURSIVE family(id) AS (SELECT id FROM {table} WHERE ?1 IS NULL OR id = ?1
                 UNION SELECT child.id FROM {table} child JOIN family ON child.parent_id = family.id)
                 SELECT id FROM family WHERE ?2 IS NULL
                 OR EXISTS (SELECT 1 FROM {messages} WHERE session_id = family.id AND time_created >= ?2)"
            );
            for id in self.sql.prepare(&query)?.query_map((root, since), |row| row.get(0))? {
                ids.insert(id?);
            }
        }
        if root.is_some() && ids.is_empty() { Err(ErrorKind::NoSession) } else { Ok(ids) }
    }
}

fn session_row(row: &Row, generation: Generation) -> rusqlite::Result<SessionRow> {
    let columns: Vec<&str> = row.as_ref().column_names().collect();
    let value = |name| row.get_ref(columns.iter().position(|column| *column == name)?).ok();
    let text = |name| Some(value(name)?.as_str().ok()?.to_owned());
    let number = |name| value(name)?.as_i64().ok();
    Ok(SessionRow {
        id: row.get("id")?,
        folder: text("directory").unwrap_or_default(),
        title: text("title").filter(|title| !title.starts_with("New session - ")),
        parent: text("parent_id"),
        created: instant(number("time_created").unwrap_or_default()),
        updated: number("time_updated").unwrap_or_default(),
        generation,
        migrated: false,
        unwatched: match generation {
            // `opencode run` forbids questions, since nobody would answer.
            Generation::V1 => text("permission").is_some_and(|rules| rules.contains(r#""question""#)),
            Generation::V2 => number("time_viewed").is_none(),
        },
        undone: text("revert").and_then(|revert| peek(revert.as_bytes(), r#""messageID""#).some()),
    })
}

pub fn instant(millisecond: i64) -> Timestamp {
    Timestamp::from_millisecond(millisecond).unwrap_or_default()
}

/// A column's bytes, which may be no valid UTF-8.
pub fn bytes<'a>(row: &'a Row, index: usize) -> &'a [u8] {
    row.get_ref(index).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default()
}
