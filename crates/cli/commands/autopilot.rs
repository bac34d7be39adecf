use std::io::Write;

use anyhow::Result;
use rewarm_economics::{Autopilot, config_values::named};
use serde_json::json;

use crate::{app::App, config, show::wrapped};

/// Show or set whether rewarm compacts with the brief by itself
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewarm autopilot\n  rewarm autopilot cold")]
pub struct Args {
    /// off: never; cold: where the cache is lost and it pays; full: on a warm cache too
    #[arg(value_name = "off|cold|full", value_parser = named::<Autopilot>)]
    setting: Option<Autopilot>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let present = app.config()?.autopilot;
        let setting = self.setting.unwrap_or(present);
        if setting != present {
            config::set(&app.paths, [("/autopilot".to_owned(), json!(setting))])?;
        }
        let effect = match setting {
            Autopilot::Off => "rewarm holds prompts and gives notes, and compacts only when you say so.",
            Autopilot::Cold => {
                "Where the cache is lost and it pays, rewarm compacts with the brief instead of holding your prompt, and \
                 says so. `rewarm doctor` shows where that works."
            }
            Autopilot::Full => {
                "rewarm compacts with the brief wherever that clearly pays: on a warm cache and in mid-turn too, and in \
                 place of the harness's automatic summary. This trades detail for cost, and a plan that counts cache \
                 reads lightly may not gain. `rewarm doctor` shows where it works."
            }
        };
        Ok(writeln!(out, "Autopilot: {setting}.\n{}", wrapped(effect))?)
    }
}
