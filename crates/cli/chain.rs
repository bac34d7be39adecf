//! Finds the sessions that handed off to one.

use anyhow::Result;
use rewarm_session::{Detail, Harness, Log, Matcher, Session};

use crate::{app::App, locate, store::briefs};

#[derive(Default)]
pub struct Chain {
    /// Newest first.
    pub sessions: Vec<Session>,
    /// Where each was read from, and in how much detail.
    reads: Vec<(Log, Detail)>,
    /// The ids of those whose logs cannot be read.
    pub gone: Vec<String>,
}

impl Chain {
    /// Reads the earlier logs of `session`, and stops once they have given `most_events`.
    pub fn behind(app: &App, log: &Log, session: &Session, detail: Detail, most_events: usize) -> Chain {
        let (mut chain, mut wanted, mut next) = (Chain::default(), rewarm_handoff::ancestors(session), 0);
        while let Some((harness, id)) = wanted.get(next).cloned() {
            next += 1;
            if chain.sessions.iter().map(|read| read.events.len()).sum::<usize>() >= most_events {
                break;
            }
            let read = earlier_log(app, log, harness, &id).and_then(|log| Ok((log.conversation(detail)?, log)));
            let Ok((earlier, log)) = read else {
                chain.gone.push(id);
                continue;
            };
            if earlier.id != session.id && chain.sessions.iter().all(|it| it.id != earlier.id) {
                let mut further = rewarm_handoff::ancestors(&earlier);
                further.retain(|source| !wanted.contains(source));
                wanted.extend(further);
                chain.sessions.push(earlier);
                chain.reads.push((log, detail));
            }
        }
        chain
    }

    /// [`Log::abridged`] of each session.
    pub fn abridged(&self, matches: Matcher) -> impl Iterator<Item = Session> {
        self.reads.iter().flat_map(move |(log, detail)| log.abridged(*detail, matches))
    }
}

/// It is where its harness keeps logs, or where its brief says, or beside the log that was named.
fn earlier_log(app: &App, later: &Log, harness: Harness, id: &str) -> Result<Log> {
    let beside = || {
        Some(later.path.with_file_name(format!("{id}.jsonl")))
            .filter(|path| path.parent() == later.path.parent() && path.is_file())
    };
    locate::by_id(app, Some(harness), id).or_else(|error| {
        behind_a_brief(app, Some(harness), id).or_else(|| Some(Log::new(harness, beside()?))).ok_or(error)
    })
}

/// The log that a stored brief of this session names.
pub fn behind_a_brief(app: &App, harness: Option<Harness>, id: &str) -> Option<Log> {
    let stored = locate::harnesses(harness).flat_map(|harness| briefs::of_session(&app.paths, harness, id));
    let origin = stored.filter_map(|brief| brief.origin).find(|origin| origin.session == id)?;
    Some(Log { leaf: None, ..origin.log })
}
