//! `rewarm advise`, and how it finds a session.

use std::fs;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::json;

use crate::support::{HOUR, MINUTE, Scene, write};

#[test]
fn prices_all_four_options_of_a_cold_session() {
    let advice = Scene::cold(212_400).json(&["advise"]);
    assert_eq!((&advice["action"], &advice["level"]), (&json!("compact"), &json!("hold")));
    assert_eq!(advice["context_tokens"], 212_400);
    assert_eq!(advice["cache"]["cause"], "expired");
    // The clock runs from the row that started the last request.
    assert_eq!(advice["cache"]["expires_at"], "2027-01-04T09:05:07Z");
    let next = |action: &str| {
        let option = advice["options"].as_array().unwrap().iter().find(|option| option["action"] == action).unwrap();
        format!("{:.2}", option["next_usd"].as_f64().unwrap())
    };
    assert_eq!(["handoff", "fresh", "compact", "continue"].map(next), ["0.41", "0.26", "0.41", "1.70"]);
    let compact = &advice["options"][0];
    assert_eq!((&compact["summary"], &compact["alternative"]["summary"]), (&json!("brief"), &json!("model")));
    assert_eq!(format!("{:.2}", compact["alternative"]["next_usd"].as_f64().unwrap()), "1.51");
}

#[test]
fn bare_rewarm_advises_in_lines_that_fit() {
    let scene = Scene::cold(212_400);
    let report = scene.ok(&[]);
    assert!(report.contains("> compact") && report.contains("Quality is not"), "{report}");
    assert!(report.lines().all(|line| line.chars().count() <= 70), "{report}");
    assert_eq!(scene.json(&[]), scene.json(&["advise"]));
}

#[test]
fn a_model_switch_makes_a_recent_cache_cold() {
    let mut scene = Scene::warm(250_000);
    let switch = |scene: &mut Scene, name: &str| {
        let output = format!("<local-command-stdout>Set model to `{name}` for this session</local-command-stdout>");
        scene.log.row("user", json!({"message": {"content": output}}));
        scene.json(&["advise"])
    };
    let advice = switch(&mut scene, "Sonnet 5.6");
    assert_eq!((&advice["cache"]["cause"], &advice["model"]), (&json!("model-switch"), &json!("claude-sonnet-5-6")));
    assert_eq!(advice["level"], "hold");
    assert_eq!(switch(&mut scene, "Opus 5.6 (1M context)")["cache"]["state"], "warm");
}

#[test]
fn an_unknown_model_and_relative_units_show_no_dollars() {
    let mut unknown = Scene::warm(50_000);
    unknown.log.model = "acme-\u{1b}[31mcoder";
    unknown.log.turn("Go on.", 250_000).wait(2 * HOUR);
    let relative = Scene::cold(250_000);
    write(&relative.config(), "units = 'relative'");
    for scene in [unknown, relative] {
        for shown in [scene.ok(&["advise"]), scene.submit("Next.").unwrap()] {
            assert!(shown.contains("250k") && !shown.contains(['$', '\u{1b}']), "{shown}");
        }
    }
}

#[test]
fn takes_the_current_session_then_the_folders_newest_used_one() {
    let mut scene = Scene::warm(60_000);
    let first = scene.switch_to("second");
    scene.log.turn("Other work.", 70_000);
    first.append("{\"type\":\"last-prompt\"}\n");
    let now = std::time::UNIX_EPOCH + scene.now().as_duration().unsigned_abs();
    fs::File::open(first.path).unwrap().set_modified(now + HOUR).unwrap();
    fs::File::open(&scene.log.path).unwrap().set_modified(now).unwrap();
    scene.switch_to("unused");
    scene.log.row("system", json!({"subtype": "local_command"}));
    assert_eq!(scene.json(&["advise"])["session"], "second");
    assert_eq!(scene.json(&["advise", "--session", "fir"])["session"], "first");
    assert_eq!(scene.json(&["advise", "--all"]).as_array().unwrap().len(), 2);
    assert!(scene.ok(&["advise", "--all"]).contains("warm for 59 min"));

    fs::create_dir(scene.project.join(".git")).unwrap();
    scene.project.push("src");
    fs::create_dir(&scene.project).unwrap();
    assert_eq!(scene.json(&["advise"])["session"], "second");
    assert_eq!(scene.set("CLAUDE_CODE_SESSION_ID", "unused").json(&["advise"])["session"], "second");
    assert_eq!(scene.set("CLAUDE_CODE_SESSION_ID", "first").json(&["advise"])["session"], "first");
}

#[test]
fn errors_name_the_cause_and_the_mend() {
    let scene = Scene::empty();
    write(&scene.project.join("notes.txt"), "Not a log.\n");
    for (args, wanted) in [
        (&["advise"][..], "rewarm advise --all"),
        (&["advise", "--session", "zzz"], "\"zzz\""),
        (&["advise", "--transcript", "gone.jsonl"], "gone.jsonl"),
        (&["advise", "--transcript", "notes.txt"], "no session log"),
        (&["advise", "--context", "1,5k", "--model", "m"], "105k or 105,000"),
        (&["advise", "--context", "15k", "--model", "m", "--idle", "10"], "10m or 1h30m"),
        (&["advise", "--now", "noon"], "2027-01-02T10:00:00Z"),
    ] {
        assert!(scene.error(args).contains(wanted), "{}", scene.error(args));
    }
}

#[test]
fn the_rule_of_thumb_spares_rapid_fire_prompts() {
    let rule = ["advise", "--policy", "rule-of-thumb"];
    let mut scene = Scene::cold(120_000);
    assert_eq!(scene.json(&rule)["action"], "compact");
    assert_eq!(scene.json(&[&rule[..], &["--rapid"]].concat())["action"], "continue");
    for _ in 0..5 {
        scene.log.wait(MINUTE / 2).turn("And the next one.", 120_000);
    }
    scene.log.wait(2 * HOUR);
    let advice = scene.json(&rule);
    assert_eq!(advice["action"], "continue");
    assert!(advice["reason"].as_str().unwrap().contains("rapid-fire"));
}

#[test]
fn the_reason_names_the_phase() {
    let reason = |work: &dyn Fn(&mut Scene)| {
        let mut scene = Scene::warm(200_000);
        scene.log.prompt("Go on.");
        work(&mut scene);
        scene.log.reply(200_000).wait(2 * HOUR);
        scene.json(&["advise"])["reason"].as_str().unwrap().to_owned()
    };
    let commit = json!({"command": "cargo test && git -C . commit -m 'Port'"});
    let done = json!({"todos": [{"content": "Port", "status": "completed"}]});
    for (name, input, wanted) in [
        ("Bash", commit.clone(), "just committed"),
        ("ExitPlanMode", json!({"plan": "1. Port"}), "accepted a plan"),
        ("Write", json!({"file_path": "/project/tests/billing.rs"}), "tests are scaffolded"),
        ("TodoWrite", done, "all tasks are done"),
    ] {
        assert!(reason(&|scene| _ = scene.log.call(200_000, name, input.clone(), Ok(""))).contains(wanted), "{wanted}");
        assert!(!reason(&|scene| _ = scene.log.call(200_000, name, input.clone(), Err("No."))).contains(wanted));
    }
    assert!(
        !reason(&|scene| _ = scene.log.call(200_000, "Bash", commit.clone(), Ok("")).edit(200_000, "a.rs"))
            .contains("commit")
    );
    assert!(
        !reason(&|scene| _ = scene.log.call(200_000, "Bash", json!({"command": "echo git commit"}), Ok("")))
            .contains("commit")
    );
    assert!(
        reason(&|scene| (0..5).for_each(|n| _ = scene.log.edit(200_000, &format!("{n}.rs"))))
            .contains("across 6 files")
    );
}

#[test]
fn a_write_without_its_tier_has_the_one_that_was_asked_for() {
    let mut scene = Scene::empty();
    let usage = json!({"cache_creation_input_tokens": 250_000, "cache_creation": null});
    let message = json!({"id": "only", "model": "claude-opus-5-6", "usage": usage});
    scene.log.row("assistant", json!({"promptCacheRequested": "1h", "message": message})).wait(10 * MINUTE);
    assert_eq!(scene.json(&["advise"])["cache"]["state"], "warm");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    /// Only the last prompt comes at a size that gets advice, so the replay resets there or nowhere.
    #[test]
    fn the_audit_replays_what_the_hook_says(
        context in 60_000..190_000u64,
        minutes in select(&[2u32, 20, 120][..]),
        tier in select(&["5m", "1h"][..]),
        edits in 0..8,
        commit in select(&[None, Some(Ok("")), Some(Err("Exit code 1"))][..]),
        compacts_in in prop::option::of(34_000..70_000u64),
    ) {
        let mut scene = Scene::empty();
        scene.log.tier = tier;
        if let Some(room) = compacts_in {
            write(&scene.home.join(".claude/settings.json"), json!({"autoCompactWindow": context + room}).to_string());
        }
        scene.log.turn("Port the billing module.", 33_000).wait(5 * MINUTE).prompt("Now the reports.");
        (0..edits).for_each(|number| _ = scene.log.edit(context, &format!("{number}.rs")));
        if let Some(result) = commit {
            scene.log.call(context, "Bash", json!({"command": "git commit -m Port"}), result);
        }
        scene.log.reply(context).wait(minutes * MINUTE);
        let level = &scene.json(&["advise"])["level"];
        let (speaks, holds) = (level != "silent", level == "hold");
        scene.log.prompt("Go on.").reply(context + 1_000);
        let modelled = &scene.json(&["audit"])["modelled"];
        prop_assert_eq!((modelled["advice"]["resets"] == 1, modelled["holds_only"]["resets"] == 1), (speaks, holds));
    }
}
