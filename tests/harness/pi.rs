//! rewarm in the real Pi. What the model was or was not sent is read from the mock's request log.

use crate::{
    menu::{self, MENU, WAYS},
    rig::{Kind, Pi, Reply, Rig, Usage},
    scene::*,
};

fn started() -> Rig {
    let mut rig = installed(Pi);
    rig.start();
    rig
}

#[test]
fn each_choice_takes_one_key() {
    let rig = started();
    for way in WAYS {
        go_cold(&rig);
        menu::choose(&rig, way);
        menu::start_afresh(&rig);
    }
    go_cold(&rig);
    menu::escape_gives_the_prompt_back_and_enter_continues(&rig);
    assert_no_hook_failed(&rig);
}

#[test]
fn commands_and_notes_cost_nothing() {
    let rig = started();
    go_cold(&rig);
    menu::commands_cost_nothing(&rig, || {});
    menu::start_afresh(&rig);
    menu::a_large_warm_session_gets_a_note(&rig);
    assert_no_hook_failed(&rig);
}

#[test]
fn an_unattended_run_is_not_held() {
    let mut rig = started();
    go_cold(&rig);
    menu::only_a_person_is_told_of_a_cold_session(&mut rig, &["--continue"]);
    assert_no_hook_failed(&rig);
}

#[test]
fn neither_a_running_turn_nor_a_broken_binary_blocks_a_prompt() {
    let rig = started();
    assert_a_mid_turn_prompt_is_not_held(&rig);
    go_cold(&rig);
    assert_a_broken_binary_blocks_nothing(&rig);
}

#[test]
fn an_attached_image_survives_escape_and_a_handoff() {
    for key in ["Escape", "2"] {
        let mut rig = started();
        go_cold(&rig);
        rig.quit();
        rig.launch(&["--continue", &format!("@{}", write_image(&rig).display()), DRAFT]);
        rig.terminal().wait_for(MENU);
        rig.settle();
        rig.turn(|terminal| {
            terminal.press(key);
            if key == "Escape" {
                terminal.wait_for("nothing was sent");
                terminal.press("Enter");
            }
        });
        assert!(rig.api.last().contains(DRAFT) && rig.api.last().contains("base64"), "{key}");
    }
}

#[test]
fn a_template_of_the_same_name_stays_the_persons() {
    let mut rig = installed(Pi);
    rig.home.write(".pi/agent/prompts/advise.md", "Give me legal advice.");
    rig.start();
    rig.prompt("/advise me");
    assert!(rig.api.last().contains("Give me legal advice"));
    sends_nothing(&rig, "/rewarm advise", ADVICE);
}

#[test]
fn a_worker_compacts_at_its_ceiling_and_carries_on() {
    let rig = installed(Pi);
    rig.home.write(".config/rewarm/config.toml", "unattended_ceiling = \"45k\"");
    rig.api.queue(Reply::shell("echo history-$((6 * 7))-marker"));
    rig.headless(&format!("{GOAL}. {RULE}."));

    rig.api.report(Usage::context(60_000));
    rig.api.queue(Reply::shell("echo latest-$((6 * 7))"));
    rig.api.queue(Reply::shell("true"));
    rig.api.queue(Reply::text("All is ported."));
    assert!(rig.resume_headless(DRAFT).contains("All is ported."));
    let request = rig.api.last();
    assert!([BRIEF, RULE, DRAFT, "latest-42"].iter().all(|text| request.contains(text)) && !request.contains(HISTORY));
    assert!(rig.api.requests(Kind::Summary).is_empty());
    // The second step is as large, but has not grown since the compaction.
    assert_eq!(rig.log().matches(r#""type":"compaction""#).count(), 1);
}
