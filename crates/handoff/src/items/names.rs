//! One original line for each name that is in use and that the rest of the brief does not show.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use rewarm_session::Tool;

use super::Source;
use crate::{
    calls::went_through,
    layout::{Kind, Section, Step},
    page::{Item, Page},
    text::{Secrets, first, fold, last, numbered},
    withheld::{is_withheld, output},
};

/// How many characters of a long line are kept on each side of a name.
const BESIDE: usize = 45;

/// How far back names are looked for, as a multiple of the size of the brief, and in how many bytes of one text.
const REACH: usize = 30;
const LONGEST_TEXT: usize = 30_000;

/// Texts are redacted in parts of this many bytes, each once for all the lines that are taken from it.
const CLEANED_PART: usize = 2_000;

/// What a name gains where the agent only saw it. Where the agent wrote it, it gains 1.
const SEEN: f32 = 0.3;

/// A name's score, and the number of each text that holds it with the offset there.
type Uses = (f32, Vec<(usize, usize)>);

struct Text<'a> {
    origin: &'a str,
    body: Cow<'a, str>,
    weight: f32,
    /// What an edit took out.
    replaced: String,
}

/// What a step wrote and what it printed. A step counts half as much after 15 others.
fn texts<'a>((age, step): (usize, &'a Step)) -> Vec<Text<'a>> {
    let weight = 15.0 / (15 + age) as f32;
    let text = |origin, body, factor| Text { origin, body, weight: weight * factor, replaced: String::new() };
    let name_of = |path: &'a str| path.rsplit(['/', '\\']).next().unwrap_or(path);
    let call = step.call.filter(|call| !is_withheld(call));
    let printed = call.map_or("".into(), |call| output(call, step.result));
    match call.map(|call| (&call.tool, call)) {
        None if step.kind == Kind::Report => vec![text("subagent", (*step.text).into(), 0.5)],
        None if step.kind.margin() == Kind::Reply.margin() => vec![text("agent", (*step.text).into(), 1.0)],
        Some((Tool::Edit { path, .. }, call)) if went_through(step.result) => {
            let (replaced, new): (_, String) = call.changes().into_iter().map(|it| (it.old, it.new + "\n")).unzip();
            vec![Text { replaced, ..text(name_of(path), new.into(), 1.0) }]
        }
        Some((Tool::Read { path }, _)) => vec![text(name_of(path), printed, SEEN)],
        Some((Tool::Shell { command: input, .. } | Tool::Search { pattern: input }, _)) => {
            vec![text("output", printed, SEEN), text("command", input.into(), 1.0)]
        }
        _ => vec![text("output", printed, SEEN)],
    }
}

impl Source<'_> {
    pub fn name_lines(&self, page: &Page, room: usize) -> Option<Item<'static>> {
        let (mut room, mut reach) = (room.checked_sub(100)?, REACH * self.size);
        let in_reach = |text: &Text| {
            reach = reach.saturating_sub(text.body.len().min(LONGEST_TEXT) + 50);
            reach > 0
        };
        let texts: Vec<Text> = self.steps.iter().rev().enumerate().flat_map(texts).take_while(in_reach).collect();
        let mut names: HashMap<&str, Uses> = HashMap::default();
        for (number, text) in texts.iter().enumerate() {
            for name in names_in(&text.body[..text.body.floor_char_boundary(LONGEST_TEXT)]) {
                let (score, places) = names.entry(name).or_default();
                if places.last().is_none_or(|place| place.0 != number) {
                    *score += text.weight;
                    places.push((number, name.as_ptr().addr() - text.body.as_ptr().addr()));
                }
            }
        }
        let told = page.entries().filter(|(section, _)| *section != Section::State);
        let mut shown: HashSet<&str> = told.flat_map(|(_, text)| names_in(text)).collect();
        let (mut ranked, mut lines): (Vec<_>, _) = (names.iter().collect(), Vec::new());
        ranked.sort_unstable_by(|a, b| b.1.0.total_cmp(&a.1.0).then(a.0.cmp(b.0)));
        let mut cleaned = HashMap::default();
        for (name, (_, places)) in ranked {
            // The best line holds other missing names too, and is neither long nor bare.
            let worth = |line: &str| {
                let missing = names_in(line).filter(|it| !shown.contains(it)).filter_map(|it| names.get(it));
                missing.map(|(score, _)| score).sum::<f32>() / (line.len().abs_diff(70) + 100) as f32
            };
            let places = places.iter().take(if shown.contains(name) { 0 } else { 6 }).rev();
            let candidates = places.map(|&(number, at)| (number, at, around(&texts[number].body, at, name)));
            let Some((number, at, line)) = candidates.max_by(|a, b| worth(a.2).total_cmp(&worth(b.2))) else {
                continue;
            };
            let Text { origin, body, .. } = &texts[number];
            let overlaps = |old: &str| !old.is_empty() && (old.contains(line) || line.contains(old));
            let replaces = |it: &Text| it.origin == *origin && overlaps(it.replaced.trim()) && !it.body.contains(line);
            // A line holds a secret if redaction changes any copy of it nearby.
            let part = at - at % CLEANED_PART;
            let near = Secrets::surroundings(body, part..part + CLEANED_PART);
            let mut is_clean = || {
                let clean = cleaned.entry((number, part)).or_insert_with(|| self.secrets.clean(near));
                clean == near || clean.matches(line).count() >= near.matches(line).count().max(1)
            };
            if !texts[..number].iter().any(replaces) && is_clean() {
                let entry = format!("{}: {}\n", fold(origin), fold(line));
                let Some(left) = room.checked_sub(entry.len() + 2) else { break };
                room = left;
                shown.extend(names_in(line));
                lines.push((number, at, entry));
            }
        }
        lines.sort_unstable();
        let text: String = lines.into_iter().map(|(.., entry)| entry).collect();
        let step = Step::record(Section::Names, "Each after its source, latest first", text);
        (!step.text.is_empty()).then_some(Item { step, rank: 0, most: usize::MAX })
    }
}

/// The line that holds a name, or the whole words near it if the line is long.
fn around<'a>(text: &'a str, at: usize, name: &str) -> &'a str {
    let (before, after) = (last(&text[..at], BESIDE), first(&text[at + name.len()..], BESIDE));
    let in_words = if before.len() < at { before.trim_start_matches(char::is_alphanumeric) } else { before };
    let before = before.rsplit_once('\n').map_or(in_words, |(_, line)| line);
    let in_words = if after.len() >= BESIDE { after.trim_end_matches(char::is_alphanumeric) } else { after };
    let after = after.split_once('\n').map_or(in_words, |(line, _)| line);
    let line = &text[at - before.len()..at + name.len() + after.len()];
    numbered(line).map_or(line, |(_, line)| line).trim()
}

/// The identifiers of several words, the file names and the hashes in a text.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
    let words = text.as_bytes().split(move |byte| !in_word(byte)).filter(|word| word.len() > 3);
    // Most words are plain ones.
    let words = words.filter(|word| !word.iter().all(u8::is_ascii_lowercase) || word.iter().all(u8::is_ascii_hexdigit));
    let words = words.filter_map(|word| Some(str::from_utf8(word).ok()?.trim_end_matches('.')));
    words.flat_map(|word| {
        is_file(word).then_some(word).into_iter().chain(word.split(['.', '-']).filter(|it| is_name(it)))
    })
}

fn is_file(word: &str) -> bool {
    const ENDINGS: [&str; 26] = [
        "rs", "go", "py", "js", "jsx", "ts", "tsx", "md", "mdx", "json", "yaml", "yml", "toml", "sh", "sql", "css",
        "html", "swift", "java", "kt", "rb", "php", "cs", "c", "h", "cpp",
    ];
    word.bytes().rposition(|byte| byte == b'.').is_some_and(|dot| dot > 1 && ENDINGS.contains(&&word[dot + 1..]))
}

fn is_name(word: &str) -> bool {
    let joins = |pair: &[u8]| matches!(pair, [b'a'..=b'z', b'A'..=b'Z' | b'_'] | [b'A'..=b'Z', b'_']);
    let is_hash = || word.bytes().all(|it| it.is_ascii_hexdigit()) && word.parse::<u64>().is_err();
    matches!(word.len(), 6..=64) && (word.as_bytes().windows(2).any(joins) || is_hash())
}
