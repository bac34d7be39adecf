//! One original line for each name that is in use and that the rest of the brief does not show.

use std::{borrow::Cow, ops::Range};

use foldhash::{HashMap, HashSet};
use rewarm_session::Tool;

use super::Source;
use crate::{
    calls::{is_withheld, output, went_through},
    layout::{Kind, Section},
    page::{Item, Page},
    text::{first, fold, last, numbered},
    timeline::Step,
};

/// How many characters of a long line are kept on each side of a name.
const BESIDE: usize = 45;

/// How many of the lines that hold a name are weighed.
const CANDIDATES: usize = 6;

/// How far back names are looked for, as a multiple of the size of the brief, and how much of one text.
const REACH: usize = 30;
const LONGEST_TEXT: usize = 30_000;

struct Text<'a> {
    origin: Cow<'a, str>,
    body: Cow<'a, str>,
    /// What a name gains by standing in it.
    weight: f32,
    /// The text that an edit took out.
    replaced: String,
}

#[derive(Default)]
struct Name {
    score: f32,
    /// The number of each text that holds it, and where.
    places: Vec<(usize, usize)>,
    last_text: Option<usize>,
}

impl<'a> Source<'a> {
    /// What a step wrote and what it printed. A name counts for more where the agent chose it than where it only saw it.
    fn texts(&self, step: &'a Step, weight: f32) -> Vec<Text<'a>> {
        let text = |origin: &'a str, body, factor: f32| Text {
            origin: origin.into(),
            body,
            weight: weight * factor,
            replaced: String::new(),
        };
        let Some(call) = step.call.filter(|call| !is_withheld(call)) else {
            return match step.kind {
                Kind::Reply | Kind::Plan | Kind::Proposal | Kind::Summary => {
                    vec![text("agent", step.text.as_ref().into(), 1.0)]
                }
                Kind::Report => vec![text("subagent", step.text.as_ref().into(), 0.5)],
                _ => Vec::new(),
            };
        };
        let printed = step.result.map_or("".into(), |result| output(call, result));
        let name_of = |path: &'a str| path.rsplit(['/', '\\']).next().unwrap_or(path);
        match &call.tool {
            Tool::Edit { path, .. } if went_through(step.result) => {
                let (replaced, new): (_, String) = call.changes().into_iter().map(|it| (it.old, it.new + "\n")).unzip();
                vec![Text { replaced, ..text(name_of(path), new.into(), 1.0) }]
            }
            Tool::Read { path } => vec![text(name_of(path), printed, 0.3)],
            Tool::Shell { command, .. } => vec![text("output", printed, 0.3), text("command", command.into(), 1.0)],
            Tool::Search { pattern } => vec![text("search", printed, 0.3), text("searched for", pattern.into(), 1.0)],
            _ => vec![text("output", printed, 0.3)],
        }
    }

    pub fn name_lines(&self, page: &Page, room: usize) -> Option<Item<'a>> {
        let mut reach = REACH * self.size;
        let steps = self.timeline.steps.iter().rev().enumerate();
        let texts = steps.flat_map(|(age, step)| self.texts(step, 1.0 / (1.0 + age as f32 / 15.0)));
        let in_reach =
            |it: &Text| reach.checked_sub(it.body.len().min(LONGEST_TEXT) + 50).map(|left| reach = left).is_some();
        let texts: Vec<Text> = texts.take_while(in_reach).collect();
        let mut names: HashMap<&str, Name> = HashMap::default();
        for (number, text) in texts.iter().enumerate() {
            for (at, word) in names_in(&text.body[..text.body.floor_char_boundary(LONGEST_TEXT)]) {
                let name = names.entry(word).or_default();
                if name.last_text.replace(number) != Some(number) {
                    name.score += text.weight;
                    name.places.extend((name.places.len() < CANDIDATES).then_some((number, at)));
                }
            }
        }
        let told = page.entries().filter(|(place, _)| place.0 != Section::Present);
        let mut shown: HashSet<&str> = told.flat_map(|(_, text)| names_in(text)).map(|(_, name)| name).collect();
        let mut ranked: Vec<_> = names.iter().filter(|(word, _)| !shown.contains(*word)).collect();
        ranked.sort_unstable_by(|a, b| b.1.score.total_cmp(&a.1.score).then(a.0.cmp(b.0)));
        let (mut lines, mut room) = (Vec::new(), room.checked_sub(100)?);
        for (word, name) in ranked {
            let worth = |line: &str| {
                let new = names_in(line).filter(|(_, it)| !shown.contains(it)).filter_map(|(_, it)| names.get(it));
                new.map(|name| name.score).sum::<f32>() / (line.len().abs_diff(70) + 100) as f32
            };
            if shown.contains(word) {
                continue;
            }
            let candidates = name
                .places
                .iter()
                .rev()
                .map(|&(number, at)| (number, at, around(&texts[number].body, at..at + word.len())));
            let Some((number, at, line)) = candidates.max_by(|a, b| worth(a.2).total_cmp(&worth(b.2))) else {
                continue;
            };
            let replaces = |later: &Text| {
                let old = later.replaced.trim();
                !old.is_empty()
                    && later.origin == texts[number].origin
                    && (old.contains(line) || line.contains(old))
                    && !later.body.contains(line)
            };
            // A line that redaction changes, once its surroundings are in view, holds a secret.
            if texts[..number].iter().any(replaces)
                || !self.secrets.clean_around(&texts[number].body, at..at).contains(line)
            {
                continue;
            }
            let entry = format!("{}: {}\n", fold(&texts[number].origin), fold(line));
            let Some(left) = room.checked_sub(entry.len() + 2) else { break };
            room = left;
            shown.extend(names_in(line).map(|(_, name)| name));
            lines.push((number, at, entry));
        }
        lines.sort_unstable();
        let body: String = lines.into_iter().map(|(_, _, entry)| entry).collect();
        (!body.is_empty()).then(|| Item::record((Section::Names, 0), "Each after its source, latest first", body))
    }
}

/// The line that holds a name, or the words near it if the line is long.
fn around(text: &str, name: Range<usize>) -> &str {
    let (before, after) = (last(&text[..name.start], BESIDE), first(&text[name.end..], BESIDE));
    let is_whole = |part: &str| part.chars().count() < BESIDE;
    let before = match before.rsplit_once('\n') {
        Some((_, line)) => line,
        None if is_whole(before) => before,
        None => before.trim_start_matches(char::is_alphanumeric),
    };
    let after = match after.split_once('\n') {
        Some((line, _)) => line,
        None if is_whole(after) => after,
        None => after.trim_end_matches(char::is_alphanumeric),
    };
    let line = &text[name.start - before.len()..name.end + after.len()];
    numbered(line).map_or(line, |(_, line)| line).trim()
}

/// The identifiers of several words, the file names and the hashes in a text, each with its offset.
fn names_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const ENDINGS: &str =
        "rs go py js jsx ts tsx md mdx json yaml yml toml sh sql css html swift java kt rb php cs c h cpp vue";
    let is_file = |word: &str| {
        word.rsplit_once('.')
            .is_some_and(|(stem, end)| stem.len() > 1 && end.len() < 6 && ENDINGS.split(' ').any(|it| it == end))
    };
    let is_name = |word: &&str| {
        let bytes = word.as_bytes();
        let is_hash = || {
            bytes.iter().all(u8::is_ascii_hexdigit)
                && bytes.iter().any(u8::is_ascii_digit)
                && bytes.iter().any(u8::is_ascii_lowercase)
        };
        let joins = |pair: &[u8]| {
            (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
                || (pair[0].is_ascii_alphabetic() && pair[1] == b'_')
        };
        (6..=64).contains(&word.len())
            && (bytes.windows(2).any(joins) || (matches!(word.len(), 7..=12 | 40) && is_hash()))
    };
    let words =
        text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.' | '-')).filter(|word| word.len() > 3);
    let names = words.map(|word| word.trim_end_matches('.')).flat_map(move |word| {
        Some(word).filter(|word| is_file(word)).into_iter().chain(word.split(['.', '-']).filter(is_name))
    });
    names.map(|name| (name.as_ptr().addr() - text.as_ptr().addr(), name))
}
