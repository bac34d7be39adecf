//! The layout of a brief, and the room that is left in it.

use std::collections::BTreeMap;

pub const TITLE: &str = "# Handoff brief from rewarm";
pub const REMINDER_TITLE: &str = "# Reminder from rewarm";
pub const SOURCES: &str = "Sessions: ";
pub const END: &str = "(End of rewarm's text.)";

/// In the order of printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Goal,
    Rules,
    Summary,
    Plan,
    Conversation,
    Latest,
    Progress,
    Checks,
    Tasks,
    PickUp,
    Focus,
    Findings,
    Files,
    Workspace,
    Pointers,
    LeftOut,
}

const HEADINGS: [(Section, &str); 16] = [
    (Section::Goal, "## Goal, as first stated"),
    (Section::Rules, "## Standing instructions and corrections"),
    (Section::Summary, "## From the agent's summary at the last compaction"),
    (Section::Plan, "## Accepted plan"),
    (Section::Conversation, "## Earlier turns (abridged, oldest first; what they decided still holds)"),
    (Section::Latest, "## Latest request"),
    (Section::Progress, "## Done on it so far (abridged, oldest first)"),
    (Section::Checks, "## Last test and build results"),
    (Section::Tasks, "## Tasks"),
    (Section::PickUp, "## Where to pick up"),
    (Section::Focus, "## Next goal"),
    (Section::Findings, "## Earlier findings and dead ends"),
    (Section::Files, "## Files, most recent first"),
    (Section::Workspace, "## Workspace"),
    (Section::Pointers, "## Pointers"),
    (Section::LeftOut, "## Left out"),
];

impl Section {
    fn heading(self) -> &'static str {
        HEADINGS[self as usize].1
    }

    pub fn from_heading(line: &str) -> Option<Section> {
        HEADINGS.iter().find(|(_, heading)| *heading == line.trim_end()).map(|(section, _)| *section)
    }
}

/// A length in both of the ways that hosts count. Characters are never more than UTF-16 units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub units: usize,
    pub bytes: usize,
}

impl Size {
    pub fn limit(units: usize, bytes: Option<usize>) -> Size {
        Size { units, bytes: bytes.unwrap_or(usize::MAX) }
    }

    pub fn of(text: &str) -> Size {
        Size { units: if text.is_ascii() { text.len() } else { text.encode_utf16().count() }, bytes: text.len() }
    }

    pub fn plus(self, other: Size) -> Size {
        Size { units: self.units + other.units, bytes: self.bytes + other.bytes }
    }

    pub fn minus(self, other: Size) -> Size {
        Size { units: self.units.saturating_sub(other.units), bytes: self.bytes.saturating_sub(other.bytes) }
    }

    pub fn fits(self, limit: Size) -> bool {
        self.units <= limit.units && self.bytes <= limit.bytes
    }
}

/// A brief being filled, most needed first. Each item has a place, so the order of filling is not that of reading.
pub struct Page {
    opening: String,
    items: BTreeMap<(Section, usize), String>,
    used: Size,
    /// May be moved while filling, to keep room for what comes later.
    pub ceiling: Size,
}

impl Page {
    pub fn new(opening: String, ceiling: Size) -> Page {
        let used = Size::of(&format!("{opening}\n\n{END}\n"));
        Page { opening, items: BTreeMap::new(), used, ceiling }
    }

    /// Adds an item, or swaps it for a fuller form. False if there is no room.
    pub fn put(&mut self, section: Section, place: usize, item: String) -> bool {
        let without = match self.items.get(&(section, place)) {
            Some(present) if present.len() >= item.len() => return true,
            Some(present) => self.used.minus(Size::of(present)),
            None if self.items(section).next().is_some() => self.used.plus(Size::of("- \n")),
            None => self.used.plus(Size::of("\n\n- \n")).plus(Size::of(section.heading())),
        };
        let used = without.plus(Size::of(&item));
        if used.fits(self.ceiling) {
            self.used = used;
            self.items.insert((section, place), item);
        }
        used.fits(self.ceiling)
    }

    pub fn items(&self, section: Section) -> impl Iterator<Item = &String> {
        self.items.range((section, 0)..=(section, usize::MAX)).map(|(_, item)| item)
    }

    pub fn has(&self, section: Section, place: usize) -> bool {
        self.items.contains_key(&(section, place))
    }

    /// The words of every item but one.
    pub fn words_outside(&self, section: Section, place: usize) -> impl Iterator<Item = &str> {
        let others = self.items.iter().filter(move |(key, _)| **key != (section, place));
        others.flat_map(|(_, item)| item.split(|c: char| !c.is_alphanumeric() && c != '_'))
    }

    pub fn used(&self) -> usize {
        self.used.units
    }

    pub fn room(&self) -> usize {
        let left = self.ceiling.minus(self.used);
        left.units.min(left.bytes)
    }

    pub fn print(&self) -> String {
        let mut text = format!("{}\n", self.opening);
        let mut current = None;
        for ((section, _), item) in &self.items {
            if current.replace(section) != Some(section) {
                text.extend(["\n", section.heading(), "\n"]);
            }
            text.extend(["- ", item, "\n"]);
        }
        text + "\n" + END + "\n"
    }
}

/// One section of a printed brief.
pub struct Part<'a> {
    /// Empty for what stands before the first heading.
    pub heading: &'a str,
    /// `None` for that, and for a section that the person added.
    pub section: Option<Section>,
    /// Each is a line at the left edge, with the indented lines under it.
    pub items: Vec<String>,
}

/// Reads a printed brief back, up to its end mark.
pub fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut part = Part { heading: "", section: None, items: Vec::new() };
    for line in text.lines().filter(|line| !line.trim().is_empty()).take_while(|line| !line.starts_with(END)) {
        if line.starts_with("## ") {
            let next = Part { heading: line, section: Section::from_heading(line), items: Vec::new() };
            parts.push(std::mem::replace(&mut part, next));
        } else if let Some(item) = part.items.last_mut().filter(|_| line.starts_with(' ')) {
            item.extend(["\n", line]);
        } else {
            part.items.push(line.to_owned());
        }
    }
    parts.push(part);
    parts
}
