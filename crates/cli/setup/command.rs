//! Command lines that run rewarm: writing one for a harness's shell, and knowing one however it is spelled.

use std::{
    env,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::paths::{self, Paths};

/// Ways to have the shell find the binary on PATH, as it does for the bare name.
const LOOK_UPS: [&str; 3] = ["$(which rewarm)", "$(command -v rewarm)", "`which rewarm`"];

/// The full path that hooks call, so that they work whatever PATH is.
/// A link to the binary on PATH is preferred, since a package manager moves the binary itself at each upgrade.
pub fn program() -> Result<String> {
    let running = env::current_exe().context("cannot tell where the rewarm binary is")?;
    let path = on_path("rewarm").filter(|found| is_same_file(found, &running)).unwrap_or(running);
    let path = dunce::simplified(&path);
    let text =
        path.to_str().with_context(|| format!("move rewarm to a folder whose name is UTF-8, unlike {path:?}"))?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

/// How an agent's shell calls rewarm.
pub fn program_in_shell() -> String {
    let in_full = || quoted(&program().ok()?).ok();
    on_path("rewarm").is_none().then(in_full).flatten().unwrap_or_else(|| "rewarm".to_owned())
}

/// A command line that runs `program` with `arguments`.
pub fn shell_command(program: &str, arguments: &str) -> Result<String> {
    Ok(format!("{} {arguments}", quoted(program)?))
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok().filter(|found| found.is_absolute())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    // Opening anything else could wait for ever.
    one.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

fn quoted(program: &str) -> Result<String> {
    Ok(if cfg!(windows) { quoted_for_windows(program) } else { shlex::try_quote(program)?.into_owned() })
}

/// Codex uses PowerShell there, and Claude Code uses Git Bash or, without it, PowerShell. PowerShell takes a line that
/// starts with a quote for a string, and its `&` is an error in Bash. Both run a path with quotes further in.
fn quoted_for_windows(program: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/:._-~".contains(c);
    let is_apostrophe = |c: &char| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
    let (plain, rest) = program.split_at(program.find(|c| !is_plain(c)).unwrap_or(program.len()));
    let rest: Vec<char> = rest.chars().collect();
    rest.chunk_by(|one, next| is_apostrophe(one) == is_apostrophe(next)).fold(plain.to_owned(), |word, run| {
        let quote = if is_apostrophe(&run[0]) { '"' } else { '\'' };
        format!("{word}{quote}{}{quote}", String::from_iter(run))
    })
}

/// A command line that does nothing but run rewarm. A person's script or pipeline is not one.
pub struct OwnCommand {
    /// The file that it names, with `~`, a leading variable and PATH looked up.
    pub program: PathBuf,
    line: String,
    /// What stands before the program, such as `env X=1 `.
    prefix: String,
    arguments: &'static str,
    can_launch: bool,
}

impl OwnCommand {
    pub fn parse(paths: &Paths, line: &str, arguments: &'static str) -> Option<OwnCommand> {
        let direct = LOOK_UPS.iter().fold(line.to_owned(), |line, look_up| line.replace(look_up, "rewarm"));
        let after_operator = direct.trim().strip_prefix('&');
        let words = words(after_operator.unwrap_or(&direct).trim())?;
        let (prefix, rest) = words.split_at(words.iter().position(|word| !is_prefix(word))?);
        let (word, rest) = rest.split_first()?;
        if shlex::split(&rest.join(" "))?.join(" ") != arguments {
            return None;
        }
        let has_backslashes = word.contains(":\\") || word.to_lowercase().contains("\\rewarm");
        let mut spelling = if has_backslashes { word.replace('\\', "/") } else { (*word).to_owned() };
        if after_operator.is_some() {
            spelling = spelling.replace("''", r"'\''");
        }
        let program = named_file(paths, &spelling)?;
        let is_for_this_shell = match cfg!(windows) {
            true => !word.starts_with(['"', '\'', '%', '$']) || after_operator.is_some(),
            false => !has_backslashes && after_operator.is_none(),
        };
        // A bare name may find a package manager's script. One that is named by its path is the person's wrapper.
        let is_wrapper = spelling.contains('/') && is_script(&program);
        (is_rewarm(&program) && !is_wrapper).then(|| OwnCommand {
            can_launch: is_for_this_shell && program.is_absolute(),
            program,
            line: line.to_owned(),
            prefix: prefix.iter().flat_map(|word| [word, " "]).collect(),
            arguments,
        })
    }

    /// The line that runs `program`. If this one does, the person's spelling stays.
    pub fn running(&self, program: &str) -> Result<String> {
        if self.can_launch && is_same_file(&self.program, program.as_ref()) {
            return Ok(self.line.clone());
        }
        Ok(format!("{}{}", self.prefix, shell_command(program, self.arguments)?))
    }
}

/// The words of a simple command, with their quotes. `None` if it has a pipe, a redirection or a second command.
fn words(line: &str) -> Option<Vec<&str>> {
    let (mut words, mut start, mut quote) = (Vec::new(), 0, None);
    let mut letters = line.char_indices();
    while let Some((at, letter)) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = letters.next(),
            (_, '`') | (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '\n') => return None,
            (_, '$') if line[at..].starts_with("$(") => return None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, ' ' | '\t') => words.push(&line[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    words.push(&line[start..]);
    words.retain(|word| !word.is_empty());
    Some(words)
}

/// Whether a word only sets the environment for the program that follows it.
fn is_prefix(word: &str) -> bool {
    let is_assignment = word.split_once('=').is_some_and(|(name, _)| name.chars().all(is_name_letter));
    is_assignment || matches!(word, "env" | "/usr/bin/env" | "/bin/env" | "exec" | "command" | "--")
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn named_file(paths: &Paths, word: &str) -> Option<PathBuf> {
    let text = shlex::split(word)?.pop()?;
    let expands = word.starts_with('~') || word.trim_start_matches('"').starts_with(['$', '%']);
    Some(match text.split_once('/') {
        None => on_path(&text).unwrap_or_else(|| text.into()),
        Some((first, rest)) if expands => folder_named(paths, first).map_or(text.clone().into(), |it| it.join(rest)),
        Some(_) => text.into(),
    })
}

/// What `~`, `$NAME`, `${NAME}`, `$env:NAME` or `%NAME%` stands for.
pub fn folder_named(paths: &Paths, word: &str) -> Option<PathBuf> {
    match word.trim_matches(['$', '%', '{', '}']).trim_start_matches("env:") {
        "~" | "HOME" | "USERPROFILE" => Some(paths.home.clone()),
        name if !name.is_empty() && name.chars().all(is_name_letter) => paths::variable(name).map(PathBuf::from),
        _ => None,
    }
}

fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    program.is_file() && File::open(program).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

/// A file such as `rewarm-status.sh` is the person's, and `rewarm-1.2.0` or `rewarm-x86_64-linux` is a release.
fn is_rewarm(program: &Path) -> bool {
    let has_own_name = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.trim_end_matches(".exe").strip_prefix("rewarm").is_some_and(|rest| {
            let mark = rest.trim_start_matches(['-', '_', 'v']);
            let is_version = mark.starts_with(|c: char| c.is_ascii_digit()) && mark.contains('.');
            rest.is_empty() || is_version || mark.starts_with(env::consts::ARCH)
        })
    };
    has_own_name(program)
        || has_own_name(&paths::resolved(program))
        || env::current_exe().is_ok_and(|running| is_same_file(program, &running))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_for_windows_never_starts_with_a_quote() {
        for (path, wanted) in [
            ("C:/Users/Zoë/rewarm.exe", "C:/Users/Zoë/rewarm.exe"),
            ("C:/Program Files (x86)/$a/rewarm.exe", "C:/Program' Files (x86)/$a/rewarm.exe'"),
            ("C:/Users/Jo O'Neil/rewarm.exe", r#"C:/Users/Jo' O'"'"'Neil/rewarm.exe'"#),
        ] {
            assert_eq!(quoted_for_windows(path), wanted);
            assert_eq!(shlex::split(wanted).unwrap(), [path]);
        }
    }
}
