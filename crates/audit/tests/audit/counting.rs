use jiff::tz::{Offset, TimeZone};
use proptest::{prelude::*, test_runner::RngSeed};
use rewarm_audit::{Filter, Hold, NothingSet, Records, Report, Settings};
use rewarm_economics::Action;
use rewarm_session::{EventKind, Harness, Purpose, Tokens, Usage};

use crate::script::*;

#[test]
fn a_fork_pays_only_for_what_it_added() {
    let mut original = Script::new("z-original");
    original.cold(150_000).compact().work(usage(0, 50_000, 400)).warm(1_000);
    let mut fork = original.fork("a-fork");
    fork.wait(2 * HOUR).prompt().cold(1_000);
    for order in [[&original, &fork], [&fork, &original]] {
        let report = audit(order, &units());
        let rows: Vec<_> =
            report.sessions.iter().map(|it| (&*it.session, it.requests, it.compactions, it.misses)).collect();
        assert_eq!(rows, [("z-original", 3, 1, 0), ("a-fork", 1, 0, 1)]);
    }
}

#[test]
fn a_copy_that_starts_at_a_compaction_does_not_count_it_again() {
    let mut original = Script::new("original");
    original.cold(150_000).compact().work(usage(0, 50_000, 400));
    let mut resumed = original.fork("resumed");
    resumed.warm(1_000).session.events.remove(0);
    let report = audit([&resumed, &original], &units());
    assert_eq!((report.totals.requests, report.compactions.len(), &*report.compactions[0].session), (3, 1, "original"));
}

#[test]
fn the_copy_with_the_largest_output_wins() {
    let (mut streaming, mut done) = (Script::new("s"), Script::new("s"));
    streaming.work(usage(0, 1_000, 1));
    done.work(usage(0, 1_000, 250));
    for order in [[&streaming, &done], [&done, &streaming]] {
        let totals = audit(order, &units()).totals;
        assert_eq!((totals.sessions, totals.requests, totals.output), (1, 1, Tokens(250)));
    }
}

#[test]
fn a_request_without_counts_is_not_counted() {
    let mut script = Script::new("s");
    script.cold(60_000).request(Purpose::Aside, Usage::default()).warm(100).work(Usage::default());
    assert_eq!(audit([&script], &units()).totals.requests, 2);
}

#[test]
fn each_request_pays_its_own_model_and_tier() {
    let mut script = Script::new("s");
    script.work(Usage { cache_write_1h: Tokens(40_000), ..usage(0, 100_000, 0) });
    script.model = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
    script.request(Purpose::Aside, Usage { input: Tokens(100_000), ..Usage::default() });
    assert_cost(audit([&script], &Settings::default()).totals.usd, 0.04 * 10.0 + 0.06 * 6.25 + 0.1 * 1.1);
}

#[test]
fn one_token_over_a_cliff_reprices_the_whole_request() {
    let mut script = Script::new("s");
    script.model = "gpt-5.5";
    for input in [272_000, 272_001] {
        script.work(Usage { input: Tokens(input), output: Tokens(1_000), ..Usage::default() });
    }
    let report = audit([&script], &Settings::default());
    assert_eq!(report.cliffs.count, 1);
    assert_cost(report.cliffs.cost, 0.272_001 * 5.0 + 0.001 * 15.0);
}

#[test]
fn an_unlisted_model_is_named_and_never_free() {
    let mut script = Script::new("s");
    script.model = "claude-opus-4-6-turbo";
    script.cold(150_000).wait(2 * HOUR).prompt().cold(100).compact().work(usage(0, 50_000, 400));
    let report = audit([&script], &Settings::default());
    assert_eq!((report.totals.usd, report.totals.unpriced_requests), (None, 3));
    let text = whole_text(&report);
    assert!(text.contains("claude-opus-4-6-turbo") && text.contains("--prices") && !text.contains('$'), "{text}");
}

#[test]
fn one_request_is_no_plural() {
    let mut script = Script::new("s");
    script.model = "acme-coder";
    assert!(words(&audit([&*script.cold(1_000)], &Settings::default())).contains("acme-coder (1 request)"));
}

#[test]
fn days_are_local() {
    let mut script = Script::new("s");
    script.clock = "2027-01-03T20:08:00-08:00".parse().unwrap();
    let settings = Settings { zone: TimeZone::fixed(Offset::from_hours(-8).unwrap()), ..units() };
    assert_eq!(audit([&*script.cold(1_000)], &settings).days[0].day.to_string(), "2027-01-03");
}

#[test]
fn a_filter_keeps_what_came_before_in_view() {
    let mut script = Script::new("s");
    let since = script.cold(100_000).wait(2 * HOUR).clock;
    script.prompt().cold(100);
    let kept = |filter: Filter| {
        let mut ledger = ledger([&script], &units());
        ledger.keep(&filter);
        let report = report(&ledger, &units());
        (report.totals.requests, report.misses[0].excess.count)
    };
    assert_eq!(kept(Filter { since: Some(since), ..Filter::default() }), (1, 1));
    assert_eq!(kept(Filter { before: Some(since), ..Filter::default() }), (1, 0));
    assert_eq!(kept(Filter { harness: Some(Harness::Pi), ..Filter::default() }), (0, 0));
    for (project, requests) in [("/home/dev", 2), ("/home/dev/sh", 0), ("sho", 2)] {
        assert_eq!(kept(Filter { project: Some(project.to_owned()), ..Filter::default() }).0, requests, "{project}");
    }
}

#[test]
fn the_log_shows_what_became_of_a_hold() {
    let mut script = Script::new("s");
    let first = script.cold(200_000).wait(2 * HOUR).clock;
    let second = script.prompt().cold(100).wait(2 * HOUR).clock;
    let third = script.compact().work(usage(0, 50_000, 400)).clock;
    let hold = |at, session: &str, then| {
        let (session, context) = (session.to_owned(), Tokens(200_000));
        Hold { at, harness: Harness::ClaudeCode, session, context, advised: Action::Handoff, then }
    };
    let shown = [first, second, third].map(|at| hold(at, "s", None)).into_iter();
    let shown: Vec<_> =
        shown.chain([hold(third, "s", Some(Action::Handoff)), hold(first, "elsewhere", None)]).collect();
    let records = Records { holds: shown, ..Records::default() };
    let holds = Report::of(&ledger([&script], &units()), &records, &units(), &NothingSet).holds;
    assert_eq!([holds.shown, holds.carried_on, holds.reset_otherwise, holds.unknown, holds.followed], [4, 1, 1, 1, 1]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 24, ..ProptestConfig::default() })]

    #[test]
    fn copies_change_no_total(number in 0..100u64, cuts in prop::collection::vec((0..60usize, 1..200usize), 1..4)) {
        let day = working_day(number, 12, 110_000);
        let copy = |&(skipped, kept): &(usize, usize)| {
            let mut copy = day.fork(&format!("copy-{skipped}-{kept}"));
            copy.session.events = copy.session.events.drain(..).skip(skipped).take(kept).collect();
            copy
        };
        let copies: Vec<Script> = cuts.iter().map(copy).collect();
        let (alone, copied) = (audit([&day], &units()), audit(copies.iter().chain([&day]), &units()));
        let counts = |report: Report| (report.totals.requests, report.totals.cache_read, report.totals.output, report.compactions.len());
        prop_assert_eq!(counts(alone), counts(copied));
    }

    #[test]
    fn any_counts_in_any_order_give_a_report(steps in prop::collection::vec((0..6u8, any::<[u64; 3]>(), 0..64u32), 0..30)) {
        let mut script = Script::new("s");
        for (kind, counts, shift) in steps {
            let [cached, written, output] = counts.map(|count| count >> shift);
            match kind {
                0 => script.compact(),
                1 => script.prompt().event(EventKind::Restarted),
                2 => script.request(Purpose::Summary, usage(cached, written, output)),
                3 => script.request(Purpose::Subagent("agent".to_owned()), usage(cached, written, output)),
                _ => script.work(usage(cached, written, output)),
            };
        }
        let text = crate::page::of(&[script.clone()], &Settings::default()) + &whole_text(&audit([&script], &units()));
        prop_assert!(!text.contains("NaN") && !text.contains("$inf"));
    }
}
