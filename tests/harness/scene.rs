//! The story that the tests play in each harness: some work, a long break, a prompt, and a choice.

use std::{fs, path::PathBuf};

use crate::{
    BREAK,
    rig::{Harness, Kind, Reply, Request, Rig, SUMMARY_MARK, Usage},
};

pub const GOAL: &str = "Port the billing module to the ledger API";
pub const RULE: &str = "Never touch the files under migrations";
/// Only in a tool's output. A brief may quote it, but only the old history has it as a result.
pub const HISTORY: &str = "history-42-marker";
pub const DRAFT: &str = "Now add the tests";
/// The title of a brief for another session, and of one for a compaction.
pub const BRIEF: &str = "Handoff brief from rewarm";
pub const OWN_SUMMARY: &str = "Compacted history from rewarm";
pub const REMINDER: &str = "Reminder from rewarm";
pub const ADVICE: &str = "Quality is not priced";

pub fn installed(harness: impl Harness + 'static) -> Rig {
    let rig = Rig::new(harness);
    rig.home.rewarm(&["install"]);
    rig
}

/// Whether a real tool result holds this text.
pub fn has_result(request: &Request, text: &str) -> bool {
    let mut blocks = request.messages().into_iter().flat_map(|message| message.blocks);
    blocks.any(|block| block.get("text").is_none() && block.to_string().contains(text))
}

/// Works until the session is large, and takes a break.
pub fn go_cold(rig: &Rig) {
    rig.api.queue(Reply::shell("echo history-$((6 * 7))-marker"));
    rig.prompt(&format!("{GOAL}. {RULE}."));
    rig.api.report(Usage::context(212_000));
    rig.prompt("Check the totals");
    rig.prompt("Convert the second report");
    rig.api.report(Usage::default());
    rig.age(BREAK);
}

/// Does something, waits for `shown`, and checks that nothing at all reached the API.
pub fn costs_nothing(rig: &Rig, shown: &str, act: impl FnOnce()) -> String {
    let before = rig.api.all().len();
    act();
    rig.terminal().wait_for(shown);
    rig.settle();
    let screen = rig.terminal().screen();
    assert_eq!(rig.api.all().len(), before, "{screen}");
    println!("{}", screen.trim_end());
    screen
}

pub fn sends_nothing(rig: &Rig, text: &str, shown: &str) -> String {
    costs_nothing(rig, shown, || rig.terminal().submit(text))
}

/// Checks that `choose` sends the held prompt once, and in the way that `way` names.
pub fn assert_goes(rig: &Rig, way: &str, choose: impl FnOnce()) {
    let count = || [Kind::Conversation, Kind::Summary].map(|kind| rig.api.requests(kind).len());
    let before = count();
    choose();
    let (request, screen) = (rig.api.last(), rig.terminal().screen());
    println!("{}", screen.trim_end());
    let title = if way == "compact with the brief" { OWN_SUMMARY } else { BRIEF };
    let [brief, summary, reminder] = [title, SUMMARY_MARK, REMINDER].map(|text| request.contains(text));
    let found = [has_result(&request, HISTORY), brief, summary, reminder];
    let expected = match way {
        "continue" => [true, false, false, false],
        "handoff" | "compact with the brief" => [false, true, false, false],
        "compact" => [false, false, true, true],
        _ => [false; 4],
    };
    assert_eq!(found, expected, "{way}: history, brief, summary and reminder\n{screen}");
    assert_eq!(request.body.to_string().matches(DRAFT).count(), 1, "{way}\n{screen}");
    assert_eq!(request.contains(RULE), way != "fresh", "{way}\n{screen}");
    assert!(!request.contains("would rewrite"), "advice reached the model");
    assert_eq!(count()[0], before[0] + 1, "{way}\n{screen}");
    assert_eq!(count()[1] > before[1], way == "compact", "{way}\n{screen}");

    let record: serde_json::Value = serde_json::from_str(&rig.home.read(".local/share/rewarm/holds.json")).unwrap();
    assert_eq!(record["holds"].as_array().unwrap().last().unwrap()["chosen"], way.split(' ').next().unwrap());
}

/// Lets the cache expire while a command runs, and types a prompt meanwhile.
pub fn assert_a_mid_turn_prompt_is_not_held(rig: &Rig) {
    rig.api.report(Usage::context(212_000));
    rig.api.queue(Reply::shell("touch begun; until [ -e ended ]; do sleep 0.2; done"));
    rig.terminal().submit("Run the long job");
    rig.terminal().wait_until("the command to run", |_| rig.home.path("project/begun").exists());
    rig.api.report(Usage::default());
    rig.age(BREAK);
    rig.terminal().submit("And mind the rounding");
    rig.terminal().settle();
    rig.home.write("project/ended", "");
    // Codex may abandon a request for the sake of the prompt, so no one reply is sure to show.
    rig.terminal().wait_until("the prompt to reach the API", |_| rig.api.saw("And mind the rounding"));
    rig.settle();
    assert!(!rig.home.path(".local/share/rewarm/holds.json").exists());
}

pub const CRASH: &str = "echo '{\"effects\":'; kill -SEGV $$";
pub const HANG: &str = "exec sleep 60";

pub fn replace_binary(rig: &Rig, script: &str) {
    rig.home.write("downloads/script", format!("#!/bin/sh\n{script}\n"));
    rig.home.stdout(rig.home.command("install").arg(rig.home.path("downloads/script")).arg(rig.home.rewarm_path()));
}

/// Sends a prompt to a cold session with a binary that crashes, then one that hangs, then none.
pub fn assert_a_broken_binary_blocks_nothing(rig: &Rig) {
    for (prompt, script) in [("Go on despite a crash", CRASH), ("Go on despite a hang", HANG)] {
        replace_binary(rig, script);
        rig.prompt(prompt);
        assert!(rig.api.last().contains(prompt));
    }
    fs::remove_file(rig.home.rewarm_path()).unwrap();
    rig.prompt(DRAFT);
    assert!(rig.api.last().contains(DRAFT) && rig.api.last().contains(HISTORY));
}

/// Adds notes to the brief that `/handoff` has just written, until it is nearly as long as any. Gives a check that a
/// request holds them all.
pub fn lengthen_the_brief(rig: &Rig, words: &str) -> impl Fn(&Request) {
    let mut briefs =
        fs::read_dir(rig.home.path(".local/share/rewarm/briefs")).unwrap().map(|file| file.unwrap().path());
    let brief = briefs.find(|path| path.to_string_lossy().ends_with(".1.md")).unwrap();
    let count = 40_000 / (words.chars().count() + 6);
    let notes: String = (0..count).map(|line| format!("{line} {words}\n")).collect();
    fs::write(&brief, fs::read_to_string(&brief).unwrap() + &notes).unwrap();
    move |request| assert_eq!(request.body.to_string().matches(words).count(), count)
}

/// Changes one top-level key of a JSON file in the home.
pub fn set_key(rig: &Rig, file: &str, key: &str, value: serde_json::Value) {
    let mut settings: serde_json::Value = serde_json::from_str(&rig.home.read(file)).unwrap();
    settings[key] = value;
    rig.home.write(file, settings);
}

/// A picture of one pixel.
pub fn write_image(rig: &Rig) -> PathBuf {
    const PIXEL: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
        \0\0\0\nIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01\x48\xaf\xa4\x71\0\0\0\0IEND\xae\x42\x60\x82";
    let image = rig.home.path("pixel.png");
    fs::write(&image, PIXEL).unwrap();
    image
}

pub fn paste_image(rig: &Rig) {
    rig.terminal().type_text(&format!("\x1b[200~{}\x1b[201~", write_image(rig).display()));
}

pub fn assert_no_hook_failed(rig: &Rig) {
    let report = rig.home.rewarm(&["doctor"]);
    assert!(report.contains("Last hook error: none"), "{report}");
}
