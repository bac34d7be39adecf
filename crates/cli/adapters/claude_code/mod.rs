//! Claude Code: a plugin whose command hooks do all the work, with a mod on top that turns a hold into a picker.

mod events;
pub mod status;

use anyhow::Result;
use rewarm_economics::Way;

pub use self::events::{Draft, hold_words};
use super::Adapter;
use crate::app::App;

pub struct ClaudeCode;

impl Adapter for ClaudeCode {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        events::answer(app, event)
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        match way {
            Way::Continue => Some("just go on"),
            Way::Compact => Some("/compact"),
            Way::Fresh => Some("/clear"),
            Way::Handoff => Some("/handoff, then /clear"),
            Way::CompactWithBrief => None,
        }
    }
}
