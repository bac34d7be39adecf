//! What the lines that have been read so far show of the whole session.

use super::{Row, RowId, row_id};
use crate::{EventKind, Harness, Session, Tokens, Tool, changes::LatestValues, json::Lazy, shell};

/// A response makes no more calls than this, so older ones will have no result.
const MOST_OPEN_CALLS: usize = 64;

pub struct SessionFacts {
    pub(super) session: Session,
    unattended: Option<bool>,
    /// `Some(None)` where the latest request asked for no window.
    window: Option<Option<Tokens>>,
    /// Only for a ledger, which is read in order by one thread.
    pub values: Option<LatestValues>,
    has_own_title: bool,
    routine_calls: Vec<Option<RowId>>,
    backward: bool,
}

impl SessionFacts {
    pub(super) fn new(harness: Harness, backward: bool) -> SessionFacts {
        let session = Session::new(harness, "");
        SessionFacts {
            session,
            unattended: None,
            window: None,
            values: None,
            has_own_title: false,
            routine_calls: Vec::new(),
            backward,
        }
    }

    pub(super) fn into_session(mut self) -> Session {
        let auto = &mut self.session.compactor.auto;
        auto.window = self.window.flatten().or(auto.window);
        Session { unattended: self.unattended == Some(true), ..self.session }
    }

    /// Remembers the row's calls whose output is neither a report nor the proof of a commit.
    pub fn note_routine_calls(&mut self, row: &Row) {
        self.routine_calls.drain(..self.routine_calls.len().saturating_sub(MOST_OPEN_CALLS));
        self.routine_calls.extend(row.events.iter().filter_map(|event| match &event.kind {
            EventKind::Call(call) if matches!(&call.tool, Tool::Shell { command, .. } if shell::may_commit(command)) => None,
            EventKind::Call(call) if !matches!(call.tool, Tool::Delegate { .. }) && call.job().is_none() => {
                Some(row_id(&call.id))
            }
            _ => None,
        }));
    }

    pub fn take_routine_call(&mut self, id: &str) -> bool {
        let id = row_id(id);
        self.routine_calls.iter().rposition(|call| *call == id).map(|at| self.routine_calls.remove(at)).is_some()
    }

    pub fn id(&mut self, id: Lazy) {
        if !id.word().is_empty() && (!self.backward || self.session.id.is_empty()) && self.session.id != id.word() {
            self.session.id = id.string();
        }
    }

    pub fn folder(&mut self, folder: Lazy) {
        keep(&mut self.session.project, folder, self.backward);
        keep(&mut self.session.folder, folder, !self.backward);
    }

    pub fn branch(&mut self, branch: Lazy) {
        keep(&mut self.session.branch, branch, !self.backward);
    }

    pub fn turn(&mut self, turn: Lazy) {
        keep(&mut self.session.turn, turn, !self.backward);
    }

    /// A title that is the person's `own` outranks any that the harness makes up.
    pub fn title(&mut self, title: Lazy, own: bool) {
        keep(&mut self.session.title, title, !self.backward && (own || !self.has_own_title));
        self.has_own_title |= own;
    }

    pub fn unattended(&mut self, unattended: bool) {
        self.unattended = self.unattended.filter(|_| self.backward).or(Some(unattended));
    }

    pub fn window(&mut self, asked_for: Option<Tokens>) {
        self.window = self.window.filter(|_| self.backward).or(Some(asked_for));
    }

    /// Adds the facts of the lines that follow.
    pub(super) fn then(&mut self, later: SessionFacts) {
        (self.unattended, self.window) = (later.unattended.or(self.unattended), later.window.or(self.window));
        let (session, later) = (&mut self.session, later.session);
        if !later.id.is_empty() {
            session.id = later.id;
        }
        session.project = session.project.take().or(later.project);
        session.folder = later.folder.or(session.folder.take());
        session.branch = later.branch.or(session.branch.take());
        session.title = later.title.or(session.title.take());
        session.turn = later.turn.or(session.turn.take());
        session.skipped_lines += later.skipped_lines;
    }
}

fn keep(slot: &mut Option<String>, value: Lazy, overwrite: bool) {
    if !value.word().is_empty() && slot.as_deref().is_none_or(|kept| overwrite && kept != value.word()) {
        *slot = value.some();
    }
}
