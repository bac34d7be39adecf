//! `install`, `uninstall` and `doctor` for Claude Code, and the marketplace's launcher.

mod codex;
mod entries;
mod named_files;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};

use serde_json::{Value, json};

use crate::support::{REWARM, Scene, answer, feed, files_under, fixture, write};

fn settings(scene: &Scene) -> PathBuf {
    scene.home.join(".claude/settings.json")
}

#[test]
fn uninstall_gives_back_settings_as_they_were_saved() {
    let saved = [
        None,
        Some(""),
        Some("{}"),
        Some("{\"z\":1,\"hooks\":{\"Stop\":[{\"hooks\":[{\"command\":\"mine\"}]}]},\"a\":1.50}"),
        Some("\u{feff}{\r\n\t// Mine\r\n\t\"z\": \"é\", /* kept */\r\n\t\"a\": 2\r\n}\r\n"),
    ];
    for text in saved {
        let scene = Scene::warm(60_000);
        text.inspect(|text| write(&settings(&scene), text));
        let before = files_under(&scene.home.join(".claude"));
        scene.ok(&["install"]);
        let installed = files_under(&scene.home.join(".claude"));
        let edited = fs::read_to_string(settings(&scene)).unwrap();
        let mut letters = edited.chars();
        assert!(
            edited.contains("statusline") && text.unwrap_or("").chars().all(|old| letters.any(|new| new == old)),
            "{edited}"
        );
        assert!(!edited.contains('\r') || !edited.replace("\r\n", "").contains('\n'));
        assert!(scene.ok(&["doctor"]).contains("Claude Code: connected"));
        scene.ok(&["install"]);
        assert_eq!(files_under(&scene.home.join(".claude")), installed);
        scene.ok(&["uninstall"]);
        assert_eq!(files_under(&scene.home.join(".claude")), before);
        assert!(!scene.home.join(".claude/skills").exists());
    }
}

#[test]
fn a_declined_status_line_stays_off_until_it_is_asked_for() {
    let scene = Scene::warm(60_000);
    scene.ok(&["install", "--no-statusline"]);
    assert!(scene.ok(&["install"]).contains("--statusline") && !settings(&scene).exists());
    scene.ok(&["install", "--statusline"]);
    assert!(fs::read_to_string(settings(&scene)).unwrap().contains("statusline"));
    scene.ok(&["uninstall"]);
    assert!(!settings(&scene).exists());
}

#[test]
fn later_changes_a_link_and_its_targets_mode_survive() {
    let scene = Scene::warm(60_000);
    let target = scene.home.join("dotfiles/claude.json");
    write(&target, "{\"model\": \"opus\"}");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfiles/claude.json", settings(&scene)).unwrap();
    assert!(scene.ok(&["install"]).contains("the old settings are in"));
    write(&target, fs::read_to_string(&target).unwrap().replace("opus", "sonnet"));
    scene.ok(&["uninstall"]);
    assert!(settings(&scene).is_symlink());
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(&target).unwrap()).unwrap(), json!({"model": "sonnet"}));
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn settings_that_cannot_be_parsed_are_left_alone_with_the_reason() {
    let deep = "[".repeat(100_000);
    let unparsable: [(&[u8], &str); 5] = [
        (b"{\n  \"a\": 1,\n}", "line 2"),
        (b"{\"a\": ", "not valid JSON"),
        (b"[]", "no JSON object"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (deep.as_bytes(), "not valid JSON"),
    ];
    for (bytes, wanted) in unparsable {
        let scene = Scene::warm(60_000);
        write(&settings(&scene), bytes);
        let before = files_under(&scene.home.join(".claude"));
        let message = scene.error(&["install"]);
        assert!(message.contains("settings.json") && message.contains(wanted), "{message}");
        assert_eq!(files_under(&scene.home.join(".claude")), before);
    }
}

#[test]
fn the_persons_own_status_line_and_skills_stay() {
    let scene = Scene::warm(60_000);
    write(&settings(&scene), r#"{"statusLine": {"type": "command", "command": "echo $(rewarm statusline)"}}"#);
    write(&scene.home.join(".claude/skills/advise/SKILL.md"), "Mine.");
    let before = files_under(&scene.home.join(".claude"));
    assert!(scene.ok(&["install"]).contains("your status line is kept"));
    scene.ok(&["uninstall"]);
    assert_eq!(files_under(&scene.home.join(".claude")), before);
    write(&scene.home.join(".claude/skills/rewarm/SKILL.md"), "Mine too.");
    assert!(scene.error(&["install"]).contains("is not rewarm's"));
}

#[test]
fn a_status_line_that_was_removed_stays_off_until_it_is_asked_for() {
    for without in ["{}", r#"{"statusLine": null}"#] {
        let scene = Scene::empty();
        assert!(scene.ok(&["install", "claude-code"]).contains("status line set"));
        assert!(scene.ok(&["install"]).contains("settings.json already"));
        write(&settings(&scene), without);
        for command in ["install", "uninstall", "install"] {
            assert_eq!(scene.ok(&[command]).contains("install --statusline"), command == "install");
            assert_eq!(fs::read_to_string(settings(&scene)).unwrap(), without);
        }
        scene.ok(&["install", "--statusline"]);
        assert!(scene.ok(&["doctor"]).contains("status line: rewarm's"));
    }
}

#[test]
fn a_status_line_that_came_with_dotfiles_stays_off_too() {
    let scene = Scene::empty();
    scene.ok(&["install", "claude-code"]);
    fs::remove_file(receipt(&scene)).unwrap();
    assert!(scene.ok(&["install"]).contains("settings.json already"));
    write(&settings(&scene), "{}");
    assert!(scene.ok(&["install"]).contains("install --statusline"));
}

/// Where the receipt for Claude Code's settings is kept.
fn receipt(scene: &Scene) -> PathBuf {
    let digest = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(settings(scene).as_os_str().as_encoded_bytes()));
    scene.data().join(format!("backups/{}-settings.json.receipt", &digest[..8]))
}

#[test]
fn a_status_line_that_the_first_release_set_stays_off_too() {
    let scene = Scene::empty();
    write(&receipt(&scene), fs::read(fixture("format-1/data/backups/ea55c2f5-settings.json.receipt")).unwrap());
    write(&settings(&scene), r#"{"model": "opus"}"#);
    scene.ok(&["install"]);
    assert_eq!(fs::read_to_string(settings(&scene)).unwrap(), r#"{"model": "opus"}"#);
}

#[test]
fn a_receipt_that_cannot_be_read_is_kept() {
    for text in [r#"{"format":1,"before":"{\"mine"#, r#"{"format":2,"before":null,"digest_after":""}"#] {
        let scene = Scene::empty();
        write(&receipt(&scene), text);
        write(&settings(&scene), r#"{"model": "opus"}"#);
        assert!(scene.ok(&["install", "--statusline"]).contains("status line set"));
        assert!(scene.ok(&["uninstall"]).contains("removed the status line"));
        assert!(!fs::read_to_string(settings(&scene)).unwrap().contains("statusLine"));
        assert_eq!(fs::read_to_string(receipt(&scene)).unwrap(), text);
    }
}

#[test]
fn what_is_left_is_named() {
    let scene = Scene::empty();
    write(&settings(&scene), r#"{"disableAllHooks": true}"#);
    assert!(scene.ok(&["install"]).contains("but disableAllHooks is set"));
    write(&scene.home.join(".claude/skills/rewarm/notes.md"), "Mine.");
    assert!(scene.ok(&["uninstall"]).contains("the rest of that folder is left"));
    let again = scene.ok(&["uninstall"]);
    assert!(again.contains("is left") && !again.contains("removed"), "{again}");

    scene.ok(&["install", "codex"]);
    fs::set_permissions(scene.home.join(".codex/hooks.json"), fs::Permissions::from_mode(0o444)).unwrap();
    let output = scene.run(&["uninstall", "codex"], "");
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success() && said.contains("still connected") && !said.contains("removed"), "{said}");
}

#[test]
fn a_binary_in_an_awkward_folder_is_called_and_its_loss_is_found() {
    let mut scene = Scene::warm(60_000);
    let config = scene.home.join("other config");
    scene.set("CLAUDE_CONFIG_DIR", config.to_str().unwrap());
    let binary = scene.home.join(r#"my "tools" $HOME\it's/rewarm"#);
    fs::create_dir(binary.parent().unwrap()).unwrap();
    assert!(feed(scene.command("cp").arg(REWARM).arg(&binary), "").status.success());
    assert!(feed(scene.command(&binary).args(["install", "claude-code"]), "").status.success());
    let read = |name: &str| serde_json::from_slice::<Value>(&fs::read(config.join(name)).unwrap()).unwrap();
    assert_eq!(read("skills/rewarm/hooks/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"], json!(binary));
    let command = read("settings.json")["statusLine"]["command"].as_str().unwrap().to_owned();
    assert_eq!(feed(scene.command("sh").args(["-c", &command]), "{}").stdout, b"new session\n");

    fs::remove_file(&binary).unwrap();
    assert!(scene.error(&["doctor"]).contains("which is gone; run `rewarm install claude-code`"));
    scene.ok(&["install"]);
    scene.ok(&["doctor"]);
    scene.ok(&["uninstall"]);
    assert!(files_under(&config).is_empty());
}

#[test]
fn doctor_shows_what_is_never_held_and_the_last_hook_error() {
    let scene = Scene::warm(60_000);
    scene.ok(&["install"]);
    scene.hook_with("not JSON");
    let said = scene.ok(&["doctor"]);
    assert!(said.contains("never held: headless") && said.contains("is not JSON"), "{said}");
}

#[test]
fn the_launcher_asks_once_for_a_missing_binary_and_finds_one_off_path() {
    let scene = Scene::cold(250_000);
    let launcher = concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/claude-code/launch.sh");
    let launch = || answer(&feed(scene.command(launcher).args(["hook", "claude-code"]), scene.prompt_event("Go.")));
    // The launcher would find a rewarm that is installed for the whole machine.
    if ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"]
        .iter()
        .all(|folder| !PathBuf::from(folder).join("rewarm").exists())
    {
        assert!(launch()["systemMessage"].as_str().unwrap().contains("install.sh"));
        assert_eq!(launch(), Value::Null);
    }
    fs::create_dir_all(scene.home.join(".local/bin")).unwrap();
    symlink(REWARM, scene.home.join(".local/bin/rewarm")).unwrap();
    assert_eq!(launch()["decision"], "block");
}

#[test]
fn read_only_settings_cost_only_the_status_line_and_a_disabled_plugin_is_a_problem() {
    let scene = Scene::warm(60_000);
    write(&settings(&scene), r#"{"statusLine": null, "enabledPlugins": {"rewarm@skills-dir": false}}"#);
    fs::set_permissions(settings(&scene), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(scene.ok(&["install"]).contains("is read-only"));
    assert!(scene.error(&["doctor"]).contains("claude plugin enable"));
    fs::set_permissions(settings(&scene), fs::Permissions::from_mode(0o644)).unwrap();
    assert!(scene.ok(&["install"]).contains("status line set"));
}
