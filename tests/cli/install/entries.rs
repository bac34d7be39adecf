//! rewarm's entries are known by any spelling, and a person's own commands are not taken for them.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use crate::support::{REWARM, Scene, write};

/// The binary is on PATH as `rewarm`, and has another link called `rw`.
fn with_links() -> Scene {
    let mut scene = Scene::empty();
    let bin = scene.home.join("bin");
    fs::create_dir(&bin).unwrap();
    for name in ["rewarm", "rw"] {
        symlink(REWARM, bin.join(name)).unwrap();
    }
    scene.set("PATH", &format!("{}:/usr/bin:/bin", bin.display())).set("TOOLS", bin.to_str().unwrap());
    scene
}

fn read(scene: &Scene, file: &str) -> Value {
    serde_json::from_slice(&fs::read(scene.home.join(file)).unwrap_or(b"{}".into())).unwrap()
}

/// Installs over a status line and a Codex hook that `pattern` spells, with `%s` for the arguments.
/// Gives both commands and the number of Codex's groups for that event.
fn install_over(scene: &Scene, pattern: &str) -> ([Value; 2], usize) {
    let entry = |arguments| json!({"type": "command", "command": pattern.replace("%s", arguments)});
    write(&scene.home.join(".claude/settings.json"), json!({"statusLine": entry("statusline")}).to_string());
    let hooks = json!({"hooks": {"Stop": [{"hooks": [entry("hook codex")]}]}});
    write(&scene.home.join(".codex/hooks.json"), hooks.to_string());
    scene.ok(&["install"]);
    (commands(scene), read(scene, ".codex/hooks.json")["hooks"]["Stop"].as_array().unwrap().len())
}

fn commands(scene: &Scene) -> [Value; 2] {
    [
        read(scene, ".claude/settings.json")["statusLine"]["command"].clone(),
        read(scene, ".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["command"].clone(),
    ]
}

fn spelled(pattern: &str) -> [Value; 2] {
    ["statusline", "hook codex"].map(|arguments| json!(pattern.replace("%s", arguments)))
}

#[test]
fn a_spelling_that_runs_the_binary_is_kept_and_can_be_removed() {
    for pattern in [
        "~/bin/rewarm %s",
        "$HOME/bin/rewarm %s",
        r#""${HOME}/bin/rewarm"  %s"#,
        r#""$TOOLS"/rewarm %s"#,
        "rewarm %s",
        r#""$(command -v rewarm)" %s"#,
        "~/bin/../bin/rw %s",
        "env X=1 Y='a | b' ~/'bin/rewarm' %s",
    ] {
        let scene = with_links();
        assert_eq!(install_over(&scene, pattern), (spelled(pattern), 1));
        scene.ok(&["doctor"]);
        assert!(!scene.ok(&["uninstall"]).contains("left"), "{pattern}");
        assert_eq!([read(&scene, ".claude/settings.json"), read(&scene, ".codex/hooks.json")], [json!({}), json!({})]);
    }
}

#[test]
fn one_that_does_not_run_it_is_mended_where_it_stands() {
    for (prefix, program) in [
        ("", "/gone/rewarm"),
        ("", "/gone/rewarm-0.1.0"),
        ("", "/gone/rewarm-0.2.0-rc1"),
        ("", "'~/bin/rewarm'"),
        ("", r"C:\tools\Rewarm.EXE"),
        ("", r#""C:\Program Files (x86)\rewarm.exe""#),
        ("", "& 'C:/Jo O''Neil/rewarm.exe'"),
        ("X=1 ", "$HOME/gone/rewarm"),
    ] {
        let scene = with_links();
        let mended = spelled(&format!("{prefix}{}/bin/rewarm %s", scene.home.display()));
        assert_eq!(install_over(&scene, &format!("{prefix}{program} %s")), (mended, 1), "{program}");
    }
}

#[test]
fn a_script_or_a_pipeline_is_the_persons_and_is_named_as_left() {
    for pattern in [
        "~/bin/rewarm-wrapper.sh %s",
        "~/scripts/rewarm %s",
        "rewarm %s | cut -c 1-40",
        "tee ~/log|~/bin/rewarm %s",
        "~/bin/mine; ~/bin/rewarm %s",
        "~/bin/mine\n~/bin/rewarm %s",
        "sh -c 'rewarm %s'",
        "X=$(date) rewarm %s",
        "echo rewarm %s",
    ] {
        let scene = with_links();
        write(&scene.home.join("scripts/rewarm"), "#!/bin/sh\n");
        assert_eq!(install_over(&scene, pattern), (spelled(pattern), 2));
        let said = scene.ok(&["uninstall"]);
        assert_eq!(commands(&scene), spelled(pattern));
        assert!(said.matches("your own entry is left").count() == 2 && !said.contains("the status line"), "{said}");
    }
}

#[test]
fn opencodes_entry_is_known_by_any_spelling() {
    const USUAL: &str = "./plugins/rewarm/tui.js";
    for (entry, loads) in [
        (json!("HOME/my config/plugins/rewarm/tui.js"), true),
        (json!("file://HOME/my%20config/plugins/rewarm/tui.js"), true),
        (json!("../link/plugins/rewarm/tui.js"), true),
        (json!([USUAL, {"on": true}]), true),
        (json!("~/my config/plugins/rewarm/tui.js"), false),
        (json!(r".\plugins\rewarm\tui.js"), false),
        (json!("/another/home/plugins/rewarm/tui.js"), false),
    ] {
        let mut scene = Scene::empty();
        let folder = scene.home.join("my config");
        scene.set("OPENCODE_CONFIG_DIR", folder.to_str().unwrap());
        symlink(&folder, scene.home.join("link")).unwrap();
        let mine = "./plugins/rewarm-notes/tui.js";
        for (file, key) in [("tui.json", "plugin"), ("cli.json", "plugins")] {
            let text = json!({key: [mine, entry, entry]}).to_string();
            write(&folder.join(file), text.replace("HOME", scene.home.to_str().unwrap()));
        }
        let kept = if loads { read(&scene, "my config/tui.json")["plugin"][1].clone() } else { json!(USUAL) };
        scene.ok(&["install", "opencode"]);
        assert_eq!(read(&scene, "my config/tui.json"), json!({"plugin": [mine, kept]}));
        scene.ok(&["uninstall"]);
        assert_eq!(read(&scene, "my config/tui.json"), json!({"plugin": [mine]}));
        assert_eq!(read(&scene, "my config/cli.json"), json!({"plugins": [mine]}));
    }
}
