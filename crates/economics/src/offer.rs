//! The options that a harness offers, as data. The forecast, the menu, the table and the JSON all follow this list.

use rewarm_session::{Compactor, Harness, Tokens, estimate};
use serde::{Deserialize, Serialize};

use crate::{Params, Phase, Snapshot};

/// What agents in public sessions read again after a compaction, and after a handoff with a short brief.
const REREAD_AFTER_COMPACTION: Tokens = Tokens(10_000);
const REREAD_AFTER_HANDOFF: Tokens = Tokens(24_000);
const SHORT_BRIEF: Tokens = Tokens(3_000);
/// A context must be this many times what a compaction with the brief would leave, or last left.
pub(crate) const LEAST_SHRINK: f64 = 1.25;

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
    pub fn all(snapshot: &Snapshot, params: &Params) -> [Offer; 4] {
        let by_brief = Offer::brief_of(snapshot, params);
        let offers_brief = snapshot.takes_brief() && by_brief.frees_enough(snapshot.startup, snapshot.context());
        let limit = snapshot.brief.handoff_limit.map_or(by_brief.text, |chars| estimate(chars, &snapshot.model));
        [
            Offer::CONTINUE,
            Offer::handoff(by_brief.text.min(limit)),
            if offers_brief { by_brief } else { Offer::model_summary(&snapshot.compactor) },
            Offer::bare(Action::Fresh, Tokens(40_000)),
        ]
        .map(|offer| offer.in_phase(snapshot.phase))
    }

    /// A compaction with this session's brief, which is taken to fill its size unless it has been measured.
    pub(crate) fn brief_of(snapshot: &Snapshot, params: &Params) -> Offer {
        let full = estimate(params.brief_size, &snapshot.model).min(snapshot.context() - snapshot.startup);
        let text = snapshot.brief.bytes.map_or(full, |bytes| estimate(bytes, &snapshot.model));
        let last_exchange = snapshot.last.map_or(Tokens::ZERO, |last| last.output) + snapshot.added;
        Offer::brief(text, snapshot.brief.kept.unwrap_or(last_exchange))
    }

    pub(crate) fn brief(text: Tokens, kept: Tokens) -> Offer {
        Offer { summary: Some(Summary::Brief), text, kept, ..Offer::bare(Action::Compact, REREAD_AFTER_COMPACTION) }
    }

    /// Each token that the brief has beyond a short one is taken to spare half a token of reading again.
    fn handoff(text: Tokens) -> Offer {
        let reread = REREAD_AFTER_HANDOFF - (text - SHORT_BRIEF).times(0.5);
        Offer { text, ..Offer::bare(Action::Handoff, reread.max(REREAD_AFTER_COMPACTION)) }
    }

    /// The harness's own compaction.
    pub fn model_summary(compactor: &Compactor) -> Offer {
        let (text, kept) = (compactor.summary, compactor.tail);
        Offer { summary: Some(Summary::Model), text, kept, ..Offer::bare(Action::Compact, REREAD_AFTER_COMPACTION) }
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

    pub(crate) fn frees_enough(self, startup: Tokens, context: Tokens) -> bool {
        context >= (startup + self.text + self.kept).times(LEAST_SHRINK)
    }

    /// What the agent still has afterwards, as a sentence.
    pub fn keeps(self) -> &'static str {
        match (self.action, self.summary) {
            (Action::Continue, _) => "Keeps everything.",
            (Action::Handoff, _) => "Keeps a brief of what was said and done, in a new session.",
            (Action::Compact, Some(Summary::Brief)) => {
                "Keeps a brief of what was said and done, and the last exchange."
            }
            (Action::Compact, _) => "Keeps a summary, which the model takes a while to write.",
            (Action::Fresh, _) => "The agent will know nothing of this conversation.",
        }
    }

    const fn bare(action: Action, reread: Tokens) -> Offer {
        Offer { action, summary: None, text: Tokens::ZERO, kept: Tokens::ZERO, reread }
    }
}

impl Snapshot {
    /// Whether the brief can be put in the history's place here.
    pub fn takes_brief(&self) -> bool {
        takes_brief(self.harness, &self.compactor) && !self.brief.cannot_compact && !self.settings.refuses_to_compact
    }
}

/// Whether the harness lets the brief stand in for a summary. Claude Code's log does not show that, since it takes a
/// mod, but mods are on by default.
pub fn takes_brief(harness: Harness, compactor: &Compactor) -> bool {
    compactor.takes_summary || harness == Harness::ClaudeCode
}
