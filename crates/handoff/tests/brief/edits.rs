//! Briefs that a person has edited, and those of 0.1.0.

use rewarm_handoff::{fit, with_edits_of};
use rewarm_session::ToolStatus;

use crate::script::{Script, assert_holds, assert_in_order, assert_lacks, section};

const GOAL: &str = "Port billing to the ledger API.";
const FIRST_RELEASE: &str = include_str!("first_release.md");

fn work() -> Script {
    let mut script = Script::asking(GOAL);
    script.routine(15).replace("a.rs", "a", "let total = sum(lines);").run("make", ToolStatus::Failed, "one\ntwo");
    script
}

#[test]
fn a_line_added_anywhere_survives_a_cut_and_a_handoff() {
    let first = work();
    let brief = first.sized(2_500);
    let lines: Vec<&str> = brief.lines().collect();
    for (at, note) in
        (0..=lines.len()).zip(["Spare the zebra.", "- Spare the zebra.", "## Spare the zebra."].iter().cycle())
    {
        let edited = [&lines[..at], &[*note], &lines[at..]].concat().join("\n");
        let (loaded, short) = (fit(&edited, 9_500, None), fit(&edited, 1_500, None));
        assert_holds(&short, &[note, GOAL, "shortened"]);
        assert_holds(&Script::new("s2").given(&short).routine(1).brief(), &[note]);
        let next = Script::new("s2").given(&loaded).routine(1).after(std::slice::from_ref(&first.0));
        assert_eq!(next.matches(note).count(), 1, "{edited}\n{next}");
    }
}

#[test]
fn a_brief_that_fits_is_left_as_it_is() {
    for text in [&work().brief(), FIRST_RELEASE] {
        assert_eq!(fit(text, 9_500, None), text);
    }
}

#[test]
fn a_pin_that_the_person_takes_out_stays_out() {
    let (first, mut second) = (work(), Script::new("s2"));
    let pinned = first.brief().replace("## Standing instructions\n", "## Standing instructions\n- Tabs.\n");
    let unpinned = second.given(&pinned).routine(1).brief().replace("> - Tabs.\n", "");
    assert_lacks(&Script::new("s3").given(&unpinned).after(&[first.0, second.0]), &["Tabs."]);
}

#[test]
fn edits_move_to_a_newer_brief_once() {
    let edited = work().brief().replace("## Standing instructions\n", "## Standing instructions\nTabs.\n") + "A note.";
    let newer = with_edits_of(&work().routine(1).brief(), &edited);
    assert_eq!(with_edits_of(&newer, &edited), newer);
    let next = Script::new("s2").given(&newer).brief();
    assert_holds(&next, &["## Standing instructions\n> Tabs.\n", "> A note."]);
}

#[test]
fn a_brief_of_the_first_release_is_cut_and_chained_with_its_edits() {
    assert_eq!(with_edits_of("", FIRST_RELEASE), "");
    for heading in ["## Where to pick up\n", "## Workspace\n", "## Tasks\n"] {
        let edited = FIRST_RELEASE.replace(heading, &format!("{heading}- Start with the zebra.\n"));
        assert_holds(&with_edits_of("", &edited), &["> - Start with the zebra."]);
    }
    let edited =
        FIRST_RELEASE.replace("- > Never push to main.", "- > Never push to main.\n- Tabs.") + "Spare the zebra.";
    assert_holds(&fit(&edited, 1_000, None), &[GOAL, "Tabs.", "Spare the zebra."]);
    let next = Script::new("s2").given(&fit(&edited, 9_500, None)).brief();
    assert_eq!(section(&next, "Standing"), "Standing instructions\n> - Tabs.\n");
    assert_in_order(&next, &[GOAL, "> Now the taxes.", "FAILED", "zebra", "[ ] Move the orders", "src/tax.rs"]);
    assert_lacks(&next, &["Where to pick up", "Next:"]);
}
