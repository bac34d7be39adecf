//! What `audit`, `curve` and `tune` share: which logs to read, and how to price them.

mod facts;
mod machine;
mod when;

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::{ToSpan, tz::TimeZone};
use rewarm_audit::{Currency, Files, Filter, Ledger, Reading, Settings};
use rewarm_economics::Prices;
use rewarm_session::Harness;

pub use self::machine::Machine;
use self::{facts::KnownFacts, when::When};
use crate::{app::App, hosts, locate, paths, show::wrapped};

/// Less is read before a bar could be seen.
const BAR_FROM_BYTES: u64 = 100 << 20;

#[derive(clap::Args)]
pub struct History {
    /// Logs, or folders of them [default: those of every harness on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// From this local day or time on: 2027-01-02, yesterday, '2027-01-02 14:00', or as far back as 6h, 30d or 3M (months)
    #[arg(long, value_name = "DATE")]
    since: Option<When>,
    /// Up to and including this local day, or up to this time
    #[arg(long, value_name = "DATE")]
    until: Option<When>,
    /// Only sessions in this folder, or with this text in their folder's path
    #[arg(long, value_name = "FOLDER")]
    project: Option<String>,
    /// Only this harness's sessions
    #[arg(long)]
    pub harness: Option<Harness>,
    /// Price every model in units, per token of input, cache read and output, such as 1,0.1,5
    #[arg(long, value_name = "IN,READ,OUT", value_parser = prices)]
    prices: Option<Prices>,
}

impl History {
    pub fn settings(&self, app: &App) -> Result<Settings> {
        let config = app.config()?;
        let mut advisor = config.advisor.clone();
        advisor.prices = self.prices.clone().unwrap_or(advisor.prices);
        let currency = if self.prices.is_some() { Currency::Units } else { Currency::Usd };
        let (zone, home) = (TimeZone::system(), Some(app.paths.home.display().to_string()));
        Ok(Settings { advisor, currency, worker_ceiling: config.worker_ceiling, zone, home })
    }

    pub fn read(&self, app: &App, settings: &Settings) -> Result<Ledger> {
        self.read_with(app, settings, Vec::new(), false)
    }

    /// `sessions` are read however old they are. It is an error if paths were given and nothing in them could be read.
    pub fn read_with(
        &self,
        app: &App,
        settings: &Settings,
        sessions: Vec<(Harness, &str)>,
        titles: bool,
    ) -> Result<Ledger> {
        let filter = self.filter(app, &settings.zone)?;
        let files = Files::under(&self.roots(app)?, filter.since);
        let bar = if files.bytes() < BAR_FROM_BYTES { ProgressBar::hidden() } else { ProgressBar::new(files.bytes()) };
        bar.set_style(ProgressStyle::with_template("Reading logs {bar:40} {bytes} of {total_bytes}")?);
        let known = KnownFacts::default();
        let facts_of = |session: &_, events: &_| {
            known.get_or_ask(session, events, || app.complete(&Default::default(), session, events))
        };
        let (advisor, progress) = (&settings.advisor, &|bytes| bar.inc(bytes));
        let titles = titles.then_some(rewarm_handoff::redact as _);
        let mut ledger = Reading { advisor, facts_of: &facts_of, sessions, titles, progress }.ledger(files);
        bar.finish_and_clear();
        let logs = ledger.files + ledger.old_files;
        if let (0, Some(first), false) = (logs, ledger.problems.unreadable_files.first(), self.paths.is_empty()) {
            bail!("cannot read {}: {}", first.path, first.cause);
        }
        ledger.keep(&filter);
        Ok(ledger)
    }

    pub fn filter(&self, app: &App, zone: &TimeZone) -> Result<Filter> {
        let now = app.now.to_zoned_datetime(zone.clone());
        let since = self.since.map(|when| when.start(&now)).transpose().context("--since is out of range")?;
        let before = self.until.map(|when| when.end(&now)).transpose().context("--until is out of range")?;
        if since.zip(before).is_some_and(|(since, before)| since >= before) {
            bail!("--since is after --until: swap them");
        }
        let project = self.project.as_deref().map(|typed| project(app, typed));
        Ok(Filter { since, before, project, harness: self.harness })
    }

    /// Why a ledger may hold no request, and what to do about it.
    pub fn why_empty(&self, app: &App, ledger: &Ledger) -> String {
        let filtered = self.since.is_some() || self.until.is_some() || self.project.is_some() || self.harness.is_some();
        if let logs @ 1.. = ledger.files + ledger.old_files {
            let cause = if filtered { "match the filters: widen them" } else { "are logged there yet" };
            let plural = if logs == 1 { "" } else { "s" };
            let in_minutes = self.since.is_some_and(When::is_in_minutes);
            let hint = if in_minutes { " --since was read as minutes. Months take a capital, as in 3M." } else { "" };
            return format!("Found {logs} log{plural}, and no requests {cause}.{hint}");
        }
        let homes = || locate::harnesses(self.harness).map(|harness| app.home_of(harness)).collect();
        let places = if self.paths.is_empty() { homes() } else { self.paths.clone() };
        let places: Vec<_> = places.iter().map(|place| app.paths.show(place)).collect();
        format!("No session logs in {}. Name the file or folder that holds them: rewarm audit PATH", places.join(", "))
    }

    /// Where the period reaches back to logs that Claude Code has deleted, a sentence that says so.
    pub fn what_is_deleted(&self, app: &App) -> Option<String> {
        let Filter { since, before, .. } = self.filter(app, &TimeZone::system()).ok()?;
        let (earliest, home) = (since.or(before)?, paths::resolved(&app.home_of(Harness::ClaudeCode)));
        let is_read = locate::harnesses(self.harness).any(|harness| harness == Harness::ClaudeCode)
            && (self.paths.is_empty() || self.paths.iter().any(|path| paths::resolved(path).starts_with(&home)));
        let days = hosts::claude_code::days_kept(&app.paths);
        // A period of just so many days begins at the midnight before.
        let oldest_kept = app.now.checked_sub((i64::from(days.min(100_000)) * 24 + 25).hours()).ok()?;
        (is_read && home.exists() && earliest < oldest_kept).then(|| {
            format!(
                "Claude Code deletes its logs after {days} days, so older sessions may be missing. To keep them for \
                 longer, raise cleanupPeriodDays in its settings.json."
            )
        })
    }

    /// Says that before a report for people, and otherwise on standard error.
    pub fn say_what_is_deleted(&self, app: &App, report: Option<&mut dyn Write>) -> Result<()> {
        match (self.what_is_deleted(app), report) {
            (Some(sentence), Some(out)) => writeln!(out, "{}\n", wrapped(&sentence))?,
            (Some(sentence), None) => _ = writeln!(io::stderr(), "{}", wrapped(&sentence)),
            (None, _) => {}
        }
        Ok(())
    }

    fn roots(&self, app: &App) -> Result<Vec<PathBuf>> {
        for path in &self.paths {
            fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?;
        }
        let stores =
            || locate::harnesses(self.harness).flat_map(|harness| harness.stores(&app.home_of(harness))).collect();
        Ok(if self.paths.is_empty() { stores() } else { self.paths.clone() })
    }
}

/// Only what is spelled as a path is taken as one, so that a word means the same in every folder.
fn project(app: &App, typed: &str) -> String {
    let folder = typed.starts_with(['.', '/', '~']).then(|| app.paths.expand(typed.as_ref()));
    match folder.map(|folder| paths::resolved(&folder)) {
        Some(folder) => folder.display().to_string(),
        // A shell completes a folder's name with a slash, and logs have none.
        None => typed.trim_end_matches('/').to_owned(),
    }
}

fn prices(typed: &str) -> Result<Prices, String> {
    let price = |word: &str| word.trim().parse().ok().filter(|price: &f64| (0.0..=1e9).contains(price));
    let words = typed.split([',', ' ', '/', ':']).filter(|word| !word.is_empty());
    match words.map(price).collect::<Vec<_>>()[..] {
        [Some(input), Some(read), Some(output)] if input > 0.0 => Ok(Prices::flat(input, read, output)),
        _ => Err("give three prices, for input (above 0), cache read and output, such as 1,0.1,5".to_owned()),
    }
}
