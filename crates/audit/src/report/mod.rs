//! Everything that an audit finds. Serialised, it is `audit --json`.

mod compactions;
mod findings;
mod holds;
pub(crate) mod misses;
mod modelled;
pub(crate) mod output;
mod overall;
mod sessions;
mod subagents;
mod totals;

use serde::Serialize;

pub use self::{
    compactions::{CompactionCost, SummaryTokens},
    findings::Finding,
    holds::{Hold, Holds},
    misses::{MissCause, Misses},
    modelled::{Modelled, Saving},
    output::{Band, Output},
    overall::{AtReadPrice, Overall, Shares},
    sessions::SessionCost,
    subagents::Subagents,
    totals::{Day, Excess, Totals, Unpriced},
};
use crate::{Currency, Ledger, Problems, Settings};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub currency: Currency,
    pub totals: Totals,
    /// Dearest first.
    pub findings: Vec<Finding>,
    pub overall: Overall,
    pub compactions: Vec<CompactionCost>,
    pub misses: Vec<Misses>,
    /// The requests above a price cliff, and what they paid beyond the rates below it.
    pub cliffs: Excess,
    pub subagents: Subagents,
    pub output: Output,
    pub modelled: Modelled,
    pub holds: Holds,
    pub sessions: Vec<SessionCost>,
    pub days: Vec<Day>,
    pub unpriced: Vec<Unpriced>,
    pub files: usize,
    #[serde(flatten)]
    pub problems: Problems,
}

impl Report {
    /// `holds` are those that the hook really showed.
    pub fn of(ledger: &Ledger, holds: &[Hold], settings: &Settings) -> Report {
        let (mut sessions, mut compactions) = (Vec::new(), Vec::new());
        for thread in ledger.active() {
            let own = compactions::of(thread, None);
            sessions.push(SessionCost::of(thread, &own));
            compactions.extend(own);
        }
        let (modelled, overall) =
            rayon::join(|| Modelled::of(ledger, &settings.advisor), || Overall::of(ledger, &compactions));
        let mut report = Report {
            currency: settings.currency,
            totals: Totals::of(ledger),
            findings: Vec::new(),
            overall,
            compactions,
            misses: Misses::by_cause(ledger),
            cliffs: totals::over_cliffs(ledger),
            subagents: Subagents::of(ledger, settings.worker_ceiling),
            output: Output::of(ledger.sessions()),
            modelled,
            holds: Holds::of(ledger, holds),
            sessions,
            days: Day::all(ledger, &settings.zone),
            unpriced: Unpriced::all(ledger),
            files: ledger.files,
            problems: ledger.problems.clone(),
        };
        report.findings = findings::of(&report);
        report
    }
}
