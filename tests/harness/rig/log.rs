//! A harness's sessions on disk: reading them, and moving them into the past.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::Connection;

pub enum Log {
    /// A folder with JSONL files at any depth.
    Lines(PathBuf),
    /// OpenCode's database.
    Database(PathBuf),
}

impl Log {
    pub fn text(&self) -> String {
        match self {
            Self::Lines(folder) => {
                let files = jsonl_files(folder).into_iter().flat_map(fs::read);
                String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned()
            }
            Self::Database(path) if !path.exists() => String::new(),
            Self::Database(path) => {
                let db = open(path);
                let tables = columns(&db, "data");
                let rows = tables.iter().flat_map(|(table, _)| rows(&db, table));
                rows.map(|(_, data)| data + "\n").collect()
            }
        }
    }

    pub fn latest(&self) -> Timestamp {
        let text = self.text();
        times(text.as_bytes()).map(|(_, _, time)| time).max().expect("nothing is logged")
    }

    /// Whole seconds only, so that fractions can stay as they were written.
    pub fn age(&self, by: Duration) {
        let by = Duration::from_secs(by.as_secs());
        match self {
            Self::Lines(folder) => jsonl_files(folder).iter().for_each(|file| age_file(file, by)),
            Self::Database(path) => age_database(&open(path), by),
        }
    }
}

/// Overwrites without truncating, since the harness holds the file open and may append to it.
fn age_file(path: &Path, by: Duration) {
    let aged = shift(&fs::read(path).unwrap(), by);
    let mut file = File::options().write(true).open(path).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    file.write_all(&aged).unwrap();
    file.set_modified(modified - by).unwrap();
}

fn age_database(db: &Connection, by: Duration) {
    db.execute_batch("BEGIN IMMEDIATE").unwrap();
    for (table, column) in columns(db, "time_*") {
        let update = format!("UPDATE {table} SET {column} = {column} - {}", by.as_millis());
        db.execute_batch(&format!("{update} WHERE {column} > 0")).unwrap();
    }
    for (table, _) in columns(db, "data") {
        for (row, old) in rows(db, &table) {
            let new = String::from_utf8(shift(old.as_bytes(), by)).unwrap();
            let update = format!("UPDATE {table} SET data = ?1 WHERE rowid = ?2");
            db.execute(&update, (new, row)).unwrap();
        }
    }
    db.execute_batch("COMMIT").unwrap();
}

#[derive(Clone, Copy)]
enum Notation {
    Iso,
    Seconds,
    Milliseconds,
}

/// Edits the bytes, because parsing and printing JSON would not keep its length.
fn shift(json: &[u8], by: Duration) -> Vec<u8> {
    let mut shifted = json.to_vec();
    for (at, notation, time) in times(json) {
        let time = time - by;
        let text = match notation {
            Notation::Iso => time.strftime("%Y-%m-%dT%H:%M:%S").to_string(),
            Notation::Seconds => time.as_second().to_string(),
            Notation::Milliseconds => time.as_millisecond().to_string(),
        };
        shifted[at..at + text.len()].copy_from_slice(text.as_bytes());
    }
    shifted
}

/// Finds the values that read as a time near the present, whatever their keys are called.
fn times(json: &[u8]) -> impl Iterator<Item = (usize, Notation, Timestamp)> {
    const YEAR: u64 = 365 * 24 * 60 * 60;
    let now = Timestamp::now();
    let values = (2..json.len()).filter(|&at| &json[at - 2..at] == b"\":");
    values
        .filter_map(|at| {
            if json[at] == b'"' {
                let text = std::str::from_utf8(json.get(at + 1..at + 20)?).ok()?;
                return Some((at + 1, Notation::Iso, format!("{text}Z").parse().ok()?));
            }
            let digits = json[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let number = std::str::from_utf8(&json[at..at + digits]).ok()?.parse().ok()?;
            match digits {
                10 => Some((at, Notation::Seconds, Timestamp::from_second(number).ok()?)),
                13 => Some((at, Notation::Milliseconds, Timestamp::from_millisecond(number).ok()?)),
                _ => None,
            }
        })
        .filter(move |(_, _, time)| now.as_second().abs_diff(time.as_second()) < YEAR)
}

fn jsonl_files(path: &Path) -> Vec<PathBuf> {
    if path.extension().is_some_and(|extension| extension == "jsonl") {
        return vec![path.to_owned()];
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries.flat_map(|entry| jsonl_files(&entry.path())).collect()
}

fn open(path: &Path) -> Connection {
    let db = Connection::open(path).unwrap();
    db.busy_timeout(Duration::from_secs(30)).unwrap();
    db
}

/// The matching columns of the tables that hold sessions, in either version's schema.
fn columns(db: &Connection, pattern: &str) -> Vec<(String, String)> {
    let sql = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.name IN ('session', 'message', 'part', 'session_v2', 'session_message', 'session_part')
        AND c.name GLOB ?1";
    let mut statement = db.prepare(sql).unwrap();
    let rows = statement.query_map([pattern], |row| Ok((row.get(0)?, row.get(1)?)));
    rows.unwrap().map(Result::unwrap).collect()
}

fn rows(db: &Connection, table: &str) -> Vec<(i64, String)> {
    let mut statement = db.prepare(&format!("SELECT rowid, data FROM {table}")).unwrap();
    let rows = statement.query_map([], |row| row.try_into());
    rows.unwrap().map(Result::unwrap).collect()
}
