//! Passwords that a program made up from letters and all kinds of punctuation, which reads as syntax elsewhere.

use std::ops::Range;

use super::{
    after,
    cues::listed,
    place, run,
    value::{Value, WORDY, is_generated, is_letter, is_wordy},
};

/// The generated password after the name that ends at `at`. The general rule may have `found` a part of it, which is
/// enough if the rest is syntax, such as `value="`.
pub fn password(text: &str, at: usize, found: Option<Range<usize>>) -> Option<Range<usize>> {
    let is_syntax = |rest: Range<usize>| text.get(rest).is_none_or(|rest| rest.len() < 3 || is_wordy(rest, WORDY));
    match (following(text, at), found) {
        (Some(whole), Some(part)) if is_syntax(whole.start..part.start) && is_syntax(part.end..whole.end) => Some(part),
        (whole, found) => whole.or(found),
    }
}

/// The generated password that is assigned to the name, or that follows "is" or its like.
fn following(text: &str, at: usize) -> Option<Range<usize>> {
    let line =
        after(text, at).trim_start_matches(['"', '\'', '`', '\\', '*', ']']).strip_prefix(['=', ':', '>', ' '])?;
    let words = || line.split_whitespace().take(8);
    let told = words().zip(words().skip(1)).filter(|(link, _)| listed("link", link)).map(|(_, word)| word);
    let value = |word| match Value::quoted(text, place(text, word).start) {
        Some(string) if !text[string.next..].starts_with(|c| is_letter(c) || "\"#$%&(*+=@[^_{~".contains(c)) => {
            string.text
        }
        _ => up_to_next_field(word),
    };
    let assigned = words().find(|word| word.len() > 2);
    assigned.into_iter().chain(told).map(value).find(|it| is_generated(it)).map(|it| place(text, it))
}

/// Leaves out a field that follows, as in `;Encrypt=true` or `</password>`, and the punctuation that closes a value.
fn up_to_next_field(word: &str) -> &str {
    let is_field = |rest: &str| {
        let rest = rest.trim_start_matches(['/', '"', 'n']);
        let (name, end) = rest.split_at(run(rest, |c| c.is_ascii_alphabetic() || c == '_'));
        name.len() >= 4 && is_wordy(name, 0.6) && end.starts_with(['=', ':', '>', '"', '\\'])
    };
    let end = word.match_indices([';', '&', ',', '<', '\\']).map(|it| it.0).find(|at| is_field(&word[at + 1..]));
    word[..end.unwrap_or(word.len())].trim_end_matches([',', ';', '.', '"', '\'', '`', ')', ']', '}', '>'])
}
