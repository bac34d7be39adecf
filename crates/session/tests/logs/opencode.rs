//! What only OpenCode's database shows.

use std::fs;

use rewarm_session::{Detail, ErrorKind, EventKind, Log, SummaryCall, TailExtent, Tokens, ToolStatus};
use rusqlite::Connection;
use serde_json::json;

use crate::{
    support::*,
    write::{Act::*, *},
};

#[test]
fn each_session_compacts_as_its_generation_does() {
    let compactor = |name| whole(&fixture(name)).compactor;
    let new = compactor("opencode-v2/migrated-from-v1.sql um42D");
    let old = compactor("opencode-v2/migrated-from-v1.sql SXOBz");
    assert_eq!((new.call, new.takes_summary), (SummaryCall::WholeContext, true));
    assert!(matches!(old.call, SummaryCall::Rendering(_)) && !old.takes_summary);
}

#[test]
fn the_newest_top_level_session_is_the_default() {
    let mut saved = fixture("opencode-v2/subagent.sql OVUJHC");
    let sql = Connection::open(&saved.path).unwrap();
    sql.execute("UPDATE session_v2 SET time_updated = time_updated + 9000 WHERE parent_id IS NOT NULL", []).unwrap();
    assert_eq!(saved.ledgers().unwrap().len(), 2);
    let parent = saved.log.session.take();
    assert_eq!(Some(whole(&saved).id), parent);
    saved.log.session = Some("ses_unknown".to_owned());
    assert!(matches!(saved.head(Detail::Counts).unwrap_err().cause, ErrorKind::NoSession));
}

#[test]
fn every_session_of_a_large_database_has_a_ledger() {
    let saved = Saved::by(|path| database(&[Prompt, respond(10_000, 0)], false, path));
    let more = "WITH RECURSIVE n(i) AS (SELECT 100 UNION SELECT i + 1 FROM n WHERE i < 199)
                INSERT INTO session (id, directory) SELECT 'more' || i, '/app' FROM n";
    Connection::open(&saved.path).unwrap().execute_batch(more).unwrap();
    let ledgers = saved.ledgers().unwrap();
    assert_eq!((ledgers.len(), &*ledgers[0].id, ledgers[100].requests().count()), (101, "more100", 1));
}

#[test]
fn it_is_read_while_opencode_writes() {
    let saved = Saved::by(|path| database(&[Prompt, respond(10_000, 0)], false, path));
    let writer = Connection::open(&saved.path).unwrap();
    let grow =
        |to| format!("UPDATE session_message SET data = json_set(data, '$.tokens.cache.read', {to}) WHERE seq = 2;");
    writer
        .execute_batch(&format!("PRAGMA journal_mode = WAL; {} BEGIN IMMEDIATE; {}", grow(20_000), grow(30_000)))
        .unwrap();
    assert_eq!(snapshot(&saved, TailExtent::LAST_USAGE).last.unwrap().context, Tokens(20_000 + INPUT));
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(snapshot(&saved, TailExtent::LAST_USAGE).last.unwrap().context, Tokens(30_000 + INPUT));
}

#[test]
fn a_closed_database_is_left_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("100% open #1.db");
    load("opencode-v2/compact.sql", &path).execute_batch("PRAGMA journal_mode = WAL").unwrap();
    let before = fs::read(&path).unwrap();
    assert_eq!(ledger(&Log::recognise(&path).unwrap()).requests().count(), 15);
    assert!(fs::read(&path).unwrap() == before && fs::read_dir(folder.path()).unwrap().count() == 1);
}

#[test]
fn no_other_table_is_needed() {
    let saved = fixture("opencode-v2/migrated-from-v1.sql um42D");
    let before = whole(&saved);
    let sql = Connection::open(&saved.path).unwrap();
    let others = "SELECT group_concat('DROP TABLE ' || name, ';') FROM sqlite_schema WHERE type = 'table'
                  AND name NOT IN ('session', 'session_v2', 'message', 'session_message', 'part')";
    let drops: String = sql.query_row(others, [], |row| row.get(0)).unwrap();
    sql.execute_batch(&format!("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF; {drops}")).unwrap();
    assert!(drops.contains("credential"));
    assert_eq!(whole(&saved), before);
}

#[test]
fn what_was_undone_is_billed_and_no_part_of_the_context() {
    for (old, table) in [(true, "session"), (false, "session_v2")] {
        let saved = Saved::by(|path| database(&[Prompt, respond(10_000, 0), Prompt, respond(90_000, 0)], old, path));
        let undo = format!(r#"UPDATE {table} SET revert = '{{"messageID":"msg_000003"}}'"#);
        Connection::open(&saved.path).unwrap().execute_batch(&undo).unwrap();
        assert_eq!(snapshot(&saved, TailExtent::LAST_USAGE).last.unwrap().context, Tokens(10_000 + INPUT));
        assert_eq!((prompts(&whole(&saved)).len(), ledger(&saved).requests().count()), (1, 2));
    }
}

#[test]
fn parts_kept_outside_their_message_give_answers_and_refusals() {
    let saved = Saved::by(|path| database(&[Prompt, respond(10_000, 0)], false, path));
    let sql = Connection::open(&saved.path).unwrap();
    sql.execute_batch("CREATE TABLE session_part (message_id, ordinal, data)").unwrap();
    let asked = json!({"status": "completed", "input": {"questions": [{"question": "Which?"}]}, "metadata": {"answers": [["Both"]]}});
    let refused = json!({"status": "error", "error": {"message": "The user rejected this call with the following feedback: not now"}});
    for (ordinal, name, state) in [(0, "question", asked), (1, "shell", refused)] {
        let part = json!({"type": "tool", "id": name, "name": name, "state": state});
        sql.execute("INSERT INTO session_part VALUES ('msg_000002', ?, ?)", (ordinal, part.to_string())).unwrap();
    }
    let statuses =
        pick(&whole(&saved), |kind| if let EventKind::ToolResult(it) = kind { Some(it.status.clone()) } else { None });
    let answered = ToolStatus::Answered(vec![("Which?".to_owned(), "Both".to_owned())]);
    assert_eq!(statuses, [answered, ToolStatus::Refused { reason: "not now".to_owned() }]);
}
