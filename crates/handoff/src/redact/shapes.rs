//! Secrets that need no name: tokens with a known prefix, and private keys.

use std::ops::Range;

use super::{after, place, run, value::is_random};

#[derive(Clone, Copy)]
pub struct Shape {
    pub prefix: &'static str,
    /// Of what follows the prefix, in bytes.
    least: usize,
    punctuation: &'static str,
}

impl Shape {
    pub fn all() -> impl Iterator<Item = Shape> {
        let tables = [include_str!("../../data/shapes.tsv"), include_str!("../../data/gitleaks.tsv")];
        tables.into_iter().flat_map(str::lines).filter_map(|row| {
            let mut cells = row.split('\t');
            Some(Shape { prefix: cells.next()?, least: cells.next()?.parse().ok()?, punctuation: cells.next()? })
        })
    }

    pub fn token(&self, text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
        let (head, is_distinct) = (&text[..prefix.start], self.prefix.len() > 3 && self.prefix.contains(['_', '-']));
        // A short prefix also turns up by chance, in words and in encoded data.
        let is_inside = head.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '+') && !head.ends_with("\\n");
        let is_chance = is_inside && !is_distinct && self.prefix.starts_with(char::is_alphanumeric);
        let near = (text[prefix.clone()] == *self.prefix && !is_chance).then(|| after(text, prefix.end))?;
        let fits = |c: char| c.is_ascii_alphanumeric() || self.punctuation.contains(c);
        let rest = &near[..run(near, fits)];
        // Issuers change their lengths, so a distinct prefix is trusted with a shorter rest.
        let is_long = rest.len() >= self.least.min(if is_distinct { 20 } else { 100 });
        let is_encoded = self.prefix.len() == 4 && !is_distinct && rest.len() > 200;
        let is_unbroken = |it: &str| it.len() >= 16 || (it.len() >= 10 && it.contains(char::is_numeric));
        let is_opaque = self.prefix.len() > 3 && !is_inside && rest.split(['-', '_', '=', '.', '/']).any(is_unbroken);
        let is_varied = rest.bytes().any(|byte| Some(byte) != rest.bytes().next());
        let is_token = is_long && !is_encoded && is_varied && (is_opaque || is_random(rest));
        let whole = is_token.then(|| &text[prefix.end..][..run(&text[prefix.end..], fits)])?;
        Some(prefix.start..prefix.end + whole.trim_end_matches('.').len())
    }
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// The body of a private key whose label starts at `at`, however its lines are quoted, numbered or cut off.
pub fn key_block(text: &str, at: usize) -> Option<Range<usize>> {
    let (label, _) = after(text, at).split_once("-----").filter(|it| it.0.contains("PRIVATE KEY"))?;
    let start = at + label.len() + "-----".len();
    let block = text[start..].split("-----").next()?;
    let (mut body, mut at) = (None::<Range<usize>>, start);
    for piece in block.split_inclusive(|c| !is_base64(c)) {
        let length = run(piece, is_base64);
        if at - body.as_ref().map_or(start, |body| body.end) > 120 {
            return body;
        } else if length >= 16 && is_random(&piece[..length]) {
            body = Some(body.map_or(at, |body| body.start)..at + length);
        }
        at += piece.len();
    }
    // The last line may be short, and the first may seem to start with the `n` of an escaped line break.
    let (body, is_whole) = (body?, text[at..].starts_with("-----END"));
    let end = if is_whole { start + block.trim_end().len() } else { body.end };
    Some(body.start - usize::from(text[..body.start].ends_with('\\'))..end)
}

/// Lines of a key whose label is not in view. Those under a label, which may be a certificate's, are left alone.
pub fn key_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut is_labelled = false;
    let is_key = move |line: &&str| {
        is_labelled = if line.ends_with("-----") { line.contains("BEGIN") } else { is_labelled && line.len() >= 64 };
        let fits = matches!(line.len(), 64 | 70) && line.chars().all(is_base64) && line.contains(|c| c > 'f');
        fits && !is_labelled && is_random(line)
    };
    text.lines().map(str::trim_ascii).filter(is_key).map(|line| place(text, line))
}
