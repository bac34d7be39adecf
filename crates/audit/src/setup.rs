//! What the person has set up already, and how a harness is told another setting.

use std::time::Duration;

use rewarm_economics::{Autopilot, UsedModel};
use rewarm_session::{Harness, Tokens};

/// The caller knows these things. Each default is that of a machine on which nothing is set or known.
pub trait Setup: Sync {
    /// Whether rewarm is installed in the harness.
    fn is_connected(&self, _: Harness) -> bool {
        false
    }

    fn autopilot(&self) -> Autopilot {
        Autopilot::Off
    }

    /// The smallest context at which the harness can be set to compact.
    fn lowest_threshold(&self, _: Harness) -> Tokens {
        Tokens::ZERO
    }

    /// The context at which the harness compacts this model, as it is set now.
    fn threshold(&self, _: &UsedModel) -> Option<Tokens> {
        None
    }

    fn how_to_compact_at(&self, _: &UsedModel, _threshold: Tokens) -> Instruction {
        Instruction::default()
    }

    /// The cache lifetime that the harness's settings ask for, if they ask for one.
    fn tier(&self, _: Harness) -> Option<Duration> {
        None
    }

    /// A sentence on what to do so that the harness asks for this cache lifetime.
    fn how_to_cache_for(&self, _: Harness, _ttl: Duration) -> Option<String> {
        None
    }
}

pub struct NothingSet;

impl Setup for NothingSet {}

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    /// What to type or save.
    pub setting: Option<String>,
    /// A sentence on why the setting has another number than the threshold, or on why there is none.
    pub remark: Option<String>,
}
