//! What moves the advice, and what holds of it for any session.

use std::time::Duration;

use jiff::Timestamp;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use rewarm_economics::*;
use rewarm_session::{Harness, Tier, Tokens};

const BREAK: Duration = Duration::from_hours(2);

fn now() -> Timestamp {
    "2027-01-02T12:00:00Z".parse().unwrap()
}

fn session(model: &str, tier: Tier, context: u64, idle: Duration) -> Snapshot {
    Snapshot::described(
        Harness::ClaudeCode,
        model,
        Tokens(context),
        Lifetime::of(model, tier),
        now() - idle,
        &HostFacts::default(),
    )
}

/// The least context, in thousands, at which a reset is advised.
fn threshold(advisor: &Advisor, session_of: impl Fn(u64) -> Snapshot) -> u64 {
    (1..1_000).find(|size| advisor.advise(&session_of(size * 1_000), now()).action() != Action::Continue).unwrap()
}

#[test]
fn thresholds_follow_prices_tier_and_warmth() {
    let at = |model, tier, idle| threshold(&Advisor::default(), |size| session(model, tier, size, idle));
    let (dear_reads, cheap_reads) = ("claude-opus-4-6", "claude-opus-5-6");
    assert!(at(dear_reads, Tier::OneHour, BREAK) < at(dear_reads, Tier::OneHour, Duration::ZERO));
    assert!(at(dear_reads, Tier::OneHour, Duration::ZERO) < at(cheap_reads, Tier::OneHour, Duration::ZERO));
    assert!(at(dear_reads, Tier::FiveMinutes, Duration::ZERO) < at(dear_reads, Tier::OneHour, Duration::ZERO));
}

#[test]
fn phase_pace_and_reasoning_move_the_threshold() {
    let plain = |size| session("claude-opus-4-6", Tier::FiveMinutes, size, Duration::ZERO);
    let in_phase = |phase| threshold(&Advisor::default(), |size| Snapshot { phase, ..plain(size) });
    let at_pace = |pace: Pace| threshold(&Advisor::default(), |size| Snapshot { pace: pace.clone(), ..plain(size) });
    let usual = in_phase(Phase::Working);
    assert!(
        in_phase(Phase::Boundary(Boundary::Committed)) < usual && usual < in_phase(Phase::MidRefactor { files: 7 })
    );
    assert!(at_pace(Pace { pauses: vec![BREAK; 5], ..Pace::default() }) < usual);
    assert!(at_pace(Pace { was_rapid: true, ..Pace::default() }) > usual);
    let inflating = Advisor { params: Params { reasoning_multiplier: 5.0, ..Params::default() }, ..Advisor::default() };
    assert!(threshold(&inflating, plain) < usual);
}

#[test]
fn a_cliff_or_an_auto_compaction_just_ahead_is_named() {
    let advise = |model, size| Advisor::default().advise(&session(model, Tier::OneHour, size, Duration::ZERO), now());
    let cliff = advise("gpt-6.3-astra", 260_000);
    assert!(cliff.level == Level::Note && cliff.reason().contains("272k price cliff is just ahead"));
    let (small_window, large_window) = (advise("claude-opus-4-5", 163_000), advise("claude-opus-4-6", 163_000));
    assert!(small_window.reason().contains("auto-compaction is just ahead"));
    assert!(small_window.action() == Action::Compact && !large_window.reason().contains("auto-compaction"));
}

#[test]
fn the_harnesss_window_and_idle_compaction_are_forecast() {
    let expected = |size, settings| {
        let snapshot = Snapshot { settings, ..session("claude-opus-5-6", Tier::OneHour, size, Duration::ZERO) };
        Advisor::default().advise(&snapshot, now()).continuing().expected
    };
    let usual = HostSettings::default();
    let (small, idle) =
        (HostSettings { window: Some(Tokens(200_000)), ..usual }, HostSettings { compacts_when_idle: true, ..usual });
    assert!(expected(160_000, small) != expected(160_000, usual));
    assert_eq!(expected(300_000, small), expected(300_000, usual), "the session shows that the window is larger");
    assert!(expected(300_000, idle) < expected(300_000, usual));
    assert_eq!(expected(150_000, idle), expected(150_000, usual));
}

#[test]
fn a_fading_cache_is_priced_by_its_likelihood_and_held_only_when_gone() {
    let after = |minutes| {
        Advisor::default().advise(&session("gpt-5.5", Tier::Unstated, 200_000, Duration::from_mins(minutes)), now())
    };
    let next = [2, 7, 30, 90].map(|minutes| format!("{:.3}", after(minutes).continuing().next.0));
    assert_eq!(next, ["0.253", "0.451", "0.694", "0.973"]);
    assert_eq!([30, 90].map(|minutes| after(minutes).level), [Level::Note, Level::Hold]);
}

#[test]
fn a_response_that_ended_inside_the_ttl_is_not_held() {
    let mut snapshot = session("claude-opus-4-6", Tier::FiveMinutes, 300_000, Duration::from_mins(4));
    snapshot.cache_used.as_mut().unwrap().started -= Duration::from_mins(3);
    let advice = Advisor::default().advise(&snapshot, now());
    assert_eq!((advice.cache.cause, advice.level), (Some(ColdCause::Expiring), Level::Note));
}

fn with_brief(context: u64, idle: Duration, brief: BriefFacts) -> Advice {
    Advisor::default().advise(&Snapshot { brief, ..session("claude-opus-5-6", Tier::OneHour, context, idle) }, now())
}

#[test]
fn compacting_means_the_brief_where_it_is_taken_and_frees_enough() {
    let usual = BriefFacts::default();
    let compact = |context, brief| {
        let advice = with_brief(context, BREAK, brief);
        assert_eq!(advice.alternative.is_some(), advice.option(Action::Compact).offer.with_brief());
        (advice.option(Action::Compact).offer.summary.unwrap(), advice.by_brief.sent.0, advice.autopilot)
    };
    assert_eq!(compact(200_000, usual), (Summary::Brief, 33_000 + 18_750, Some(Autopilot::Cold)));
    assert_eq!(compact(200_000, BriefFacts { cannot_compact: true, ..usual }), (Summary::Model, 51_750, None));
    assert_eq!(compact(60_000, usual), (Summary::Model, 51_750, None));
    let measured = |kept| BriefFacts { bytes: Some(12_000), kept: Some(Tokens(kept)), ..usual };
    assert_eq!(compact(200_000, measured(2_000)), (Summary::Brief, 40_000, Some(Autopilot::Cold)));
    assert_eq!(compact(200_000, measured(130_000)), (Summary::Model, 168_000, None));
}

#[test]
fn a_handoff_is_priced_at_the_size_that_the_harness_takes() {
    let sent = |handoff_limit| {
        with_brief(200_000, BREAK, BriefFacts { handoff_limit, ..Default::default() }).option(Action::Handoff).sent.0
    };
    assert_eq!([Some(9_600), Some(99_000), None].map(sent), [37_000, 51_750, 51_750]);
}

#[test]
fn the_autopilot_waits_for_growth_and_follows_the_prices() {
    let lowest = |model, context, idle, rebuilt: Option<u64>| {
        let snapshot = Snapshot { rebuilt: rebuilt.map(Tokens), ..session(model, Tier::OneHour, context, idle) };
        Advisor::default().advise(&snapshot, now()).autopilot
    };
    assert_eq!(lowest("claude-opus-4-6", 175_000, Duration::ZERO, None), Some(Autopilot::Full));
    assert_eq!(lowest("claude-fable-5-2", 175_000, Duration::ZERO, None), None);
    assert_eq!(lowest("claude-opus-4-6", 200_000, BREAK, Some(150_000)), Some(Autopilot::Cold));
    assert_eq!(lowest("claude-opus-4-6", 200_000, BREAK, Some(170_000)), None);
}

#[test]
fn the_full_autopilot_does_not_forestall_the_summaries_that_it_replaces() {
    let least = |settings| {
        let warm = |size: &u64| Snapshot {
            settings,
            ..session("claude-opus-4-6", Tier::OneHour, size * 1_000, Duration::ZERO)
        };
        (50..400).find(|size| Advisor::default().advise(&warm(size), now()).autopilot.is_some()).unwrap()
    };
    let small = HostSettings { window: Some(Tokens(200_000)), compacts_when_idle: true, ..HostSettings::default() };
    assert_eq!(least(small), least(HostSettings::default()));
}

#[test]
fn a_trifling_saving_gets_no_note() {
    let advise = |model| Advisor::default().advise(&session(model, Tier::OneHour, 300_000, Duration::ZERO), now());
    let [cheap, dear] = ["gpt-5-nano", "claude-opus-4-6"].map(advise);
    assert_eq!((cheap.action(), dear.action()), (Action::Compact, Action::Compact));
    assert_eq!((cheap.level, dear.level), (Level::Silent, Level::Note));
}

#[test]
fn a_reason_fits_its_moment() {
    let reason = |hours, phase, was_rapid| {
        let idle = session("claude-opus-4-6", Tier::OneHour, 250_000, Duration::from_hours(hours));
        Advisor::default()
            .advise(&Snapshot { phase, pace: Pace { was_rapid, ..Pace::default() }, ..idle }, now())
            .reason()
    };
    let committed = Phase::Boundary(Boundary::Committed);
    assert!(reason(2, committed, false).ends_with("and you have just committed."));
    assert!(reason(276 * 24, committed, false).ends_with("and the work stopped at a commit."));
    assert!(
        reason(2, Phase::Working, true).contains("rapid-fire") && !reason(29, Phase::Working, true).contains("rapid")
    );
}

fn any_session() -> impl Strategy<Value = Snapshot> {
    let models = select(
        &["claude-opus-5-6", "claude-sonnet-4-5", "claude-haiku-5-5", "gpt-6.3-astra", "deepseek-flash", "acme"][..],
    );
    let tiers = select(&[Tier::OneHour, Tier::FiveMinutes, Tier::Off][..]);
    let phases = select(&[Phase::Working, Phase::MidRefactor { files: 9 }, Phase::Boundary(Boundary::TasksDone)][..]);
    let pace = (prop::collection::vec((0..9_000u64).prop_map(Duration::from_secs), 0..6), any::<bool>());
    (models, tiers, 0..900_000u64, 0..9_000u64, phases, pace, 0..70_000u64, select(Harness::ALL)).prop_map(
        |(model, tier, context, idle, phase, (pauses, rapid), startup, harness)| Snapshot {
            last: Some(LastRequest { context: Tokens(context), output: Tokens::ZERO, ended: now() }),
            startup: Tokens(startup.min(context)),
            harness,
            compactor: *harness.compactor(),
            pace: Pace { pauses, was_rapid: rapid, will_be_rapid: false },
            phase,
            ..session(model, tier, context, Duration::from_secs(idle))
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn advice_is_ranked_and_holds_only_a_lost_cache(snapshot in any_session()) {
        let advice = Advisor::default().advise(&snapshot, now());
        prop_assert!(advice.options.iter().all(|option| option.next.0 >= 0.0 && option.next <= option.expected));
        prop_assert!(advice.options[1..].is_sorted_by_key(Priced::rank));
        prop_assert!(advice.best().rank() <= advice.continuing().rank());
        prop_assert!(advice.level != Level::Hold || (advice.cache.state == CacheState::Cold && advice.action() != Action::Continue));
        prop_assert!(advice.context >= Tokens(50_000) || (advice.level, advice.action()) == (Level::Silent, Action::Continue));
    }

    #[test]
    fn waiting_never_makes_the_next_request_cheaper(snapshot in any_session(), more in 0..9_000u64) {
        let next = |at| Advisor::default().advise(&snapshot, at).continuing().next;
        prop_assert!(next(now()) <= next(now() + Duration::from_secs(more)));
    }

    #[test]
    fn a_glance_never_hides_the_autopilot(snapshot in any_session()) {
        let advisor = Advisor::default();
        let acts = advisor.advise(&snapshot, now()).autopilot.is_some();
        for startup in [Tokens::ZERO, snapshot.startup] {
            let glance = Snapshot { phase: Phase::Working, pace: Pace::default(), startup, ..snapshot.clone() };
            prop_assert!(advisor.could_compact(&glance, now()) || !acts);
        }
    }

    #[test]
    fn a_glance_never_hides_advice(snapshot in any_session()) {
        let advisor = Advisor::default();
        let glance = Snapshot { phase: Phase::Working, pace: Pace::default(), startup: USUAL_STARTUP, ..snapshot.clone() };
        prop_assert!(advisor.could_speak(&glance, now()) || advisor.advise(&snapshot, now()).level == Level::Silent);
    }
}
