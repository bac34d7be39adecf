//! Shortens Markdown by whole lines, so that what stays still reads as a list of its points.

use crate::text::clip;

/// The longest line kept, in characters.
const LINE: usize = 320;

/// What a line costs beside its words: its margin, and a mark of what follows it.
const OVERHEAD: usize = 6;

/// Most needed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The first lines say what it is about, and the last what is asked or comes next.
    End,
    Point,
    FirstUnderHeading,
    Body,
    Nested,
    Code,
}

/// At most about `most` characters of clean text.
pub fn outline(text: &str, most: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    if lines.len() < 4 || text.chars().count() <= most {
        return clip(text, most);
    }
    let longest = LINE.min(most / 2);
    let (mut room, mut kept) = (most, vec![false; lines.len()]);
    for (_, at, label) in ranked(&lines) {
        let wanted = label.filter(|label| !kept[*label]).into_iter().chain([at]);
        let cost = wanted.clone().map(|at| lines[at].chars().count().min(longest) + OVERHEAD).sum();
        if let Some(left) = room.checked_sub(cost) {
            room = left;
            wanted.for_each(|at| kept[at] = true);
        } else if room < longest / 2 {
            break;
        }
    }
    let shown = (0..lines.len()).filter(|at| kept[*at]).map(|at| {
        let gap = kept.get(at + 1) == Some(&false) && lines[at + 1].contains(char::is_alphanumeric);
        clip(lines[at], longest) + if gap { " …" } else { "" }
    });
    let shown = shown.collect::<Vec<_>>().join("\n");
    if shown.is_empty() { clip(text, most) } else { shown }
}

/// Each line worth keeping, best first, with the label that it stands under. A label such as "Context" or
/// "Changes:" says nothing alone, so it is kept only along with one of its lines.
fn ranked(lines: &[&str]) -> Vec<(Rank, usize, Option<usize>)> {
    let (mut in_code, mut under_heading, mut label) = (false, false, None);
    let mut is_source = false;
    let mut ranked = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let fence = line.trim_start().starts_with("```");
        in_code ^= fence;
        // A fence that names no language more often holds a list or a table than source code.
        is_source = if fence { line.trim().len() > 3 } else { is_source };
        if fence || !line.contains(char::is_alphanumeric) {
            continue;
        }
        let heading = !in_code && (line.starts_with('#') || (line.starts_with("**") && line.ends_with(['*', ':'])));
        let is_end = at == 0 || at + 1 == lines.len();
        let numbered = line.trim_start_matches(['#', '*', ' ']).starts_with(|c: char| c.is_ascii_digit());
        let heads_table = lines.get(at + 1).is_some_and(|next| next.starts_with("|-") || next.starts_with("| -"));
        let is_label = heading && !numbered && (line.len() < 28 || line.trim_end_matches('*').ends_with(':'));
        if (is_label || heads_table) && !is_end {
            (label, under_heading) = (Some(at), true);
            continue;
        }
        label = label.filter(|_| !heading);
        let rank = match () {
            () if in_code && is_source => Rank::Code,
            () if in_code => Rank::Nested,
            () if is_end || ranked.len() < 2 => Rank::End,
            () if heading || (numbered && !line.starts_with(' ')) => Rank::Point,
            () if under_heading => Rank::FirstUnderHeading,
            () if !line.starts_with(' ') => Rank::Body,
            () => Rank::Nested,
        };
        under_heading = heading;
        ranked.push((rank, at, label));
    }
    // The last line is placed before the second, which may be long.
    ranked.sort_by_key(|&(rank, at, _)| (rank, at != 0 && at + 1 != lines.len(), at));
    ranked
}
