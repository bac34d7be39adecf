//! Makes other people's text safe and short enough to print.

use std::{fmt, ops::Deref, ops::Range};

use crate::redact::{printable, redact};

/// On a line of its own, this stands for what was cut from the middle of a text.
pub const CUT: &str = "[…]";

/// Text that has been through [`redact`], and so may be stored or given to another session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted(pub(crate) String);

impl Redacted {
    pub fn new(text: &str) -> Redacted {
        Redacted(redact(text))
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whether secrets are taken out of a text. Control characters always are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Redact,
    Keep,
}

impl Secrets {
    /// How many bytes before a secret its name may stand.
    pub const BEFORE: usize = 4_000;

    pub fn clean(self, text: &str) -> String {
        match self {
            Secrets::Redact => redact(text),
            Secrets::Keep => printable(text).into_owned(),
        }
    }

    pub fn clean_around(self, text: &str, part: Range<usize>) -> String {
        self.clean(Secrets::surroundings(text, part))
    }

    /// A part of a long text, with enough around it to show what in it is a secret.
    pub fn surroundings(text: &str, part: Range<usize>) -> &str {
        let start = text.ceil_char_boundary(part.start.saturating_sub(Secrets::BEFORE));
        let end = text.floor_char_boundary(part.end + Secrets::BEFORE / 4);
        // Half a token is no longer recognised, so the edges fall between words.
        let in_word = |c: char| c.is_ascii_alphanumeric() || "_-+/=.".contains(c);
        let window = if start > 0 { text[start..end].trim_start_matches(in_word) } else { &text[..end] };
        if end < text.len() { window.trim_end_matches(in_word) } else { window }
    }

    /// The cleaned text, or its two ends if it has more than `most` characters: what is asked stands before a paste or
    /// after it, and what a command found stands at its end.
    pub fn excerpt(self, text: &str, most: usize) -> String {
        let half = most.saturating_sub(CUT.len()) / 2;
        let clean = |part| self.clean_around(text, part);
        let ends = if text.len() / 4 > most.saturating_add(Secrets::BEFORE) {
            vec![clean(0..first(text, half).len()), clean(text.len() - last(text, half).len()..text.len())]
        } else {
            vec![self.clean(text)]
        };
        // A text that fits is not cut because the mark of a short secret has made it longer.
        if ends.len() == 1 && [text, &ends[0]].iter().any(|it| it.chars().nth(most).is_none()) {
            return ends.concat();
        }
        let (front, back) = (first(&ends[0], half), last(&ends[ends.len() - 1], half));
        // A cut falls between lines, or else between words, where that costs little.
        let end = ['\n', ' '].iter().find_map(|gap| front.rfind(*gap).filter(|at| *at > front.len() * 2 / 3));
        let start = ['\n', ' '].iter().find_map(|gap| back.find(*gap).filter(|at| *at < back.len() / 3));
        format!("{}\n{CUT}\n{}", &front[..end.unwrap_or(front.len())], &back[start.map_or(0, |at| at + 1)..])
    }

    /// The cleaned start of a text, as one line of at most `most` characters.
    pub fn line(self, text: &str, most: usize) -> String {
        let whole = fold(&self.clean_around(text, 0..first(text, most).len()));
        match whole.chars().nth(most) {
            Some(_) => format!("{}…", first(&whole, most.saturating_sub(1))),
            None => whole,
        }
    }
}

pub fn first(text: &str, characters: usize) -> &str {
    if text.len() <= characters {
        return text;
    }
    &text[..text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at)]
}

pub fn last(text: &str, characters: usize) -> &str {
    &text[text.char_indices().rev().nth(characters).map_or(0, |(at, c)| at + c.len_utf8())..]
}

pub fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A line of a file as a tool showed it, parted into the number that the tool put before it and the line itself.
pub fn numbered(line: &str) -> Option<(usize, &str)> {
    let (digits, rest) = line.trim_start().split_at(line.trim_start().find(|c: char| !c.is_ascii_digit())?);
    let rest = ["→", "\t", ": ", "| ", ":", "|"].iter().find_map(|mark| rest.strip_prefix(mark))?;
    Some((digits.parse().ok()?, rest))
}
