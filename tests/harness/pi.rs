//! rewarm in the real Pi. What the model was or was not sent is read from the mock's request log.

use std::{io::Write, process::Stdio};

use crate::{
    BREAK, compacting,
    menu::{self, MENU},
    rig::{Pi, Reply, Rig, Usage},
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
    for way in menu::ways(true) {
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
fn an_attached_image_and_file_survive_escape_and_a_reset() {
    for key in ["Escape", "2", "3"] {
        let mut rig = started();
        go_cold(&rig);
        rig.quit();
        rig.launch(&["--continue", "@README.md", &format!("@{}", write_image(&rig).display()), DRAFT]);
        rig.terminal().wait_for(MENU);
        rig.settle();
        rig.turn(|terminal| {
            terminal.press(key);
            if key == "Escape" {
                terminal.wait_for("nothing was sent");
                terminal.press("Enter");
            }
        });
        assert!([DRAFT, "base64", "# Invoices"].iter().all(|text| rig.api.last().contains(text)), "{key}");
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
fn compacting_with_the_brief_by_hand() {
    let mut rig = started();
    menu::compact_keeps_the_last_exchange_and_shows_one_line(&mut rig, |_| {}, &["--continue"]);

    // As the line says: the reply above the compaction has the old history.
    rig.terminal().submit("/tree");
    let tree = rig.terminal().wait_for("[compaction:");
    let below = tree.lines().skip_while(|line| !line.contains("[compaction:")).take_while(|line| line.contains("• "));
    below.for_each(|_| rig.terminal().press("Up"));
    rig.terminal().press("Enter");
    rig.terminal().wait_for("No summary");
    rig.terminal().press("Enter");
    rig.settle();
    rig.home.rewarm(&["pause"]);
    rig.prompt("Back again");
    assert!(has_result(&rig.api.last(), HISTORY) && !rig.api.last().contains(OWN_SUMMARY));
    rig.home.rewarm(&["pause", "off"]);

    menu::only_a_plain_compact_pays_for_a_summary(&rig, || {});
    assert_no_hook_failed(&rig);
}

#[test]
fn autopilot_cold_acts_at_a_prompt() {
    let rig = installed(Pi);
    compacting::autopilot_cold_acts_at_a_prompt(&rig, &|text| _ = rig.resume_headless(text));
    assert_no_hook_failed(&rig);
}

#[test]
fn autopilot_cold_acts_in_the_terminal_and_over_rpc() {
    let mut rig = started();
    compacting::set_autopilot(&rig, "cold");
    compacting::work(&rig, &|text| rig.prompt(text));
    rig.age(BREAK);
    compacting::assert_compacts(&rig, &|text| rig.prompt(text));
    compacting::autopilot_cold_acts_after_a_slow_tool(&rig);
    println!("{}", rig.terminal().wait_for(compacting::LINE).trim_end());
    compacting::grow(&rig, &|text| rig.prompt(text));
    rig.quit();

    rig.age(BREAK);
    compacting::assert_compacts(&rig, &|text| {
        let mut pi = rig.home.command(rig.home.harness());
        let mut pi =
            pi.args(["--continue", "--mode", "rpc"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = pi.stdin.take().unwrap();
        writeln!(input, "{}", serde_json::json!({"type": "prompt", "message": text})).unwrap();
        let events = std::io::BufRead::lines(std::io::BufReader::new(pi.stdout.take().unwrap())).map(Result::unwrap);
        let events: String = events.take_while(|event| !event.contains("agent_settled")).collect();
        assert!(events.contains(r#""method":"notify""#), "{events}");
        drop(input);
        pi.wait().unwrap();
    });
    assert_no_hook_failed(&rig);
}

#[test]
fn autopilot_full_acts_on_a_warm_cache_and_in_place_of_a_summary() {
    let mut rig = installed(Pi);
    compacting::autopilot_full_acts_on_a_warm_cache(&rig, &|text| _ = rig.resume_headless(text));

    // Pi compacts as soon as a run has ended too large.
    rig.api.queue(Reply::shell("echo latest-$((6 * 7))-marker"));
    rig.resume_headless("Look once more");
    rig.api.report(Usage::context(990_000));
    rig.resume_headless("Fill the window");
    assert_eq!(rig.log().matches(r#""type":"compaction""#).count(), 2);
    assert!(rig.api.requests(crate::rig::Kind::Summary).is_empty());

    rig.api.report(Usage::default());
    rig.resume_headless("Start again");
    rig.home.set_env("REWARM", "off");
    compacting::grow(&rig, &|text| _ = rig.resume_headless(text));
    rig.age(BREAK);
    compacting::assert_extends(&rig, &|text| _ = rig.resume_headless(text), "rewarm is off");
}

#[test]
fn the_ceiling_holds() {
    let rig = installed(Pi);
    compacting::the_ceiling_holds(&rig, &|text| _ = rig.resume_headless(text));
}
