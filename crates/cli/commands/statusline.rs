use std::{
    io::{self, BufRead, IsTerminal, Write},
    panic::AssertUnwindSafe,
};

use anyhow::Result;
use rewarm_economics::{ColdCause, HostFacts};
use rewarm_session::{Detail, Log, Session, TailExtent};

use super::hook;
use crate::{
    adapters::claude_code::status::Status, app::App, locate::Target, show::advice::AdviceText, tail::SessionTail,
};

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
    let facts = HostFacts { status: status.map(Status::figures), ..HostFacts::default() };
    let (session, exists) = match log.tail(TailExtent::LAST_REQUEST, Detail::Words) {
        Err(error) if error.is_missing() && status.is_some() => (Session::new(log.harness, ""), false),
        session => (session?, true),
    };
    let mut tail = SessionTail::new(log, session, None, facts.clone());
    if exists && (tail.snapshot.voided == Some(ColdCause::Compacted) || tail.could_speak(app)?) {
        tail = SessionTail::read(app, log, &facts)?;
    }
    let (snapshot, config) = (&tail.snapshot, app.config()?);
    if snapshot.model.is_empty() || (snapshot.cache_used.is_none() && snapshot.added < snapshot.startup.times(0.1)) {
        return Ok("new session".to_owned());
    }
    Ok(AdviceText::new(&config.advisor.advise(snapshot, app.now), config.units).status(snapshot, app.now))
}
