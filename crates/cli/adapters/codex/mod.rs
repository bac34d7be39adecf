//! Codex: command hooks, and three skills that exist so that their names can be typed.

mod events;

use anyhow::Result;
use rewarm_economics::Way;

use super::Adapter;
use crate::app::App;

pub struct Codex;

impl Adapter for Codex {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        events::answer(app, event)
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        match way {
            Way::Continue => Some("just go on"),
            Way::Compact => Some("/compact"),
            Way::Fresh => Some("/clear"),
            Way::Handoff => Some("$handoff, then /clear"),
            Way::CompactWithBrief => None,
        }
    }

    fn sigil(&self) -> char {
        '$'
    }

    /// Codex counts four bytes as a token, and cuts the middle out of text that is over the handler's limit.
    fn brief_bytes(&self) -> Option<usize> {
        Some(crate::install::codex::handlers::CONTEXT_LIMIT * 4)
    }
}
