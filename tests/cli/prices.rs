//! What a request is priced at, and how the options are shown.

use serde_json::Value;

use crate::support::{Scene, write};

const DESCRIBED: [&str; 7] = ["advise", "--context", "300k", "--idle", "5m", "--model", "claude-opus-5-6"];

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
