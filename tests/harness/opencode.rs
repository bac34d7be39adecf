//! rewarm in the real OpenCode 1 and 2. What the model was or was not sent is read from the mock's request log.

use serde_json::json;

use crate::{
    BREAK, compacting, menu,
    rig::{Kind, OpenCode, Reply, Rig, Usage},
    scene::*,
};

fn started(version: OpenCode) -> Rig {
    let mut rig = installed(version);
    if version == OpenCode::V1 {
        // Its summary would otherwise leave all of a test's few words as they are.
        set_key(&rig, ".config/opencode/opencode.json", "compaction", json!({"tail_turns": 1}));
    }
    rig.start();
    rig
}

fn dismiss(rig: &Rig) {
    rig.terminal().press("Escape");
    rig.settle();
}

fn each_choice_takes_one_key_and_keeps_an_image(version: OpenCode) {
    let rig = started(version);
    for way in menu::ways(version == OpenCode::V2) {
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

#[test]
fn compacting_with_the_brief_by_hand() {
    let mut rig = started(OpenCode::V2);
    rig.terminal().press("BTab");
    rig.terminal().wait_for("┃  Plan · ");
    let attach = |rig: &Rig| {
        paste_image(rig);
        rig.terminal().type_text("@READ");
        rig.terminal().wait_for("README.md");
        rig.terminal().press("Tab");
        rig.settle();
    };
    menu::compact_keeps_the_last_exchange_and_shows_one_line(&mut rig, attach, &["--continue"]);
    let first = rig.api.conversation().into_iter().find(|request| request.contains(OWN_SUMMARY)).unwrap();
    assert!(["base64", "# Invoices", "Plan mode"].iter().all(|text| first.contains(text)), "{:#?}", first.messages());

    // As the line says: a fork at an earlier prompt has the old history.
    rig.terminal().submit("/fork");
    rig.terminal().wait_for("Full session");
    // The list starts with the newest prompt, so the third from its end is the last before the compaction.
    (0..3).for_each(|_| rig.terminal().press("Up"));
    rig.terminal().press("Enter");
    rig.terminal().wait_for("(fork #1)");
    rig.home.rewarm(&["pause"]);
    rig.settle();
    rig.turn(|terminal| terminal.press("Enter"));
    assert!(has_result(&rig.api.last(), HISTORY) && !rig.api.last().contains(OWN_SUMMARY));
    rig.home.rewarm(&["pause", "off"]);

    // After its own summary OpenCode puts that reminder back too late, which the mock refuses.
    rig.terminal().press("BTab");
    rig.terminal().wait_for("┃  Build · ");
    menu::only_a_plain_compact_pays_for_a_summary(&rig, || dismiss(&rig));

    assert_no_hook_failed(&rig);
}

#[test]
fn autopilot_cold_acts_at_a_prompt() {
    let rig = installed(OpenCode::V2);
    compacting::autopilot_cold_acts_at_a_prompt(&rig, &|text| _ = rig.resume_headless(text));
    assert_no_hook_failed(&rig);

    // Neither another model nor the loss of the plugin brings the old history back.
    let is_compacted = || rig.api.last().contains(OWN_SUMMARY) && !has_result(&rig.api.last(), HISTORY);
    rig.cli(&["run", "--continue", "--model", "anthropic/claude-opus-4-6", "Think harder"]);
    assert!(rig.api.last().body["model"] == "claude-opus-4-6" && is_compacted());
    rig.home.rewarm(&["uninstall"]);
    rig.cli(&["service", "stop"]);
    rig.cli(&["run", "--continue", "--model", "anthropic/claude-opus-4-5", "Go on alone"]);
    assert!(rig.api.last().contains("<recent-context>") && is_compacted());
}

#[test]
fn autopilot_cold_acts_once_in_the_terminal_and_over_http() {
    let mut rig = started(OpenCode::V2);
    // The ceiling is not for a person's session.
    rig.home.write(".config/rewarm/config.toml", "autopilot = \"cold\"\nunattended_ceiling = \"45k\"");
    let compactions = |rig: &Rig| rig.log().matches(r#""keptFrom""#).count();
    compacting::work(&rig, &|text| rig.prompt(text));
    assert_eq!(compactions(&rig), 0);
    rig.age(BREAK);
    compacting::assert_compacts(&rig, &|text| rig.prompt(text));
    assert_eq!(compactions(&rig), 1);
    compacting::grow(&rig, &|text| rig.prompt(text));
    compacting::autopilot_cold_acts_after_a_slow_tool(&rig);
    assert_eq!(compactions(&rig), 2);
    compacting::grow(&rig, &|text| rig.prompt(text));
    rig.quit();

    // The server is still the first terminal's, with its environment.
    rig.age(BREAK);
    rig.home.set_env("REWARM", "off");
    rig.start_with(&["--continue"]);
    compacting::assert_extends(&rig, &|text| rig.prompt(text), "rewarm is off in this terminal");
    compacting::grow(&rig, &|text| rig.prompt(text));
    rig.quit();
    rig.home.set_env("REWARM", "");

    rig.age(BREAK);
    let sessions: serde_json::Value = serde_json::from_str(&rig.cli(&["api", "GET", "/api/session"])).unwrap();
    let session = sessions["data"][0]["id"].as_str().unwrap();
    compacting::assert_compacts(&rig, &|text| {
        rig.cli(&[
            "api",
            "POST",
            &format!("/api/session/{session}/prompt"),
            "--data",
            &json!({"text": text}).to_string(),
        ]);
        rig.cli(&["api", "POST", &format!("/api/experimental/session/{session}/wait")]);
    });
    assert_eq!(compactions(&rig), 3);
    assert_no_hook_failed(&rig);
}

#[test]
fn autopilot_full_acts_on_a_warm_cache_and_in_place_of_a_summary_but_not_in_a_subagent() {
    let rig = installed(OpenCode::V2);
    let send = |text: &str| _ = rig.resume_headless(text);
    compacting::autopilot_full_acts_on_a_warm_cache(&rig, &send);

    // A reply's size is logged only after its tools, so here OpenCode is the first to see it.
    rig.api.report(Usage::context(990_000));
    rig.api.queue(Reply::shell(compacting::SLOW));
    let mut run = rig.home.command(rig.home.harness()).args(["run", "--continue", "Fill the window"]).spawn().unwrap();
    compacting::wait_for_the_command(&rig);
    rig.api.report(Usage::default());
    rig.home.write("project/ended", "");
    assert!(run.wait().unwrap().success());
    compacting::assert_compacted(&rig, &rig.api.last());
    assert!(rig.log().contains(r#""reason":"auto""#));

    // The parent hands over at once, and its own next request is the last.
    rig.api.report(Usage::context(400_000));
    rig.api.queue(Reply::tool("subagent", json!({"agent": "general", "description": "Look", "prompt": "Look around"})));
    (0..3).for_each(|_| rig.api.queue(Reply::shell("true")));
    let before = rig.api.conversation().len();
    rig.headless("Have a subagent look");
    let own: Vec<_> = rig.api.conversation().drain(before + 1..before + 5).collect();
    assert!(own.windows(2).all(|pair| pair[1].extends(&pair[0])) && !own[0].contains("Have a subagent look"));
    assert!(rig.api.requests(Kind::Summary).is_empty());
}

#[test]
fn the_ceiling_holds_and_a_broken_binary_costs_nothing() {
    let rig = installed(OpenCode::V2);
    let send = |text: &str| _ = rig.resume_headless(text);
    compacting::the_ceiling_holds(&rig, &send);
    rig.api.report(Usage::context(compacting::LARGE));
    send("Grow past the ceiling");
    let alone = |text: &str| {
        let mut run = rig.home.command(rig.home.harness());
        rig.home.stdout(run.env("REWARM", "off").args(["run", "--standalone", "--continue", text]));
    };
    compacting::assert_extends(&rig, &alone, "rewarm is off for a run with a server of its own");
    for script in [CRASH, HANG] {
        replace_binary(&rig, script);
        compacting::assert_extends(&rig, &send, script);
    }
    assert!(rig.api.requests(Kind::Summary).is_empty());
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
