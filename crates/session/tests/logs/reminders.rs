//! What Claude Code told the model that must outlast a compaction with the brief.

use serde_json::{Value, json};

use crate::support::*;

fn told(attachment: Value, text: &str) -> Value {
    let rendered = json!([{"content": format!("<system-reminder>\n{text}\n</system-reminder>")}]);
    json!({"type": "attachment", "attachment": attachment, "rendered": rendered})
}

fn said(kind: &str, text: &str) -> Value {
    told(json!({"type": kind}), text)
}

fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

fn skill(name: &str, text: &str) -> [Value; 2] {
    let typed = prompt(&format!("<command-message>{name}</command-message><command-name>/{name}</command-name>"));
    [typed, json!({"type": "user", "isMeta": true, "message": {"content": text}})]
}

/// The rows are named r0, r1 and so on.
fn reminders(rows: &[Value], kept_from: Option<&str>) -> Vec<String> {
    let mut rows = rows.to_vec();
    for (at, row) in rows.iter_mut().enumerate() {
        row["uuid"] = format!("r{at}").into();
        row["parentUuid"] = at.checked_sub(1).map(|parent| format!("r{parent}")).into();
    }
    whole(&Saved::rows(&rows)).reminders(kept_from)
}

#[test]
fn a_list_grows_until_a_compaction_starts_it_over() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    let mut rows = vec![prompt("Go"), said("skill_listing", "a, b"), said("file", "text"), said("skill_listing", "c")];
    assert_eq!(reminders(&rows, None), ["a, b", "c"]);
    assert_eq!(reminders(&rows, Some("r3")), ["a, b"]);

    // The mod withholds a text that it has put back itself.
    let withheld = json!({"type": "attachment", "attachment": {"type": "skill_listing"}});
    rows.extend([boundary.clone(), withheld, said("skill_listing", "d")]);
    assert_eq!(reminders(&rows, None), ["a, b", "c", "d"]);
    rows.extend([boundary, said("skill_listing", "a, c, d")]);
    assert_eq!(reminders(&rows, None), ["a, c, d"]);
}

#[test]
fn plan_mode_lasts_until_its_exit_even_among_the_kept_rows() {
    let sparse = told(json!({"type": "plan_mode", "reminderType": "sparse"}), "See above");
    let mut rows = vec![prompt("Go"), said("plan_mode", "Only plan"), sparse, prompt("Go on")];
    assert_eq!(reminders(&rows, Some("r3")), ["Only plan"]);
    rows.push(said("plan_mode_exit", "Act"));
    assert_eq!(reminders(&rows, Some("r3")), [""; 0]);
}

#[test]
fn what_was_superseded_is_not_put_back() {
    let rules = told(json!({"type": "nested_memory", "path": "/tax/CLAUDE.md"}), "In dollars");
    let mut rows = vec![prompt("Go"), said("model", "Opus"), rules, said("model", "Sonnet")];
    assert_eq!(reminders(&rows, None), ["In dollars", "Sonnet"]);
    rows.push(told(json!({"type": "edited_text_file", "filename": "/tax/CLAUDE.md"}), "It changed"));
    assert_eq!(reminders(&rows, None), ["Sonnet"]);
}

#[test]
fn a_plan_is_put_back_once_it_is_accepted() {
    let call = json!([{"type": "tool_use", "id": "p", "name": "ExitPlanMode", "input": {"plan": "1. Users"}}]);
    let mut rows = vec![prompt("Go"), json!({"type": "assistant", "message": {"id": "r", "content": call}})];
    assert_eq!(reminders(&rows, None), [""; 0]);
    rows.push(json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "p"}]}}));
    assert!(reminders(&rows, None)[0].ends_with("\n\n1. Users"));
}

#[test]
fn each_skill_comes_once_and_all_of_them_within_a_bound() {
    let (long, longer) = ("x".repeat(60_000), "y".repeat(70_000));
    let rows = [skill("ship", "old"), skill("long", &long), skill("ship", "new"), skill("longer", &longer)].concat();
    let found = reminders(&rows, None);
    assert!(found.len() == 2 && found[0].ends_with(&longer) && found[1].ends_with("\nnew"));
}
