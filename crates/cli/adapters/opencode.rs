//! OpenCode 1 and 2: one plugin that speaks the bridge's protocol. Version 2 finds it, and version 1 must be told.

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::Harness;

use super::Adapter;
use crate::{
    app::App,
    hook::{
        self,
        bridge::{self, Event, Reply},
    },
};

pub struct OpenCode;

impl Adapter for OpenCode {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        let call: bridge::Call = hook::parse(event)?;
        let visit = call.visit(app, Harness::OpenCode);
        // The server reports the compactions of subagents too, and nobody picks their briefs up.
        if call.event == Event::Compacting && visit.glance()?.is_some_and(|glance| glance.session.parent.is_some()) {
            return Reply::default().to_json();
        }
        call.answer(&visit)?.to_json()
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        bridge::keys(way)
    }
}
