//! The numbers behind the advice that no log or price list gives. The defaults are medians of public sessions.

use rewarm_session::Tokens;
use serde::Deserialize;

use crate::config_values::{requests, size, within};

/// The `[advice]` table of the config.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// How many requests a choice is priced over. It is less than the work that is usually left, because a person
    /// can always reset later.
    #[serde(deserialize_with = "requests")]
    pub horizon: u32,
    /// A reset must win by the price of reading this many cached tokens. It stands for the bother and lost detail.
    #[serde(deserialize_with = "size")]
    pub friction: Tokens,
    /// The same on a cold cache, where the advice holds up a prompt.
    #[serde(deserialize_with = "size")]
    pub cold_friction: Tokens,
    /// Below this context nothing is advised.
    #[serde(deserialize_with = "size")]
    pub floor: Tokens,
    /// What a request adds to the context, its output included.
    #[serde(deserialize_with = "size")]
    pub growth: Tokens,
    #[serde(deserialize_with = "size")]
    pub output: Tokens,
    /// How many times as much a request writes at 200k of context as at 50k.
    #[serde(deserialize_with = "within::<1, 100, _>")]
    pub reasoning_multiplier: f64,
    /// Where the harness compacts by itself, if not at its default.
    #[serde(deserialize_with = "size")]
    pub auto_compact: Option<Tokens>,
    /// The most characters in a brief. Its key stands at the top of the config.
    #[serde(skip)]
    pub brief_size: usize,
}

impl Default for Params {
    fn default() -> Params {
        Params {
            horizon: 24,
            friction: Tokens(1_650_000),
            cold_friction: Tokens(1_500_000),
            floor: Tokens(50_000),
            growth: Tokens(1_750),
            output: Tokens(420),
            reasoning_multiplier: 1.0,
            auto_compact: None,
            brief_size: 45_000,
        }
    }
}
