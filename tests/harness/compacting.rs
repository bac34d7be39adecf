//! Compacting with the brief, and autopilot: what must hold in every harness that takes a summary.

use serde_json::{Value, json};

use crate::{
    BREAK,
    rig::{Kind, Reply, Request, Rig, SUMMARY_MARK, Usage},
    scene::*,
};

/// The start of the one line on screen.
pub const LINE: &str = "rewarm compacted";
pub const LAST_PROMPT: &str = "Convert the second report";
/// The output of the last exchange's command.
pub const LATEST: &str = "latest-42-marker";
/// It runs until the file `ended` is there.
pub const SLOW: &str = "touch begun; until [ -e ended ]; do sleep 0.2; done; echo latest-$((6 * 7))-marker";
pub const LARGE: u64 = 212_000;

/// Sends a prompt in the same session, and waits for the end of its turn.
pub type Send<'a> = &'a dyn Fn(&str);

/// An old command, and a last exchange with another, in a session that is large and still warm.
pub fn work(rig: &Rig, send: Send) {
    rig.api.think();
    rig.api.queue(Reply::shell("echo history-$((6 * 7))-marker"));
    send(&format!("{GOAL}. {RULE}."));
    grow(rig, send);
}

/// Makes the session large again.
pub fn grow(rig: &Rig, send: Send) {
    rig.api.report(Usage::context(LARGE));
    send("Check the totals");
    rig.api.queue(Reply::shell("echo latest-$((6 * 7))-marker"));
    send(LAST_PROMPT);
    rig.api.report(Usage::default());
}

pub fn set_autopilot(rig: &Rig, setting: &str) {
    rig.home.rewarm(&["autopilot", setting]);
}

/// The brief stands in place of the old history, and the last exchange is whole, but for its thinking.
#[track_caller]
pub fn assert_compacted(rig: &Rig, request: &Request) {
    let messages = request.messages();
    assert!(rig.api.requests(Kind::Summary).is_empty(), "a summary was paid for");
    assert!(request.contains(OWN_SUMMARY) && request.contains(RULE), "no brief in {messages:#?}");
    assert!(!has_result(request, HISTORY), "the old history is in {messages:#?}");
    assert!(request.contains(LATEST), "the last command is not in {messages:#?}");
    let last = messages.iter().rfind(|it| it.role == "assistant").unwrap();
    let is_real = has_result(request, LATEST) || rig.api.replies().contains(&last.text());
    assert!(is_real, "the last exchange is only quoted in {messages:#?}");
    assert!(messages.iter().flat_map(|it| &it.blocks).all(|block| block["type"] != "thinking"), "{messages:#?}");
    let persons: String = messages.iter().filter(|it| it.role == "user").map(|it| it.text()).collect();
    assert!(persons.contains(RULE), "the person's words lost their role in {messages:#?}");
    assert!(!persons.contains(HISTORY) && !persons.contains(LATEST), "tool output has the person's role: {persons}");
}

/// Sends a prompt, and checks that its request only adds to the last one.
#[track_caller]
pub fn assert_extends(rig: &Rig, send: Send, why: &str) {
    let before = rig.api.last();
    send("Carry on");
    let after = rig.api.last();
    assert!(after.extends(&before), "{why}: {:#?}\nafter {:#?}", after.messages(), before.messages());
}

/// Sends a prompt, and checks that the history was compacted before it.
#[track_caller]
pub fn assert_compacts(rig: &Rig, send: Send) -> Request {
    let before = rig.api.conversation().len();
    send(DRAFT);
    let first = rig.api.conversation().remove(before);
    assert_compacted(rig, &first);
    assert!(first.messages().iter().rfind(|it| it.role == "user").unwrap().text().contains(DRAFT));
    first
}

/// `cold` acts on a lost cache only, each time from the original log. `pause` stops it.
pub fn autopilot_cold_acts_at_a_prompt(rig: &Rig, send: Send) {
    set_autopilot(rig, "cold");
    work(rig, send);
    rig.api.report(Usage::context(LARGE));
    assert_extends(rig, send, "the cache is warm");
    rig.home.rewarm(&["pause"]);
    rig.age(BREAK);
    assert_extends(rig, send, "rewarm is paused");
    rig.home.rewarm(&["pause", "off"]);

    let mut sizes = Vec::new();
    for _ in 0..5 {
        // More than a brief holds, so that the first one is already as large as any.
        rig.api.queue(Reply::Text((0..4_000).map(|row| format!("Row {row} adds up. ")).collect()));
        grow(rig, send);
        rig.age(BREAK);
        let first = assert_compacts(rig, send);
        assert_eq!(first.body.to_string().matches(OWN_SUMMARY).count(), 1);
        sizes.push(first.body.to_string().len());
    }
    let brief_size = 45_000;
    let fixed = rig.api.conversation()[0].body.to_string().len();
    assert!(sizes.iter().all(|size| *size < fixed + brief_size * 11 / 10), "{sizes:?} beside {fixed}");
    rig.age(BREAK);
    assert_extends(rig, send, "it has not grown since the compaction");
    assert_the_log_reads_right(rig, sizes.len());
}

/// With autopilot off a cold session is left alone, and rewarm is not run between requests. `full` needs no break.
pub fn autopilot_full_acts_on_a_warm_cache(rig: &Rig, send: Send) {
    let events = record_events(rig);
    work(rig, send);
    rig.age(BREAK);
    rig.api.report(Usage::context(400_000));
    rig.api.queue(Reply::shell("echo latest-$((6 * 7))-marker"));
    assert_extends(rig, send, "autopilot is off");
    assert!(events().contains(r#""event":"prompt""#) && !events().contains(r#""event":"step""#), "{}", events());

    set_autopilot(rig, "full");
    rig.api.report(Usage::default());
    assert_compacts(rig, send);
    assert_extends(rig, send, "the second request");
}

/// Puts a script in front of the binary. Gives a way to read what it has been told.
pub fn record_events(rig: &Rig) -> impl Fn() -> String {
    let [binary, real, log] = ["rewarm", "real", "events"].map(|name| rig.home.path(&format!("downloads/{name}")));
    std::fs::rename(binary, &real).unwrap();
    replace_binary(
        rig,
        &format!("[ $1 = hook ] || exec {0} \"$@\"; tee -a {1} | {0} \"$@\"", real.display(), log.display()),
    );
    move || std::fs::read_to_string(&log).unwrap_or_default()
}

/// Lets the cache expire during a command, in the terminal UI. A prompt that is typed meanwhile is not lost.
pub fn autopilot_cold_acts_after_a_slow_tool(rig: &Rig) {
    rig.api.report(Usage::context(LARGE));
    rig.api.queue(Reply::shell(SLOW));
    rig.terminal().submit("Run the long job");
    wait_for_the_command(rig);
    rig.api.report(Usage::default());
    rig.age(BREAK);
    rig.terminal().submit("And mind the rounding");
    rig.terminal().settle();
    rig.turn(|_| rig.home.write("project/ended", ""));
    assert!(rig.api.last().contains("And mind the rounding"));
    assert_compacted(rig, &rig.api.last());
    assert!(rig.api.last().contains("Run the long job") && has_result(&rig.api.last(), LATEST));
}

pub fn wait_for_the_command(rig: &Rig) {
    rig.home.stdout(rig.home.command("sh").args(["-c", "until [ -e begun ]; do sleep 0.1; done"]));
}

/// `unattended_ceiling` acts in mid-turn with autopilot off, and once.
pub fn the_ceiling_holds(rig: &Rig, send: Send) {
    rig.home.write(".config/rewarm/config.toml", "unattended_ceiling = \"45k\"");
    rig.api.think();
    rig.api.queue(Reply::shell("echo history-$((6 * 7))-marker"));
    send(&format!("{GOAL}. {RULE}."));

    rig.api.report(Usage::context(60_000));
    let before = rig.api.conversation().len();
    (0..4).for_each(|_| rig.api.queue(Reply::shell("echo latest-$((6 * 7))-marker")));
    send(DRAFT);
    let requests = &rig.api.conversation()[before..];
    let rewrites: Vec<_> = requests.windows(2).filter(|pair| !pair[1].extends(&pair[0])).collect();
    assert_eq!(rewrites.len(), 1, "the later steps are as large, but have not grown since the compaction");
    assert_compacted(rig, &rewrites[0][1]);
    assert!(rewrites[0][1].contains(DRAFT));
}

/// What rewarm's readers make of a log whose last compaction has had one small reply.
pub fn assert_the_log_reads_right(rig: &Rig, compactions: usize) {
    let read = |args: &[&str]| serde_json::from_str::<Value>(&rig.home.rewarm(args)).unwrap();
    let advice = read(&["advise", "--json"]);
    assert!(advice["context_tokens"].as_u64().is_some_and(|tokens| tokens.abs_diff(20_000) < 1_000), "{advice:#}");
    let audit = read(&["audit", "--json"]);
    assert_eq!(audit["totals"]["requests"], json!(rig.api.conversation().len()), "{audit:#}");
    let costs = audit["compactions"].as_array().unwrap().iter().map(|it| it["summary_cost"].as_f64());
    assert_eq!(costs.collect::<Vec<_>>(), vec![Some(0.0); compactions], "{audit:#}");
    let brief = rig.home.rewarm(&["handoff", "--size", "45k", "--stdout"]);
    assert!(brief.contains(RULE) && !brief.contains(OWN_SUMMARY) && !brief.contains(SUMMARY_MARK), "{brief}");
}
