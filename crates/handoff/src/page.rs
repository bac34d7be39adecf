//! A brief being filled. Each item has a place, so the order of filling is not that of reading.

use std::{borrow::Cow, collections::BTreeMap};

use crate::{
    layout::{Author, END, GAP, Kind, Section, entry},
    text::{Secrets, counted},
};

/// An excerpt shorter than this says too little to be worth cutting a text for.
const SHORTEST_EXCERPT: usize = 160;

/// The section, and the rank within it. In the conversation that is the number of the step.
pub type Place = (Section, usize);

/// One form of something that a brief may hold. A fuller form at the same place replaces it.
pub struct Item<'a> {
    pub place: Place,
    pub kind: Kind,
    pub lead: Cow<'a, str>,
    pub body: Cow<'a, str>,
    /// How many characters of the body this form shows.
    pub most: usize,
}

impl<'a> Item<'a> {
    pub fn record(place: Place, lead: impl Into<Cow<'a, str>>, body: impl Into<Cow<'a, str>>) -> Item<'a> {
        Item { place, kind: Kind::Record, lead: lead.into(), body: body.into(), most: usize::MAX }
    }

    pub fn rough_size(&self) -> usize {
        self.lead.len() + self.body.len().min(self.most)
    }
}

/// A length in both of the ways that hosts count. Characters are never more than UTF-16 units.
#[derive(Clone, Copy)]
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

    fn plus(self, other: Size) -> Size {
        Size { units: self.units + other.units, bytes: self.bytes + other.bytes }
    }

    fn minus(self, other: Size) -> Size {
        Size { units: self.units.saturating_sub(other.units), bytes: self.bytes.saturating_sub(other.bytes) }
    }

    pub fn fits(self, limit: Size) -> bool {
        self.units <= limit.units && self.bytes <= limit.bytes
    }

    pub fn least(self) -> usize {
        self.units.min(self.bytes)
    }
}

struct Entry {
    author: Author,
    text: String,
    /// The [`Item::rough_size`] of the form that is shown.
    form: usize,
}

pub struct Page {
    pub secrets: Secrets,
    /// Room that is kept free for what is added last.
    pub reserved: usize,
    opening: String,
    entries: BTreeMap<Place, Entry>,
    /// For each step, how many steps come before it, and how many of those are the person's.
    before: Vec<(usize, usize)>,
    used: Size,
    limit: Size,
}

impl Page {
    pub fn new(opening: &str, steps: impl Iterator<Item = Kind>, limit: Size, secrets: Secrets) -> Page {
        let totals = steps.scan((0, 0), |total, kind| {
            let (all, persons) =
                if let Kind::Gap(all, persons) = kind { (all, persons) } else { (1, kind.is_persons().into()) };
            *total = (total.0 + all, total.1 + persons);
            Some(*total)
        });
        let before = [(0, 0)].into_iter().chain(totals).collect();
        let opening = secrets.clean(opening);
        let used = Size::of(&format!("{opening}\n{END}\n"));
        Page { secrets, reserved: 0, opening, entries: BTreeMap::new(), before, used, limit }
    }

    pub fn size(&self) -> usize {
        self.limit.least()
    }

    pub fn room(&self) -> usize {
        self.limit.minus(self.used).least().saturating_sub(self.reserved)
    }

    /// Adds an item, cut shorter if the room asks for that. False if there is no room for a useful part of it.
    pub fn put(&mut self, item: &Item) -> bool {
        let replaced = self.entries.get(&item.place).map_or(0, |entry| entry.text.len());
        let mut most = item.most.min(self.room() + replaced);
        while most >= item.most.min(item.body.len()).min(SHORTEST_EXCERPT) {
            match self.try_put(item, most) {
                Ok(()) => return true,
                Err(_) if most < SHORTEST_EXCERPT => break,
                Err(over) => most = most.min(item.body.len()).saturating_sub(over.clamp(20, most / 2)),
            }
        }
        false
    }

    /// Adds an item as it is, or not at all.
    pub fn put_uncut(&mut self, item: &Item) -> bool {
        item.body.len() / 4 <= self.size() && self.try_put(item, item.most).is_ok()
    }

    /// Fails with the number of characters that are too many.
    fn try_put(&mut self, item: &Item, most: usize) -> Result<(), usize> {
        let form = item.lead.len() + item.body.len().min(most);
        let without = match self.entries.get(&item.place) {
            Some(shown) if shown.form >= form => return Ok(()),
            Some(shown) => self.used.minus(Size::of(&shown.text)),
            None => {
                let previous = self.entries.range(..item.place).next_back().map(|(place, _)| *place);
                let next = self.entries.range(item.place..).next().map(|(place, _)| *place);
                let joints = self.joint(previous, Some(item.place)) + &self.joint(Some(item.place), next);
                self.used.plus(Size::of(&joints)).minus(Size::of(&self.joint(previous, next)))
            }
        };
        let lead = if item.kind.margin().is_some() {
            item.lead.to_string()
        } else {
            self.secrets.line(&item.lead, self.size())
        };
        let body =
            if most == 0 || item.body.is_empty() { String::new() } else { self.secrets.excerpt(&item.body, most) };
        let text = entry(item.kind, &lead, &body);
        let used = without.plus(Size::of(&text));
        let over = used.plus(Size { units: self.reserved, bytes: self.reserved }).minus(self.limit);
        if over.units.max(over.bytes) > 0 {
            return Err(over.units.max(over.bytes));
        }
        self.used = used;
        let author = if item.kind.is_persons() { Author::Person } else { Author::Agent };
        self.entries.insert(item.place, Entry { author, text, form });
        Ok(())
    }

    /// What stands between two entries: the count of the steps left out there, and a heading.
    fn joint(&self, previous: Option<Place>, next: Option<Place>) -> String {
        let step = |place: Option<Place>| place.filter(|it| it.0 == Section::Conversation).map(|it| it.1);
        let gap = match (step(previous), step(next)) {
            (None, None) => String::new(),
            (from, to) => {
                let from = self.before[from.map_or(0, |step| step + 1)];
                let to = self.before[to.unwrap_or(self.before.len() - 1)];
                match (to.0 - from.0, to.1 - from.1) {
                    (0, _) => String::new(),
                    (all, 0) => format!("{GAP}{}]\n", counted(all, "step")),
                    (all, persons) => format!("{GAP}{}, {persons} by the person]\n", counted(all, "step")),
                }
            }
        };
        let opened = next.map(|it| it.0).filter(|section| Some(*section) != previous.map(|it| it.0));
        let heading = opened.map_or_else(String::new, |section| format!("\n{}\n", section.heading()));
        if step(previous).is_some() { gap + &heading } else { heading + &gap }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Place, &str)> {
        self.entries.iter().map(|(place, entry)| (*place, entry.text.as_str()))
    }

    /// The text in order, split wherever the author changes. A page too small for its own opening is empty.
    pub fn parts(&self) -> Vec<(Author, String)> {
        let (mut parts, mut previous) = (vec![(Author::Rewarm, self.opening.clone())], None);
        let mut add = |author, text: String| match parts.last_mut() {
            Some((last, part)) if *last == author => *part += &text,
            _ => parts.push((author, text)),
        };
        for (place, entry) in &self.entries {
            add(entry.author, self.joint(previous.replace(*place), Some(*place)) + &entry.text);
        }
        add(Author::Rewarm, format!("{}\n{END}\n", self.joint(previous, None)));
        if self.used.fits(self.limit) { parts } else { Vec::new() }
    }

    pub fn print(&self) -> String {
        self.parts().into_iter().map(|(_, text)| text).collect()
    }
}
