//! A subscription's limits: reading them, learning what a point costs, and warning.

use std::{
    fs,
    time::{Duration, UNIX_EPOCH},
};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{HOUR, MINUTE, Scene, files_under, write};

fn status(scene: &Scene, used: f64, resets: Timestamp) -> String {
    let limits = json!({
        "five_hour": {"used_percentage": used, "resets_at": resets.as_second()},
        "seven_day": {"used_percentage": 41, "resets_at": 1_900_000_000},
    });
    let input = json!({"transcript_path": scene.log.path, "rate_limits": limits}).to_string();
    String::from_utf8(scene.run(&["statusline"], &input).stdout).unwrap()
}

/// Each turn moves the limit by two points, up to `until`.
fn work(scene: &mut Scene, from: u32, until: u32, resets: Timestamp) {
    for used in (from..=until).step_by(2) {
        scene.log.wait(MINUTE).prompt("Go on.").reply(250_000);
        touch(scene, &scene.log.path);
        status(scene, used.into(), resets);
    }
}

/// Logs are passed over by their file's time, which the scene's clock does not set.
fn touch(scene: &Scene, log: &std::path::Path) {
    let now = UNIX_EPOCH + Duration::from_secs(scene.now().as_second().unsigned_abs());
    fs::File::open(log).unwrap().set_modified(now).unwrap();
}

fn advice(scene: &Scene) -> Value {
    scene.json(&["advise", "--transcript", scene.log.path.to_str().unwrap()])
}

fn point(advice: &Value) -> Option<f64> {
    let option = &advice["options"][0];
    Some(option["next_usd"].as_f64()? / option["next_limit_percent"].as_f64()?)
}

/// What one turn of `work` costs.
fn turn_cost() -> f64 {
    let mut scene = Scene::empty();
    scene.log.prompt("Go on.").reply(250_000);
    scene.json(&["audit"])["totals"]["usd"].as_f64().unwrap()
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64) {
    assert!((found.unwrap() / expected - 1.0).abs() < 0.01, "{found:?} is not {expected}");
}

#[test]
fn a_reading_is_shown_until_its_window_resets() {
    let mut scene = Scene::warm(100_000);
    let line = status(&scene, 93.4, scene.now() + HOUR);
    assert!(line.contains(" · 5-hour 93%, resets in 60 min · weekly 41%"), "{line}");
    assert!(scene.slash("advise", "").replace('\n', " ").contains("93% of your 5-hour limit (resets in 60 min)"));
    assert_eq!((&advice(&scene)["limits"][0]["used_percent"], point(&advice(&scene))), (&json!(93.4), None));
    scene.log.wait(2 * HOUR);
    assert_eq!(advice(&scene)["limits"].as_array().unwrap().len(), 1);
}

#[test]
fn a_session_that_gave_no_reading_shows_and_stores_none() {
    let mut scene = Scene::warm(100_000);
    status(&scene, 93.0, scene.now() + HOUR);
    scene.switch_to("on-a-key");
    scene.log.turn("Hello.", 50_000);
    let stored = files_under(&scene.state());
    scene.hook("Stop", json!({}));
    assert_eq!(advice(&scene)["limits"], json!([]));
    assert!(!scene.slash("advise", "").contains("limit"));
    assert_eq!(files_under(&scene.state()), stored);
}

#[test]
fn a_point_is_learnt_across_sessions_and_an_idle_one_does_not_undo_it() {
    let mut scene = Scene::empty();
    let resets = scene.now() + 4 * HOUR;
    work(&mut scene, 20, 24, resets);
    let idle = scene.switch_to("second");
    work(&mut scene, 26, 28, resets);
    assert_eq!(point(&advice(&scene)), None);
    work(&mut scene, 30, 30, resets);
    let busy = std::mem::replace(&mut scene.log, idle);
    assert!(status(&scene, 24.0, resets).contains("5-hour 30%"));
    scene.log = busy;
    assert_near(point(&advice(&scene)), turn_cost() / 2.0);

    scene.log.wait(2 * HOUR);
    let hold = scene.submit("Go on.").unwrap();
    assert!(hold.replace('\n', " ").contains("You have used 30% of your 5-hour limit"), "{hold}");
    assert_eq!(hold.matches("% of your 5-hour limit.\n").count(), 4, "{hold}");
}

#[test]
fn the_old_reading_that_a_cleared_terminal_repeats_is_no_refill() {
    let mut scene = Scene::empty();
    let resets = scene.now() + 4 * HOUR;
    work(&mut scene, 20, 40, resets);
    let busy = scene.switch_to("cleared");
    scene.log.wait(MINUTE);
    status(&scene, 22.0, resets);
    status(&scene, 90.0, scene.now() - HOUR);
    scene.log = busy;
    assert_eq!(advice(&scene)["limits"][0]["used_percent"], 40.0);
    assert_near(point(&advice(&scene)), turn_cost() / 2.0);
}

#[test]
fn a_rise_counts_the_requests_that_other_logs_hold_by_then() {
    let mut scene = Scene::empty();
    let resets = scene.now() + 4 * HOUR;
    work(&mut scene, 20, 22, resets);
    let waiting = scene.switch_to("other");
    for _ in 0..9 {
        scene.log.wait(MINUTE).prompt("Go on.").reply(250_000);
    }
    touch(&scene, &scene.log.path);
    scene.log = waiting;
    scene.log.wait(30 * MINUTE);
    status(&scene, 40.0, resets);
    assert_near(point(&advice(&scene)), turn_cost() / 2.0);
}

#[test]
fn a_reading_that_is_ahead_of_the_log_counts_nothing_from_before_its_window() {
    let mut scene = Scene::empty();
    scene.log.prompt("Go on.").reply(250_000);
    let resumed = scene.switch_to("other");
    scene.log.wait(MINUTE).prompt("Go on.").reply(250_000);
    touch(&scene, &scene.log.path);
    scene.log = resumed;
    scene.log.wait(9 * HOUR);
    let resets = scene.now() + 5 * HOUR;
    status(&scene, 0.0, resets);
    work(&mut scene, 2, 10, resets);
    assert_near(point(&advice(&scene)), turn_cost() / 2.0);
}

#[test]
fn large_logs_are_studied_after_a_reply_and_not_while_someone_waits() {
    let mut scene = Scene::empty();
    let (resets, large) = (scene.now() + 4 * HOUR, scene.log.path.with_file_name("large.jsonl.zst"));
    work(&mut scene, 20, 30, resets);
    // It is no archive, so a study counts its size and spends no time on it.
    fs::File::create(&large).unwrap().set_len(33 << 20).unwrap();
    touch(&scene, &large);
    let has_shares = |scene: &Scene| scene.slash("advise", "").contains("Now: ");
    assert!(!has_shares(&scene));
    scene.hook("Stop", json!({}));
    assert!(has_shares(&scene));
}

#[test]
fn a_limit_in_reach_is_warned_of_once_in_each_window() {
    let mut scene = Scene::empty();
    let warns = |scene: &Scene| scene.hook("Stop", json!({})).to_string().contains("would probably reach it");
    for _ in 0..2 {
        let resets = scene.now() + 4 * HOUR;
        work(&mut scene, 0, 10, resets);
        assert!(!warns(&scene));
        work(&mut scene, 12, 90, resets);
        assert_eq!([warns(&scene), warns(&scene)], [true, false]);
        scene.log.wait(5 * HOUR);
    }
}

#[test]
fn the_mod_reports_readings_too() {
    let scene = Scene::warm(100_000);
    let limits = json!([
        {"kind": "five_hour", "percentUsed": 23.5, "resetsAt": scene.now() + HOUR},
        {"kind": "spend_limit", "percentUsed": 80},
    ]);
    scene.tell_mod("prompt", json!({"text": "Go on.", "limits": limits}));
    let known = json!([{"window_minutes": 300, "used_percent": 23.5, "resets_at": scene.now() + HOUR}]);
    assert_eq!(advice(&scene)["limits"], known);
}

#[test]
fn codex_is_learnt_from_the_logs_of_the_same_account() {
    let scene = Scene::empty();
    let folder = scene.home.join(".codex/sessions/2027/01/02");
    let rollout = |name: &str, steps: &[u32], resets: Timestamp| {
        let row = |step: u32, kind: &str, payload: Value| {
            format!("{}\n", json!({"timestamp": scene.now() - HOUR + step * MINUTE, "type": kind, "payload": payload}))
        };
        let usage = |count: usize| json!({"input_tokens": 100_000 * count, "output_tokens": 100 * count});
        let request = |(before, &step): (usize, &u32)| {
            let window = json!({"used_percent": 2 * step, "window_minutes": 300, "resets_at": resets.as_second()});
            let info = json!({"last_token_usage": usage(1), "total_token_usage": usage(before + 1)});
            row(step, "event_msg", json!({"type": "token_count", "info": info, "rate_limits": {"primary": window}}))
        };
        let head = row(0, "session_meta", json!({"id": name, "cwd": scene.project, "source": "cli"}))
            + &row(0, "turn_context", json!({"model": "gpt-6.3-astra"}));
        let path = folder.join(format!("rollout-{name}.jsonl"));
        write(&path, head + &steps.iter().enumerate().map(request).collect::<String>());
        touch(&scene, &path);
        path
    };
    rollout("earlier", &[1, 2, 3, 5], scene.now() + HOUR);
    rollout("other-account", &[2, 3, 4], scene.now() + 2 * HOUR);
    let own = rollout("own", &[4, 6], scene.now() + HOUR);
    let advice = scene.json(&["advise", "--transcript", own.to_str().unwrap()]);
    assert_eq!(advice["limits"][0]["used_percent"], 12.0);
    assert_near(point(&advice), 0.402);

    let used = || scene.json(&["advise", "--transcript", own.to_str().unwrap()])["limits"][0]["used_percent"].clone();
    rollout("later", &[7, 48], scene.now() + HOUR);
    assert_eq!(used(), 96.0, "an idle session shows what another has read since");
}

#[test]
fn a_session_that_has_moved_to_an_api_key_shows_no_limit_after_the_windows_end() {
    let mut scene = Scene::warm(100_000);
    assert!(status(&scene, 100.0, scene.now() + HOUR).contains("5-hour 100%"));
    scene.log.wait(2 * HOUR).prompt("Go on.").reply(100_000);
    assert_eq!(advice(&scene)["limits"], json!([]));
}
