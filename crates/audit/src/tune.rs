//! The thresholds that would have suited a person's own sessions.
//!
//! Whatever is chosen is chosen on the older two thirds of the sessions, and its saving is measured on the rest.

use std::time::Duration;

use rayon::prelude::*;
use rewarm_economics::{
    Advisor, FIVE_MINUTES, Level, ONE_HOUR, Params, Policy, Recorded, Replayed, Scenario, Trace, Usd,
};
use rewarm_session::{Harness, Tokens};
use serde::Serialize;

use crate::{
    Currency, Habits, Ledger, Problems, Settings, Unpriced, habits::most_common, ledger::Thread, stats::share,
};

/// In thousands.
const THRESHOLDS: [u64; 11] = [50, 70, 85, 100, 125, 150, 175, 200, 250, 300, 400];
const HORIZONS: [u32; 7] = [8, 12, 18, 24, 32, 45, 60];
/// Of the sessions large enough for advice. It leaves three to measure on.
const FEWEST_SESSIONS: usize = 9;
/// Every compaction loses detail, so a lower threshold must save this share of the bill more than a higher one.
const WORTH_A_CHANGE: f64 = 0.01;

/// Serialised, it is `tune --json`. All of it is modelled.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    pub currency: Currency,
    pub history: History,
    /// Each on all sessions. Empty with too little history, as is the rest.
    pub policies: Vec<Trial<&'static str>>,
    /// For each harness that has enough history.
    pub auto_compact: Vec<AutoCompact>,
    pub tiers: Option<Tiers>,
    pub advice: Option<Fit>,
    pub unpriced: Vec<Unpriced>,
    #[serde(flatten)]
    pub problems: Problems,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct History {
    pub enough: bool,
    /// Those with a price that grew past the floor. No setting changes the others.
    pub sessions: usize,
    pub sessions_needed: usize,
    pub held_out: usize,
    pub floor: Tokens,
    pub prompts: usize,
    /// Of those sessions, replayed as they were.
    pub cost: Usd,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trial<T> {
    pub tried: T,
    #[serde(flatten)]
    pub gain: Gain,
}

/// A replay against the sessions as they were.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gain {
    pub saved: Usd,
    pub saved_share: f64,
    /// Recorded compactions included.
    pub resets: usize,
    /// The saving less the friction of the resets that it adds.
    pub net_of_friction: Usd,
}

#[derive(Clone, Debug, Serialize)]
pub struct AutoCompact {
    pub harness: Harness,
    /// On the sessions of the fit.
    pub thresholds: Vec<Trial<Tokens>>,
    pub best: Tokens,
    pub held_out: Gain,
    /// Whether the best one also saved enough on the held-out sessions.
    pub recommended: bool,
    /// The most used model and its window, from which some harnesses count their setting back.
    pub model: String,
    pub window: Option<Tokens>,
    /// How to tell the harness, which the caller knows.
    pub setting: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tiers {
    pub used_seconds: u64,
    pub other_seconds: u64,
    /// All on the other tier, against all on the one most used.
    pub saved: Usd,
    pub saved_share: f64,
}

/// The person's own parameters for the advice. Friction is a matter of taste, so it is not fitted.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Fit {
    pub horizon: u32,
    pub growth: Tokens,
    pub output: Tokens,
    pub reasoning_multiplier: f64,
    pub held_out: Gain,
    pub held_out_as_set: Gain,
    /// Whether they beat the present ones there, friction counted.
    pub recommended: bool,
}

impl Tuning {
    /// `lowest_threshold` is the least that a harness can be set to compact at.
    pub fn of(ledger: &Ledger, settings: &Settings, lowest_threshold: impl Fn(Harness) -> Tokens) -> Tuning {
        let advisor = &settings.advisor;
        let params = advisor.params;
        let priced = |thread: &&Thread| thread.work().any(|request| request.tariff.price.is_some());
        let threads: Vec<&Thread> = ledger.sessions().filter(|it| it.peak() >= params.floor).filter(priced).collect();
        let all = Sample::new(&threads, params);
        let enough = threads.len() >= FEWEST_SESSIONS;
        let of_harness = |&harness: &Harness| {
            let own: Vec<&Thread> = threads.iter().copied().filter(|thread| thread.harness == harness).collect();
            (own.len() >= FEWEST_SESSIONS).then(|| auto_compact(&own, params, lowest_threshold(harness)))?
        };
        Tuning {
            currency: settings.currency,
            history: History {
                enough,
                sessions: threads.len(),
                sessions_needed: FEWEST_SESSIONS,
                held_out: split(&threads).1.len(),
                floor: params.floor,
                prompts: threads.iter().map(|thread| thread.prompts()).sum(),
                cost: all.recorded.cost,
            },
            policies: if enough { policies(&all, advisor) } else { Vec::new() },
            auto_compact: Harness::ALL.iter().filter_map(of_harness).collect(),
            // The tier bears on small sessions too.
            tiers: enough.then(|| tiers(&Sample::new(&ledger.sessions().collect::<Vec<_>>(), params))).flatten(),
            advice: enough.then(|| fit(&threads, advisor)).flatten(),
            unpriced: Unpriced::all(ledger),
            problems: ledger.problems.clone(),
        }
    }
}

/// The sessions to choose on, and the newer ones to measure on.
fn split<T>(threads: &[T]) -> (&[T], &[T]) {
    threads.split_at(threads.len() - threads.len() / 3)
}

struct Sample<'a> {
    traces: Vec<Trace<'a>>,
    params: Params,
    recorded: Replayed,
}

impl<'a> Sample<'a> {
    fn new(threads: &[&'a Thread], params: Params) -> Sample<'a> {
        let traces = threads.iter().map(|thread| thread.trace()).collect();
        let sample = Sample { traces, params, recorded: Replayed::default() };
        Sample { recorded: sample.replay(Scenario::AsRecorded), ..sample }
    }

    fn replay(&self, scenario: Scenario) -> Replayed {
        let each: Vec<Replayed> = self.traces.par_iter().map(|trace| trace.replay(scenario, self.params)).collect();
        each.into_iter().sum()
    }

    fn gain(&self, scenario: Scenario) -> Gain {
        let replayed = self.replay(scenario);
        let saved = self.recorded.cost - replayed.cost;
        Gain {
            saved,
            saved_share: share(saved, self.recorded.cost).unwrap_or_default(),
            resets: replayed.resets,
            net_of_friction: saved - (replayed.friction - self.recorded.friction),
        }
    }
}

fn policies(all: &Sample, advisor: &Advisor) -> Vec<Trial<&'static str>> {
    let [expected_cost, rule_of_thumb] =
        [Policy::ExpectedCost, Policy::RuleOfThumb].map(|policy| Advisor { policy, ..advisor.clone() });
    let scenarios = [
        ("as recorded", Scenario::AsRecorded),
        ("rule-of-thumb", Scenario::Advice { advisor: &rule_of_thumb, heeds: Level::Note }),
        ("expected-cost, holds only", Scenario::Advice { advisor: &expected_cost, heeds: Level::Hold }),
        ("expected-cost", Scenario::Advice { advisor: &expected_cost, heeds: Level::Note }),
        ("hand off at phase boundaries", Scenario::SplitAtBoundaries),
    ];
    scenarios.map(|(tried, scenario)| Trial { tried, gain: all.gain(scenario) }).into()
}

fn auto_compact(threads: &[&Thread], params: Params, lowest: Tokens) -> Option<AutoCompact> {
    let (older, newer) = split(threads);
    let older = Sample::new(older, params);
    let allowed = THRESHOLDS.map(|thousands| Tokens(thousands * 1_000)).into_iter().filter(|&it| it >= lowest);
    let thresholds: Vec<_> =
        allowed.map(|tried| Trial { tried, gain: older.gain(Scenario::CompactAbove(tried)) }).collect();
    let most = thresholds.iter().map(|trial| trial.gain.saved_share).max_by(f64::total_cmp)?;
    let best = *thresholds.iter().rfind(|trial| trial.gain.saved_share >= most - WORTH_A_CHANGE)?;
    let held_out = Sample::new(newer, params).gain(Scenario::CompactAbove(best.tried));
    let tariffs = || newer.iter().flat_map(|thread| thread.work()).map(|request| &request.tariff);
    let model = most_common(tariffs().map(|tariff| &tariff.model))?;
    Some(AutoCompact {
        harness: threads.first()?.harness,
        thresholds,
        best: best.tried,
        held_out,
        recommended: held_out.saved_share.min(best.gain.saved_share) >= WORTH_A_CHANGE,
        model: model.clone(),
        window: tariffs().find(|tariff| tariff.model == *model)?.price.and_then(|price| price.window),
        setting: None,
    })
}

fn tiers(all: &Sample) -> Option<Tiers> {
    let tiered = all.traces.iter().flat_map(|trace| &trace.requests).filter(|request| Recorded::has_tiers(request));
    let used: Duration = most_common(tiered.filter_map(|request| request.lifetime.ttl()))?;
    let other = if used == ONE_HOUR { FIVE_MINUTES } else { ONE_HOUR };
    let [on_used, on_other] = [used, other].map(|ttl| all.replay(Scenario::Tier(ttl)).cost);
    let saved = on_used - on_other;
    Some(Tiers {
        used_seconds: used.as_secs(),
        other_seconds: other.as_secs(),
        saved,
        saved_share: share(saved, on_used)?,
    })
}

/// Growth and output are measured. The horizon is the one whose advice does best, friction counted.
fn fit(threads: &[&Thread], present: &Advisor) -> Option<Fit> {
    let (older, newer) = split(threads);
    let Habits { growth, output, reasoning_multiplier, .. } = Habits::measure(older)?;
    let with_horizon = |horizon| Advisor {
        policy: Policy::ExpectedCost,
        params: Params { horizon, growth, output, reasoning_multiplier, ..present.params },
        prices: present.prices.clone(),
    };
    let follow = |sample: &Sample, advisor: &Advisor| sample.gain(Scenario::Advice { advisor, heeds: Level::Note });
    let [older, newer] = [older, newer].map(|threads| Sample::new(threads, present.params));
    let scored = HORIZONS.map(|horizon| (horizon, follow(&older, &with_horizon(horizon)).net_of_friction));
    let (horizon, _) = scored.into_iter().rev().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    let as_set = Advisor { policy: Policy::ExpectedCost, ..present.clone() };
    let (held_out, held_out_as_set) = (follow(&newer, &with_horizon(horizon)), follow(&newer, &as_set));
    let recommended = held_out.net_of_friction > held_out_as_set.net_of_friction;
    Some(Fit { horizon, growth, output, reasoning_multiplier, held_out, held_out_as_set, recommended })
}
