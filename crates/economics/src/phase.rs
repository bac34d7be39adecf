//! Whether the work is at a point where a reset loses little, or at one where it loses much.

use std::collections::{BTreeMap, BTreeSet};

use rewarm_session::{Event, EventKind, TaskStatus, Tool};

/// This many files edited in the last two prompts are being held in mind together.
const REFACTOR_FILES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Working,
    MidRefactor {
        files: usize,
    },
    Boundary(Boundary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    PlanAccepted,
    TestsScaffolded,
    Committed,
    TasksDone,
}

impl Phase {
    /// A boundary counts only if it was reached in the latest turn, with no edit after it.
    pub fn of(events: &[Event]) -> Phase {
        let undone: BTreeSet<&str> = events.iter().filter_map(undone_call).collect();
        let (mut earlier, mut latest) = (BTreeSet::new(), BTreeSet::new());
        let mut tasks = Tasks::default();
        let (mut boundary, mut only_tests) = (None, true);
        for event in events {
            match &event.kind {
                EventKind::Prompt(prompt) if !prompt.mid_turn => {
                    earlier = std::mem::take(&mut latest);
                    (boundary, only_tests) = (None, true);
                }
                EventKind::Call(call) if !undone.contains(&*call.id) => match &call.tool {
                    Tool::Edit { path, whole } => {
                        latest.insert(path);
                        only_tests = only_tests && call.tool.edits_a_test();
                        let scaffolded = only_tests && (*whole || boundary == Some(Boundary::TestsScaffolded));
                        boundary = scaffolded.then_some(Boundary::TestsScaffolded);
                    }
                    Tool::Plan { .. } => boundary = Some(Boundary::PlanAccepted),
                    tool if tool.commits() => {
                        boundary = Some(Boundary::Committed);
                        (earlier, latest) = Default::default();
                    }
                    tool => match tasks.all_done_after(tool) {
                        Some(true) => boundary = boundary.or(Some(Boundary::TasksDone)),
                        Some(false) => boundary = boundary.filter(|reached| *reached != Boundary::TasksDone),
                        None => {}
                    },
                },
                _ => {}
            }
        }
        match (boundary, earlier.union(&latest).count()) {
            (Some(boundary), _) => Phase::Boundary(boundary),
            (None, files @ REFACTOR_FILES..) => Phase::MidRefactor { files },
            (None, _) => Phase::Working,
        }
    }
}

fn undone_call(event: &Event) -> Option<&str> {
    let EventKind::ToolResult(outcome) = &event.kind else { return None };
    outcome.leaves_call_unproven().then_some(&outcome.call)
}

#[derive(Default)]
struct Tasks<'a> {
    added: usize,
    statuses: BTreeMap<&'a str, TaskStatus>,
}

impl<'a> Tasks<'a> {
    /// `None` if the call is not about tasks.
    fn all_done_after(&mut self, tool: &'a Tool) -> Option<bool> {
        match tool {
            Tool::Tasks(list) => return Some(!list.is_empty() && list.iter().all(|task| !task.status.is_open())),
            Tool::TaskAdded { .. } => self.added += 1,
            Tool::TaskChanged { id, status: Some(status), .. } => _ = self.statuses.insert(id, *status),
            _ => return None,
        }
        // Where the list was made before the events at hand, its length is unknown.
        Some((1..=self.statuses.len()).contains(&self.added) && self.statuses.values().all(|status| !status.is_open()))
    }
}
