//! Pi: an extension that speaks the bridge's protocol.

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::Harness;

use super::Adapter;
use crate::{
    app::App,
    hook::{self, bridge},
};

pub struct Pi;

impl Adapter for Pi {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        let call: bridge::Call = hook::parse(event)?;
        let mut visit = call.visit(app, Harness::Pi);
        visit.log.session = None;
        call.answer(&visit)?.to_json()
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        bridge::keys(way)
    }
}
