//! Removes terminal escapes and the characters that a person cannot see.

use std::borrow::Cow;

use super::{cues, run};

/// The text without terminal escapes and control characters. Tabs stay, and each kind of line break becomes `\n`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let (mut clean, mut rest) = (String::new(), text);
    while let Some((at, c)) = first_unprintable(rest) {
        clean += &rest[..at];
        rest = &rest[at + c.len_utf8()..];
        match c {
            '\r' if rest.starts_with('\n') => {}
            '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => clean.push('\n'),
            '\x1b' if rest.starts_with('[') => rest = past_sequence(&rest[1..], true),
            '\x1b' if rest.starts_with([']', 'P', 'X', '^', '_']) => rest = past_string(rest),
            '\x1b' => rest = past_sequence(rest, false),
            '\u{9b}' if rest.starts_with(|c| matches!(c, '0'..='?' | 'A'..='Z' | 'a'..='z')) => {
                rest = past_sequence(rest, true)
            }
            '\u{90}' | '\u{98}' | '\u{9d}'..='\u{9f}' => rest = terminated(rest).unwrap_or(rest),
            _ => {}
        }
    }
    if rest.len() == text.len() { text.into() } else { (clean + rest).into() }
}

fn first_unprintable(text: &str) -> Option<(usize, char)> {
    let may_start = |byte: u8| !matches!(byte, b' '..=b'~' | b'\n' | b'\t' | 0x80..=0xbf);
    // With no early exit, the compiler tests a whole block at once.
    let is_plain = |block: &[u8; 32]| !block.iter().fold(false, |found, byte| found | may_start(*byte));
    let blocks = text.as_bytes().chunks(32).enumerate().filter(|(_, it)| !it.first_chunk().is_some_and(is_plain));
    let starts = blocks.flat_map(|(number, block)| (number * 32..).zip(block)).filter(|(_, byte)| may_start(**byte));
    starts.filter_map(|(at, _)| Some((at, text[at..].chars().next()?))).find(|(_, c)| is_unprintable(*c))
}

/// Skips the parameters, intermediate bytes and final byte of an ECMA-48 sequence.
fn past_sequence(text: &str, has_parameters: bool) -> &str {
    let text = &text[run(text, |c| has_parameters && matches!(c, '0'..='?'))..];
    let last = &text[run(text, |c| matches!(c, ' '..='/'))..];
    // If the sequence was cut off, what looks like its final byte may begin a token or a secret's name.
    let is_cue = || cues::all(&last[..last.floor_char_boundary(24)]).first().is_some_and(|(at, _)| at.start == 0);
    match last.strip_prefix(|c| matches!(c, '0'..='~')) {
        Some(rest) if text.starts_with('m') || !is_cue() => rest,
        _ => text,
    }
}

/// Skips a control string, such as a title or a link. Of one with no end, only the opening goes.
fn past_string(text: &str) -> &str {
    terminated(text).unwrap_or_else(|| past_sequence(text, false))
}

fn terminated(text: &str) -> Option<&str> {
    let end = &text[run(text, |c| !c.is_control())..];
    end.strip_prefix(['\x07', '\u{9c}']).or_else(|| end.strip_prefix("\x1b\\"))
}

/// Also what reorders text or hides it from a person. Joiners stay, since some scripts and emoji need them.
fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fff9}'..='\u{fffb}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}
