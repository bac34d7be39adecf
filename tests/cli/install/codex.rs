//! Codex's hooks go where the person keeps theirs, and what Codex has trusted is told apart from what has changed.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use serde_json::json;

use crate::support::{REWARM, Scene, write};

const MINE: &str = "# Mine\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command' # kept\ncommand = 'true'\n";

fn files(scene: &Scene) -> [PathBuf; 2] {
    ["config.toml", "hooks.json"].map(|name| scene.home.join(".codex").join(name))
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

/// How many of rewarm's handlers config.toml and hooks.json hold.
fn counts(scene: &Scene) -> [usize; 2] {
    files(scene).map(|file| text(&file).matches("hook codex").count())
}

#[test]
fn config_toml_is_edited_in_place_in_each_of_its_forms() {
    let between_others = format!("model = 'm'\n\n{MINE}\n# About the UI\n[tui]\nanimations = false\n\n# The end\n");
    for saved in [
        MINE,
        &between_others,
        &format!("\u{feff}{}", between_others.replace('\n', "\r\n")),
        "[hooks]\n# Mine\nStop = [{ hooks = [{ type = 'command', command = 'true' }] }] # kept\n",
        "hooks.Stop = [{ hooks = [{ type = 'command', command = 'true' }] }]\nmodel = 'm'\n",
        "hooks = { Stop = [{ hooks = [{ type = 'command', command = 'true' }] }] }\n",
    ] {
        for added in ["", "[added]"] {
            let scene = Scene::empty();
            let [config, json] = files(&scene);
            write(&config, saved);
            scene.ok(&["install"]);
            let edited = text(&config);
            let mut letters = edited.chars();
            assert!(saved.chars().all(|old| letters.any(|new| new == old)) && !json.exists(), "{edited}");
            assert!(!saved.contains('\r') || !edited.replace("\r\n", "").contains('\n'));
            let hooks = &edited.parse::<toml::Table>().unwrap()["hooks"];
            assert_eq!(hooks["Stop"][0]["hooks"][0]["command"].as_str(), Some("true"));
            assert_eq!(hooks["SessionStart"][0]["hooks"][0]["additionalContextLimit"].as_integer(), Some(0));
            assert_eq!(counts(&scene), [5, 0]);
            assert!(scene.ok(&["doctor"]).contains("hooks in ~/.codex/config.toml"));
            assert!(scene.ok(&["install"]).contains("config.toml already"));

            // After a change the saved bytes cannot come back, so each handler is taken out.
            write(&config, edited + added);
            scene.ok(&["uninstall"]);
            let bare = |text: &str| text.replace([' ', '\r', '\n'], "");
            assert_eq!(bare(&text(&config)), bare(saved) + added);
            assert!(!added.is_empty() || text(&config) == saved);
        }
    }
}

#[test]
fn a_comment_above_one_of_rewarms_handlers_outlives_it() {
    let scene = Scene::empty();
    let [config, _] = files(&scene);
    write(&config, MINE);
    scene.ok(&["install"]);
    write(&config, text(&config).replace("command = 'true'\n", "command = 'true'\n# timeout = 5\n"));
    scene.ok(&["uninstall"]);
    assert_eq!(text(&config).trim_end(), format!("{MINE}# timeout = 5"));
}

#[test]
fn the_hooks_follow_the_persons_from_one_file_to_the_other() {
    let scene = Scene::empty();
    let [config, json] = files(&scene);
    write(&config, "[hooks.state.old]\ntrusted_hash = 'x'\n");
    scene.ok(&["install"]);
    assert_eq!(counts(&scene), [0, 5]);

    write(&config, MINE);
    assert!(scene.error(&["doctor"]).contains("belong in ~/.codex/config.toml"));
    assert!(scene.ok(&["install"]).contains("removed the hooks from ~/.codex/hooks.json"));
    assert!(counts(&scene) == [5, 0] && !json.exists());

    write(&config, text(&config).replace(MINE, ""));
    write(&json, json!({"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}).to_string());
    scene.ok(&["install"]);
    assert_eq!(counts(&scene), [0, 5]);
    scene.ok(&["doctor"]);
}

#[test]
fn the_persons_changes_to_a_handler_move_with_it() {
    let scene = Scene::empty();
    let [config, json] = files(&scene);
    let read_json = || serde_json::from_str::<serde_json::Value>(&text(&json)).unwrap();
    scene.ok(&["install", "codex"]);
    let mut changed = read_json();
    changed["hooks"]["SessionStart"][0]["matcher"] = json!("clear|resume");
    let handler = &mut changed["hooks"]["UserPromptSubmit"][0]["hooks"][0];
    handler["command"] = json!(format!("REWARM=off {}", handler["command"].as_str().unwrap()));
    (handler["timeout"], handler["additionalContextLimit"]) = (json!(10), json!(4_000));
    write(&json, changed.to_string().replace("\"timeout\"", "\"statusMessage\":null,\"timeout\""));

    write(&config, MINE);
    scene.ok(&["install"]);
    assert_eq!(counts(&scene), [5, 0]);
    write(&config, text(&config).replace(MINE, ""));
    write(&json, json!({"hooks": {"PreToolUse": [{"hooks": [{"command": "true"}]}]}}).to_string());
    scene.ok(&["install"]);
    changed["hooks"]["PreToolUse"] = json!([{"hooks": [{"command": "true"}]}]);
    assert_eq!((counts(&scene), read_json()), ([0, 5], changed));
}

#[test]
fn uninstall_says_when_it_moves_a_trusted_hook_of_the_persons() {
    for later in ["", MINE] {
        let scene = Scene::empty();
        let [config, _] = files(&scene);
        write(&config, MINE);
        scene.ok(&["install"]);
        write(&config, text(&config) + later);
        assert_eq!(scene.ok(&["uninstall"]).contains("trust them again"), !later.is_empty());
    }
}

#[test]
fn a_config_that_cannot_be_edited_is_left_with_the_reason() {
    let scene = Scene::empty();
    let [config, _] = files(&scene);
    write(&config, format!("{MINE}oops\n"));
    assert!(scene.error(&["install"]).contains("on line 6"));
    write(&config, MINE);
    fs::set_permissions(&config, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(scene.ok(&["install"]).contains("Codex warns"));
    assert_eq!(counts(&scene), [0, 5]);
}

#[test]
fn a_hooks_json_that_codex_refuses_is_a_problem() {
    for refused in ["\u{feff}", "// Mine\n"] {
        let scene = Scene::empty();
        let [_, json] = files(&scene);
        write(&json, format!("{refused}{{\"hooks\": {{}}}}"));
        assert!(scene.ok(&["install"]).contains("but Codex runs no hook in ~/.codex/hooks.json"));
        assert!(scene.error(&["doctor"]).contains("Codex runs no hook"));
        write(&json, text(&json).replace(refused, ""));
        scene.ok(&["doctor"]);
    }
}

#[test]
fn an_upgrade_lifts_the_limit_drops_copies_and_says_that_trust_is_needed_again() {
    let scene = Scene::empty();
    let [config, json] = files(&scene);
    symlink(REWARM, scene.home.join("rewarm")).unwrap();
    let handler = |limit: u32| {
        json!({"hooks": [
            {"type": "command", "command": "~/rewarm hook codex", "timeout": 3, "additionalContextLimit": limit}
        ]})
    };
    let hooks = json!({"SessionStart": [handler(8_000), handler(8_000)], "UserPromptSubmit": [handler(20_000)]});
    write(&json, json!({"hooks": hooks}).to_string());
    write(&config, format!("[hooks.state.'{}:session_start:0:0']\ntrusted_hash = 'sha256:old'\n", json.display()));
    assert!(scene.error(&["doctor"]).contains("not this release's"));
    assert!(scene.ok(&["install"]).contains("trust them again"));
    let hooks = &serde_json::from_str::<serde_json::Value>(&text(&json)).unwrap()["hooks"];
    assert_eq!([&hooks["SessionStart"], &hooks["UserPromptSubmit"]], [&json!([handler(0)]), &json!([handler(20_000)])]);
}

#[test]
fn trust_is_read_as_codex_records_it() {
    // Codex 0.177.4 gave this hash for this handler.
    let hash = "sha256:a51d90c9071406d1532f39f8366c1c6e8c73668f2f152cf3df2236e492a7c003";
    for (limit, enabled, wanted) in [(0, true, "trusted in Codex"), (1, true, "again"), (0, false, "switched off")] {
        let scene = Scene::empty();
        let [config, _] = files(&scene);
        let handler = format!(
            "type = 'command', command = '/x/rewarm hook codex', timeout = 3, additionalContextLimit = {limit}"
        );
        let record =
            format!("'{}:session_start:0:0' = {{ trusted_hash = '{hash}', enabled = {enabled} }}", config.display());
        write(&config, format!("[hooks]\nSessionStart = [{{ hooks = [{{ {handler} }}] }}]\nstate.{record}\n"));
        let output = scene.run(&["doctor"], "");
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.contains(wanted) && said.contains("trusted in Codex") == (wanted == "trusted in Codex"), "{said}");
    }
}
