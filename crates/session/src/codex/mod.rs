//! Codex: one file of JSON lines, a rollout, for each thread, under `sessions/<year>/<month>/<day>/`.

mod calls;
mod header;
mod line;
mod rollout;
mod tail;
mod thread;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::SystemTime,
};

use self::rollout::Rollout;
use crate::{
    Detail, ErrorKind, Found, Harness, Log, Session, Wanted,
    file::open_seekable,
    find::{LogFile, Naming, began_in, children, one_for_each_id},
    json::peek,
    jsonl::{self, lines, stop_if},
    log::{Reader, Scope, TakeLedger},
};

/// A file is named `rollout-2027-01-02T04-49-27-<thread>.jsonl`. Taking a prompt back starts another file of the same
/// thread, with `_<id>` after the thread's.
const NAMING: Naming = Naming {
    harness: Harness::Codex,
    id_of: |stem| stem.strip_prefix("rollout-")?.get("2027-01-02T04-49-27-".len()..)?.split('_').next(),
};

pub struct Codex;

impl Reader for Codex {
    fn recognises(&self, _: &Path, head: &[u8]) -> Result<bool, ErrorKind> {
        Ok(jsonl::first_lines(head).any(|line| line::is_codex(&line)))
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
        let rollout = Rollout::open(&log.path)?;
        match scope {
            Scope::Tail(extent) => tail::read(rollout, extent, detail),
            Scope::Head => rollout.conversation(detail, true),
            Scope::Live => rollout.conversation(detail, false),
        }
    }

    fn ledgers(&self, log: &Log, _: Option<jiff::Timestamp>, take: TakeLedger) -> Result<(), ErrorKind> {
        Rollout::open(&log.path)?.ledger().map(|session| take(0, session))
    }

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found> {
        let fits = |file: &LogFile| {
            let opening = file.opening();
            // A source that is not a plain word describes a subagent.
            began_in(&opening, wanted) && !peek(&opening, r#""source""#).raw().starts_with('{')
        };
        let mut found = NAMING.latest(listings(home, wanted), wanted, fits);
        // An old session may have been resumed since.
        let newest = found.first().filter(|_| matches!(wanted, Wanted::In(_)));
        let prompted = newest.map(|newest| prompted_after(home, newest.touched)).unwrap_or_default();
        if !prompted.is_empty() {
            let is_new = |id: &str| prompted.contains(id) && found.iter().all(|known| known.id != id);
            let files = listings(home, wanted).flatten().filter(|file| NAMING.id(file).is_some_and(is_new));
            let resumed = NAMING.newest(files, wanted, fits);
            found.extend(resumed);
        }
        one_for_each_id(&mut found, |file| file.log.path.file_name().map(ToOwned::to_owned));
        found
    }

    fn stores(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.join("sessions"), home.join("archived_sessions")]
    }
}

/// The rollouts of each day, latest first, and then those that the person has put away.
fn listings(home: &Path, wanted: Wanted) -> impl Iterator<Item = impl Iterator<Item = LogFile>> {
    let latest_first = |folder: PathBuf| {
        let mut folders: Vec<PathBuf> = children(&folder).collect();
        folders.sort_unstable_by(|a, b| b.cmp(a));
        folders
    };
    let days = latest_first(home.join("sessions")).into_iter().flat_map(latest_first).flat_map(latest_first);
    let archive = (!matches!(wanted, Wanted::In(_))).then(|| home.join("archived_sessions"));
    days.chain(archive).map(move |folder| NAMING.list(&folder, wanted))
}

/// The sessions in which a person has sent a prompt after `time`.
fn prompted_after(home: &Path, time: SystemTime) -> BTreeSet<String> {
    let mut sessions = BTreeSet::new();
    let history = open_seekable(&home.join("history.jsonl"));
    _ = history.and_then(|history| {
        lines::backward(history, u64::MAX, |line| {
            let Some(sent) = peek(line, r#""ts""#).parse::<u64>() else { return stop_if(false) };
            let is_later = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| sent > since.as_secs());
            sessions.extend(is_later.then(|| peek(line, r#""session_id""#).string()));
            stop_if(!is_later)
        })
    });
    sessions
}
