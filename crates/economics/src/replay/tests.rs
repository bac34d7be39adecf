use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{Boundary, FIVE_MINUTES, ONE_HOUR};

const STARTUP: Tokens = Tokens(30_000);

/// Warm requests on the 1-hour tier, priced in units.
fn trace<'a>(contexts: impl IntoIterator<Item = u64>) -> Trace<'a> {
    let mut last = Tokens::ZERO;
    let recorded = |context| {
        let previous = std::mem::replace(&mut last, Tokens(context));
        Recorded {
            model: "unlisted",
            price: &Price::UNITS,
            lifetime: Lifetime::Expires(ONE_HOUR),
            previous,
            context: Tokens(context),
            cached: previous.min(Tokens(context)),
            output: Tokens(100),
            idle: Duration::from_secs(10),
            switched: false,
            compaction: None,
            prompt: None,
        }
    };
    let requests = contexts.into_iter().map(recorded).collect();
    Trace {
        harness: Harness::ClaudeCode,
        compactor: *Harness::ClaudeCode.compactor(),
        settings: HostSettings::default(),
        startup: STARTUP,
        requests,
    }
}

fn growing<'a>(requests: u64) -> Trace<'a> {
    trace((0..requests).map(|number| STARTUP.0 + number * 2_000))
}

fn run(trace: &Trace, scenario: Scenario) -> Replayed {
    trace.replay(scenario, Params::default())
}

fn prompt_after(pause: Duration, context: Tokens) -> (Timestamp, Snapshot) {
    let left = Timestamp::UNIX_EPOCH;
    let snapshot = Snapshot::described(
        Harness::ClaudeCode,
        "unlisted",
        context,
        Lifetime::Expires(ONE_HOUR),
        left,
        &Default::default(),
    );
    (left + pause, snapshot)
}

#[test]
fn the_recorded_session_costs_what_it_was_billed() {
    let billed = 30_000.0 * 2.0 + 30_000.0 * 0.1 + 2_000.0 * 2.0 + 2.0 * 100.0 * 5.0;
    assert_eq!(run(&growing(2), Scenario::AsRecorded), Replayed { cost: Usd(billed), ..Replayed::default() });
}

#[test]
fn a_middling_threshold_beats_thrashing_and_bloat() {
    let [low, middle, high] =
        [55_000, 130_000, 900_000].map(|at| run(&growing(300), Scenario::CompactAbove(Tokens(at))));
    assert!(middle.cost < low.cost && middle.cost < high.cost, "{low:?} {middle:?} {high:?}");
    assert_eq!(high.resets, 0);
}

#[test]
fn a_higher_threshold_undoes_automatic_compactions_only() {
    for (automatic, kept) in [(true, 0), (false, 1)] {
        let compaction = Compaction { automatic, ..Compaction::default() };
        let mut trace = trace([30_000, 100_000, 45_000, 47_000]);
        trace.requests[2].compaction = Some(&compaction);
        assert_eq!(run(&trace, Scenario::CompactAbove(Tokens(200_000))).resets, kept);
    }
}

#[test]
fn a_hold_is_heeded_on_a_cold_return_and_a_note_only_by_choice() {
    let advisor = Advisor::default();
    for (pause, by_holds) in [(Duration::from_hours(2), 1), (Duration::from_mins(2), 0)] {
        let mut trace = growing(200);
        let prompt = prompt_after(pause, trace.requests[150].previous);
        trace.requests[150].prompt = Some(&prompt);
        let [holds, notes] =
            [Level::Hold, Level::Note].map(|heeds| run(&trace, Scenario::Advice { advisor: &advisor, heeds }));
        assert_eq!((holds.resets, notes.resets), (by_holds, 1));
        assert!(notes.cost < run(&trace, Scenario::AsRecorded).cost);
    }
}

#[test]
fn the_cold_autopilot_acts_after_a_slow_tool_and_the_full_one_on_a_warm_cache_too() {
    let mut trace = growing(200);
    let both =
        |trace: &Trace| [Autopilot::Cold, Autopilot::Full].map(|setting| run(trace, Scenario::Autopilot(setting)));
    let [cold, full] = both(&trace);
    assert!(cold.resets == 0 && (2..6).contains(&full.resets) && full.cost < cold.cost, "{full:?}");
    (trace.requests[60].idle, trace.requests[60].cached) = (Duration::from_hours(2), Tokens::ZERO);
    let [cold, _] = both(&trace);
    assert!(cold.resets == 1 && cold.cost < run(&trace, Scenario::AsRecorded).cost);
    let codex = Trace { harness: Harness::Codex, compactor: *Harness::Codex.compactor(), ..trace };
    assert_eq!(both(&codex).map(|replayed| replayed.resets), [0, 0]);
}

#[test]
fn splitting_just_before_the_end_loses() {
    let mut trace = growing(30);
    let mut prompt = prompt_after(Duration::from_mins(2), trace.requests[28].previous);
    prompt.1.phase = Phase::Boundary(Boundary::Committed);
    trace.requests[28].prompt = Some(&prompt);
    let split = run(&trace, Scenario::SplitAtBoundaries);
    assert!(split.resets == 1 && split.cost > run(&trace, Scenario::AsRecorded).cost);
}

#[test]
fn the_short_tier_wins_until_pauses_outlast_it() {
    let mut trace = growing(40);
    let on = |trace: &Trace, ttl| run(trace, Scenario::Tier(ttl)).cost;
    assert!(on(&trace, FIVE_MINUTES) < on(&trace, ONE_HOUR));
    trace.requests.iter_mut().step_by(5).for_each(|request| request.idle = Duration::from_mins(20));
    assert!(on(&trace, FIVE_MINUTES) > on(&trace, ONE_HOUR));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn a_scenario_that_never_acts_changes_nothing(contexts in prop::collection::vec(1..500_000u64, 0..40)) {
        let trace = trace(contexts);
        for idle in [Scenario::CompactAbove(Tokens(500_000)), Scenario::SplitAtBoundaries, Scenario::Tier(ONE_HOUR)] {
            prop_assert_eq!(run(&trace, idle), run(&trace, Scenario::AsRecorded));
        }
    }

    #[test]
    fn the_replayed_autopilot_acts_where_the_advice_says(context in 50_000..300_000u64, minutes in 0..120u64) {
        let (pause, mut trace) = (Duration::from_mins(minutes), trace([STARTUP.0, context, context]));
        trace.requests[2].idle = pause;
        let (now, snapshot) = prompt_after(pause, Tokens(context));
        let lowest = Advisor::default().advise(&Snapshot { startup: STARTUP, ..snapshot }, now).autopilot;
        for setting in [Autopilot::Off, Autopilot::Cold, Autopilot::Full] {
            prop_assert_eq!(run(&trace, Scenario::Autopilot(setting)).resets == 1, setting.covers(lowest));
        }
    }

    #[test]
    fn any_counts_give_a_finite_cost(contexts in prop::collection::vec(any::<u64>(), 0..10), threshold: u64) {
        prop_assert!(run(&trace(contexts), Scenario::CompactAbove(Tokens(threshold))).cost.0.is_finite());
    }
}
