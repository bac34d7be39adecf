//! The person's words, and what it takes to understand them.

use std::cmp::Reverse;

use super::{Writer, standing_out::Rank};
use crate::{
    outline::outline,
    page::Section,
    rules::Force,
    story::{Message, Occasion},
    summary::{self, Topic},
    text::{barred, clean, clip, ends, has_phrase, line, quoted},
};

/// After this many items in a row find no room, the older ones are not tried.
const MISSES: usize = 12;

impl Writer<'_> {
    pub(super) fn goal_line(&self) -> String {
        const LONGEST: usize = 120;
        let goal = self.story.goal.map(|at| &self.story.messages[at]);
        // A session that starts from a plan is opened by words that say nothing of it.
        let plan = self.story.plan.as_ref().filter(|plan| goal.is_none_or(|goal| plan.place < goal.place));
        let title =
            plan.and_then(|plan| clean(&plan.text).lines().next().map(|it| it.trim_matches(['#', ' ']).to_owned()));
        let focus = self.options.focus.filter(|focus| !focus.trim().is_empty());
        line(focus.or(title.as_deref()).or(goal.map(|goal| &*goal.text)).unwrap_or_default(), LONGEST)
    }

    pub(super) fn focus(&mut self) {
        if let Some(focus) = self.options.focus.filter(|focus| !focus.trim().is_empty()) {
            self.page.put(Section::Focus, 0, quoted(&clip(&clean(focus), 1_000.min(self.page.room() / 4))));
        }
    }

    pub(super) fn goal(&mut self, most: usize) {
        if let Some(at) = self.story.goal {
            self.page.put(Section::Goal, 0, quoted(&clip(&clean(&self.story.messages[at].text), most)));
        }
    }

    pub(super) fn latest_request(&mut self, most: usize) {
        let Some(at) = self.story.latest else { return };
        if self.story.goal == Some(at) {
            self.goal(most);
            self.page.put(Section::Latest, 0, "The goal above.".to_owned());
        } else {
            self.page.put(Section::Latest, 0, quoted(&clip(&clean(&self.story.messages[at].text), most)));
        }
    }

    pub(super) fn has_own_section(&self, message: &Message) -> bool {
        [self.story.goal, self.story.latest]
            .into_iter()
            .flatten()
            .any(|at| self.story.messages[at].place == message.place)
    }

    /// Spends up to `most` characters on rules of one force. Where not all fit, it takes from both ends: the first
    /// were meant for the whole work, and the last are the freshest.
    pub(super) fn rules(&mut self, force: Force, most: usize) {
        let floor = self.page.room().saturating_sub(most);
        let rules: Vec<_> = self.story.rules.iter().enumerate().filter(|(_, (_, it))| **it == force).collect();
        let from_both_ends = rules.iter().rev().zip(&rules).flat_map(|(new, old)| [new, old]).take(rules.len());
        let mut chosen: Vec<_> = from_both_ends.collect();
        chosen.sort_by_key(|(place, _)| self.story.refrains.contains(place));
        for (place, (rule, _)) in chosen {
            if self.page.room() > floor + rule.chars().count() {
                self.page.put(Section::Rules, *place, quoted(rule));
            }
        }
    }

    /// The messages back to the `count`th last request.
    pub(super) fn recent_messages(&mut self, count: usize, most: usize) {
        let story = self.story;
        let chosen: Vec<&Message> = story.messages.iter().rev().filter(|it| !self.has_own_section(it)).collect();
        let (mut misses, mut prompts) = (0, 0);
        for message in chosen {
            misses = if self.message(message, most) { 0 } else { misses + 1 };
            prompts += usize::from(message.is_routine() && message.text.len() >= 20);
            if misses == MISSES || prompts == count {
                break;
            }
        }
    }

    /// All messages of at least the rank `least` that fit.
    pub(super) fn messages(&mut self, least: Rank, most: usize) {
        let mut misses = 0;
        for (_, message) in self.ranked(least) {
            misses = if self.message(message, most) { 0 } else { misses + 1 };
            if misses == MISSES {
                break;
            }
        }
    }

    pub(super) fn message(&mut self, message: &Message, most: usize) -> bool {
        if self.has_own_section(message) {
            return true;
        }
        let lead = match &message.occasion {
            Occasion::Prompt => None,
            Occasion::Aside if message.place < self.story.turn_start() => None,
            Occasion::Aside => Some("Added in mid-turn:".to_owned()),
            Occasion::Answer(question) => Some(format!("Asked: {}", line(question, 200))),
            // A question puts a call off, and is no verdict on it.
            Occasion::Refusal(tool) if message.asks() => {
                Some(format!("The person stopped this to ask first: {}", self.describe(tool, 80)))
            }
            Occasion::Refusal(tool) => Some(format!("The person turned down: {}", self.describe(tool, 100))),
            Occasion::Carried(lead) => Some(line(lead, 240)),
        };
        // Each point of a numbered answer settles something, while the middle of an old paste is spent.
        let most = match message.text.len() {
            _ if message.answers_by_number() => most.max(800),
            2_000.. if message.place < self.story.turn_start() => most.min(300),
            _ => most,
        };
        let words = Some(clip(&clean(&message.text), most)).filter(|words| !words.is_empty());
        let lines: Vec<String> = lead.into_iter().chain(words.as_deref().map(quoted)).collect();
        lines.is_empty() || self.page.put(self.section_at(message.place), message.place, lines.join("\n  "))
    }

    /// What the person added, answered or refused since the latest request.
    pub(super) fn messages_of_the_turn(&mut self, most: usize) {
        let story = self.story;
        for message in story.messages.iter().rev().take_while(|message| message.place > story.turn_start()).take(6) {
            self.message(message, most);
        }
    }

    /// What the agent said just before the latest request, which that request often takes for granted.
    pub(super) fn what_the_request_answers(&mut self, most: usize) {
        let Some(latest) = self.story.latest.map(|at| &self.story.messages[at]) else { return };
        if let Some(step) = self.story.said_before(latest.place) {
            self.step(step, if latest.leans_on_reply() { most } else { most / 2 });
        }
    }

    /// How each of the last `count` turns ended, which shows that its request is dealt with.
    pub(super) fn closing_replies(&mut self, count: usize, most: usize) {
        let story = self.story;
        let prompts = story.messages.iter().rev().filter(|message| matches!(message.occasion, Occasion::Prompt));
        for step in prompts.take(count).filter_map(|message| story.said_before(message.place)) {
            self.step(step, most);
        }
    }

    /// The messages and replies that say most about the focus.
    pub(super) fn focused(&mut self) {
        let story = self.story;
        for message in self.nearest_focus(story.messages.iter(), |message| &message.text, 6) {
            self.message(message, 400);
        }
        for step in self.nearest_focus(story.steps.iter(), |step| &step.said, 3) {
            self.step(step, 500);
        }
    }

    fn nearest_focus<T>(&self, all: impl DoubleEndedIterator<Item = T>, text: fn(&T) -> &str, count: usize) -> Vec<T> {
        let scored = all.rev().map(|it| (self.focus_hits(&ends(text(&it))), it));
        let mut scored: Vec<_> = scored.filter(|(hits, _)| *hits > 0).collect();
        scored.sort_by_key(|(hits, _)| Reverse(*hits));
        scored.into_iter().take(count).map(|(_, it)| it).collect()
    }

    /// Whether the plan is what is being worked on, as opposed to history.
    pub(super) fn plan_is_current(&self) -> bool {
        let requests_since = |place| {
            let since = self.story.messages.iter().rev().take_while(|message| message.place > place);
            since.filter(|message| message.is_routine() && !message.leans_on_reply()).count()
        };
        self.story.plan.as_ref().is_some_and(|plan| requests_since(plan.place) <= 1)
    }

    pub(super) fn plan(&mut self, most: usize) {
        if let Some(plan) = &self.story.plan {
            let text = outline(&clean(&plan.text), most.min(self.page.room() + 400));
            let shown = self.page.put(Section::Plan, 0, barred(text.trim_start_matches(['#', '>', ' '])));
            if shown && !self.plan_is_current() {
                self.page.put(Section::Plan, 1, "Later requests follow this plan, and come first.".to_owned());
            }
        }
    }

    /// Whether so little has happened since the summary that what it calls pending may still be.
    pub(super) fn summary_is_current(&self) -> bool {
        self.story
            .summary
            .as_ref()
            .is_some_and(|it| it.place >= self.story.turn_start() || self.story.now - it.place < 10)
    }

    pub(super) fn summary(&mut self, topic: Topic, most: usize) {
        let Some(summary) = self.story.summary.as_ref().filter(|_| most > 0) else { return };
        let text = outline(&clean(&summary::on(topic, &summary.text)), most);
        if !text.is_empty() {
            self.page.put(Section::Summary, topic as usize, barred(text.trim_start_matches(['#', '>', ' '])));
        }
    }
}

impl Message<'_> {
    pub(super) fn asks(&self) -> bool {
        self.text.contains(['?', '？'])
    }

    pub(super) fn is_routine(&self) -> bool {
        matches!(self.occasion, Occasion::Prompt)
    }

    pub(super) fn answers_by_number(&self) -> bool {
        self.text.starts_with("1.") && self.text.contains("\n2.")
    }

    /// Whether it means little without the reply before it. In any language, a very short message does.
    pub(super) fn leans_on_reply(&self) -> bool {
        const ASSENT: &str =
            "yes|yeah|yep|ok|okay|sure|go ahead|do it|do that|option|sounds good|agreed|let's|both|fix them";
        self.is_routine()
            && !self.text.starts_with('/')
            && (self.text.len() < 16 || (self.text.len() < 80 && has_phrase(&self.text.to_lowercase(), ASSENT)))
    }
}
