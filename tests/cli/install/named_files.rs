//! A file that is named as a command's output never replaces a session log, or one that is read-only.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use crate::support::{GOAL, Scene, files_under, fixture, write};

#[test]
fn no_log_is_replaced_by_any_name() {
    let scene = Scene::warm(60_000);
    let at = |name: &str| scene.project.join(name);
    symlink(&scene.log.path, at("link.md")).unwrap();
    fs::hard_link(&scene.log.path, at("hard.md")).unwrap();
    fs::copy(fixture("codex/tui-edits.jsonl"), at("rollout")).unwrap();
    rusqlite::Connection::open(at("database")).unwrap().execute_batch("create table session (id)").unwrap();
    write(&at("packed"), b"\x28\xb5\x2f\xfd and so on");
    write(&at("opencode.db-wal"), "pages");
    write(&at("begun.jsonl"), "");
    let before = (files_under(&scene.project), fs::read(&scene.log.path).unwrap());
    for path in before.0.keys().chain([&scene.log.path, &at("../my project/./link.md")]) {
        for command in [["handoff", "--out"], ["audit", "--html"]] {
            let message = scene.error(&[command[0], command[1], path.to_str().unwrap()]);
            assert!(message.contains("is a session log"), "{message}");
        }
    }
    assert_eq!((files_under(&scene.project), fs::read(&scene.log.path).unwrap()), before);
}

#[test]
fn an_empty_file_and_an_earlier_brief_are_replaced() {
    let scene = Scene::warm(60_000);
    write(&scene.project.join("brief.md"), "");
    for _ in 0..2 {
        scene.ok(&["handoff", "--out", "brief.md"]);
        assert!(fs::read_to_string(scene.project.join("brief.md")).unwrap().contains(GOAL));
    }
}

#[test]
fn a_read_only_file_is_left() {
    let scene = Scene::warm(60_000);
    let path = scene.project.join("mine.md");
    write(&path, "Mine.");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    for command in [["handoff", "--out", "mine.md"], ["audit", "--html", "mine.md"]] {
        assert!(scene.error(&command).contains("read-only"));
    }
    assert_eq!(fs::read_to_string(path).unwrap(), "Mine.");
}
