//! Any bytes as a log of each harness, all the way to advice and a brief.
#![no_main]

use std::{fs, sync::LazyLock};

use rewarm_economics::{Advisor, Snapshot};
use rewarm_session::{Detail, Harness, Log, TailExtent};
use rusqlite::Connection;
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Random bytes are never a database, so the input's lines replace the JSON in the rows of a real one.
fn database(lines: &str) -> Log {
    let log = Log::new(Harness::OpenCode, FOLDER.path().join("opencode.db"));
    let is_new = !log.path.exists();
    let db = Connection::open(&log.path).unwrap();
    db.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF").unwrap();
    if is_new {
        db.execute_batch(include_str!("../../tests/fixtures/opencode-v2/migrated-from-v1.sql")).unwrap();
    }
    let mut lines = lines.lines().cycle();
    for table in ["session_message", "message", "part"] {
        for row in 1..=4 {
            let nth_newest = format!("SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT 1 OFFSET {row}");
            db.execute(
                &format!("UPDATE {table} SET data = ? WHERE rowid = ({nth_newest})"),
                [lines.next().unwrap_or("")],
            )
            .unwrap();
        }
    }
    log
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("session.jsonl");
    fs::write(&path, bytes).unwrap();
    let log = Log::recognise(&path).unwrap_or_else(|_| database(&String::from_utf8_lossy(bytes)));
    _ = (log.ledgers(), log.head(Detail::Counts), log.tail(TailExtent::LAST_USAGE, Detail::Words));
    _ = log.conversation(Detail::Dialogue);
    if let Ok(session) = log.tail(TailExtent::RECENT, Detail::Words) {
        for now in [jiff::Timestamp::MIN, jiff::Timestamp::MAX] {
            Advisor::default().advise(&Snapshot::of(&session, None), now).reason();
        }
    }
    if let Ok(session) = log.conversation(Detail::Everything) {
        let brief = rewarm_handoff::brief(&session, &Default::default());
        assert!(brief.text.chars().count() <= rewarm_handoff::LIMIT);
        rewarm_handoff::reminder(&session, &rewarm_handoff::Edits::default(), None);
        rewarm_handoff::recall(&[session], &["the".to_owned()], 3);
    }
});
