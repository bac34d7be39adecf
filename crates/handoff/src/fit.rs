//! Cuts a stored brief down for a host with a smaller cap.

use crate::{
    page::{END, Part, Section, Size, parts},
    text::clip,
};

const NOTICE: &str = "(Shortened to fit: the least needed parts were dropped.)";

enum Cut {
    /// Drops items from the top of a section until this many are left.
    KeepLast(Section, usize),
    KeepFirst(Section, usize),
    /// Shortens every item but the rules to this many characters.
    Clip(usize),
}

/// Least needed first. Sections that the person added are never dropped.
const CUTS: &[Cut] = {
    use {Cut::*, Section::*};
    &[
        KeepFirst(Pointers, 0),
        KeepLast(Findings, 0),
        KeepFirst(Workspace, 1),
        KeepFirst(Summary, 1),
        KeepLast(Progress, 6),
        KeepFirst(Files, 2),
        Clip(1_200),
        KeepLast(Conversation, 6),
        Clip(600),
        KeepFirst(Summary, 0),
        KeepLast(Progress, 2),
        KeepLast(Conversation, 0),
        KeepFirst(Checks, 1),
        KeepFirst(Tasks, 4),
        Clip(300),
        KeepFirst(Workspace, 0),
        KeepFirst(Plan, 0),
        KeepFirst(Files, 0),
        KeepFirst(Checks, 0),
        KeepFirst(Tasks, 0),
        KeepLast(Progress, 1),
        Clip(150),
        KeepLast(Rules, 1),
    ]
};

/// Cuts a brief, which the person may have edited, to `limit` characters and `byte_limit` bytes.
/// It drops the least needed first, and says that it did. A brief that fits comes back as it is.
pub fn fit(brief_text: &str, limit: usize, byte_limit: Option<usize>) -> String {
    let limit = Size::limit(limit, byte_limit);
    if Size::of(brief_text).fits(limit) {
        return brief_text.to_owned();
    }
    // What the person wrote below the end mark is kept like any section of theirs.
    let whole = brief_text.replace(&format!("\n{END}"), "\n## Added by the person\n");
    let mut parts = parts(&whole);
    let ending = format!("\n{NOTICE}\n{END}\n");
    let room = limit.minus(Size::of(&ending));
    for cut in CUTS {
        let size = Size::of(&print(&parts));
        if size.fits(room) {
            break;
        }
        apply(cut, &mut parts, size, room);
    }
    let text = print(&parts);
    if Size::of(&text).fits(room) {
        text + &ending
    } else if room.units.min(room.bytes) > 0 {
        format!("{}{ending}", prefix(&text, room))
    } else {
        prefix(&text, limit).to_owned()
    }
}

fn apply(cut: &Cut, parts: &mut [Part], mut size: Size, room: Size) {
    for part in parts {
        match *cut {
            Cut::KeepLast(section, keep) | Cut::KeepFirst(section, keep) if part.section == Some(section) => {
                while part.items.len() > keep && !size.fits(room) {
                    let at = if matches!(cut, Cut::KeepLast(..)) { 0 } else { part.items.len() - 1 };
                    size = size.minus(Size::of(&(part.items.remove(at) + "\n")));
                }
            }
            Cut::Clip(most) if part.section.is_some_and(|it| !matches!(it, Section::Rules | Section::LeftOut)) => {
                part.items.iter_mut().for_each(|item| *item = shorten(item, most));
            }
            _ => {}
        }
    }
}

/// Cuts between lines where it can, and keeps fences, so that each line that stays is marked as it was.
fn shorten(item: &str, most: usize) -> String {
    let lines: Vec<&str> = item.lines().collect();
    if lines.len() == 1 || item.chars().count() <= most {
        return clip(item, most);
    }
    let (mut room, mut kept) = (most / 2, Vec::new());
    for (at, line) in lines.iter().enumerate() {
        if at == 0 || at + 1 == lines.len() || line.starts_with("  ```") {
            kept.push(clip(line, most / 3));
        } else if room > 0 {
            kept.push(clip(line, room.max(40)));
            room = room.saturating_sub(line.chars().count());
        }
    }
    kept.join("\n")
}

fn print(parts: &[Part]) -> String {
    let filled = parts.iter().filter(|part| !part.items.is_empty());
    let printed = filled.map(|part| format!("{}\n{}\n", part.heading, part.items.join("\n")).trim_start().to_owned());
    printed.collect::<Vec<_>>().join("\n")
}

fn prefix(text: &str, limit: Size) -> &str {
    let mut units = 0;
    let over = text.char_indices().find(|(at, c)| {
        units += c.len_utf16();
        units > limit.units || at + c.len_utf8() > limit.bytes
    });
    &text[..over.map_or(text.len(), |(at, _)| at)]
}
