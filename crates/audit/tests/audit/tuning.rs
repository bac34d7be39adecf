use rewarm_audit::{Fit, Habits, Settings, Tuning, render};
use rewarm_session::Tokens;

use crate::{machine::Machine, script::*};

fn tune(days: &[Script], lowest: u64) -> Tuning {
    let settings = Settings::default();
    Tuning::of(&ledger(days, &settings), &settings, &Machine { lowest: Tokens(lowest), ..Machine::default() })
}

fn days(count: u64, compacts_at: u64) -> Vec<Script> {
    (0..count).map(|number| working_day(number, 25, compacts_at)).collect()
}

#[test]
fn too_little_history_gives_no_setting() {
    let tuning = tune(&days(8, 367_000), 0);
    assert!(!tuning.history.enough && tuning.trials.auto_compact.is_empty() && tuning.advice.is_none());
}

#[test]
fn bloat_gets_a_lower_threshold_and_thrashing_a_higher_one() {
    for compacts_at in [367_000, 65_000] {
        let found = &tune(&days(9, compacts_at), 0).trials.auto_compact[0];
        assert!(found.recommended && (Tokens(85_000)..=Tokens(175_000)).contains(&found.best), "{found:?}");
    }
}

#[test]
fn a_threshold_near_the_recorded_one_changes_little() {
    let found = &tune(&days(9, 150_000), 150_000).trials.auto_compact[0];
    assert_eq!(found.thresholds[0].tried, Tokens(150_000));
    assert!(found.thresholds[0].gain.saved_share.abs() < 0.03, "{found:?}");
}

#[test]
fn the_fit_does_not_see_the_newest_sessions() {
    let mut other = days(9, 367_000);
    other[8] = working_day(8, 60, 80_000);
    let [one, other] = [days(9, 367_000), other].map(|days| tune(&days, 0).advice.unwrap());
    assert_eq!((one.horizon, one.growth, one.output), (other.horizon, other.growth, other.output));
    assert_ne!(one.held_out.saved, other.held_out.saved);
}

#[test]
fn a_fit_that_saves_nothing_is_not_what_to_do() {
    let mut tuning = tune(&days(9, 367_000), 0);
    for (share, is_listed) in [(0.05, true), (-0.05, false)] {
        tuning.advice = tuning.advice.map(|fit| Fit { recommended: true, saved: tuning.history.bill * share, ..fit });
        let text = render::tuning(&tuning, &Settings::default().advisor.params);
        assert_eq!(text.contains("tune --apply"), is_listed, "{text}");
    }
}

#[test]
fn frequent_pauses_keep_the_long_tier() {
    let tiers = tune(&days(9, 160_000), 0).trials.tiers.unwrap();
    assert!((tiers.used_seconds, tiers.other_seconds) == (3_600, 300) && tiers.saved_share < 0.0, "{tiers:?}");
}

#[test]
fn advice_saves_more_with_notes_than_with_holds_alone() {
    let modelled = audit(&days(4, 367_000), &Settings::default()).modelled;
    assert!(modelled.advice.saved > modelled.holds_only.saved && modelled.holds_only.saved.0 > 0.0, "{modelled:?}");
    assert!(modelled.split_at_boundaries.resets > 0);
}

#[test]
fn habits_are_measured_once_there_are_ten_prompts() {
    let mut script = Script::new("s");
    script.prompt().cold(20_000).warm(2_000);
    (0..8).for_each(|_| _ = script.prompt().warm(2_000).warm(2_000));
    assert_eq!(Habits::of(&ledger([&script], &units())), None);
    script.wait(2 * HOUR).prompt().cold(2_000).warm(2_000);
    let habits = Habits::of(&ledger([&script], &units())).unwrap();
    assert_eq!((habits.turns, habits.requests_per_turn, habits.miss_rate), (10, 2, 1.0 / 9.0));
    assert_eq!([habits.startup, habits.growth, habits.output], [20_000, 2_000, 400].map(Tokens));
}
