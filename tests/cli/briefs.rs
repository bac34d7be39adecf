//! When briefs are written, kept and loaded.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::support::{GOAL, HOUR, Scene, context_of, feed, write};

const RULE: &str = "Never push to main without asking.";

fn next_prompt_takes(scene: &Scene) -> Option<String> {
    context_of(&scene.hook_with(&scene.prompt_event("Where were we?")))
}

#[test]
fn the_clear_after_a_hold_loads_the_brief_once_and_in_that_terminal_only() {
    let mut scene = Scene::cold(250_000);
    assert!(scene.holds());
    assert_eq!(context_of(&scene.set("CLAUDE_PID", "200").hook("SessionStart", json!({"source": "clear"}))), None);
    assert!(scene.set("CLAUDE_PID", "100").clear().unwrap().contains(GOAL));
    assert_eq!(scene.clear(), None);
}

#[test]
fn no_brief_loads_once_the_person_has_carried_on_or_it_is_old() {
    let ways: [&dyn Fn(&mut Scene); 5] = [
        &|scene| assert!(!scene.holds()),
        &|scene| _ = scene.log.turn("Sent while the hook was off.", 251_000),
        &|scene| _ = scene.log.compact(),
        &|scene| _ = scene.hook("SessionStart", json!({"source": "startup"})),
        &|scene| _ = scene.log.wait(25 * HOUR),
    ];
    for (number, way) in ways.iter().enumerate() {
        let mut scene = Scene::cold(250_000);
        assert!(scene.holds());
        way(&mut scene);
        assert_eq!(scene.clear(), None, "way {number}");
    }
}

#[test]
fn automatic_briefs_replace_each_other_but_not_an_edited_or_asked_one() {
    let mut scene = Scene::warm(90_000);
    let asked = scene.ok(&["handoff", "--focus", "the refunds"]);
    scene.hook("PreCompact", json!({}));
    scene.log.turn("Third report.", 95_000);
    scene.hook("SessionEnd", json!({}));
    assert_eq!(scene.briefs().len(), 2);
    let automatic = scene.briefs().into_iter().find(|path| path.to_str() != Some(asked.trim())).unwrap();
    let edited = fs::read_to_string(&automatic).unwrap() + "My own line.\n";
    assert!(edited.contains("Third report."));
    write(&automatic, &edited);
    scene.hook("SessionEnd", json!({}));
    scene.ok(&["handoff", "--focus", "the invoices"]);
    let texts: Vec<_> = scene.briefs().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    assert_eq!(texts.len(), 4);
    assert!(texts.contains(&edited) && texts.iter().any(|text| text.contains("the refunds")));
    assert_eq!(scene.ok(&["handoff", "--list"]).matches(".md").count(), 4);
}

#[test]
fn a_brief_is_private_and_loads_as_the_person_saved_it() {
    let mut scene = Scene::warm(90_000);
    scene.slash("handoff", "");
    let path = &scene.briefs()[0];
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!path.starts_with(&scene.project));
    write(path, format!("\u{feff}{}My own line.\n", fs::read_to_string(path).unwrap()).replace('\n', "\r\n"));
    let loaded = scene.clear().unwrap();
    assert!(
        loaded.contains("My own line.") && !loaded.contains(['\r', '\u{feff}']) && !loaded.contains("digest"),
        "{loaded}"
    );
}

#[test]
fn a_hold_does_not_displace_the_brief_just_asked_for() {
    let mut scene = Scene::cold(250_000);
    scene.slash("handoff", "the refunds");
    assert!(scene.holds());
    assert!(scene.clear().unwrap().contains("the refunds"));
}

#[test]
fn handoff_names_the_rules_that_claude_md_lacks() {
    let mut scene = Scene::warm(90_000);
    scene.log.turn(RULE, 91_000);
    assert!(scene.slash("handoff", "").contains(RULE));
    write(&scene.project.join("CLAUDE.md"), format!("# Rules\n\n- {RULE}\n"));
    assert!(!scene.slash("handoff", "").contains(RULE));
}

#[test]
fn pickup_prefers_this_project_and_never_takes_the_current_session() {
    let mut scene = Scene::warm(90_000);
    assert!(scene.slash("pickup", "").contains("no earlier brief"));
    scene.ok(&["handoff"]);
    assert!(scene.slash("pickup", "").contains("no earlier brief"));
    let here = scene.project.clone();
    scene.project = scene.home.join("elsewhere");
    fs::create_dir(&scene.project).unwrap();
    scene.switch_to("other");
    scene.log.turn("Redesign the login page.", 60_000);
    scene.ok(&["handoff"]);

    scene.project = here;
    scene.switch_to("second");
    scene.log.turn("Speed up the exporter.", 60_000).turn("And the importer.", 61_000);
    scene.switch_to("third");
    // The second session is still open, so it has no brief yet.
    let said = scene.slash("pickup", "");
    assert!(said.find("exporter").unwrap() < said.find(GOAL).unwrap() && !said.contains("login"), "{said}");
    assert!(next_prompt_takes(&scene).unwrap().contains("Speed up the exporter."));
    assert_eq!(next_prompt_takes(&scene), None);
    scene.slash("pickup", "LOGIN page");
    assert!(next_prompt_takes(&scene).unwrap().contains("Redesign the login page."));
}

#[test]
fn pickup_searches_only_what_a_brief_quotes_and_names_another_project() {
    let mut scene = Scene::warm(90_000);
    scene.log.prompt("Check it.").call(91_000, "Bash", json!({"command": "make zebra"}), Ok("")).reply(91_000);
    scene.ok(&["handoff"]);
    scene.switch_to("second");
    assert!(!scene.slash("pickup", "billing").contains("another project"));
    scene.project = scene.home.join("elsewhere");
    fs::create_dir(&scene.project).unwrap();
    for words in ["latest", "here", "this", "work", "edited", "\"\""] {
        assert!(scene.slash("pickup", words).starts_with("rewarm: "), "{words}");
    }
    for words in ["\"billing module\"", "“ledger”, 'second'", "src/billing.rs", "zebra"] {
        assert!(scene.slash("pickup", words).contains("from another project: ~/my project"), "{words}");
    }
}

#[test]
fn pickup_takes_the_very_brief_whose_path_it_is_given() {
    let mut scene = Scene::warm(90_000);
    let said = scene.slash("handoff", "the refunds");
    let (shown, whole) = (said.lines().find(|line| line.starts_with('~')).unwrap(), scene.briefs().remove(0));
    scene.log.turn("Third report.", 95_000);
    scene.slash("handoff", "the invoices");
    scene.switch_to("second");
    for path in [shown, &format!("\"{}\"", whole.display())] {
        scene.slash("pickup", path);
        assert!(next_prompt_takes(&scene).unwrap().contains("the refunds"), "{path}");
    }
}

#[test]
fn recall_searches_tool_output_through_a_chain_of_handoffs() {
    let mut scene = Scene::warm(90_000);
    let output = format!("quota of widget_pool is 4117\ntoken ghp_{}", "a1B2".repeat(9));
    scene.log.prompt(RULE).call(91_000, "Bash", json!({"command": "./limits"}), Ok(&output)).reply(91_000);
    for _ in 0..3 {
        scene.slash("handoff", "");
        let brief = scene.clear().unwrap();
        assert!(brief.contains(GOAL) && brief.contains(RULE), "{brief}");
        scene.log.supplied(&brief).turn("Carry on.", 40_000);
    }
    let found = scene.ok(&["recall", "widget_pool", "--session", &scene.log.id]);
    assert!(found.contains("4117") && !found.contains("a1B2"), "{found}");
    assert!(scene.error(&["recall", "zeppelin", "--session", &scene.log.id]).contains("4 sessions"));
}

#[test]
fn the_brief_has_the_state_of_the_work_tree() {
    let scene = Scene::warm(90_000);
    let script = "git init -qb ledger && git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m 'Open the ledger' && touch loose.rs";
    assert!(feed(scene.command("sh").args(["-c", script]), "").status.success());
    let brief = scene.ok(&["handoff", "--stdout"]);
    assert!(["ledger", "Open the ledger", "loose.rs"].iter().all(|wanted| brief.contains(wanted)), "{brief}");
    assert!(scene.briefs().is_empty());
}

#[test]
fn out_keeps_what_the_file_held() {
    let scene = Scene::warm(90_000);
    write(&scene.project.join("NEXT.md"), "My notes.");
    scene.ok(&["handoff", "--out", "NEXT.md"]);
    assert!(fs::read_to_string(scene.project.join("NEXT.md")).unwrap().contains(GOAL));
    assert!(crate::support::files_under(&scene.data()).into_values().any(|bytes| bytes == b"My notes."));
}

#[test]
fn the_brief_says_that_plan_mode_is_on_until_a_plan_is_accepted() {
    let mut scene = Scene::warm(90_000);
    scene.log.row("user", json!({"message": {"content": "How would refunds work?"}, "permissionMode": "plan"}));
    assert!(scene.ok(&["handoff", "--stdout"]).contains("Plan mode is on"));
    scene.log.call(91_000, "ExitPlanMode", json!({"plan": "1. Add Refund"}), Ok(""));
    assert!(!scene.ok(&["handoff", "--stdout"]).contains("Plan mode is on"));
}

#[test]
fn a_waiting_brief_outlasts_what_the_person_did_not_do_and_catches_up_with_it() {
    let mut scene = Scene::cold(250_000);
    scene.hook("Stop", json!({"session_crons": [{"prompt": "Check the build."}]}));
    assert!(scene.holds());
    scene.hook("PreCompact", json!({"trigger": "manual"}));
    assert_eq!(scene.submit("Check the build."), None);
    scene.log.row("user", json!({"isMeta": true, "message": {"content": "Check the build."}})).edit(251_000, "late.rs");
    assert!(scene.clear().unwrap().contains("late.rs"));
}

#[test]
fn a_picked_up_brief_waits_through_a_clear_and_says_if_it_is_cut() {
    let mut scene = Scene::warm(90_000);
    let path = scene.ok(&["handoff"]);
    write(path.trim().as_ref(), fs::read_to_string(path.trim()).unwrap() + &"One more thing.\n".repeat(1_000));
    scene.switch_to("second");
    scene.slash("pickup", "");
    assert_eq!(scene.clear(), None);
    let answer = scene.hook_with(&scene.prompt_event("Where were we?"));
    assert!(
        context_of(&answer).unwrap().contains(GOAL) && answer["systemMessage"].as_str().unwrap().contains("shortened")
    );
}

#[test]
fn size_bounds_the_brief_and_a_bad_one_is_refused() {
    let mut scene = Scene::warm(90_000);
    for turn in 0..200 {
        scene.log.turn(&format!("Convert report {turn} to the new call, and check its totals."), 91_000);
    }
    let length = |size: &[&str]| scene.ok(&[&["handoff", "--stdout"], size].concat()).chars().count();
    assert!((9_000..=9_500).contains(&length(&[])) && (1_700..=2_000).contains(&length(&["--size", "2,000"])));
    assert!(scene.ok(&["handoff", "--stdout", "--size", "45k"]).matches("Convert report").count() == 200);
    for size in ["45", "3M", "large"] {
        assert!(scene.error(&["handoff", "--size", size]).contains("characters from 1k to 2M"));
    }
}

#[test]
fn a_chain_is_drawn_from_the_earlier_log_while_that_exists() {
    let mut scene = Scene::warm(90_000);
    for turn in 0..40 {
        scene.log.turn(&format!("Convert report {turn} to the new call, and check its totals."), 91_000);
    }
    let (short, log) = (scene.ok(&["handoff", "--stdout", "--size", "2k"]), scene.log.path.clone());
    scene.switch_to("second");
    scene.log.supplied(&short).turn("Carry on.", 40_000);
    let brief = || scene.ok(&["handoff", "--stdout", "--session", &scene.log.id]);
    assert!(!short.contains("report 7 ") && brief().contains("report 7 "));
    fs::remove_file(log).unwrap();
    assert!(!brief().contains("report 7 ") && brief().contains(GOAL) && brief().contains("report 39 "));
}

#[test]
fn words_typed_into_a_quoted_line_outlast_a_cut_and_a_handoff() {
    let mut scene = Scene::warm(90_000);
    for turn in 0..300 {
        scene.log.turn(&format!("Convert report {turn} to the new call, and check its totals."), 91_000);
    }
    scene.slash("handoff", "");
    let path = &scene.briefs()[0];
    write(path, fs::read_to_string(path).unwrap().replace("report 100 to", "report 100 (spare the zebra) to"));
    let loaded = scene.clear().unwrap();
    assert!(loaded.contains("spare the zebra") && !loaded.contains("report 101 "), "{loaded}");
    scene.log.supplied(&loaded).turn("Carry on.", 40_000);
    assert!(scene.ok(&["handoff", "--stdout", "--session", &scene.log.id]).contains("spare the zebra"));
}

#[test]
fn a_long_table_and_indented_lines_that_the_person_adds_stay_as_written() {
    let mut scene = Scene::warm(90_000);
    scene.slash("handoff", "");
    let path = &scene.briefs()[0];
    let table: String = (0..40).map(|row| format!("| code{row} | meaning |\n")).collect();
    write(path, fs::read_to_string(path).unwrap().replacen("\n· ", &format!("\nserver:\n  port: 8080\n{table}· "), 1));
    let loaded = scene.clear().unwrap();
    scene.log.supplied(&loaded).turn("Go on.", 40_000);
    let next = scene.ok(&["handoff", "--stdout", "--size", "45k"]);
    assert!(next.contains("> server:\n>   port: 8080\n> | code0 |") && next.contains("> | code39 |"), "{next}");
}
