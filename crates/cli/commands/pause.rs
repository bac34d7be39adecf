use std::{io::Write, time::Duration};

use anyhow::{Context, Result};
use rewarm_economics::spoken;

use crate::{app::App, store::pause, times};

/// Hold no prompt and give no note for a while, in any session
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewarm pause 30m\n  rewarm pause off")]
pub struct Args {
    /// For how long, or `off` to end a pause
    #[arg(default_value = "2h", value_parser = length)]
    time: Duration,
}

fn length(typed: &str) -> Result<Duration, String> {
    if typed.eq_ignore_ascii_case("off") { Ok(Duration::ZERO) } else { times::duration(typed) }
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if self.time.is_zero() {
            pause::set(&app.paths, None)?;
            return Ok(writeln!(out, "rewarm is on again.")?);
        }
        let until = app.now.checked_add(self.time).ok();
        pause::set(&app.paths, Some(until.context("that is too long; to stop for good, run `rewarm uninstall`")?))?;
        Ok(writeln!(out, "rewarm is silent for {}. `rewarm pause off` ends that sooner.", spoken(self.time))?)
    }
}
