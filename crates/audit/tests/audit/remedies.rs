use rewarm_audit::{Records, Report, Settings, Tuning};
use rewarm_economics::{Autopilot, FIVE_MINUTES};
use rewarm_session::Tokens;

use crate::{machine::Machine, script::*};

fn bloated() -> Vec<Script> {
    (0..9).map(|number| working_day(number, 25, 367_000)).collect()
}

fn on(machine: Machine, days: &[Script]) -> Report {
    let settings = Settings::default();
    Report::of(&ledger(days, &settings), &Records::default(), &settings, &machine)
}

#[test]
fn nobody_is_told_to_do_what_they_have_done() {
    let (days, bare) = (bloated(), Machine { threshold: Some(Tokens(367_000)), ..Machine::default() });
    let connected = Machine { connected: true, ..bare };
    let best = on(bare, &days).trials.auto_compact[0].best;
    for (machine, told) in [
        (bare, [true, true, false, true]),
        (connected, [false, true, false, true]),
        (Machine { autopilot: Autopilot::Cold, ..connected }, [false, false, true, true]),
        (Machine { autopilot: Autopilot::Full, ..connected }, [false; 4]),
        (Machine { threshold: Some(best), ..connected }, [false, true, false, false]),
        (Machine { threshold: Some(best + Tokens(1_000)), ..connected }, [false, true, false, false]),
    ] {
        let text = words(&on(machine, &days));
        let commands = ["rewarm install", "rewarm autopilot cold", "rewarm autopilot full", "/autocompact"];
        assert_eq!(commands.map(|command| text.contains(command)), told, "{text}");
    }
}

#[test]
fn a_tier_is_recommended_until_it_is_set_or_seen_in_the_log() {
    let unbroken = |number: u32| {
        let mut day = Script::new(&format!("day-{number}"));
        day.wait(24 * HOUR * number).prompt().cold(60_000).warm(20_000).warm(20_000);
        day
    };
    let mut days: Vec<_> = (0..9).map(unbroken).collect();
    let is_told = |machine, days: &[Script]| on(machine, days).recommendations.iter().any(|it| it.kind == "cache-tier");
    assert!(is_told(Machine::default(), &days));
    assert!(!is_told(Machine { tier: Some(FIVE_MINUTES), ..Machine::default() }, &days));
    days[8].warm(100).amend(|request| request.tier = rewarm_session::Tier::FiveMinutes);
    assert!(!is_told(Machine::default(), &days));
}

#[test]
fn the_audit_and_tune_give_one_saving_for_each_setting() {
    let (days, settings) = (bloated(), Settings::default());
    let report = on(Machine::default(), &days);
    let tuning = Tuning::of(&ledger(&days, &settings), &settings, &Machine::default());
    assert!(tuning.recommendations.len() == 3 && report.recommendations.starts_with(&tuning.recommendations));
    let autopilot = report.trials.autopilot;
    assert!(autopilot.full.saved > autopilot.cold.saved && autopilot.cold.saved.0 > 0.0, "{autopilot:?}");
}

#[test]
fn a_finding_that_is_not_the_saving_of_the_advice_says_what_it_is() {
    let mut day = Script::new("s");
    day.prompt().cold(30_000).warm(60_000).commit().prompt();
    (0..200).for_each(|_| _ = day.warm(100));
    let report = on(Machine::default(), &[day]);
    assert!(report.findings[0].kind == "split" && report.findings[0].what.contains("after a commit or a plan"));
}

#[test]
fn autopilot_is_tried_on_one_long_turn_too() {
    let mut run = Script::new("headless");
    run.cold(30_000);
    (0..150).for_each(|_| _ = run.warm(2_000));
    let report = on(Machine::default(), &[run]);
    let autopilot = report.trials.autopilot;
    assert!(autopilot.cold.resets == 0 && autopilot.full.saved.0 > 0.0, "{autopilot:?}");
    // The advice alone would save nothing, so installing is no recommendation of its own.
    assert_eq!(report.recommendations[0].action, "Run `rewarm install`, then `rewarm autopilot full`");
}

#[test]
fn a_threshold_is_credited_with_what_it_saves_beyond_the_present_one() {
    let days = bloated();
    let [high, lower] = [367_000, 250_000].map(|now| {
        let report = on(Machine { threshold: Some(Tokens(now)), ..Machine::default() }, &days);
        let (found, told) = (&report.trials.auto_compact[0], &report.recommendations);
        let saved = told.iter().find(|it| it.kind == "auto-compact").unwrap().saved;
        assert_eq!(saved, found.all.saved - found.as_set.unwrap().saved);
        (saved, words(&report))
    });
    assert!(lower.0 < high.0 * 0.9 && lower.1.contains("auto-compact at 250k (now set)"), "{}", lower.1);
}
