//! Takes an earlier brief apart, so that its pieces compete for room with the session's own and nothing is nested.

use rewarm_session::{Task, TaskStatus};

use super::{Occasion, Placed, Story};
use crate::{
    earlier::{Earlier, Item},
    page::Section,
    rules::{Force, force},
    text::clean,
};

// The labels by which items are recognised again.
pub const AGENT: &str = "Agent: ";
pub const EDITED: &str = "Edited";
pub const READ: &str = "Read";
pub const CARRIED_TASKS: &str = "These come from the session before, and may be done by now.";

impl Story<'_> {
    pub(super) fn inherit(&mut self, brief: &Earlier, own_id: &str) {
        // The log still holds all that a brief of this very session was made from.
        if !brief.opens_session && brief.sources.first().is_some_and(|(_, id)| *id == own_id) {
            return;
        }
        for rule in brief.items(Section::Rules).map(|item| clean(&item.words())).filter(|rule| !rule.is_empty()) {
            let force = force(&rule).unwrap_or(Force::Lasting);
            self.rules.entry(rule).or_insert(force);
        }
        if let Some(goal) = brief.items(Section::Goal).next() {
            self.goal = self.goal.or(brief.opens_session.then_some(self.messages.len()));
            self.message(goal.words().into(), Occasion::Prompt);
        }
        if let Some(plan) = brief.items(Section::Plan).next() {
            self.plan = Some(Placed { place: self.now, text: format!("{}\n{}", plan.lead, plan.barred).into() });
        }
        for section in [Section::Conversation, Section::Latest, Section::Progress, Section::Focus] {
            brief.items(section).for_each(|item| self.inherit_words(item));
        }
        // A section that the person added by hand is theirs, like a message.
        for part in brief.parts.iter().filter(|part| part.section.is_none() && !part.heading.is_empty()) {
            self.hear(part.items.join("\n").into(), Occasion::Carried("Added to an earlier brief:".to_owned()));
        }
        self.inherit_tasks(brief);
        brief.items(Section::Files).for_each(|item| self.inherit_files(item.lead));
        for section in [Section::Findings, Section::Pointers] {
            self.carried.extend(brief.items(section).map(|item| (section, item.lead.to_owned())));
        }
    }

    fn inherit_words(&mut self, item: Item) {
        if let Some(said) = item.lead.strip_prefix(AGENT) {
            self.step(format!("{said}\n{}", item.barred).into());
        } else if !item.quoted.is_empty() {
            let occasion =
                if item.lead.is_empty() { Occasion::Prompt } else { Occasion::Carried(item.lead.to_owned()) };
            self.message(item.quoted.into(), occasion);
        }
    }

    fn inherit_tasks(&mut self, brief: &Earlier) {
        // A list that two sessions in a row left alone is stale.
        if brief.items(Section::Tasks).any(|item| item.lead == CARRIED_TASKS) {
            return;
        }
        for item in brief.items(Section::Tasks) {
            if let Some(subject) = item.lead.strip_prefix("[ ] ") {
                self.tasks
                    .insert(subject.to_owned(), Task { subject: subject.to_owned(), status: TaskStatus::Pending });
                self.tasks_carried = true;
            }
        }
    }

    fn inherit_files(&mut self, list: &str) {
        let Some((label, names)) = list.split_once(": ") else { return };
        let folder = label.split_once(" in ").map_or("", |(_, folder)| folder);
        for name in names.split(", ") {
            self.touch(format!("{folder}{name}").into(), label.starts_with(EDITED));
        }
    }
}
