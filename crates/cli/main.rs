//! The `rewarm` binary: commands, hook protocols, set-up, configuration and state.
//! It alone consults the clock, the environment and git.

mod adapters;
mod app;
mod briefing;
mod chain;
mod commands;
mod config;
mod files;
mod flow;
mod git;
mod hosts;
mod install;
mod locate;
mod paths;
mod plan;
mod setup;
mod show;
mod store;
mod tail;
mod times;

use std::{env, process::ExitCode};

fn main() -> ExitCode {
    // The hook goes round the argument parser, whose usage errors exit 2: a harness takes that as "block".
    let mut args: Vec<_> = env::args_os().skip(1).collect();
    let now = args.iter().position(|arg| arg == "--now").and_then(|at| args.drain(at..args.len().min(at + 2)).nth(1));
    let mut args = args.into_iter();
    match (args.next(), args.next()) {
        (Some(first), second) if first == "hook" && second.as_ref().is_none_or(|it| it != "--help" && it != "-h") => {
            commands::hook::main(second, now)
        }
        _ => commands::main(),
    }
}
