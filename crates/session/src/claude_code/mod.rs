//! Claude Code: one file of JSON lines for each session, under `projects/<folder>/`.

mod queue;
mod reminder;
mod response;
mod result;
mod row;
mod skim;
mod user;

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use crate::{
    Detail, ErrorKind, Found, Harness, Log, Matcher, Session, Wanted,
    file::open,
    find::{Naming, children},
    json::peek,
    jsonl::{self, lines, stop_if},
    log::{Reader, Scope, TakeLedger},
};

/// Claude Code cuts a longer folder name here and adds a hash.
const LONGEST_SLUG: usize = 200;

/// In bytes. The first prompt, which may be a long paste, stands before its folder.
const FOLDER_SEARCH: u64 = 4 << 20;

const NAMING: Naming =
    Naming { harness: Harness::ClaudeCode, id_of: |stem| (!stem.starts_with("agent-")).then_some(stem) };

pub struct ClaudeCode;

impl Reader for ClaudeCode {
    fn recognises(&self, _: &Path, head: &[u8]) -> Result<bool, ErrorKind> {
        Ok(jsonl::first_lines(head).any(|line| row::is_claude_code(&line)))
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
        let mut session = jsonl::read(&row::Rows, log, scope, detail)?;
        match scope {
            Scope::Tail(_) => session.project = first_folder(&log.path)?.or(session.project),
            Scope::Live => queue::recover_texts(&mut session.events),
            Scope::Head => {}
        }
        row::drop_repeated_notes(&mut session.events);
        user::name_skills(&mut session.events);
        Ok(session)
    }

    fn abridged(&self, log: &Log, detail: Detail, matches: Matcher) -> Result<Session, ErrorKind> {
        jsonl::abridged(&row::Rows, log, detail, matches)
    }

    fn ledgers(&self, log: &Log, _: Option<jiff::Timestamp>, take: TakeLedger) -> Result<(), ErrorKind> {
        jsonl::ledger(&row::Rows, log).map(|session| take(0, session))
    }

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found> {
        let projects = home.join("projects");
        let folders: Vec<PathBuf> = match wanted {
            Wanted::In(folder) => match slug(folder) {
                slug if slug.len() <= LONGEST_SLUG => vec![projects.join(slug)],
                slug => {
                    let start = &slug.as_bytes()[..LONGEST_SLUG];
                    let fits = |path: &PathBuf| {
                        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start))
                    };
                    children(&projects).filter(fits).collect()
                }
            },
            Wanted::All | Wanted::Id(_) => children(&projects).collect(),
        };
        NAMING.newest(folders.iter().flat_map(|folder| NAMING.list(folder, wanted)), wanted, |_| true)
    }

    fn stores(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.join("projects")]
    }
}

/// The folder in the log's first rows. Later rows follow the agent's shell.
fn first_folder(path: &Path) -> Result<Option<String>, ErrorKind> {
    let mut folder = None;
    lines::forward(open(path)?.take(FOLDER_SEARCH), |line| {
        folder = peek(line, r#""cwd""#).some();
        stop_if(folder.is_some())
    })?;
    Ok(folder)
}

/// Claude Code replaces UTF-16 units, so a character outside the basic plane gives two dashes.
fn slug(folder: &Path) -> String {
    let kept = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    folder.to_string_lossy().encode_utf16().map(|unit| kept(unit).map_or('-', char::from)).collect()
}
