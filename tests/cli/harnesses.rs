//! Pi, OpenCode and Codex without the real programs: their settings, and the commands on their logs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::support::{REWARM, Scene, answer, files_under, fixture, write};

const FIRST_PROMPT: &str = "Look at how invoices are totalled.";

/// Installs twice and uninstalls, and gives the file as it was in between.
fn round_trip(harness: &str, file: &str, saved: Option<&str>) -> String {
    let scene = Scene::empty();
    let path = scene.home.join(file);
    let folder = path.parent().unwrap();
    write(&folder.join("unrelated"), "mine");
    saved.inspect(|text| write(&path, text));
    let before = files_under(folder);

    scene.ok(&["install"]);
    let (installed, edited) = (files_under(folder), fs::read_to_string(&path).unwrap());
    let mut letters = edited.chars();
    assert!(saved.unwrap_or("").chars().all(|old| letters.any(|new| new == old)), "{edited}");
    assert!(!edited.contains('\r') || !edited.replace("\r\n", "").contains('\n'));
    assert!(scene.ok(&["doctor"]).contains(&format!("{harness}: connected")));
    scene.ok(&["install"]);
    assert_eq!(files_under(folder), installed);

    scene.ok(&["uninstall"]);
    assert_eq!(files_under(folder), before);
    assert_eq!(fs::read_dir(folder).unwrap().count(), before.len(), "an empty folder is left");
    edited
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn uninstall_gives_back_settings_as_they_were_saved() {
    let hooks = "{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [{\"hooks\": [{\"command\": \"é\"}]}]\r\n\t}\r\n}\r\n";
    for saved in [None, Some(""), Some("{}"), Some("{\"hooks\":{\"Stop\":[]}}"), Some(hooks)] {
        assert_eq!(round_trip("Codex", ".codex/hooks.json", saved).matches("hook codex").count(), 5);
    }
    let tui = "\u{feff}{\r\n  // Mine\r\n  \"plugin\": [\"a\", [\"b\", {\"on\": true}],],\r\n}\r\n";
    for (name, saved) in [("json", None), ("json", Some("{\"plugin\":[]}")), ("json", Some(tui)), ("jsonc", Some(tui))]
    {
        assert!(round_trip("OpenCode", &format!(".config/opencode/tui.{name}"), saved).contains("rewarm/tui.js"));
    }
    assert_eq!(round_trip("Pi", ".pi/agent/settings.json", Some("{}")), "{}");
}

#[test]
fn damaged_settings_and_foreign_files_are_left_alone() {
    let cases = [
        ("codex", ".codex/hooks.json", "{\"hooks\": {},}"),
        ("codex", ".codex/hooks.json", "{\"hooks\": {\"Stop\": 1}}"),
        ("opencode", ".config/opencode/tui.json", "{\"plugin\": \"a\"}"),
        ("opencode", ".config/opencode/plugins/rewarm/tui.js", "// Mine"),
        ("pi", ".pi/agent/extensions/rewarm/index.js", "// Mine"),
    ];
    for (harness, file, text) in cases {
        let scene = Scene::empty();
        write(&scene.home.join(file), text);
        let top = scene.home.join(file.split('/').next().unwrap());
        let before = files_under(&top);
        assert!(scene.error(&["install", harness]).contains(file));
        scene.ok(&["uninstall"]);
        assert_eq!(files_under(&top), before);
    }
}

#[test]
fn codex_keeps_the_place_and_the_group_of_a_persons_hooks() {
    let scene = Scene::empty();
    let path = scene.home.join(".codex/hooks.json");
    let (first, second) = (json!({"command": "mine"}), json!({"command": "rewarm-report hook codex"}));
    write(&path, json!({"hooks": {"Stop": [{"hooks": [first]}]}}).to_string());
    assert!(scene.ok(&["install", "codex"]).contains("trust"));
    let mut file = read_json(&path);
    assert_eq!(file["hooks"]["Stop"][0], json!({"hooks": [first]}));

    file["hooks"]["Stop"][1]["hooks"].as_array_mut().unwrap().push(second.clone());
    write(&path, file.to_string());
    scene.ok(&["uninstall", "codex"]);
    assert_eq!(read_json(&path), json!({"hooks": {"Stop": [{"hooks": [first]}, {"hooks": [second]}]}}));
}

#[test]
fn a_moved_binary_is_noticed_and_its_new_path_is_quoted() {
    let scene = Scene::empty();
    let copy = scene.home.join("it's \"here\"/rewarm");
    fs::create_dir(copy.parent().unwrap()).unwrap();
    assert!(scene.command("cp").arg(REWARM).arg(&copy).status().unwrap().success());
    for harness in ["codex", "opencode", "pi"] {
        assert!(scene.command(&copy).args(["install", harness]).output().unwrap().status.success());
    }
    let hooks = scene.home.join(".codex/hooks.json");
    let command = read_json(&hooks)["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap().to_owned();
    assert!(scene.command("sh").args(["-c", &command]).output().unwrap().status.success());

    fs::remove_file(copy).unwrap();
    assert_eq!(scene.error(&["doctor"]).matches("which is gone").count(), 3);
    scene.ok(&["install"]);
    scene.ok(&["doctor"]);
    assert_eq!(read_json(&hooks)["hooks"]["Stop"].as_array().unwrap().len(), 1);
}

#[test]
fn the_entry_that_opencode_2_copied_is_removed_too() {
    let scene = Scene::empty();
    scene.ok(&["install", "opencode"]);
    let path = scene.home.join(".config/opencode/cli.json");
    write(&path, r#"{"theme": "mine", "plugins": ["a", "./plugins/rewarm/tui.js"]}"#);
    scene.ok(&["uninstall"]);
    assert_eq!(read_json(&path), json!({"theme": "mine", "plugins": ["a"]}));
}

/// Puts a fixture where a harness would keep it, as a session of this scene's project.
fn place(scene: &Scene, name: &str, at: &str) -> PathBuf {
    let text = fs::read_to_string(fixture(name)).unwrap().replace("/home/dev/project", scene.project.to_str().unwrap());
    let path = scene.home.join(at);
    write(&path, if name.ends_with(".sql") { "" } else { &text });
    if name.ends_with(".sql") {
        rusqlite::Connection::open(&path).unwrap().execute_batch(&text).unwrap();
    }
    path
}

#[test]
fn the_commands_find_and_read_each_format_where_a_variable_has_moved_it() {
    let rollout = "moved/sessions/2027/01/02/rollout-2027-01-02T04-46-41-01a2d4b8-a81a-73a1-8596-9e8ce44b0edb.jsonl";
    let pi = "2027-01-02T04-46-41-377Z_01a2d4b8-a8e0-71da-bec5-e4002b2cc546.jsonl";
    let cases = [
        ("codex/tui-edits.jsonl", rollout, "CODEX_HOME", "moved", 30_840 + 106),
        ("pi/edits.jsonl", &format!("moved/{pi}"), "PI_CODING_AGENT_SESSION_DIR", "moved", 17_741 + 84),
        ("pi/edits.jsonl", &format!("moved/sessions/{pi}"), "PI_CODING_AGENT_DIR", "moved", 17_741 + 84),
        ("opencode-v1/edits-and-fork.sql", "moved/opencode/opencode.db", "XDG_DATA_HOME", "moved", 27_938 + 121),
        ("opencode-v2/edits-and-fork.sql", "other.db", "OPENCODE_DB", "other.db", 25_323 + 77),
    ];
    for (name, at, variable, value, context) in cases {
        let mut scene = Scene::empty();
        let path = place(&scene, name, at);
        scene.error(&["advise"]);
        let value = scene.home.join(value);
        scene.set(variable, value.to_str().unwrap());

        let advice = scene.json(&["advise"]);
        assert!(name.starts_with(advice["harness"].as_str().unwrap()), "{advice}");
        assert_eq!(advice["context_tokens"], context, "{name}");
        assert_eq!(scene.json(&["advise", "--transcript", path.to_str().unwrap()]), advice);
        let brief = scene.ok(&["handoff", "--stdout"]);
        assert!(brief.contains(FIRST_PROMPT) && brief.contains("src/tax.py"), "{brief}");
        assert!(scene.ok(&["recall", "rounding"]).contains("Fix the rounding"), "{name}");
    }
}

#[test]
fn pis_settings_move_its_sessions_and_its_compaction() {
    let scene = Scene::empty();
    place(&scene, "pi/edits.jsonl", "my project/logs/2027-01-02T04-46-41-377Z_one.jsonl");
    write(&scene.config(), "[advice]\nfloor = 0\n");
    let continuing = |settings: Value| {
        write(&scene.home.join(".pi/agent/settings.json"), settings.to_string());
        let advice = scene.json(&["advise"]);
        let mut options = advice["options"].as_array().unwrap().iter();
        options.find(|option| option["action"] == "continue").unwrap()["expected_usd"].clone()
    };
    let early = json!({"sessionDir": "logs", "compaction": {"reserveTokens": 955_000}});
    assert_ne!(continuing(json!({"sessionDir": "logs"})), continuing(early));
}

#[test]
fn a_compaction_gets_the_words_as_they_were_and_its_stored_copy_is_redacted() {
    let scene = Scene::empty();
    let (log, secret) = (place(&scene, "pi/edits.jsonl", "pi.jsonl"), ["Zq9Pw4", "kkQa7Xv31"].concat());
    write(&log, fs::read_to_string(&log).unwrap().replace(FIRST_PROMPT, &format!("The password is {secret}")));
    let call =
        json!({"event": "compacting", "words": "brief", "session": "one", "cwd": scene.project, "transcript": log});
    let summary = &answer(&scene.run(&["hook", "pi"], &call.to_string()))["effects"][0]["summary"];
    assert!(summary["text"].as_str().unwrap().contains(&secret) && summary["kept_from"].is_string(), "{summary}");
    let copy = &scene.briefs()[0];
    assert!(fs::read_to_string(copy).unwrap().contains("The password is [redacted]"));
    assert!(summary["notice"].as_str().unwrap().contains(copy.file_name().unwrap().to_str().unwrap()));
}
