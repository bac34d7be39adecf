use std::{env, io::Write};

use anyhow::{Context, Result, ensure};
use rewarm_audit::{Fit, Tuning, render};
use rewarm_economics::Serving;
use rewarm_session::{Detail, Harness, Session, TailExtent, Tokens, Wanted};
use serde::Serialize;
use serde_json::{Value, json};

use super::{history::History, print_json};
use crate::{
    app::App,
    config,
    hosts::{self, Model, Target},
    locate,
    show::printable,
};

/// How many of the newest sessions are searched for one on a model.
const MOST_LOOKED_AT: usize = 200;
/// Below this, a harness would compact again as soon as it had finished.
const LEAST_THRESHOLD: Tokens = Tokens(50_000);

/// Replay your sessions to find your own auto-compact setting, cache tier and parameters
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm tune
  rewarm tune --since 60d --apply
  rewarm tune --at 125k")]
pub struct Args {
    #[command(flatten)]
    history: History,
    /// Save the fitted parameters to rewarm's config.toml, if they do better. No harness's settings are changed
    #[arg(long)]
    apply: bool,
    /// Replay nothing, and print how to make each harness compact at this size on the model that you last used
    #[arg(long, value_name = "TOKENS", conflicts_with_all = ["apply", "paths", "since", "until", "project", "prices"])]
    at: Option<Tokens>,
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

/// One harness's part of `tune --at`.
#[derive(Serialize)]
struct Setting {
    harness: Harness,
    model: String,
    /// Where it compacts as it is set.
    now: Option<Tokens>,
    setting: Option<String>,
    why_not: Option<String>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if let Some(threshold) = self.at {
            return self.print_settings(app, threshold, out);
        }
        let settings = self.history.settings(app)?;
        let ledger = self.history.read(app, &settings)?;
        let mut tuning = Tuning::of(&ledger, &settings, |harness| hosts::of(harness).lowest_auto_compaction());
        for found in &mut tuning.auto_compact {
            let (harness, id) = (found.harness, &found.model);
            let session = newest_session(app, harness, |model| model.id == id);
            let bare = Model { id, provider: None, compactor: harness.compactor(), context: Tokens::ZERO };
            let setting = Setting::of(app, harness, session.as_ref().and_then(Model::of).unwrap_or(bare), found.best)?;
            found.setting = if self.json { setting.setting } else { Some(setting.advice()) };
        }
        let better = tuning.advice.filter(|fit| fit.recommended).map(keys);
        let saved = better.as_ref().filter(|_| self.apply);
        if let Some(keys) = saved {
            config::set(&app.paths, keys.iter().map(|(key, value)| (format!("/advice/{key}"), value.clone())))?;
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

    fn print_settings(&self, app: &App, threshold: Tokens, out: &mut dyn Write) -> Result<()> {
        ensure!(
            threshold >= LEAST_THRESHOLD,
            "at {threshold} an agent would compact at almost every prompt: give {LEAST_THRESHOLD} or more"
        );
        let mut settings = Vec::new();
        for harness in locate::harnesses(self.history.harness) {
            let session = newest_session(app, harness, |_| true);
            let model = session.as_ref().and_then(Model::of);
            settings.extend(model.map(|model| Setting::of(app, harness, model, threshold)).transpose()?);
        }
        ensure!(!settings.is_empty(), "found no session to take a model from: send your agent a prompt first");
        if self.json {
            return print_json(out, &json!({"at": threshold, "settings": settings}));
        }
        for setting in &settings {
            let now = setting.now.map(|now| format!(" compacts at {now}")).unwrap_or_default();
            writeln!(out, "{} on {}{now}. For {threshold}:", setting.harness, printable(&setting.model))?;
            writeln!(out, "  → {}", setting.advice())?;
        }
        Ok(())
    }
}

impl Setting {
    fn of(app: &App, harness: Harness, model: Model, threshold: Tokens) -> Result<Setting> {
        let (host, folder) = (hosts::of(harness), env::current_dir().context("cannot tell the current folder")?);
        let price = app.config()?.advisor.prices.of(model.id, app.now, Serving::default());
        let listed_window = price.and_then(|price| price.window);
        let present = host.settings_for(&app.paths, &folder, &model);
        let rule = present.auto_compaction.unwrap_or(model.compactor.auto);
        let now = present.window.or(listed_window).map(|window| rule.threshold(window));
        let found = host.auto_compact_setting(&app.paths, &Target { threshold, model, listed_window, folder: &folder });
        let why_not = found.as_ref().err().map(ToString::to_string);
        Ok(Setting { harness, model: model.id.to_owned(), now, setting: found.ok(), why_not })
    }

    fn advice(&self) -> String {
        let refusal = || format!("No setting: {}.", self.why_not.as_deref().unwrap_or_default());
        printable(&self.setting.clone().unwrap_or_else(refusal))
    }
}

/// The end of the newest session on a wanted model, which shows the provider and the harness's version.
fn newest_session(app: &App, harness: Harness, is_wanted: impl Fn(Model) -> bool) -> Option<Session> {
    let found = locate::sessions(app, Some(harness), Wanted::All).into_iter().take(MOST_LOOKED_AT);
    let mut sessions = found.filter_map(|found| found.log.tail(TailExtent::LAST_USAGE, Detail::Counts).ok());
    sessions.find(|session| Model::of(session).is_some_and(&is_wanted))
}

fn keys(fit: Fit) -> [(&'static str, Value); 4] {
    [
        ("horizon", fit.horizon.into()),
        ("growth", fit.growth.0.into()),
        ("output", fit.output.0.into()),
        ("reasoning_multiplier", fit.reasoning_multiplier.into()),
    ]
}
