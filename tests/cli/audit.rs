//! `audit`, `curve` and `tune`.

use std::{fs, time::SystemTime};

use serde_json::{Value, json};

use crate::support::{HOUR, MINUTE, Scene, fixture, write};

const UNITS: [&str; 2] = ["--prices", "1,0.1,5"];

/// Long sessions, one after another, that grow to 330k without a compaction.
fn with_history(sessions: u32) -> Scene {
    let mut scene = Scene::empty();
    for session in 0..sessions {
        scene.switch_to(&format!("session-{session}"));
        for request in 0..100 {
            if request % 4 == 0 {
                scene.log.wait(2 * MINUTE).prompt("Go on.");
            }
            scene.log.reply(33_000 + request * 3_000);
        }
    }
    scene
}

fn requests(scene: &Scene, args: &[&str]) -> Value {
    scene.json(&[&["audit"], args].concat())["totals"]["requests"].clone()
}

#[test]
fn finds_logs_at_every_depth_and_counts_copies_once() {
    let scene = Scene::warm(100_000);
    let folder = scene.log.path.parent().unwrap();
    fs::copy(&scene.log.path, folder.join("resumed.jsonl")).unwrap();
    let subagent = fs::read(fixture("claude-code/subagent/subagents/agent-a74b4774cfa560c93.jsonl")).unwrap();
    write(&folder.join("first/subagents/workflows/w1/agent-a.jsonl"), subagent);
    write(&folder.join("notes.jsonl"), "{\"not\": \"a log\"}\n");
    let report = scene.json(&["audit"]);
    assert_eq!([&report["files"], &report["subagents"]["count"], &report["sessions"][0]["requests"]], [3, 1, 2]);
    assert_eq!((&report["totals"]["requests"], &report["unreadable_files"]), (&json!(6), &json!([])));
}

#[test]
fn the_first_screen_has_one_line_on_compactions_and_the_details_have_the_rest() {
    let mut scene = with_history(1);
    scene.log.compact().turn("Next.", 50_000);
    let text = scene.ok(&["audit"]);
    assert!(
        ["Where it went", "What it paid for", "What was avoidable", "What to do now"]
            .map(|it| text.find(it).unwrap())
            .is_sorted()
    );
    assert_eq!(text.lines().filter(|line| line.contains("compaction")).count(), 1, "{text}");
    assert!(scene.ok(&["audit", "--details"]).contains("330k → 50k"));
    for args in [&["audit", "--details"][..], &["curve"], &["tune"]] {
        assert!(!scene.ok(&[args, &UNITS].concat()).contains('$'), "{args:?}");
    }
}

#[test]
fn filters_by_local_day_project_and_harness() {
    let mut scene = Scene::warm(100_000);
    scene.log.wait(20 * HOUR).turn("At eight in the evening, in California.", 110_000);
    assert_eq!(requests(&scene, &["--since", "2027-01-05"]), 2);
    assert_eq!(requests(&scene, &["--until", "2027-01-04"]), 4);
    assert_eq!([requests(&scene, &["--since", "0d"]), requests(&scene, &["--since", "1w"])], [2, 6]);
    scene.set("TZ", "PST8");
    assert_eq!(requests(&scene, &["--until", "2027-01-04"]), 6);
    assert!(!scene.ok(&["audit", "--csv", "requests"]).contains(",2027-01-05,"));
    assert_eq!([requests(&scene, &["--project", "."]), requests(&scene, &["--project", "other"])], [6, 0]);
    assert_eq!(requests(&scene, &[scene.log.path.to_str().unwrap(), "--harness", "pi"]), 0);
    assert!(scene.ok(&["audit", "--project", "other"]).contains("widen"));
}

#[test]
fn takes_times_folders_and_prices_as_people_type_them() {
    let mut scene = Scene::warm(100_000);
    scene.log.wait(20 * HOUR).turn("The next day.", 110_000);
    let an_hour_ago = scene.now() - HOUR;
    let (zoned, local) = (an_hour_ago.to_string(), an_hour_ago.strftime("%F %R").to_string());
    for since in ["today", "2027-1-5", "2027/01/05", "20270105", "2h", &zoned, &local] {
        assert_eq!(requests(&scene, &["--since", since]), 2, "{since}");
    }
    for until in ["Yesterday", "1 day ago", "90m", &zoned] {
        assert_eq!(requests(&scene, &["--until", until]), 4, "{until}");
    }
    for project in ["~/my project", "my project/", "../my project/"] {
        assert_eq!(requests(&scene, &["--project", project]), 6, "{project}");
    }
    let bill = |prices| scene.json(&["audit", "--prices", prices])["totals"]["usd"].clone();
    assert_eq!(["1, .1, 5,", "1 0.1 5", "1/0.1/5"].map(bill), [UNITS[1]; 3].map(bill));
}

#[test]
fn reports_what_it_could_not_read_or_price() {
    let mut scene = Scene::warm(100_000);
    scene.log.append("{\"type\":\"assistant\",\"mess\n");
    scene.log.model = "acme-coder";
    scene.log.reply(101_000);
    std::os::unix::fs::symlink("gone", scene.log.path.with_file_name("broken.jsonl")).unwrap();
    let text = scene.ok(&["audit"]);
    assert!(["Skipped 1 damaged line", "broken.jsonl", "acme-coder"].iter().all(|said| text.contains(said)), "{text}");
    let export = scene.run(&["audit", "--csv", "sessions"], "");
    assert_eq!(String::from_utf8(export.stdout).unwrap().lines().count(), 2);
    assert!(String::from_utf8(export.stderr).unwrap().contains("Skipped"));
}

#[test]
fn shows_the_holds_and_what_followed() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds() && !scene.holds());
    scene.log.turn("Carry on.", 251_000);
    assert!(scene.ok(&["audit"]).contains("rewarm held 1 prompt: 1 overridden."));
}

#[test]
fn prices_a_handoff_that_a_hold_led_to() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    let brief = scene.clear().unwrap();
    scene.log.supplied(&brief).turn("Carry on.", 50_000);
    let saved = &scene.json(&["audit"])["saved"];
    assert!(
        saved["resets"] == 1 && saved["each"][0]["action"] == "handoff" && saved["cost"].as_f64() > Some(1.0),
        "{saved}"
    );
    assert!(scene.ok(&["audit"]).contains("1 new session that rewarm made or advised saved about $"));
}

#[test]
fn asks_for_nothing_that_is_set_already() {
    let scene = with_history(9);
    let asked = || {
        let text = scene.ok(&["audit", "--details"]) + &scene.ok(&["tune"]);
        ["rewarm install", "rewarm autopilot", "/autocompact", "promptCacheTtl"].map(|it| text.contains(it))
    };
    assert_eq!(asked(), [true; 4]);
    let best = scene.json(&["tune"])["auto_compact"][0]["best"].as_u64().unwrap();
    assert!(scene.ok(&["tune", "--at", "125k"]).contains("It keeps 33k of the 158k free for a reply."));
    let settings = json!({"autoCompactWindow": best + 33_000, "promptCacheTtl": "5m"});
    write(&scene.home.join(".claude/settings.json"), settings.to_string());
    scene.ok(&["install", "claude-code"]);
    scene.ok(&["autopilot", "full"]);
    assert_eq!(asked(), [false; 4]);
}

#[test]
fn the_threshold_is_judged_on_the_model_last_used() {
    let mut scene = with_history(9);
    let (most_used, best) = (scene.log.model, scene.json(&["tune"])["auto_compact"][0]["best"].as_u64().unwrap());
    scene.switch_to("latest");
    scene.log.model = "claude-opus-4-7";
    scene.log.wait(HOUR).turn("Hello.", 35_000);
    let is_asked_with = |model: &str| {
        let settings = json!({"modelSettings": {model: {"autoCompactWindow": best + 33_000}}});
        write(&scene.home.join(".claude/settings.json"), settings.to_string());
        scene.ok(&["audit"]).contains("On claude-opus-4-7 it then summarises")
    };
    assert_eq!([most_used, scene.log.model].map(is_asked_with), [true, false]);
}

#[test]
fn shows_titles_only_when_asked() {
    let scene = Scene::warm(100_000);
    scene
        .log
        .append(format!("{}\n", json!({"type": "ai-title", "aiTitle": "Port billing", "sessionId": scene.log.id})));
    for format in [&["--details"][..], &["--json"], &["--html", "-"]] {
        let shows = |more: &[&str]| scene.ok(&[&["audit"], format, more].concat()).contains("Port billing");
        assert_eq!([shows(&[]), shows(&["--titles"])], [false, true], "{format:?}");
    }
}

#[test]
fn a_capital_m_is_months_and_a_long_period_mentions_deleted_logs() {
    let mut scene = Scene::warm(100_000);
    scene.log.wait(50 * 24 * HOUR).turn("Seven weeks later.", 110_000);
    assert_eq!(
        ["3M", "3M ago", "1M", "3m", "1H30M"].map(|since| requests(&scene, &["--since", since])),
        [6, 6, 2, 2, 2]
    );
    let mentions = |command, since| scene.ok(&[command, "--since", since]).contains("deletes its logs after 30 days");
    assert!(["audit", "tune", "curve"].into_iter().all(|command| mentions(command, "3M") && !mentions(command, "30d")));
    write(&scene.home.join(".claude/settings.json"), r#"{"cleanupPeriodDays": 365}"#);
    assert!(!scene.ok(&["audit", "--since", "3M"]).contains("deletes"));
    scene.log.wait(5 * HOUR);
    assert_eq!(["3m", "3h"].map(|since| scene.ok(&["audit", "--since", since]).contains("minutes")), [true, false]);
}

/// The old sessions are one that was forked, one that was handed off, one with a late subagent, and one more.
#[test]
fn leaving_old_logs_unread_changes_no_figure() {
    let mut scene = Scene::warm(100_000);
    let forked = scene.switch_to("unused");
    scene.log.turn("Nothing more came of this.", 90_000);
    let unused = scene.switch_to("parent");
    scene.log.turn("Small.", 30_000).turn("Start a worker.", 120_000);
    let parent = scene.switch_to("held");
    scene.log.turn("Small.", 30_000).turn("Large.", 250_000).wait(72 * HOUR);
    let held = scene.log.path.clone();
    assert!(scene.holds());
    scene.clear();
    scene.log.turn("Carry on.", 50_000);
    scene.switch_to("fork");
    scene
        .log
        .append(fs::read_to_string(&forked.path).unwrap().replace(r#""sessionId":"first""#, r#""sessionId":"fork""#));
    scene.log.turn("Go on from the copy.", 101_000);
    let usage = json!({"cache_read_input_tokens": 120_000, "output_tokens": 10});
    let response = json!({
        "type": "assistant", "uuid": "w1", "isSidechain": true, "agentId": "worker", "sessionId": "parent",
        "timestamp": scene.now(), "message": {"id": "msg-worker", "model": scene.log.model, "usage": usage},
    });
    write(&parent.path.with_extension("").join("subagents/agent-worker.jsonl"), format!("{response}\n"));

    let mut whole = scene.json(&["audit", "--since", "today"]);
    assert_eq!([&whole["saved"]["resets"], &whole["subagents"]["inherited"]["count"]], [1, 1]);
    let date = |path, time| fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    for path in [&forked.path, &unused.path, &parent.path, &held] {
        date(path, SystemTime::UNIX_EPOCH + 55 * 365 * 24 * HOUR);
    }
    // An archive's date says nothing about what a log holds.
    date(&scene.log.path, SystemTime::UNIX_EPOCH);
    whole["files"] = json!(whole["files"].as_u64().unwrap() - 2);
    assert_eq!(scene.json(&["audit", "--since", "today"]), whole);
}

#[test]
fn writes_the_page() {
    let scene = with_history(1);
    assert_eq!(scene.ok(&["audit", "--html", "audit.html"]), "Wrote audit.html\n");
    assert!(fs::read_to_string(scene.project.join("audit.html")).unwrap().contains("my project"));
    assert!(scene.ok(&["audit", "--html", "-"]).starts_with("<!doctype html>"));
    assert!(Scene::empty().ok(&["audit", "--html", "audit.html"]).contains("No page was written"));
}

#[test]
fn the_page_replaces_an_earlier_one_and_never_a_log() {
    let scene = with_history(1);
    for _ in 0..2 {
        scene.ok(&["audit", "--html", "audit.html"]);
    }
    let log = fs::read(&scene.log.path).unwrap();
    assert!(scene.error(&["audit", "--html", scene.log.path.to_str().unwrap()]).contains("is a session log"));
    assert!(fs::read(&scene.log.path).unwrap() == log);
}

#[test]
fn errors_name_the_mend() {
    let scene = Scene::empty();
    write(&scene.project.join("notes.txt"), "Not a log.");
    assert!(scene.ok(&["audit"]).contains("No session logs") && requests(&scene, &[]) == 0);
    for (args, said) in [
        (&["audit", "missing.jsonl"][..], "missing.jsonl"),
        (&["audit", "notes.txt"], "no session log"),
        (&["audit", "--prices", "1,5"], "1,0.1,5"),
        (&["audit", "--since", "01/02/2027"], "2027-01-02"),
        (&["audit", "--since", "01/02/27"], "2027-01-02"),
        (&["audit", "--since", "1d", "--until", "3d"], "swap"),
        (&["audit", "--csv", "days"], "compactions"),
        (&["audit", "--json", "--csv", "requests"], "cannot be used with"),
        (&["curve", "--miss-rate", "30"], "30%"),
    ] {
        assert!(scene.error(args).contains(said), "{args:?}");
    }
}

#[test]
fn the_documented_inputs_give_the_projected_valley() {
    let manual = include_str!("../../docs/audit.md").replace("\\\n", "");
    let command = manual.lines().find_map(|line| line.strip_prefix("rewarm curve --no-logs")).unwrap();
    let args: Vec<_> = ["curve"].into_iter().chain(command.split_whitespace()).collect();
    let curve = Scene::empty().json(&args);
    assert_eq!((&curve["inputs"]["turns"], &curve["valley"]), (&json!(30), &json!([40_000, 65_000])));
    for point in curve["points"].as_array().unwrap() {
        let threshold = point["threshold"].as_u64().unwrap();
        assert!(threshold > 25_000 || point["zone"] == "thrashing", "{point}");
        assert_eq!(threshold > 100_000, point["zone"] == "bloat", "{point}");
    }
    let text = Scene::empty().ok(&args);
    assert!(["thrashing", "valley", "bloat"].iter().all(|zone| text.contains(zone)));
}

#[test]
fn the_curve_takes_its_defaults_from_the_logs() {
    let scene = with_history(1);
    let inputs = &scene.json(&["curve", "--turns", "40"])["inputs"];
    assert_eq!(
        [&inputs["sessions"], &inputs["turns"], &inputs["requests_per_turn"], &inputs["growth"]],
        [1, 40, 4, 3_000]
    );
    assert_eq!(scene.json(&["curve", "--no-logs"])["inputs"]["growth"], 1_750);
    assert!(!scene.ok(&["curve", "--model", "acme-coder"]).contains('$'));
}

#[test]
fn tune_changes_nothing_on_too_little_history() {
    let scene = with_history(2);
    assert!(scene.ok(&["tune", "--apply"]).contains("Too little history") && !scene.config().exists());
}

#[test]
fn tune_says_why_a_mixed_history_gives_no_setting() {
    let scene = with_history(8);
    let pi = fs::read_to_string(fixture("pi/edits.jsonl")).unwrap();
    write(&scene.home.join(".pi/agent/sessions/one.jsonl"), pi.replace("\"input\":3,", "\"input\":90000,"));
    assert!(scene.ok(&["tune"]).contains("it takes 9 sessions of one harness"));
}

#[test]
fn tune_says_that_another_multiplier_changes_later_savings() {
    let scene = with_history(9);
    for (multiplier, is_said) in [(1.0, false), (1.1, true)] {
        write(&scene.config(), format!("[advice]\nhorizon = 2\nreasoning_multiplier = {multiplier:?}\n"));
        let text = scene.ok(&["tune"]);
        assert!(text.contains("tune --apply") && text.contains("`reasoning_multiplier`") == is_said, "{text}");
    }
}

#[test]
fn tune_gives_the_harness_its_setting_and_saves_only_when_asked() {
    let scene = with_history(9);
    let own = "# Mine.\n[advice]\nhorizon = 2 # short\n";
    write(&scene.config(), own);
    let tuning = scene.json(&["tune"]);
    let found = &tuning["auto_compact"][0];
    assert_eq!(found["setting"], format!("/autocompact {}k", found["best"].as_u64().unwrap() / 1_000 + 33));
    assert!(tuning["tiers"]["saved"].as_f64().unwrap() > 0.0 && tuning["tiers"]["other_seconds"] == 300);
    assert_eq!(fs::read_to_string(scene.config()).unwrap(), own);

    assert!(scene.ok(&["tune", "--apply"]).contains("growth = 3000"));
    let saved = fs::read_to_string(scene.config()).unwrap();
    assert!(
        saved.starts_with("# Mine.") && saved.contains(&format!("horizon = {} # short", tuning["advice"]["horizon"]))
    );
    assert_eq!(scene.json(&["tune", "--apply"])["applied"], false);
}
