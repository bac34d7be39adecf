//! What rewarm saved, in units: input 1, cache read 0.1, output 5.

use rewarm_audit::{Hold, NothingSet, Origin, Records, Report, Reset};
use rewarm_economics::Action;
use rewarm_session::{Compaction, EventKind, Text, Tokens};

use crate::script::*;

/// Of the session as it stands.
pub fn record(script: &Script, action: Action, origin: Origin) -> Reset {
    let (harness, session) = (script.session.harness, script.session.id.clone());
    Reset { at: script.clock, harness, session, action, origin, next_session: None }
}

fn hold(script: &Script, then: Option<Action>) -> Hold {
    let Reset { at, harness, session, .. } = record(script, Action::Handoff, Origin::Hold);
    Hold { at, harness, session, context: Tokens(script.context), advised: Action::Handoff, then }
}

fn with(scripts: &[&Script], holds: Vec<Hold>, resets: Vec<Reset>) -> Report {
    Report::of(&ledger(scripts.iter().copied(), &units()), &Records { holds, resets }, &units(), &NothingSet)
}

/// A session of 200k, left for this long.
fn left(minutes: u32) -> Script {
    let mut script = Script::new("old");
    script.prompt().cold(30_000).warm(170_000).wait(minutes * MINUTE);
    script
}

/// A session that begins a minute after `old` stands, with a brief.
fn next(old: &Script) -> Script {
    let mut script = Script { clock: old.clock + MINUTE, ..Script::new("new") };
    script.event(EventKind::Supplied(Text::default())).prompt().cold(50_000).warm(0).warm(0);
    script
}

#[test]
fn a_compaction_on_a_cold_cache_saves_the_rewrite_and_each_later_read() {
    let mut script = left(120);
    let made = record(&script, Action::Compact, Origin::Autopilot);
    script.compact_for_nothing().work(usage(0, 50_000, 400)).warm(0).warm(0);
    let report = with(&[&script], vec![], vec![made]);
    assert_cost(Some(report.saved.cost), 150_000.0 + 2.0 * 15_000.0);
    assert!(words(&report).contains("1 compaction that rewarm made or advised saved about 180,000 units."));
}

#[test]
fn one_on_a_warm_cache_with_little_after_it_is_a_loss() {
    let mut script = left(1);
    let made = record(&script, Action::Compact, Origin::Person);
    script.compact_for_nothing().work(usage(0, 50_000, 400));
    let report = with(&[&script], vec![], vec![made]);
    assert_cost(Some(report.saved.cost), 20_000.0 - 50_000.0);
    assert!(words(&report).contains("cost about 30,000 units more than carrying on"));
}

#[test]
fn one_that_was_undone_only_put_the_rewrite_off() {
    for is_logged in [false, true] {
        let mut script = left(120);
        let made = record(&script, Action::Compact, Origin::Person);
        script.compact_for_nothing().work(usage(0, 50_000, 400));
        if is_logged {
            script.compact_for_nothing();
        }
        script.work(usage(0, 200_000, 400));
        assert_cost(Some(with(&[&script], vec![], vec![made]).saved.cost), 20_000.0 - 50_000.0);
    }
}

#[test]
fn reading_again_is_charged_as_far_as_the_context_grew() {
    let mut script = left(120);
    let made = record(&script, Action::Compact, Origin::Person);
    script.compact_for_nothing().work(usage(0, 50_000, 400)).warm(4_000);
    // The old context would not have taken in those 4,000 tokens, nor made the request that read them.
    let reading = 4_000.0 + 0.1 * 48_000.0 + 5.0 * 150.0;
    assert_cost(Some(with(&[&script], vec![], vec![made]).saved.cost), 150_000.0 + 0.1 * 146_000.0 - reading);
}

#[test]
fn a_summary_call_that_a_hold_led_to_is_charged() {
    let mut script = left(120);
    let held = hold(&script, None);
    script.event(EventKind::Compaction(Compaction::default())).work(usage(0, 50_000, 400));
    let report = with(&[&script], vec![held], vec![]);
    assert_cost(Some(report.saved.cost), 150_000.0 - report.compactions[0].summary_cost.unwrap().0);
}

#[test]
fn a_handoff_counts_once_however_many_records_tell_of_it() {
    let old = left(120);
    let (new, held) = (next(&old), hold(&old, Some(Action::Handoff)));
    let named = Reset { next_session: Some("new".to_owned()), ..record(&old, Action::Handoff, Origin::Person) };
    let noted = record(&old, Action::Compact, Origin::Note);
    for (holds, resets, by) in [
        (vec![held.clone()], vec![], Origin::Hold),
        (vec![], vec![noted.clone()], Origin::Note),
        (vec![held], vec![noted, named], Origin::Person),
    ] {
        let saved = with(&[&old, &new], holds, resets).saved;
        assert_eq!((saved.resets, saved.each[0].action, saved.each[0].by), (1, Action::Handoff, by));
        assert_cost(Some(saved.cost), 150_000.0 + 2.0 * 15_000.0);
    }
}

#[test]
fn rewarm_takes_no_credit_for_what_it_did_not_bring_about() {
    let old = left(120);
    let resets = |scripts: &[&Script], then| with(scripts, vec![hold(&old, then)], vec![]).saved.resets;
    let mut elsewhere = next(&old);
    elsewhere.session.project = Some("/home/dev/blog".to_owned());
    let much_later = next(old.clone().wait(HOUR));
    assert_eq!([resets(&[&old, &elsewhere], None), resets(&[&old, &much_later], None)], [0, 0]);
    assert_eq!(resets(&[&old, &next(&old)], Some(Action::Continue)), 0);
    assert_eq!(resets(&[old.clone().prompt().cold(100), &next(&old)], None), 0);
    assert_eq!(resets(&[old.clone().compact().work(usage(0, 50_000, 400))], None), 0);
}

#[test]
fn without_the_reset_the_harness_would_have_compacted_in_time() {
    let saved = |requests| {
        let mut script = left(120);
        let made = record(&script, Action::Compact, Origin::Person);
        script.compact_for_nothing().work(usage(0, 50_000, 400));
        (0..requests).for_each(|_| _ = script.warm(3_000));
        with(&[&script], vec![], vec![made]).saved.cost
    };
    assert!(saved(50) > saved(10) && saved(100) < saved(65), "{:?}", [10, 50, 65, 100].map(saved));
}
