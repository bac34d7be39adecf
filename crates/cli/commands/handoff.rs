use std::{io::Write, path::PathBuf};

use anyhow::Result;

use crate::{app::App, briefing::Briefing, flow::pickup, locate::Target, show::printable, store::briefs};

/// Write a brief that lets a new session carry on, with no model call, and print its path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm handoff --focus \"the rounding bug\"
  rewarm handoff --stdout | less")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// What the next session is for; it steers what is kept
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Print the brief and store nothing
    #[arg(long, conflicts_with = "out")]
    stdout: bool,
    /// Write it to this file instead of rewarm's own folder
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// List the stored briefs
    #[arg(long, conflicts_with_all = ["focus", "stdout", "out", "transcript", "session"])]
    list: bool,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if self.list {
            return list(app, out);
        }
        let Briefing { brief, origin, .. } = Briefing::asked(&self.target.log(app)?, self.focus.as_deref())?;
        let path = match &self.out {
            _ if self.stdout => return Ok(write!(out, "{}", brief.text)?),
            Some(path) => crate::setup::export(&app.paths, path, brief.text.as_bytes())?,
            None => briefs::save_asked(&app.paths, &origin, &brief.text)?,
        };
        Ok(writeln!(out, "{}", printable(&path.to_string_lossy()))?)
    }
}

fn list(app: &App, out: &mut dyn Write) -> Result<()> {
    let stored = briefs::list(&app.paths);
    if stored.is_empty() {
        writeln!(out, "There are no briefs yet. `rewarm handoff` writes one.")?;
    }
    for brief in stored {
        writeln!(out, "{}\n  {}", pickup::describe(app, &brief), app.paths.show(&brief.path))?;
    }
    Ok(())
}
