//! Short answers keep what they answer, even on a crowded page.

use crate::script::{Script, assert_holds, section};

fn long_after(reply: &str, answer: &str) -> String {
    Script::asking("Design the exporter.").reply(reply).prompt(answer).routine(30).brief()
}

#[test]
fn a_letter_keeps_the_option_that_it_picks() {
    for options in ["A) Nightly\nB) On every commit", "| **A. Nightly** | cheap |\n| **B. On every commit** | fresh |"]
    {
        let text = long_after(&format!("When?\n{options}\nWhich do you want?"), "I think B, but log it as well");
        assert!(text.contains("On every commit") && !text.contains("Nightly"), "{text}");
    }
}

#[test]
fn a_numbered_answer_keeps_its_points() {
    let text = long_after(
        "Two risks:\n1. Old files are skipped\n   More.\n**Risk 2: Locks fail on NFS**",
        "1. fine\n2. defer it",
    );
    assert_holds(&text, &["1. Old files are skipped\n  | Risk 2: Locks fail on NFS\n- > 1. fine\n  > 2. defer it"]);
}

#[test]
fn a_rule_keeps_the_offer_that_it_turns_down() {
    let text = long_after("Want me to turn gc off?", "no, don't do it");
    assert_holds(section(&text, "Standing"), &["> no, don't do it\n  | (answering: Want me to turn gc off?)"]);
}
