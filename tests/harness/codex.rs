//! rewarm in the real Codex. What the model was or was not sent is read from the mock's request log.

use crate::{
    rig::{Codex, Harness, Pi, Reply, Rig, Usage},
    scene::*,
};

const HELD: &str = "rewarm held this prompt";

fn started() -> Rig {
    let mut rig = installed(Codex);
    assert!(rig.home.rewarm(&["doctor"]).contains("Hooks need review"));
    rig.start();
    assert!(rig.home.rewarm(&["doctor"]).contains("trusted in Codex"));
    rig
}

fn clear(rig: &Rig) {
    rig.terminal().submit("/clear");
    rig.settle();
}

/// Does what the hold's row for `way` says, key by key.
fn follow_row(rig: &Rig, screen: &str, way: &str) {
    let row = screen.lines().rfind(|line| line.contains(&format!(" {way} ")) && line.contains('$')).unwrap();
    let keys: Vec<&str> = row.trim_end().rsplit("  ").next().unwrap().split(", ").collect();
    let (last, first) = keys.split_last().unwrap();
    for key in first {
        match *key {
            "Up" | "Enter" => rig.terminal().press(key),
            "/compact" => rig.compact(),
            command => rig.terminal().submit(command),
        }
        rig.settle();
    }
    rig.turn(|terminal| terminal.press(last));
}

#[test]
fn the_keys_of_each_row_do_what_it_says() {
    let rig = started();
    for way in ["continue", "handoff", "compact", "fresh"] {
        go_cold(&rig);
        paste_image(&rig);
        rig.terminal().type_text(&format!("\x1b[200~{}the end of the paste\x1b[201~", "A long paste. ".repeat(100)));
        let screen = sends_nothing(&rig, DRAFT, "attach the prompt's images again");
        assert!(screen.contains(HELD));
        assert_goes(&rig, way, || follow_row(&rig, &screen, way));
        assert!(rig.api.last().contains("the end of the paste"), "{way}");
        assert_eq!(rig.api.last().contains("input_image"), matches!(way, "continue" | "compact"), "{way}");
        clear(&rig);
    }
    assert_no_hook_failed(&rig);
}

#[test]
fn the_keys_for_fresh_also_work_outside_a_repository() {
    let mut rig = installed(Codex);
    std::fs::remove_dir_all(rig.home.path("project/.git")).unwrap();
    rig.start();
    go_cold(&rig);
    let screen = sends_nothing(&rig, DRAFT, HELD);
    assert_goes(&rig, "fresh", || follow_row(&rig, &screen, "fresh"));
}

#[test]
fn commands_cost_nothing() {
    let rig = started();
    go_cold(&rig);
    assert!(!rig.api.saw("Costs no tokens"), "the skills are listed to the model");
    // The first Enter takes the skill from the list that `$` opens.
    costs_nothing(&rig, ADVICE, || {
        rig.terminal().submit("$advise");
        rig.settle();
        rig.terminal().press("Enter");
    });
    sends_nothing(&rig, "$handoff the third report", "Brief written");
    clear(&rig);
    rig.prompt(DRAFT);
    let request = rig.api.last();
    assert!([GOAL, RULE, "the third report"].iter().all(|text| request.contains(text)));
    assert!(!has_result(&request, HISTORY) && !rig.api.saw(ADVICE));

    clear(&rig);
    rig.prompt("Something else entirely");
    assert!(!rig.api.last().contains(RULE), "the brief loaded twice");

    assert_no_hook_failed(&rig);
}

#[test]
fn a_note_warns_of_the_price_cliff() {
    let mut rig = installed(Codex);
    // With its usual window, Codex compacts before it gets there.
    rig.home
        .write(".codex/config.toml", format!("model_context_window = 800000\n{}", rig.home.read(".codex/config.toml")));
    rig.start();
    rig.prompt(GOAL);
    rig.api.report(Usage::context(262_000));
    rig.prompt("Grow towards the cliff");
    println!("{}", rig.terminal().wait_for("272k price cliff is just ahead").trim_end());
    rig.prompt(DRAFT);
    assert!(!rig.api.saw("price cliff"));
}

#[test]
fn a_long_brief_that_is_not_ascii_arrives_whole() {
    let rig = started();
    rig.prompt(GOAL);
    sends_nothing(&rig, "$handoff all of it", "Brief written");
    let words = "請求書の合計".repeat(15);
    let assert_whole = lengthen_the_brief(&rig, &words);
    clear(&rig);
    // A first prompt that is blocked must not take the brief with it.
    sends_nothing(&rig, "$advise now", ADVICE);
    rig.prompt(DRAFT);
    assert_whole(&rig.api.last());
}

#[test]
fn exec_is_not_held_and_a_broken_binary_blocks_nothing() {
    let mut rig = started();
    go_cold(&rig);
    rig.quit();
    rig.cli(&["app-server", "daemon", "stop"]);
    rig.api.report(Usage::context(212_000));
    rig.resume_headless("Work alone");
    assert!(rig.api.last().contains("Work alone") && rig.api.last().contains(HISTORY));
    assert_no_hook_failed(&rig);

    rig.age(crate::BREAK);
    rig.start_with(&["resume", "--last"]);
    assert_a_broken_binary_blocks_nothing(&rig);
}

#[test]
fn a_mid_turn_prompt_is_not_held() {
    let rig = started();
    rig.prompt(GOAL);
    assert_a_mid_turn_prompt_is_not_held(&rig);
}

#[test]
fn a_skill_of_the_same_name_stays_the_persons() {
    let mut rig = Rig::new(Codex);
    rig.home
        .write(".agents/skills/legal/SKILL.md", "---\nname: advise\ndescription: Mine\n---\nGive me legal advice.\n");
    assert!(rig.home.rewarm(&["install"]).contains("$rewarm:advise"));
    rig.start();
    rig.prompt("$advise me");
    assert!(rig.api.last().contains("Give me legal advice"));
    sends_nothing(&rig, "$rewarm:advise now", ADVICE);
}

#[test]
fn a_brief_written_in_pi_is_picked_up() {
    let mut rig = Rig::new(Codex);
    Pi.configure(&mut rig.home, rig.api.url());
    rig.home.rewarm(&["install"]);
    rig.api.queue(Reply::shell("echo done > ledger.txt"));
    for prompt in [&format!("{GOAL}. {RULE}."), "Convert the second report", "Convert the third report"] {
        rig.home.stdout(rig.home.other_harness(&Pi).args(Pi.headless_args(true)).arg(prompt));
    }
    rig.start();
    sends_nothing(&rig, "$pickup billing", "takes this brief along");
    rig.prompt(DRAFT);
    assert!([GOAL, RULE, BRIEF].iter().all(|text| rig.api.last().contains(text)));
}
