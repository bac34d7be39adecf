//! What is set up on this machine, as the audit and `tune` ask for it.

use std::{env, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use rewarm_audit::{Instruction, Setup};
use rewarm_economics::{Autopilot, Serving, UsedModel};
use rewarm_session::{Harness, Tokens};

use crate::{
    app::App,
    config::Config,
    hosts::{self, Target},
    install,
    show::printable,
};

pub struct Machine<'a> {
    app: &'a App,
    config: &'a Config,
    /// The project whose settings count.
    folder: PathBuf,
}

impl<'a> Machine<'a> {
    pub fn new(app: &'a App) -> Result<Machine<'a>> {
        Ok(Machine {
            app,
            config: app.config()?,
            folder: env::current_dir().context("cannot tell the current folder")?,
        })
    }

    /// What to type or save, and what explains the number in it. The error says why nothing would do.
    pub fn setting(&self, used: &UsedModel, threshold: Tokens) -> Result<(String, Option<String>)> {
        let (host, listed_window) = (hosts::of(used.harness), self.listed_window(used));
        let target = Target { threshold, model: *used, listed_window, folder: &self.folder };
        let setting = host.auto_compact_setting(&self.app.paths, &target)?;
        Ok((printable(&setting), host.auto_compact_remark(&self.app.paths, &target)))
    }

    fn listed_window(&self, used: &UsedModel) -> Option<Tokens> {
        self.config.advisor.prices.of(used.id, self.app.now, Serving::default())?.window
    }
}

impl Setup for Machine<'_> {
    fn is_connected(&self, harness: Harness) -> bool {
        install::of(harness).checkup(self.app).connection.is_some()
    }

    fn autopilot(&self) -> Autopilot {
        self.config.autopilot
    }

    fn lowest_threshold(&self, harness: Harness) -> Tokens {
        hosts::of(harness).lowest_auto_compaction()
    }

    fn threshold(&self, used: &UsedModel) -> Option<Tokens> {
        let host = hosts::of(used.harness);
        let present = host.settings_for(&self.app.paths, &self.folder, used);
        let rule = present.auto_compaction.unwrap_or(used.compactor.auto);
        let listed = self.listed_window(used).filter(|_| host.uses_listed_windows());
        present.window.or(listed).map(|window| rule.threshold(window))
    }

    fn how_to_compact_at(&self, used: &UsedModel, threshold: Tokens) -> Instruction {
        match self.setting(used, threshold) {
            Ok((setting, remark)) => Instruction { setting: Some(setting), remark },
            Err(why) => Instruction { setting: None, remark: Some(printable(&format!("No setting: {why}."))) },
        }
    }

    fn tier(&self, harness: Harness) -> Option<Duration> {
        hosts::of(harness).cache_tier(&self.app.paths, &self.folder)
    }

    fn how_to_cache_for(&self, harness: Harness, ttl: Duration) -> Option<String> {
        hosts::of(harness).cache_tier_setting(&self.app.paths, &self.folder, ttl)
    }
}
