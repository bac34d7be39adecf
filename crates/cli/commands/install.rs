use std::io::Write;

use anyhow::{Result, bail};
use rewarm_session::Harness;

use crate::{
    app::App,
    install::{self, InstallOptions},
    locate::harnesses,
    setup,
};

/// Connect rewarm to the coding agents on this machine. Running it again is safe, and updates the hooks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewarm install\n  rewarm install claude-code --no-statusline")]
pub struct Install {
    /// claude-code, codex, opencode or pi [default: all that are found]
    harness: Option<Harness>,
    /// Leave Claude Code's settings alone, even if they have no status line
    #[arg(long)]
    no_statusline: bool,
}

/// Take back what `install` added. Briefs and config.toml stay
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewarm uninstall\n  rewarm uninstall codex")]
pub struct Uninstall {
    /// claude-code, codex, opencode or pi [default: all]
    harness: Option<Harness>,
}

impl Install {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let options = InstallOptions { program: setup::program()?, status_line: !self.no_statusline };
        let wanted = |&harness: &Harness| self.harness.is_some() || install::of(harness).is_present(&app.paths);
        let found = harnesses(self.harness).filter(wanted);
        if !report(found.map(|harness| (harness, install::of(harness).install(app, &options))), out)? {
            writeln!(out, "No coding agent was found. Once you have one, run `rewarm install` again,")?;
            writeln!(out, "or name it now: `rewarm install claude-code`.")?;
        }
        Ok(())
    }
}

impl Uninstall {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        if report(harnesses(self.harness).map(|harness| (harness, install::of(harness).uninstall(app))), out)? {
            Ok(writeln!(out, "Your briefs stay in {}.", app.paths.show(&app.paths.data))?)
        } else {
            Ok(writeln!(out, "rewarm was not connected, so nothing has changed.")?)
        }
    }
}

/// One harness's failure does not stop the others. Says whether anything was done.
fn report(results: impl Iterator<Item = (Harness, Result<Vec<String>>)>, out: &mut dyn Write) -> Result<bool> {
    let (mut any, mut failures) = (false, Vec::new());
    for (harness, result) in results {
        match result {
            Ok(steps) if steps.is_empty() => {}
            Ok(steps) => {
                any = true;
                writeln!(out, "{harness}:\n  {}", steps.join("\n  "))?;
            }
            Err(error) => failures.push(format!("{harness}: {error:#}")),
        }
    }
    if !failures.is_empty() {
        bail!("{}", failures.join("\n"));
    }
    Ok(any)
}
