//! A made-up month of work with something of every kind in it, and its whole reports.

use rewarm_audit::{Hold, Ledger, Origin, Records, Report, Settings, Tuning, render};
use rewarm_economics::Action;
use rewarm_session::{Changed, EventKind, Harness, Purpose, Tokens};

use crate::{machine::Machine, saved::record, script::*};

fn machine() -> Machine {
    Machine { connected: true, lowest: Tokens(67_000), threshold: Some(Tokens(367_000)), ..Machine::default() }
}

pub fn a_month() -> (Ledger, Report) {
    let compacts_at =
        |number| if number == 7 { 75_000 } else { [367_000, 240_000, 367_000, 167_000][number as usize % 4] };
    let mut days: Vec<_> =
        (0..22).map(|number| working_day(number, 8 + number * 7 % 37, compacts_at(number))).collect();
    let mut records = Records::default();

    days[2].calls(&["ToolSearch"]).cold(3_000).warm(500).wait(MINUTE).prompt().cold(200);
    days[5].event(EventKind::Changed(Changed::Setting)).prompt().cold(200).calls(&["Bash"]).wait(2 * HOUR).cold(900);
    days[9].model = "claude-sonnet-4-6";
    for step in 0..25 {
        days[9].request(Purpose::Subagent("a41c09e7d2".to_owned()), usage(step * 3_000, 3_000, 300)).calls(&["Grep"]);
    }
    for (number, requests) in [(12, 40), (16, 25), (20, 1)] {
        let day = days[number].wait(if requests > 1 { 2 * HOUR } else { MINUTE });
        let (at, session, context) = (day.clock, day.session.id.clone(), Tokens(day.context));
        let (harness, advised) = (Harness::ClaudeCode, Action::Compact);
        records.holds.extend((requests > 1).then_some(Hold {
            at,
            harness,
            session,
            context,
            advised,
            then: Some(advised),
        }));
        records.resets.push(record(day, Action::Compact, Origin::Person));
        day.compact_for_nothing().prompt().work(usage(15_000, 37_000, 400));
        (1..requests).for_each(|_| _ = day.calls(&["Read"]).warm(1_400));
    }
    let settings = Settings::default();
    let ledger = ledger(&days, &settings);
    let report = Report::of(&ledger, &records, &settings, &machine());
    (ledger, report)
}

#[test]
fn the_whole_audit() {
    insta::assert_snapshot!("audit", whole_text(&a_month().1));
}

#[test]
fn the_whole_tuning() {
    let settings = Settings::default();
    let tuning = Tuning::of(&a_month().0, &settings, &machine());
    insta::assert_snapshot!("tune", render::tuning(&tuning, &settings.advisor.params));
}
