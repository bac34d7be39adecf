//! What the agent said and did.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rewarm_session::{Status, Tool};

use super::Writer;
use crate::{
    outline::outline,
    page::Section,
    story::{AGENT, Action, Step},
    text::{barred, clean, code, has_phrase, line},
};

const FINDING: &str = "root cause|the issue is|the problem is|the bug is|the cause|turns out|found the|won't work|\
    doesn't work|didn't work|does not work|did not work|didn't help|dead end|me revert|i reverted|i've reverted|ruled out|not the cause";

/// How far back, in actions or steps, results and findings are looked for.
pub(super) const LOOK_BACK: usize = 300;

impl Writer<'_> {
    pub(super) fn step(&mut self, step: &Step, most: usize) -> bool {
        if self.page.room() < 20 {
            return false;
        }
        let said = outline(self.cleaned.entry(step.place).or_insert_with(|| clean(&step.said)), most);
        let did = self.actions(step);
        let item = match (said.is_empty(), did.is_empty()) {
            (true, true) => return true,
            (true, false) => format!("Then: {did}"),
            (false, true) => format!("{AGENT}{}", barred(&said)),
            (false, false) => format!("{AGENT}{}\n  Then: {did}", barred(&said)),
        };
        self.page.put(self.section_at(step.place), step.place, item)
    }

    /// The last few actions of a step, and the files that those before them changed.
    fn actions(&self, step: &Step) -> String {
        let (count, most) = if self.story.now - step.place < 3 { (5, 170) } else { (3, 70) };
        let mut told = step.actions.iter().rev().filter(|action| !action.is_bookkeeping()).peekable();
        let mut shown = IndexSet::new();
        while let Some(action) = told.next_if(|_| shown.len() < count) {
            shown.insert(self.action(action, most));
        }
        if told.peek().is_some() {
            let edited = told.take(LOOK_BACK).filter_map(|action| match action.tool {
                Tool::Edit { path, .. } if action.went_through() => Some(self.files.short(path)),
                _ => None,
            });
            let edited: Vec<&str> = edited.collect::<IndexSet<_>>().into_iter().take(8).rev().collect();
            shown.insert(if edited.is_empty() {
                "…".to_owned()
            } else {
                line(&format!("edit {}; …", edited.join(", ")), 300)
            });
        }
        shown.into_iter().rev().collect::<Vec<_>>().join("; ")
    }

    pub(super) fn action(&self, action: &Action, most: usize) -> String {
        let result = match action.outcome.map(|outcome| &outcome.status) {
            Some(Status::Failed) => " (failed)",
            Some(Status::Refused { .. }) => " (turned down)",
            None => " (result not in the log)",
            _ => "",
        };
        self.describe(action.tool, most) + result
    }

    pub(super) fn describe(&self, tool: &Tool, most: usize) -> String {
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
            let lines = said
                .lines()
                .skip_while(|line| {
                    !is_finding(line) || ["Let me check", "I'll ", "#"].iter().any(|it| line.starts_with(it))
                })
                .take_while(|line| !line.contains("```"));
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
