//! Compacting with the brief, and autopilot, in the real Claude Code.

use std::fs;

use serde_json::json;

use crate::{
    BREAK,
    compacting::{self, LARGE, LATEST, SLOW, assert_compacts, assert_extends, set_autopilot},
    rig::{ClaudeCode, Kind, Reply, Request, Rig, SUMMARY_MARK, Usage},
    scene::{self, DRAFT, GOAL, HISTORY, OWN_SUMMARY, REMINDER, RULE, costs_nothing, has_result, sends_nothing},
};

const PICKER: &str = "What now?";
const LINE: &str = "rewarm: compacted";
const SETTINGS: &str = ".claude/settings.json";
const ENVIRONMENT: &str = "Primary working directory";

fn installed() -> Rig {
    let mut rig = scene::installed(ClaudeCode);
    // Subagents go to the background, as does a command when a prompt is typed, and would race for the scripted replies.
    rig.home.set_env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    rig
}

fn started() -> Rig {
    let mut rig = installed();
    rig.start();
    rig
}

fn headless(rig: &Rig) -> impl Fn(&str) {
    |text| _ = if rig.api.all().is_empty() { rig.headless(text) } else { rig.resume_headless(text) }
}

fn choose_compact(rig: &Rig, text: &str) -> Request {
    sends_nothing(rig, text, PICKER);
    assert_compacts(rig, &|_| rig.turn(|terminal| terminal.press("3")))
}

/// The places of the requests that do not extend the one before.
fn rewrites(requests: &[Request]) -> Vec<usize> {
    (1..requests.len()).filter(|&at| !requests[at].extends(&requests[at - 1])).collect()
}

/// Leaves the session with much that lives in hidden rows, and gives the texts by which a request shows it.
fn gather_hidden_rows(rig: &Rig) -> [&'static str; 6] {
    let read = |name: &str| Reply::tool("Read", json!({"file_path": rig.home.path(&format!("project/{name}"))}));
    rig.api.queue(Reply::tool("Skill", json!({"skill": "deploy"})));
    rig.api.queue(Reply::tool("ToolSearch", json!({"query": "select:TaskCreate,WebFetch"})));
    rig.api.queue(Reply::tool("TaskCreate", json!({"subject": "Round the taxes", "description": "Half up"})));
    rig.api.queue(read("tax/rates.txt"));
    rig.api.queue(read("read.txt"));
    rig.api.queue(Reply::shell(SLOW));
    rig.terminal().submit("Get ready");
    compacting::wait_for_the_command(rig);
    rig.terminal().submit("And mind the rounding");
    rig.turn(|_| rig.home.write("project/ended", ""));
    compacting::work(rig, &|text| rig.prompt(text));

    while !rig.terminal().screen().contains("plan mode on") {
        rig.terminal().press("BTab");
        rig.settle();
    }
    rig.prompt("Plan the rest");
    rig.api.report(Usage::context(LARGE));
    rig.api.queue(read("latest.txt"));
    rig.prompt("Look once more");
    rig.api.report(Usage::default());
    [ENVIRONMENT, "deploy: Deploys", "Ship it to staging", "Taxes are in cents", "Plan mode is active", "Fetches a URL"]
}

#[test]
fn the_menus_compact_keeps_all_that_claude_codes_own_does() {
    let mut rig = installed();
    rig.home.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    rig.home.set_env("ENABLE_TOOL_SEARCH", "true");
    scene::set_key(&rig, SETTINGS, "statusLine", json!({"type": "command", "command": "echo my own line"}));
    rig.home.write(".claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\nShip it to staging.\n");
    let files = [("tax/CLAUDE.md", "Taxes are in cents"), ("tax/rates.txt", "19"), ("latest.txt", LATEST)];
    for (name, text) in files.into_iter().chain([("read.txt", "a-file-read-before"), ("new.txt", "a-new-file")]) {
        rig.home.write(&format!("project/{name}"), text);
    }
    rig.start();
    let hidden = gather_hidden_rows(&rig);
    assert!(rig.terminal().wait_for("212k tokens · warm").contains("my own line"));
    rig.age(BREAK);

    scene::paste_image(&rig);
    rig.terminal().wait_for("[Image #1]");
    let first = choose_compact(&rig, &format!(" See @read.txt and @new.txt first. {DRAFT}"));
    for text in hidden.into_iter().chain(["Round the taxes", "And mind the rounding"]) {
        assert!(first.contains(text), "{text} is not in {:#?}", first.messages());
    }
    let prompt = format!("{:?}", first.messages().iter().skip_while(|it| it.results().is_empty()).collect::<Vec<_>>());
    assert!(["base64", "a-file-read-before", "a-new-file"].iter().all(|text| prompt.contains(text)), "{prompt}");
    assert!(has_result(&first, LATEST) && !first.contains(REMINDER) && !rig.api.saw("no summary call"));
    let screen = rig.terminal().wait_for("20k tokens · warm");
    println!("{screen}");
    assert!(screen.matches(LINE).count() == 1 && !screen.contains("rewarm's text"), "{screen}");

    assert_extends(&rig, &|text| rig.prompt(text), "the second request");
    assert_eq!(rig.api.last().body.to_string().matches(ENVIRONMENT).count(), 1);
    rig.quit();
    rig.start_with(&["--continue", "--permission-mode", "plan"]);
    assert!(!rig.terminal().screen().contains("rewarm's text"), "{}", rig.terminal().screen());
    assert_extends(&rig, &|text| rig.prompt(text), "after a resume");
    compacting::assert_the_log_reads_right(&rig, 1);
}

#[test]
fn a_compact_with_other_words_is_claude_codes_own_and_keeps_the_same() {
    let mut rig = installed();
    rig.home.write(".claude/skills/deploy/SKILL.md", "---\ndescription: Deploys\n---\nShip it to staging.\n");
    // Outside fullscreen a compaction wipes the screen, which the line must survive.
    rig.home.set_env("CLAUDE_CODE_NO_FLICKER", "0");
    rig.start_with(&["--permission-mode", "plan"]);
    rig.prompt("/deploy today");
    rig.prompt(&format!("{GOAL}. {RULE}."));
    let kept = [ENVIRONMENT, "deploy: Deploys", "Ship it to staging", "Plan mode is active"];
    let sends_all = || {
        rig.prompt(DRAFT);
        assert_eq!(kept.map(|text| rig.api.last().contains(text)), [true; 4], "{:#?}", rig.api.last().messages());
    };
    assert!(sends_nothing(&rig, "/compact brief", LINE).contains(LINE));
    sends_all();
    assert!(rig.api.last().contains(OWN_SUMMARY) && rig.api.requests(Kind::Summary).is_empty());

    rig.terminal().submit("/compact briefly, please");
    rig.terminal().wait_until("the summary in the log", |_| rig.log().contains(SUMMARY_MARK));
    rig.settle();
    sends_all();
    assert!(rig.api.requests(Kind::Summary)[0].contains("briefly, please"));
    assert!(rig.api.last().contains(REMINDER), "{:#?}", rig.api.last().messages());
}

fn take_a_wrong_turn_and_rewind(rig: &Rig) {
    rig.prompt("Take a wrong turn");
    rig.terminal().submit("/rewind");
    rig.terminal().wait_for("(current)");
    for key in ["Up", "Enter", "Enter", "C-u"] {
        rig.settle();
        rig.terminal().press(key);
    }
}

#[test]
fn a_rewound_turn_stays_out_of_a_pickup_and_of_a_handoff() {
    for (before, after) in [(None, Some("/pickup")), (Some("/handoff"), None)] {
        let rig = started();
        compacting::work(&rig, &|text| rig.prompt(text));
        take_a_wrong_turn_and_rewind(&rig);
        before.inspect(|typed| _ = sends_nothing(&rig, typed, "Brief written"));
        rig.terminal().submit("/clear");
        rig.settle();
        after.inspect(|typed| _ = sends_nothing(&rig, typed, "takes this brief along"));
        rig.prompt(DRAFT);
        assert!(rig.api.last().contains(RULE) && !rig.api.last().contains("Take a wrong turn"), "{before:?}");
    }
}

#[test]
fn a_compaction_can_be_undone_and_leaves_out_a_rewound_turn() {
    let rig = started();
    let send = |text: &str| rig.prompt(text);
    compacting::work(&rig, &send);
    take_a_wrong_turn_and_rewind(&rig);
    sends_nothing(&rig, "/compact brief", LINE);
    assert!(!assert_compacts(&rig, &send).contains("Take a wrong turn"));

    sends_nothing(&rig, "/compact undo", "Compacted");
    send("Look at all of it");
    assert!(has_result(&rig.api.last(), HISTORY) && rig.api.last().contains(DRAFT));
    assert!(rig.api.requests(Kind::Summary).is_empty());
    let brief = rig.home.rewarm(&["handoff", "--size", "45k", "--stdout"]);
    assert!(brief.matches(DRAFT).count() == 1 && !brief.contains("Take a wrong turn"), "{brief}");
}

#[test]
fn a_binary_that_fails_pays_for_no_summary() {
    let rig = started();
    compacting::work(&rig, &|text| rig.prompt(text));
    rig.age(BREAK);
    sends_nothing(&rig, DRAFT, PICKER);
    fs::remove_file(rig.home.rewarm_path()).unwrap();
    assert!(costs_nothing(&rig, "nothing was sent", || rig.terminal().press("3")).contains(DRAFT));
    assert_extends(&rig, &|_| rig.turn(|terminal| terminal.press("Enter")), "the prompt was given back");
    for (earlier, script) in [scene::CRASH, scene::HANG].into_iter().enumerate() {
        scene::replace_binary(&rig, script);
        rig.terminal().submit("/compact brief");
        rig.terminal().wait_until("the refusal", |screen| screen.matches("rewarm doctor").count() > earlier);
        rig.settle();
    }
    assert!(rig.api.requests(Kind::Summary).is_empty());
}

#[test]
fn with_auto_compaction_off_a_chosen_one_still_happens() {
    let mut rig = installed();
    scene::set_key(&rig, SETTINGS, "autoCompactEnabled", false.into());
    rig.start();
    compacting::work(&rig, &|text| rig.prompt(text));
    rig.age(BREAK);
    choose_compact(&rig, DRAFT);
    rig.terminal().wait_for(LINE);

    compacting::grow(&rig, &|text| rig.prompt(text));
    rig.age(BREAK);
    choose_compact(&rig, DRAFT);
    rig.terminal().wait_for("To turn that on");
    assert!(rig.home.read(SETTINGS).contains(r#""autoCompactEnabled":false"#));
}

#[test]
fn autopilot_cold_acts_after_a_slow_tool_and_puts_the_persons_variables_back() {
    let mut rig = installed();
    rig.home.set_env("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "90");
    scene::set_key(&rig, SETTINGS, "env", json!({"DISABLE_AUTO_COMPACT": "1"}));
    set_autopilot(&rig, "cold");
    rig.start();
    compacting::work(&rig, &|text| rig.prompt(text));
    compacting::autopilot_cold_acts_after_a_slow_tool(&rig);
    rig.terminal().wait_for(LINE);

    rig.api.report(Usage::context(500_000));
    rig.api.queue(Reply::shell("echo $CLAUDE_AUTOCOMPACT_PCT_OVERRIDE,$DISABLE_AUTO_COMPACT > variables"));
    assert_extends(&rig, &|text| rig.prompt(text), "auto-compaction is off");
    assert_eq!(rig.home.read("project/variables"), "90,1\n");
}

#[test]
fn autopilot_cold_acts_at_a_headless_prompt() {
    let rig = installed();
    compacting::autopilot_cold_acts_at_a_prompt(&rig, &headless(&rig));
}

#[test]
fn autopilot_full_acts_on_a_warm_cache() {
    let mut rig = installed();
    // Claude Code's own threshold lies below the size that this reaches.
    rig.home.set_env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "900000");
    compacting::autopilot_full_acts_on_a_warm_cache(&rig, &headless(&rig));
}

#[test]
fn the_ceiling_holds() {
    let rig = installed();
    compacting::the_ceiling_holds(&rig, &headless(&rig));
}

#[test]
fn autopilot_acts_in_an_editor_unless_switched_off() {
    let mut rig = installed();
    rig.home.set_env("CLAUDE_CODE_ENTRYPOINT", "claude-vscode");
    set_autopilot(&rig, "cold");
    rig.home.set_env("REWARM", "off");
    compacting::work(&rig, &headless(&rig));
    rig.age(BREAK);
    rig.api.report(Usage::context(LARGE));
    assert_extends(&rig, &headless(&rig), "rewarm is switched off");
    rig.api.report(Usage::default());
    rig.home.set_env("REWARM", "");
    rig.age(BREAK);
    assert_compacts(&rig, &headless(&rig));
    assert!(rig.log().contains(r#""entrypoint":"claude-vscode""#));
}

#[test]
fn only_autopilot_full_stands_in_for_the_automatic_summary() {
    let mut rig = installed();
    // The person's own threshold, far below where a compaction pays on a warm cache.
    rig.home.set_env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "200000");
    rig.home.set_env("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "30");
    let send = headless(&rig);
    let fill = || {
        rig.api.queue(Reply::shell("echo latest-$((6 * 7))-marker"));
        send("Check the totals");
        rig.api.report(Usage::context(60_000));
        send(compacting::LAST_PROMPT);
        rig.api.report(Usage::default());
    };
    let events = compacting::record_events(&rig);
    set_autopilot(&rig, "full");
    send(&format!("{GOAL}. {RULE}."));
    fill();
    assert_compacts(&rig, &send);
    assert!(events().contains(r#""event":"compacting","automatic":true"#), "{}", events());

    set_autopilot(&rig, "cold");
    fill();
    send(DRAFT);
    assert!(rig.api.last().contains(SUMMARY_MARK));
}

#[test]
fn autopilot_full_leaves_subagents_alone_and_never_thrashes() {
    let rig = started();
    let events = compacting::record_events(&rig);
    set_autopilot(&rig, "full");
    let task = json!({"description": "Look around", "prompt": "List the files"});
    rig.api.queue(Reply::tool("Agent", task));
    (0..2).for_each(|_| rig.api.queue(Reply::shell("ls")));
    rig.api.queue(Reply::text("There is one file."));
    rig.api.queue(Reply::text("The subagent is done."));
    rig.terminal().submit(&format!("{GOAL}. {RULE}."));
    rig.terminal().wait_for("The subagent is done.");
    rig.settle();
    assert_eq!(events().matches(r#""event":"step""#).count(), 1, "{}", events());

    // Every second request is large, which would be worth a compaction each time.
    let (before, steps) = (rig.api.conversation().len(), 14);
    (0..steps).for_each(|step| rig.api.queue(Reply::shell(&format!("until [ -e go{step} ]; do sleep 0.05; done"))));
    rig.api.report(Usage::context(340_000));
    rig.turn(|terminal| {
        terminal.submit(DRAFT);
        for step in 0..steps {
            terminal.wait_until("the next request", |_| rig.api.conversation().len() > before + step);
            rig.age(std::time::Duration::ZERO);
            rig.api.report(Usage::context(if step % 2 == 0 { 20_000 } else { 340_000 }));
            rig.home.write(&format!("project/go{step}"), "");
        }
    });
    assert_eq!(rewrites(&rig.api.conversation()[before..]), [1, 5, 9, 13]);
    assert!(rig.api.requests(Kind::Summary).is_empty() && !rig.log().contains("thrashing"));
}
