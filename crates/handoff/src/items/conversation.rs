//! The steps of the conversation, and the share of the room that each kind gets.

use std::cmp::Reverse;

use rewarm_session::Tool;

use super::Source;
use crate::{
    calls::went_through,
    layout::Kind,
    pack::Queue,
    page::{Item, Page},
    text::first,
};

/// In characters. What people type is nearly always shorter, and what they paste is often longer.
const TYPED: usize = 1_000;

/// A message shorter than this, such as "yes" or "the second one", means little without what it answers.
const BARE: usize = 40;

impl<'a> Source<'a> {
    fn kind(&self, at: usize) -> Kind {
        self.timeline.steps[at].kind
    }

    /// What the person wrote into a brief, the first and the last message, and where the work broke off.
    pub fn put_essentials(&self, page: &mut Page, pinned: &[Item]) {
        let added = self.timeline.newest(|kind| kind == Kind::Added).map(|at| self.step(at, usize::MAX));
        let added: Vec<Item> = added.collect();
        pinned.iter().chain(&added).for_each(|item| _ = page.put_uncut(item));
        let latest = self.timeline.newest(|kind| kind == Kind::Prompt).next();
        for (at, most) in [(latest, self.size / 6), (self.messages.first, self.size / 10)] {
            at.into_iter().for_each(|at| _ = page.put(&self.step(at, most)));
        }
        // Only what is larger than the whole page is cut.
        pinned.iter().chain(&added).for_each(|item| _ = page.put(item));
        let last = self.timeline.newest(|kind| !matches!(kind, Kind::Gap(..))).next();
        last.into_iter().for_each(|at| _ = page.put(&self.step(at, (self.size / 3).min(8_000))));
        for (at, _) in self.messages.ranked(true).take(6) {
            page.put(&self.step(at, self.size / 30));
        }
    }

    pub fn conversation(&'a self, focus: &str) -> Vec<Queue<'a>> {
        vec![
            Queue::new(40, self.persons_words()),
            Queue::new(18, self.replies()),
            Queue::new(14, self.last_steps()),
            Queue::new(18, self.reports()),
            Queue::new(10, self.last_of(Kind::Plan).chain(self.last_of(Kind::Proposal))),
            Queue::new(4, self.last_of(Kind::Summary)),
            Queue::new(5, self.outline()),
            Queue::new(20, self.about(focus).into_iter().map(|at| self.step(at, self.size / 15))),
        ]
    }

    /// What is left of the conversation, for a page that still has room.
    pub fn remainder(&'a self) -> Queue<'a> {
        let steps = self.timeline.newest(|kind| !matches!(kind, Kind::Gap(..) | Kind::Thought));
        Queue::new(1, steps.filter(|at| self.timeline.steps[*at].call.is_none()).map(|at| self.step(at, usize::MAX)))
    }

    /// Each message as far as it was typed, and then the long ones at greater length.
    fn persons_words(&'a self) -> impl Iterator<Item = Item<'a>> {
        let length = |at: &usize| self.timeline.steps[*at].text.len();
        let ranked = || self.messages.ranked(true).flat_map(|(at, sequels)| sequels.into_iter().chain([at]));
        let short = ranked().flat_map(move |at| {
            let occasion =
                matches!(self.kind(at), Kind::Answer | Kind::Refusal).then(|| self.step(at.saturating_sub(1), 300));
            let most = if length(&at) > TYPED { self.size / 40 } else { self.size / 5 };
            occasion.into_iter().chain([self.step(at, most.max(200))])
        });
        let long = self.timeline.newest(Kind::is_persons).filter(move |at| length(at) > TYPED);
        short.chain(long.zip(4..).map(|(at, rank)| self.step(at, (self.size / rank).max(TYPED))))
    }

    /// The replies that closed the last turns, then the ends of older ones, and then those whole.
    fn replies(&'a self) -> impl Iterator<Item = Item<'a>> {
        let steps = &self.timeline.steps;
        let is_bare =
            |at: &usize| steps.get(at + 1).is_some_and(|next| next.kind.is_persons() && next.text.len() < BARE);
        let closing = self.timeline.newest(|kind| matches!(kind, Kind::Reply | Kind::Question));
        let closing = closing.filter(|at| steps.get(at + 1).is_none_or(|next| next.kind.is_persons()));
        let latest = closing.clone().take(4).map(|at| self.step(at, self.size / 5));
        let older = closing.clone().take(20).filter(is_bare).chain(closing.clone()).map(|at| self.step(at, 400));
        latest.chain(older).chain(closing.map(|at| self.step(at, self.size / 10)))
    }

    /// The last steps with their output, of which each older one shows less.
    fn last_steps(&'a self) -> impl Iterator<Item = Item<'a>> {
        let turn = self.timeline.newest(Kind::is_persons).next().unwrap_or(0);
        let steps = self.timeline.newest(|kind| matches!(kind, Kind::Record | Kind::Reply | Kind::Thought));
        let steps = steps.filter(move |at| self.kind(*at) != Kind::Thought || *at > turn);
        steps.zip(0..).map(|(at, age)| {
            let step = &self.timeline.steps[at];
            let is_read =
                step.call.is_some_and(|call| matches!(call.tool, Tool::Read { .. })) && went_through(step.result);
            self.step(at, if is_read { 0 } else { (self.size / (8 + 4 * age)).clamp(300, 3_000) })
        })
    }

    /// One line for each call, and the start and end of what the agent said between them.
    fn outline(&'a self) -> impl Iterator<Item = Item<'a>> {
        let steps = self.timeline.newest(|kind| matches!(kind, Kind::Record | Kind::Reply | Kind::Report));
        steps.map(|at| self.step(at, if self.kind(at) == Kind::Reply { 400 } else { 0 }))
    }

    fn reports(&'a self) -> impl Iterator<Item = Item<'a>> {
        let reports = self.timeline.newest(|kind| kind == Kind::Report);
        let forms = [(3, self.size / 16), (3, self.size / 5), (usize::MAX, 600)];
        forms.into_iter().flat_map(move |(count, most)| reports.clone().take(count).map(move |at| self.step(at, most)))
    }

    /// The last step of a kind, in ever fuller forms. A proposal counts only until a plan is accepted.
    fn last_of(&'a self, kind: Kind) -> impl Iterator<Item = Item<'a>> {
        let last = self.timeline.newest(move |it| it == kind || (it, kind) == (Kind::Plan, Kind::Proposal)).next();
        let last = last.filter(|at| self.kind(*at) == kind);
        last.into_iter().flat_map(move |at| [20, 10, 6, 4].map(|part| self.step(at, self.size / part)))
    }

    /// The messages and replies that hold the rarest words of a focus.
    fn about(&self, focus: &str) -> Vec<usize> {
        let focus = first(focus, 400).to_lowercase();
        let words: Vec<&str> =
            focus.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| it.len() > 3).collect();
        let said = self.timeline.newest(|kind| !words.is_empty() && kind.margin().is_some() && kind != Kind::Thought);
        let texts: Vec<_> = said.map(|at| (at, first(&self.timeline.steps[at].text, 2_000).to_lowercase())).collect();
        let mut scores = vec![0; texts.len()];
        for word in words.iter() {
            let holders: Vec<usize> = (0..texts.len()).filter(|at| texts[*at].1.contains(word)).collect();
            if holders.len() <= 6.max(texts.len() / 4) {
                holders.iter().for_each(|at| scores[*at] += 1 + 1_000 / holders.len());
            }
        }
        let mut found: Vec<_> = texts.iter().zip(scores).filter(|(_, score)| *score > 0).collect();
        found.sort_by_key(|(_, score)| Reverse(*score));
        found.into_iter().map(|((at, _), _)| *at).collect()
    }
}
