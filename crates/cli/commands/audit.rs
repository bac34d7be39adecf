use std::{
    io::{self, Write},
    mem::ManuallyDrop,
    path::{Path, PathBuf},
};

use anyhow::Result;
use rewarm_audit::{
    Filter, Habits, Hold, Report,
    render::{self, CsvTable},
};
use rewarm_session::Tokens;

use super::{history::History, print_json};
use crate::{
    app::App,
    setup,
    show::{printable, wrapped},
    store::holds,
};

/// Show what your compactions, cache misses and subagents cost, and what to do about it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rewarm audit
  rewarm audit --since 30d --project . --html audit.html
  rewarm audit ~/.local/share/opencode/opencode.db --prices 1,0.1,5 --details
  rewarm audit --csv compactions > compactions.csv")]
pub struct Args {
    #[command(flatten)]
    history: History,
    /// The context that a subagent should stay below [default: as in config.toml, else 50k]
    #[arg(long, value_name = "SIZE")]
    worker_ceiling: Option<Tokens>,
    /// Also list each compaction, each hold, and output by context size
    #[arg(long, group = "format")]
    details: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print one table as CSV: requests, sessions or compactions
    #[arg(long, value_name = "TABLE", group = "format")]
    csv: Option<CsvTable>,
    /// Write one page with charts, which works offline; - prints it
    #[arg(long, value_name = "FILE", group = "format")]
    html: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        self.html.as_deref().map_or(Ok(()), setup::spare_logs)?;
        let mut settings = self.history.settings(app)?;
        settings.worker_ceiling = self.worker_ceiling.unwrap_or(settings.worker_ceiling);
        // The process ends next, which frees it far sooner than dropping it would.
        let ledger = ManuallyDrop::new(self.history.read(app, &settings)?);
        let report = Report::of(&ledger, &shown_holds(app, &self.history.filter(app, &settings.zone)?), &settings);
        if self.json {
            print_json(out, &report)?;
        } else if let Some(table) = self.csv {
            _ = write!(io::stderr(), "{}", render::problems(&report));
            render::write_csv(table, &ledger, &report, &settings, out)?;
        } else if report.totals.requests == 0 {
            let why = wrapped(&printable(&self.history.why_empty(app, &ledger)));
            let page = if self.html.is_some() { "No page was written.\n" } else { "" };
            write!(out, "{why}\n{}{page}", render::problems(&report))?;
        } else if let Some(file) = &self.html {
            let habits = Habits::of(&ledger).unwrap_or_default();
            let price = habits.price(&settings.advisor.prices, app.now);
            let page = render::html(&ledger, &report, &habits.project(price, settings.currency), &settings.zone);
            if file == Path::new("-") {
                _ = write!(io::stderr(), "{}", render::problems(&report));
                return Ok(out.write_all(page.as_bytes())?);
            }
            setup::export(&app.paths, file, page.as_bytes())?;
            writeln!(out, "{}Wrote {}", render::problems(&report), printable(&file.display().to_string()))?;
        } else if self.details {
            write!(out, "{}\n{}", render::summary(&report), render::details(&report, &settings.zone))?;
        } else {
            writeln!(out, "{}More: --details, --html FILE, rewarm tune", render::summary(&report))?;
        }
        Ok(())
    }
}

/// A record that cannot be read is no reason to withhold the rest of the audit.
fn shown_holds(app: &App, filter: &Filter) -> Vec<Hold> {
    let warn = |error: &anyhow::Error| _ = writeln!(io::stderr(), "rewarm: {}", printable(&format!("{error:#}")));
    let recorded = holds::read(&app.paths).inspect_err(warn).unwrap_or_default();
    let shown = recorded.into_iter().filter(|hold| filter.covers(hold.at));
    shown
        .map(|holds::Hold { at, harness, session, context, advised, chosen, .. }| Hold {
            at,
            harness,
            session,
            context,
            advised,
            then: chosen,
        })
        .collect()
}
