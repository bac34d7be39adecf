//! Takes secrets and control characters out of text.
//!
//! One pass finds the cues, and each cue looks a bounded way around itself. No pattern is compiled.

mod below;
mod commands;
mod cues;
mod generated;
mod named;
mod printable;
mod shapes;
mod value;

use std::ops::Range;

pub use self::printable::printable;
use self::{
    cues::Cue,
    value::{Look, is_dotted, look},
};

pub const MARK: &str = "[redacted]";

/// How far a cue looks along its line, in bytes.
const REACH: usize = 256;

/// Replaces the value of each secret, and cleans the text as [`printable`] does. Names, hashes and identifiers stay.
pub fn redact(text: &str) -> String {
    // Control characters go first, since one inside a secret would hide it.
    let mut text = printable(text).into_owned();
    // Taking out a secret can bring another within a cue's reach. The limit keeps the time linear.
    for _ in 0..4 {
        let Some(hidden) = hide(&text) else { break };
        text = hidden;
    }
    text
}

/// Whether `answer` is nothing but a secret, which the last sentence of `question`, or its last command, names.
pub fn is_asked_secret(question: &str, answer: &str) -> bool {
    let answer = answer.trim().trim_matches(['"', '\'', '`']);
    let is_word = (8..=16 * REACH).contains(&answer.len()) && answer.bytes().all(|byte| byte.is_ascii_graphic());
    let last_sentence = || {
        let line = before(question.trim_end(), question.trim_end().len());
        [". ", "; ", "&&"].iter().fold(line, |rest, end| rest.rsplit(end).next().unwrap_or(rest))
    };
    is_word && !answer.starts_with(['/', '~']) && names_a_secret(last_sentence(), answer)
}

/// Whether the last line of `question` has a name that would make a secret of `value`.
pub fn names_a_secret(question: &str, value: &str) -> bool {
    let line = before(question.trim_end(), question.trim_end().len());
    let gives_away = |(at, cue)| matches!(cue, Cue::Word(rank) if named::asks_for(line, at, rank, value));
    cues::all(line).into_iter().any(gives_away)
}

pub fn is_hash(word: &str) -> bool {
    look(word, true) == Look::Hash
}

/// The words that could be a secret by their look alone, and that are no shorter than [`MARK`].
pub fn scrambled_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_graphic() || "\"'`\\=,;:()<>[]{}|".contains(c));
    let is_long = |word: &&str| word.len() >= MARK.len() && word.bytes().any(|byte| byte.is_ascii_digit());
    let words = words.filter(is_long).flat_map(|word| word.split(['/', '@', '&', '?']).chain([word]));
    let words = words.map(|word| word.trim_matches(['.', '*'])).filter(is_long);
    // A package with its version, such as `react@18.3.1`, has the digits and the symbol of a password.
    let has_version = |word: &str| word.rsplit_once('@').is_some_and(|(_, end)| is_dotted(end));
    words.filter(move |word| look(word, true) >= Look::Strong && !has_version(word))
}

/// `None` if there is nothing to hide.
fn hide(text: &str) -> Option<String> {
    let (mut secrets, mut covered): (Vec<_>, _) = (shapes::key_lines(text).collect(), 0..0);
    for (at, cue) in cues::all(text) {
        if covered.contains(&at.start) {
            continue;
        }
        let known = secrets.len();
        match cue {
            Cue::Word(rank) => secrets.extend(named::secrets(text, at, rank)),
            Cue::Token(shape) => secrets.extend(shape.token(text, at)),
            Cue::KeyBlock => secrets.extend(shapes::key_block(text, at.end)),
            Cue::Program(option) => secrets.extend(commands::argument(text, at, option)),
            Cue::Call => secrets.extend(commands::last_string(text, at.end)),
            Cue::Pipe => secrets.extend(commands::piped(text, at)),
        }
        covered = secrets.get(known).cloned().unwrap_or(covered);
    }
    secrets.extend(text.match_indices('@').filter_map(|(at, _)| commands::before_host(text, at)));
    secrets.retain(|secret| text[secret.clone()] != *MARK);
    secrets.sort_by_key(|secret| secret.start);
    let (mut hidden, mut copied) = (String::new(), 0);
    for Range { start, end } in secrets {
        if start > copied || hidden.is_empty() {
            hidden.extend([&text[copied..start], MARK]);
        }
        copied = copied.max(end);
    }
    (copied > 0).then(|| hidden + &text[copied..])
}

/// The line up to `at`, as far as it is in reach.
fn before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    &near[near.rfind('\n').map_or(0, |end| end + 1)..]
}

/// The line from `at`, as far as it is in reach.
fn after(text: &str, at: usize) -> &str {
    let near = &text[at..text.floor_char_boundary(at + REACH)];
    &near[..near.find('\n').unwrap_or(near.len())]
}

/// The length in bytes of the start of `text` whose characters all fit.
fn run(text: &str, fits: impl Fn(char) -> bool) -> usize {
    text.find(|c| !fits(c)).unwrap_or(text.len())
}

/// Where `part`, a slice of `text`, lies in it.
fn place(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
