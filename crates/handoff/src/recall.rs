//! Searches whole sessions for what a brief left out.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use regex::{Regex, RegexBuilder};
use rewarm_session::{Call, EventKind, Session, Tool, ToolStatus};

use crate::{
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
    /// Such as "you", "agent" or "output of `go test`".
    pub source: String,
    pub text: String,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Person,
    Agent,
    Summary,
    Command,
    Edit(&'a str),
    Harness,
    Output(Option<&'a Tool>),
}

impl Source<'_> {
    /// What was said outranks what was merely printed.
    fn weight(self) -> f64 {
        match self {
            Source::Person => 1.4,
            Source::Agent => 1.25,
            Source::Summary | Source::Edit(_) => 1.1,
            Source::Output(_) => 1.0,
            Source::Command | Source::Harness => 0.9,
        }
    }

    fn label(self) -> String {
        let line = |text, most| Secrets::Redact.line(text, most);
        let code = |text, most| format!("`{}`", line(text, most));
        match self {
            Source::Edit(path) => format!("edit of {}", line(path, 160)),
            Source::Person => "you".to_owned(),
            Source::Agent => "agent".to_owned(),
            Source::Summary => "summary".to_owned(),
            Source::Command => "command".to_owned(),
            Source::Harness => "harness".to_owned(),
            Source::Output(Some(Tool::Shell { command, .. })) => format!("output of {}", code(command, 60)),
            Source::Output(Some(Tool::Read { path } | Tool::Edit { path, .. })) => format!("file {}", line(path, 160)),
            Source::Output(Some(Tool::Fetch { url })) => format!("page {}", line(url, 120)),
            Source::Output(Some(Tool::Search { pattern })) => format!("search for {}", code(pattern, 60)),
            Source::Output(Some(Tool::Delegate { description, .. })) => format!("subagent: {}", line(description, 60)),
            Source::Output(_) => "tool output".to_owned(),
        }
    }
}

struct Hit<'a> {
    session: &'a str,
    at: Timestamp,
    source: Source<'a>,
    text: Cow<'a, str>,
    /// Where each word was found, and which word it was, in order.
    found: Vec<(usize, usize)>,
}

/// The `most` passages that best match `words`, best first, each redacted and at most 700 bytes long.
/// Case is ignored, rare words count for more, and so do words that stand close together.
pub fn recall(sessions: &[Session], words: &[String], most: usize) -> Vec<Passage> {
    let words = words.iter().flat_map(|words| words.split_whitespace()).take(MOST_WORDS);
    let pattern = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build().ok();
    let words: Vec<Regex> = words.filter_map(pattern).collect();
    let (mut hits, mut searched) = (Vec::new(), 0.0);
    for session in sessions {
        each_text(session, |at, source, text| {
            searched += 1.0;
            let found = find(&words, &text);
            if !found.is_empty() {
                hits.push(Hit { session: &session.id, at, source, text, found });
            }
        });
    }
    let holding = |word| hits.iter().filter(|hit| hit.found.iter().any(|(_, it)| *it == word)).count().max(1);
    let rarity: Vec<f64> = (0..words.len()).map(|word| 1.0 + (searched / holding(word) as f64).ln_1p()).collect();
    let mut ranked: Vec<_> = hits.iter().rev().map(|hit| (densest(&hit.found, &rarity), hit)).collect();
    let worth = |((score, _), hit): &((f64, usize), &Hit)| score * hit.source.weight();
    ranked.sort_by(|a, b| worth(b).total_cmp(&worth(a)).then(b.1.at.cmp(&a.1.at)));
    let mut seen = HashSet::default();
    let passages = ranked.into_iter().filter_map(|((_, start), hit)| {
        // The words are looked for again after redaction, so that a search cannot spell out a secret.
        let near = Secrets::Redact.clean_around(&hit.text, start..start + PASSAGE);
        let (score, start) = densest(&find(&words, &near), &rarity);
        let text = excerpt(&near, start);
        (score > 0.0 && seen.insert(fold(&text))).then(|| Passage {
            session: hit.session.to_owned(),
            at: hit.at,
            source: hit.source.label(),
            text,
        })
    });
    passages.take(most).collect()
}

fn each_text<'a>(session: &'a Session, mut visit: impl FnMut(Timestamp, Source<'a>, Cow<'a, str>)) {
    let mut tools: HashMap<&str, &Tool> = HashMap::default();
    // An earlier search holds the words, and is no answer to this one.
    let is_recall = |tool: &Tool| matches!(tool, Tool::Shell { command, .. } if command.contains("rewarm") && command.contains(" recall "));
    for event in &session.events {
        if let EventKind::Call(call @ Call { tool: Tool::Edit { path, .. }, .. }) = &event.kind {
            call.changes().into_iter().for_each(|change| visit(event.at, Source::Edit(path), change.new.into()));
        }
        let mut visit = |source, text: &'a String| visit(event.at, source, text.into());
        match &event.kind {
            EventKind::Prompt(prompt) => visit(Source::Person, &prompt.text.body),
            EventKind::Reply(text) | EventKind::Thought(text) => visit(Source::Agent, &text.body),
            EventKind::Summary(text) if stored::locate(&text.body).is_none() => visit(Source::Summary, &text.body),
            EventKind::Report { text, .. } => visit(Source::Output(None), &text.body),
            EventKind::Injected(text) if stored::locate(&text.body).is_none() => visit(Source::Harness, &text.body),
            EventKind::Call(call) => {
                tools.insert(&call.id, &call.tool);
                match &call.tool {
                    Tool::Shell { command, .. } if !is_recall(&call.tool) => visit(Source::Command, command),
                    Tool::Plan { text } | Tool::TaskAdded { subject: text } => visit(Source::Agent, text),
                    Tool::Ask { questions } => questions.iter().for_each(|question| visit(Source::Agent, question)),
                    _ => {}
                }
            }
            EventKind::ToolResult(outcome) => match (&outcome.status, tools.get(outcome.call.as_str()).copied()) {
                (ToolStatus::Refused { reason }, _) => visit(Source::Person, reason),
                (ToolStatus::Answered(answers), _) => {
                    answers.iter().for_each(|(_, answer)| visit(Source::Person, answer))
                }
                (_, tool) if !tool.is_some_and(is_recall) => visit(Source::Output(tool), &outcome.output.body),
                _ => {}
            },
            _ => {}
        }
    }
}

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
