//! A made-up machine with Claude Code on it.

use std::time::Duration;

use rewarm_audit::{Instruction, Setup};
use rewarm_economics::Autopilot;
use rewarm_economics::UsedModel;
use rewarm_session::{Harness, Tokens};

#[derive(Clone, Copy, Default)]
pub struct Machine {
    pub connected: bool,
    pub autopilot: Autopilot,
    pub lowest: Tokens,
    pub threshold: Option<Tokens>,
    pub tier: Option<Duration>,
}

impl Setup for Machine {
    fn is_connected(&self, _: Harness) -> bool {
        self.connected
    }

    fn autopilot(&self) -> Autopilot {
        self.autopilot
    }

    fn lowest_threshold(&self, _: Harness) -> Tokens {
        self.lowest
    }

    fn threshold(&self, _: &UsedModel) -> Option<Tokens> {
        self.threshold
    }

    fn how_to_compact_at(&self, _: &UsedModel, threshold: Tokens) -> Instruction {
        let size = threshold + Tokens(33_000);
        let remark = Some(format!("It keeps 33k of the {size} free for a reply."));
        Instruction { setting: Some(format!("/autocompact {size}")), remark }
    }

    fn tier(&self, _: Harness) -> Option<Duration> {
        self.tier
    }

    fn how_to_cache_for(&self, _: Harness, _: Duration) -> Option<String> {
        Some("Set `promptCacheTtl`.".to_owned())
    }
}
