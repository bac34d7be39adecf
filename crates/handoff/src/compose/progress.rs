//! What the agent said and did.

use std::cmp::Reverse;

use super::Writer;
use crate::{
    outline::outline,
    page::Section,
    remarks::is_finding,
    story::{AGENT, Step},
    text::{barred, clean, line},
};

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
        let mut long: Vec<&Step> = story.turn().take(LOOK_BACK).filter(|step| step.said.len() > 250).collect();
        long.sort_by_key(|step| Reverse(step.said.len().min(800)));
        for step in long.into_iter().take(count) {
            _ = self.step(step, most) || self.step(step, most / 2);
        }
    }

    /// The last `count` conclusions that the page does not show yet, and those that an earlier brief held.
    pub(super) fn findings(&mut self, count: usize) {
        let story = self.story;
        let (mut found, mut shown) = (0, Vec::new());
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
            // A short line that ends in a colon only announces.
            if text.len() > if text.ends_with(':') { 120 } else { 60 } && !shown.contains(&text) {
                shown.push(text.clone());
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
