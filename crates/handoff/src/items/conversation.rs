//! The steps of the conversation, and the share of the room that each kind gets.

use std::cmp::Reverse;

use rewarm_session::Tool;

use super::Source;
use crate::{
    calls::went_through,
    layout::{Kind, Step},
    pack::Queue,
    page::{Item, Page},
    text::first,
};

/// In characters. What people type is nearly always shorter, and what they paste is often longer.
const TYPED: usize = 1_000;

/// A message shorter than this, such as "yes" or "the second one", means little without what it answers.
const BARE: usize = 40;

/// This many of the last messages come before any rule.
const RECENT: usize = 6;

impl Source<'_> {
    /// What the person wrote into a brief, the first and the last messages, and where the work broke off.
    pub fn put_essentials(&self, page: &mut Page) {
        let added = || self.newest(|kind| kind == Kind::Added).map(|at| self.item(at, usize::MAX));
        added().for_each(|item| _ = page.put_uncut(&item));
        let latest = self.newest(|kind| kind == Kind::Prompt).next().map(|at| self.item(at, self.size / 6));
        let first = self.messages.first.map(|at| self.item(at, self.size / 10));
        let last = self.newest(|kind| !matches!(kind, Kind::Gap(..) | Kind::Added)).next();
        let last = last.map(|at| self.item(at, (self.size / 3).min(8_000)));
        let recent = self.messages.ranked(RECENT).take(RECENT).flatten().map(|at| self.item(at, self.size / 30));
        // An edit that did not fit is larger than the whole page, so only now is it cut.
        latest.into_iter().chain(first).chain(added()).chain(last).chain(recent).for_each(|item| _ = page.put(&item));
    }

    pub fn queues<'a>(&'a self, focus: &str, files: impl Iterator<Item = Item<'a>> + 'a) -> Vec<Queue<'a>> {
        let steps = self.newest(|kind| matches!(kind, Kind::Record | Kind::Reply));
        let outline = steps.map(|at| self.item(at, if self.steps[at].kind == Kind::Reply { 400 } else { 0 }));
        let starts_with_summary = self.steps.first().is_some_and(|step| step.kind == Kind::Summary);
        vec![
            Queue::new(40, self.persons_words()),
            Queue::new(18, self.closing_replies().take(4).map(|at| self.item(at, self.size / 5))),
            // With a share of their own, since one long reply of late would leave all earlier turns without an answer.
            Queue::new((self.size / 3_000).clamp(1, 15), self.older_replies()),
            Queue::new(14, self.last_steps()),
            Queue::new(18, self.reports()),
            Queue::new(10, self.last_of(Kind::Plan, 0).chain(self.last_of(Kind::Proposal, 0))),
            // The ends of a summary say nothing. It matters most where the log starts with it.
            Queue::new(if starts_with_summary { 40 } else { 4 }, self.last_of(Kind::Summary, 2_000)),
            Queue::new(5, outline),
            Queue::new(20, self.about(focus).into_iter().map(|at| self.item(at, self.size / 15))),
            // Scraps of a file are of little use, so files get their share only on a large page.
            Queue::new((self.size / 1_000).clamp(1, 28), files),
        ]
    }

    /// All that was said, whole, for a page that still has room.
    pub fn remainder(&self) -> Queue<'_> {
        let said = self.newest(|kind| kind == Kind::Report || kind.margin().is_some());
        Queue::new(1, said.map(|at| self.item(at, usize::MAX)))
    }

    /// Each message as far as it was typed, and then the long ones at greater length.
    fn persons_words(&self) -> impl Iterator<Item = Item<'_>> {
        let is_long = |at: &usize| self.steps[*at].text.chars().nth(TYPED).is_some();
        let most = move |at| if is_long(&at) { self.size / 40 } else { self.size / 5 };
        let short =
            self.messages.ranked(RECENT).flatten().flat_map(move |at| self.with_occasion(at, most(at).max(200)));
        let long = self.newest(Kind::is_persons).filter(is_long).zip(4..);
        short.chain(long.map(|(at, part)| self.item(at, (self.size / part).max(TYPED))))
    }

    /// The steps with which the agent ended a turn, newest first.
    fn closing_replies(&self) -> impl Iterator<Item = usize> + Clone {
        let said = self.newest(|kind| matches!(kind, Kind::Reply | Kind::Question));
        said.filter(|at| self.steps.get(at + 1).is_none_or(|next| next.kind.is_persons()))
    }

    /// The ends of each turn's last reply, first of those behind a bare "yes", and then the replies whole.
    fn older_replies(&self) -> impl Iterator<Item = Item<'_>> {
        let has_bare_answer = |at: &usize| self.steps.get(at + 1).is_some_and(|next| next.text.len() < BARE);
        let answered = self.closing_replies().take(20).filter(has_bare_answer);
        let ends = answered.chain(self.closing_replies()).map(|at| self.item(at, 400));
        ends.chain(self.closing_replies().map(|at| self.item(at, self.size / 10)))
    }

    /// The last steps with their output, of which each older one shows less.
    fn last_steps(&self) -> impl Iterator<Item = Item<'_>> {
        let reads = |step: &Step| step.call.is_some_and(|call| matches!(call.tool, Tool::Read { .. }));
        let steps = self.newest(|kind| matches!(kind, Kind::Record | Kind::Reply | Kind::Thought));
        steps.zip(0..).map(move |(at, age)| match &self.steps[at] {
            step if reads(step) && went_through(step.result) => self.item(at, 0),
            _ => self.item(at, (self.size / (8 + 4 * age)).clamp(300, 3_000)),
        })
    }

    fn reports(&self) -> impl Iterator<Item = Item<'_>> {
        let reports = self.newest(|kind| kind == Kind::Report);
        let forms = [(3, self.size / 16), (3, self.size / 5), (usize::MAX, 600)];
        forms.into_iter().flat_map(move |(count, most)| reports.clone().take(count).map(move |at| self.item(at, most)))
    }

    /// The last step of a kind, in ever fuller forms. A proposal counts only until a plan is accepted.
    fn last_of(&self, kind: Kind, least: usize) -> impl Iterator<Item = Item<'_>> {
        let last = self.newest(move |it| it == kind || (it, kind) == (Kind::Plan, Kind::Proposal)).next();
        let last = last.filter(|at| self.steps[*at].kind == kind);
        last.into_iter().flat_map(move |at| [20, 10, 6, 4].map(|part| self.item(at, least.max(self.size / part))))
    }

    /// The messages and replies that hold the rarest words of a focus.
    fn about(&self, focus: &str) -> Vec<usize> {
        let said = self.newest(|kind| !focus.is_empty() && kind.margin().is_some());
        let mut texts: Vec<_> = said.map(|at| (0, at, first(&self.steps[at].text, 2_000).to_lowercase())).collect();
        let focus = first(focus, 400).to_lowercase();
        for word in focus.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() > 3) {
            let holders = texts.iter().filter(|(.., text)| text.contains(word)).count().max(1);
            let worth = if holders <= 6.max(texts.len() / 4) { 1 + 1_000 / holders } else { 0 };
            texts.iter_mut().filter(|(.., text)| text.contains(word)).for_each(|(score, ..)| *score += worth);
        }
        texts.sort_by_key(|(score, ..)| Reverse(*score));
        texts.into_iter().take_while(|(score, ..)| *score > 0).map(|(_, at, _)| at).collect()
    }
}
