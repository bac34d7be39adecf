//! Where each harness compacts by its settings, and what `tune` prints to move that.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scene, fixture, write};

fn tuned(scene: &Scene, at: &str) -> Value {
    scene.json(&["tune", "--at", at])["settings"][0].take()
}

fn now(scene: &Scene) -> Value {
    tuned(scene, "125k")["now"].take()
}

#[track_caller]
fn assert_no_setting(scene: &Scene, at: &str, reason: &str) {
    let tuned = tuned(scene, at);
    assert!(tuned["setting"].is_null() && tuned["why_not"].as_str().unwrap().contains(reason), "{tuned}");
}

/// `file` is under the home folder.
fn save(scene: &Scene, file: &str, content: impl ToString) {
    write(&scene.home.join(file), content.to_string());
}

/// With a recorded session at `at`, or with none. The system's settings are under ~/etc.
fn scene_with(log: Option<(&str, &str)>) -> Scene {
    let mut scene = Scene::empty();
    let etc = scene.home.join("etc");
    scene.set("REWARM_ETC", etc.to_str().unwrap());
    if let Some((name, at)) = log {
        let text = fs::read_to_string(fixture(name)).unwrap();
        save(&scene, at, if name.ends_with(".sql") { "" } else { &text });
        if name.ends_with(".sql") {
            rusqlite::Connection::open(scene.home.join(at)).unwrap().execute_batch(&text).unwrap();
        }
    }
    scene
}

fn claude_code(model: &'static str, context: u64) -> Scene {
    let mut scene = scene_with(None);
    scene.log.model = model;
    scene.log.turn("Port the billing module.", context);
    scene
}

#[test]
fn each_of_claude_codes_layers_beats_the_one_before() {
    let mut scene = claude_code("claude-opus-5-6", 90_000);
    assert_eq!(now(&scene), 367_000);
    let size = |size: u64| json!({"autoCompactWindow": size});
    let by_model = |name: &str, own: Value| json!({"autoCompactWindow": 300_000, "modelSettings": {name: own}});
    let steps = [
        (".claude/settings.json", size(50_000), 367_000),
        (".claude/settings.json", by_model("claude-sonnet-5-5", size(150_000)), 267_000),
        (".claude/settings.json", by_model("claude-opus-5-6", json!({"autoCompactWindow": "auto"})), 367_000),
        (".claude/settings.json", by_model("opus", size(160_000)), 127_000),
        (".claude/settings.json", by_model("claude-opus-5-6[1m]", size(150_000)), 117_000),
        ("my project/.claude/settings.json", size(210_000), 177_000),
        ("my project/.claude/settings.local.json", size(220_000), 187_000),
        ("etc/claude-code/managed-settings.json", size(230_000), 197_000),
        ("etc/claude-code/managed-settings.d/10-team.json", size(240_000), 207_000),
    ];
    for (file, settings, threshold) in steps {
        save(&scene, file, &settings);
        assert_eq!(now(&scene), threshold, "{file}: {settings}");
    }
    assert_no_setting(&scene, "125k", "goes before /autocompact");
    assert_eq!(now(scene.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "250k")), 217_000);
    save(&scene, ".claude/settings.json", json!({"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}}));
    assert_eq!(now(&scene), 67_000);
    assert_no_setting(&scene, "125k", "CLAUDE_CODE_AUTO_COMPACT_WINDOW");
    save(&scene, ".claude/settings.json", json!({"autoCompactEnabled": false}));
    assert_eq!(now(&scene), 1_000_000);
    assert_no_setting(&scene, "125k", "turned off");
}

#[test]
fn claude_code_has_the_long_window_on_older_models_only_on_request() {
    let scene = claude_code("claude-sonnet-4-6", 90_000);
    assert_eq!(now(&scene), 167_000);
    assert_eq!(tuned(&scene, "125k")["setting"], "/autocompact 158k");
    assert_no_setting(&scene, "200k", "by 167k at the latest");
    assert_no_setting(&scene, "50k", "before 67k");
    save(&scene, ".claude/settings.json", json!({"model": "sonnet[1m]"}));
    assert_eq!(now(&scene), 967_000);
    assert_eq!(now(&claude_code("claude-sonnet-4-6", 250_000)), 967_000);
    let mut scene = claude_code("claude-sonnet-4-6", 90_000);
    let log = fs::read_to_string(&scene.log.path).unwrap();
    let asked = log.replace(r#""type":"assistant""#, r#""type":"assistant","requestedModel":"claude-sonnet-4-6[1m]""#);
    write(&scene.log.path, asked);
    assert_eq!(now(&scene), 967_000);
    write(&scene.log.path, log);
    assert_eq!(now(scene.set("ANTHROPIC_DEFAULT_SONNET_MODEL", "claude-sonnet-4-6[1m]")), 967_000);
}

#[test]
fn claude_codes_variables_move_the_threshold() {
    for (name, value, threshold) in [
        ("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1", 167_000),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50", 490_000),
        ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "100", 967_000),
        ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "8000", 379_000),
        ("DISABLE_AUTO_COMPACT", "0", 367_000),
        ("DISABLE_COMPACT", "true", 1_000_000),
    ] {
        assert_eq!(now(claude_code("claude-opus-5-6", 90_000).set(name, value)), threshold, "{name}={value}");
    }
}

fn forecast(scene: &Scene) -> Value {
    let advice = scene.json(&["advise"]);
    let mut options = advice["options"].as_array().unwrap().iter();
    options.find(|option| option["action"] == "continue").unwrap()["expected_usd"].clone()
}

#[test]
fn idle_compaction_counts_only_for_a_subscriber_who_has_it_on() {
    let mut scene = claude_code("claude-opus-5-6", 250_000);
    let with_it = forecast(&scene);
    save(&scene, ".claude/settings.json", json!({"idleCompaction": false}));
    let without = forecast(&scene);
    assert_ne!(with_it, without);
    save(&scene, ".claude/settings.json", "{}");
    assert_eq!(forecast(scene.set("ANTHROPIC_API_KEY", "not-a-real-key")), without);
}

#[test]
fn codex_caps_its_limit_and_heeds_a_trusted_project() {
    let scene =
        scene_with(Some(("codex/tui-edits.jsonl", ".codex/sessions/2027/01/04/rollout-2027-01-04T08-00-00-one.jsonl")));
    assert_eq!(now(&scene), 244_800);
    assert_no_setting(&scene, "300k", "by 245k at the latest");
    let limit = |limit: u64| format!("model_auto_compact_token_limit = {limit}\n");
    for (config, threshold) in [
        (limit(400_000), 244_800),
        (limit(400_000) + "model_context_window = 800000", 400_000),
        (format!("profile = 'a'\n{}[profiles.a]\n{}", limit(200_000), limit(150_000)), 150_000),
    ] {
        save(&scene, ".codex/config.toml", &config);
        assert_eq!(now(&scene), threshold, "{config}");
    }
    save(&scene, "my project/.codex/config.toml", limit(100_000));
    assert_eq!(now(&scene), 100_000);
    save(&scene, ".codex/config.toml", format!("[projects.{:?}]\ntrust_level = 'untrusted'", scene.project));
    assert_eq!(now(&scene), 244_800);
}

#[test]
fn pi_gets_a_reserve_for_one_model_and_only_from_its_own_window() {
    let scene = scene_with(Some(("pi/print-openai.jsonl", ".pi/agent/sessions/--project--/one.jsonl")));
    assert_no_setting(&scene, "125k", "its own window");
    assert!(now(&scene).is_null());
    let reported = json!({"format": 1, "models": {"pi/openai/gpt-6.1-sol": {"context": 272_000}}});
    write(&scene.state().join("windows.json"), reported.to_string());
    let setting = r#""compaction": {"modelOverrides":{"openai/gpt-6.1-sol":{"reserveTokens":147000}}}"#;
    assert_eq!(tuned(&scene, "125k")["setting"], format!("{setting} in ~/.pi/agent/settings.json"));
    assert_no_setting(&scene, "300k", "by 256k at the latest");

    save(&scene, ".pi/agent/settings.json", format!("{{{setting}}}"));
    save(&scene, "my project/.pi/settings.json", json!({"compaction": {"reserveTokens": 50_000}}));
    assert_eq!(now(&scene), 125_000);
    save(&scene, ".pi/agent/settings.json", "{}");
    assert_eq!(now(&scene), 222_000);
    let larger = json!({"modelOverrides": {"gpt-6.1-sol": {"contextWindow": 500_000}}});
    save(&scene, ".pi/agent/models.json", json!({"providers": {"openai": larger}}));
    assert_eq!(now(&scene), 450_000);
    save(&scene, ".pi/agent/trust.json", json!({scene.home.to_str().unwrap(): false}));
    assert_eq!(now(&scene), 483_616);
}

#[test]
fn the_two_opencodes_count_back_from_a_models_limits_in_their_own_ways() {
    let whole = json!({"context": 400_000, "output": 64_000});
    let with_input = json!({"context": 400_000, "input": 100_000, "output": 64_000});
    for (log, thresholds) in [
        ("opencode-v1/run.sql", [368_000, 80_000, 368_000, 60_000]),
        ("opencode-v2/compact.sql", [340_000, 84_000, 360_000, 60_000]),
    ] {
        let scene = scene_with(Some((log, ".local/share/opencode/opencode.db")));
        let model = tuned(&scene, "125k")["model"].as_str().unwrap().to_owned();
        let buffered = json!({"compaction": {"buffer": 40_000}});
        let cases =
            [(&whole, json!({})), (&with_input, json!({})), (&whole, buffered.clone()), (&with_input, buffered)];
        for ((limit, project), threshold) in cases.into_iter().zip(thresholds) {
            let own = json!({"provider": {"anthropic": {"models": {&model: {"limit": limit}}}}});
            save(&scene, ".config/opencode/opencode.json", own);
            save(&scene, "my project/.opencode/opencode.jsonc", format!("// Ours.\n{project}"));
            assert_eq!(now(&scene), threshold, "{log}: {limit} {project}");
        }
        assert_no_setting(&scene, "390k", "at the latest");
    }
}

#[test]
fn opencodes_config_may_hold_variables_without_quotes() {
    let mut scene = scene_with(Some(("opencode-v1/run.sql", ".local/share/opencode/opencode.db")));
    let config = r#"{"server": {"port": {env:PORT}}, "username": "{env:WHO}", "compaction": {"auto": {env:AUTO}}}"#;
    save(&scene, ".config/opencode/opencode.jsonc", config);
    assert_no_setting(scene.set("AUTO", "false").set("WHO", "a\\\"b\""), "125k", "turned off");
}

#[test]
fn opencode_1_reads_its_usual_folder_beside_a_named_one() {
    let mut scene = scene_with(Some(("opencode-v1/run.sql", ".local/share/opencode/opencode.db")));
    save(&scene, ".config/opencode/opencode.json", json!({"compaction": {"auto": false}}));
    assert_no_setting(scene.set("OPENCODE_CONFIG_DIR", "extra"), "125k", "turned off");
}

#[test]
fn a_threshold_that_would_compact_all_the_time_is_refused() {
    assert!(Scene::warm(90_000).error(&["tune", "--at", "125"]).contains("50k or more"));
}
