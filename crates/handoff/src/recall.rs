//! Searches whole sessions for what a brief left out.

use foldhash::HashSet;
use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use rewarm_session::{Call, Session, Tool};

use crate::{
    calls::describe,
    logged::{LoggedText, Origin, all_texts},
    redact::is_asked_secret,
    repeats::hide_repeats,
    text::{Secrets, fold},
    withheld::{holds_secrets, without_secret_lines},
};

/// The longest passage, in bytes, and how much of it comes before the first word found.
const PASSAGE: usize = 700;
const LEAD: usize = 200;
const MOST_WORDS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub session: String,
    pub at: Timestamp,
    /// Such as "you", "agent" or "output (Ran `go test`)".
    pub source: String,
    pub text: String,
}

/// The name of a kind of text, and its weight: what was said outranks what was merely printed.
fn name_and_weight(origin: Origin) -> (&'static str, f64) {
    match origin {
        Origin::Person => ("you", 1.4),
        Origin::Agent => ("agent", 1.25),
        Origin::Summary => ("summary", 1.1),
        Origin::Edit => ("edit", 1.1),
        Origin::Subagent => ("subagent", 1.0),
        Origin::Output => ("output", 1.0),
        Origin::Harness => ("harness", 0.9),
        Origin::Command => ("command", 0.9),
    }
}

/// The `most` passages that best match `words`, best first, each redacted and at most 700 bytes long.
/// Case is ignored, rare words count for more, and so do words that stand close together.
pub fn recall(sessions: &[Session], words: &[String], most: usize) -> Vec<Passage> {
    let words = words.iter().flat_map(|words| words.split_whitespace()).take(MOST_WORDS);
    let pattern = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok();
    let words: Vec<Regex> = words.filter_map(pattern).collect();
    let (mut hits, mut searched) = (Vec::new(), 0.0);
    for text in all_texts(sessions.iter()).filter(|text| !text.call.is_some_and(is_recall)) {
        searched += 1.0;
        let found = find(&words, &text.body);
        hits.extend((!found.is_empty()).then_some((found, text)));
    }
    let holding = |word| hits.iter().filter(|(found, _)| found.iter().any(|(_, it)| *it == word)).count().max(1);
    let rarity: Vec<f64> = (0..words.len()).map(|word| 1.0 + (searched / holding(word) as f64).ln_1p()).collect();
    let worth = |found, text: &LoggedText| densest(found, &rarity).0 * name_and_weight(text.origin).1;
    let mut ranked: Vec<_> = hits.iter().rev().map(|(found, text)| (worth(found, text), text)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = HashSet::default();
    let passages = ranked.into_iter().filter_map(|(_, text)| passage(text, &words, &rarity));
    let mut passages: Vec<Passage> = passages.filter(|it| seen.insert(fold(&it.text))).take(most).collect();
    let mut shown = Vec::from_iter(passages.iter_mut().flat_map(|it| [&mut it.text, &mut it.source]));
    hide_repeats(&mut shown, sessions.iter(), None);
    passages.retain(|passage| !find(&words, &passage.text).is_empty());
    passages
}

/// `None` if the words stand only in what is secret. They are looked for again after redaction, so that a search cannot
/// spell out a secret.
fn passage(text: &LoggedText, words: &[Regex], rarity: &[f64]) -> Option<Passage> {
    let call = text.call.filter(|_| text.origin != Origin::Person);
    if call.is_some_and(holds_secrets) || is_asked_secret(text.occasion, &text.body) {
        return None;
    }
    let body = call.map_or((*text.body).into(), |call| without_secret_lines(call, &text.body));
    let start = densest(&find(words, &body), rarity).1;
    let near = Secrets::Redact.clean_around(&body, start..start + PASSAGE);
    // Where the text was cut, a secret at the start may have lost its name.
    let near = &near[near.floor_char_boundary(if start > Secrets::BEFORE { Secrets::BEFORE / 4 } else { 0 })..];
    let (score, start) = densest(&find(words, near), rarity);
    let done = call.map(|call| format!(" ({})", describe(call, "", 60, Secrets::Redact))).unwrap_or_default();
    let source = Secrets::Redact.line(&format!("{}{done}", name_and_weight(text.origin).0), 200);
    (score > 0.0).then(|| Passage { session: text.session.id.clone(), at: text.at, source, text: excerpt(near, start) })
}

/// An earlier search holds the words, and is no answer to this one.
fn is_recall(call: &Call) -> bool {
    matches!(&call.tool, Tool::Shell { command, .. } if command.contains("rewarm") && command.contains(" recall "))
}

/// Where each word stands in a text, and which word it is, in order.
fn find(words: &[Regex], text: &str) -> Vec<(usize, usize)> {
    const PER_WORD: usize = 200;
    let each = words.iter().enumerate();
    let mut found: Vec<_> =
        each.flat_map(|(word, it)| it.find_iter(text).take(PER_WORD).map(move |found| (found.start(), word))).collect();
    found.sort_unstable();
    found
}

/// The score and the start of the stretch, one passage long, that holds the most telling words.
fn densest(found: &[(usize, usize)], rarity: &[f64]) -> (f64, usize) {
    let mut best = (0.0, 0);
    for (index, (start, _)) in found.iter().enumerate() {
        let near = found[index..].iter().take_while(|(at, _)| at - start < PASSAGE - LEAD - 50);
        let present = near.fold(0_u32, |present, (_, word)| present | 1 << word);
        let score = rarity.iter().enumerate().filter(|(word, _)| present & 1 << word != 0).map(|(_, it)| it).sum();
        if score > best.0 {
            best = (score, *start);
        }
    }
    best
}

fn excerpt(text: &str, found: usize) -> String {
    let from = text.ceil_char_boundary(found.saturating_sub(LEAD));
    let start = if from == 0 { 0 } else { text[from..found].find('\n').map_or(from, |at| from + at + 1) };
    let end = text.floor_char_boundary(start + PASSAGE - 2 * '…'.len_utf8());
    let mark = |cut| if cut { "…" } else { "" };
    [mark(start > 0), text[start..end].trim(), mark(end < text.len())].concat()
}
