//! Where the work stands: how the log ends, the tasks and the last results.

use indexmap::IndexSet;
use rewarm_session::{Status, TaskStatus, Tool};

use super::{Writer, progress::LOOK_BACK};
use crate::{
    failure::{looks_failed, telling_lines},
    page::Section,
    shell::{Command, commands},
    story::{Action, CARRIED_TASKS, Ending},
    text::{clean, clip, fenced, line, quoted},
};

impl Writer<'_> {
    pub(super) fn where_to_pick_up(&mut self) {
        let state = match self.story.ending {
            _ if self.story.latest.is_none() => return,
            Ending::Unanswered => "Nothing has been done on the latest request yet.",
            Ending::MidTurn => {
                "The latest request is unfinished: the log ends in mid-turn. Go on from the last step, without redoing those before it."
            }
            Ending::Interrupted => "The person interrupted the last step. Do not resume it unless they ask.",
            Ending::Replied => {
                "The agent spoke last, as shown above. Unless that leaves something open, the next move is the person's."
            }
        };
        self.page.put(Section::PickUp, 0, state.to_owned());
    }

    /// Says again, in one place, the last thing that the person and the agent each said or did in an open turn.
    pub(super) fn last_moves(&mut self) {
        let story = self.story;
        if story.ending != Ending::MidTurn {
            return;
        }
        if let Some(message) =
            story.messages.last().filter(|it| it.place > story.turn_start() && story.now - it.place < 8)
            && !message.text.is_empty()
        {
            let words = quoted(&clip(&clean(&message.text), 240));
            self.page.put(Section::PickUp, 1, format!("The person last said:\n  {words}"));
        }
        if let Some(step) = story.said_before(usize::MAX).filter(|step| step.place > story.turn_start())
            && let Some(intent) = clean(&step.said).lines().last()
        {
            self.page.put(Section::PickUp, 2, format!("The agent last said: {}", clip(intent, 240)));
        }
        if let Some(action) = story.actions().find(|action| !action.is_bookkeeping()) {
            self.page.put(Section::PickUp, 3, format!("Its last action: {}", self.action(&action, 100)));
        }
        let turn = story.steps.iter().rev().take_while(|step| step.place > story.turn_start());
        let actions = turn.flat_map(|step| step.actions.iter().rev()).take(LOOK_BACK);
        let unchecked =
            actions.take_while(|action| checks_in(action).is_empty()).filter_map(|action| match action.tool {
                Tool::Edit { path, .. } if action.went_through() && !path.ends_with(".md") => {
                    Some(self.files.short(path))
                }
                _ => None,
            });
        let unchecked: Vec<&str> = unchecked.collect::<IndexSet<_>>().into_iter().collect();
        if !unchecked.is_empty() {
            let item =
                format!("Edited for this request, and not built or tested since: {}", line(&unchecked.join(", "), 200));
            self.page.put(Section::PickUp, 4, item);
        }
    }

    pub(super) fn loose_ends(&mut self) {
        for (place, (handle, tool)) in self.story.running.iter().enumerate().rev().take(3) {
            let item =
                format!("In the background, with no end seen ({}): {}", line(handle, 40), self.describe(tool, 70));
            self.page.put(Section::PickUp, 10 + place, item);
        }
    }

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
        let turn = self.story.steps.iter().rev().take_while(|step| step.place > self.story.turn_start());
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

    /// The last run of the last few checks, and any other command whose failure is still being dealt with.
    pub(super) fn checks(&mut self, most: usize) {
        let story = self.story;
        let in_turn: usize = story
            .steps
            .iter()
            .rev()
            .take_while(|step| step.place > story.turn_start())
            .map(|step| step.actions.len())
            .sum();
        let (mut jobs, mut edits, mut shown, mut explained) = (IndexSet::new(), 0, 0, false);
        for (age, action) in story.actions().take(LOOK_BACK).enumerate() {
            edits += usize::from(matches!(action.tool, Tool::Edit { .. }) && action.went_through());
            let Action { tool: Tool::Shell { command, .. }, outcome: Some(outcome) } = action else { continue };
            // A result from before a later one and further edits is out of date.
            if shown == 3 || (shown > 0 && edits > 0) {
                break;
            } else if outcome.handle.is_some() || matches!(outcome.status, Status::Refused { .. }) {
                continue;
            }
            let (checks, output) = (checks_in(&action), &outcome.output.body);
            let exited_badly = outcome.status == Status::Failed;
            let known = jobs.len();
            if checks.is_empty() {
                let is_open = age < 2 || (age < in_turn.min(25) && exited_badly && looks_failed(output));
                if !(jobs.insert(command.clone()) && exited_badly && is_open) {
                    continue;
                }
            }
            jobs.extend(checks.iter().map(|check| check.job.clone()));
            if jobs.len() == known {
                continue;
            }
            let piped = command.replace("||", "").contains('|');
            let failed = exited_badly || (piped && looks_failed(output));
            let result = if failed {
                "failed"
            } else if piped {
                "ran (a pipe hid its exit status)"
            } else {
                "passed"
            };
            let when = if age < in_turn { "" } else { " in an earlier turn" };
            let since = match edits {
                0 => "no edit since".to_owned(),
                1 => "1 edit since".to_owned(),
                _ => format!("{edits} edits since"),
            };
            let mut item = format!("{} {result}{when}; {since}", self.command(command, 140));
            if failed && !std::mem::replace(&mut explained, true) {
                let lines = telling_lines(output, if edits > 5 { 300 } else { most });
                item.extend((!lines.is_empty()).then(|| fenced(&lines)));
            }
            self.page.put(Section::Checks, shown, item);
            shown += 1;
        }
    }
}

fn checks_in(action: &Action) -> Vec<Command> {
    let Tool::Shell { command, .. } = action.tool else { return Vec::new() };
    commands(command).into_iter().filter(Command::is_check).collect()
}
