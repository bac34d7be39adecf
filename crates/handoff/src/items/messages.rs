//! Ranks the person's messages, for when not all of them fit.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{
    layout::Kind,
    rules::{Sound, sound},
    text::{first, last},
    timeline::Timeline,
};

/// How many characters at each end of a message are looked at. The middle of a longer one is mostly a paste.
const ENDS: usize = 400;

/// The last few messages come before any rule.
const RECENT: usize = 6;

/// The start of a word, so that "pushing" meets "push".
type Stem = [char; 4];

struct Message {
    step: usize,
    sound: Sound,
    stems: Vec<Stem>,
}

pub struct Messages {
    all: Vec<Message>,
    /// For each stem, the messages that hold it, oldest first.
    holders: HashMap<Stem, Vec<usize>>,
    /// The step of the first prompt, or of the real request if that follows a greeting or a bare command.
    pub first: Option<usize>,
}

impl Messages {
    pub fn of(timeline: &Timeline) -> Messages {
        let (mut all, mut holders) = (Vec::new(), HashMap::<Stem, Vec<usize>>::default());
        let theirs =
            || timeline.steps.iter().enumerate().filter(|(_, step)| step.kind.is_persons() && step.kind != Kind::Added);
        for (step, text) in theirs().map(|(at, step)| (at, &*step.text)) {
            let ends = if text.len() > 2 * ENDS {
                [first(text, ENDS), last(text, ENDS)].join("\n").to_lowercase()
            } else {
                text.to_lowercase()
            };
            let mut stems = Vec::new();
            for stem in stems_of(&ends) {
                let holding = holders.entry(stem).or_default();
                if holding.last() != Some(&all.len()) {
                    holding.push(all.len());
                    stems.push(stem);
                }
            }
            all.push(Message { step, sound: sound(&ends), stems });
        }
        let says_enough = |text: &str| text.len() >= 12 && (!text.starts_with('/') || text.contains(' '));
        let first = theirs().take(3).find(|(_, step)| says_enough(&step.text)).or(theirs().next()).map(|(at, _)| at);
        Messages { all, holders, first }
    }

    fn is_common(&self, stem: &Stem) -> bool {
        self.holders[stem].len() > 8.max(self.all.len() / 10)
    }

    /// Whether it is made of the session's stock phrases, like "Convert report 7, and don't rename it".
    fn is_stock(&self, message: &Message) -> bool {
        message.stems.len() >= 3
            && message.stems.iter().filter(|it| self.is_common(it)).count() * 4 >= message.stems.len() * 3
    }

    /// The later messages that come back to the words of a rule, and so may lift or change it.
    fn sequels(&self, rule: usize) -> Vec<usize> {
        let stems = self.all[rule].stems.iter().filter(|stem| self.all[rule].sound.rule && !self.is_common(stem));
        let mut shared: HashMap<usize, usize> = HashMap::default();
        for later in stems.clone().flat_map(|stem| &self.holders[stem]).filter(|later| **later > rule) {
            *shared.entry(*later).or_default() += 1;
        }
        let own = stems.count();
        let lifts = |at: usize| self.all[at].sound.lift;
        let is_near = |(at, shared): &(usize, usize)| {
            shared * if lifts(*at) { 6 } else { 2 } >= own.min(self.all[*at].stems.len()).max(3)
        };
        let mut near: Vec<_> = shared.into_iter().filter(is_near).collect();
        near.sort_by_key(|(at, shared)| Reverse((lifts(*at), *shared, *at)));
        near.into_iter().take(3).map(|(at, _)| at).collect()
    }

    /// Each message's step, most needed first, with the steps that must be shown if it is. Some come twice.
    pub fn ranked(&self, recent: bool) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let (stock, own): (Vec<usize>, Vec<usize>) =
            (0..self.all.len()).rev().partition(|at| self.is_stock(&self.all[*at]));
        let rules: Vec<usize> =
            own.iter().copied().filter(|at| self.all[*at].sound.rule || self.all[*at].sound.lift).collect();
        // The first rules were meant for the whole work, and the last are the freshest.
        let count = rules.len();
        let from_both_ends = (0..count).map(move |at| rules[if at % 2 == 0 { at / 2 } else { count - 1 - at / 2 }]);
        let first = self.all.iter().position(|message| Some(message.step) == self.first);
        let latest = (0..self.all.len()).rev().take(if recent { RECENT } else { 0 });
        let order = latest.chain(first).chain(from_both_ends).chain(own).chain(stock);
        order.map(|at| (self.all[at].step, self.sequels(at).into_iter().map(|at| self.all[at].step).collect()))
    }

    /// The steps of the messages that sound like a rule which nothing lifted, newest first.
    pub fn standing(&self) -> impl Iterator<Item = usize> {
        let is_lifted = |at| self.sequels(at).into_iter().any(|later| self.all[later].sound.lift);
        let rules = (0..self.all.len()).rev().filter(|at| self.all[*at].sound.rule && !self.is_stock(&self.all[*at]));
        rules.take(200).filter(move |at| !is_lifted(*at)).map(|at| self.all[at].step)
    }
}

fn stems_of(text: &str) -> impl Iterator<Item = Stem> {
    const FILLER: [&str; 14] = [
        "that", "this", "with", "from", "have", "what", "when", "will", "then", "also", "please", "should", "never",
        "always",
    ];
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 3);
    let stem = |word: &str| {
        let mut letters = word.chars();
        std::array::from_fn(|_| letters.next().unwrap_or(' '))
    };
    words.filter(|word| !FILLER.contains(word)).map(stem)
}
