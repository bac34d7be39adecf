use std::{io::Write, time::Duration};

use anyhow::Result;
use clap::value_parser;
use rewarm_audit::{Habits, render};
use rewarm_economics::{Lifetime, ONE_HOUR};
use rewarm_session::{Tier, Tokens};

use super::{history::History, print_json};
use crate::{app::App, show::printable, times};

/// Draw a session's cost against the threshold at which it compacts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm curve
  rewarm curve --model claude-sonnet-4-6 --ttl 5m --turns 50 --miss-rate 30%")]
pub struct Args {
    #[command(flatten)]
    history: History,
    /// Read no logs, and take the defaults from public sessions
    #[arg(long, conflicts_with_all = ["paths", "since", "until", "project"])]
    no_logs: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "The session (defaults: your logs, else public sessions)")]
    inputs: Inputs,
}

#[derive(clap::Args)]
struct Inputs {
    /// Its model's id
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// How long its cache lasts, such as 5m or 1h; 0 for no cache
    #[arg(long, value_name = "TIME", value_parser = times::duration)]
    ttl: Option<Duration>,
    /// How many prompts it has
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=2_000))]
    turns: Option<u32>,
    /// How many requests a prompt starts
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=500))]
    requests_per_turn: Option<u32>,
    /// What a request adds to the context, such as 1.8k
    #[arg(long, value_name = "SIZE")]
    growth: Option<Tokens>,
    /// What a request writes, reasoning included
    #[arg(long, value_name = "SIZE")]
    output: Option<Tokens>,
    /// What a new session sends before any work is done
    #[arg(long, value_name = "SIZE")]
    startup: Option<Tokens>,
    /// The share of prompts that find the cache cold, such as 0.3 or 30%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    miss_rate: Option<f64>,
    /// How many times as much a request writes at 200k of context as at 50k
    #[arg(long, value_name = "TIMES", value_parser = multiplier)]
    reasoning_multiplier: Option<f64>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let settings = self.history.settings(app)?;
        let measured = if self.no_logs { None } else { Habits::of(&self.history.read(app, &settings)?) };
        let mut habits = measured.unwrap_or_default();
        if let Some(harness) = self.history.harness.filter(|&harness| harness != habits.harness) {
            (habits.harness, habits.compactor) = (harness, *harness.compactor());
        }
        let habits = self.inputs.over(habits);
        let price = habits.price(&settings.advisor.prices, app.now);
        let projection = habits.project(price, settings.currency);
        self.history.say_what_is_deleted(app, (!self.json).then_some(&mut *out))?;
        if self.json {
            return print_json(out, &projection);
        }
        write!(out, "{}", render::curve(&projection))?;
        if price.is_none() {
            writeln!(out, "No price for {}: a unit is one input token.", printable(&projection.inputs.model))?;
        }
        Ok(())
    }
}

impl Inputs {
    fn over(&self, usual: Habits) -> Habits {
        let tier =
            if usual.lifetime.ttl().is_some_and(|ttl| ttl < ONE_HOUR) { Tier::FiveMinutes } else { Tier::OneHour };
        let lifetime = match (self.ttl, &self.model) {
            (Some(Duration::ZERO), _) => Lifetime::Off,
            (Some(ttl), _) => Lifetime::Expires(ttl),
            (None, Some(model)) => Lifetime::of(model, tier),
            (None, None) => usual.lifetime,
        };
        // A miss rate belongs to the lifetime that it was measured under.
        let miss_rate = if lifetime == usual.lifetime { usual.miss_rate } else { lifetime.usual_miss_rate() };
        Habits {
            model: self.model.clone().unwrap_or(usual.model),
            logged_price: usual.logged_price.filter(|_| self.model.is_none()),
            lifetime,
            turns: self.turns.unwrap_or(usual.turns),
            requests_per_turn: self.requests_per_turn.unwrap_or(usual.requests_per_turn),
            growth: self.growth.unwrap_or(usual.growth),
            output: self.output.unwrap_or(usual.output),
            startup: self.startup.unwrap_or(usual.startup),
            miss_rate: self.miss_rate.unwrap_or(miss_rate),
            reasoning_multiplier: self.reasoning_multiplier.unwrap_or(usual.reasoning_multiplier),
            ..usual
        }
    }
}

fn share(typed: &str) -> Result<f64, &'static str> {
    let (digits, whole) = typed.trim().strip_suffix('%').map_or((typed, 1.0), |digits| (digits, 100.0));
    let share = digits.trim().parse().ok().map(|part: f64| part / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share from 0 to 1, such as 0.3 or 30%")
}

fn multiplier(typed: &str) -> Result<f64, &'static str> {
    let times = typed.trim().trim_end_matches(['x', '×']).parse().ok();
    times.filter(|times| (0.0..=100.0).contains(times)).ok_or("give a number from 0 to 100; 1 turns it off")
}
