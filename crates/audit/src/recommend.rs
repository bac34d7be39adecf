//! What to do now. Nothing here asks for what the person has done already.

use std::time::Duration;

use rewarm_economics::{Autopilot, ONE_HOUR, Usd, spoken};
use serde::Serialize;

use crate::{
    AutoCompact, AutopilotTrial, Currency, Ledger, Saving, SettingTrials, Setup, Tiers,
    habits::most_common,
    stats::dearest_first,
    trials::WORTH_A_CHANGE,
    words::{amount_and_share, model_name},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recommendation {
    pub kind: &'static str,
    /// What to do, in one line. Backquotes mark what is to be typed.
    pub action: String,
    pub explanation: String,
    /// What it would have saved on these sessions. They overlap, so they are not to be added up.
    pub saved: Usd,
    pub modelled: bool,
}

/// What the recommendations and the remedies go by.
pub(crate) struct Basis<'a> {
    pub trials: &'a SettingTrials,
    /// Whether rewarm is installed in the most used harness.
    pub is_connected: bool,
    /// Following rewarm's holds and notes.
    advice: Saving,
    bill: Usd,
    currency: Currency,
}

impl<'a> Basis<'a> {
    pub fn of(
        ledger: &Ledger,
        trials: &'a SettingTrials,
        advice: Saving,
        bill: Usd,
        currency: Currency,
        setup: &dyn Setup,
    ) -> Basis<'a> {
        let harness = most_common(ledger.sessions().flat_map(|thread| thread.work().map(|_| thread.harness)));
        Basis { trials, is_connected: harness.is_some_and(|it| setup.is_connected(it)), advice, bill, currency }
    }

    pub fn is_worth_a_change(&self, saved: Usd) -> bool {
        saved > Usd::ZERO && saved >= self.bill * WORTH_A_CHANGE
    }

    /// The largest saving first, though nothing of rewarm's comes before installing it.
    pub fn settings(&self) -> Vec<Recommendation> {
        let mut autopilot = self.autopilot();
        let installs = !self.is_connected && self.is_worth_a_change(self.advice.saved);
        if let Some(autopilot) = &mut autopilot
            && !self.is_connected
            && !installs
        {
            autopilot.action = autopilot.action.replace("Run ", "Run `rewarm install`, then ");
        }
        let mut all: Vec<_> = autopilot.into_iter().chain(self.thresholds().map(threshold)).collect();
        all.extend(self.trials.tiers.as_ref().filter(|tiers| tiers.recommended).and_then(tier));
        dearest_first(&mut all, |it| Some(it.saved));
        if installs {
            let why = "It tells you when to compact or start anew. The saving assumes that you do.";
            all.insert(0, modelled("install", "Run `rewarm install`", why, self.advice.saved));
        }
        all
    }

    /// Those that are worth setting. At `full`, autopilot compacts before the harness would.
    pub fn thresholds(&self) -> impl Iterator<Item = &AutoCompact> {
        let is_full = self.is_connected && self.trials.autopilot.set == Autopilot::Full;
        let is_open = move |it: &&AutoCompact| !(is_full && it.has_autopilot);
        self.trials.auto_compact.iter().filter(|it| it.recommended && it.setting.is_some()).filter(is_open)
    }

    /// The next setting that would save enough more than the present one.
    pub fn autopilot(&self) -> Option<Recommendation> {
        const FULL: &str = "also compacts in mid-work, which trades detail for cost";
        let AutopilotTrial { set, cold, full } = self.trials.autopilot;
        let beyond_cold = full.saved - cold.saved;
        let (setting, why, saved) = match set {
            Autopilot::Off if self.is_worth_a_change(cold.saved) => {
                let mut why = "After a break, rewarm then compacts by itself, with no summary call.".to_owned();
                if self.is_worth_a_change(beyond_cold) {
                    let saved = amount_and_share(self.currency, full.saved, self.bill);
                    why += &format!(" `full` {FULL}: {saved}.");
                }
                (Autopilot::Cold, why, cold.saved)
            }
            Autopilot::Off => {
                let why = "rewarm then compacts a large context by itself, which trades detail for cost.";
                (Autopilot::Full, why.to_owned(), full.saved)
            }
            Autopilot::Cold => {
                (Autopilot::Full, format!("It {FULL}. The saving is beyond that of `cold`."), beyond_cold)
            }
            Autopilot::Full => return None,
        };
        self.is_worth_a_change(saved)
            .then(|| modelled("autopilot", &format!("Run `rewarm autopilot {setting}`"), &why, saved))
    }
}

fn modelled(kind: &'static str, action: &str, explanation: &str, saved: Usd) -> Recommendation {
    Recommendation { kind, action: action.to_owned(), explanation: explanation.to_owned(), saved, modelled: true }
}

/// A setting that goes into a file names a path, which a report that is passed on must not. `tune` prints those.
fn threshold(found: &AutoCompact) -> Recommendation {
    let AutoCompact { harness, best, .. } = found;
    let now = found.now.map(|now| format!(" instead of {now}")).unwrap_or_default();
    let model = model_name(&found.model);
    let effect = format!("On {model} it then summarises at {best} tokens{now}, which takes time and loses detail.");
    let (action, why) = match found.command() {
        Some(command) => (format!("Type `{command}` in {harness}"), found.remark.clone().unwrap_or_default()),
        None => (format!("Have {harness} compact at {best}"), format!("`rewarm tune --at {best}` prints the setting.")),
    };
    modelled("auto-compact", &action, format!("{effect} {why}").trim_end(), found.saved_by_changing())
}

fn tier(tiers: &Tiers) -> Option<Recommendation> {
    let [used, other] = [tiers.used_seconds, tiers.other_seconds].map(Duration::from_secs);
    let why = match other == ONE_HOUR {
        true => "Writing to it costs more, but it outlasts your pauses.",
        false => "Writing to it costs less, and you seldom pause for longer.",
    };
    let action = format!("Have {} cache for {}, not {}", tiers.harness, spoken(other), spoken(used));
    Some(modelled("cache-tier", &action, &format!("{why} {}", tiers.setting.as_ref()?), tiers.saved))
}
