use std::io::Write;

use anyhow::Result;
use rewarm_audit::{Fit, Tuning, render};
use serde::Serialize;

use super::{history::History, print_json};
use crate::{app::App, config, show::printable};

/// Replay your sessions to find your own auto-compact setting, cache tier and parameters
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm tune
  rewarm tune --since 60d --apply")]
pub struct Args {
    #[command(flatten)]
    history: History,
    /// Save the fitted parameters to rewarm's config.toml, if they do better. No harness's settings are changed
    #[arg(long)]
    apply: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    tuning: Tuning,
    applied: bool,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let settings = self.history.settings(app)?;
        let ledger = self.history.read(app, &settings)?;
        let mut tuning = Tuning::of(&ledger, &settings, |harness| crate::hosts::of(harness).lowest_auto_compaction());
        for found in &mut tuning.auto_compact {
            found.setting = Some(crate::hosts::of(found.harness).auto_compact_setting(found.best, found.window));
        }
        let better = tuning.advice.filter(|fit| fit.recommended).map(keys);
        let saved = better.as_ref().filter(|_| self.apply);
        if let Some(keys) = saved {
            config::save_advice(app, keys)?;
        }
        if self.json {
            return print_json(out, &Json { tuning, applied: saved.is_some() });
        }
        write!(out, "{}", render::tuning(&tuning, &settings.advisor.params))?;
        if let Some(keys) = saved {
            writeln!(out, "\nSaved under [advice] in {}:", printable(&app.paths.show(&app.paths.config)))?;
            keys.iter().try_for_each(|(key, value)| writeln!(out, "  {key} = {value}"))?;
        } else if better.is_some() {
            writeln!(out, "  → rewarm tune --apply")?;
        } else if self.apply && tuning.history.enough {
            writeln!(out, "\nNothing was changed.")?;
        }
        Ok(())
    }
}

fn keys(fit: Fit) -> [(&'static str, toml_edit::Value); 4] {
    let whole = |count: u64| i64::try_from(count).unwrap_or(i64::MAX).into();
    [
        ("horizon", whole(fit.horizon.into())),
        ("growth", whole(fit.growth.0)),
        ("output", whole(fit.output.0)),
        ("reasoning_multiplier", fit.reasoning_multiplier.into()),
    ]
}
