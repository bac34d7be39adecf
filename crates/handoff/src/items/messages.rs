//! Ranks the person's messages, for when not all of them fit.

use std::{borrow::Cow, cell::OnceCell, cmp::Reverse, ops::Range};

use foldhash::HashMap;

use crate::{
    layout::{Kind, Step},
    rules::{Sound, sound},
    text::{first, last},
};

/// How many characters at each end of a message are looked at. The middle of a longer one is mostly a paste.
const ENDS: usize = 400;

/// In bytes. A message up to this long is about one thing.
const SHORT: usize = 300;

const FILLER: [&str; 20] = [
    "the", "and", "you", "can", "for", "not", "don", "are", "now", "use", "that", "this", "with", "from", "have",
    "then", "please", "should", "never", "always",
];

struct Message<'a> {
    step: usize,
    ends: Cow<'a, str>,
    sound: OnceCell<Sound>,
    /// Its part of [`Messages::words`].
    words: Range<usize>,
}

impl Message<'_> {
    fn sound(&self) -> Sound {
        *self.sound.get_or_init(|| sound(&self.ends.to_lowercase()))
    }
}

#[derive(Default)]
pub struct Messages<'a> {
    all: Vec<Message<'a>>,
    /// The numbers of each message's words in turn. Only a word's start counts, so that "pushing" meets "push".
    words: Vec<u32>,
    /// For each word, the messages that hold it, oldest first.
    holders: Vec<Vec<u32>>,
    /// The step of the first prompt, or of the real request if that follows a greeting or a bare command.
    pub first: Option<usize>,
}

impl<'a> Messages<'a> {
    pub fn of(steps: &[Step<'a>]) -> Messages<'a> {
        let (mut all, mut words) = (Vec::new(), Vec::new());
        let (mut holders, mut numbers) = (Vec::<Vec<u32>>::new(), HashMap::default());
        numbers.extend(FILLER.map(|word| (stem(word, 4), None)));
        for (at, step) in steps.iter().enumerate().filter(|(_, it)| it.kind.is_persons() && it.kind != Kind::Added) {
            let ends = match step.text.split_at(first(&step.text, ENDS).len()) {
                (_, "") => step.text.clone(),
                (start, rest) => [start, last(rest, ENDS)].concat().into(),
            };
            let from = words.len();
            for_each_stem(&ends, |stem| {
                let number = *numbers.entry(stem).or_insert_with(|| {
                    holders.push(Vec::new());
                    Some(holders.len() - 1)
                });
                if let Some(number) = number.filter(|it| holders[*it].last() != Some(&(all.len() as u32))) {
                    holders[number].push(all.len() as u32);
                    words.push(number as u32);
                }
            });
            all.push(Message { step: at, ends, sound: OnceCell::new(), words: from..words.len() });
        }
        let says_enough = |text: &str| text.len() >= 12 && (!text.starts_with('/') || text.contains(' '));
        let first = all.iter().take(3).find(|it| says_enough(&steps[it.step].text)).or(all.first()).map(|it| it.step);
        Messages { all, words, holders, first }
    }

    fn rare_words(&self, at: usize) -> impl Iterator<Item = &Vec<u32>> {
        let holders = self.words[self.all[at].words.clone()].iter().map(|word| &self.holders[*word as usize]);
        holders.filter(|holders| holders.len() <= 8.max(self.all.len() / 10))
    }

    /// Whether a message is made of the session's stock phrases, like "Convert report 7, and don't rename it".
    fn is_stock(&self, at: usize) -> bool {
        self.all[at].words.len() >= 3.max(self.rare_words(at).count() * 4)
    }

    /// The later messages that come back to the words of a rule, and so may lift or change it.
    fn sequels(&self, rule: usize) -> Vec<usize> {
        let mut shared: HashMap<usize, usize> = HashMap::default();
        let holders = self.rare_words(rule).filter(|_| self.all[rule].sound().rule).flatten();
        for later in holders.map(|at| *at as usize).filter(|at| *at > rule) {
            *shared.entry(later).or_default() += 1;
        }
        // A third of the later message's words must be the rule's, or fewer if the later one sounds like leave. A
        // short one may give its reasons too, so for it half of the rule's words are enough.
        let own = self.rare_words(rule).count();
        let needed = |it: &Message| match it.words.len() {
            words if it.sound().lift => own.min(words).div_ceil(6),
            words if it.ends.len() <= SHORT => 2.max(words / 3).min(own.div_ceil(2)),
            words => 2.max(words / 3),
        };
        let mut near: Vec<_> = shared.into_iter().filter(|(at, shared)| *shared >= needed(&self.all[*at])).collect();
        near.sort_by_key(|(at, shared)| Reverse((self.all[*at].sound().lift, *shared, *at)));
        near.into_iter().take(3).map(|(at, _)| at).collect()
    }

    /// Each message's step, most needed first, after the steps that must be shown if it is. Some come twice.
    pub fn ranked(&self, recent: usize) -> impl Iterator<Item = Vec<usize>> {
        let newest = (0..self.all.len()).rev();
        let own = newest.clone().filter(|at| !self.is_stock(*at));
        let rules: Vec<usize> = own.clone().filter(|at| self.all[*at].sound().rule).collect();
        // "Forget what I said" shares no word with its rule, so what sounds like leave goes before all rules.
        let lifts = own.clone().filter(|at| self.all[*at].sound().lift).take(8);
        // The first rules were meant for the whole work, and the last are the freshest.
        let from_both_ends =
            (0..rules.len()).map(move |at| rules[if at % 2 == 0 { at / 2 } else { rules.len() - 1 - at / 2 }]);
        let first = self.all.iter().position(|message| Some(message.step) == self.first);
        let order =
            newest.clone().take(recent).chain(first).chain(lifts).chain(from_both_ends).chain(own).chain(newest);
        order.map(|at| self.sequels(at).into_iter().chain([at]).map(|at| self.all[at].step).collect())
    }

    /// The steps of the messages that sound like a lasting rule which nothing lifted, oldest first.
    pub fn standing(&self) -> Vec<usize> {
        let is_lifted = |at| self.sequels(at).into_iter().any(|later| self.all[later].sound().lift);
        let own = (0..self.all.len()).filter(|at| !self.is_stock(*at));
        let retracted = own.clone().rfind(|at| self.all[*at].sound().retraction).unwrap_or(0);
        let rules = own.filter(|at| *at >= retracted && self.all[*at].sound().lasting);
        rules.take(100).filter(|at| !is_lifted(*at)).map(|at| self.all[at].step).collect()
    }
}

/// The first four letters of each word, in lower case, as one number. Where a script has no spaces, each pair
/// of characters stands for a word.
fn for_each_stem(text: &str, mut visit: impl FnMut(u128)) {
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2) {
        match word.starts_with(|c| c >= '\u{2e80}') {
            true => word.char_indices().for_each(|(at, _)| visit(stem(&word[at..], 2))),
            false => visit(stem(word, 4)),
        }
    }
}

fn stem(word: &str, letters: usize) -> u128 {
    let lower = |it: char| if it.is_ascii() { it.to_ascii_lowercase() } else { it.to_lowercase().next().unwrap_or(it) };
    word.chars().take(letters).fold(0, |stem, letter| stem << 32 | u128::from(lower(letter)))
}
