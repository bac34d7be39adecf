//! What Pi and both OpenCodes must do alike, since each shows rewarm's menu.

use crate::{
    rig::{Rig, Usage},
    scene::*,
};

pub const MENU: &str = "1. Continue";
pub const WAYS: [&str; 5] = ["continue", "handoff", "compact", "fresh", "compact with the brief"];

pub fn start_afresh(rig: &Rig) {
    rig.terminal().submit("/new");
    rig.settle();
}

/// Has the prompt held, with whatever is in the box, and presses the digit of `way`.
pub fn choose(rig: &Rig, way: &str) {
    let screen = sends_nothing(rig, DRAFT, MENU);
    assert_eq!(screen.matches("(advised)").count(), 1, "{screen}");
    let row = screen.to_lowercase().find(&format!(". {way}:")).unwrap_or_else(|| panic!("no {way} in\n{screen}"));
    let digit = &screen.to_lowercase()[row - 1..row];
    assert_goes(rig, way, || rig.turn(|terminal| terminal.press(digit)));
}

pub fn escape_gives_the_prompt_back_and_enter_continues(rig: &Rig) {
    sends_nothing(rig, DRAFT, MENU);
    assert!(costs_nothing(rig, "nothing was sent", || rig.terminal().press("Escape")).contains(DRAFT));
    assert_goes(rig, "continue", || rig.turn(|terminal| terminal.press("Enter")));
}

/// `dismiss` closes a command's answer.
pub fn commands_cost_nothing(rig: &Rig, dismiss: impl Fn()) {
    let command = |typed: &str, shown: &str| {
        sends_nothing(rig, typed, shown);
        dismiss();
    };
    command("/advise", ADVICE);
    command("/handoff the third report", "Brief written");
    start_afresh(rig);
    rig.prompt(DRAFT);
    let request = rig.api.last();
    assert!([GOAL, RULE, "the third report"].iter().all(|text| request.contains(text)));
    assert!(!request.contains(HISTORY) && !rig.api.saw(ADVICE));

    start_afresh(rig);
    rig.prompt("Something else entirely");
    assert!(!rig.api.last().contains(RULE), "the brief loaded twice");

    start_afresh(rig);
    command("/advise", "This session is empty");
    command("/pickup third report", "takes this brief along");
    rig.prompt("Where were we");
    assert!(rig.api.last().contains(RULE) && !rig.api.saw("takes this brief along"));
}

pub fn a_large_warm_session_gets_a_note(rig: &Rig) {
    rig.prompt(GOAL);
    rig.api.report(Usage::context(400_000));
    rig.prompt("Second step");
    println!("{}", rig.terminal().wait_for("rewarm: ").trim_end());
    rig.api.report(Usage::default());
    rig.prompt("Third step");
    assert!(!rig.api.saw("rewarm: "));
}

/// `resume` are the arguments that open the last session again.
pub fn only_a_person_is_told_of_a_cold_session(rig: &mut Rig, resume: &[&str]) {
    rig.quit();
    assert!(rig.home.rewarm(&["handoff", "--list"]).contains("Port the billing"), "no brief at the session's end");
    rig.start_with(resume);
    println!("{}", rig.terminal().wait_for("rewarm: cache expired").trim_end());
    rig.quit();
    rig.resume_headless("Work alone");
    assert!(rig.api.last().contains("Work alone") && rig.api.last().contains(HISTORY));
}
