//! The command line: one file for each command.

mod advise;
mod audit;
mod autopilot;
mod completions;
mod curve;
mod demo;
mod doctor;
mod handoff;
mod history;
pub mod hook;
mod install;
mod pause;
mod recall;
mod statusline;
mod tune;

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use jiff::Timestamp;
use rewarm_session::Harness;

use crate::{app::App, times};

/// Tells you when to continue, compact, start fresh or hand off in a coding agent, and what each would cost.
#[derive(Parser)]
#[command(
    name = "rewarm",
    version,
    after_help = "\
Examples:
  rewarm install    connect to the agents on this machine
  rewarm            advice on this folder's newest session
  rewarm audit      where your usage went, and what to do about it"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Use this time instead of the clock's, such as 2027-01-02T10:00:00Z
    #[arg(long, global = true, value_name = "TIME", value_parser = times::instant, display_order = 100)]
    now: Option<Timestamp>,
}

#[derive(Subcommand)]
enum Command {
    Advise(advise::Args),
    Handoff(handoff::Args),
    Recall(recall::Args),
    Audit(audit::Args),
    Curve(curve::Args),
    Tune(tune::Args),
    Statusline(statusline::Args),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Doctor(doctor::Args),
    Autopilot(autopilot::Args),
    Pause(pause::Args),
    Demo(demo::Args),
    Completions(completions::Args),
    Man(completions::Man),
    /// What a harness calls, with the event on standard input. It always exits 0
    #[command(after_help = "Example:\n  rewarm hook claude-code < event.json")]
    Hook {
        harness: Harness,
    },
}

pub fn main() -> ExitCode {
    let mut args: Vec<_> = env::args_os().collect();
    if means_advise(&args[1..]) {
        args.insert(1, "advise".into());
    }
    let cli = Cli::parse_from(args);
    let mut out = io::BufWriter::new(io::stdout());
    let result = run(cli, &mut out);
    match result.and(out.flush().map_err(Into::into)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let lines: Vec<_> = format!("{error:#}").trim_end().lines().map(crate::show::printable).collect();
            _ = writeln!(io::stderr(), "rewarm: {}", lines.join("\n"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli, out: &mut dyn Write) -> Result<()> {
    let app = &App::new(cli.now)?;
    match cli.command {
        Command::Advise(args) => args.run(app, out),
        Command::Handoff(args) => args.run(app, out),
        Command::Recall(args) => args.run(app, out),
        Command::Audit(args) => args.run(app, out),
        Command::Curve(args) => args.run(app, out),
        Command::Tune(args) => args.run(app, out),
        Command::Statusline(args) => args.run(app, out),
        Command::Install(args) => args.run(app, out),
        Command::Uninstall(args) => args.run(app, out),
        Command::Doctor(args) => args.run(app, out),
        Command::Autopilot(args) => args.run(app, out),
        Command::Pause(args) => args.run(app, out),
        Command::Demo(args) => args.run(app, out),
        Command::Completions(args) => args.run(out),
        Command::Man(args) => args.run(out),
        Command::Hook { harness } => hook::main(Some(harness.name().into()), Some(app.now.to_string().into())),
    }
}

/// Bare `rewarm`, or with only options.
fn means_advise(args: &[std::ffi::OsString]) -> bool {
    let is_own_flag = |arg: &std::ffi::OsString| ["-h", "--help", "-V", "--version"].iter().any(|flag| arg == flag);
    args.first().is_none_or(|first| {
        first.as_encoded_bytes().starts_with(b"-")
            && !is_own_flag(first)
            && !args.iter().any(|arg| Cli::command().find_subcommand(arg).is_some())
    })
}

/// The reader, such as `head`, has had enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let in_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
        cause.downcast_ref::<io::Error>().map(io::Error::kind).or_else(in_json) == Some(io::ErrorKind::BrokenPipe)
    })
}

pub fn print_json(out: &mut dyn Write, value: &impl serde::Serialize) -> Result<()> {
    // JSON escapes only the lowest control characters, and a terminal obeys others too.
    let json = serde_json::to_string_pretty(value)?;
    if json.is_ascii() {
        return Ok(writeln!(out, "{json}")?);
    }
    Ok(json.lines().try_for_each(|line| writeln!(out, "{}", crate::show::printable(line)))?)
}
