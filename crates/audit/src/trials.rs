//! The settings that would have cost less: autopilot, the harness's auto-compact threshold, and the cache tier.
//!
//! Every saving is that of all the sessions, so that they can be compared. A threshold is chosen on the older two
//! thirds, and is recommended only if it also saves on the rest.

use rewarm_economics::{Autopilot, FIVE_MINUTES, ONE_HOUR, Recorded, Scenario, Usd, UsedModel, takes_brief};
use rewarm_session::{Harness, Tokens};
use serde::Serialize;

use crate::{
    Gain, Instruction, Saving, Setup,
    habits::most_common,
    replays::{Baseline, Replays},
    stats::share,
};

/// In thousands.
const THRESHOLDS: [u64; 11] = [50, 70, 85, 100, 125, 150, 175, 200, 250, 300, 400];
/// Of the sessions large enough for advice. It leaves three to measure on.
pub(crate) const FEWEST_SESSIONS: usize = 9;
/// Every change is a bother and every compaction loses detail, so a setting must save this share of the bill.
pub(crate) const WORTH_A_CHANGE: f64 = 0.01;

#[derive(Clone, Debug, Serialize)]
pub struct SettingTrials {
    pub autopilot: AutopilotTrial,
    /// For each harness that has enough history.
    pub auto_compact: Vec<AutoCompact>,
    pub tiers: Option<Tiers>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct AutopilotTrial {
    /// As it is set now.
    pub set: Autopilot,
    pub cold: Saving,
    pub full: Saving,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trial<T> {
    pub tried: T,
    #[serde(flatten)]
    pub gain: Gain,
}

#[derive(Clone, Debug, Serialize)]
pub struct AutoCompact {
    pub harness: Harness,
    /// On the older sessions.
    pub thresholds: Vec<Trial<Tokens>>,
    pub best: Tokens,
    pub held_out: Gain,
    /// The best one on all of the harness's sessions.
    pub all: Saving,
    /// Where it compacts as it is set.
    pub now: Option<Tokens>,
    /// The present one on the same sessions, which may have run under another.
    pub as_set: Option<Saving>,
    /// Whether the best one saved enough on both parts, and enough more than the present one.
    pub recommended: bool,
    /// The model last used and its window, from which some harnesses count their setting back.
    pub model: String,
    pub window: Option<Tokens>,
    pub setting: Option<String>,
    /// Why the setting has another number than `best`, or why there is none.
    pub remark: Option<String>,
    /// Whether autopilot can compact in this harness.
    #[serde(skip)]
    pub(crate) has_autopilot: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tiers {
    /// The one that made most of the requests.
    pub harness: Harness,
    pub used_seconds: u64,
    pub other_seconds: u64,
    /// All on the other tier, against all on the one most used.
    pub saved: Usd,
    pub saved_share: f64,
    /// Whether the other one saves enough, and has not been chosen since.
    pub recommended: bool,
    pub setting: Option<String>,
}

impl AutoCompact {
    /// What the best one would have saved beyond the present one, and no more than it would have off the real bill.
    pub(crate) fn saved_by_changing(&self) -> Usd {
        self.all.saved - Usd(self.as_set.unwrap_or_default().saved.0.max(0.0))
    }

    /// The setting, if it is a command to type in the harness.
    pub(crate) fn command(&self) -> Option<&str> {
        self.setting.as_deref().filter(|setting| setting.starts_with('/'))
    }
}

impl SettingTrials {
    pub(crate) fn of(all: &[Baseline], setup: &dyn Setup) -> SettingTrials {
        let large = Baseline::large(all);
        let [cold, full] = Replays::totals(&large, [Autopilot::Cold, Autopilot::Full].map(Scenario::Autopilot));
        let of_harness = |&harness: &Harness| {
            let own: Vec<_> = all.iter().copied().filter(|session| session.thread.harness == harness).collect();
            auto_compact(&own, setup)
        };
        // The tier bears on small sessions too.
        let tiers = || tiers(all, setup);
        SettingTrials {
            autopilot: AutopilotTrial { set: setup.autopilot(), cold, full },
            auto_compact: Harness::ALL.iter().filter_map(of_harness).collect(),
            tiers: (large.len() >= FEWEST_SESSIONS).then(tiers).flatten(),
        }
    }
}

/// The sessions to choose on, and the newer ones to measure on.
pub(crate) fn split<T>(sessions: &[T]) -> (&[T], &[T]) {
    sessions.split_at(sessions.len() - sessions.len() / 3)
}

fn auto_compact(of_harness: &[Baseline], setup: &dyn Setup) -> Option<AutoCompact> {
    let sessions = &Some(Baseline::large(of_harness)).filter(|large| large.len() >= FEWEST_SESSIONS)?;
    let (older, newer) = split(sessions);
    let (model, window) = last_used(of_harness)?;
    let lowest = setup.lowest_threshold(model.harness);
    let allowed = THRESHOLDS.map(|thousands| Tokens(thousands * 1_000)).into_iter().filter(|&it| it >= lowest);
    let fit = Replays::of(older, &allowed.clone().map(Scenario::CompactAbove).collect::<Vec<_>>());
    let trial = |(place, tried)| Trial { tried, gain: fit.each(place).sum::<Saving>().into() };
    let thresholds: Vec<_> = allowed.enumerate().map(trial).collect();
    let most = thresholds.iter().map(|trial| trial.gain.saved_share).max_by(f64::total_cmp)?;
    let place = thresholds.iter().rposition(|trial| trial.gain.saved_share >= most - WORTH_A_CHANGE)?;
    let best = thresholds[place];

    let [on_newer] = Replays::totals(newer, [Scenario::CompactAbove(best.tried)]);
    let (all, held_out) = (on_newer + fit.each(place).sum(), Gain::from(on_newer));
    let now = setup.threshold(&model);
    let as_set = now.map(|now| Replays::totals(sessions, [Scenario::CompactAbove(now)])[0]);
    let beats = |as_set: Saving| all.saved - as_set.saved >= all.cost * WORTH_A_CHANGE;
    let Instruction { setting, remark } = setup.how_to_compact_at(&model, best.tried);
    Some(AutoCompact {
        harness: model.harness,
        thresholds,
        best: best.tried,
        held_out,
        all,
        now,
        as_set,
        recommended: held_out.saved_share.min(best.gain.saved_share) >= WORTH_A_CHANGE && as_set.is_none_or(beats),
        model: model.id.to_owned(),
        window,
        setting,
        remark,
        has_autopilot: takes_brief(model.harness, model.compactor),
    })
}

/// With its window in the price table. A script may run on another model, so a person's own sessions go first.
fn last_used<'a>(sessions: &[Baseline<'a>]) -> Option<(UsedModel<'a>, Option<Tokens>)> {
    let ends = sessions.iter().filter_map(|&Baseline { thread, .. }| Some((thread, thread.work().next_back()?)));
    let (thread, last) = ends.max_by_key(|(thread, last)| (thread.work().any(|it| it.lead.prompted), last.at))?;
    let id = &last.tariff.model;
    // A large context shows that the model has a long window.
    let lately = split(sessions).1.iter().map(|session| session.thread).chain([thread]).flat_map(|it| it.work());
    let context = lately.filter(|request| request.tariff.model == *id).map(|request| request.context).max()?;
    let provider = last.tariff.provider.as_deref();
    let model = UsedModel { harness: thread.harness, id, provider, compactor: &thread.compactor, context };
    Some((model, last.tariff.price.and_then(|price| price.window)))
}

fn tiers(sessions: &[Baseline], setup: &dyn Setup) -> Option<Tiers> {
    let tiered = || {
        sessions.iter().flat_map(|&Baseline { thread, .. }| {
            let requests = thread.work().filter_map(|request| request.recorded(None)).filter(Recorded::has_tiers);
            requests.filter_map(|request| Some((thread.harness, request.lifetime.ttl()?)))
        })
    };
    let (harness, used) = most_common(tiered())?;
    let other = if used == ONE_HOUR { FIVE_MINUTES } else { ONE_HOUR };
    let [on_used, on_other] = Replays::totals(sessions, [used, other].map(Scenario::Tier));
    let saved = on_other.saved - on_used.saved;
    let saved_share = share(saved, on_used.cost - on_used.saved)?;
    let logged_last = || Some(tiered().rfind(|(of, _)| *of == harness)?.1);
    Some(Tiers {
        harness,
        used_seconds: used.as_secs(),
        other_seconds: other.as_secs(),
        saved,
        saved_share,
        recommended: saved_share >= WORTH_A_CHANGE && setup.tier(harness).or_else(logged_last) != Some(other),
        setting: setup.how_to_cache_for(harness, other),
    })
}
