use std::{
    io::{self, BufRead, IsTerminal, Write},
    panic::AssertUnwindSafe,
};

use anyhow::Result;
use rewarm_economics::HostFacts;
use rewarm_session::Log;

use super::hook;
use crate::{adapters::claude_code::status::Status, app::App, flow, locate::Target};

/// Print one line: the context, the time until the cache expires, and the price of a miss or the advice
#[derive(clap::Args)]
#[command(after_help = "\
Claude Code gives it the session on standard input. To add it to a status line script of your own:

Example:
  input=$(cat)
  echo \"$(echo \"$input\" | my-status-line)  $(echo \"$input\" | rewarm statusline)\"")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let named = self.target.transcript.is_some() || self.target.session.is_some();
        let text = if named || io::stdin().is_terminal() {
            line(app, &self.target.log(app)?, None)?
        } else {
            let from_harness = || {
                if io::stdin().lock().fill_buf()?.is_empty() {
                    return Ok(None);
                }
                let status: Status = crate::adapters::parse(hook::read_event()?.get())?;
                line(app, &status.log(), Some(&status)).map(Some)
            };
            match hook::guarded(AssertUnwindSafe(from_harness)) {
                Some(Some(text)) => text,
                Some(None) => line(app, &self.target.log(app)?, None)?,
                None => "rewarm: see `rewarm doctor`".to_owned(),
            }
        };
        Ok(writeln!(out, "{text}")?)
    }
}

fn line(app: &App, log: &Log, status: Option<&Status>) -> Result<String> {
    let limits = status.map(Status::limits).unwrap_or_default();
    let facts = HostFacts { status: status.map(Status::figures), limits, ..HostFacts::default() };
    Ok(flow::status::line(app, log, facts)?.unwrap_or_else(|| "new session".to_owned()))
}
