use std::{io::Write, path::Path};

use anyhow::{Result, ensure};
use rewarm_economics::{Level, Prices, elapsed, spoken};
use rewarm_session::Harness;

use crate::{
    app::{App, is_switched_off},
    install::{self, Checkup},
    show::printable,
    store::{self, errors, pause},
};

/// Say what is connected, where holds and the autopilot work, and what last went wrong in a hook
#[derive(clap::Args)]
#[command(after_help = "It exits 1 if it finds a problem.\n\nExample:\n  rewarm doctor")]
pub struct Args {}

impl Args {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let (source, date) = Prices::provenance();
        writeln!(out, "rewarm {}, with prices of {date} from {source}\n", env!("CARGO_PKG_VERSION"))?;
        let mut problems = Vec::new();
        for &harness in Harness::ALL {
            let found = harness_state(app, harness, out)?;
            problems.extend(found.into_iter().map(|problem| format!("{harness}: {problem}")));
        }

        let config = &app.paths.config;
        let missing = if config.exists() { "" } else { " (none, so defaults hold)" };
        writeln!(out, "\nConfig: {}{missing}", app.paths.show(config))?;
        writeln!(out, "Briefs: {}", app.paths.show(&store::briefs::folder(&app.paths)))?;
        match (app.config(), pause::until(&app.paths, app.now)) {
            (Err(error), _) | (_, Err(error)) => problems.push(format!("{error:#}")),
            _ if is_switched_off() => writeln!(out, "Switched off by REWARM=off in this shell.")?,
            (_, Ok(Some(until))) => {
                writeln!(out, "Paused for {} more; `rewarm pause off` ends that.", spoken(elapsed(app.now, until)))?
            }
            (Ok(config), _) if config.max_level < Level::Hold => {
                writeln!(out, "No prompt is held, because of max_level.")?
            }
            _ => {}
        }
        if let Err(error) = crate::files::lock(&app.paths) {
            problems.push(format!("{error:#}; until then no prompt is held"));
        }
        match errors::last(&app.paths) {
            Ok(Some(last)) => {
                writeln!(out, "Last hook error, {} ago: {}", spoken(elapsed(last.at, app.now)), last.message)?
            }
            Ok(None) => writeln!(out, "Last hook error: none")?,
            Err(error) => problems.push(format!("{error:#}")),
        }
        ensure!(problems.is_empty(), "{}", problems.join("\nrewarm: "));
        Ok(())
    }
}

/// Prints how one harness stands, and returns its problems.
fn harness_state(app: &App, harness: Harness, out: &mut dyn Write) -> Result<Vec<String>> {
    let installer = install::of(harness);
    let Checkup { connection, program, outdated, never_held, mut problems, remarks } = installer.checkup(app);
    let mend = format!("run `rewarm install {}`", harness.name());
    let Some(connection) = connection else {
        let state =
            if installer.is_present(&app.paths) { format!("not connected; {mend}") } else { "not found".to_owned() };
        writeln!(out, "{harness}: {state}")?;
        return Ok(problems);
    };
    writeln!(out, "{harness}: connected ({connection})")?;
    for remark in remarks {
        writeln!(out, "  {remark}")?;
    }
    let options = textwrap::Options::new(78).initial_indent("  ").subsequent_indent("    ");
    writeln!(out, "{}", textwrap::fill(&format!("never held: {never_held}"), options))?;
    match program {
        Some(program) if !Path::new(&program).is_file() => {
            problems.push(format!("its hooks call {}, which is gone; {mend}", printable(&program)));
        }
        _ if outdated => problems.push(format!("its hooks are not this release's; {mend}")),
        _ => {}
    }
    Ok(problems)
}
