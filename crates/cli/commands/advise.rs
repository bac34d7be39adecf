use std::{cmp::Reverse, io::Write, time::Duration};

use anyhow::{Context, Result};
use rewarm_economics::{Advice, Advisor, CacheState, Lifetime, Policy, Snapshot, elapsed, spoken};
use rewarm_session::{Harness, Log, Tier, Tokens, Wanted};

use super::print_json;
use crate::{
    adapters,
    app::App,
    locate::{self, Target},
    show::{
        advice::{Shown, name},
        clipped, columns,
        json::AdviceJson,
    },
    survey::Survey,
    times,
};

const MOST_LISTED: usize = 20;

/// Price continuing, compacting, starting fresh and handing off, and say which is best
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm advise
  rewarm advise --all
  rewarm advise --context 105k --idle 10m --model claude-sonnet-4-6 --ttl 5m")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// List the latest sessions, each with its size, cache and advice
    #[arg(long, conflicts_with_all = ["transcript", "session", "context"])]
    all: bool,
    /// Take the newest session of any folder
    #[arg(long, conflicts_with_all = ["transcript", "session", "context", "all"])]
    newest: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// expected-cost or rule-of-thumb [default: as in config.toml, else expected-cost]
    #[arg(long)]
    policy: Option<Policy>,
    /// Your next prompts will come in quick succession
    #[arg(long)]
    rapid: bool,
    #[command(flatten, next_help_heading = "A session that you describe")]
    described: Described,
}

#[derive(clap::Args)]
struct Described {
    /// Its size, such as 105k
    #[arg(long, value_name = "SIZE", requires = "model", conflicts_with_all = ["transcript", "session"])]
    context: Option<Tokens>,
    /// Its model's id
    #[arg(long, value_name = "ID", requires = "context")]
    model: Option<String>,
    /// How long ago its last reply ended, such as 10m [default: just now]
    #[arg(long, value_name = "TIME", requires = "context", value_parser = times::duration)]
    idle: Option<Duration>,
    /// How long its cache lasts [default: 1h for Claude, else the provider's rule]
    #[arg(long, value_name = "TIME", requires = "context", value_parser = times::duration)]
    ttl: Option<Duration>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if self.all {
            return self.list(app, out);
        }
        let (snapshot, advice, session) = if let Some(mut snapshot) =
            self.described.snapshot(app, self.target.harness)?
        {
            snapshot.pace.rapid = self.rapid;
            snapshot.settings = crate::hosts::of(snapshot.harness).settings(&app.paths, ".".as_ref(), &snapshot.model);
            let advice = self.advisor(app)?.advise(&snapshot, app.now);
            (snapshot, advice, None)
        } else {
            let newest = || locate::last_used(locate::sessions(app, self.target.harness, Wanted::All).into_iter());
            let log =
                if self.newest { newest().context("there are no sessions yet")? } else { self.target.log(app)? };
            let (survey, advice) = self.advise(app, &log, true)?;
            (survey.snapshot, advice, Some(survey.session))
        };
        if self.json {
            return print_json(out, &AdviceJson::new(&advice, &snapshot, session.as_ref().map(|session| &*session.id)));
        }
        if let Some(session) = session {
            let place = session.project.map(|folder| format!(" in {}", app.paths.show(folder.as_ref())));
            writeln!(out, "{} session {}{}", session.harness, short(&session.id), place.unwrap_or_default())?;
        }
        let keys = |way| adapters::keys(snapshot.harness).of(way);
        Ok(writeln!(out, "{}", Shown::new(&advice, app.config()?.units).report(&snapshot, &keys))?)
    }

    fn advisor(&self, app: &App) -> Result<Advisor> {
        let advisor = app.config()?.advisor.clone();
        Ok(Advisor { policy: self.policy.unwrap_or(advisor.policy), ..advisor })
    }

    fn advise(&self, app: &App, log: &Log, closely: bool) -> Result<(Survey, Advice)> {
        let mut survey = Survey::take(log)?;
        survey.snapshot.settings = app.settings_of(&survey.session);
        survey.snapshot.pace.rapid |= self.rapid;
        if closely && survey.snapshot.cache_used.is_none() && survey.snapshot.added > Tokens(1_000) {
            survey.count_text()?;
        }
        let advice = survey.advise(&self.advisor(app)?, app.now)?;
        Ok((survey, advice))
    }

    fn list(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        app.config()?;
        let found = locate::sessions(app, self.target.harness, Wanted::All);
        let advised = found.iter().filter_map(|found| {
            self.advise(app, &found.log, false).inspect_err(|error| eprintln!("rewarm: {error:#}")).ok()
        });
        let mut listed: Vec<_> =
            advised.filter(|(survey, _)| !survey.last_request().is_empty()).take(MOST_LISTED).collect();
        listed.sort_by_key(|(survey, _)| Reverse(survey.snapshot.last.map(|last| last.ended)));
        if self.json {
            let each = listed
                .iter()
                .map(|(survey, advice)| AdviceJson::new(advice, &survey.snapshot, Some(&survey.session.id)));
            return print_json(out, &each.collect::<Vec<_>>());
        } else if listed.is_empty() {
            return Ok(writeln!(out, "There are no sessions yet. `rewarm demo` shows an example.")?);
        }
        let heading = ["session", "harness", "folder", "tokens", "cache", "advice"].map(str::to_owned).to_vec();
        let rows = listed.iter().map(|(Survey { session, .. }, advice)| {
            let folder = session.project.as_deref().unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default();
            let cache = match (advice.cache.state, advice.cache.expires_at) {
                (CacheState::Warm, Some(expiry)) => format!("warm for {}", spoken(elapsed(app.now, expiry))),
                (CacheState::Cold, _) => format!("cold, idle {}", spoken(advice.cache.idle)),
                _ => "unknown".to_owned(),
            };
            let (size, action) = (advice.context.to_string(), name(advice.best().way).to_owned());
            vec![short(&session.id), session.harness.name().to_owned(), clipped(folder, 24), size, cache, action]
        });
        Ok(writeln!(out, "{}", columns([heading].into_iter().chain(rows), &[3]))?)
    }
}

/// Enough of an id for `--session`, also where ids start with the time.
fn short(id: &str) -> String {
    crate::show::printable(&id.chars().take(18).collect::<String>())
}

impl Described {
    fn snapshot(&self, app: &App, harness: Option<Harness>) -> Result<Option<Snapshot>> {
        let (Some(context), Some(model)) = (self.context, &self.model) else { return Ok(None) };
        let lifetime = self.ttl.map_or_else(|| Lifetime::of(model, Tier::OneHour), Lifetime::Expires);
        let used = app.now.checked_sub(self.idle.unwrap_or_default()).ok().context("--idle is too long")?;
        Ok(Some(Snapshot::described(harness.unwrap_or(Harness::ClaudeCode), model, context, lifetime, used)))
    }
}
