//! Known figures against what `advise` and `audit` print for Codex, Pi and OpenCode.

use std::fs;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use self::served::{Counts, SESSIONS, SUMMARIES};
use crate::support::{Scene, fixture};

#[path = "../fixtures/served.rs"]
mod served;

/// A fixture's path, and the end of its session's id or nothing. A dump is loaded into a folder of the scene's home.
fn open<'a>(scene: &Scene, name: &'a str) -> (String, &'a str) {
    let Some((dump, ending)) = name.split_once(' ') else { return (fixture(name).display().to_string(), "") };
    let path = scene.home.join(dump).with_extension("db");
    if !path.exists() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let rows = fs::read_to_string(fixture(dump)).unwrap();
        Connection::open(&path).unwrap().execute_batch(&format!("PRAGMA synchronous = OFF; {rows}")).unwrap();
    }
    (path.display().to_string(), ending)
}

fn audit(scene: &Scene, path: &str) -> Value {
    scene.json(&["audit", path, "--prices", "1,0.1,5"])
}

fn row_of<'a>(rows: &'a Value, ending: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row["session"].as_str().unwrap().ends_with(ending)).unwrap()
}

fn counts(row: &Value) -> Counts {
    ["input", "cache_read", "cache_write", "output"].map(|key| row[key].as_u64().unwrap())
}

#[test]
fn each_session_by_itself_agrees() {
    let scene = Scene::empty();
    for &(name, context, output, requests, sum) in SESSIONS {
        let (path, ending) = open(&scene, name);
        let report = audit(&scene, &path);
        let row = row_of(&report["sessions"], ending);
        assert_eq!((&row["requests"], counts(row)), (&json!(requests), sum), "{name}");
        let id = row["session"].as_str().unwrap();
        for typed in [id, &id[..id.len() - 6], &id[id.len() - 8..]] {
            let advice = scene.json(&["advise", "--transcript", &path, "--session", typed]);
            assert_eq!(advice["context_tokens"], context + output, "{name} {typed}");
        }
    }
    let (two_sessions, _) = open(&scene, "opencode-v2/edits-and-fork.sql ");
    assert!(scene.error(&["advise", "--transcript", &two_sessions, "--session", "ses_"]).contains("give more"));
}

#[test]
fn a_folder_is_the_sum_of_its_sessions() {
    let scene = Scene::empty();
    for folder in ["codex", "pi", "opencode-v1", "opencode-v2"] {
        let (mut requests, mut sum, mut path) = (0, [0; 4], String::new());
        for &(name, .., own_requests, own) in SESSIONS.iter().filter(|session| session.0.starts_with(folder)) {
            (requests, sum) = (requests + own_requests, std::array::from_fn(|at| sum[at] + own[at]));
            path = open(&scene, name).0;
        }
        let totals = &audit(&scene, path.rsplit_once('/').unwrap().0)["totals"];
        assert_eq!((&totals["requests"], counts(totals)), (&json!(requests), sum), "{folder}");
    }
}

#[test]
fn logged_and_supplied_summaries_are_exact() {
    let scene = Scene::empty();
    let units = |[input, read, write, output]: Counts| (input + write + 5 * output) as f64 + 0.1 * read as f64;
    for &(name, before, call, rebuild) in SUMMARIES.iter().filter(|summary| !summary.0.contains("branch")) {
        let (path, ending) = open(&scene, name);
        let report = audit(&scene, &path);
        let row = row_of(&report["compactions"], ending);
        assert_eq!((&row["context_before"], &row["summary_estimated"]), (&json!(before), &json!(false)), "{name}");
        for (key, usage) in [("summary_cost", call.unwrap_or_default()), ("rebuild_cost", rebuild)] {
            let cost = row[key].as_f64().unwrap();
            assert!((cost - units(usage)).abs() < 1e-6 && cost.is_sign_positive(), "{name} {key} {cost}");
        }
    }
}

/// Writes an OpenCode 2 session on a free model: `cycle`, so many times over, a second apart.
fn session(sql: &Connection, id: &str, cycle: &[(&str, Value)], times: usize) {
    const START: i64 = 1_790_000_000_000;
    sql.execute("INSERT INTO session_v2 VALUES (?1, '/app', NULL, ?2, ?2)", params![id, START]).unwrap();
    for (seq, (kind, tokens)) in (0..).zip(cycle.iter().cycle().take(cycle.len() * times)) {
        let data = json!({"model": {"id": "acme-free"}, "status": "completed", "cost": 0, "tokens": tokens});
        let row = params![format!("{id}-{seq}"), id, kind, seq, START + 1_000 * seq, data.to_string()];
        sql.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", row).unwrap();
    }
}

#[test]
fn an_opencode_database_gives_the_published_analysis() {
    let scene = Scene::empty();
    let path = scene.project.join("opencode.db");
    let sql = Connection::open(&path).unwrap();
    sql.execute_batch(
        "BEGIN; CREATE TABLE session_v2 (id, directory, parent_id, time_created, time_updated);
         CREATE TABLE session_message (id, session_id, type, seq, time_created, data)",
    )
    .unwrap();
    let summary = json!({"input": 4_122, "output": 2_837, "reasoning": 2_061, "cache": {"read": 169_792}});
    // The fresh tokens are those that give each session its published normal and incremental cost.
    let request = |(context, fresh): (u64, u64)| {
        ("assistant", json!({"input": fresh, "output": 100, "cache": {"read": context - fresh}}))
    };
    for (id, normal, rebuild, interval, events) in
        [("A", (177_240, 409), (95_922, 78_166), 28, 40), ("B", (173_142, 857), (101_295, 75_268), 44, 22)]
    {
        let mut cycle = vec![request(normal); interval - 1];
        cycle.extend([("compaction", summary.clone()), request(rebuild)]);
        session(&sql, id, &cycle, events);
    }
    sql.execute_batch("COMMIT").unwrap();

    let report = audit(&scene, "opencode.db");
    let overall = &report["overall"];
    assert_eq!([&overall["compactions"], &overall["intervals"], &overall["estimated_summaries"]], [62, 60, 0]);
    // The sessions share their clock and their summary calls' counts, which makes no copies of them.
    assert_eq!(report["totals"]["requests"], 29 * 40 + 45 * 22);
    let text = scene.ok(&["audit", "opencode.db", "--prices", "1,0.1,5", "--details"]);
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for said in [
        "169,792 cached and 4,122 fresh tokens, and wrote 2,837 + 2,061 reasoning: 45,591 units",
        "A 177k → 96k 18,592 107,441 5.8 13.2 28",
        "B 173k → 101k 18,586 105,376 5.7 14.7 44",
        "0.02 0.05 0.1 0.2 0.5 1 requests to pay back 65.5 26.3 13.2 6.7 2.7 1.4",
    ] {
        assert!(words.contains(said), "{said}\n{text}");
    }
    assert!(!text.contains("estimated") && !text.contains('$'), "{text}");
}
