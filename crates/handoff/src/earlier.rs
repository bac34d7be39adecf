//! Recognises the briefs and reminders that were put into a session.

use std::{borrow::Cow, ops::Range};

use indexmap::IndexSet;
use rewarm_session::{EventKind, Harness, Session};

use crate::{
    page::{END, Part, REMINDER_TITLE, SOURCES, Section, TITLE, parts},
    text::has_phrase,
};

/// Words with which a harness wraps what a command, a job or another agent printed.
const RELAYED: &str = "stdout|stderr|output|result|notification|teammate|subagent|shell";

pub struct Earlier<'a> {
    /// The name of the harness and the id of each session behind it, newest first.
    pub sources: Vec<(&'a str, &'a str)>,
    /// It came before the agent did anything, so the session carries its work on.
    pub opens_session: bool,
    pub parts: Vec<Part<'a>>,
}

impl Earlier<'_> {
    pub fn items(&self, section: Section) -> impl Iterator<Item = Item<'_>> {
        let parts = self.parts.iter().filter(move |part| part.section == Some(section));
        parts.flat_map(|part| &part.items).map(|item| Item::read(item))
    }
}

/// An item without its margins.
pub struct Item<'a> {
    /// Its first line, unless that is a quotation.
    pub lead: &'a str,
    pub quoted: String,
    pub barred: String,
}

impl Item<'_> {
    pub fn read(item: &str) -> Item<'_> {
        let item = item.strip_prefix("- ").unwrap_or(item);
        // A fence holds a tool's output, whose own margins mean nothing.
        let lines = || item.lines().take_while(|line| !line.starts_with("  ```"));
        let marked =
            |mark| lines().filter_map(|line| line.trim_start().strip_prefix(mark)).collect::<Vec<_>>().join("\n");
        let lead = lines().next().filter(|line| !line.starts_with("> ")).unwrap_or_default();
        Item { lead, quoted: marked("> "), barred: marked("| ") }
    }

    /// Someone who edits a brief may leave the quotation mark out.
    pub fn words(self) -> String {
        if self.quoted.is_empty() { self.lead.to_owned() } else { self.quoted }
    }
}

/// Where the first brief or reminder lies in `text`.
pub fn locate(text: &str) -> Option<Range<usize>> {
    // One search for what both titles end in, so that a text of many briefs is passed over once.
    const MARK: &str = " from rewarm";
    let start = text.match_indices(MARK).find_map(|(at, _)| {
        let (before, rest) = text.split_at(at + MARK.len());
        let title = [TITLE, REMINDER_TITLE].into_iter().find(|title| before.ends_with(title))?;
        let rest = rest.trim_start_matches('\r').strip_prefix('\n')?;
        rest.starts_with(SOURCES).then(|| before.len() - title.len())
    })?;
    let end = text[start..].find(&format!("\n{END}")).map_or(text.len(), |at| start + at + 1 + END.len());
    Some(start..end)
}

pub fn without_briefs(mut text: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    while let Some(brief) = locate(text) {
        kept += &text[..brief.start];
        text = &text[brief.end..];
    }
    if kept.is_empty() { text.into() } else { (kept + text).into() }
}

/// The briefs that the person or a hook gave to a session, oldest first. What a tool printed is never among them.
pub fn given_to(session: &Session) -> Vec<Earlier<'_>> {
    let mut found = Vec::new();
    let (mut agent_started, mut tools_ran) = (false, false);
    for event in &session.events {
        let mut text = match &event.kind {
            EventKind::Prompt(prompt) => {
                tools_ran = false;
                &prompt.text.body[..]
            }
            EventKind::Compaction(_) => {
                tools_ran = false;
                continue;
            }
            EventKind::Supplied(text) | EventKind::Summary(text) => &text.body,
            EventKind::Injected(text) if !tools_ran => &text.body,
            EventKind::Call(_) | EventKind::Reply(_) => {
                agent_started = true;
                tools_ran |= matches!(event.kind, EventKind::Call(_));
                continue;
            }
            _ => continue,
        };
        while let Some(place) = locate(text) {
            if matches!(event.kind, EventKind::Injected(_)) && has_phrase(&text[..place.start].to_lowercase(), RELAYED)
            {
                break;
            }
            let brief = &text[place.clone()];
            let sources = brief.lines().find_map(|line| line.strip_prefix(SOURCES)).unwrap_or_default();
            let sources = sources.split(", ").filter_map(|source| source.trim().split_once(' ')).collect();
            found.push(Earlier { sources, opens_session: !agent_started, parts: parts(brief) });
            text = &text[place.end..];
        }
    }
    found
}

/// The sessions behind `briefs`, newest first, without the one called `own`.
pub fn sources<'a>(briefs: &[Earlier<'a>], own: &str) -> IndexSet<(&'a str, &'a str)> {
    // An id ends up in a file search and on a command line.
    let plain =
        |id: &str| id.len() <= 80 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let all = briefs.iter().rev().flat_map(|brief| &brief.sources);
    all.filter(|(harness, id)| *id != own && plain(harness) && plain(id)).copied().collect()
}

/// The sessions behind the briefs that were supplied to this one, newest first, through the whole chain.
pub fn ancestors(session: &Session) -> Vec<(Harness, String)> {
    let sources = sources(&given_to(session), &session.id);
    sources.into_iter().filter_map(|(harness, id)| Some((harness.parse().ok()?, id.to_owned()))).collect()
}
