//! Finds briefs in a session, and reads one back with whatever the person has written into it.

mod first_release;

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use indexmap::IndexSet;
use jiff::Timestamp;
use memchr::memmem::Finder;
use rewarm_session::{Event, EventKind, Harness, Session};

use crate::{
    layout::{
        self, END, GAP, INDENT, Kind, LABELS, RECORD, REMINDER_TITLE, REPORT, SOURCES, SUMMARY_TITLE, Section, TITLE,
        UNTIL,
    },
    text::CUT,
};

/// An entry without its marks.
pub struct Entry {
    /// `None` in the opening.
    pub section: Option<Section>,
    pub kind: Kind,
    pub lead: String,
    pub body: String,
}

#[derive(Default)]
pub struct Stored<'a> {
    pub is_reminder: bool,
    /// It took the place of a compaction's summary.
    pub is_summary: bool,
    /// The name of the harness and the id of each session behind it, newest first.
    pub sources: Vec<(&'a str, &'a str)>,
    /// The time of the last event that it was drawn from.
    pub until: Option<Timestamp>,
    pub entries: Vec<Entry>,
}

impl<'a> Stored<'a> {
    pub fn read(text: &'a str) -> Stored<'a> {
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
        let until = field(UNTIL).and_then(|time| time.trim().parse().ok());
        let (is_reminder, is_summary) = (text.starts_with(REMINDER_TITLE), text.starts_with(SUMMARY_TITLE));
        let mut stored = Stored { is_reminder, is_summary, sources: sources(text), until, entries: Vec::new() };
        stored.parse(&first_release::translate(text));
        stored
    }

    fn parse(&mut self, text: &str) {
        // `open` is the entry that marked lines continue, also after a line that the person put in its middle.
        let (mut section, mut open, mut fence) = (None, None::<usize>, None);
        for line in text.lines().map(str::trim_end) {
            let indented = line.strip_prefix(INDENT);
            if let Some(entry) = open.map(|at| &mut self.entries[at]) {
                let is_fence = indented.is_some_and(|it| it.len() >= 3 && it.bytes().all(|byte| byte == b'`'));
                if is_fence && entry.kind.margin().is_none() && fence.is_none_or(|it| it == line) {
                    fence = fence.xor(Some(line));
                    continue;
                }
                let quoted = entry.kind.margin().and_then(|margin| line.strip_prefix(margin)?.strip_prefix(' '));
                let fenced = fence.and(indented.or(line.is_empty().then_some("")));
                if let Some(words) = quoted.or(fenced).or(indented.filter(|it| *it == CUT)) {
                    entry.body.extend([words, "\n"]);
                    continue;
                }
            }
            let heading = Section::ALL.into_iter().find(|it| it.heading() == line);
            let (kind, lead) = if heading.is_some() || line == END {
                (section, open, fence) = (heading, None, None);
                continue;
            } else if line.is_empty() || (section.is_none() && is_opening(line)) {
                continue;
            } else if let Some((kind, _)) = LABELS.iter().find(|(_, label)| *label == line) {
                (*kind, "")
            } else if let Some(lead) = line.strip_prefix(RECORD) {
                (if lead.starts_with(REPORT) { Kind::Report } else { Kind::Record }, lead)
            } else if let Some(gap) = line.strip_prefix(GAP).filter(|gap| gap.ends_with(']')) {
                let mut counts = gap.split(' ').filter_map(|word| word.parse::<u32>().ok()).map(|it| it as usize);
                (Kind::Gap(counts.next().unwrap_or(1), counts.next().unwrap_or(0)), "")
            } else {
                self.add(section, line.strip_prefix("> ").unwrap_or(line), open);
                continue;
            };
            (open, fence) = (Some(self.entries.len()), None);
            self.entries.push(Entry { section, kind, lead: lead.to_owned(), body: String::new() });
        }
    }

    /// A line without a mark. Those that follow each other make one entry.
    fn add(&mut self, section: Option<Section>, line: &str, open: Option<usize>) {
        let is_open = open.is_some_and(|at| at + 1 == self.entries.len());
        match self.entries.last_mut().filter(|last| !is_open && last.kind == Kind::Added && last.section == section) {
            Some(last) => last.body.extend([line, "\n"]),
            None => {
                self.entries.push(Entry { section, kind: Kind::Added, lead: String::new(), body: format!("{line}\n") })
            }
        }
    }
}

pub fn is_opening(line: &str) -> bool {
    [TITLE, SUMMARY_TITLE, REMINDER_TITLE].contains(&line) || line.starts_with(SOURCES) || line.starts_with(UNTIL)
}

fn sources(brief: &str) -> Vec<(&str, &str)> {
    // An id ends up in a file search and on a command line.
    let is_plain = |id: &str| id.len() <= 80 && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
    let list = brief.lines().find_map(|line| line.strip_prefix(SOURCES)).unwrap_or_default();
    let all = list.split(", ").filter_map(|source| source.trim().split_once(' '));
    all.filter(|(harness, id)| is_plain(harness) && is_plain(id)).collect()
}

/// Where the first brief or reminder lies in `text`.
pub fn locate(text: &str) -> Option<Range<usize>> {
    static TITLE_END: LazyLock<Finder> = LazyLock::new(|| Finder::new(" from rewarm"));
    let start = TITLE_END.find_iter(text.as_bytes()).find_map(|at| {
        let (before, rest) = text.split_at(at + TITLE_END.needle().len());
        let title = [TITLE, SUMMARY_TITLE, REMINDER_TITLE].into_iter().find(|title| before.ends_with(title))?;
        let is_named = rest.lines().skip(1).take(20).any(|line| line.starts_with(SOURCES));
        (rest.starts_with(['\r', '\n']) && is_named).then(|| before.len() - title.len())
    })?;
    let end = text[start..].find(&format!("\n{END}")).map_or(text.len(), |at| start + at + 1 + END.len());
    Some(start..end)
}

/// The briefs in a text, and what is left of the text without them.
pub fn split(mut text: &str) -> (Vec<&str>, Cow<'_, str>) {
    let (mut briefs, mut rest) = (Vec::new(), String::new());
    while let Some(brief) = locate(text) {
        rest += &text[..brief.start];
        briefs.push(&text[brief.clone()]);
        text = &text[brief.end..];
    }
    (briefs, if rest.is_empty() { text.into() } else { (rest + text).into() })
}

/// `brief` with what the person wrote into `edited`, an older brief, unless it has that already.
pub fn with_edits_of(brief: &str, edited: &str) -> String {
    let added = |text| Stored::read(text).entries.into_iter().filter(|entry| entry.kind == Kind::Added);
    let known: Vec<String> = added(brief).map(|entry| entry.body).collect();
    let new = added(edited)
        .filter(|it| it.section != Some(Section::Focus) && !known.iter().any(|known| known.contains(&it.body)));
    let printed = new.map(|entry| match entry.section {
        Some(Section::Pinned) => {
            format!("{}\n{}\n", Section::Pinned.heading(), layout::entry(Kind::Added, "", &entry.body))
        }
        _ => format!(
            "{}\n{}\n",
            Section::Conversation.heading(),
            layout::entry(Kind::Added, Kind::Added.label(), &entry.body)
        ),
    });
    let (body, end) = brief.split_at(brief.rfind(&format!("\n{END}")).map_or(brief.len(), |at| at + 1));
    [body, &printed.collect::<String>(), end].concat()
}

/// The briefs that the person or a hook gave to a session, each with the number of its event. What a tool printed is
/// never among them.
pub fn given(events: &[Event]) -> Vec<(usize, &str)> {
    /// Words with which a harness wraps what a command, a job or another agent printed.
    const RELAYED: [&str; 8] =
        ["stdout", "stderr", "output", "result", "notification", "teammate", "subagent", "shell"];
    let is_relayed = |text: &str| {
        locate(text).is_none_or(|brief| RELAYED.iter().any(|word| text[..brief.start].to_lowercase().contains(word)))
    };
    let (mut found, mut tools_ran) = (Vec::new(), false);
    for (at, event) in events.iter().enumerate() {
        tools_ran = match event.kind {
            EventKind::Call(_) => true,
            EventKind::Prompt(_) | EventKind::Compaction(_) => false,
            _ => tools_ran,
        };
        let text = match &event.kind {
            EventKind::Prompt(prompt) => &prompt.text,
            EventKind::Supplied(text) | EventKind::Summary(text) => text,
            EventKind::Injected(text) if !tools_ran && !is_relayed(&text.body) => text,
            _ => continue,
        };
        found.extend(split(&text.body).0.into_iter().map(|brief| (at, brief)));
    }
    found
}

/// The sessions behind the briefs that were given to this one, newest first, through the whole chain.
pub fn ancestors(session: &Session) -> Vec<(Harness, String)> {
    let all: IndexSet<_> = given(&session.events).into_iter().rev().flat_map(|(_, brief)| sources(brief)).collect();
    let others = all.into_iter().filter(|(_, id)| *id != session.id);
    others.filter_map(|(harness, id)| Some((harness.parse().ok()?, id.to_owned()))).collect()
}
