//! Keeps the person's short answers together with what they answer.

use super::Writer;
use crate::{
    page::Section,
    remarks::{closing_question, numbered_points, offers, picked_option},
    story::{AGENT, Message, Step},
    text::{barred, clean, clip, fold, has_phrase, head, quoted},
};

/// How many of the last messages are looked through.
const MESSAGES: usize = 200;

impl<'a> Writer<'a> {
    /// The reply that stands right before `message`.
    fn reply_before(&self, message: &Message) -> Option<&'a Step<'a>> {
        self.story.said_before(message.place).filter(|step| step.place + 1 == message.place)
    }

    /// The proposals behind the last `count` messages like "yes" or "option 3".
    pub(super) fn proposals(&mut self, count: usize, most: usize) {
        let story = self.story;
        for message in story.messages.iter().rev().take(MESSAGES).filter(|it| it.leans_on_reply()).take(count) {
            if story.said_before(message.place).is_some_and(|step| self.step(step, most)) {
                self.message(message, most);
            }
        }
    }

    /// For the last `count` choices, only what was chosen: the option, the offer or the numbered points.
    pub(super) fn choices(&mut self, count: usize) {
        let (story, mut left) = (self.story, count);
        for message in story.messages.iter().rev().take(MESSAGES).filter(|it| it.is_routine()) {
            if left == 0 || self.page.room() < 100 {
                return;
            }
            // Most messages choose nothing, and so need no redaction here.
            let Some(step) = self.reply_before(message).filter(|step| chosen(&step.said, message).is_some()) else {
                continue;
            };
            if let Some(about) = chosen(&clean(&step.said), message) {
                self.page.put(self.section_at(step.place), step.place, format!("{AGENT}{}", barred(&about)));
                left -= 1;
            }
        }
    }

    /// Under a rule such as "no, don't set it", the offer that it answers.
    pub(super) fn rule_occasions(&mut self) {
        let story = self.story;
        let leans = |rule: &str| rule.len() < 90 && has_phrase(&rule.to_lowercase(), "it|this|that|them|yes|no");
        for (place, rule) in story.rules.keys().enumerate().rev().filter(|(_, rule)| leans(rule)).take(8) {
            let mut messages = story.messages.iter().rev().take(MESSAGES);
            let message = messages.find(|it| it.text.len() < 400 && fold(&it.text).contains(rule));
            let reply = message.and_then(|message| self.reply_before(message)).filter(|step| offers(&step.said));
            if let Some(question) = reply.and_then(|step| closing_question(&clean(&step.said))) {
                let item = format!("{}\n  | (answering: {})", quoted(rule), clip(&question, 180));
                self.page.put(Section::Rules, place, item);
            }
        }
    }
}

/// The part of `reply` that `answer` decides.
fn chosen(reply: &str, answer: &Message) -> Option<String> {
    if answer.answers_by_number() {
        return numbered_points(reply);
    } else if answer.text.len() > 400 || !reply.contains(['?', '？']) {
        return None;
    }
    let option = picked_option(reply, &answer.text).map(|option| format!("… {} …", head(&option, 200)));
    let offer = || closing_question(reply).filter(|_| answer.leans_on_reply() && offers(reply));
    option.or_else(|| Some(clip(&offer()?, 200)))
}
