use std::time::Duration;

use jiff::Timestamp;
use rewarm_economics::{Advice, Advisor, HostFacts, Lifetime, ONE_HOUR, Snapshot};
use rewarm_session::{Harness, Tokens};

use super::{Keys, WIDTH, advice::AdviceText};
use crate::config::Units::{self, Dollars, Relative};

const WARM: u64 = 1;
const COLD: u64 = 74;

fn advice(harness: Harness, context: u64, idle_minutes: u64) -> Advice {
    let left: Timestamp = "2027-01-02T09:00:00Z".parse().unwrap();
    let (lifetime, facts) = (Lifetime::Expires(ONE_HOUR), HostFacts::default());
    let snapshot = Snapshot::described(harness, "claude-opus-4-6", Tokens(context), lifetime, left, &facts);
    Advisor::default().advise(&snapshot, left + Duration::from_mins(idle_minutes))
}

#[test]
fn each_row_of_a_hold_says_what_it_keeps() {
    for units in [Dollars, Relative] {
        let advice = advice(Harness::Pi, 212_000, COLD);
        let text = AdviceText::new(&advice, units);
        let hold = text.hold(&Keys::USUAL);
        assert!(hold.lines().all(|line| line.chars().count() <= WIDTH), "{hold}");
        let words = hold.split_whitespace().collect::<Vec<_>>().join(" ");
        let menu = text.menu();
        assert!(menu.iter().all(|row| words.contains(&row.keeps)), "{hold}");
        assert!(menu[0].keeps.contains("grown by a quarter, or for a day") && menu[3].keeps.contains("know nothing"));
    }
}

#[test]
fn a_note_gives_both_costs_and_one_thing_to_type() {
    let note = |harness, idle, units| AdviceText::new(&advice(harness, 212_000, idle), units).note(&Keys::USUAL);
    let notes =
        [note(Harness::Pi, WARM, Dollars), note(Harness::Codex, WARM, Relative), note(Harness::Pi, COLD, Dollars)];
    let expected = [
        "rewarm: each request costs $0.12 at 212k tokens. It would cost $0.04 if you type /compact brief",
        "rewarm: each request carries 212k tokens, and an auto-compaction is just ahead. It would cost 0.29x as much \
         if you type /compact",
        "rewarm: cache expired 14 min ago; sending would rewrite 212k tokens for $2.12. It would cost $0.48 if you \
         type /compact brief",
    ];
    assert_eq!(notes, expected);
    assert!(note(Harness::Codex, COLD, Dollars).ends_with(" if you type /handoff"));
}

#[test]
fn the_line_after_a_compaction_is_true_of_the_cache_that_it_found() {
    let line = |context, idle, units: Units| AdviceText::new(&advice(Harness::Pi, context, idle), units).compacted();
    let lines = [
        line(212_000, COLD, Dollars),
        line(212_000, WARM, Dollars),
        line(212_000, COLD, Relative),
        line(212_000, WARM, Relative),
        line(40_000, WARM, Dollars),
    ];
    let sizes = "rewarm compacted 212k → 48k tokens with no summary call.";
    let expected = [
        format!("{sizes} The cache was cold, so that saved $1.64."),
        format!("{sizes} The rebuild costs $0.23 more once, and each request then $0.08 less."),
        format!("{sizes} The cache was cold, so that spared writing 164k tokens again."),
        sizes.to_owned(),
        "rewarm compacted 40k → 40k tokens with no summary call.".to_owned(),
    ];
    assert_eq!(lines, expected);
}
