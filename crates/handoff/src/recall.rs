//! Searches whole sessions for what a brief left out.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use rewarm_session::{Call, Event, EventKind, Session, Tool, ToolStatus};

use crate::{
    calls::describe,
    redact::is_asked_secret,
    stored,
    text::{Secrets, fold},
};

/// The longest passage, in bytes, and how much of it comes before the first word found.
const PASSAGE: usize = 700;
const LEAD: usize = 200;
const MOST_WORDS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub session: String,
    pub at: Timestamp,
    /// Such as "you", "agent" or "output (Ran `go test`)".
    pub source: String,
    pub text: String,
}

/// The name of a kind of text, and its weight: what was said outranks what was merely printed.
type Source = (&'static str, f64);

const PERSON: Source = ("you", 1.4);
const AGENT: Source = ("agent", 1.25);
const OUTPUT: Source = ("output", 1.0);

/// The `most` passages that best match `words`, best first, each redacted and at most 700 bytes long.
/// Case is ignored, rare words count for more, and so do words that stand close together.
pub fn recall(sessions: &[Session], words: &[String], most: usize) -> Vec<Passage> {
    let words = words.iter().flat_map(|words| words.split_whitespace()).take(MOST_WORDS);
    let pattern = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok();
    let words: Vec<Regex> = words.filter_map(pattern).collect();
    let (mut hits, mut searched, mut calls) = (Vec::new(), 0.0, HashMap::default());
    let mut previous = Cow::Borrowed("");
    for (session, event) in sessions.iter().flat_map(|it| it.events.iter().map(move |event| (it, event))) {
        let call = match &event.kind {
            EventKind::Call(call) => Some(*calls.entry(&call.id).insert_entry(&**call).get()),
            EventKind::ToolResult(result) => calls.get(&result.call).copied(),
            _ => None,
        };
        for (source, text) in texts(event).into_iter().filter(|_| !call.is_some_and(is_recall)) {
            searched += 1.0;
            let is_secret = is_asked_secret(&std::mem::replace(&mut previous, text.clone()), &text);
            let found = if is_secret { Vec::new() } else { find(&words, &text) };
            hits.extend((!found.is_empty()).then_some((found, text, source, call, session, event.at)));
        }
    }
    let holding = |word| hits.iter().filter(|(found, ..)| found.iter().any(|(_, it)| *it == word)).count().max(1);
    let rarity: Vec<f64> = (0..words.len()).map(|word| 1.0 + (searched / holding(word) as f64).ln_1p()).collect();
    let worth = |found, (_, weight): Source| Some(densest(found, &rarity)).map(|(score, at)| (score * weight, at));
    let mut ranked: Vec<_> = hits.iter().rev().filter_map(|hit| Some((worth(&hit.0, hit.2)?, hit))).collect();
    ranked.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
    let mut seen = HashSet::default();
    let passages = ranked.into_iter().filter_map(|((_, start), (_, text, (name, _), call, session, at))| {
        // The words are looked for again after redaction, so that a search cannot spell out a secret. Where the text
        // was cut, a secret at the start may have lost its name.
        let near = Secrets::Redact.clean_around(text, start..start + PASSAGE);
        let near = &near[near.floor_char_boundary(if start > Secrets::BEFORE { Secrets::BEFORE / 4 } else { 0 })..];
        let (score, start) = densest(&find(&words, near), &rarity);
        let text = excerpt(near, start);
        let done =
            call.filter(|_| *name != PERSON.0).map(|call| format!(" ({})", describe(call, "", 60, Secrets::Redact)));
        let source = Secrets::Redact.line(&format!("{name}{}", done.unwrap_or_default()), 200);
        (score > 0.0 && seen.insert(fold(&text))).then(|| Passage {
            session: session.id.clone(),
            at: *at,
            source,
            text,
        })
    });
    passages.take(most).collect()
}

/// An earlier search holds the words, and is no answer to this one.
fn is_recall(call: &Call) -> bool {
    matches!(&call.tool, Tool::Shell { command, .. } if command.contains("rewarm") && command.contains(" recall "))
}

fn texts(event: &Event) -> Vec<(Source, Cow<'_, str>)> {
    let (source, text) = match &event.kind {
        EventKind::Prompt(prompt) => (PERSON, &prompt.text.body),
        EventKind::Reply(text) | EventKind::Thought(text) => (AGENT, &text.body),
        EventKind::Summary(text) if stored::locate(&text.body).is_none() => (("summary", 1.1), &text.body),
        EventKind::Injected(text) if stored::locate(&text.body).is_none() => (("harness", 0.9), &text.body),
        EventKind::Report { text, .. } => (("subagent", 1.0), &text.body),
        EventKind::Call(call) => match &call.tool {
            Tool::Shell { command, .. } => (("command", 0.9), command),
            Tool::Plan { text } | Tool::TaskAdded { subject: text } => (AGENT, text),
            Tool::Ask { questions } => return questions.iter().map(|it| (AGENT, it.into())).collect(),
            _ => return call.changes().into_iter().map(|it| (("edit", 1.1), it.new.into())).collect(),
        },
        EventKind::ToolResult(result) => match &result.status {
            ToolStatus::Refused { reason } => (PERSON, reason),
            ToolStatus::Answered(answers) => return answers.iter().map(|(_, it)| (PERSON, it.into())).collect(),
            _ => (OUTPUT, &result.output.body),
        },
        _ => return Vec::new(),
    };
    vec![(source, text.into())]
}

/// Where each word stands in a text, and which word it is, in order.
fn find(words: &[Regex], text: &str) -> Vec<(usize, usize)> {
    const PER_WORD: usize = 200;
    let each = words.iter().enumerate();
    let mut found: Vec<_> =
        each.flat_map(|(word, it)| it.find_iter(text).take(PER_WORD).map(move |found| (found.start(), word))).collect();
    found.sort_unstable();
    found
}

/// The score and the start of the stretch, one passage long, that holds the most telling words.
fn densest(found: &[(usize, usize)], rarity: &[f64]) -> (f64, usize) {
    let mut best = (0.0, 0);
    for (index, (start, _)) in found.iter().enumerate() {
        let near = found[index..].iter().take_while(|(at, _)| at - start < PASSAGE - LEAD - 50);
        let present = near.fold(0_u32, |present, (_, word)| present | 1 << word);
        let score = rarity.iter().enumerate().filter(|(word, _)| present & 1 << word != 0).map(|(_, it)| it).sum();
        if score > best.0 {
            best = (score, *start);
        }
    }
    best
}

fn excerpt(text: &str, found: usize) -> String {
    let from = text.ceil_char_boundary(found.saturating_sub(LEAD));
    let start = if from == 0 { 0 } else { text[from..found].find('\n').map_or(from, |at| from + at + 1) };
    let end = text.floor_char_boundary(start + PASSAGE - 2 * '…'.len_utf8());
    let mark = |cut| if cut { "…" } else { "" };
    [mark(start > 0), text[start..end].trim(), mark(end < text.len())].concat()
}
