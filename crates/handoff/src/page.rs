//! A brief being filled. Each item has a place, so the order of filling is not that of reading.

use std::collections::BTreeMap;

use crate::{
    layout::{END, GAP, Kind, Section, Step},
    text::{Secrets, counted},
};

/// An excerpt shorter than this says too little to be worth cutting a text for.
const SHORTEST_EXCERPT: usize = 160;

/// The section, and the rank within it. In the conversation that is the number of the step.
type Place = (Section, usize);

/// One form of something that a brief may hold. A fuller form at the same place replaces it.
pub struct Item<'a> {
    pub step: Step<'a>,
    pub rank: usize,
    /// How many characters of the text this form shows.
    pub most: usize,
}

impl Item<'_> {
    pub fn rough_size(&self) -> usize {
        self.step.lead.len() + self.step.text.len().min(self.most)
    }
}

/// Whose words a part of a brief holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The opening, which says how to read the rest, and the end mark.
    Rewarm,
    Person,
    /// What the agent said, and the record of its calls with their output.
    Agent,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub author: Author,
    pub text: String,
}

pub struct Page {
    pub secrets: Secrets,
    pub size: usize,
    /// Room that is kept free for what is added last.
    pub reserved: usize,
    /// Whether lengths are in bytes. If not they are in UTF-16 units, which are never fewer than the characters.
    in_bytes: bool,
    used: usize,
    opening: String,
    /// Each with the [`Item::rough_size`] of the form that is shown.
    entries: BTreeMap<Place, (Part, usize)>,
    /// For each step, how many steps of the conversation come before it, and how many of those are the person's.
    before: Vec<(usize, usize)>,
}

impl Page {
    pub fn new(opening: &str, steps: &[Step], limit: usize, byte_limit: Option<usize>, secrets: Secrets) -> Page {
        let mut before = vec![(0, 0)];
        for (at, step) in steps.iter().enumerate() {
            let (all, persons) = match step.kind {
                _ if step.section != Section::Conversation => (0, 0),
                Kind::Gap(all, persons) => (all, persons),
                kind => (1, kind.is_persons().into()),
            };
            before.push((before[at].0 + all, before[at].1 + persons));
        }
        let (size, in_bytes) = (limit.min(byte_limit.unwrap_or(limit)), byte_limit.is_some());
        let (opening, entries) = (secrets.clean(opening), BTreeMap::new());
        let page = Page { secrets, size, reserved: 0, in_bytes, used: 0, opening, entries, before };
        Page { used: page.length(&format!("{}\n{END}\n", page.opening)), ..page }
    }

    fn length(&self, text: &str) -> usize {
        if self.in_bytes || text.is_ascii() { text.len() } else { text.encode_utf16().count() }
    }

    pub fn room(&self) -> usize {
        self.size.saturating_sub(self.used + self.reserved)
    }

    /// Adds an item, cut shorter if the room asks for that. False if there is no room for a useful part of it.
    pub fn put(&mut self, item: &Item) -> bool {
        let shown = self.entries.get(&(item.step.section, item.rank)).map_or(0, |(part, _)| part.text.len());
        let mut most = item.most.min(item.step.text.len()).min(SHORTEST_EXCERPT.max(self.room() + shown));
        while let Err(over) = self.try_put(item, most) {
            if most <= SHORTEST_EXCERPT {
                return false;
            }
            most -= over.clamp(20, most / 2);
        }
        true
    }

    /// Adds an item as it is, or not at all.
    pub fn put_uncut(&mut self, item: &Item) -> bool {
        item.rough_size() / 4 <= self.size && self.try_put(item, item.most).is_ok()
    }

    /// Fails with the length that is too much.
    fn try_put(&mut self, Item { step, rank, .. }: &Item, most: usize) -> Result<(), usize> {
        let (place, form) = ((step.section, *rank), step.lead.len() + step.text.len().min(most));
        let without = match self.entries.get(&place) {
            Some((_, shown)) if *shown >= form => return Ok(()),
            Some((part, _)) => self.used - self.length(&part.text),
            None => {
                let previous = self.entries.range(..place).next_back().map(|(place, _)| *place);
                let next = self.entries.range(place..).next().map(|(place, _)| *place);
                let joints = self.joint(previous, Some(place)) + &self.joint(Some(place), next);
                self.used + self.length(&joints) - self.length(&self.joint(previous, next))
            }
        };
        let lead = self.secrets.line(&step.lead, self.size / 5).into();
        let text = if most == 0 { String::new() } else { self.secrets.excerpt(&step.text, most) };
        let text = Step { lead, text: text.into(), ..*step }.print();
        let used = without + self.length(&text);
        if used + self.reserved > self.size {
            return Err(used + self.reserved - self.size);
        }
        self.used = used;
        let author = if step.kind.is_persons() { Author::Person } else { Author::Agent };
        self.entries.insert(place, (Part { author, text }, form));
        Ok(())
    }

    /// What stands between two entries: the count of the steps left out there, and a heading.
    fn joint(&self, previous: Option<Place>, next: Option<Place>) -> String {
        let step = |place: Option<Place>| place.filter(|it| it.0 == Section::Conversation).map(|it| it.1);
        let from = self.before[step(previous).map_or(0, |step| step + 1)];
        let to = self.before[step(next).unwrap_or(self.before.len() - 1)];
        let gap = match (to.0 - from.0, to.1 - from.1) {
            (all, _) if all == 0 || step(previous).or(step(next)).is_none() => String::new(),
            (all, 0) => format!("{GAP}{}]\n", counted(all, "step")),
            (all, persons) => format!("{GAP}{}, {persons} by the person]\n", counted(all, "step")),
        };
        let opened = next.filter(|next| next.0 != previous.map_or(Section::Opening, |it| it.0));
        let heading = opened.map_or_else(String::new, |(section, _)| format!("\n{}\n", section.heading()));
        if step(previous).is_some() { gap + &heading } else { heading + &gap }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Section, &str)> {
        self.entries.iter().map(|(place, (part, _))| (place.0, part.text.as_str()))
    }

    /// The text in order, split wherever the author changes. A page too small for its own opening is empty.
    pub fn parts(&self) -> Vec<Part> {
        let (mut parts, mut previous) = (vec![Part { author: Author::Rewarm, text: self.opening.clone() }], None);
        let mut add = |author, text: String| match parts.last_mut() {
            Some(last) if last.author == author => last.text += &text,
            _ => parts.push(Part { author, text }),
        };
        for (place, (part, _)) in &self.entries {
            add(part.author, self.joint(previous.replace(*place), Some(*place)) + &part.text);
        }
        add(Author::Rewarm, format!("{}\n{END}\n", self.joint(previous, None)));
        if self.used <= self.size { parts } else { Vec::new() }
    }

    pub fn print(&self) -> String {
        self.parts().into_iter().map(|part| part.text).collect()
    }
}
