//! What a request is priced at, and how the options are shown.

use serde_json::{Value, json};

use crate::support::{Scene, write};

const DESCRIBED: [&str; 7] = ["advise", "--context", "300k", "--idle", "5m", "--model", "claude-opus-5-6"];
const PI_TIME: &str = "2027-01-01T08:00:00Z";

/// Saves these entries as the one branch of a Pi session, all at one time.
fn save_pi(scene: &Scene, entries: &[Value]) {
    let mut text = format!("{}\n", json!({"type": "session", "id": "s", "cwd": scene.project}));
    for (place, mut entry) in entries.iter().cloned().enumerate() {
        (entry["id"], entry["timestamp"]) = (json!(format!("e{place}")), json!(PI_TIME));
        entry["parentId"] = json!(place.checked_sub(1).map(|above| format!("e{above}")));
        text += &format!("{entry}\n");
    }
    write(&scene.project.join("pi.jsonl"), text);
}

/// A reply to 150k tokens, of which few were cached.
fn pi_reply(provider: &str, model: &str, cost: f64) -> Value {
    let usage = json!({"input": 149_000, "cacheRead": 1_000, "cost": {"total": cost}});
    json!({"type": "message", "message": {"role": "assistant", "provider": provider, "model": model, "usage": usage}})
}

#[test]
fn another_provider_has_its_own_cache_and_its_own_price() {
    let scene = Scene::empty();
    let replies = [pi_reply("acme", "glm-5.1", 0.6), pi_reply("zai", "glm-5.1", 0.21)];
    for (provider, cause, cents) in
        [("zai", None, Some(7.0)), ("acme", Some("model-switch"), Some(60.0)), ("ollama", Some("model-switch"), None)]
    {
        let chosen = json!({"type": "model_change", "provider": provider, "modelId": "glm-5.1"});
        save_pi(&scene, &[&replies[..], &[chosen]].concat());
        let advice = scene.json(&["advise", "--transcript", "pi.jsonl", "--now", PI_TIME]);
        let continuing = advice["options"].as_array().unwrap().iter().find(|option| option["action"] == "continue");
        let next = continuing.unwrap()["next_usd"].as_f64().map(|usd| (usd * 100.0).round());
        assert_eq!((advice["cache"]["cause"].as_str(), next), (cause, cents), "{provider}");
    }
    assert_eq!(scene.json(&["audit", "pi.jsonl"])["dearest_misses"][0]["cause"], "model-switch");
}

#[test]
fn pis_summary_call_on_a_local_model_has_no_price() {
    let scene = Scene::empty();
    let compaction =
        json!({"type": "compaction", "summary": "Done.", "usage": {"input": 50_000, "cost": {"total": 0}}});
    for (provider, unpriced) in [("ollama", 2), ("zai-coding-plan", 0)] {
        save_pi(&scene, &[pi_reply(provider, "glm-5.1", 0.0), compaction.clone()]);
        assert_eq!(scene.json(&["audit", "pi.jsonl"])["totals"]["unpriced_requests"], unpriced, "{provider}");
    }
}

#[test]
fn the_advised_option_heads_the_table_in_every_harness() {
    for harness in ["claude-code", "codex", "opencode", "pi"] {
        let text = Scene::empty().ok(&[&DESCRIBED[..], &["--harness", harness]].concat());
        let advised = text.split("Advice: ").nth(1).unwrap().split('.').next().unwrap();
        assert!(text.contains(&format!("\n> {advised} ")), "{text}");
    }
}

#[test]
fn relative_units_rank_as_dollars_do() {
    let scene = Scene::empty();
    let advice = scene.json(&DESCRIBED);
    write(&scene.config(), "units = 'relative'");
    let text = scene.ok(&DESCRIBED);
    let both = |option: &Value| {
        let row = text
            .lines()
            .find(|line| line.get(2..).is_some_and(|row| row.starts_with(option["action"].as_str().unwrap())));
        let multiple = row.unwrap().split_whitespace().find_map(|word| word.strip_suffix('x')?.parse::<f64>().ok());
        (option["next_usd"].as_f64().unwrap(), multiple.unwrap())
    };
    let mut costs: Vec<_> = advice["options"].as_array().unwrap().iter().map(both).collect();
    costs.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(costs.is_sorted_by(|a, b| a.1 <= b.1), "{text}");
}

#[test]
fn an_unlisted_model_costs_what_pi_logged_and_is_advised_at_those_rates() {
    let scene = Scene::empty();
    let at = "2027-01-01T08:00:00Z";
    let cost = json!({"input": 0.002, "output": 0.0006, "cacheRead": 0.0745, "cacheWrite": 0, "total": 0.0771});
    let usage = json!({"input": 1_000, "output": 100, "cacheRead": 149_000, "cacheWrite": 0, "cost": cost});
    let reply = json!({"role": "assistant", "content": [], "provider": "acme", "model": "coder-9", "usage": usage});
    let header = json!({"type": "session", "version": 3, "id": "s", "timestamp": at, "cwd": scene.project});
    let entry = json!({"type": "message", "id": "a", "parentId": null, "timestamp": at, "message": reply});
    write(&scene.project.join("pi.jsonl"), format!("{header}\n{entry}\n"));
    assert_eq!(scene.json(&["audit", "pi.jsonl"])["totals"]["usd"], 0.0771);
    let advice = scene.json(&["advise", "--transcript", "pi.jsonl"]);
    let continuing = advice["options"].as_array().unwrap().iter().find(|option| option["action"] == "continue");
    // 97% of 150,100 tokens at $2 a million, and the rest at $0.50.
    assert_eq!(format!("{:.3}", continuing.unwrap()["next_usd"].as_f64().unwrap()), "0.293");
}

#[test]
fn the_forecast_takes_the_settings_of_the_sessions_own_project_and_model() {
    let mut scene = Scene::warm(150_000);
    let (project, log) = (scene.project.clone(), scene.log.path.to_str().unwrap().to_owned());
    scene.project = scene.home.clone();
    let options = |model: &str| {
        let settings = json!({"modelSettings": {model: {"autoCompactWindow": 200_000}}});
        write(&project.join(".claude/settings.json"), settings.to_string());
        scene.json(&["advise", "--transcript", &log])["options"].clone()
    };
    let unset = scene.json(&["advise", "--transcript", &log])["options"].clone();
    assert_eq!(options("claude-haiku-4-5"), unset);
    assert_ne!(options("claude-opus-5-6"), unset);
}
