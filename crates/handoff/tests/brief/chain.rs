//! One brief after another.

use rewarm_handoff::{LIMIT, Options, ancestors, brief};
use rewarm_session::{EventKind, Task, TaskStatus, Tool, ToolStatus};

use crate::script::{Script, assert_holds, assert_in_order, assert_lacks, section};

const GOAL: &str = "Port billing to the ledger API.";

#[test]
fn ten_handoffs_keep_the_first_goal_every_rule_and_a_pin_with_or_without_the_logs() {
    let tables =
        ["users", "orders", "refunds", "taxes", "ledgers", "payouts", "coupons", "carts", "plans", "seats", "fees"];
    let rules = tables.map(|table| format!("Never drop {table}."));
    for has_logs in [false, true] {
        let mut first = Script::new("s0");
        let text = first.prompt(GOAL).prompt(&rules[0]).routine(40).brief();
        let (mut text, mut logs) =
            (text.replace("## Standing instructions\n", "## Standing instructions\nTabs.\n"), vec![first.0]);
        for link in 1..=10 {
            let mut script = Script::new(&format!("s{link}"));
            match link % 4 {
                0 => script.given(&text),
                1 => script
                    .prompt("Go on.")
                    .push(EventKind::Injected(format!("<note>From a hook: {text}</note>").into())),
                2 => script.push(EventKind::Summary(format!("The story so far:\n{text}").into())),
                _ => script.prompt(&format!("Read this:\n{text}\nThen go on.")),
            };
            script.prompt(&rules[link]).routine(40);
            let made = brief(&script.0, &Options { earlier: if has_logs { &logs } else { &[] }, ..Options::default() });
            assert_eq!((made.goal.as_str(), &made.rules[..]), (GOAL, &rules[..=link]));
            let ids: Vec<String> = ancestors(&script.0).into_iter().map(|(_, id)| id).collect();
            assert_eq!(ids, (0..link).rev().map(|link| format!("s{link}")).collect::<Vec<_>>());
            text = made.text.to_string();
            assert_in_order(&text, &rules[..=link].iter().map(String::as_str).collect::<Vec<_>>());
            assert_eq!(section(&text, "Standing"), "Standing instructions\n> Tabs.\n");
            assert!(
                ["Handoff brief", GOAL].iter().all(|it| text.matches(it).count() == 1) && text.chars().count() <= LIMIT
            );
            logs.push(script.0);
        }
    }
}

#[test]
fn a_log_gives_back_what_its_brief_left_out_but_nothing_said_since() {
    let mut first = Script::asking(GOAL);
    let short = first.routine(20).sized(2_000);
    first.prompt("Rewrite it all in Perl.");
    let text = Script::new("s2").given(&short).after(&[first.0]);
    assert_lacks(&short, &["number 5 "]);
    assert_holds(&text, &["number 5 "]);
    assert_lacks(&text, &["Perl"]);
}

#[test]
fn a_session_that_did_nothing_passes_the_work_on_without_the_log() {
    let mut first = Script::asking(GOAL);
    first
        .call(Tool::Plan { text: "# By table\n1. Users".into() }, ToolStatus::Done, "")
        .edit("src/a.rs")
        .edit("src/b.rs");
    let tasks = Tool::Tasks(vec![Task { subject: "Orders".into(), status: TaskStatus::Pending }]);
    first.call(tasks, ToolStatus::Done, "").reply("Users are moved.");
    let text = Script::new("s2").given(&first.brief()).brief();
    let wanted = ["| # By table\n| 1. Users", "| Users are moved.", "src/: b.rs, a.rs\n", "[ ] Orders"];
    assert_in_order(&text, &wanted);
}

#[test]
fn a_brief_picked_up_later_leaves_the_goal_alone() {
    let other = Script::new("s0").prompt("Speed up the search.").brief();
    let made = brief(&Script::asking(GOAL).edit("a.rs").given(&other).0, &Options::default());
    assert_eq!(made.goal, GOAL);
    assert_in_order(&made.text, &[GOAL, "Speed up the search."]);
}

#[test]
fn its_own_reminder_adds_nothing() {
    let mut script = Script::asking("Port billing. Never push to main.");
    let before = script.edit("a.rs").brief();
    let reminder = script.reminder().unwrap();
    assert_eq!(section(&script.given(&reminder).brief(), "Conversation"), section(&before, "Conversation"));
    assert_eq!(ancestors(&script.0), []);
}
