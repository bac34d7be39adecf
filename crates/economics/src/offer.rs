//! The options that a harness offers, as data. The forecast, the menu, the table and the JSON all follow this list.

use rewarm_session::{Compactor, Tokens};
use serde::{Deserialize, Serialize};

use crate::{Phase, Snapshot};

const USUAL_BRIEF: Tokens = Tokens(3_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Action {
    Continue,
    Handoff,
    Compact,
    Fresh,
}

/// What a compaction puts in the history's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Summary {
    /// One that the model writes, in a call that is paid for.
    Model,
    Brief,
}

/// One way to go on, and what the context then holds beside the start-up prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    pub action: Action,
    pub summary: Option<Summary>,
    /// The size of the summary or the brief.
    pub text: Tokens,
    /// The most that stays of the history's end.
    pub kept: Tokens,
    /// What the agent reads again to get back to where it was.
    pub reread: Tokens,
}

impl Offer {
    pub const CONTINUE: Offer = Offer { kept: Tokens(u64::MAX), ..Offer::bare(Action::Continue, Tokens::ZERO) };

    /// One for each action.
    pub fn all(snapshot: &Snapshot) -> [Offer; 4] {
        let by_model = Offer::model_summary(&snapshot.compactor);
        let by_brief = Offer { summary: Some(Summary::Brief), text: USUAL_BRIEF, ..by_model };
        [
            Offer::CONTINUE,
            Offer { text: USUAL_BRIEF, ..Offer::bare(Action::Handoff, Tokens(24_000)) },
            if snapshot.compactor.takes_summary { by_brief } else { by_model },
            Offer::bare(Action::Fresh, Tokens(40_000)),
        ]
        .map(|offer| offer.in_phase(snapshot.phase))
    }

    /// The harness's own compaction.
    pub fn model_summary(compactor: &Compactor) -> Offer {
        let (text, kept) = (compactor.summary, compactor.tail);
        Offer { summary: Some(Summary::Model), text, kept, ..Offer::bare(Action::Compact, Tokens(10_000)) }
    }

    pub fn in_phase(self, phase: Phase) -> Offer {
        let factor = match phase {
            Phase::Working => 1.0,
            Phase::MidRefactor { .. } => 2.0,
            Phase::Boundary(_) => 0.5,
        };
        Offer { reread: self.reread.times(factor), ..self }
    }

    pub fn is_reset(self) -> bool {
        self.action != Action::Continue
    }

    /// Whether it compacts with the brief.
    pub fn with_brief(self) -> bool {
        self.summary == Some(Summary::Brief)
    }

    const fn bare(action: Action, reread: Tokens) -> Offer {
        Offer { action, summary: None, text: Tokens::ZERO, kept: Tokens::ZERO, reread }
    }
}
