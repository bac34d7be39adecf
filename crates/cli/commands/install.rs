use std::io::Write;

use anyhow::{Result, ensure};
use rewarm_session::Harness;

use crate::{
    app::App,
    install::{self, InstallOptions, Installer, Job, StatusLine},
    locate::harnesses,
    setup,
};

/// Connect rewarm to the coding agents on this machine. Running it again is safe, and updates the hooks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewarm install\n  rewarm install claude-code --no-statusline")]
pub struct Install {
    /// claude-code, codex, opencode or pi [default: all that are found]
    harness: Option<Harness>,
    /// Set no status line in Claude Code, now or at later installs
    #[arg(long)]
    no_statusline: bool,
    /// Set Claude Code's status line, after you have removed or declined it
    #[arg(long, conflicts_with = "no_statusline")]
    statusline: bool,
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
        let status_line = match (self.no_statusline, self.statusline) {
            (true, _) => StatusLine::No,
            (_, true) => StatusLine::Yes,
            _ => StatusLine::UnlessRemoved,
        };
        let options = InstallOptions { program: setup::program()?, status_line };
        let install = |installer: &dyn Installer, job: &mut Job| {
            installer.install(job, &options)?;
            job.lines.extend(installer.checkup(app).problems.iter().map(|problem| format!("but {problem}")));
            Ok(())
        };
        let wanted = |&harness: &Harness| self.harness.is_some() || install::of(harness).is_present(&app.paths);
        let found = harnesses(self.harness).filter(wanted);
        if !for_each(app, found, out, install)? {
            writeln!(out, "No coding agent was found. Once you have one, run `rewarm install` again,")?;
            writeln!(out, "or name it now: `rewarm install claude-code`.")?;
        }
        Ok(())
    }
}

impl Uninstall {
    pub fn run(&self, app: &App, out: &mut dyn Write) -> Result<()> {
        let uninstall = |installer: &dyn Installer, job: &mut Job| {
            installer.uninstall(job).inspect_err(|_| {
                job.lines.extend(installer.checkup(app).connection.map(|left| format!("still connected: {left}")));
            })
        };
        if for_each(app, harnesses(self.harness), out, uninstall)? {
            Ok(writeln!(out, "Your briefs stay in {}.", app.paths.show(&app.paths.data))?)
        } else {
            Ok(writeln!(out, "rewarm was not connected, so nothing has changed.")?)
        }
    }
}

/// One harness's failure does not stop the others. Says whether anything was done.
fn for_each(
    app: &App,
    harnesses: impl Iterator<Item = Harness>,
    out: &mut dyn Write,
    work: impl Fn(&dyn Installer, &mut Job) -> Result<()>,
) -> Result<bool> {
    let (mut any, mut failures) = (false, Vec::new());
    for harness in harnesses {
        let mut job = Job { paths: &app.paths, lines: Vec::new() };
        failures.extend(work(install::of(harness), &mut job).err().map(|error| format!("{harness}: {error:#}")));
        if !job.lines.is_empty() {
            any = true;
            writeln!(out, "{harness}:\n  {}", job.lines.join("\n  "))?;
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(any)
}
