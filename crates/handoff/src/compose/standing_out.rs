//! Which of the person's messages outlive the others when not all fit. Nothing here depends on their language.

use super::Writer;
use crate::{
    routine::formulaic,
    story::{Message, Story},
};

/// In characters. A longer message is a task or a paste, and a longer reply is more than an acknowledgement.
const REMARK: usize = 240;

/// In the order of keeping.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// An answer, a refusal, or words added in mid-turn.
    Decision,
    /// It was only acknowledged, or is one of a few that are unlike the rest: a rule, perhaps, in unknown words.
    StandsOut,
    Ordinary,
    Formulaic,
}

/// The rank of each of the story's messages.
pub(super) fn ranks(story: &Story) -> Vec<Rank> {
    let formulaic = formulaic(story.messages.iter().map(|message| &*message.text));
    let few_differ = formulaic.iter().filter(|it| !**it).count() * 4 <= formulaic.len();
    let rank = |(at, message): (usize, &Message)| {
        let remarks = message.text.chars().nth(REMARK).is_none()
            && !message.asks()
            && !message.leans_on_reply()
            && !message.text.starts_with(['/', '!']);
        match () {
            () if !message.is_routine() => Rank::Decision,
            () if formulaic[at] => Rank::Formulaic,
            () if remarks && (few_differ || is_only_acknowledged(story, at)) => Rank::StandsOut,
            () => Rank::Ordinary,
        }
    };
    story.messages.iter().enumerate().map(rank).collect()
}

/// What needs no work and no answer was said for later.
fn is_only_acknowledged(story: &Story, at: usize) -> bool {
    let place = story.messages[at].place;
    let reply = story.steps.get(story.steps.partition_point(|step| step.place < place));
    story.messages.get(at + 1).is_some_and(|next| next.place == place + 2)
        && reply.is_some_and(|step| step.actions.is_empty() && step.said.chars().nth(REMARK).is_none())
}

impl<'a> Writer<'a> {
    /// The messages of at least the rank `least`, the best and then the newest first.
    pub(super) fn ranked(&self, least: Rank) -> Vec<(Rank, &'a Message<'a>)> {
        let all = self.ranks.iter().copied().zip(&self.story.messages).rev();
        let mut chosen: Vec<_> =
            all.filter(|(rank, message)| *rank <= least && !self.has_own_section(message)).collect();
        chosen.sort_by_key(|(rank, _)| *rank);
        chosen
    }

    /// Spends up to `most` characters on the messages that stand out and hold no known rule, oldest first.
    pub(super) fn unworded_rules(&mut self, most: usize) {
        let floor = self.page.room().saturating_sub(most);
        for (rank, message) in self.ranked(Rank::StandsOut).into_iter().rev() {
            if rank == Rank::StandsOut && !message.holds_rule && self.page.room() > floor + message.text.chars().count()
            {
                self.message(message, REMARK);
            }
        }
    }
}
