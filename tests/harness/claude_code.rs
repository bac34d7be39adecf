//! rewarm in the real Claude Code. What the model was or was not sent is read from the mock's request log.

use std::fs;

use crate::{
    rig::{ClaudeCode, Kind, Rig, SUMMARY_MARK, Usage},
    scene::{self, BRIEF, DRAFT, GOAL, HISTORY, OWN_SUMMARY, REMINDER, RULE, has_result, sends_nothing},
};

const HELD: &str = "rewarm held this prompt";
const PICKER: &str = "What now?";
const HOOKS: &str = ".claude/skills/rewarm/hooks/hooks.json";

#[derive(PartialEq)]
enum Mods {
    On,
    /// As in a Claude Code that has none.
    Off,
}

fn installed(mods: Mods) -> Rig {
    let rig = scene::installed(ClaudeCode);
    if mods == Mods::Off {
        rig.home.write(HOOKS, rig.home.read(HOOKS).replace(r#""modules": ["./register.js"],"#, ""));
    }
    rig
}

fn has_mod(rig: &Rig) -> bool {
    fs::read_to_string(rig.home.path(HOOKS)).map_or(true, |hooks| hooks.contains("modules"))
}

fn go_cold(rig: &mut Rig) {
    rig.start();
    scene::go_cold(rig);
}

fn cold(mods: Mods) -> Rig {
    let mut rig = installed(mods);
    go_cold(&mut rig);
    rig
}

/// Does what the hold's row for `action` says, key by key.
fn follow_row(rig: &Rig, screen: &str, action: &str) {
    let row =
        screen.lines().find(|line| line.trim_start_matches([' ', '>']).starts_with(&format!("{action} "))).unwrap();
    let keys: Vec<&str> = row.trim_end().rsplit("  ").next().unwrap().split(", ").collect();
    let (last, first) = keys.split_last().unwrap();
    assert_eq!(*last, "Enter");
    for key in first {
        match *key {
            "Ctrl+S" => rig.terminal().press("C-s"),
            "Up" => rig.terminal().press("Up"),
            "/compact" => rig.compact(),
            "/compact brief" => _ = sends_nothing(rig, key, "rewarm: compacted"),
            command => rig.terminal().submit(command),
        }
        rig.settle();
    }
    rig.turn(|terminal| terminal.press("Enter"));
}

fn assert_went(rig: &Rig, action: &str, prompt: &str) {
    let request = rig.api.last();
    let (screen, with_brief) = (rig.terminal().screen(), action == "compact" && has_mod(rig));
    let found = [BRIEF, OWN_SUMMARY, SUMMARY_MARK, REMINDER].map(|text| request.contains(text));
    let by_model = action == "compact" && !with_brief;
    assert_eq!(found, [action == "handoff", with_brief, by_model, by_model], "{screen}");
    assert!(request.contains(prompt), "{screen}");
    assert_eq!(has_result(&request, HISTORY), action == "continue", "{screen}");
    assert_eq!(request.contains(RULE), action != "fresh", "{screen}");
    assert!(!request.contains("in all"), "advice reached the model");
    assert_eq!(rig.api.requests(Kind::Summary).len(), usize::from(by_model));
    let record = rig.home.read(".local/share/rewarm/holds.json");
    assert_eq!(record.matches("\"chosen\"").count(), 1, "{record}");
    assert!(record.contains(&format!("\"chosen\":\"{action}\"")), "{record}");
}

fn text_hold(action: &str) {
    let rig = cold(Mods::Off);
    let screen = sends_nothing(&rig, DRAFT, HELD);
    follow_row(&rig, &screen, action);
    assert_went(&rig, action, DRAFT);
}

fn cold_with_a_skill(mods: Mods) -> Rig {
    let mut rig = installed(mods);
    rig.home.write(".claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\nShip it to staging.\n");
    go_cold(&mut rig);
    rig
}

fn held_command(action: &str) {
    let rig = cold_with_a_skill(Mods::Off);
    let screen = sends_nothing(&rig, "/deploy today", HELD);
    follow_row(&rig, &screen, action);
    assert_went(&rig, action, "Ship it to staging");
}

fn held_command_with_mods(action: &str) {
    let rig = cold_with_a_skill(Mods::On);
    rig.home.write(".config/rewarm/config.toml", "picker = false");
    follow_row(&rig, &sends_nothing(&rig, "/deploy today", HELD), action);
    assert_went(&rig, action, "Ship it to staging");
}

fn picker(action: &str) {
    let rig = cold(Mods::On);
    let screen = sends_nothing(&rig, DRAFT, PICKER);
    assert_eq!(screen.matches("(advised)").count(), 1);
    let digit = ["continue", "handoff", "compact", "fresh"].iter().position(|&each| each == action).unwrap() + 1;
    rig.turn(|terminal| terminal.press(&digit.to_string()));
    assert_went(&rig, action, DRAFT);
    assert!(!rig.terminal().screen().contains(HELD));
}

macro_rules! each_action {
    ($($check:ident),*) => {$(
        mod $check {
            #[test]
            fn continues() {
                super::$check("continue");
            }
            #[test]
            fn compacts() {
                super::$check("compact");
            }
            #[test]
            fn starts_fresh() {
                super::$check("fresh");
            }
            #[test]
            fn hands_off() {
                super::$check("handoff");
            }
        }
    )*};
}

each_action!(text_hold, held_command, held_command_with_mods, picker);

#[test]
fn with_mods_a_slash_command_gets_the_picker() {
    let rig = cold_with_a_skill(Mods::On);
    sends_nothing(&rig, "/deploy today", PICKER);
    rig.turn(|terminal| terminal.press("2"));
    assert_went(&rig, "handoff", "Ship it to staging");
}

#[test]
fn words_typed_into_the_picker_join_the_draft() {
    let rig = cold(Mods::On);
    sends_nothing(&rig, DRAFT, PICKER);
    rig.terminal().press("5");
    sends_nothing(&rig, "for refunds", "nothing was sent");
    rig.turn(|terminal| terminal.press("Enter"));
    assert_went(&rig, "continue", &format!("{DRAFT} for refunds"));
}

#[test]
fn clear_typed_onto_the_draft_is_held_once_more() {
    let rig = cold(Mods::Off);
    rig.terminal().resize(80, 50);
    let screen = sends_nothing(&rig, DRAFT, HELD);
    assert!(screen.contains("Ctrl+S, /clear, Ctrl+S, /clear, Enter"), "a row was folded");
    sends_nothing(&rig, "/clear", "held this prompt again");
}

#[test]
fn escape_gives_the_prompt_back_and_enter_continues() {
    let rig = cold(Mods::On);
    sends_nothing(&rig, DRAFT, PICKER);
    rig.terminal().press("Escape");
    rig.terminal().wait_for("nothing was sent");
    rig.settle();
    rig.turn(|terminal| terminal.press("Enter"));
    assert_went(&rig, "continue", DRAFT);
}

#[test]
fn enter_in_the_picker_continues() {
    let rig = cold(Mods::On);
    sends_nothing(&rig, DRAFT, PICKER);
    rig.turn(|terminal| terminal.press("Enter"));
    assert_went(&rig, "continue", DRAFT);
}

#[test]
fn a_handoff_keeps_a_prompts_image_and_file() {
    let rig = cold(Mods::On);
    rig.home.write("project/notes.txt", "attached-file-text");
    scene::paste_image(&rig);
    rig.terminal().wait_for("[Image #1]");
    sends_nothing(&rig, " Compare @notes.txt with it", PICKER);
    scene::costs_nothing(&rig, "loaded the brief", || rig.terminal().press("2"));
    rig.turn(|terminal| terminal.press("Enter"));
    assert_went(&rig, "handoff", "Compare @notes.txt with it");
    assert!(rig.api.last().contains("attached-file-text") && rig.api.last().contains("base64"));
}

fn commands(mods: Mods) {
    let mut rig = cold(mods);
    sends_nothing(&rig, "/advise", "Quality is not priced");
    let screen = sends_nothing(&rig, "/handoff the third report", "Brief written");
    assert!(screen.contains("CLAUDE.md lacks"));
    sends_nothing(&rig, "/clear", "loaded the brief");
    rig.prompt(DRAFT);
    let request = rig.api.last();
    assert!([GOAL, RULE, "the third report"].iter().all(|text| request.contains(text)));
    assert!(!has_result(&request, HISTORY) && !request.contains("Quality is not priced"));

    rig.quit();
    rig.start();
    sends_nothing(&rig, "/advise", "This session is empty");
    sends_nothing(&rig, "/pickup third report", "takes this brief along");
    rig.prompt("Where were we");
    assert!(rig.api.last().contains(RULE) && !rig.api.last().contains("takes this brief along"));

    rig.terminal().submit("/clear");
    rig.settle();
    rig.prompt("Something else entirely");
    assert!(!rig.api.last().contains(RULE));
}

#[test]
fn commands_send_nothing_with_mods() {
    commands(Mods::On);
}

#[test]
fn commands_send_nothing_without_mods() {
    commands(Mods::Off);
}

#[test]
fn a_skill_of_the_same_name_stays_the_persons() {
    let mut rig = installed(Mods::On);
    rig.home.write(".claude/skills/advise/SKILL.md", "---\ndescription: Mine\n---\nGive me legal advice.\n");
    rig.start();
    rig.prompt("/advise me");
    assert!(rig.api.last().contains("Give me legal advice"));
    sends_nothing(&rig, "/rewarm:advise now", "Quality is not priced");
}

#[test]
fn without_its_dialog_the_mod_leaves_the_hold_to_text() {
    let mut rig = cold(Mods::On);
    rig.quit();
    rig.start_with(&["--continue", "--tools", "Bash"]);
    sends_nothing(&rig, DRAFT, HELD);
}

#[test]
fn a_resumed_session_is_advised_and_a_headless_one_is_not_held() {
    let mut rig = cold(Mods::On);
    rig.quit();
    rig.start_with(&["--continue"]);
    rig.terminal().wait_for("rewarm: cache expired");
    println!("{}", rig.terminal().wait_for("212k tokens · cold"));
    rig.quit();
    rig.resume_headless(DRAFT);
    assert!(rig.api.last().contains(DRAFT) && rig.api.last().contains(HISTORY));
}

#[test]
fn a_large_warm_session_gets_one_note_that_the_model_never_sees() {
    let mut rig = installed(Mods::On);
    rig.start();
    rig.prompt(GOAL);
    rig.api.report(Usage::context(300_000));
    for step in ["Second step", "Third step", "Fourth step"] {
        rig.prompt(step);
    }
    let screen = rig.terminal().wait_for("300k tokens · warm");
    println!("{screen}");
    assert_eq!(screen.matches("rewarm: ").count(), 1);
    assert!(!rig.api.saw("rewarm: "));
}

#[test]
fn a_missing_or_crashing_binary_blocks_nothing() {
    scene::assert_a_broken_binary_blocks_nothing(&cold(Mods::On));
}

#[test]
fn a_prompt_typed_in_mid_turn_is_not_held() {
    let mut rig = installed(Mods::On);
    rig.start();
    rig.prompt(GOAL);
    scene::assert_a_mid_turn_prompt_is_not_held(&rig);
}

fn from_marketplace() -> Rig {
    let rig = Rig::new(ClaudeCode);
    let repository = rig.home.path("repository");
    fs::create_dir(&repository).unwrap();
    let mut copy = rig.home.command("cp");
    rig.home
        .stdout(copy.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-r", ".claude-plugin", "hooks"]).arg(&repository));
    rig.cli(&["plugin", "validate", repository.to_str().unwrap()]);
    rig.cli(&["plugin", "marketplace", "add", repository.to_str().unwrap()]);
    rig.cli(&["plugin", "install", "rewarm@rewarm"]);
    rig
}

#[test]
fn the_marketplace_plugin_asks_once_for_the_binary_and_then_finds_it() {
    let mut rig = from_marketplace();
    rig.start();
    rig.prompt("Say hello");
    assert_eq!(rig.terminal().screen().matches("needs the rewarm program").count(), 1);
    scene::go_cold(&rig);
    fs::create_dir_all(rig.home.path(".cargo/bin")).unwrap();
    fs::rename(rig.home.rewarm_path(), rig.home.path(".cargo/bin/rewarm")).unwrap();
    sends_nothing(&rig, DRAFT, PICKER);
    rig.turn(|terminal| terminal.press("2"));
    assert_went(&rig, "handoff", DRAFT);
}

#[test]
fn both_routes_together_advise_once() {
    let mut rig = from_marketplace();
    rig.home.rewarm(&["install"]);
    rig.home.write(".config/rewarm/config.toml", "picker = false");
    go_cold(&mut rig);
    assert_eq!(sends_nothing(&rig, "/advise", "Quality is not").matches("Quality is not").count(), 1);
    assert_eq!(sends_nothing(&rig, DRAFT, HELD).matches(HELD).count(), 1);
}
