//! Hides a secret where it stands without its name, if the session gives it away in another place.
//!
//! To redact a whole session would take too long. So this starts from the few scrambled words that are about to be
//! shown, and looks where else they stand: in the sessions as they were read, and in what those reads left out.

use std::{cell::LazyCell, ptr, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind, packed};
use indexmap::IndexSet;
use rewarm_session::Session;

use crate::{
    Abridged,
    logged::{LoggedText, Origin, all_texts},
    redact::{MARK, is_asked_secret, is_hash, names_a_secret, redact, scrambled_words},
    withheld::holds_secrets,
};

/// In how many texts of a session one word is judged. A secret is nearly always named where it first comes.
const MOST_LOOKS: usize = 12;

/// How many bytes before a word its name is looked for.
const NEAR: usize = 400;

/// In bytes. A longer text is about more than what was asked for.
const SHORT_ANSWER: usize = 256;

/// No text grows, since each word that goes is at least as long as its mark.
pub fn hide_repeats<'a>(
    shown: &mut [&mut String],
    sessions: impl Iterator<Item = &'a Session>,
    abridged: Option<Abridged>,
) {
    let words: IndexSet<&str> = shown.iter().flat_map(|text| scrambled_words(text)).collect();
    let mut builder = AhoCorasick::builder();
    let finder = builder.kind(Some(AhoCorasickKind::ContiguousNFA)).build(&words);
    let Some(finder) = finder.ok().filter(|_| !words.is_empty()) else { return };
    let sessions = Vec::from_iter(sessions);
    // Each row of a log may have its session's id, which a brief shows in any case.
    let sought = words.iter().copied().filter(|word| sessions.iter().all(|session| session.id != *word));
    let unread = abridged.map(|read| holding(&Vec::from_iter(sought), &finder, read)).unwrap_or_default();
    let (mut looks, mut looked_in, mut secrets) = (Vec::new(), ptr::null(), Vec::new());
    for (number, text) in all_texts(sessions.into_iter().chain(&unread)).enumerate() {
        if !ptr::eq(std::mem::replace(&mut looked_in, text.session), text.session) {
            looks = vec![(0, usize::MAX); words.len()];
        }
        // This reads the whole command, which may hold thousands of the words.
        let is_from_secret_file = LazyCell::new(|| text.call.is_some_and(holds_secrets));
        for found in finder.find_overlapping_iter(&*text.body) {
            let (word, (count, last)) = (words[found.pattern().as_usize()], &mut looks[found.pattern()]);
            if *count < MOST_LOOKS && std::mem::replace(last, number) != number {
                let is_secret = gives_away(&text, word, found.start(), || *is_from_secret_file);
                *count = if is_secret { MOST_LOOKS } else { *count + 1 };
                secrets.extend(is_secret.then(|| word.to_owned()));
            }
        }
    }
    if secrets.is_empty() {
        return;
    }
    // One may be a part of another.
    let Ok(finder) = builder.match_kind(MatchKind::LeftmostLongest).build(&secrets) else { return };
    let marks = vec![MARK; secrets.len()];
    shown.iter_mut().for_each(|text| **text = finder.replace_all(text, &marks));
}

/// What the reads left out and that holds any of the `words`, which are among those that `all` finds.
fn holding(words: &[&str], all: &AhoCorasick, read: Abridged) -> Vec<Session> {
    if words.is_empty() {
        return Vec::new();
    }
    // The search may cover a whole log. This kind is vectorised, but takes only some dozens of words.
    let quick = LazyLock::new(|| packed::Searcher::new(words));
    read(&|bytes| quick.as_ref().map_or_else(|| all.is_match(bytes), |quick| quick.find(bytes).is_some()))
}

fn gives_away(text: &LoggedText, word: &str, at: usize, is_from_secret_file: impl Fn() -> bool) -> bool {
    let body = &*text.body;
    let near = &body[body.ceil_char_boundary(at.saturating_sub(NEAR))..body.floor_char_boundary(at + word.len() + 80)];
    let is_named = || redact(near).matches(word).count() < near.matches(word).count();
    // Other commands, such as a search, often hold a telling word and print no secret.
    let is_answer =
        || (text.origin == Origin::Person || text.occasion.starts_with("echo ")) && names_a_secret(text.occasion, word);
    let is_value = || ["=", ": "].iter().any(|mark| body[..at].trim_end_matches(['"', '\'']).ends_with(mark));
    // An edit that swaps one scrambled word for another lacks the name, and is how a secret is changed.
    let is_swapped = || text.origin == Origin::Edit && body.trim_matches([' ', '"', '\'']) == word;
    let is_implied =
        || (body.len() <= SHORT_ANSWER && is_answer()) || (is_value() && is_from_secret_file()) || is_swapped();
    is_named() || is_asked_secret(text.occasion, body) || (!is_hash(word) && is_implied())
}
