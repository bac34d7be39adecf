//! `config.toml`, as people save and mistype it.

use crate::support::{Scene, write};

const OWN_PRICES: &str = "# Mine\n[prices.\"acme/Coder-9\"]\ninput = 2\noutput = 8.0 # each million\nwindow = \"1M\"\n";

fn cold_request(scene: &Scene, model: &str) -> f64 {
    let advice = scene.json(&["advise", "--context", "100k", "--idle", "2h", "--ttl", "5m", "--model", model]);
    let continuing = advice["options"].as_array().unwrap().iter().find(|option| option["action"] == "continue");
    continuing.unwrap()["next_usd"].as_f64().unwrap()
}

#[test]
fn prices_are_extended_from_a_file_saved_in_any_usual_way() {
    let scene = Scene::empty();
    let windows = format!("\u{feff}{}", OWN_PRICES.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [OWN_PRICES.into(), OWN_PRICES.trim_end().into(), windows.into_bytes(), utf16] {
        write(&scene.config(), bytes as Vec<u8>);
        assert_eq!(cold_request(&scene, "coder-9"), 0.25);
    }
}

#[test]
fn one_price_is_overridden_under_any_spelling_of_the_model() {
    let scene = Scene::empty();
    write(&scene.config(), "[prices.'claude-sonnet-4.6']\nwrite = 1");
    assert_eq!(cold_request(&scene, "claude-sonnet-4-6[1m]"), 0.1);
    write(&scene.config(), "[prices.claude-sonnet-4-6]\ninput = 2");
    assert_eq!(cold_request(&scene, "claude-sonnet-4-6"), 0.25);
}

#[test]
fn a_mistake_is_named_with_its_line_and_holds_no_prompt() {
    let scene = Scene::cold(250_000);
    for (mistake, wanted) in [
        ("max_levle = 'note'", "max_levle"),
        ("max_level = 'quiet'", "`silent`, `note`, `hold`"),
        ("units = relative", "quoted"),
        ("advice.floor = '50 tokens'", "105k"),
        ("brief_size = 45", "from 2k to 2M"),
        ("autopilot = 'on'", "`off`, `cold`, `full`"),
        ("advice.horizon = 0", "from 1 to 1000"),
        ("prices.x = { input = -1 }", "from 0 to"),
        ("[prices.acme]\ninput = 1", "`input` and `output`"),
    ] {
        write(&scene.config(), format!("# Mine\n\n{mistake}\n"));
        let message = scene.error(&["advise"]);
        assert!(["config.toml", "line 3", wanted].iter().all(|part| message.contains(part)), "{message}");
        assert!(!scene.holds());
        assert!(scene.error(&["doctor"]).contains(wanted));
    }
    write(&scene.config(), "format = 2\nnew_key = 1");
    assert!(scene.error(&["advise"]).contains("upgrade"));
}

#[test]
fn the_manuals_example_states_the_defaults() {
    let manual = include_str!("../../docs/configuration.md");
    let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let scene = Scene::cold(150_000);
    let usual = scene.json(&["advise"]);
    write(&scene.config(), example);
    assert_eq!(scene.json(&["advise"]), usual);
}

#[test]
fn the_autopilot_is_set_without_touching_the_rest_of_the_file() {
    let scene = Scene::empty();
    assert!(scene.ok(&["autopilot"]).starts_with("Autopilot: off.") && !scene.config().exists());
    let mine = "# Mine\r\n[advice]\r\nhorizon = 20 # longer\r\n";
    write(&scene.config(), mine);
    for setting in ["Cold", "full", "off"] {
        let said = scene.ok(&["autopilot", setting]);
        assert!(
            said.starts_with(&format!("Autopilot: {}.", setting.to_lowercase())) && said == scene.ok(&["autopilot"])
        );
    }
    assert_eq!(std::fs::read_to_string(scene.config()).unwrap(), format!("autopilot = \"off\"\r\n{mine}"));
    assert!(scene.error(&["autopilot", "on"]).contains("`off`, `cold`, `full`"));
}

#[test]
fn the_briefs_size_sets_what_a_compaction_leaves() {
    let scene = Scene::cold(250_000);
    let left = |config: &str| {
        write(&scene.config(), config);
        scene.json(&["advise"])["options"][0]["next_tokens"].as_u64().unwrap()
    };
    assert_eq!(left("") - left("brief_size = '21k'"), 10_000);
    assert_eq!(left("brief_size = 21_000"), left("brief_size = '21,000'"));
}
