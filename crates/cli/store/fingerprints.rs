//! Tells which lines of a stored brief the person has changed. A line that keeps the mark of a quotation cannot be told
//! from one by its text, and could be cut like any other.

use std::collections::HashSet;

use rewarm_handoff::EDITED;

use crate::files;

/// In hex digits. One changed line in a thousand goes unnoticed in a long brief.
const LENGTH: usize = 5;

/// Where more lines than this have come and as many have gone, a formatter has been at work.
const MOST_CHANGED: usize = 30;

const MARKS: [&str; 4] = ["> ", "| ", "· ", "  "];

fn of_line(line: &str) -> Option<String> {
    let is_marked = MARKS.iter().any(|mark| line.trim_end().starts_with(mark));
    is_marked.then(|| files::digest(line.trim())[..LENGTH].to_owned())
}

/// One short digest for each marked line, joined.
pub fn of(text: &str) -> String {
    let mut known = HashSet::new();
    text.lines().filter_map(of_line).filter(|print| known.insert(print.clone())).collect()
}

/// The text with a word before each marked line that `fingerprints` does not know, which makes it the person's.
pub fn mark_changes(text: &str, fingerprints: &str) -> String {
    if fingerprints.is_empty() {
        return text.to_owned();
    }
    let known: HashSet<&[u8]> = fingerprints.as_bytes().chunks(LENGTH).collect();
    let is_changed = |line: &&str| of_line(line).is_some_and(|print| !known.contains(print.as_bytes()));
    let added = text.lines().filter(is_changed).count();
    let removed =
        || known.len().saturating_sub(of(text).as_bytes().chunks(LENGTH).filter(|it| known.contains(it)).count());
    if added > MOST_CHANGED && removed() > MOST_CHANGED {
        return text.to_owned();
    }
    text.split_inclusive('\n').flat_map(|line| [if is_changed(&line) { EDITED } else { "" }, line]).collect()
}
