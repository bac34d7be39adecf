use std::{io::Write, path::PathBuf};

use anyhow::Result;
use rewarm_handoff::{LIMIT, SIZES};
use rewarm_session::Tokens;

use crate::{app::App, briefing::Briefing, flow::pickup, locate::Target, show::printable, store::briefs};

/// Write a brief that lets a new session carry on, with no model call, and print its path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm handoff --focus \"the rounding bug\"
  rewarm handoff --size 45k --stdout | less")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// What the next session is for; it steers what is kept
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// The most characters that it may have, from 1k to 2M
    #[arg(long, value_name = "CHARACTERS", default_value_t = LIMIT, value_parser = size)]
    size: usize,
    /// Print the brief and store nothing
    #[arg(long, conflicts_with = "out")]
    stdout: bool,
    /// Write it to this file instead of rewarm's own folder
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// List the stored briefs
    #[arg(long, conflicts_with_all = ["focus", "size", "stdout", "out", "transcript", "session"])]
    list: bool,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if self.list {
            return list(app, out);
        }
        let Briefing { brief, origin, .. } =
            Briefing::sized(app, &self.target.log(app)?, self.size, self.focus.as_deref())?.unless_empty()?;
        let path = match &self.out {
            _ if self.stdout => return Ok(write!(out, "{}", brief.text)?),
            Some(path) => crate::setup::export(&app.paths, path, brief.text.as_bytes())?,
            None => briefs::save_asked(&app.paths, &origin, &brief.text)?,
        };
        Ok(writeln!(out, "{}", printable(&path.to_string_lossy()))?)
    }
}

fn size(typed: &str) -> Result<usize, &'static str> {
    let size = typed.parse().ok().and_then(|Tokens(count)| usize::try_from(count).ok());
    size.filter(|size| SIZES.contains(size)).ok_or("give a number of characters from 1k to 2M, such as 45k or 9,500")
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
