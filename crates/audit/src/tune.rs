//! The settings and the parameters of the advice that would have suited a person's own sessions.

use rewarm_economics::{Advisor, Level, Params, Policy, Scenario, Usd};
use rewarm_session::Tokens;
use serde::Serialize;

use crate::{
    Currency, Gain, Habits, Ledger, Problems, Recommendation, SettingTrials, Settings, Setup, Totals, Trial, Unpriced,
    recommend,
    replays::{Baseline, Replays},
    trials::{FEWEST_SESSIONS, split},
};

const HORIZONS: [u32; 7] = [8, 12, 18, 24, 32, 45, 60];

/// Serialised, it is `tune --json`. All of it is modelled.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    pub currency: Currency,
    pub history: History,
    pub recommendations: Vec<Recommendation>,
    #[serde(flatten)]
    pub trials: SettingTrials,
    /// Each on all sessions. Empty with too little history.
    pub policies: Vec<Trial<&'static str>>,
    pub advice: Option<Fit>,
    /// Whether the caller has saved the fitted parameters.
    pub applied: bool,
    pub unpriced: Vec<Unpriced>,
    #[serde(flatten)]
    pub problems: Problems,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct History {
    pub enough: bool,
    /// Those with a price that grew past the floor. No reset changes the others.
    pub sessions: usize,
    pub sessions_needed: usize,
    pub held_out: usize,
    pub floor: Tokens,
    pub prompts: usize,
    /// Of those sessions, replayed as they were.
    pub cost: Usd,
    /// How many sessions there are of any size, and what they cost as logged.
    pub all_sessions: usize,
    pub bill: Usd,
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
    /// On all the sessions, beyond what the advice saves as it is set.
    pub saved: Usd,
    /// Whether they beat the present ones on the held-out sessions, friction counted.
    pub recommended: bool,
}

impl Tuning {
    pub fn of(ledger: &Ledger, settings: &Settings, setup: &dyn Setup) -> Tuning {
        let (advisor, params) = (&settings.advisor, settings.advisor.params);
        let (all, totals) = (Baseline::all(ledger, params), Totals::of(ledger));
        let sessions = Baseline::large(&all);
        let enough = sessions.len() >= FEWEST_SESSIONS;
        let trials = SettingTrials::of(&all, setup);
        let [advice] = Replays::totals(&sessions, [Scenario::Advice { advisor, heeds: Level::Note }]);
        let bill = totals.usd.unwrap_or_default();
        let basis = recommend::Basis::of(ledger, &trials, advice, bill, settings.currency, setup);
        Tuning {
            currency: settings.currency,
            history: History {
                enough,
                sessions: sessions.len(),
                sessions_needed: FEWEST_SESSIONS,
                held_out: split(&sessions).1.len(),
                floor: params.floor,
                prompts: sessions.iter().map(|session| session.thread.prompts()).sum(),
                cost: advice.cost,
                all_sessions: totals.sessions,
                bill,
            },
            recommendations: basis.settings(),
            trials,
            policies: if enough { policies(&sessions, advisor) } else { Vec::new() },
            advice: enough.then(|| fit(&sessions, advisor)).flatten(),
            applied: false,
            unpriced: Unpriced::all(ledger),
            problems: ledger.problems.clone(),
        }
    }
}

fn policies(sessions: &[Baseline], advisor: &Advisor) -> Vec<Trial<&'static str>> {
    let [expected_cost, rule_of_thumb] =
        [Policy::ExpectedCost, Policy::RuleOfThumb].map(|policy| Advisor { policy, ..advisor.clone() });
    let scenarios = [
        ("as recorded", Scenario::AsRecorded),
        ("rule-of-thumb", Scenario::Advice { advisor: &rule_of_thumb, heeds: Level::Note }),
        ("expected-cost, holds only", Scenario::Advice { advisor: &expected_cost, heeds: Level::Hold }),
        ("expected-cost", Scenario::Advice { advisor: &expected_cost, heeds: Level::Note }),
        ("hand off at phase boundaries", Scenario::SplitAtBoundaries),
    ];
    let savings = Replays::totals(sessions, scenarios.map(|(_, scenario)| scenario));
    scenarios.iter().zip(savings).map(|(&(tried, _), saving)| Trial { tried, gain: saving.into() }).collect()
}

/// Growth and output are measured on the older sessions. The horizon is the one whose advice does best there,
/// friction counted.
fn fit(sessions: &[Baseline], present: &Advisor) -> Option<Fit> {
    let (older, newer) = split(sessions);
    let Habits { growth, output, reasoning_multiplier, .. } =
        Habits::measure(&older.iter().map(|session| session.thread).collect::<Vec<_>>())?;
    let with_horizon = |horizon| Advisor {
        policy: Policy::ExpectedCost,
        params: Params { horizon, growth, output, reasoning_multiplier, ..present.params },
        prices: present.prices.clone(),
    };
    let follow = |sessions, advisor: &Advisor| {
        Gain::from(Replays::totals(sessions, [Scenario::Advice { advisor, heeds: Level::Note }])[0])
    };
    let scored = HORIZONS.map(|horizon| (horizon, follow(older, &with_horizon(horizon)).net_of_friction));
    let (horizon, _) = scored.into_iter().rev().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    let (fitted, as_set) = (with_horizon(horizon), Advisor { policy: Policy::ExpectedCost, ..present.clone() });
    let (held_out, held_out_as_set) = (follow(newer, &fitted), follow(newer, &as_set));
    let saved = follow(sessions, &fitted).saved - follow(sessions, &as_set).saved;
    let recommended = held_out.net_of_friction > held_out_as_set.net_of_friction;
    Some(Fit { horizon, growth, output, reasoning_multiplier, held_out, held_out_as_set, saved, recommended })
}
