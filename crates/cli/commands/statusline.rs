use std::{
    io::{self, BufRead, IsTerminal, Write},
    panic::AssertUnwindSafe,
};

use anyhow::Result;
use rewarm_economics::{Action, CacheState, ColdCause, Lifetime, Snapshot, elapsed, spoken};
use rewarm_session::{Log, TailExtent};

use super::hook;
use crate::{
    adapters::claude_code::status::Status,
    app::App,
    locate::Target,
    show::advice::{Shown, name},
    survey::Survey,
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
    let corrected = |survey: Result<Survey, rewarm_session::Error>| {
        let mut snapshot = match survey {
            Err(error) if error.is_missing() && status.is_some() => Snapshot::fold(log.harness, None, &[]),
            survey => {
                survey.map(|survey| Snapshot { settings: app.settings_of(&survey.session), ..survey.snapshot })?
            }
        };
        status.inspect(|status| status.correct(&mut snapshot));
        anyhow::Ok(snapshot)
    };
    let advisor = &app.config()?.advisor;
    let mut snapshot = corrected(Survey::glance(log, TailExtent::LAST_REQUEST))?;
    if snapshot.voided == Some(ColdCause::Compacted) || advisor.could_speak(&snapshot, app.now) {
        snapshot = corrected(Survey::take(log))?;
    }
    if snapshot.model.is_empty() || (snapshot.cache_used.is_none() && snapshot.added < snapshot.startup.times(0.1)) {
        return Ok("new session".to_owned());
    }
    let advice = advisor.advise(&snapshot, app.now);
    let cache = &advice.cache;
    let mut parts = vec![format!("{}{} tokens", if snapshot.is_measured() { "" } else { "~" }, advice.context)];
    parts.push(match (cache.state, cache.cause, cache.expires_at) {
        (CacheState::Warm, _, _) if cache.lifetime == Lifetime::Fades => "likely warm".to_owned(),
        (CacheState::Warm, _, Some(expiry)) => format!("warm for {}", spoken(elapsed(app.now, expiry))),
        (_, Some(ColdCause::Compacted), _) => "just compacted".to_owned(),
        (_, Some(ColdCause::CachingOff), _) => "cache off".to_owned(),
        (_, Some(ColdCause::Expiring | ColdCause::Fading), _) => "cooling".to_owned(),
        (CacheState::Cold, _, _) => "cold".to_owned(),
        _ => "cache unknown".to_owned(),
    });
    if let Some(price) = Shown::new(&advice, app.config()?.units).miss() {
        match cache.cause {
            Some(ColdCause::Expired | ColdCause::ModelSwitch) => parts.push(format!("next {price}")),
            None | Some(ColdCause::Expiring | ColdCause::Fading) => parts.push(format!("miss {price}")),
            _ => {}
        }
    }
    if advice.action() != Action::Continue {
        parts.push(format!("{} advised", name(advice.best().way)));
    }
    Ok(parts.join(" · "))
}
