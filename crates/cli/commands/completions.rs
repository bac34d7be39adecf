use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rewarm completions bash > ~/.local/share/bash-completion/completions/rewarm")]
pub struct Args {
    shell: Shell,
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rewarm man | man -l -\n  rewarm man --into ~/.local/share/man/man1")]
pub struct Man {
    /// Write it to this folder instead, with a page for each command
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, out: &mut dyn Write) -> Result<()> {
        // The generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rewarm", &mut script);
        Ok(out.write_all(&script)?)
    }
}

impl Man {
    pub fn run(&self, out: &mut dyn Write) -> Result<()> {
        let Some(folder) = &self.into else { return Ok(clap_mangen::Man::new(Cli::command()).render(out)?) };
        let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
        written.with_context(|| format!("cannot write to {}", folder.display()))
    }
}
