//! What the person stored, wrote or chose is never lost.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{GOAL, HOUR, Scene, context_of, feed, files_under, write};

const NOTE: &str = "The refunds table must not be migrated.";

fn picked_up(scene: &mut Scene) -> String {
    scene.switch_to(&format!("after-{}", scene.log.id));
    let said = scene.slash("pickup", "");
    context_of(&scene.hook_with(&scene.prompt_event("Where were we?"))).unwrap_or(said)
}

fn shell(scene: &Scene, script: &str) {
    let script = script.replace("git ", "git -c user.name=dev -c user.email=dev@example.com ");
    assert!(feed(scene.command("sh").args(["-c", &script]), "").status.success(), "{script}");
}

fn hold_another(scene: &mut Scene) {
    scene.switch_to("second");
    scene.log.turn(GOAL, 33_000).turn("More.", 250_000).wait(2 * HOUR);
    assert!(scene.holds());
}

#[test]
fn records_and_fields_that_cannot_be_read_stay_in_their_file() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    let path = scene.data().join("holds.json");
    let read = || serde_json::from_slice::<Value>(&fs::read(&path).unwrap()).unwrap();
    let mut stored = read();
    stored["holds"][0]["note"] = json!("mine");
    stored["holds"].as_array_mut().unwrap().push(json!({"chosen": "teleport"}));
    stored["extra"] = json!([1]);
    write(&path, format!("\u{feff}{stored:#}"));
    hold_another(&mut scene);
    let after = read();
    assert_eq!(after["holds"].as_array().unwrap()[..2], stored["holds"].as_array().unwrap()[..]);
    assert_eq!((&after["extra"], &after["holds"][2]["session"]), (&json!([1]), &json!("second")));
    assert_eq!(scene.json(&["audit"])["holds"]["shown"], 2);
}

#[test]
fn a_file_that_cannot_be_read_is_copied_before_it_is_replaced() {
    for damaged in [r#"{"format":1,"holds":[{"session":"cut"#, r#"{"format":1,"holds":"no list"}"#] {
        let scene = Scene::cold(250_000);
        write(&scene.data().join("holds.json"), damaged);
        assert!(scene.holds());
        assert!(files_under(&scene.data()).values().any(|bytes| bytes == damaged.as_bytes()), "{damaged}");
    }
}

#[test]
fn one_unreadable_field_of_a_terminals_state_spares_the_others() {
    let mut scene = Scene::warm(90_000);
    scene.slash("handoff", "");
    let path = scene.state().join("terminals/claude-code-100.json");
    write(&path, fs::read_to_string(&path).unwrap().replace(r#""for_prompt":null"#, r#""for_prompt":7"#));
    assert!(scene.clear().unwrap().contains(GOAL));
}

#[test]
fn what_the_person_asked_for_waits_over_a_weekend() {
    let mut scene = Scene::warm(90_000);
    scene.slash("handoff", "");
    scene.log.wait(63 * HOUR);
    assert!(scene.clear().unwrap().contains(GOAL));
    scene.slash("pickup", "");
    scene.log.wait(63 * HOUR);
    assert!(context_of(&scene.hook_with(&scene.prompt_event("Go."))).unwrap().contains(GOAL));
}

#[test]
fn a_clear_long_after_a_hold_says_how_to_get_the_brief() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    scene.log.wait(63 * HOUR);
    scene.switch_to("next");
    let answer = scene.hook("SessionStart", json!({"source": "clear"}));
    assert!(context_of(&answer).is_none() && answer["systemMessage"].as_str().unwrap().contains("/pickup"));
    assert!(picked_up(&mut scene).contains(GOAL));
}

#[test]
fn a_handoff_from_the_menu_happens_however_late_or_gives_the_prompt_back() {
    let mut scene = Scene::cold(250_000);
    let tell = |scene: &Scene, event| scene.tell_mod(event, json!({"text": "Go.", "choice": "handoff"}))[0].clone();
    assert_eq!(tell(&scene, "prompt")["do"], "ask");
    assert!(scene.briefs().is_empty(), "the hold waited for a brief");
    write(&scene.data().join("briefs"), "a file in the folder's place");
    assert_eq!(tell(&scene, "chose")["do"], "block");
    fs::remove_file(scene.data().join("briefs")).unwrap();
    scene.log.wait(63 * HOUR);
    assert!(tell(&scene, "chose")["context"].as_str().unwrap().contains(GOAL));
}

#[test]
fn a_compaction_from_the_menu_is_the_kind_that_was_offered_or_gives_the_prompt_back() {
    let after = |offered: &str, change: fn(&Scene)| {
        let scene = Scene::cold(250_000);
        write(&scene.config(), offered);
        assert_eq!(scene.tell_mod("prompt", json!({"text": "Go."}))[0]["do"], "ask");
        change(&scene);
        let effect = scene.tell_mod("chose", json!({"choice": "compact"}))[0].take();
        (effect["do"].clone(), effect["summary"].is_object())
    };
    assert_eq!(after("", |scene| fs::remove_file(&scene.log.path).unwrap()), (json!("block"), false));
    assert_eq!(after("", |scene| write(&scene.config(), "brief_size = '2M'")), (json!("compact"), true));
    assert_eq!(after("brief_size = '2M'", |scene| write(&scene.config(), "")), (json!("compact"), false));
}

#[test]
fn a_prompt_whose_brief_is_gone_is_given_back_once() {
    let mut scene = Scene::warm(90_000);
    scene.slash("handoff", "");
    fs::remove_file(&scene.briefs()[0]).unwrap();
    assert_eq!(scene.clear(), None);
    assert!(scene.submit("Go.").unwrap().contains("could not be"));
    assert_eq!(scene.submit("Go."), None);
}

#[test]
fn a_prompt_that_carries_on_from_the_menu_is_given_back_too_if_its_brief_is_gone() {
    let mut scene = Scene::warm(90_000);
    scene.slash("handoff", "");
    scene.switch_to("later");
    scene.log.turn("Something else.", 250_000).wait(2 * HOUR);
    scene.slash("pickup", "");
    scene.briefs().iter().for_each(|brief| fs::remove_file(brief).unwrap());
    let tell = |event| scene.tell_mod(event, json!({"text": "Go.", "choice": "continue"}));
    assert_eq!(tell("prompt")[0]["do"], "ask");
    assert!(tell("chose")[0]["text"].as_str().unwrap().contains("could not be"));
    assert_eq!(tell("prompt"), json!([]));
}

#[test]
fn pickup_brings_the_persons_notes_along_with_later_work() {
    let edits: [fn(String) -> String; 2] = [|brief| format!("{brief}\n{NOTE}\n"), |brief| format!("{NOTE}\n{brief}")];
    for edit in edits {
        let mut scene = Scene::warm(90_000);
        scene.slash("handoff", "");
        let path = &scene.briefs()[0];
        write(path, edit(fs::read_to_string(path).unwrap()));
        assert_eq!(scene.submit("Convert the third report."), None);
        scene.log.turn("Convert the third report.", 95_000);
        scene.hook("SessionEnd", json!({}));
        let brief = picked_up(&mut scene);
        assert!(brief.matches(NOTE).count() == 1 && brief.contains("third report"), "{brief}");
    }
}

/// The session's next summary, brief and reminder.
fn later_texts(scene: &mut Scene) -> [String; 3] {
    scene.log.turn("Convert one more report.", 250_000);
    let summary = scene.tell_mod("compacting", json!({"words": "brief"}))[0]["summary"]["text"].take();
    scene.hook("PreCompact", json!({}));
    let reminder = context_of(&scene.hook("SessionStart", json!({"source": "compact"}))).unwrap();
    [summary.as_str().unwrap().to_owned(), scene.ok(&["handoff", "--stdout"]), reminder]
}

fn edit(path: impl AsRef<Path>, change: impl FnOnce(String) -> String) {
    write(path.as_ref(), change(fs::read_to_string(&path).unwrap()));
}

#[test]
fn a_line_in_the_copy_of_a_compactions_brief_reaches_all_later_ones_once_and_redacted() {
    let mut scene = Scene::warm(250_000);
    later_texts(&mut scene);
    let added = format!("every later brief.\n{NOTE}\n```\nghp_{}\n```\n", "a1B2".repeat(9));
    edit(&scene.briefs()[0], |brief| brief.replace("every later brief.\n", &added));
    for more in ["Spare the zebra.\n", "Spare the okapi.\n"] {
        for text in later_texts(&mut scene) {
            assert!(text.contains(&format!("## Standing instructions\n> {NOTE}\n")), "{text}");
            assert_eq!([NOTE, "> ```", "a1B2"].map(|it| text.matches(it).count()), [1, 2, 0], "{text}");
        }
        edit(scene.ok(&["handoff"]).trim(), |brief| brief + more);
    }
    let brief = picked_up(&mut scene);
    assert_eq!([NOTE, "zebra", "okapi"].map(|it| brief.matches(it).count()), [1, 1, 1], "{brief}");
}

#[test]
fn a_line_that_is_taken_out_of_the_latest_brief_stays_out_until_it_is_written_again() {
    for is_inherited in [false, true] {
        let mut scene = Scene::warm(250_000);
        scene.slash("handoff", "");
        edit(&scene.briefs()[0], |brief| format!("{brief}{NOTE}\nSpare the zebra.\n"));
        if is_inherited {
            let brief = scene.clear().unwrap();
            scene.log.supplied(&brief);
        }
        later_texts(&mut scene);
        edit(scene.ok(&["handoff"]).trim(), |brief| brief.replace(&format!("> {NOTE}\n"), ""));
        for text in later_texts(&mut scene) {
            assert!(!text.contains(NOTE) && text.matches("zebra").count() == 1, "{text}");
        }
        edit(scene.ok(&["handoff"]).trim(), |brief| brief + NOTE);
        assert!(later_texts(&mut scene).iter().all(|text| text.matches(NOTE).count() == 1));
    }
}

#[test]
fn a_line_with_a_word_that_is_hidden_elsewhere_comes_once_and_can_be_taken_out() {
    let (mut scene, note) = (Scene::warm(250_000), "Connect with Vt8mQx2LrZk94Hwp as bob.\n");
    scene.log.turn("The db password is Vt8mQx2LrZk94Hwp", 250_000);
    edit(scene.ok(&["handoff"]).trim(), |brief| brief + note);
    scene.log.turn("Convert one more report.", 250_000);
    let latest = scene.ok(&["handoff"]);
    let brief = picked_up(&mut scene);
    assert_eq!(["Connect with", "password is [redacted]"].map(|it| brief.matches(it).count()), [1, 1], "{brief}");
    edit(latest.trim(), |brief| brief.replace(&format!("> {note}"), ""));
    assert!(!picked_up(&mut scene).contains("Connect with"));
}

#[test]
fn a_renamed_brief_gives_its_notes_to_its_own_session_alone() {
    for name in ["billing.md", "codex-plan.md", "billing.v2.md"] {
        let mut scene = Scene::warm(90_000);
        let path = Path::new(scene.ok(&["handoff"]).trim()).to_owned();
        edit(&path, |brief| brief + NOTE);
        fs::rename(&path, path.with_file_name(name)).unwrap();
        scene.log.turn("Convert the third report.", 95_000);
        let brief = picked_up(&mut scene);
        assert!(brief.contains(NOTE) && brief.contains("third report"), "{brief}");
        scene.log.turn("Something else.", 40_000);
        assert!(!scene.ok(&["handoff", "--stdout"]).contains(NOTE));
    }
}

#[test]
fn headless_runs_neither_come_first_nor_push_a_persons_brief_out() {
    let mut scene = Scene::warm(90_000);
    scene.hook("SessionEnd", json!({}));
    scene.switch_to("batch");
    scene.log.turn("Add a licence header to every file.", 40_000);
    scene.set("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").hook("SessionEnd", json!({}));
    let headless = scene.briefs().into_iter().find(|path| path.to_string_lossy().contains("batch")).unwrap();
    for number in 0..310 {
        fs::copy(&headless, headless.to_string_lossy().replace("-batch.", &format!("-batch{number}."))).unwrap();
    }
    scene.hook("SessionEnd", json!({}));
    assert_eq!(scene.briefs().len(), 302);
    assert!(picked_up(scene.set("CLAUDE_CODE_ENTRYPOINT", "cli")).contains(GOAL));
}

#[test]
fn a_brief_belongs_to_the_folder_where_its_session_began() {
    let mut scene = Scene::warm(90_000);
    shell(&scene, "git init -q web");
    scene.log.folder = scene.project.join("web");
    scene.log.turn("Run the front end's tests.", 91_000);
    scene.hook("SessionEnd", json!({}));
    assert!(picked_up(&mut scene).contains(GOAL));
}

#[test]
fn a_repository_at_the_home_folder_joins_no_projects() {
    for spelling in ["", "link"] {
        let mut scene = Scene::warm(90_000);
        shell(&scene, "git init -q .. && mkdir ../other && ln -s . ../link");
        let home = scene.home.join(spelling);
        scene.set("HOME", home.to_str().unwrap()).hook("SessionEnd", json!({}));
        let own = std::mem::replace(&mut scene.project, scene.home.join("other"));
        assert!(picked_up(&mut scene).contains("no earlier brief"));
        scene.project = own;
        assert!(picked_up(&mut scene).contains(GOAL));
    }
}

#[test]
fn the_brief_of_a_removed_worktree_is_found_in_its_repository() {
    for place in ["../beside", ".claude/worktrees/inside"] {
        let mut scene = Scene::empty();
        shell(&scene, &format!("git init -q && git commit -q --allow-empty -m Begin && git worktree add -q {place}"));
        let main = scene.project.clone();
        scene.project = main.join(place).canonicalize().unwrap();
        scene.switch_to("in-worktree");
        scene.log.turn(GOAL, 40_000);
        scene.hook("SessionEnd", json!({}));
        scene.project = main;
        assert!(picked_up(&mut scene).contains("no earlier brief"), "{place} still has its own work");
        shell(&scene, &format!("git worktree remove {place}"));
        assert!(picked_up(&mut scene).contains(GOAL), "{place}");
    }
}

#[test]
fn each_session_is_told_once_of_a_broken_config_and_still_gets_its_brief() {
    let mut scene = Scene::cold(250_000);
    scene.slash("handoff", "");
    write(&scene.config(), "units = \"tokens\"\n");
    assert!(scene.clear().unwrap().contains(GOAL));
    for _ in 0..2 {
        let told = [0, 1].map(|_| scene.hook_with(&scene.prompt_event("Go.")));
        assert!(told[0]["systemMessage"].as_str().unwrap().contains("config.toml") && told[1].is_null(), "{told:?}");
        scene.switch_to("another");
    }
}

#[test]
fn a_config_that_breaks_again_is_told_of_again() {
    let scene = Scene::warm(60_000);
    let is_told = || scene.hook_with(&scene.prompt_event("Go."))["systemMessage"].is_string();
    for (config, is_broken) in [("units = 'tokens'", true), ("", false), ("units = 'tokens'", true)] {
        write(&scene.config(), config);
        assert_eq!([is_told(), is_told()], [is_broken, false]);
    }
}

#[test]
fn a_worktree_that_its_own_session_removed_still_belongs_to_its_repository() {
    let mut scene = Scene::empty();
    shell(&scene, "git init -q && git commit -q --allow-empty -m Begin && git worktree add -q ../beside");
    let main = std::mem::replace(&mut scene.project, scene.home.join("beside"));
    scene.switch_to("in-worktree");
    scene.log.turn(GOAL, 40_000);
    (scene.project, scene.log.folder) = (main.clone(), main);
    shell(&scene, "git worktree remove ../beside");
    scene.log.turn("Merge it.", 41_000);
    scene.hook("SessionEnd", json!({}));
    assert!(picked_up(&mut scene).contains(GOAL));
}

#[test]
fn a_worktree_that_was_removed_under_its_session_still_belongs_to_its_repository() {
    for event in ["SessionStart", "Stop"] {
        let mut scene = Scene::empty();
        shell(&scene, "git init -q && git commit -q --allow-empty -m Begin && git worktree add -q ../beside");
        let main = std::mem::replace(&mut scene.project, scene.home.join("beside"));
        scene.switch_to("in-worktree");
        scene.log.turn(GOAL, 40_000);
        scene.hook(event, json!({"source": "startup"}));
        let end = scene.event("SessionEnd", json!({}));
        scene.project = main;
        shell(&scene, "git worktree remove ../beside");
        scene.hook_with(&end);
        assert!(picked_up(&mut scene).contains(GOAL), "{event}");
    }
}

#[test]
fn a_brief_is_found_after_the_folder_above_has_become_a_repository() {
    let mut scene = Scene::empty();
    scene.project = scene.project.join("api");
    fs::create_dir(&scene.project).unwrap();
    scene.switch_to("in-api");
    scene.log.turn(GOAL, 40_000);
    scene.hook("SessionEnd", json!({}));
    shell(&scene, "git init -q ..");
    assert!(picked_up(&mut scene).contains(GOAL));
}

#[test]
fn bare_repositories_side_by_side_share_no_briefs() {
    let mut scene = Scene::empty();
    let clone = "git clone -q --bare . ../$name.git && git -C ../$name.git worktree add -q ../$name";
    shell(
        &scene,
        &format!("git init -q && git commit -q --allow-empty -m Begin && for name in shop blog; do {clone}; done"),
    );
    scene.project = scene.home.join("shop");
    scene.switch_to("in-shop");
    scene.log.turn(GOAL, 40_000);
    scene.hook("SessionEnd", json!({}));
    fs::remove_dir_all(std::mem::replace(&mut scene.project, scene.home.join("blog"))).unwrap();
    assert!(picked_up(&mut scene).contains("no earlier brief"));
}

#[test]
fn a_tiny_session_does_not_hide_the_open_one_before_it() {
    let mut scene = Scene::warm(90_000);
    scene.switch_to("tiny");
    scene.log.prompt("hi").reply(20_000);
    assert!(picked_up(&mut scene).contains(GOAL));
}

#[test]
fn a_headless_turn_leaves_a_session_the_persons() {
    let mut scene = Scene::warm(90_000);
    scene.log.row("user", json!({"message": {"content": "Sum up."}, "entrypoint": "sdk-cli"})).reply(91_000);
    scene.set("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").hook("SessionEnd", json!({}));
    assert!(matches!(&scene.briefs()[..], [only] if !only.to_string_lossy().contains("unattended")));
}
