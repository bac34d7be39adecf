use proptest::{prelude::*, test_runner::RngSeed};
use rewarm_audit::{Filter, Group, Report};
use rewarm_economics::Usd;
use rewarm_session::Purpose;

use crate::script::*;

/// Each source with its tokens and its cost.
fn carried(script: &Script) -> Vec<(String, u64, u64)> {
    let report = audit([script], &units());
    report.carried.into_iter().map(|it| (it.source, it.tokens.0, it.cost.unwrap().0.round() as u64)).collect()
}

fn row(source: &str, tokens: u64, cost: u64) -> (String, u64, u64) {
    (source.to_owned(), tokens, cost)
}

#[test]
fn a_source_pays_once_to_be_cached_and_then_at_each_request() {
    let mut script = Script::new("s");
    script.cold(30_000).calls(&["Read"]).warm(40_400).calls(&["Bash", "Grep"]).warm(2_400).warm(0);
    let expected = [
        row("Read", 40_000, 48_000),
        row("start-up", 30_000, 39_000),
        row("Bash", 1_000, 1_100),
        row("Grep", 1_000, 1_100),
        row("conversation", 800, 920),
    ];
    assert_eq!(carried(&script), expected);
}

#[test]
fn a_miss_charges_what_was_lost_and_a_compaction_ends_the_carrying() {
    let mut script = Script::new("s");
    script.cold(30_000).calls(&["Read"]).warm(40_400).work(usage(30_000, 40_400, 400));
    script.compact().work(usage(30_000, 5_000, 400)).warm(0);
    let expected = [row("Read", 40_000, 80_000), row("start-up", 30_000, 42_000), row("conversation", 5_400, 6_300)];
    assert_eq!(carried(&script), expected);
}

#[test]
fn the_tools_of_an_mcp_server_are_shown_as_one() {
    let mut script = Script::new("s");
    script.cold(1_000).calls(&["mcp__tracker__get", "mcp__tracker__list"]).warm(20_400);
    assert!(words(&audit([&script], &units())).contains("results from the MCP server tracker 20k 20,000"));
}

#[test]
fn a_subagent_counts_with_its_project_and_a_week_begins_on_monday() {
    let mut parent = Script::new("parent");
    parent.cold(1_000).wait(6 * 24 * HOUR).warm(0).wait(24 * HOUR).warm(0);
    let mut child = Script::new("child");
    child.cold(1_000).session.parent = Some("parent".to_owned());
    child.session.project = Some("/home/dev/shop/src".to_owned());
    let report = audit([&parent, &child], &units());
    let rows = |groups: &[Group]| groups.iter().map(|it| format!("{} {}", it.name, it.requests)).collect::<Vec<_>>();
    assert_eq!(rows(&report.by_project), ["shop 4"]);
    assert_eq!(rows(&report.by_week), ["2027-01-04 3", "2027-01-11 1"]);
}

#[test]
fn an_id_is_shown_by_as_much_of_its_start_as_tells_it_apart() {
    let ids = ["019a7c10-aa01-7000", "019a7c10-ab02-7000", "5f0e9d11-0000-4000"];
    let text = words(&audit(&ids.map(|id| Script::new(id).cold(1_000).clone()), &units()));
    assert!(["019a7c10-aa shop", "019a7c10-ab shop", "5f0e9d11 shop"].iter().all(|id| text.contains(id)), "{text}");
}

fn sums(report: &Report) -> [Option<Usd>; 4] {
    let sum = |groups: &[Group]| Some(groups.iter().filter_map(|group| group.cost).sum());
    let input: Usd = report.carried.iter().filter_map(|source| source.cost).sum();
    [
        sum(&report.by_project),
        sum(&report.by_model),
        sum(&report.by_week),
        report.totals.output_cost.map(|it| it + input),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn every_table_adds_up_to_the_bill(
        steps in prop::collection::vec((0..7u8, 0..120_000u64, 1..60_000u64), 1..30),
        skipped_seconds in 0..200u32,
    ) {
        let mut script = Script::new("s");
        let since = script.clock + MINUTE / 60 * skipped_seconds;
        script.cold(20_000);
        for (kind, cached, written) in steps {
            match kind {
                0 => script.compact(),
                1 => script.prompt().calls(&["Read", "Bash"]),
                2 => script.request(Purpose::Summary, usage(cached, written, 900)),
                3 => script.request(Purpose::Subagent("agent".to_owned()), usage(cached, written, 100)),
                4 => script.calls(&["Read"]).warm(written),
                _ => script.work(usage(cached, written, 300)),
            };
        }
        let mut ledger = ledger([&*script.wait(HOUR).warm(100)], &units());
        ledger.keep(&Filter { since: Some(since), ..Filter::default() });
        let report = report(&ledger, &units());
        sums(&report).into_iter().for_each(|sum| assert_cost(sum, report.totals.usd.unwrap().0));
    }
}
