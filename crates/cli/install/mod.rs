//! Connecting rewarm to each harness, checking the connection, and taking it back.

mod claude_code;
pub mod codex;
mod job;
mod opencode;
mod pi;

use anyhow::Result;
use rewarm_session::Harness;

pub use self::job::Job;
use crate::{app::App, paths::Paths, setup::Bundle};

pub fn of(harness: Harness) -> &'static dyn Installer {
    match harness {
        Harness::ClaudeCode => &claude_code::ClaudeCode,
        Harness::Codex => &codex::Codex,
        Harness::OpenCode => &opencode::OpenCode,
        Harness::Pi => &pi::Pi,
    }
}

pub trait Installer {
    /// Whether the harness is on this machine.
    fn is_present(&self, paths: &Paths) -> bool;

    fn install(&self, job: &mut Job, options: &InstallOptions) -> Result<()>;

    fn uninstall(&self, job: &mut Job) -> Result<()>;

    fn checkup(&self, app: &App) -> Checkup;
}

pub struct InstallOptions {
    pub program: String,
    pub status_line: StatusLine,
}

/// Whether to set Claude Code's status line. The person's own is never replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum StatusLine {
    No,
    UnlessRemoved,
    Yes,
}

#[derive(Default)]
pub struct Checkup {
    /// How it is connected, if it is.
    pub connection: Option<String>,
    /// The binary that its hooks call, where they name one.
    pub program: Option<String>,
    /// Whether its files are those of another release.
    pub outdated: bool,
    pub never_held: &'static str,
    pub problems: Vec<String>,
    pub remarks: Vec<String>,
}

impl Checkup {
    fn of(bundle: &Bundle, paths: &Paths) -> Checkup {
        Checkup {
            connection: bundle.is_installed().then(|| format!("{} in {}", bundle.kind, paths.show(&bundle.folder))),
            program: bundle.program(),
            outdated: !bundle.is_current(),
            ..Checkup::default()
        }
    }
}
