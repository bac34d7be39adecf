//! Whatever goes wrong, the prompt goes through and nothing that was stored is lost.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use fs2::FileExt;
use serde_json::{Value, json};

use crate::support::{GOAL, HOUR, REWARM, Scene, answer, feed, files_under, write};

const HOOK: [&str; 2] = ["hook", "claude-code"];

fn last_error(scene: &Scene) -> String {
    String::from_utf8(scene.run(&["doctor"], "").stdout).unwrap().split("Last hook error").nth(1).unwrap().to_owned()
}

/// rewarm under a limit that the shell sets.
fn limited(scene: &Scene, limit: &str, args: &[&str], input: &str) -> std::process::Output {
    feed(scene.command("sh").args(["-c", &format!("{limit}; exec \"$0\" \"$@\""), REWARM]).args(args), input)
}

#[test]
fn bad_input_or_arguments_exit_0() {
    let scene = Scene::cold(250_000);
    let deep = format!("{{\"extra\":{}", "[".repeat(1_000_000));
    for input in ["", "{", "[]", "null", "{\"prompt\": 7}", "{\"event\": \"unheard-of\"}", &deep] {
        assert_eq!(scene.hook_with(input), Value::Null);
    }
    for args in [&["hook"][..], &["hook", "emacs"], &["hook", "--new-flag"]] {
        assert_eq!(answer(&scene.run(args, &scene.prompt_event("Go."))), Value::Null);
    }
    let rough = format!("\u{feff}{}\r\n", scene.prompt_event("HALF").replace("HALF", "\\ud83d"));
    assert_eq!(scene.hook_with(&rough)["decision"], "block");
}

#[test]
fn input_that_never_closes_is_answered_or_given_up_on() {
    let scene = Scene::cold(250_000);
    let event = scene.prompt_event("Go.");
    for (input, decision) in [(&event[..20], Value::Null), (&event, json!("block"))] {
        let mut child = scene.command(REWARM).args(HOOK).spawn().unwrap();
        let mut still_open = child.stdin.take().unwrap();
        still_open.write_all(input.as_bytes()).unwrap();
        assert_eq!(answer(&child.wait_with_output().unwrap())["decision"], decision);
    }
    assert!(last_error(&scene).contains("gave up"));
}

#[test]
fn of_32_hooks_at_once_one_holds_and_one_loads_the_brief() {
    let scene = Scene::cold(250_000);
    let at_once = |event: &(dyn Fn() -> String + Sync)| {
        thread::scope(|scope| {
            let hooks: Vec<_> = (0..32).map(|_| scope.spawn(|| scene.hook_with(&event()))).collect();
            hooks.into_iter().map(|hook| hook.join().unwrap()).filter(|answer| !answer.is_null()).count()
        })
    };
    assert_eq!(at_once(&|| scene.prompt_event("Go.")), 1);
    scene.slash("handoff", "");
    assert_eq!(at_once(&|| scene.event("SessionStart", json!({"source": "clear"}))), 1);
    assert!(scene.briefs().iter().all(|brief| fs::read_to_string(brief).unwrap().contains(GOAL)));
}

/// Runs a hold, `handoff`, `pause` and `install` with `fault` on their first, second, … call of each kind.
fn at_each_write(fault: &str) {
    let commands: [&[&str]; 4] =
        [&HOOK, &["handoff", "--focus", "refunds"], &["pause", "1s"], &["install", "claude-code"]];
    for (args, call) in commands.iter().flat_map(|args| [(args, "write"), (args, "/^rename")]) {
        for nth in 1.. {
            let mut scene = Scene::cold(250_000);
            let (settings, trace) = (scene.home.join(".claude/settings.json"), scene.home.join("trace"));
            write(&settings, "{\"model\": \"opus\"}");
            let asked = scene.ok(&["handoff"]);
            let kept = fs::read(asked.trim()).unwrap();
            let mut strace = scene.command("strace");
            strace.arg("-o").arg(&trace).arg(format!("-einject={call}:{fault}:when={nth}")).arg(REWARM).args(*args);
            let held = !feed(&mut strace, scene.prompt_event("Go.")).stdout.is_empty() && args[0] == "hook";
            let trace = fs::read_to_string(trace).unwrap();
            if !trace.contains("INJECTED") && !trace.contains("killed by") {
                assert!(nth > 1, "{args:?} made no such call");
                break;
            }
            let stored =
                files_under(&scene.home).into_iter().filter(|(path, _)| path.extension() == Some("json".as_ref()));
            for (path, bytes) in stored {
                assert!(serde_json::from_slice::<Value>(&bytes).is_ok(), "{args:?}, {call} {nth}: {path:?}");
            }
            assert_eq!(fs::read(asked.trim()).unwrap(), kept);
            assert!(fs::read_to_string(settings).unwrap().contains("opus"));
            scene.log.wait(HOUR);
            let holds = [held, scene.holds(), scene.holds()];
            assert!(holds.iter().filter(|held| **held).count() <= 1, "{args:?}, {call} {nth}");
            scene.ok(&["install", "claude-code"]);
            scene.ok(&["doctor"]);
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_kill_in_the_middle_of_any_write_loses_nothing() {
    at_each_write("signal=KILL");
}

#[test]
#[ignore = "needs strace"]
fn a_disk_that_fills_at_any_write_loses_nothing() {
    at_each_write("error=ENOSPC");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_read_only_disk_holds_no_prompt() {
    let scene = Scene::cold(250_000);
    let read_only = |args: &[&str]| {
        feed(
            scene.command("bwrap").args(["--ro-bind", "/", "/", "--dev", "/dev", REWARM]).args(args),
            scene.prompt_event("Go."),
        )
    };
    assert_eq!(answer(&read_only(&HOOK)), Value::Null);
    assert!(String::from_utf8_lossy(&read_only(&["handoff"]).stderr).contains("Read-only file system"));
    assert!(read_only(&["advise"]).status.success() && scene.holds());
}

#[test]
fn a_full_disk_holds_no_prompt_and_keeps_the_last_brief() {
    let scene = Scene::cold(250_000);
    scene.hook("SessionEnd", json!({}));
    let before = files_under(&scene.data());
    assert_eq!(answer(&limited(&scene, "trap '' XFSZ; ulimit -f 0", &HOOK, &scene.prompt_event("Go."))), Value::Null);
    assert!(before.len() == 1 && files_under(&scene.data()) == before);
}

#[test]
fn damaged_state_holds_once_more_at_most() {
    let damages: [&dyn Fn(&Path); 3] =
        [&|path| write(path, b"{\"format\":1,\"hold\":\xff"), &|path| write(path, ""), &|path| {
            fs::remove_file(path).and_then(|()| fs::create_dir(path)).unwrap()
        }];
    for damage in damages {
        let scene = Scene::cold(250_000);
        assert!(scene.holds());
        files_under(&scene.state()).keys().for_each(|path| damage(path));
        _ = scene.holds();
        assert!(!scene.holds() && !scene.holds());
    }
}

#[test]
fn every_stored_file_has_a_format_and_a_newer_one_is_left_untouched() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    scene.hook("SessionEnd", json!({}));
    scene.hook_with("not JSON");
    scene.ok(&["pause", "1s"]);
    scene.ok(&["install", "claude-code"]);
    let stored = |scene: &Scene| {
        let mut files: Vec<_> = [scene.state(), scene.data()].iter().flat_map(|folder| files_under(folder)).collect();
        files.retain(|(path, _)| !path.ends_with("lock"));
        files
    };
    assert_eq!(stored(&scene).len(), 7);
    for (path, bytes) in stored(&scene) {
        let text = String::from_utf8(bytes).unwrap();
        assert!(text.lines().next().unwrap().contains("\"format\":1"), "{path:?}");
        write(&path, text.replace("\"format\":1", "\"format\":2"));
    }
    let newer = stored(&scene);
    scene.log.turn("More.", 400_000).wait(30 * HOUR);
    assert!(!scene.holds());
    scene.hook("PreCompact", json!({}));
    assert_eq!(scene.clear(), None);
    assert!(scene.error(&["pause"]).contains("newer rewarm"));
    assert_eq!(stored(&scene), newer);
}

#[test]
fn a_lock_that_is_never_released_holds_no_prompt() {
    let scene = Scene::cold(250_000);
    write(&scene.state().join("lock"), "");
    let lock = File::open(scene.state().join("lock")).unwrap();
    lock.lock_exclusive().unwrap();
    assert!(!scene.holds() && scene.error(&["pause"]).contains("locked"));
    FileExt::unlock(&lock).unwrap();
    assert!(scene.holds());
}

#[test]
fn a_transcript_that_is_growing_is_read_as_far_as_it_goes() {
    let scene = Scene::cold(250_000);
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let pieces = ["{\"type\":\"mode\",", "\"mode\":\"nor", "mal\"}\n"].iter().cycle().take(30_000);
            pieces.take_while(|_| !done.load(Ordering::Relaxed)).for_each(|piece| scene.log.append(piece));
        });
        let sizes: Vec<_> = (0..10).map(|_| scene.json(&["advise"])["context_tokens"].clone()).collect();
        done.store(true, Ordering::Relaxed);
        assert_eq!(sizes, vec![json!(250_000); 10]);
    });
}

#[test]
fn a_transcript_that_is_no_regular_file_is_refused() {
    let mut scene = Scene::empty();
    assert!(feed(scene.command("mkfifo").arg("pipe"), "").status.success());
    for path in [scene.project.join("pipe"), scene.project.clone(), "/dev/zero".into()] {
        assert!(scene.error(&["advise", "--transcript", path.to_str().unwrap()]).contains("not a regular file"));
        scene.log.path = path;
        assert!(!scene.holds());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_the_limits_is_refused_under_a_cap_on_memory_and_time() {
    let (scene, cap) = (Scene::cold(250_000), "ulimit -v 900000; ulimit -t 20");
    assert_eq!(answer(&limited(&scene, cap, &HOOK, &scene.prompt_event(&"word ".repeat(7 << 20)))), Value::Null);
    assert!(last_error(&scene).contains("is over 32 MiB"), "{}", last_error(&scene));
    File::options().write(true).open(&scene.log.path).unwrap().set_len(4 << 30).unwrap();
    for command in ["advise", "handoff"] {
        let output = limited(&scene, cap, &[command, "--transcript", scene.log.path.to_str().unwrap()], "");
        assert!(String::from_utf8_lossy(&output.stderr).contains("line of over 128 MiB"), "{output:?}");
    }
}

#[test]
fn a_slow_or_missing_git_only_leaves_its_part_out() {
    for git in [None, Some("#!/bin/sh\nexec /bin/sleep 60\n")] {
        let mut scene = Scene::cold(250_000);
        fs::create_dir(scene.project.join(".git")).unwrap();
        let folder = scene.home.join("bin");
        if let Some(script) = git {
            write(&folder.join("git"), script);
            fs::set_permissions(folder.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
        }
        assert!(scene.set("PATH", folder.to_str().unwrap()).holds());
        assert!(scene.clear().unwrap().contains(GOAL));
    }
}

#[test]
fn a_clock_that_jumps_traps_nobody() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    for now in ["1970-01-01T00:00:00Z", "2027-01-04T10:00:00Z", "9999-01-01T00:00:00Z", "2027-01-04T11:00:00Z"] {
        _ = scene.set("REWARM_NOW", now).holds();
        assert!(!scene.holds(), "{now}");
        scene.ok(&["advise"]);
    }
}

#[test]
fn ids_from_a_payload_never_lead_outside() {
    let mut scene = Scene::empty();
    scene.log.id = "../../../../escaped".to_owned();
    scene.log.turn(GOAL, 33_000).turn("More.", 250_000).wait(2 * HOUR);
    let before = files_under(scene.home.parent().unwrap());
    assert!(scene.set("CLAUDE_PID", "../../../terminal").holds());
    let new: Vec<_> =
        files_under(scene.home.parent().unwrap()).into_keys().filter(|path| !before.contains_key(path)).collect();
    assert!(
        new.len() >= 4 && new.iter().all(|path| path.starts_with(scene.state()) || path.starts_with(scene.data())),
        "{new:?}"
    );
}

#[test]
fn state_logs_and_automatic_briefs_do_not_pile_up() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    let asked = scene.ok(&["handoff"]);
    let old: Vec<_> = [scene.state().join("sessions"), scene.data().join("briefs")]
        .iter()
        .flat_map(|it| files_under(it).into_keys())
        .collect();
    for path in &old {
        File::open(path).unwrap().set_modified(std::time::SystemTime::now() - 24 * 40 * HOUR).unwrap();
    }
    scene.switch_to("later");
    scene.log.turn(GOAL, 33_000).turn("More.", 250_000).wait(2 * HOUR);
    assert!(scene.holds());
    assert_eq!(old.iter().filter(|path| path.exists()).collect::<Vec<_>>(), [Path::new(asked.trim())]);

    (0..25).for_each(|_| _ = scene.hook_with("not JSON"));
    assert_eq!(fs::read_to_string(scene.state().join("errors.json")).unwrap().matches("is not JSON").count(), 20);
}
