use rewarm_handoff::{LIMIT, Options, ancestors, brief, reminder};
use rewarm_session::{EventKind, Task, TaskStatus, Tool, ToolStatus};

use crate::script::{Script, assert_holds, section};

const GOAL: &str = "Port billing to the ledger API.";

#[test]
fn ten_handoffs_keep_the_first_goal_and_every_rule() {
    let rule = |link| format!("Never touch table number {link}.");
    let mut text = Script::new("s0").prompt(GOAL).prompt(&rule(0)).routine(40).brief();
    for link in 1..=10 {
        let mut script = Script::new(&format!("s{link}"));
        match link % 4 {
            0 => script.push(EventKind::Supplied(text.into())),
            1 => script
                .prompt("Go on with the work.")
                .push(EventKind::Injected(format!("<note>From a hook: {text}</note>").into())),
            2 => script.push(EventKind::Summary(format!("The story so far:\n{text}").into())),
            _ => script.prompt(&format!("Read this:\n{text}\nThen go on.")),
        };
        let made = brief(&script.prompt(&rule(link)).routine(40).0, &Options::default());
        assert_eq!((made.goal.as_str(), made.rules), (GOAL, (0..=link).map(rule).collect()));
        let ids: Vec<String> = ancestors(&script.0).into_iter().map(|(_, id)| id).collect();
        assert_eq!(ids, (0..link).rev().map(|link| format!("s{link}")).collect::<Vec<_>>());
        text = made.text;
        assert_eq!(section(&text, "Standing").matches("Never touch").count(), link + 1);
        assert!(
            text.matches("Handoff brief").count() == 1 && text.matches("## Goal").count() == 1 && text.len() <= LIMIT
        );
    }
}

#[test]
fn a_session_that_did_nothing_passes_the_work_on() {
    let mut first = Script::asking(GOAL);
    first.call(Tool::Plan { text: "# By table\n1. Users".into() }, ToolStatus::Done, "").edit("src/a.rs");
    let tasks = Tool::Tasks(vec![Task { subject: "Orders".into(), status: TaskStatus::Pending }]);
    first.prompt("Älä koske tietokantaan.").call(tasks, ToolStatus::Done, "").reply("Users are moved.");
    let text = Script::new("s2").push(EventKind::Supplied(first.brief().into())).edit("src/a.rs").brief();
    assert_holds(
        &text,
        &["By table\n  | 1. Users", "[ ] Orders", "Älä koske", "Users are moved.", "Edited: src/a.rs\n"],
    );
}

#[test]
fn what_the_person_wrote_into_a_brief_is_carried() {
    let edited = Script::asking("Port it. Never push.").brief().replace("\n- > Never push.", "\n- Tabs, not spaces.");
    let next = brief(&Script::new("s2").push(EventKind::Supplied(edited.into())).0, &Options::default());
    assert_eq!(next.rules, ["Tabs, not spaces."]);
}

#[test]
fn a_brief_picked_up_later_leaves_the_goal_alone() {
    let other = Script::new("s0").prompt("Speed up the search. Never add an index.").brief();
    let made = brief(&Script::asking(GOAL).edit("a.rs").push(EventKind::Supplied(other.into())).0, &Options::default());
    assert_eq!((made.goal.as_str(), &made.rules[..]), (GOAL, &["Never add an index.".to_owned()][..]));
}

#[test]
fn its_own_reminder_changes_nothing() {
    let mut script = Script::asking("Port billing. Never push to main.");
    let before = script.edit("a.rs").brief();
    let reminder = reminder(&script.0).unwrap();
    assert_eq!(script.push(EventKind::Supplied(reminder.into())).brief(), before);
    assert_eq!(ancestors(&script.0), []);
}
