use std::{cmp::Reverse, io::Write, time::Duration};

use anyhow::{Context, Result};
use rewarm_economics::{Advice, Advisor, HostFacts, Lifetime, Plan, Policy, Snapshot, config_values::named, spoken};
use rewarm_session::{Harness, Log, Session, Tier, Tokens, Wanted};

use super::print_json;
use crate::{
    adapters,
    app::App,
    locate::{self, Target},
    plan::Subscription,
    show::{
        advice::{AdviceText, cache_state},
        clipped, columns, json,
    },
    tail::SessionTail,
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
    #[arg(long, value_parser = named::<Policy>)]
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
        let configured = &app.config()?.advisor;
        let advisor = Advisor { policy: self.policy.unwrap_or(configured.policy), ..configured.clone() };
        let facts = HostFacts { rapid: self.rapid, ..HostFacts::default() };
        if self.all {
            return self.list(app, &advisor, &facts, out);
        }
        let (advice, plan, snapshot, session) = if let Some(snapshot) =
            self.described.snapshot(app, self.target.harness, facts.clone())?
        {
            (advisor.advise(&snapshot, app.now), Plan::default(), snapshot, None)
        } else {
            let newest = || locate::last_used(locate::sessions(app, self.target.harness, Wanted::All).into_iter());
            let log =
                if self.newest { newest().context("there are no sessions yet")? } else { self.target.log(app)? };
            let mut tail = SessionTail::read(app, &log, &facts)?;
            if tail.snapshot.cache_used.is_none() && tail.snapshot.added > Tokens(1_000) {
                tail.count_text()?;
            }
            (tail.advise(&advisor, app.now)?, Subscription::of(app, &tail).studied(), tail.snapshot, Some(tail.session))
        };
        if self.json {
            let id = session.as_ref().map(|session| &*session.id);
            return print_json(out, &json::advice(&advice, &snapshot, id, &plan, app.now));
        }
        if let Some(session) = session {
            let place = session.project.map(|folder| format!(" in {}", app.paths.show(folder.as_ref())));
            writeln!(out, "{} session {}{}", session.harness, short(&session.id), place.unwrap_or_default())?;
        }
        let text = AdviceText::new(&advice, app.config()?.units).on_plan(plan, app.now);
        Ok(writeln!(out, "{}", text.report(&snapshot, &adapters::keys(snapshot.harness)))?)
    }

    fn list(&self, app: &App, advisor: &Advisor, facts: &HostFacts, out: &mut dyn Write) -> Result<()> {
        let advise = |log: &Log| -> Result<(Advice, SessionTail)> {
            let mut tail = SessionTail::read(app, log, facts)?;
            Ok((tail.advise(advisor, app.now)?, tail))
        };
        let found = locate::sessions(app, self.target.harness, Wanted::All);
        let advised =
            found.iter().filter_map(|it| advise(&it.log).inspect_err(|error| eprintln!("rewarm: {error:#}")).ok());
        let mut listed: Vec<_> =
            advised.filter(|(_, tail)| !tail.last_request().is_empty()).take(MOST_LISTED).collect();
        listed.sort_by_key(|(_, tail)| Reverse(tail.snapshot.last.map(|last| last.ended)));
        if self.json {
            let each = listed.iter().map(|(advice, tail)| {
                let plan = Subscription::of(app, tail).peek().plan();
                json::advice(advice, &tail.snapshot, Some(&tail.session.id), &plan, app.now)
            });
            return print_json(out, &each.collect::<Vec<_>>());
        } else if listed.is_empty() {
            return Ok(writeln!(out, "There are no sessions yet. `rewarm demo` shows an example.")?);
        }
        let heading = ["session", "harness", "folder", "tokens", "cache", "advice"].map(str::to_owned).to_vec();
        let rows = listed.iter().map(|(advice, SessionTail { session, .. })| {
            let folder = session.project.as_deref().unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default();
            let (size, action) = (advice.context.to_string(), advice.action().to_string());
            let idle = advice.cache.was_lost().then(|| format!(", idle {}", spoken(advice.cache.idle)));
            let cache = cache_state(&advice.cache, app.now) + &idle.unwrap_or_default();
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
    fn snapshot(&self, app: &App, harness: Option<Harness>, facts: HostFacts) -> Result<Option<Snapshot>> {
        let (Some(context), Some(model)) = (self.context, &self.model) else { return Ok(None) };
        let lifetime = self.ttl.map_or_else(|| Lifetime::of(model, Tier::OneHour), Lifetime::Expires);
        let used = app.now.checked_sub(self.idle.unwrap_or_default()).ok().context("--idle is too long")?;
        let harness = harness.unwrap_or(Harness::ClaudeCode);
        let facts =
            app.complete(&HostFacts { next_model: Some(model.clone()), ..facts }, &Session::new(harness, ""), &[]);
        Ok(Some(Snapshot::described(harness, model, context, lifetime, used, &facts)))
    }
}
