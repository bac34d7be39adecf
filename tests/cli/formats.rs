//! What format 1 stored still opens, whole. A new format gets fixtures and a test of its own.

use std::fs;

use serde_json::json;

use crate::support::{HOUR, Scene, context_of, files_under, fixture, write};

/// The home in which the fixtures were written, at the moment of its hold.
fn stored() -> Scene {
    let mut scene = Scene::empty();
    scene.log.path = scene.home.join(".claude/projects/-home-dev-project/s.jsonl");
    let log = fs::read_to_string(fixture("claude-code/plain-1h.jsonl")).unwrap();
    scene.log.append(log.replace(r#""cache_read_input_tokens":37190"#, r#""cache_read_input_tokens":237190"#));
    for (name, folder) in [("format-1/data", scene.data()), ("format-1/state", scene.state())] {
        for (path, bytes) in files_under(&fixture(name)) {
            write(&folder.join(path.strip_prefix(fixture(name)).unwrap()), bytes);
        }
    }
    let waiting = scene.state().join("terminals/claude-code-100.json");
    let moved =
        fs::read_to_string(&waiting).unwrap().replace("/home/dev/.local/share/rewarm", scene.data().to_str().unwrap());
    write(&waiting, moved);
    scene
}

#[test]
fn the_pause_the_error_log_and_the_config() {
    let scene = stored();
    write(&scene.config(), fs::read(fixture("format-1/config.toml")).unwrap());
    let said = scene.ok(&["doctor"]);
    assert!(said.contains("Paused for 60 min") && said.contains("is not JSON"), "{said}");
    let advice = scene.json(&["advise", "--context", "300k", "--idle", "2h", "--model", "acme-coder-9", "--ttl", "1h"]);
    assert!(advice["options"].as_array().unwrap().iter().any(|option| option["next_usd"] == 2.4), "{advice}");
}

#[test]
fn a_hold_its_waiting_brief_and_its_record() {
    let mut scene = stored();
    scene.log.wait(2 * HOUR);
    let again = scene.hook("UserPromptSubmit", json!({"prompt": "Go on.", "prompt_id": "held"}));
    assert!(again["reason"].as_str().unwrap().contains("237k tokens"));
    assert_eq!(scene.submit("Check the build."), None);
    assert!(
        context_of(&scene.hook("SessionStart", json!({"source": "clear"}))).unwrap().contains("fraction of a cent")
    );
    let record = fs::read_to_string(scene.data().join("holds.json")).unwrap();
    assert!(record.contains(r#""context":237333"#) && record.contains(r#""chosen":"handoff""#), "{record}");
}

#[test]
fn a_brief_with_its_origin_and_as_unedited() {
    let scene = stored();
    assert!(scene.ok(&["handoff", "--list"]).contains("(main, 2 days ago)"));
    scene.hook("PreCompact", json!({}));
    assert_eq!(scene.briefs().len(), 1);
}

#[test]
fn a_receipt() {
    let scene = stored();
    let settings = scene.home.join(".claude/settings.json");
    write(&settings, fs::read(fixture("format-1/settings.json")).unwrap());
    // Its name starts with a digest of the path that it is for.
    let digest = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(settings.as_os_str().as_encoded_bytes()));
    let receipt = |digest: &str| scene.data().join(format!("backups/{}-settings.json.receipt", &digest[..8]));
    fs::rename(receipt("ea55c2f5"), receipt(&digest)).unwrap();
    scene.ok(&["uninstall"]);
    assert_eq!(fs::read_to_string(settings).unwrap(), r#"{"model": "opus"}"#);
}

#[test]
fn the_record_of_resets() {
    let scene = Scene::cold(250_000);
    let stored = fs::read_to_string(fixture("format-1/resets.json")).unwrap();
    write(&scene.data().join("resets.json"), stored);
    scene.tell_mod("compacting", json!({"words": "brief"}));
    // The offer follows the second compaction, and the first is the stored one.
    assert!(scene.tell_mod("compacted", json!({"supplied": true})).to_string().contains("rewarm autopilot cold"));
    assert!(fs::read_to_string(scene.data().join("resets.json")).unwrap().contains(r#""before":212000"#));
}

#[test]
fn the_readings_of_a_plan_and_what_a_point_costs() {
    let mut scene = Scene::empty();
    scene.switch_to("stored");
    scene.log.turn("Hello.", 100_000);
    // Its name ends with a digest of the folder of logs that it is for.
    let digest = xxhash_rust::xxh3::xxh3_64(scene.home.join(".claude").as_os_str().as_encoded_bytes());
    let stored = fs::read(fixture("format-1/plan.json")).unwrap();
    write(&scene.state().join(format!("plans/claude-code-{digest:016x}.json")), stored);
    let advice = scene.json(&["advise", "--session", "stored"]);
    let [dollars, percent] = ["next_usd", "next_limit_percent"].map(|it| advice["options"][0][it].as_f64().unwrap());
    assert_eq!((&advice["limits"][0]["used_percent"], (100.0 * dollars / percent).round()), (&json!(40.0), 25.0));
}
