//! The rarer forms of logs: several files to a thread, compression, relays, channels, and plugins' compactions.

use std::{collections::BTreeSet, fs, path::Path};

use rewarm_session::{Detail, EventKind, Harness, Log, Service, Session, TailExtent, Tokens, Wanted};
use rusqlite::Connection;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;
use tempfile::TempDir;

use crate::{
    support::*,
    write::{Act::*, *},
};

fn save(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn every_read(log: &Log) -> [Session; 4] {
    let tail = |extent| log.tail(extent, Detail::Counts).unwrap();
    [tail(TailExtent::LAST_USAGE), tail(TailExtent::RECENT), whole(log), ledger(log)]
}

#[test]
fn a_codex_thread_goes_on_in_its_newest_file_without_what_was_taken_back() {
    let home = TempDir::new().unwrap();
    let mut base = json!(null);
    for (step, id) in ["story", "second", "third"].into_iter().enumerate() {
        let text = |story: &[Act]| {
            let text = rollout(story, false).replace("response-", &format!("response-{step}-"));
            text.replacen(r#""source":"cli""#, &format!(r#""source":"cli","history_base":{base}"#), 1)
        };
        let kept = [Prompt, respond(1_000 * (step as u64 + 1), 0)];
        let whole = if step == 2 { text(&kept) } else { text(&[&kept[..], &[Prompt, respond(9, 0)]].concat()) };
        let name = format!("rollout-2027-01-02T00-00-0{step}-story{}.jsonl", ["", "_second", "_third"][step]);
        save(&home.path().join("sessions/2027/01/02").join(name), whole);
        base = json!({"thread_id": id, "end_byte_offset": text(&kept).len()});
    }
    let [found] = &Harness::Codex.find(home.path(), Wanted::Id("story"))[..] else { panic!("one thread") };
    let reads: Vec<u64> = whole(&found.log).requests().map(|(_, request)| request.usage.cache_read.0).collect();
    assert_eq!((&*found.id, reads), ("story", vec![1_000, 2_000, 3_000]));
}

#[test]
fn a_compressed_rollout_reads_like_a_plain_one() {
    let plain = fixture("codex/tui-edits.jsonl");
    let text = fs::read(&plain.path).unwrap();
    let frames: Vec<u8> =
        text.chunks(100_000).flat_map(|part| compress_to_vec(part, CompressionLevel::Fastest)).collect();
    let home = TempDir::new().unwrap();
    let path = home.path().join("sessions/2027/01/02/rollout-2027-01-02T00-00-00-id.jsonl.zst");
    save(&path, &frames);
    let found = Harness::Codex.find(home.path(), Wanted::In(Path::new("/home/dev/project")));
    for log in [&found[0].log, &Log::recognise(&path).unwrap(), &Log::new(Harness::Codex, path.with_extension(""))] {
        assert_eq!(every_read(log), every_read(&plain));
    }
    save(&path, &frames[..frames.len() - 50]);
    assert!(found[0].log.ledgers().is_err());
}

#[test]
fn a_codex_tier_lasts_until_it_changes() {
    let bulky = Respond(Response { read: 9, edits: 1, bulk: 20_000, ..Response::default() });
    let story: Vec<Act> = (0..20).flat_map(|_| [Prompt, bulky.clone()]).collect();
    let text = rollout(&story, false).replacen(r#""default""#, r#""ultrafast""#, 1);
    let once: String = text.split_inclusive('\n').filter(|line| !line.contains(r#""default""#)).collect();
    for session in every_read(&Saved::bytes(once)) {
        assert!(session.requests().all(|(_, request)| request.service == Service::Ultrafast));
    }
    assert_eq!(last_work(&whole(&Saved::bytes(text))).service, Service::Standard);
}

#[test]
fn a_codex_tier_holds_for_the_request_that_is_still_to_come() {
    let settings = json!({"type": "thread_settings_applied", "thread_settings": {"service_tier": "ultrafast"}});
    let text = rollout(&[Prompt, respond(9, 0)], false) + &lines(&[json!({"type": "event_msg", "payload": settings})]);
    assert_eq!(snapshot(&Saved::bytes(text), TailExtent::RECENT).serving.service, Service::Ultrafast);
}

#[test]
fn a_relay_may_give_every_response_one_id() {
    let step = |read| Respond(Response { read, edits: 2, ..Response::default() });
    let story = [Prompt, step(1_000), Steer, step(2_000), Prompt, step(3_000)];
    for (text, key) in [(transcript(&story), r#""id":"response-"#), (rollout(&story, false), r#"_id":"response-"#)] {
        let relayed = (0..99).fold(text, |text, id| text.replace(&format!("{key}{id}\""), &format!("{key}\"")));
        let log = Saved::bytes(relayed);
        assert!(every_read(&log).iter().all(|session| last_work(session).context == Tokens(3_000 + INPUT)));
        assert_eq!(ledger(&log).requests().map(|(_, it)| &it.id).collect::<BTreeSet<_>>().len(), 3);
        assert_eq!(totals(&ledger(&log)), (3, [3 * INPUT, 6_000, 0, 3 * OUTPUT]));
    }
}

#[test]
fn another_channels_database_is_found_and_a_windows_folder_matches() {
    let home = TempDir::new().unwrap();
    let (default, beta) = (home.path().join("opencode.db"), home.path().join("opencode-beta.db"));
    database(&[Prompt, respond(7, 0)], false, &beta);
    Connection::open(&beta).unwrap().execute("UPDATE session_v2 SET directory = 'C:/dev/app'", []).unwrap();
    assert_eq!(Harness::OpenCode.find(&default, Wanted::In(Path::new(r"C:\dev\app")))[0].log.path, beta);
    assert_eq!(Harness::OpenCode.stores(&default), [beta]);
    let asked_by_a_hook = Log { session: Some("story".into()), ..Log::new(Harness::OpenCode, default) };
    assert_eq!(last_work(&whole(&asked_by_a_hook)).usage.cache_read, Tokens(7));
    database(&[Prompt, respond(5, 0)], false, &asked_by_a_hook.path);
    Connection::open(&asked_by_a_hook.path).unwrap().execute("UPDATE session_v2 SET time_updated = 1", []).unwrap();
    assert_eq!(last_work(&whole(&asked_by_a_hook)).usage.cache_read, Tokens(7), "the stale copy was read");
}

#[test]
fn each_step_of_an_opencode_message_is_a_request() {
    let log = Saved::by(|path| database(&[Prompt, respond(50, 0)], true, path));
    for (id, tokens) in [("a", json!({"input": 50, "output": 7})), ("b", json!({"input": 3, "cache": {"read": 50}}))] {
        let part = json!({"type": "step-finish", "tokens": tokens, "cost": 0.5}).to_string();
        Connection::open(&log.path)
            .unwrap()
            .execute("INSERT INTO part VALUES (?, 'msg_000002', ?)", [id, &part])
            .unwrap();
    }
    assert_eq!(totals(&ledger(&log)), (2, [53, 50, 0, 7]));
    assert!(ledger(&log).requests().all(|(_, request)| request.logged_cost.unwrap().total == 0.5));
    assert!(every_read(&log).iter().all(|session| last_work(session).context == Tokens(53)));
}

#[test]
fn a_pi_subagent_counts_once_with_or_without_its_log() {
    let folder = TempDir::new().unwrap();
    let usage = json!({"input": INPUT, "cacheRead": 500, "output": OUTPUT});
    let total = json!({"type": "message", "id": "t", "message": {"role": "toolResult", "usage": usage}});
    let log = Log::new(Harness::Pi, folder.path().join("parent.jsonl"));
    save(&log.path, entries(&[Prompt, respond(9, 0)]) + &lines(&[total]));
    let reads = || log.ledgers().unwrap().iter().map(|it| (it.parent.is_some(), totals(it).1[1])).collect::<Vec<_>>();
    assert_eq!(reads(), [(false, 509)]);
    save(&folder.path().join("parent/run/0/session.jsonl"), entries(&[Prompt, respond(500, 0)]));
    assert_eq!(reads(), [(false, 9), (true, 500)]);
    save(&folder.path().join("parent/run/0/session.jsonl"), entries(&[Prompt, respond(200, 0)]));
    // The total loses the logged tokens from all its kinds in proportion, so only the sum is exact.
    let all: u64 = log.ledgers().unwrap().iter().flat_map(|it| totals(it).1).sum();
    assert_eq!(all, 509 + 2 * (INPUT + OUTPUT));
}

#[test]
fn a_pi_subagents_log_stands_in_for_no_earlier_total() {
    let folder = TempDir::new().unwrap();
    let total = |id, at, read| {
        let usage = json!({"input": INPUT, "cacheRead": read, "output": OUTPUT});
        json!({"type": "message", "id": id, "timestamp": at, "message": {"role": "toolResult", "usage": usage}})
    };
    let log = Log::new(Harness::Pi, folder.path().join("parent.jsonl"));
    let results = [total("oracle", "2020-01-01T00:00:00Z", 70), total("worker", "2040-01-01T00:00:00Z", 500)];
    save(&log.path, entries(&[]) + &lines(&results));
    save(&folder.path().join("parent/run/0/session.jsonl"), entries(&[Prompt, respond(500, 0)]));
    let ledgers = log.ledgers().unwrap();
    assert_eq!(totals(&ledgers[0]), (1, [INPUT, 70, 0, OUTPUT]));
    assert!(ledgers[0].requests().all(|(_, request)| request.id.contains("oracle")));
}

#[test]
fn choosing_a_router_in_pi_is_no_switch() {
    let text = entries(&[Prompt, respond(9_000, 0), Switch]);
    for (model, switched) in [("auto", false), ("cost-router", false), ("deepseek-chat", true)] {
        let seen = snapshot(&Saved::bytes(text.replace("claude-sonnet-5-6", model)), TailExtent::LAST_USAGE);
        assert_eq!(seen.voided.is_some(), switched, "{model}");
    }
}

#[test]
fn rows_that_a_mod_kept_are_nothing_new() {
    let text = fs::read_to_string(fixture_path("claude-code/compact-by-mod.jsonl")).unwrap();
    // As a copied result does, a copy in mid-chain now hangs from a row above the compaction.
    let hanging =
        text.replace(r#"{"parentUuid":"dbf6cf75-"#, r#"{"parentUuid":"c28033de-6b33-48b8-ae34-580879cad67e","x":""#);
    for log in [text, hanging].map(Saved::bytes) {
        let session = whole(&log);
        assert_eq!(prompts(&session).iter().filter(|it| it.contains("COLD") || it.contains("BRIEF")).count(), 2);
        let summaries =
            pick(&session, |kind| if let EventKind::Summary(it) = kind { Some(&it.body[..8]) } else { None });
        assert_eq!(summaries, ["THEBRIEF"; 2]);
        assert!(
            matches!(&session.events[session.context_start() + 1].kind, EventKind::Reply(it) if it.body == "Done 14.")
        );
        for session in [session, ledger(&log)] {
            let supplied =
                pick(&session, |kind| if let EventKind::Compaction(it) = kind { Some(it.supplied) } else { None });
            assert_eq!((supplied, session.requests().count()), (vec![true; 2], 14));
        }
    }
}

#[test]
fn every_read_knows_where_a_session_began_and_whether_it_is_headless() {
    for (name, unattended) in [("headless", true), ("plain-1h", false)] {
        let text = fs::read_to_string(fixture_path(&format!("claude-code/{name}.jsonl"))).unwrap();
        let log = Saved::bytes(text.replacen(r#""cwd":"/home/dev/project""#, r#""cwd":"/start""#, 1));
        for session in every_read(&log).into_iter().chain(log.head(Detail::Counts)) {
            assert_eq!((session.project.as_deref(), session.unattended), (Some("/start"), unattended), "{name}");
        }
    }
}

#[test]
fn a_request_has_its_provider_its_logged_cost_and_the_reason_for_a_miss() {
    for name in ["pi/edits.jsonl", "opencode-v1/edits-and-fork.sql d7JkQ", "opencode-v2/edits-and-fork.sql QXz4YW"] {
        for session in every_read(&fixture(name)) {
            let (request, cost) = (last_work(&session), last_work(&session).logged_cost.unwrap());
            assert_eq!(
                (request.provider.as_deref(), cost.parts.is_some()),
                (Some("anthropic"), name.starts_with("pi"))
            );
        }
    }
    let text = fs::read_to_string(fixture_path("claude-code/plain-1h.jsonl")).unwrap();
    let missed = r#""diagnostics":{"cache_miss_reason":{"type":"tools_changed"}},"stop_details""#;
    for session in every_read(&Saved::bytes(text.replace(r#""stop_details""#, missed))) {
        assert_eq!(last_work(&session).miss_reason.as_deref(), Some("tools_changed"));
    }
}

#[test]
fn a_mods_note_counts_once_whether_held_or_sent() {
    let note =
        |key: &str| json!({"type": "attachment", "uuid": key, "attachment": {"type": "plugin_note", key: ["Brief"]}});
    for rows in [vec![note("heldContent")], vec![note("heldContent"), note("content")]] {
        assert_eq!(pick(&whole(&Saved::rows(&rows)), Some), [&EventKind::Supplied("Brief".into())]);
    }
}

#[test]
fn what_was_piped_to_opencode_run_was_not_typed() {
    let log = fixture("opencode-v1/run.sql b8Jf");
    let unquote = r#"UPDATE part SET data = json_set(data, '$.text', 'Piped') WHERE data LIKE '{"type":"text"%'"#;
    Connection::open(&log.path).unwrap().execute(unquote, []).unwrap();
    assert!(!pick(&whole(&log), |kind| if let EventKind::Prompt(it) = kind { Some(it.typed) } else { None })[0]);
}
