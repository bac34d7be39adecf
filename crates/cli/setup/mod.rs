//! Putting rewarm's files where a harness loads them, and editing that harness's settings with care.

mod bundle;
mod edit;
mod export;
mod settings;

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

pub use self::{
    bundle::{Bundle, MARK},
    edit::{rewrite, take_back},
    export::export,
    settings::{Settings, Syntax, settings_in},
};

/// The text of a file under hooks/.
macro_rules! embedded {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/", $name))
    };
}
pub(crate) use embedded;

/// The full path that hooks call, so that they work whatever PATH is.
/// A link to the binary on PATH is preferred, since a package manager moves the binary itself at each upgrade.
pub fn program() -> Result<String> {
    let running = env::current_exe().context("cannot tell where the rewarm binary is")?;
    let path = on_path("rewarm").filter(|found| is_same_file(found, &running)).unwrap_or(running);
    let text =
        path.to_str().with_context(|| format!("move rewarm to a folder whose name is UTF-8, unlike {path:?}"))?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

/// A command line that runs `program` with `arguments`.
pub fn shell_command(program: &str, arguments: &str) -> Result<String> {
    Ok(format!("{} {arguments}", shlex::try_quote(program)?))
}

/// The program in such a command line, if it is rewarm's and has just these arguments.
pub fn program_of(command: &str, arguments: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let (first, rest) = words.split_first()?;
    let named =
        Path::new(first).file_name()?.to_str()?.starts_with("rewarm") || program().is_ok_and(|own| own == *first);
    (named && Path::new(first).is_absolute() && rest.join(" ") == arguments).then(|| first.clone())
}

/// How an agent's shell calls rewarm.
pub fn program_in_shell() -> String {
    let quoted = || shlex::try_quote(&program().ok()?).ok().map(String::from);
    on_path("rewarm").is_none().then(quoted).flatten().unwrap_or_else(|| "rewarm".to_owned())
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok().filter(|found| found.is_absolute())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
