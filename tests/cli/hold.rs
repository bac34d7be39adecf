//! When the hook holds, notes and stays silent.

use std::fs;

use serde_json::{Value, json};

use crate::support::{HOUR, MINUTE, Scene, answer, feed, files_under, fixture, write};

#[test]
fn a_hold_fits_the_screen_and_gives_the_keys() {
    let words = Scene::cold(212_400).submit("Now add the tests.").unwrap();
    assert!(words.starts_with("rewarm held this prompt; nothing was sent. Cache expired 60 min ago."), "{words}");
    assert!(words.lines().all(|line| line.chars().count() <= 70), "{words}");
    assert!(words.lines().any(|line| line.starts_with("> handoff") && line.ends_with("Ctrl+S, /clear, Enter")));
    let command = Scene::cold(212_400).submit("/deploy now").unwrap();
    assert!(command.contains("/clear, Up, Up, Enter") && !command.contains("Ctrl+S"), "{command}");
}

#[test]
fn a_prompt_that_goes_through_writes_nothing() {
    for scene in [Scene::warm(250_000), Scene::cold(45_000), Scene::empty()] {
        let before = files_under(&scene.home);
        assert_eq!(scene.hook_with(&scene.prompt_event("Go on.")), Value::Null);
        assert_eq!(files_under(&scene.home), before);
    }
}

#[test]
fn after_carrying_on_it_holds_again_only_on_growth_or_the_next_day() {
    let mut scene = Scene::cold(200_000);
    assert!(scene.holds() && !scene.holds());
    scene.log.turn("Now add the tests.", 240_000).wait(2 * HOUR);
    assert!(!scene.holds());
    scene.log.turn("Now add the tests.", 251_000).wait(2 * HOUR);
    assert!(scene.holds() && !scene.holds());
    scene.log.turn("Now add the tests.", 252_000).wait(25 * HOUR);
    assert!(scene.holds());
}

#[test]
fn after_carrying_on_there_is_no_note_either_until_then() {
    for (grown, later) in [(390_000, HOUR), (312_000, 25 * HOUR)] {
        let mut scene = Scene::cold(310_000);
        let resume = |scene: &Scene| scene.hook("SessionStart", json!({"source": "resume"}));
        assert!(scene.holds() && resume(&scene)["systemMessage"].is_string() && !scene.holds());
        scene.log.turn("Now add the tests.", 311_000);
        assert!(scene.hook("Stop", json!({"session_id": "never-held"}))["systemMessage"].is_string());
        assert_eq!(scene.hook("Stop", json!({})), Value::Null);
        scene.log.wait(2 * HOUR);
        assert_eq!(resume(&scene), Value::Null);
        scene.log.wait(later).turn("More.", grown);
        assert!(scene.hook("Stop", json!({}))["systemMessage"].is_string());
    }
}

#[test]
fn a_command_typed_onto_the_draft_is_caught_once() {
    for typed in ["Add the tests./clear", "Add the tests. /compact keep the plan", "Add more tests./compact"] {
        let scene = Scene::cold(250_000);
        scene.submit("Add the tests.").unwrap();
        let again = scene.submit(typed).unwrap();
        assert!(again.contains("was typed") && again.contains("Ctrl+S, /compact, Enter"), "{again}");
        assert_eq!(scene.submit(typed), None);
    }
    let scene = Scene::cold(250_000);
    assert!(scene.submit("Explain /clear").is_some() && scene.submit("Explain /clear").is_none());
}

#[test]
fn what_no_person_typed_is_let_through_and_uses_up_nothing() {
    let mut scene = Scene::cold(250_000);
    assert_eq!(scene.submit("<task-notification>\n<task-id>1</task-id>"), None);
    assert_eq!(scene.hook("UserPromptSubmit", json!({"prompt": "Go.", "source": "sdk"})), Value::Null);
    assert_eq!(scene.hook("UserPromptSubmit", json!({"prompt": "Go.", "prompt_id": "turn-4"})), Value::Null);
    scene.hook("Stop", json!({"session_crons": [{"prompt": "Check the build."}]}));
    assert_eq!(scene.submit("Check the build."), None);
    scene.log.row("system", json!({"subtype": "scheduled_task_fire", "prompt": "Check the deploy."}));
    assert_eq!(scene.submit("Check the deploy."), None);
    for (name, value) in
        [("CLAUDE_CODE_SESSION_ATTENDED", "0"), ("CLAUDE_CODE_ENTRYPOINT", "claude-desktop"), ("REWARM", "off")]
    {
        let mut hook = scene.command(crate::support::REWARM);
        assert_eq!(
            answer(&feed(hook.args(["hook", "claude-code"]).env(name, value), scene.prompt_event("Go."))),
            Value::Null
        );
    }
    assert!(scene.holds());
}

#[test]
fn a_prompt_typed_during_a_compaction_is_not_held() {
    let mut scene = Scene::cold(250_000);
    scene.hook("PreCompact", json!({"trigger": "manual"}));
    assert!(!scene.holds());
    // It never finished.
    scene.log.wait(HOUR);
    assert!(scene.holds());
}

#[test]
fn without_prompt_ids_an_open_call_means_a_running_turn() {
    let mut scene = Scene::warm(250_000);
    scene.log.respond(250_000, json!({"type": "tool_use", "id": "long", "name": "Bash", "input": {}})).wait(2 * HOUR);
    assert_eq!(scene.hook("UserPromptSubmit", json!({"prompt": "Also this."})), Value::Null);
    scene.log.reply(250_000).wait(2 * HOUR);
    assert_eq!(scene.hook("UserPromptSubmit", json!({"prompt": "Also this."}))["decision"], "block");
}

#[test]
fn the_hook_takes_the_clock_as_other_commands_do() {
    let scene = Scene::warm(250_000);
    let with = |args: &[&str]| answer(&scene.run(args, &scene.prompt_event("Go.")));
    assert_eq!(with(&["--now", "noon", "hook", "claude-code"]), Value::Null);
    assert_eq!(with(&["hook", "claude-code", "--now", "2027-02-01T00:00:00Z"])["decision"], "block");
}

#[test]
fn pause_and_max_level_turn_it_down() {
    let mut scene = Scene::cold(300_000);
    scene.ok(&["pause", "1h"]);
    assert!(!scene.holds() && scene.hook("Stop", json!({})).is_null());
    assert!(scene.ok(&["doctor"]).contains("Paused for 60 min"));
    scene.log.wait(61 * MINUTE);
    write(&scene.config(), "max_level = 'note'");
    assert!(!scene.holds() && scene.hook("Stop", json!({}))["systemMessage"].is_string());
    fs::remove_file(scene.config()).unwrap();
    scene.ok(&["pause"]);
    scene.ok(&["pause", "off"]);
    assert!(scene.holds());
}

#[test]
fn a_note_comes_again_only_when_much_has_changed() {
    let mut scene = Scene::warm(262_000);
    let note = |scene: &Scene| scene.hook("Stop", json!({}))["systemMessage"].as_str().map(str::to_owned);
    assert_eq!(note(&scene).unwrap().lines().count(), 1);
    scene.log.turn("More.", 264_000);
    assert_eq!(note(&scene), None);
    scene.log.prompt("Commit.").call(264_000, "Bash", json!({"command": "git commit -am Port"}), Ok(""));
    assert!(note(&scene).unwrap().contains("just committed"));
    scene.log.turn("More.", 331_000);
    assert!(note(&scene).is_some() && note(&scene).is_none());
}

#[test]
fn resuming_shows_a_line_only_when_cold_and_leaves_the_hold() {
    let resume = |scene: &Scene| scene.hook("SessionStart", json!({"source": "resume"}));
    assert_eq!(resume(&Scene::warm(120_000)), Value::Null);
    let scene = Scene::cold(250_000);
    assert!(resume(&scene)["systemMessage"].as_str().unwrap().contains("would rewrite 250k tokens"));
    assert!(scene.holds());
}

#[test]
fn only_rewarms_own_commands_are_answered() {
    let scene = Scene::cold(250_000);
    assert!(scene.slash("advise", "").contains("> handoff"));
    assert_eq!(scene.hook("UserPromptExpansion", json!({"command_name": "advise"})), Value::Null);
    assert!(Scene::empty().slash("handoff", "").contains("nothing to hand off"));
}

#[test]
fn every_recorded_payload_is_understood() {
    let scene = Scene::empty();
    let payloads = files_under(&fixture("claude-code/payloads"));
    assert!(payloads.len() > 20);
    for (path, payload) in payloads {
        let mut payload: Value = serde_json::from_slice(&payload).unwrap();
        payload["transcript_path"] = json!(fixture("claude-code/plain-1h.jsonl"));
        payload["cwd"] = json!(scene.project);
        let is_status = payload["hook_event_name"].is_null();
        let output =
            scene.run(if is_status { &["statusline"] } else { &["hook", "claude-code"] }, &payload.to_string());
        assert!(
            output.status.success() && scene.ok(&["doctor"]).contains("error: none"),
            "{path:?}: {}",
            scene.ok(&["doctor"])
        );
    }
}

#[test]
fn a_log_with_counts_and_no_words_is_held_too() {
    let mut scene = Scene::empty();
    scene.log.edit(33_000, "a.rs").edit(250_000, "b.rs").wait(2 * HOUR);
    assert!(scene.holds());
}

#[test]
fn the_brief_compacts_neither_twice_in_a_row_nor_where_compaction_is_disabled() {
    let effect = |scene: &Scene| scene.tell_mod("compacting", json!({"words": "brief"}))[0]["do"].clone();
    let mut scene = Scene::warm(250_000);
    assert_eq!(effect(&scene), "summarise");
    scene.log.compact();
    assert_eq!(effect(&scene), "block");

    let mut scene = Scene::warm(250_000);
    assert_ne!(effect(scene.set("DISABLE_COMPACT", "1")), "summarise");
    assert_eq!(effect(scene.set("DISABLE_COMPACT", "0")), "summarise");
}

#[test]
fn where_compaction_is_disabled_it_is_never_advised() {
    let ways: [fn(&mut Scene); 2] = [
        |scene| _ = scene.set("DISABLE_COMPACT", "1"),
        |scene| write(&scene.project.join(".claude/settings.json"), r#"{"env": {"DISABLE_COMPACT": "1"}}"#),
    ];
    for disable in ways {
        let mut scene = Scene::warm(400_000);
        scene.log.wait(2 * HOUR);
        assert_eq!(scene.json(&["advise"])["action"], "compact");
        assert!(!scene.ok(&["advise"]).contains("switch this off"));
        disable(&mut scene);
        let advice = scene.json(&["advise"]);
        assert_eq!([&advice["action"], &advice["options"][3]["action"]], ["handoff", "compact"]);
        assert!(advice["autopilot"].is_null());
        let menu = scene.tell_mod("prompt", json!({"text": "Go on."})).to_string();
        for shown in [scene.ok(&["advise"]), menu] {
            assert!(shown.contains("switch this off") && !shown.contains("Keeps a summary"), "{shown}");
        }
    }
}
