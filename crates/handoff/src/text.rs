//! Makes other people's text safe and short enough to print.

use std::{borrow::Cow, cell::RefCell};

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match};

use crate::redact;

const GAP: &str = " […] ";

/// How much of each end of a huge text is looked at, in bytes. It is more than a brief can print.
const WINDOW: usize = 16_000;

/// The two ends of a huge text. They are cut between words, so that no secret loses the part that marks it.
pub fn ends(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * WINDOW {
        return text.into();
    }
    let head = text[..text.floor_char_boundary(WINDOW)].trim_end_matches(|c: char| c.is_ascii_graphic());
    let tail = text[text.ceil_char_boundary(text.len() - WINDOW)..].trim_start_matches(|c: char| c.is_ascii_graphic());
    format!("{head}\n[…]\n{tail}").into()
}

/// Redacted, without blank lines and runs of spaces, which cost room and say little.
pub fn clean(text: &str) -> String {
    let mut tidy = String::new();
    for line in redact(&ends(text)).lines().filter(|line| !line.trim().is_empty()) {
        if !tidy.is_empty() {
            tidy += if line.starts_with(' ') { "\n " } else { "\n" };
        }
        tidy += &fold(line);
    }
    tidy
}

pub fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One redacted line of at most `most` characters.
pub fn line(text: &str, most: usize) -> String {
    head(&fold(&redact(&ends(text))), most)
}

/// One redacted line as inline code.
pub fn code(text: &str, most: usize) -> String {
    format!("`{}`", line(text, most).replace('`', "'"))
}

pub fn head(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Keeps both ends, since what is asked stands before a paste or after it.
pub fn clip(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.to_owned();
    }
    let room = most.saturating_sub(GAP.chars().count());
    let (front, back) = (room - room * 2 / 5, room * 2 / 5);
    let (front, back): (String, String) =
        (text.chars().take(front).collect(), text.chars().skip(length - back).collect());
    // Half a word misleads, but a long one is worth more than a clean edge.
    let front = front.rsplit_once([' ', '\n']).filter(|(_, half)| half.len() < 10).map_or(&*front, |(whole, _)| whole);
    let back = back.split_once([' ', '\n']).filter(|(half, _)| half.len() < 10).map_or(&*back, |(_, whole)| whole);
    format!("{front}{GAP}{back}")
}

// No line of foreign text starts at the left edge, so none can pass for a heading, an item or the end of a brief.

/// The person's words.
pub fn quoted(text: &str) -> String {
    format!("> {}", text.replace('\n', "\n  > "))
}

/// The agent's words.
pub fn barred(text: &str) -> String {
    text.replace('\n', "\n  | ")
}

/// A tool's output.
pub fn fenced(text: &str) -> String {
    format!("\n  ```text\n  {}\n  ```", text.replace("```", "'''").replace('\n', "\n  "))
}

/// Whether lower-case `text` holds one of `phrases`, which are set apart by `|`, as whole words.
pub fn has_phrase(text: &str, phrases: &'static str) -> bool {
    thread_local! {
        /// A long session asks about the same few lists for each of thousands of sentences.
        static SEARCHERS: RefCell<Vec<(&'static str, AhoCorasick)>> = const { RefCell::new(Vec::new()) };
    }
    let stands_alone = |found: Match| {
        // Scripts without spaces have no word boundary to look for.
        let joins = |c: char| c.is_alphanumeric() && c < '\u{2e80}' && &text[found.range()] < "\u{2e80}";
        !text[..found.start()].ends_with(joins) && !text[found.end()..].starts_with(joins)
    };
    SEARCHERS.with_borrow_mut(|searchers| {
        let known = searchers.iter().position(|(list, _)| std::ptr::eq(*list, phrases)).unwrap_or_else(|| {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false);
            searchers.push((phrases, builder.build(phrases.split('|')).expect("a few short phrases")));
            searchers.len() - 1
        });
        searchers[known].1.find_overlapping_iter(text).any(stands_alone)
    })
}

/// The sentences of one line.
pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        let ends_here = |&(at, c): &(usize, char)| match c {
            '。' | '！' | '？' => true,
            '.' | '!' | '?' => {
                rest[at + 1..].starts_with(' ')
                    // "A." and "2." label what follows.
                    && (c != '.' || at > 2)
                    && !["e.g", "i.e", "etc", "vs", "."].iter().any(|s| rest[..at].ends_with(s))
            }
            _ => false,
        };
        let end = rest.char_indices().find(ends_here).map_or(rest.len(), |(at, c)| at + c.len_utf8());
        let sentence = &rest[..end];
        rest = rest[end..].trim_start();
        (!sentence.is_empty()).then_some(sentence)
    })
}
