//! Codex: one file of JSON lines, a rollout, for each thread, under `sessions/<year>/<month>/<day>/`.

mod calls;
mod header;
mod line;
mod rollout;
mod tail;
mod thread;

use std::{
    cmp::Reverse,
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::Deserialize;

use self::rollout::Rollout;
use crate::{
    AutoCompaction, Compactor, Detail, ErrorKind, Found, Harness, Log, Session, SummaryCall, Tokens, Wanted,
    find::{Listed, Naming, children},
    harness::{Reader, Scope, Traits},
    json::peek,
    jsonl,
    jsonl::{lines, stop_if},
    log::open,
};

/// A file is named `rollout-2027-01-02T04-49-27-<id>.jsonl`.
const NAMING: Naming = Naming {
    harness: Harness::Codex,
    id_of: |stem| stem.strip_prefix("rollout-")?.get("2027-01-02T04-49-27-".len()..),
};

/// Codex works within this share of a model's window, and logs that figure.
const USABLE_WINDOW: f64 = 0.95;

pub struct Codex;

impl Reader for Codex {
    fn traits(&self) -> &'static Traits {
        &Traits {
            name: "codex",
            title: "Codex",
            compactor: Compactor {
                call: SummaryCall::WholeContext,
                summary: Tokens(2_000),
                // Only what the person wrote is kept.
                tail: Tokens(3_000),
                takes_summary: false,
                auto: AutoCompaction { window: Some(Tokens(272_000)), share: 0.9, reserve: Tokens::ZERO },
            },
        }
    }

    fn recognises(&self, head: &[u8]) -> bool {
        jsonl::first_lines(head).any(|line| line::is_codex(&line))
    }

    fn read(&self, log: &Log, scope: Scope, detail: Detail) -> Result<Session, ErrorKind> {
        let rollout = Rollout::open(&log.path)?;
        match scope {
            Scope::Tail(extent) => tail::read(rollout, extent, detail),
            Scope::Head => rollout.conversation(detail, true),
            Scope::Live => rollout.conversation(detail, false),
        }
    }

    fn ledgers(&self, log: &Log) -> Result<Vec<Session>, ErrorKind> {
        Ok(vec![Rollout::open(&log.path)?.ledger()?])
    }

    fn find(&self, home: &Path, wanted: Wanted) -> Vec<Found> {
        let fits = |file: &Listed| {
            let opening = file.opening();
            // A source that is not a plain word describes a subagent.
            opening.is_in(wanted) && !peek(&opening.0, r#""source""#).raw().starts_with('{')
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
            found.sort_by_key(|found| Reverse(found.touched));
        }
        found
    }

    fn stores(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.join("sessions"), home.join("archived_sessions")]
    }
}

/// The rollouts of each day, latest first, and then those that the person has put away.
fn listings(home: &Path, wanted: Wanted) -> impl Iterator<Item = impl Iterator<Item = Listed>> {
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
    #[derive(Deserialize)]
    struct Prompt {
        session_id: String,
        ts: u64,
    }
    let mut sessions = BTreeSet::new();
    let history = open(&home.join("history.jsonl"));
    _ = history.and_then(|history| {
        lines::backward(history, u64::MAX, |line| {
            let Ok(Prompt { session_id, ts }) = serde_json::from_slice(line) else { return stop_if(false) };
            let is_later = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| ts > since.as_secs());
            sessions.extend(is_later.then_some(session_id));
            stop_if(!is_later)
        })
    });
    sessions
}
