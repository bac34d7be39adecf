//! Connecting rewarm to each harness, checking the connection, and taking it back.

mod claude_code;
pub mod codex;
mod opencode;
mod pi;

use anyhow::Result;
use rewarm_session::Harness;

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
    /// Whether it is installed on this machine.
    fn is_present(&self, paths: &Paths) -> bool;

    /// Connects rewarm, and says what it did and what is left to do.
    fn install(&self, app: &App, options: &InstallOptions) -> Result<Vec<String>>;

    /// Takes back what `install` added, and says what that was.
    fn uninstall(&self, app: &App) -> Result<Vec<String>>;

    fn checkup(&self, app: &App) -> Checkup;
}

pub struct InstallOptions {
    pub program: String,
    pub status_line: bool,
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
    /// For a harness that loads this bundle, and calls it a `kind`.
    fn of(bundle: &Bundle, kind: &str, paths: &Paths) -> Checkup {
        if !bundle.is_installed() {
            return Checkup::default();
        }
        Checkup {
            connection: Some(format!("{kind} in {}", paths.show(&bundle.folder))),
            program: bundle.program(),
            outdated: !bundle.is_current(),
            ..Checkup::default()
        }
    }
}
