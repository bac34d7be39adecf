use rewarm_handoff::{Options, REMINDER_LIMIT, brief, missing_rules, reminder};
use rewarm_session::{Compaction, EventKind};

use crate::script::{Script, assert_holds, section};

fn rules_of(prompt: &str) -> Vec<String> {
    brief(&Script::asking(prompt).0, &Options::default()).rules
}

#[test]
fn an_early_rule_is_carried_word_for_word_across_compactions() {
    let mut script = Script::asking("Port billing to the ledger API.");
    script.prompt("Looks right. Do not push, I review first.").routine(200);
    script.push(EventKind::Compaction(Compaction::default())).routine(200);
    let reminder = reminder(&script.0).unwrap();
    for text in [&script.brief(), &reminder] {
        assert_holds(section(text, "Standing"), &["- > Do not push, I review first.\n"]);
    }
    assert!(reminder.contains("report199.rs") && reminder.chars().count() <= REMINDER_LIMIT);
}

#[test]
fn there_is_no_reminder_of_nothing() {
    assert_eq!(reminder(&Script::asking("What is a monad?").0), None);
}

#[test]
fn finds_rules_in_many_forms_and_languages() {
    for rule in [
        "ok but please don’t touch the lock file",
        "From now on run the linter first.",
        "use pnpm instead of npm",
        "Bitte nicht die Migrationen ändern.",
        "Nunca hagas push a main.",
        "Никогда не меняй схему.",
        "不要修改数据库。",
        "テストは必ず実行してください。",
    ] {
        assert_eq!(rules_of(rule), [rule]);
    }
    assert_eq!(
        rules_of("Rules:\n- tabs for indents\n- one commit a change"),
        ["tabs for indents", "one commit a change"]
    );
    assert_eq!(rules_of("You ran the formatter. Don't do that."), ["You ran the formatter. Don't do that."]);
}

#[test]
fn descriptions_questions_and_code_are_no_rules() {
    for prompt in [
        "I don't see the commands.",
        "The call never returns.",
        "don't we have a helper for this?",
        "Never mind.",
        "Look at the step where we stage files but don't commit them.",
        "Instead of line 12:",
        "Look:\n```\nnever call this twice\n```\n// do not edit",
    ] {
        assert_eq!(rules_of(prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn words_in_any_language_are_kept_while_they_fit() {
    let text = Script::asking("Port billing.").prompt("Älä koske tietokantaan.").routine(60).brief();
    assert_holds(&text, &["Älä koske tietokantaan.", "report number 0 "]);
}

#[test]
fn only_lasting_rules_that_memory_lacks_are_candidates() {
    let rules = ["Never push to main.", "Always run the linter.", "Don't commit yet."].map(String::from);
    assert_eq!(missing_rules(&rules, "# Notes\n- Do not push to `main`\n"), ["Always run the linter."]);
    assert_eq!(missing_rules(&rules, "- Push to main when done").len(), 2);
}
