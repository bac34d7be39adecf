//! Everything that an audit finds. Serialised, it is `audit --json`.

pub(crate) mod carried;
mod compactions;
mod counterfactual;
pub(crate) mod findings;
mod groups;
mod holds;
pub(crate) mod misses;
mod modelled;
pub(crate) mod output;
mod overall;
pub(crate) mod projects;
mod saved;
mod sessions;
mod subagents;
mod totals;

use serde::Serialize;

pub use self::{
    carried::Carried,
    compactions::{CompactionCost, SummaryTokens},
    findings::Finding,
    groups::Group,
    holds::{Hold, Holds},
    misses::{DearMiss, MissCause, Misses},
    modelled::Modelled,
    output::{Band, Output},
    overall::{AtReadPrice, Overall, Shares},
    saved::{Origin, Records, Reset, Saved, SavedBy},
    sessions::SessionCost,
    subagents::Subagents,
    totals::{Day, Excess, Totals, Unpriced},
};
use crate::{
    Currency, Ledger, Problems, Recommendation, SettingTrials, Settings, Setup, recommend::Basis, replays::Baseline,
};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub currency: Currency,
    pub totals: Totals,
    pub by_project: Vec<Group>,
    pub by_model: Vec<Group>,
    pub by_week: Vec<Group>,
    pub carried: Vec<Carried>,
    /// Dearest first.
    pub findings: Vec<Finding>,
    pub recommendations: Vec<Recommendation>,
    pub saved: Saved,
    pub overall: Overall,
    pub compactions: Vec<CompactionCost>,
    pub misses: Vec<Misses>,
    pub dearest_misses: Vec<DearMiss>,
    /// The requests above a price cliff, and what they paid beyond the rates below it.
    pub cliffs: Excess,
    pub subagents: Subagents,
    pub output: Output,
    pub modelled: Modelled,
    #[serde(flatten)]
    pub trials: SettingTrials,
    pub holds: Holds,
    pub sessions: Vec<SessionCost>,
    pub days: Vec<Day>,
    pub unpriced: Vec<Unpriced>,
    pub files: usize,
    #[serde(flatten)]
    pub problems: Problems,
}

impl Report {
    pub fn of(ledger: &Ledger, records: &Records, settings: &Settings, setup: &dyn Setup) -> Report {
        let replays = || {
            let sessions = Baseline::all(ledger, settings.advisor.params);
            rayon::join(|| Modelled::of(&sessions, &settings.advisor), || SettingTrials::of(&sessions, setup))
        };
        let of_sessions = || {
            let (mut sessions, mut compactions) = (Vec::new(), Vec::new());
            for thread in ledger.active() {
                let own = compactions::of(thread, None);
                sessions.push(SessionCost::of(thread, &own));
                compactions.extend(own);
            }
            let by_project = groups::by_project(ledger, &sessions, settings.home.as_deref());
            let subagents = Subagents::of(ledger, settings.worker_ceiling);
            (
                Overall::of(ledger, &compactions),
                sessions,
                compactions,
                by_project,
                subagents,
                Output::of(ledger.sessions()),
            )
        };
        let of_requests = || {
            let (days, by_model) = (Day::all(ledger, &settings.zone), groups::by_model(ledger));
            let (misses, cliffs) = (misses::by_cause_and_dearest(ledger), totals::over_cliffs(ledger));
            (Totals::of(ledger), days, by_model, Carried::all(ledger), misses, cliffs, Unpriced::all(ledger))
        };
        // The replays take longest, and the plain sums are done beside them.
        let ((modelled, trials), (of_sessions, of_requests)) = rayon::join(replays, || (of_sessions(), of_requests()));
        let (overall, sessions, compactions, by_project, subagents, output) = of_sessions;
        let (totals, days, by_model, carried, (misses, dearest_misses), cliffs, unpriced) = of_requests;
        let report = Report {
            currency: settings.currency,
            totals,
            by_project,
            by_model,
            by_week: groups::by_week(&days),
            carried,
            findings: Vec::new(),
            recommendations: Vec::new(),
            saved: Saved::of(ledger, records, settings),
            overall,
            compactions,
            misses,
            dearest_misses,
            cliffs,
            subagents,
            output,
            modelled,
            trials,
            holds: Holds::of(ledger, &records.holds),
            sessions,
            days,
            unpriced,
            files: ledger.files,
            problems: ledger.problems.clone(),
        };
        let basis = Basis::of(ledger, &report.trials, report.modelled.advice, report.bill(), report.currency, setup);
        let findings = findings::of(&report, &basis);
        Report { recommendations: findings::recommendations(&findings, &basis), findings, ..report }
    }

    /// What shares are taken of.
    pub(crate) fn bill(&self) -> rewarm_economics::Usd {
        self.totals.usd.unwrap_or_default()
    }
}
