//! What Pi and both OpenCodes must do alike, since each shows rewarm's menu.

use crate::{
    BREAK,
    compacting::{self, LINE},
    rig::{Kind, Reply, Rig, SUMMARY_MARK, Usage},
    scene::*,
};

pub const MENU: &str = "1. Continue";

/// The rows of the menu, for a harness that takes a summary or does not.
pub fn ways(takes_summary: bool) -> [&'static str; 4] {
    ["continue", "handoff", if takes_summary { "compact with the brief" } else { "compact" }, "fresh"]
}

pub fn start_afresh(rig: &Rig) {
    rig.terminal().submit("/new");
    rig.terminal().wait_until("the old session to leave the screen", |screen| !screen.contains("Mock reply"));
    rig.settle();
}

/// Has the prompt held, with whatever is in the box, and gives the digit of `way`.
fn hold(rig: &Rig, way: &str) -> String {
    let screen = sends_nothing(rig, DRAFT, MENU).to_lowercase();
    assert_eq!(screen.matches("(advised)").count(), 1, "{screen}");
    assert!(screen.contains("conversation."), "a row is cut short in\n{screen}");
    let name = way.split(' ').next().unwrap();
    let row = screen.find(&format!(". {name}:")).unwrap_or_else(|| panic!("no {way} in\n{screen}"));
    screen[row - 1..row].to_owned()
}

pub fn choose(rig: &Rig, way: &str) {
    let digit = hold(rig, way);
    assert_goes(rig, way, || rig.turn(|terminal| terminal.press(&digit)));
}

/// As the countdown gives it.
fn price_of_a_miss(screen: &str) -> &str {
    screen.split_once(" · miss ").and_then(|(_, rest)| rest.split_whitespace().next()).unwrap_or_default()
}

/// Chooses Compact for a prompt that `attach` has begun, and carries on, also after opening the session again.
pub fn compact_keeps_the_last_exchange_and_shows_one_line(rig: &mut Rig, attach: impl FnOnce(&Rig), resume: &[&str]) {
    compacting::work(rig, &|text| rig.prompt(text));
    let before = price_of_a_miss(&rig.terminal().wait_for("warm for")).to_owned();
    rig.age(BREAK);
    attach(rig);
    let digit = hold(rig, "compact");
    let first = compacting::assert_compacts(rig, &|_| rig.turn(|terminal| terminal.press(&digit)));
    assert!(has_result(&first, compacting::LATEST), "the last call is only quoted in {:#?}", first.messages());
    for part in ["system", "tools"] {
        assert!(first.body[part] == rig.api.conversation()[0].body[part], "{part} changed");
    }
    let screen =
        rig.terminal().wait_until("a new countdown", |screen| !["", &before].contains(&price_of_a_miss(screen)));
    println!("{}", screen.trim_end());
    assert!(screen.matches(LINE).count() == 1 && !screen.contains(OWN_SUMMARY), "{screen}");
    assert!(!rig.api.saw(LINE));

    compacting::assert_extends(rig, &|text| rig.prompt(text), "the second request");
    rig.quit();
    rig.start_with(resume);
    compacting::assert_extends(rig, &|text| rig.prompt(text), "after a resume");
    compacting::assert_the_log_reads_right(rig, 1);
}

/// `/compact brief` needs no hold. A binary that fails costs nothing, there or at a choice. `/compact` is the harness's.
pub fn only_a_plain_compact_pays_for_a_summary(rig: &Rig, dismiss: impl Fn()) {
    let (send, compactions) = (|text: &str| rig.prompt(text), || rig.log().matches(LINE).count());
    compacting::grow(rig, &send);
    let before = compactions();
    rig.terminal().submit("/compact brief");
    rig.terminal().wait_until("the compaction in the log", |_| compactions() > before);
    rig.settle();
    println!("{}", rig.terminal().screen().trim_end());
    compacting::assert_compacts(rig, &send);

    compacting::grow(rig, &send);
    rig.age(BREAK);
    let digit = hold(rig, "compact");
    let (binary, aside) = (rig.home.rewarm_path(), rig.home.path("downloads/aside"));
    std::fs::rename(&binary, &aside).unwrap();
    assert!(costs_nothing(rig, "nothing was sent", || rig.terminal().press(&digit)).contains(DRAFT));
    compacting::assert_extends(rig, &|_| rig.turn(|terminal| terminal.press("Enter")), "the prompt was given back");
    replace_binary(rig, HANG);
    sends_nothing(rig, "/compact brief", "rewarm doctor");
    dismiss();
    std::fs::rename(aside, binary).unwrap();
    assert!(rig.api.requests(Kind::Summary).is_empty());

    rig.compact();
    rig.api.queue(Reply::text("The summary is enough."));
    send(DRAFT);
    let request = rig.api.last();
    assert!(request.contains(SUMMARY_MARK) && request.contains(REMINDER), "{:#?}", request.messages());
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
    let assert_whole = lengthen_the_brief(rig, "The ledger rounds half to even.");
    start_afresh(rig);
    rig.prompt(DRAFT);
    let request = rig.api.last();
    assert!([GOAL, RULE, "the third report"].iter().all(|text| request.contains(text)));
    assert_whole(&request);
    assert!(!has_result(&request, HISTORY) && !rig.api.saw(ADVICE));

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
    // A toast may be gone by the time that the screen has settled.
    rig.turn(|terminal| {
        terminal.submit("Second step");
        println!("{}", terminal.wait_for("rewarm: ").trim_end());
    });
    rig.api.report(Usage::default());
    rig.prompt("Third step");
    assert!(!rig.api.saw("rewarm: "));
}

/// `resume` are the arguments that open the last session again.
pub fn only_a_person_is_told_of_a_cold_session(rig: &mut Rig, resume: &[&str]) {
    rig.quit();
    assert!(rig.home.rewarm(&["handoff", "--list"]).contains("Port the billing"), "no brief at the session's end");
    rig.launch(resume);
    println!("{}", rig.terminal().wait_for("rewarm: ").trim_end());
    rig.settle();
    rig.quit();
    rig.resume_headless("Work alone");
    assert!(rig.api.last().contains("Work alone") && has_result(&rig.api.last(), HISTORY));
}
