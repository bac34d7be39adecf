//! The decision on coming back to a session, worked by hand for Sonnet 4.6 on the 5-minute tier.

use rewarm_economics::{Action, Advisor, CostModel, FIVE_MINUTES, Lifetime, Offer, Params, Snapshot, Usd};
use rewarm_session::{Harness, Tokens};

const NONE: Tokens = Tokens::ZERO;
const BEFORE: Tokens = Tokens(105_000);
const AFTER: Tokens = Tokens(50_000);

/// Its compaction leaves 50k, of which 2,000 tokens are the summary.
fn sonnet() -> CostModel {
    let now = "2027-01-02T10:00:00Z".parse().unwrap();
    let mut snapshot = Snapshot::described(
        Harness::ClaudeCode,
        "claude-sonnet-4-6",
        BEFORE,
        Lifetime::Expires(FIVE_MINUTES),
        now,
        &Default::default(),
    );
    snapshot.compactor.summary = Tokens(2_000);
    snapshot.compactor.tail = AFTER - snapshot.startup - Tokens(2_000);
    Advisor::default().cost_model(&snapshot, now).0
}

fn dollars(cost: Usd, places: usize) -> String {
    format!("{:.places$}", cost.0 + 1e-9)
}

#[test]
fn a_miss_beyond_a_hit() {
    let penalties = [50_000, 100_000, 200_000].map(|size| dollars(sonnet().miss_penalty(Tokens(size)), 4));
    assert_eq!(penalties, ["0.1725", "0.3450", "0.6900"]);
}

#[test]
fn a_cold_request() {
    let costs = [50_000, 105_000, 200_000].map(|size| dollars(sonnet().request(Tokens(size), NONE, NONE), 5));
    assert_eq!(costs, ["0.18750", "0.39375", "0.75000"]);
}

#[test]
fn the_summary_call_alone_breaks_even_after_about_two_misses() {
    let model = sonnet();
    let call = model.summary_call(BEFORE, NONE, Tokens(2_000));
    let saved_each_miss = model.request(BEFORE, NONE, NONE) - model.request(AFTER, NONE, NONE);
    assert_eq!([dollars(call, 3), dollars(saved_each_miss, 3)], ["0.424", "0.206"]);
    assert_eq!((call.0 / saved_each_miss.0).round(), 2.0);
}

#[test]
fn with_the_rebuild_it_takes_one_miss_or_thirteen_warm_requests() {
    let model = sonnet();
    let [compact, go_on] = [Offer::model_summary(&model.compactor), Offer::CONTINUE]
        .map(|offer| model.upfront(offer, BEFORE, NONE).next());
    let extra = compact - go_on;
    assert_eq!([dollars(compact, 3), dollars(go_on, 3), dollars(extra, 4)], ["0.611", "0.394", "0.2175"]);
    let saved = |cached| (model.request(BEFORE, cached, NONE) - model.request(AFTER, cached, NONE)).0;
    assert_eq!(format!("{:.2} {:.1}", extra.0 / saved(NONE), extra.0 / saved(BEFORE)), "1.05 13.2");
}

#[test]
fn with_no_cache_a_forecast_pays_for_the_rebuild_once() {
    let now = "2027-01-02T10:00:00Z".parse().unwrap();
    let snapshot =
        Snapshot::described(Harness::ClaudeCode, "claude-sonnet-4-6", BEFORE, Lifetime::Off, now, &Default::default());
    let advisor = Advisor { params: Params { horizon: 1, ..Params::default() }, ..Advisor::default() };
    let fresh = *advisor.advise(&snapshot, now).option(Action::Fresh);
    // The start-up prompt of 33k, ten requests of 53k on average that read 40k again, and 1,920 tokens of output.
    assert_eq!([dollars(fresh.next, 3), dollars(fresh.expected, 4)], ["0.099", "1.7178"]);
}
