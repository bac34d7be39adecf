//! The harnesses, and how each of them compacts.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harness {
    ClaudeCode,
    Codex,
    #[serde(rename = "opencode")]
    OpenCode,
    Pi,
}

impl Harness {
    pub const ALL: &[Harness] = &[Harness::ClaudeCode, Harness::Codex, Harness::OpenCode, Harness::Pi];

    /// As typed on the command line.
    pub fn name(self) -> &'static str {
        ["claude-code", "codex", "opencode", "pi"][self as usize]
    }

    /// The default. A session's `compactor` is what its log shows.
    pub fn compactor(self) -> &'static Compactor {
        match self {
            Harness::ClaudeCode => &Compactor {
                call: SummaryCall::WholeContext,
                summary: Tokens(4_000),
                tail: Tokens(9_000),
                takes_summary: false,
                auto: AutoCompaction { window: Some(Tokens(400_000)), share: 1.0, reserve: Tokens(33_000) },
            },
            Harness::Codex => &Compactor {
                call: SummaryCall::WholeContext,
                summary: Tokens(2_000),
                // Only what the person wrote is kept.
                tail: Tokens(3_000),
                takes_summary: false,
                auto: AutoCompaction { window: Some(Tokens(272_000)), share: 0.9, reserve: Tokens::ZERO },
            },
            Harness::OpenCode => &Compactor {
                call: SummaryCall::WholeContext,
                summary: Tokens(1_500),
                tail: Tokens(15_000),
                takes_summary: true,
                auto: AutoCompaction { window: None, share: 0.85, reserve: Tokens::ZERO },
            },
            Harness::Pi => &Compactor {
                // The history as text, with each tool result cut to 2,000 characters.
                call: SummaryCall::Rendering(0.65),
                summary: Tokens(1_500),
                tail: Tokens(20_000),
                takes_summary: true,
                auto: AutoCompaction { window: None, share: 1.0, reserve: Tokens(16_384) },
            },
        }
    }
}

/// How a harness compacts, which sets the price of that option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compactor {
    pub call: SummaryCall,
    /// The usual output of the summary call.
    pub summary: Tokens,
    /// What usually stays beside the start-up prompt and the summary: a tail of the history, files attached again.
    pub tail: Tokens,
    /// Whether a plugin may supply the summary, so that no call is made.
    pub takes_summary: bool,
    /// By default it compacts at `share` of the model's window, taken as at most `window`, less `reserve`.
    pub auto: AutoCompaction,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SummaryCall {
    /// Sends the whole context, and reads the cache if that is warm.
    WholeContext,
    /// Sends a shortened rendering of about this share of the history, which no cache holds.
    Rendering(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoCompaction {
    pub window: Option<Tokens>,
    pub share: f64,
    pub reserve: Tokens,
}

impl AutoCompaction {
    /// The context at which the harness compacts by itself, for a model with this window.
    pub fn threshold(&self, window: Tokens) -> Tokens {
        self.window.map_or(window, |most| most.min(window)).times(self.share) - self.reserve
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["Claude Code", "Codex", "OpenCode", "Pi"][*self as usize])
    }
}

impl FromStr for Harness {
    type Err = String;

    fn from_str(name: &str) -> Result<Harness, String> {
        let is_named = |own: &str| own.eq_ignore_ascii_case(name) || own.split('-').next() == Some(name);
        Harness::ALL.iter().copied().find(|harness| is_named(harness.name())).ok_or_else(|| {
            let names: Vec<_> = Harness::ALL.iter().map(|harness| harness.name()).collect();
            format!("{name:?} is no harness that rewarm knows: use one of {}", names.join(", "))
        })
    }
}
