use std::io::Write;

use anyhow::{Result, ensure};
use rewarm_audit::{Fit, Setup, Tuning, render};
use rewarm_economics::UsedModel;
use rewarm_session::{Detail, Event, Harness, Session, TailExtent, Tokens, Wanted};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    history::{History, Machine},
    print_json,
};
use crate::{app::App, config, locate, show::printable};

/// How many of the newest sessions are searched for one with a request.
const MOST_LOOKED_AT: usize = 200;
/// Below this, a harness would compact again as soon as it had finished.
const LEAST_THRESHOLD: Tokens = Tokens(50_000);

/// Replay your sessions to find your own autopilot and auto-compact settings, cache tier and parameters
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm tune
  rewarm tune --since 14d --apply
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

/// One harness's part of `tune --at`.
#[derive(Serialize)]
struct Setting {
    harness: Harness,
    model: String,
    /// Where it compacts as it is set.
    now: Option<Tokens>,
    setting: Option<String>,
    /// Why the setting holds another number.
    remark: Option<String>,
    why_not: Option<String>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if let Some(threshold) = self.at {
            return self.print_settings(app, threshold, out);
        }
        let settings = self.history.settings(app)?;
        let ledger = self.history.read(app, &settings)?;
        let tuning = Tuning::of(&ledger, &settings, &Machine::new(app)?);
        let better = tuning.advice.filter(|fit| fit.recommended).map(keys);
        let saved = better.as_ref().filter(|_| self.apply);
        if let Some(keys) = saved {
            config::set(&app.paths, keys.iter().map(|(key, value)| (format!("/advice/{key}"), value.clone())))?;
        }
        let tuning = Tuning { applied: saved.is_some(), ..tuning };
        self.history.say_what_is_deleted(app, (!self.json).then_some(&mut *out))?;
        if self.json {
            return print_json(out, &tuning);
        }
        write!(out, "{}", render::tuning(&tuning, &settings.advisor.params))?;
        if let Some(keys) = saved {
            writeln!(out, "\nSaved under [advice] in {}:", printable(&app.paths.show(&app.paths.config)))?;
            keys.iter().try_for_each(|(key, value)| writeln!(out, "  {key} = {value}"))?;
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
        let (machine, mut settings) = (Machine::new(app)?, Vec::new());
        for harness in locate::harnesses(self.history.harness) {
            let found = locate::sessions(app, Some(harness), Wanted::All).into_iter().take(MOST_LOOKED_AT);
            let mut ends = found.filter_map(|found| found.log.tail(TailExtent::LAST_USAGE, Detail::Counts).ok());
            settings.extend(ends.find_map(|session| Setting::of(&machine, &session, threshold)));
        }
        ensure!(!settings.is_empty(), "found no session to take a model from: send your agent a prompt first");
        if self.json {
            return print_json(out, &json!({"at": threshold, "settings": settings}));
        }
        for setting in &settings {
            let now = setting.now.map(|now| format!(" compacts at {now}")).unwrap_or_default();
            writeln!(out, "{} on {}{now}. For {threshold}:", setting.harness, printable(&setting.model))?;
            let refusal = setting.why_not.iter().map(|why| format!("No setting: {}.", printable(why)));
            setting.setting.iter().cloned().chain(refusal).try_for_each(|line| writeln!(out, "  → {line}"))?;
            setting.remark.iter().try_for_each(|remark| writeln!(out, "    {remark}"))?;
        }
        Ok(())
    }
}

impl Setting {
    /// For the model of the session's last request, if it has one.
    fn of(machine: &Machine, session: &Session, threshold: Tokens) -> Option<Setting> {
        let (harness, last) = (session.harness, session.events.iter().rev().find_map(Event::work)?);
        let (id, provider) = (&*last.model, last.provider.as_deref());
        let used = UsedModel { harness, id, provider, compactor: &session.compactor, context: last.context };
        let (setting, remark, why_not) = match machine.setting(&used, threshold) {
            Ok((setting, remark)) => (Some(setting), remark, None),
            Err(why) => (None, None, Some(why.to_string())),
        };
        Some(Setting { harness, model: id.to_owned(), now: machine.threshold(&used), setting, remark, why_not })
    }
}

fn keys(fit: Fit) -> [(&'static str, Value); 4] {
    [
        ("horizon", fit.horizon.into()),
        ("growth", fit.growth.0.into()),
        ("output", fit.output.0.into()),
        ("reasoning_multiplier", fit.reasoning_multiplier.into()),
    ]
}
