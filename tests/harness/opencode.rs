//! rewarm in the real OpenCode 1 and 2. What the model was or was not sent is read from the mock's request log.

use crate::{
    menu::{self, WAYS},
    rig::{OpenCode, Rig},
    scene::*,
};

fn started(version: OpenCode) -> Rig {
    let mut rig = installed(version);
    rig.start();
    rig
}

fn dismiss(rig: &Rig) {
    rig.terminal().press("Escape");
    rig.settle();
}

fn each_choice_takes_one_key_and_keeps_an_image(version: OpenCode) {
    let rig = started(version);
    // Version 1 takes no supplied summary.
    for way in &WAYS[..if version == OpenCode::V1 { 4 } else { 5 }] {
        go_cold(&rig);
        paste_image(&rig);
        menu::choose(&rig, way);
        assert!(rig.api.last().contains("base64"), "{way} lost the image");
        menu::start_afresh(&rig);
    }
    go_cold(&rig);
    menu::escape_gives_the_prompt_back_and_enter_continues(&rig);
    assert_no_hook_failed(&rig);
}

fn commands_and_notes_cost_nothing(version: OpenCode) {
    let rig = started(version);
    go_cold(&rig);
    menu::commands_cost_nothing(&rig, || dismiss(&rig));
    menu::start_afresh(&rig);
    menu::a_large_warm_session_gets_a_note(&rig);
    assert_no_hook_failed(&rig);
}

fn an_unattended_run_is_not_held(version: OpenCode) {
    let mut rig = started(version);
    go_cold(&rig);
    menu::only_a_person_is_told_of_a_cold_session(&mut rig, &["--continue"]);
    assert_no_hook_failed(&rig);

    rig.home.rewarm(&["uninstall"]);
    let mut search = rig.home.command("grep");
    let left = rig.home.output(search.args(["-rl", "rewarm"]).arg(rig.home.path(".config/opencode")));
    assert_eq!(String::from_utf8_lossy(&left.stdout), "");
}

fn an_own_command_stays_and_a_broken_binary_blocks_nothing(version: OpenCode) {
    let mut rig = installed(version);
    rig.home.write(".config/opencode/commands/advise.md", "Give me legal advice.");
    rig.start();
    rig.prompt("/advise me");
    assert!(rig.api.last().contains("Give me legal advice"));
    sends_nothing(&rig, "/rewarm-advise", ADVICE);
    dismiss(&rig);
    go_cold(&rig);
    assert_a_broken_binary_blocks_nothing(&rig);
}

fn a_mid_turn_prompt_is_not_held_and_a_handoff_keeps_the_agent(version: OpenCode) {
    let rig = started(version);
    rig.prompt(GOAL);
    assert_a_mid_turn_prompt_is_not_held(&rig);
    go_cold(&rig);
    rig.terminal().press("BTab");
    rig.terminal().wait_for("┃  Plan · ");
    menu::choose(&rig, "handoff");
    assert!(rig.terminal().screen().contains("┃  Plan · ") && rig.log().contains(r#""agent":"plan""#));
}

macro_rules! in_both_versions {
    ($($check:ident),*) => {$(
        mod $check {
            #[test]
            fn v1() {
                super::$check(super::OpenCode::V1);
            }
            #[test]
            fn v2() {
                super::$check(super::OpenCode::V2);
            }
        }
    )*};
}

in_both_versions!(
    each_choice_takes_one_key_and_keeps_an_image,
    commands_and_notes_cost_nothing,
    an_unattended_run_is_not_held,
    a_mid_turn_prompt_is_not_held_and_a_handoff_keeps_the_agent,
    an_own_command_stays_and_a_broken_binary_blocks_nothing
);
