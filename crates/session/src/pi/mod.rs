//! Pi: one file of JSON lines for each session, whose entries form a tree.

mod entry;
mod subagents;

use std::{
    iter,
    path::{Path, PathBuf},
};

use self::entry::{Entries, Header};
use crate::{
    Detail, ErrorKind, Found, Harness, Log, Matcher, Session, Wanted,
    find::{Naming, began_in, children},
    jsonl,
    log::{Reader, Scope, TakeLedger},
};

const NAMING: Naming =
    Naming { harness: Harness::Pi, id_of: |stem| Some(stem.split_once('_').map_or(stem, |(_started, id)| id)) };

pub struct Pi;

impl Reader for Pi {
    fn recognises(&self, _: &Path, head: &[u8]) -> Result<bool, ErrorKind> {
        Ok(jsonl::first_lines(head).any(|line| Header::parse(&line).is_some() || entry::is_pi(&line)))
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
        let header = Header::of(log)?;
        let session = jsonl::read(&Entries { folder: &header.folder, copied_before: None }, log, scope, detail)?;
        Ok(header.describe(session))
    }

    fn abridged(&self, log: &Log, detail: Detail, matches: Matcher) -> Result<Session, ErrorKind> {
        jsonl::abridged(&Entries { folder: "", copied_before: None }, log, detail, matches)
    }

    fn ledgers(&self, log: &Log, _: Option<jiff::Timestamp>, take: TakeLedger) -> Result<(), ErrorKind> {
        subagents::ledgers(log)?.into_iter().enumerate().for_each(|(place, session)| take(place, session));
        Ok(())
    }

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found> {
        let in_folder = |folder: &Path| NAMING.list(folder, wanted);
        let Wanted::In(folder) = wanted else {
            let folders = children(home).filter(|child| child.extension().is_none_or(|ending| ending != "jsonl"));
            let files = iter::once(home.to_owned()).chain(folders).flat_map(|folder| in_folder(&folder));
            return NAMING.newest(files, wanted, |_| true);
        };
        let found = NAMING.newest(in_folder(&home.join(slug(folder))), wanted, |_| true);
        if !found.is_empty() {
            return found;
        }
        // A sessions folder of the person's own choosing holds the sessions of all projects side by side.
        NAMING.newest(in_folder(home), wanted, |file| began_in(&file.opening(), wanted))
    }

    fn stores(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.to_owned()]
    }
}

fn slug(folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    format!("--{}--", folder.strip_prefix(['/', '\\']).unwrap_or(&folder).replace(['/', '\\', ':'], "-"))
}
