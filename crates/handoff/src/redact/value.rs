//! Reads a value, and says what it looks like.

use std::ops::Range;

use super::{
    after,
    cues::{has_term, listed},
    run,
};

/// From the least to the most like a secret.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Look {
    /// Code, a path, a keyword or a placeholder.
    Harmless,
    Words,
    Number,
    /// Letters with digits or symbols, as people make passwords up.
    Weak,
    /// Unlike any name, but short.
    Strong,
    /// Long and hexadecimal.
    Hash,
    Random,
}

pub struct Value<'a> {
    pub text: &'a str,
    /// Where `text` starts, after any quote.
    pub start: usize,
    /// Where what follows the value and its closing quote starts.
    pub next: usize,
    pub quoted: bool,
}

/// Scripts that put no space around a value count as punctuation.
pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{e00}' || ('\u{1e00}'..'\u{2000}').contains(&c)
}

fn is_bare(c: char) -> bool {
    is_letter(c) || c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '`' | '\\')
}

impl<'a> Value<'a> {
    /// The string whose opening quote, which may be escaped, stands at `at`.
    pub fn quoted(text: &'a str, at: usize) -> Option<Self> {
        let escapes = text[at..].bytes().take(7).take_while(|byte| *byte == b'\\').count();
        let open = text[at + escapes..].chars().next()?;
        let close = match open {
            '"' | '\'' | '`' => open,
            _ => [('“', '”'), ('‘', '’'), ('«', '»'), ('「', '」'), ('„', '“')].iter().find(|it| it.0 == open)?.1,
        };
        let start = at + escapes + open.len_utf8();
        let line = after(text, start);
        let is_end = |end: &usize| line[..*end].bytes().rev().take_while(|byte| *byte == b'\\').count() == escapes;
        let end = line.match_indices(close).map(|it| it.0).find(is_end)?;
        let (inside, next) = (&line[..end - escapes], start + end + close.len_utf8());
        // Otherwise the first quote closes a string, and code stands between it and the next.
        let opens =
            !inside.starts_with([' ', ',', ')', ';', ':', ']', '}']) && !inside.ends_with(['+', '(', ' ', open]);
        let opens = (opens && !inside.is_empty()) || (!inside.contains([' ', open]) && is_random(inside));
        (opens && !text[next..].starts_with(is_letter)).then_some(Value { text: inside, start, next, quoted: true })
    }

    /// What stands at `at`, up to a space, the next field or the punctuation that closes it.
    pub fn bare(text: &'a str, at: usize) -> Self {
        let line = after(text, at);
        let word = &line[..run(line, is_bare)];
        let starts_field = |rest: &str| match run(rest, |c| is_letter(c) || c == '_' || c == ' ') {
            0 => false,
            name => rest[name..].starts_with('=') || rest[..name].contains('_'),
        };
        let ends = |(at, mark): &(usize, &str)| match *mark {
            "<" | "]" => word[at + 1..].starts_with(['/', ']']),
            _ => starts_field(&line[at + 1..]),
        };
        let word = &word[..word.match_indices(['&', ';', ',', '<', ']']).find(ends).map_or(word.len(), |it| it.0)];
        let word = word.trim_end_matches([',', ';', '.', ':', ')', ']', '}', '|', '?', '>']).trim_end_matches("**");
        Value { text: word, start: at, next: at + word.len(), quoted: false }
    }

    pub fn at(text: &'a str, at: usize) -> Self {
        Self::quoted(text, at).unwrap_or_else(|| Self::bare(text, at))
    }

    /// All of the value, even if it runs out of reach.
    pub fn place(&self, text: &str) -> Range<usize> {
        let (end, cut) = (self.start + self.text.len(), !self.quoted && self.text.len() > super::REACH - 8);
        self.start..end + if cut { run(&text[end..], is_bare) } else { 0 }
    }
}

pub fn look(text: &str, quoted: bool) -> Look {
    let is_hex = |text: &str| text.trim_start_matches("0x").bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    let is_mixed = |it: &str| it.len() >= 5 && it.contains(char::is_numeric) && it.contains(char::is_alphabetic);
    let has_digit = text.contains(char::is_numeric);
    let is_typed_number =
        matches!(text.trim_start_matches(char::is_numeric), "u8" | "u16" | "u32" | "u64" | "i32" | "i64");
    let has_symbol = text.strip_suffix('!').is_some_and(|it| it.ends_with(char::is_numeric))
        || text.trim_matches(['!', '*', '&', '#']).contains(|c| "!@#$^&*".contains(c) || (c == '%' && has_digit));
    let has_symbol = has_symbol && text.matches(char::is_alphabetic).count() > 2;
    let longest = text.split(['-', '_', '.', ':']).max_by_key(|chunk| chunk.len()).unwrap_or_default();
    match () {
        () if text.len() < 3 || (!quoted && is_code(text)) || listed("plain", text) => Look::Harmless,
        () if is_stand_in(text) || is_path(text) || (has_digit && text.len() < 32 && has_term(text)) => Look::Harmless,
        () if text.bytes().all(|byte| byte.is_ascii_digit()) => Look::Number,
        () if is_typed_number || text.parse::<jiff::Timestamp>().is_ok() => Look::Harmless,
        () if text.contains(":\"") || is_dotted(text) => Look::Harmless,
        () if text.contains(' ') => Look::Words,
        () if text.len() >= 16 && is_hex(text) => Look::Hash,
        () if is_random(text) && is_hex(longest) => Look::Weak,
        () if is_random(text) && text.len() >= 12 && longest.len() >= 8 => Look::Random,
        () if text.len() >= 8
            && has_digit
            && longest.len() > 4
            && !text.contains('/')
            && (has_symbol || is_random(text)) =>
        {
            Look::Strong
        }
        () if has_symbol || is_random(text) || text.split(|c| !is_letter(c)).any(is_mixed) => Look::Weak,
        () => Look::Words,
    }
}

/// A variable, a placeholder or a pattern, which tells the reader something and gives nothing away.
pub fn is_stand_in(text: &str) -> bool {
    const PARTS: [&str; 13] =
        ["${", "$(", "{{", "#{", "...", "…", "***", "xxx", "XXX", "(?:", "a-z", "0-9]", "[redacted"];
    let is_name = |name: &str| name.chars().all(|c| is_letter(c) || " _:.-/|%>[]{}".contains(c)) && !is_random(name);
    let has_inner_digit = text.as_bytes().windows(2).any(|it| it[0].is_ascii_digit() && it[1].is_ascii_lowercase());
    (text.strip_prefix(['$', '%', ':', '@', '<', '{', '[']).is_some_and(is_name) && !has_inner_digit)
        || (PARTS.iter().any(|it| text.contains(it))
            && !text.split(|c| !is_letter(c)).any(|it| it.len() > 19)
            && !is_generated(text))
        || ["your", "YOUR", "--"].iter().any(|it| text.starts_with(it))
        || !text.contains(char::is_alphanumeric)
}

pub fn is_path(text: &str) -> bool {
    let is_word = |part: &&str| part.len() > 2 && part.chars().all(|c| matches!(c, 'a'..='z' | '_' | '-' | '.'));
    let words = text.split(['/', '\\']).filter(is_word).count() + usize::from(text.starts_with(['/', '~', '.']));
    let ending = text.split([':', '#']).next().and_then(|it| it.rsplit_once('.')).map_or("", |it| it.1);
    let is_file = (2..=4).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
    text.contains("://") || words >= 2 || (is_file && !text.contains(['!', '$', ' ']))
}

/// A version, or a qualified name.
pub fn is_dotted(text: &str) -> bool {
    let is_plain = |part: &str| part.parse::<u16>().is_ok() || part.bytes().all(|byte| byte.is_ascii_lowercase());
    text.rsplit_once('.').is_some_and(|(head, _)| head.contains('.') && head.split('.').all(is_plain))
}

/// A name followed by a call, an index, a field or a type's parameters.
fn is_code(text: &str) -> bool {
    let text = text.trim_start_matches(['&', '*', '!', '(', '$', '@']);
    let (name, rest) = text.split_at(run(text, |c| is_letter(c) || c == '_'));
    let goes_on = ["(", "[", "<", "{", "::", "->", "?.", "!.", "!(", "**"].iter().any(|it| rest.starts_with(it));
    let is_field = rest.starts_with('.') && !rest.split(|c| !is_letter(c)).any(is_random);
    (goes_on || is_field) && !is_random(name) && !is_random(text) && !rest.contains(['#', '^', '@', '%', '~'])
}

/// Whether the kind of character changes more often, or vowels are rarer, than in names made of words.
pub fn is_random(text: &str) -> bool {
    let (mut changes, mut letters, mut spoken, mut all) = (0, 0, 0, 0);
    for chunk in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        let same = |a: &u8, b: &u8| {
            a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
        };
        for (index, part) in chunk.chunk_by(same).enumerate() {
            let capitals = part.iter().filter(|byte| byte.is_ascii_uppercase()).count();
            let word = if part.len() - capitals >= 4 { &part[capitals.saturating_sub(1)..] } else { part };
            let longest = word.split(|byte| b"aeiouy".contains(&(byte | 0x20))).map(<[u8]>::len).max().unwrap_or(0);
            let is_cased = capitals <= 1 || part.len() - capitals >= 4 || !chunk.iter().any(u8::is_ascii_lowercase);
            let is_word = part.len() >= 3 && longest < word.len().min(6) && is_cased;
            changes += usize::from(index > 0);
            letters += if part[0].is_ascii_digit() { 0 } else { part.len() };
            spoken += if is_word { part.len() } else { 0 };
            all += part.len();
        }
    }
    let unspoken = 2 * spoken < letters && (changes >= 3 || (letters >= 16 && !text.contains(['_', '-', '.'])));
    letters >= 4 && (unspoken || (changes >= 6 && 10 * changes >= 3 * all))
}

/// Whether it mixes both cases with punctuation, and has few of the runs of letters that words make.
/// A pattern, an address and a call may look so too, and are left out.
pub fn is_generated(text: &str) -> bool {
    let is_mark = |c: char| c.is_ascii_punctuation() && c != '-' && c != '_';
    text.len() >= 10
        && [char::is_lowercase, char::is_uppercase, is_mark].into_iter().all(|kind| text.contains(kind))
        && text.bytes().all(|byte| byte.is_ascii_graphic())
        && !is_wordy(text, WORDY)
        && !["a-z", "0-9", "://", "%Y", "(?", "()", "(\"", "('", "[redacted"].iter().any(|it| text.contains(it))
}

/// The share from which a text reads as words.
pub const WORDY: f64 = 0.4;

/// Whether a letter follows one of its own case at this `share` of the places. By chance it does at a sixth.
pub fn is_wordy(text: &str, share: f64) -> bool {
    let is_alike = |pair: &&[u8]| pair.iter().all(u8::is_ascii_lowercase) || pair.iter().all(u8::is_ascii_uppercase);
    text.as_bytes().windows(2).filter(is_alike).count() as f64 >= share * (text.len() - 1) as f64
}
