use rewarm_audit::Settings;
use rewarm_economics::{Prices, Usd};
use rewarm_session::{EventKind, Purpose, Text, Tokens, Usage};

use crate::script::*;

/// The median summary call of the second analysis.
fn summary_call() -> Usage {
    Usage { reasoning: Tokens(2_061), ..usage(169_792, 4_122, 2_837 + 2_061) }
}

/// A session each of whose compactions is the median one of a session in the second analysis.
fn like_the_analysis(id: &str, (before, after): (u64, u64), normal: f64, incremental: f64, interval: usize) -> Script {
    // The analysis gives costs and sizes. These are the fresh tokens that make a request of a size cost so much.
    let costing = |context: u64, cost: f64| {
        let fresh = ((cost - 0.1 * context as f64 - 5.0 * 100.0) / 0.9).round() as u64;
        usage(context - fresh, fresh, 100)
    };
    let mut script = Script::new(id);
    for _ in 0..3 {
        (1..interval).for_each(|_| _ = script.work(costing(before, normal)));
        script.request(Purpose::Summary, summary_call()).compact();
        script.work(costing(after, incremental + normal - 45_591.2));
    }
    script
}

#[test]
fn the_second_analysis_comes_out() {
    let a = like_the_analysis("A", (177_240, 95_922), 18_592.0, 107_441.0, 28);
    let b = like_the_analysis("B", (173_142, 101_295), 18_585.0, 105_377.0, 44);
    let report = audit([&a, &b], &units());
    assert_cost(report.overall.median_summary_cost, 45_591.0);
    assert_eq!((report.overall.estimated_summaries, report.overall.rebuilds_over_half_fresh), (0, 6));
    let tenths = |figure: Option<f64>| format!("{:.1}", figure.unwrap());
    let figures = report
        .sessions
        .iter()
        .map(|it| [it.incremental_in_normal_requests, it.payback_from_medians, it.median_interval]);
    assert_eq!(
        figures.map(|row| row.map(tenths)).collect::<Vec<_>>(),
        [["5.8", "13.2", "28.0"], ["5.7", "14.7", "44.0"]]
    );

    let text = words(&report);
    assert!(
        text.contains("read 169,792 cached and 4,122 fresh tokens, and wrote 2,837 + 2,061 reasoning: 45,591 units")
    );
    assert!(text.contains("A 177k → 96k 18,592 107,441 5.8 13.2 28") && !text.contains('$'), "{text}");
}

#[test]
fn each_row_of_the_read_price_table_is_an_audit_at_that_price() {
    let day = working_day(0, 40, 160_000);
    let table = audit([&day], &units()).overall.read_prices;
    assert_eq!(table.iter().map(|row| row.read_price).collect::<Vec<_>>(), [0.02, 0.05, 0.1, 0.2, 0.5, 1.0]);
    assert!(table.is_sorted_by(|cheaper, dearer| cheaper.median_payback > dearer.median_payback));
    for row in table {
        let mut settings = units();
        settings.advisor.prices = Prices::flat(1.0, row.read_price, 5.0);
        let overall = audit([&day], &settings).overall;
        assert_cost(row.median_payback.map(Usd), overall.median_payback.unwrap());
        assert_cost(row.true_share_of_all.map(Usd), overall.of_all_sessions.true_share.unwrap());
    }
}

#[test]
fn an_unlogged_summary_call_is_estimated_and_stays_out_of_the_totals() {
    for (pause, input) in [(MINUTE, 10_000.0), (2 * HOUR, 100_000.0)] {
        let mut script = Script::new("s");
        script
            .cold(100_000)
            .wait(pause)
            .compact()
            .event(EventKind::Summary(Text { bytes: 2_950, body: String::new() }));
        let report = audit([&script], &units());
        assert!(report.compactions[0].summary_estimated);
        assert_cost(report.compactions[0].summary_cost, input + 5.0 * 1_000.0);
        assert_cost(report.totals.usd, 102_000.0);
        assert_eq!((report.compactions[0].rebuild_cost, report.compactions[0].paid_back), (None, None));
    }
}

#[test]
fn a_supplied_summary_costs_nothing() {
    let mut script = Script::new("s");
    script.cold(100_000).warm(100).warm(100).compact_for_nothing().work(usage(0, 50_000, 400));
    let report = audit([&script], &units());
    assert_eq!((report.compactions[0].summary_cost, report.compactions[0].summary_estimated), (Some(Usd::ZERO), false));
    assert!(report.findings.is_empty() && words(&report).contains("1 compaction used the brief, with no summary call"));
}

#[test]
fn the_last_compaction_has_paid_back_only_once_the_payback_is_reached() {
    let mut script = Script::new("s");
    script.cold(150_000).warm(1_000).warm(1_000).compact().work(usage(0, 50_000, 400));
    assert_eq!(audit([&script], &units()).compactions[0].paid_back, None);
    (0..20).for_each(|_| _ = script.warm(1_000));
    let compaction = &audit([&script], &units()).compactions[0];
    assert_eq!((compaction.interval_requests, compaction.paid_back), (None, Some(true)));
    assert!(compaction.payback_growing_requests < compaction.payback_requests);
}

#[test]
fn one_that_leaves_more_than_it_found_never_pays() {
    let mut script = Script::new("s");
    script.cold(40_000).compact().work(usage(0, 45_000, 400)).warm(100).compact();
    let report = audit([&script], &Settings::default());
    assert_eq!((report.compactions[0].payback_requests, report.overall.intervals_short), (None, 1));
    assert!(words(&report).contains("typically never paid back"));
}

#[test]
fn sessions_that_never_compacted_lower_only_the_share_of_all() {
    let (long, short) = (working_day(0, 30, 160_000), working_day(1, 3, 160_000));
    let (alone, both) = (audit([&long], &units()).overall, audit([&long, &short], &units()).overall);
    assert_eq!(both.of_compacted_sessions, alone.of_all_sessions);
    assert!(both.of_all_sessions.true_share < both.of_compacted_sessions.true_share);
    assert!(both.of_all_sessions.labelled_share < both.of_all_sessions.true_share);
}
