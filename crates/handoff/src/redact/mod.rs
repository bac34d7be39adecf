//! Takes secrets and control characters out of text.

mod kinds;

use std::{
    borrow::Cow,
    sync::{LazyLock, OnceLock},
};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use self::kinds::{KINDS, Kind};

const MARK: &str = "[redacted]";

/// Replaces the value of each secret of a usual kind, and removes control characters other than the newline.
/// Names, hashes and identifiers stay.
pub fn redact(text: &str) -> String {
    static PATTERNS: [OnceLock<Regex>; KINDS.len()] = [const { OnceLock::new() }; KINDS.len()];
    // Control characters go first, since one inside a secret would hide it.
    let mut text = printable(text).into_owned();
    let hinted = hinted_kinds(&text);
    for (index, kind) in KINDS.iter().enumerate().filter(|(index, _)| hinted[*index]) {
        text = hide(&text, kind, PATTERNS[index].get_or_init(|| compile(kind.pattern)));
    }
    hide_key_lines(text)
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the patterns are constants, and tested")
}

/// Compiling every pattern takes longer than writing a brief, so each waits until one of its hints is seen.
fn hinted_kinds(text: &str) -> [bool; KINDS.len()] {
    static HINTS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let hints =
            KINDS.iter().enumerate().flat_map(|(index, kind)| kind.hints.split('|').map(move |hint| (hint, index)));
        let (hints, owners): (Vec<_>, _) = hints.unzip();
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA));
        (builder.build(hints).expect("a few short hints"), owners)
    });
    let mut hinted = [false; KINDS.len()];
    for found in HINTS.0.find_overlapping_iter(text) {
        hinted[HINTS.1[found.pattern()]] = true;
    }
    hinted
}

fn hide(text: &str, kind: &Kind, pattern: &Regex) -> String {
    let (mut hidden, mut copied, mut from) = (String::new(), 0, 0);
    while let Some(found) = pattern.captures_at(text.as_bytes(), from) {
        let whole = found.get_match();
        let value = found.iter().flatten().last().unwrap_or(whole);
        let (start, end) = (text.floor_char_boundary(value.start()), text.ceil_char_boundary(value.end()));
        let lead = &text[text.floor_char_boundary(whole.start())..start];
        if !text[start..].starts_with(&MARK[..MARK.len() - 1]) && (kind.is_secret)(lead, &text[start..end]) {
            hidden += &text[copied..start];
            hidden += MARK;
            (copied, from) = (end, end);
        } else {
            // A short, harmless value may itself name the next secret, as in `token: password=…`.
            from = if lead.is_empty() || end - start > 200 { end } else { start };
        }
    }
    hidden + &text[copied..]
}

/// The body of a key whose first line is not in view.
fn hide_key_lines(text: String) -> String {
    let is_key = |line: &str| {
        let line = line.trim();
        matches!(line.len(), 64 | 70 | 76)
            && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
            && kinds::is_mixed(line)
    };
    if !text.split('\n').any(is_key) {
        return text;
    }
    text.split('\n').map(|line| if is_key(line) { MARK } else { line }).collect::<Vec<_>>().join("\n")
}

/// The text without terminal escapes and control characters.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Narrower than the standard, so that a sequence that was cut off cannot swallow the first letter of a token.
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| compile(r"\x1b(?:\[(?:[0-?]+[@-~]|[HJKm])|\][ -~]*(?:\x07|\x1b\\))"));
    if !text.contains(|c| c != '\n' && is_unprintable(c)) {
        return text.into();
    }
    let mut text = text.replace("\r\n", "\n");
    if text.contains('\x1b') {
        text = String::from_utf8_lossy(&ESCAPE.replace_all(text.as_bytes(), b"")).into_owned();
    }
    let replace = |c| match c {
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\t' => Some(' '),
        _ => (!is_unprintable(c)).then_some(c),
    };
    text.chars().filter_map(replace).collect()
}

/// Also what reorders text or hides it from a person. Joiners stay, since some scripts and emoji need them.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{fff9}'..='\u{fffb}'
        )
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
