//! What is left of the current request: tasks, the agent's own list, the plan's files, and code that nothing calls.

use indexmap::IndexSet;
use rewarm_session::{CallArgs, Task, TaskStatus};

use super::{Writer, pick_up::Place, progress::LOOK_BACK};
use crate::{
    names::definitions,
    remarks::to_do_list,
    story::{Action, Ending},
    text::{barred, clean, ends, line},
};

/// How many of the turn's last edits are searched for new definitions.
const EDITS: usize = 30;

impl Writer<'_> {
    pub(super) fn what_is_left(&mut self) {
        if self.story.ending == Ending::MidTurn {
            self.next_tasks();
            self.unused_definitions();
            // A task list says more exactly what is left.
            if !self.story.tasks.values().any(|task| task.status.is_open()) {
                self.own_list();
                self.untouched_by_plan();
            }
        }
    }

    fn next_tasks(&mut self) {
        let with = |status| self.story.tasks.values().filter(move |task| task.status == status);
        let name = |task: &Task| line(clean(&task.subject).lines().next().unwrap_or_default(), 80);
        let Some(started) = with(TaskStatus::Started).next().map(name) else { return };
        let after = match with(TaskStatus::Pending).next().map(name) {
            Some(next) => format!("After it: {next}."),
            None => "No other waits.".to_owned(),
        };
        self.note(Place::Task, format!("Task in hand: {started}. {after}"));
    }

    /// An agent that keeps no task list often numbers what it is about to do.
    fn own_list(&mut self) {
        let mut steps = self.story.turn().take(20);
        let Some(step) = steps.find(|step| to_do_list(&ends(&step.said)).is_some()) else { return };
        let Some(list) = to_do_list(&clean(&step.said)) else { return };
        let since = self.story.turn().take_while(|it| it.place >= step.place).flat_map(|it| &it.actions);
        let edits = since.filter_map(Action::edited).count();
        let lead = format!("It set out to do this (edits since: {edits}). What no later step shows is still to do:");
        self.note(Place::List, barred(&format!("{lead}\n{list}")));
    }

    fn untouched_by_plan(&mut self) {
        let story = self.story;
        let Some(plan) = story.plan.as_ref().filter(|_| self.plan_is_current()) else { return };
        let edited = story.files.iter().filter(|(_, touch)| touch.last_edit.is_some_and(|at| at >= plan.place));
        let edited: IndexSet<&str> = edited.map(|(path, _)| file_name(path)).collect();
        // Only a kind of file that is being edited, which tells `tax.go` from `tax.Round`.
        let kinds: IndexSet<&str> = edited.iter().filter_map(|name| Some(name.rsplit_once('.')?.1)).collect();
        let text = clean(&plan.text);
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
        let named = words.map(|word| file_name(word.trim_end_matches('.')));
        let named =
            named.filter(|name| name.rsplit_once('.').is_some_and(|(stem, it)| !stem.is_empty() && kinds.contains(it)));
        let left: IndexSet<&str> = named.filter(|name| !edited.contains(name) && !name.ends_with(".md")).collect();
        if !left.is_empty() {
            let names = line(&Vec::from_iter(left).join(", "), 200);
            self.note(Place::Plan, format!("Named in the plan, and not edited since: {names}"));
        }
    }

    /// A helper is usually written before the code that calls it.
    fn unused_definitions(&mut self) {
        let actions = self.story.turn().flat_map(|step| step.actions.iter().rev()).take(LOOK_BACK);
        let changes = actions.filter(|action| action.went_through()).filter_map(|action| match action.gist? {
            CallArgs::Change { before, after } => Some((action.tool.edits_a_test(), ends(before), clean(after))),
            _ => None,
        });
        let changes: Vec<_> = changes.take(EDITS).collect();
        let is_used = |name: &str| {
            let lines = changes.iter().flat_map(|(_, _, after)| after.lines()).filter(|line| line.contains(name));
            let mut code = lines.filter(|line| !line.trim_start().starts_with(['/', '#', '*']));
            code.any(|line| definitions(line).next() != Some(name))
        };
        let added = changes.iter().filter(|(in_test, ..)| !in_test).flat_map(|(_, _, after)| definitions(after));
        let is_new = |name: &&str| changes.iter().all(|(_, before, _)| !before.contains(name));
        let unused: IndexSet<&str> = added.take(60).filter(is_new).filter(|name| !is_used(name)).take(6).collect();
        if !unused.is_empty() {
            let names = Vec::from_iter(unused).join(", ");
            self.note(Place::Unused, format!("Newly defined, and used by none of these edits yet: {names}"));
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
