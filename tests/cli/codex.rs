//! Codex's hook protocol, with the payloads that the real program sent.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::support::{Scene, answer, context_of, files_under, fixture, write};

const GOAL: &str = "Look at how invoices are totalled.";

/// A scene whose one rollout ended on 212k tokens, long ago.
struct Codex {
    scene: Scene,
    rollout: PathBuf,
}

impl Codex {
    /// `trigger` is who has started the turn that is asked about.
    fn cold(trigger: &str) -> Codex {
        let scene = Scene::empty();
        let codex = Codex { rollout: scene.home.join("rollout.jsonl"), scene };
        let text = fs::read_to_string(fixture("codex/tui-edits.jsonl")).unwrap();
        write(&codex.rollout, text.replace("\"input_tokens\":30840", "\"input_tokens\":212000"));
        codex.log(json!({"type": "task_started", "turn_id": "t", "turn_attribution": {"turn_trigger": trigger}}));
        codex
    }

    fn log(&self, payload: Value) {
        let line = json!({"timestamp": self.scene.now(), "type": "event_msg", "payload": payload});
        write(&self.rollout, format!("{}{line}\n", fs::read_to_string(&self.rollout).unwrap()));
    }

    fn hook(&self, name: &str, fields: Value) -> Value {
        let mut payload: Value =
            serde_json::from_slice(&fs::read(fixture(&format!("codex/hooks/{name}.json"))).unwrap()).unwrap();
        (payload["transcript_path"], payload["cwd"]) = (json!(self.rollout), json!(self.scene.project));
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        answer(&self.scene.run(&["hook", "codex"], &payload.to_string()))
    }

    fn holds(&self, turn: &str) -> bool {
        self.hook("user-prompt-submit", json!({"turn_id": turn}))["decision"] == "block"
    }

    /// The id of a session that was opened this long after the scene's present.
    fn id_opened_at(&self, milliseconds: i64) -> String {
        let time = format!("{:012x}", self.scene.now().as_millisecond() + milliseconds);
        format!("{}-{}-7891-8cb6-24840b4f9697", &time[..8], &time[8..])
    }

    fn clear(&self, fields: Value) -> Option<String> {
        let mut payload = json!({"session_id": "next"});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        context_of(&self.hook("session-start-clear", payload))
    }
}

#[test]
fn no_recorded_payload_is_an_error_or_blocks_a_session_without_a_log() {
    let scene = Scene::empty();
    for (path, payload) in files_under(&fixture("codex/hooks")) {
        let payload = String::from_utf8(payload).unwrap().replace("/home/dev", scene.home.to_str().unwrap());
        assert_eq!(answer(&scene.run(&["hook", "codex"], &payload))["decision"], Value::Null, "{path:?}");
    }
    assert!(scene.ok(&["doctor"]).contains("Last hook error: none"));
}

#[test]
fn a_person_is_held_once() {
    let codex = Codex::cold("user");
    let reason = codex.hook("user-prompt-submit", json!({"turn_id": "one"}))["reason"].as_str().unwrap().to_owned();
    assert!(reason.contains("/clear, Up, Enter") && reason.lines().all(|line| line.chars().count() <= 70), "{reason}");
    assert_eq!([codex.holds("one"), codex.holds("two")], [true, false]);
}

#[test]
fn exec_subagents_and_mid_turn_prompts_are_not_held() {
    let exec = Codex::cold("exec");
    assert!(!exec.holds("one"));
    assert_eq!(exec.hook("user-prompt-submit-advise", json!({})), Value::Null);
    assert_eq!(exec.hook("stop", json!({})), Value::Null);

    let codex = Codex::cold("user");
    assert_eq!(codex.hook("user-prompt-submit", json!({"agent_id": "helper"})), Value::Null);
    codex.log(json!({"type": "user_message", "message": "The prompt that began the turn"}));
    assert_eq!([codex.holds("t"), codex.holds(""), codex.holds("after a crash")], [false, false, true]);
}

#[test]
fn without_a_trigger_the_first_line_says_who_is_there() {
    for (meta, held) in [
        (json!({"originator": "codex-tui", "source": "vscode"}), true),
        (json!({}), true),
        (json!({"originator": "codex_exec"}), false),
        (json!({"source": "exec"}), false),
        (json!({"source": "mcp"}), false),
    ] {
        let codex = Codex::cold("user");
        let usage = json!({"model": "gpt-5.5", "usage": {"input_tokens": 200_000, "output_tokens": 100}});
        let prompt = json!({"type": "user_message", "message": GOAL});
        let lines = [("session_meta", &meta), ("event_msg", &prompt), ("token_usage_record", &usage)]
            .map(|(kind, payload)| json!({"timestamp": "2027-01-01T00:00:00Z", "type": kind, "payload": payload}));
        write(&codex.rollout, lines.map(|line| format!("{line}\n")).concat());
        assert_eq!([codex.holds("one"), codex.holds("two")], [held, false], "{meta}");
    }
}

#[test]
fn the_brief_loads_once_and_only_in_its_folder() {
    let codex = Codex::cold("user");
    assert_eq!(codex.clear(json!({})), None);
    assert!(codex.holds("one"));
    assert_eq!(codex.clear(json!({"cwd": codex.scene.home})), None);
    assert!(codex.clear(json!({})).unwrap().contains(GOAL));
    assert_eq!(codex.clear(json!({})), None);
}

#[test]
fn once_another_session_is_in_use_a_clear_loads_nothing_by_itself() {
    for event in ["session-start-startup", "user-prompt-submit"] {
        let codex = Codex::cold("user");
        assert!(codex.holds("one"));
        let other = json!({"session_id": "other", "transcript_path": fixture("codex/tui-injected-brief.jsonl")});
        assert_eq!(codex.hook(event, other), Value::Null);
        assert_eq!(codex.clear(json!({})), None, "{event}");
    }
}

#[test]
fn a_terminal_that_has_been_idle_since_before_the_held_session_may_be_the_cleared_one() {
    let codex = Codex::cold("user");
    let text = fs::read_to_string(fixture("codex/tui-edits.jsonl")).unwrap();
    let text = text.replace("/home/dev/project", codex.scene.project.to_str().unwrap());
    let idle = codex.scene.home.join(".codex/sessions/2027/01/01/rollout-2027-01-01T23-00-00-idle.jsonl");
    write(&idle, text.replace("2027-01-02T04", "2027-01-01T23"));
    assert!(codex.holds("one"));
    assert_eq!(codex.clear(json!({})), None);
}

#[test]
fn a_terminal_that_was_cleared_before_the_hold_does_not_take_the_brief() {
    let mut codex = Codex::cold("user");
    codex.scene.log.clock = jiff::Timestamp::now();
    codex.hook("user-prompt-submit", json!({"prompt": "$handoff"}));
    assert_eq!(codex.clear(json!({"session_id": codex.id_opened_at(-60_000)})), None);
    assert!(codex.clear(json!({"session_id": codex.id_opened_at(1)})).unwrap().contains(GOAL));
}

#[test]
fn a_prompt_in_an_older_session_leaves_anothers_brief_waiting() {
    for (prompts, briefs) in [(&["Next page."][..], 1), (&["Next page.", "$handoff"], 2)] {
        let mut codex = Codex::cold("user");
        codex.scene.log.clock = jiff::Timestamp::now();
        codex.hook("user-prompt-submit", json!({"prompt": "$handoff"}));
        let (id, rollout) = (codex.id_opened_at(-60_000), fixture("codex/tui-injected-brief.jsonl"));
        for prompt in prompts {
            codex.hook("user-prompt-submit", json!({"session_id": id, "transcript_path": rollout, "prompt": prompt}));
        }
        let cleared = codex.hook("session-start-clear", json!({"session_id": codex.id_opened_at(1)}));
        assert_eq!(context_of(&cleared), None);
        assert_eq!(cleared["systemMessage"].as_str().unwrap().matches("$pickup ").count(), briefs, "{cleared}");
    }
}

#[test]
fn a_projects_skill_of_the_same_name_is_not_swallowed() {
    let codex = Codex::cold("user");
    codex.scene.ok(&["install", "codex"]);
    codex.scene.ok(&["pause"]);
    let reason = |prompt: &str| codex.hook("user-prompt-submit-advise", json!({"prompt": prompt}))["reason"].clone();
    assert!(reason("$advise").as_str().unwrap().contains("$handoff, then /clear"));
    assert_eq!([reason("$advised"), reason("Explain $advise")], [Value::Null, Value::Null]);

    write(&codex.scene.project.join(".agents/skills/advise/SKILL.md"), "---\nname: advise\n---\nMine.\n");
    assert!(reason("$advise").is_null() && reason("$rewarm:advise").is_string());
}

/// Holds `prompt` in a second terminal of the same folder, whose session has another goal.
fn hold_beside(codex: &Codex, prompt: &str) {
    let rollout = codex.scene.home.join("beside.jsonl");
    let text = fs::read_to_string(&codex.rollout).unwrap().replace(GOAL, "Speed up the exporter.");
    write(&rollout, text.replace("01a2d4b8-a81a-73a1-8596-9e8ce44b0edb", "beside"));
    let fields = json!({"session_id": "beside", "transcript_path": rollout, "prompt": prompt, "turn_id": "b"});
    assert_eq!(codex.hook("user-prompt-submit", fields)["decision"], "block");
}

/// What a `/clear` and its first prompt are answered with.
fn clear_and_send(codex: &Codex, prompt: &str) -> [Value; 2] {
    let rollout = codex.scene.home.join("next.jsonl");
    write(&rollout, format!("{}\n", json!({"type": "session_meta", "payload": {"id": "next"}})));
    let fields = json!({"session_id": "next", "transcript_path": rollout, "prompt": prompt});
    ["session-start-clear", "user-prompt-submit"].map(|event| codex.hook(event, fields.clone()))
}

#[test]
fn of_two_held_terminals_the_resent_prompt_tells_which_was_cleared() {
    let codex = Codex::cold("user");
    assert_eq!(codex.hook("user-prompt-submit", json!({"prompt": "Add the tests."}))["decision"], "block");
    hold_beside(&codex, "Now the importer.");
    let [cleared, sent] = clear_and_send(&codex, "Add the tests.");
    assert!(context_of(&cleared).is_none() && cleared["systemMessage"].as_str().unwrap().contains("$pickup beside"));
    let brief = context_of(&sent).unwrap();
    assert!(brief.contains(GOAL) && !brief.contains("exporter"), "{brief}");
}

#[test]
fn where_nothing_tells_the_prompt_is_given_back_with_the_way_to_each_brief() {
    let codex = Codex::cold("user");
    assert_eq!(codex.hook("user-prompt-submit", json!({"prompt": "Go on."}))["decision"], "block");
    hold_beside(&codex, "Go on.");
    let [_, sent] = clear_and_send(&codex, "Go on.");
    assert_eq!(sent["reason"].as_str().unwrap().matches("$pickup ").count(), 2, "{sent}");
    let send = |prompt: &str| {
        let rollout = codex.scene.home.join("next.jsonl");
        codex.hook("user-prompt-submit", json!({"session_id": "next", "transcript_path": rollout, "prompt": prompt}))
    };
    send("$pickup beside");
    assert!(context_of(&send("Go on.")).unwrap().contains("exporter"));
}
