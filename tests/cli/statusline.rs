//! `rewarm statusline`.

use serde_json::{Value, json};

use crate::support::{HOUR, MINUTE, Scene};

fn line(scene: &Scene, sent: u64, cache: Value) -> String {
    let window = json!({"total_input_tokens": sent, "current_usage": {"output_tokens": 100}});
    let status = json!({"transcript_path": scene.log.path, "model": {"id": "claude-opus-5-6"}, "context_window": window, "prompt_cache": cache});
    String::from_utf8(scene.run(&["statusline"], &status.to_string()).stdout).unwrap().trim_end().to_owned()
}

fn fresh_cache(scene: &Scene) -> Value {
    json!({"ttl": "1h", "expires_at": (scene.now() + HOUR).as_second()})
}

#[test]
fn shows_the_context_the_time_left_and_the_price_of_a_miss() {
    let mut scene = Scene::warm(100_000);
    let cache = fresh_cache(&scene);
    scene.log.wait(18 * MINUTE);
    assert_eq!(line(&scene, 99_900, cache), "100k tokens · warm for 42 min · miss $0.78");
    assert_eq!(line(&Scene::empty(), 0, Value::Null), "new session");
}

#[test]
fn is_right_after_a_resume_when_the_harness_says_nothing() {
    for sent in [0, 249_900] {
        assert_eq!(line(&Scene::cold(250_000), sent, Value::Null), "250k tokens · cold · next $2.00 · compact advised");
    }
}

#[test]
fn is_right_after_a_compaction_whether_or_not_the_log_has_it_yet() {
    let mut scene = Scene::warm(250_000);
    assert_eq!(line(&scene, 0, fresh_cache(&scene)), "~46k tokens · just compacted");
    scene.log.compact();
    assert_eq!(line(&scene, 0, fresh_cache(&scene)), "~42k tokens · just compacted");
    assert_eq!(line(&scene, 249_900, Value::Null), "~42k tokens · just compacted");
}

#[test]
fn believes_the_harness_where_it_is_ahead_of_the_log() {
    let scene = Scene::cold(250_000);
    assert!(line(&scene, 59_900, fresh_cache(&scene)).starts_with("60k tokens · warm for 60 min"));
}

#[test]
fn a_cache_that_the_harness_calls_cold_or_another_models_is_cold() {
    let mut scene = Scene::warm(100_000);
    assert!(scene.ok(&["statusline"]).contains("warm for"));
    assert!(line(&scene, 99_900, json!({"warm": false})).contains("· cold ·"));
    scene.log.model = "claude-sonnet-5-6";
    scene.log.turn("Go on.", 100_000);
    assert!(line(&scene, 99_900, fresh_cache(&scene)).contains("· cold ·"));
}
