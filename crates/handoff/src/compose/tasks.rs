//! The agent's task list.

use rewarm_session::TaskStatus;

use super::Writer;
use crate::{
    page::Section,
    story::{Action, CARRIED_TASKS},
    text::{clean, line},
};

impl Writer<'_> {
    /// Up to `count` open tasks, the first few with `detail` characters of description, and what is done.
    pub(super) fn tasks(&mut self, count: usize, detail: usize) {
        let tasks = &self.story.tasks;
        let open: Vec<_> = tasks.values().filter(|task| task.status.is_open()).collect();
        for (at, task) in open.iter().enumerate().take(count) {
            let text = clean(&task.subject);
            let (name, description) = text.split_once('\n').unwrap_or((&text, ""));
            let started = if task.status == TaskStatus::Started { "(in progress) " } else { "" };
            let mut item = format!("[ ] {started}{}", line(name, 200));
            if detail > 0 && at < 4 && !description.is_empty() {
                item = format!("{item}: {}", line(description, detail));
            }
            self.page.put(Section::Tasks, 2 + at, item);
        }
        if self.story.tasks_carried {
            self.page.put(Section::Tasks, 0, CARRIED_TASKS.to_owned());
        }
        // A list that was finished in an earlier turn says nothing of this one.
        let turn = self.story.turn();
        if detail == 0 || (open.is_empty() && !turn.flat_map(|step| &step.actions).any(Action::is_bookkeeping)) {
            return;
        }
        if open.len() > count {
            self.page.put(Section::Tasks, 2 + count, format!("And {} more.", open.len() - count));
        }
        let done: Vec<_> = tasks.values().filter(|task| task.status == TaskStatus::Done).collect();
        let names = done[done.len().saturating_sub(if open.is_empty() { 3 } else { 6 })..].iter();
        let names: Vec<String> = names.map(|task| line(task.subject.lines().next().unwrap_or_default(), 70)).collect();
        if !done.is_empty() {
            let lead = if names.len() < done.len() { "…; " } else { "" };
            self.page.put(Section::Tasks, 1, format!("[x] {} done: {lead}{}", done.len(), names.join("; ")));
        }
    }
}
