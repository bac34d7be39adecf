//! What the agent did, and where it stopped.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rewarm_session::{Status, TaskStatus, Tool};

use super::Writer;
use crate::{
    failure::{looks_failed, telling_lines},
    page::Section,
    shell::commands,
    story::{AGENT, Action, CARRIED_TASKS, Ending, Step},
    text::{barred, clean, code, fenced, has_phrase, line, outline, sentences},
};

const FINDING: &str = "root cause|the issue is|the problem is|the bug is|the cause|turns out|found the|won't work|\
    doesn't work|didn't work|does not work|did not work|didn't help|dead end|reverted|revert|ruled out|not the cause";

/// How far back, in actions or steps, results and findings are looked for.
const LOOK_BACK: usize = 300;

impl Writer<'_> {
    pub(super) fn step(&mut self, step: &Step, most: usize) -> bool {
        if self.page.room() < 20 {
            return false;
        }
        let said = outline(&clean(&step.said), most);
        let did = self.actions(step);
        let item = match (said.is_empty(), did.is_empty()) {
            (true, true) => return true,
            (true, false) => format!("Then: {did}"),
            (false, true) => format!("{AGENT}{}", barred(&said)),
            (false, false) => format!("{AGENT}{}\n  Then: {did}", barred(&said)),
        };
        self.page.put(self.section_at(step.place), step.place, item)
    }

    fn actions(&self, step: &Step) -> String {
        const SHOWN: usize = 6;
        let is_last = step.place == self.story.now;
        let told = step.actions.iter().filter(|action| {
            !matches!(
                action.tool,
                Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. } | Tool::Ask { .. }
            )
        });
        let mut told = told.rev().peekable();
        let mut shown: Vec<String> = Vec::new();
        while let Some(action) = told.next_if(|_| shown.len() < if is_last { SHOWN } else { SHOWN / 2 }) {
            let result = match action.outcome.map(|outcome| &outcome.status) {
                Some(Status::Failed) => " (failed)",
                Some(Status::Refused { .. }) => " (turned down)",
                None if is_last => " (no result yet)",
                _ => "",
            };
            let text = self.describe(action.tool, is_last) + result;
            if !shown.contains(&text) {
                shown.push(text);
            }
        }
        shown.extend(told.next().map(|_| "…".to_owned()));
        shown.reverse();
        shown.join("; ")
    }

    pub(super) fn describe(&self, tool: &Tool, fully: bool) -> String {
        let most = if fully { 160 } else { 70 };
        let file = |path: &str| line(self.files.short(path), 120);
        match tool {
            Tool::Read { path } => format!("read {}", file(path)),
            Tool::Edit { path, whole } => format!("{} {}", if *whole { "write" } else { "edit" }, file(path)),
            Tool::Shell { command, .. } => format!("run {}", self.command(command, most)),
            Tool::Search { pattern } => format!("search {}", code(pattern, most)),
            Tool::Fetch { url } => format!("fetch {}", line(url, most)),
            Tool::Plan { .. } => "propose a plan".to_owned(),
            Tool::Ask { .. } => "ask a question".to_owned(),
            Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. } => "update the tasks".to_owned(),
            Tool::Delegate { description, .. } => format!("delegate \"{}\"", line(description, most)),
            Tool::Skill { name } => format!("use the skill {}", line(name, most)),
            Tool::Other { name } => line(name, most),
        }
    }

    /// The last `count` steps of the current turn, with no gap between them.
    pub(super) fn last_steps(&mut self, count: usize, most: usize) {
        let story = self.story;
        // A request that has hardly been started on leaves the work where the turn before left it.
        let steps = story.steps.iter().rev().enumerate().take(count);
        for (_, step) in steps.take_while(|(age, step)| step.place > story.turn_start() || *age < 2) {
            if !self.step(step, most) {
                break;
            }
        }
    }

    pub(super) fn last_word(&mut self, most: usize) {
        if let Some(step) = self.story.said_before(usize::MAX) {
            self.step(step, most);
        }
    }

    /// The longest things said in this turn: there the agent lists what it found and what it means to do.
    pub(super) fn turn_landmarks(&mut self, count: usize, most: usize) {
        let story = self.story;
        let turn = story.steps.iter().rev().take_while(|step| step.place > story.turn_start());
        let mut long: Vec<&Step> = turn.take(LOOK_BACK).filter(|step| step.said.len() > 250).collect();
        long.sort_by_key(|step| Reverse(step.said.len().min(800)));
        for step in long.into_iter().take(count) {
            _ = self.step(step, most) || self.step(step, most / 2);
        }
    }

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
        if self.story.ending == Ending::MidTurn
            && let Some(step) = self.story.said_before(usize::MAX).filter(|step| step.place > self.story.turn_start())
            && let Some(intent) = clean(&step.said).lines().last().and_then(|it| sentences(it).last())
        {
            self.page.put(Section::PickUp, 1, format!("The agent's last words: {}", line(intent, 200)));
        }
    }

    pub(super) fn loose_ends(&mut self) {
        for (place, (handle, tool)) in self.story.running.iter().enumerate().rev().take(3) {
            let item =
                format!("In the background, with no end seen ({}): {}", line(handle, 40), self.describe(tool, false));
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
        if detail == 0 {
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

    /// The last run of the last few checks, and any other command that has just failed.
    pub(super) fn checks(&mut self, most: usize) {
        let (mut jobs, mut edits, mut shown, mut explained) = (IndexSet::new(), 0, 0, false);
        for (age, action) in self.story.actions().take(LOOK_BACK).enumerate() {
            edits += usize::from(matches!(action.tool, Tool::Edit { .. }) && action.went_through());
            let Action { tool: Tool::Shell { command, .. }, outcome: Some(outcome) } = action else { continue };
            if outcome.handle.is_some() || matches!(outcome.status, Status::Refused { .. }) {
                continue;
            }
            let checks: Vec<_> = commands(command).into_iter().filter(|command| command.is_check()).collect();
            let known = jobs.len();
            jobs.extend(checks.into_iter().map(|check| check.job));
            let exited_badly = outcome.status == Status::Failed;
            if jobs.len() == known && !(exited_badly && age < 2) {
                continue;
            }
            let piped = command.contains('|');
            let failed = exited_badly || (piped && looks_failed(&outcome.output.body));
            // A failure from before a later check and further edits has most likely been dealt with.
            if shown > 0 && edits > 0 {
                break;
            }
            let result = if failed {
                "failed"
            } else if piped {
                "ran (a pipe hid its exit status)"
            } else {
                "passed"
            };
            let since = match edits {
                0 => "no edit since".to_owned(),
                1 => "1 edit since".to_owned(),
                _ => format!("{edits} edits since"),
            };
            let mut item = format!("{} {result}; {since}", self.command(command, 140));
            if failed && !std::mem::replace(&mut explained, true) {
                let lines = telling_lines(&outcome.output.body, if edits > 5 { 300 } else { most });
                item.extend((!lines.is_empty()).then(|| fenced(&lines)));
            }
            self.page.put(Section::Checks, shown, item);
            shown += 1;
            if shown == 3 {
                break;
            }
        }
    }

    /// The last `count` conclusions that the page does not show yet, and those that an earlier brief held.
    pub(super) fn findings(&mut self, count: usize) {
        let story = self.story;
        let is_finding = |text: &str| has_phrase(&text.to_lowercase(), FINDING);
        let mut found = 0;
        for step in story.steps.iter().rev().take(LOOK_BACK) {
            if found == count || self.page.room() < 100 {
                return;
            } else if self.page.has(self.section_at(step.place), step.place) || !is_finding(&step.said) {
                continue;
            }
            // A finding may be announced on one line and stated on the next.
            let said = clean(&step.said);
            let lines = said.lines().skip_while(|line| !is_finding(line)).take_while(|line| !line.contains("```"));
            let text = line(&lines.take(2).collect::<Vec<_>>().join(" "), 260);
            if text.len() > 60 {
                found += usize::from(self.page.put(
                    Section::Findings,
                    story.carried.len() + step.place,
                    format!("{AGENT}{text}"),
                ));
            }
        }
        let carried = story.carried.iter().enumerate().rev().filter(|(_, (section, _))| *section == Section::Findings);
        for (place, (_, item)) in carried.take(count - found) {
            self.page.put(Section::Findings, place, line(item, 280));
        }
    }
}
