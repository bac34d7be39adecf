//! Each setting that `tune` prints makes the real harness compact where it says.

use serde_json::{Value, json};

use crate::rig::{ClaudeCode, Codex, Kind, OpenCode, Pi, Reply, Rig, Usage};

const THRESHOLD: u64 = 125_000;
/// Harnesses add their own estimate of the next prompt to the size that the API reports.
const SLACK: u64 = 3_000;
const OPENCODE_CONFIG: &str = ".config/opencode/opencode.json";

/// OpenCode keeps the last 15k tokens through a compaction, so there must be more than that.
fn begin(rig: &Rig) {
    rig.api.queue(Reply::Text("The sums were checked. ".repeat(4_000)));
    rig.headless("Check the totals");
}

fn tuned(rig: &Rig) -> Value {
    let printed = rig.home.rewarm(&["tune", "--at", &THRESHOLD.to_string(), "--json"]);
    serde_json::from_str::<Value>(&printed).unwrap()["settings"][0].take()
}

/// rewarm and the harness must both put the threshold here.
fn assert_compacts_at(rig: &Rig, threshold: u64) {
    let read_back = tuned(rig);
    assert!(read_back["now"].as_u64().is_some_and(|now| now.abs_diff(threshold) <= 1), "{read_back}");
    for (context, compacts) in [(threshold - SLACK, false), (threshold + SLACK, true)] {
        rig.api.report(Usage::context(context));
        rig.resume_headless("Grow");
        // Some look at the size only when the next prompt comes.
        rig.resume_headless("Carry on");
        assert_eq!(!rig.api.requests(Kind::Summary).is_empty(), compacts, "at {context}");
    }
}

/// Does what `tune` prints, as its reader would.
fn prove(rig: &Rig) {
    begin(rig);
    let tuned = tuned(rig);
    let setting = tuned["setting"].as_str().unwrap_or_else(|| panic!("{tuned}"));
    if let Some((line, file)) = setting.split_once(" at the top of ~/") {
        rig.home.write(file, format!("{line}\n{}", rig.home.read(file)));
    } else if let Some((member, file)) = setting.split_once(" in ~/") {
        add(rig, file, serde_json::from_str(&format!("{{{member}}}")).unwrap());
    } else {
        rig.resume_headless(setting);
    }
    assert_compacts_at(rig, THRESHOLD);
}

fn add(rig: &Rig, file: &str, more: Value) {
    fn merge(into: &mut Value, more: Value) {
        match more {
            Value::Object(fields) => fields.into_iter().for_each(|(key, value)| merge(&mut into[key], value)),
            value => *into = value,
        }
    }
    let mut settings = serde_json::from_str(&rig.home.read(file)).unwrap();
    merge(&mut settings, more);
    rig.home.write(file, settings);
}

#[test]
fn claude_code_takes_the_setting() {
    prove(&Rig::new(ClaudeCode));
}

#[test]
fn claude_code_takes_a_percentage_of_a_projects_size() {
    let rig = Rig::new(ClaudeCode);
    add(
        &rig,
        ".claude/settings.json",
        json!({"autoCompactWindow": 300_000, "env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "60"}}),
    );
    rig.home.write("project/.claude/settings.local.json", json!({"autoCompactWindow": 200_000}));
    begin(&rig);
    assert_compacts_at(&rig, 108_000);
}

#[test]
fn codex_takes_the_setting() {
    prove(&Rig::new(Codex));
}

#[test]
fn codex_caps_a_limit_at_nine_tenths_of_a_projects_window() {
    let rig = Rig::new(Codex);
    let config = "model_context_window = 150000\nmodel_auto_compact_token_limit = 200000\n";
    rig.home.write("project/.codex/config.toml", config);
    begin(&rig);
    assert_compacts_at(&rig, 135_000);
}

#[test]
fn pi_takes_the_setting() {
    prove(&Rig::new(Pi));
}

#[test]
fn pi_takes_the_setting_where_its_window_is_below_the_providers() {
    let rig = Rig::new(Pi);
    let provider = json!({"apiKey": "not-a-real-key", "baseUrl": format!("{}/v1", rig.api.url())});
    add(&rig, ".pi/agent/models.json", json!({"providers": {"openai": provider}}));
    add(&rig, ".pi/agent/settings.json", json!({"defaultProvider": "openai", "defaultModel": "gpt-6.1-sol"}));
    prove(&rig);
    assert_eq!(rig.api.last().body["model"], "gpt-6.1-sol");
}

/// With the catalogue that version 1 would have fetched.
fn opencode_with_a_catalogue(version: OpenCode) -> Rig {
    let rig = Rig::new(version);
    let model = json!({
        "id": "claude-sonnet-4-6", "name": "Claude Sonnet", "release_date": "2026-01-01", "tool_call": true,
        "limit": {"context": 1_000_000, "output": 64_000},
    });
    let provider = json!({
        "id": "anthropic", "name": "Anthropic", "env": [], "npm": "@ai-sdk/anthropic",
        "models": {"claude-sonnet-4-6": model},
    });
    rig.home.write(".cache/opencode/models.json", json!({"anthropic": provider}));
    rig
}

#[test]
fn opencode_1_takes_the_setting() {
    prove(&opencode_with_a_catalogue(OpenCode::V1));
}

#[test]
fn opencode_2_takes_the_setting_in_a_config_of_version_1_with_a_buffer() {
    let rig = opencode_with_a_catalogue(OpenCode::V2);
    add(&rig, OPENCODE_CONFIG, json!({"compaction": {"buffer": 40_000}}));
    prove(&rig);
}

#[test]
fn opencode_2_takes_the_setting() {
    let rig = Rig::new(OpenCode::V2);
    let old: Value = serde_json::from_str(&rig.home.read(OPENCODE_CONFIG)).unwrap();
    let provider = json!({"settings": old["provider"]["anthropic"]["options"]});
    rig.home.write(OPENCODE_CONFIG, json!({"model": old["model"], "providers": {"anthropic": provider}}));
    prove(&rig);
}
