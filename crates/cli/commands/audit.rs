use std::{
    io::{self, Write},
    mem::ManuallyDrop,
    path::{Path, PathBuf},
};

use anyhow::Result;
use rewarm_audit::{
    Filter, Habits, Hold, Origin, Records, Report, Reset,
    render::{self, CsvTable},
};
use rewarm_session::Tokens;

use super::{
    history::{History, Machine},
    print_json,
};
use crate::{
    app::App,
    setup,
    show::{printable, wrapped},
    store::{
        holds,
        resets::{self, By},
    },
};

/// Show where your usage went, what was avoidable, what to do now, and what rewarm saved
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
    /// Give sessions their titles, which may tell what you worked on
    #[arg(long, conflicts_with = "csv")]
    titles: bool,
    /// Also print the tables behind the first screen
    #[arg(long, group = "format")]
    details: bool,
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print one table as CSV: requests, sessions or compactions
    #[arg(long, value_name = "TABLE", group = "format")]
    csv: Option<CsvTable>,
    /// Write one page with charts, which works offline and names no path; - prints it
    #[arg(long, value_name = "FILE", group = "format")]
    html: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        self.html.as_deref().map_or(Ok(()), setup::spare_logs)?;
        let mut settings = self.history.settings(app)?;
        settings.worker_ceiling = self.worker_ceiling.unwrap_or(settings.worker_ceiling);
        let records = records(app, &self.history.filter(app, &settings.zone)?);
        // The process ends next, which frees it far sooner than dropping it would.
        let ledger = ManuallyDrop::new(self.history.read_with(app, &settings, records.sessions(), self.titles)?);
        let report = Report::of(&ledger, &records, &settings, &Machine::new(app)?);
        let is_for_people = !self.json && self.csv.is_none() && self.html.as_deref() != Some(Path::new("-"));
        self.history.say_what_is_deleted(app, is_for_people.then_some(&mut *out))?;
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
            let (projection, deleted) = (habits.project(price, settings.currency), self.history.what_is_deleted(app));
            let page = render::html(&ledger, &report, &projection, &settings.zone, deleted.as_deref());
            if file == Path::new("-") {
                _ = write!(io::stderr(), "{}", render::problems(&report));
                return Ok(out.write_all(page.as_bytes())?);
            }
            setup::export(&app.paths, file, page.as_bytes())?;
            writeln!(out, "{}Wrote {}", render::problems(&report), printable(&file.display().to_string()))?;
        } else if self.details || self.titles {
            write!(out, "{}\n{}", render::summary(&report), render::details(&report, &settings.zone))?;
        } else {
            writeln!(out, "{}\nMore: --details, --html FILE, rewarm tune", render::summary(&report))?;
        }
        Ok(())
    }
}

/// Those of the period. A file that cannot be read is no reason to withhold the rest of the audit.
fn records(app: &App, filter: &Filter) -> Records {
    let warn = |error: &anyhow::Error| _ = writeln!(io::stderr(), "rewarm: {}", printable(&format!("{error:#}")));
    let holds = holds::read(&app.paths).inspect_err(warn).unwrap_or_default();
    let hold = |holds::Hold { at, harness, session, context, advised, chosen: then, .. }| {
        filter.covers(at).then_some(Hold { at, harness, session, context, advised, then })
    };
    let resets = resets::read(&app.paths).inspect_err(warn).unwrap_or_default();
    let reset = |resets::Reset { at, harness, session, action, by, next_session, .. }| {
        let origin = match by {
            By::Autopilot => Origin::Autopilot,
            By::Person => Origin::Person,
            By::Note => Origin::Note,
        };
        filter.covers(at).then_some(Reset { at, harness, session, action, origin, next_session })
    };
    Records {
        holds: holds.into_iter().filter_map(hold).collect(),
        resets: resets.into_iter().filter_map(reset).collect(),
    }
}
