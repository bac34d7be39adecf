//! The text of the files being worked on, rebuilt from what the agent read and wrote.

use foldhash::HashSet;
use indexmap::IndexMap;
use rewarm_session::{Call, Tool};

use super::Source;
use crate::{
    calls::{relative, went_through},
    layout::{Section, Step},
    page::Item,
    redact::MARK,
    text::{CUT, numbered},
    withheld::is_withheld,
};

/// How many of the last reads and edits are looked at.
const TOUCHES: usize = 120;

/// How many lines are shown on each side of an edit, where they are known.
const CONTEXT: usize = 4;

/// A passage is taken or left in blocks of this many lines.
const BLOCK: usize = 8;

/// A read or an edit, with its path and its output.
type Touch<'a> = (&'a Call, &'a str, &'a str);

#[derive(Default)]
struct File {
    /// What each touch showed or wrote, by the touch's number, with all later edits applied.
    passages: Vec<(usize, String)>,
    shown: HashSet<String>,
}

impl File {
    fn replay(touches: &[Touch], path: &str, source: &Source) -> File {
        let mut passages = Vec::new();
        for (at, (call, _, output)) in touches.iter().enumerate().rev().filter(|(_, touch)| touch.1 == path) {
            if let Tool::Edit { whole, .. } = call.tool {
                passages.retain(|_| !whole);
                for change in call.changes() {
                    passages.iter_mut().for_each(|(_, text)| apply(text, &change.old, &change.new));
                    passages.push((at, change.new));
                }
            } else if let Some(text) = without_numbers(output) {
                passages.retain(|_| call.lines().is_some());
                passages.push((at, text));
            }
        }
        let cleaned: Vec<_> =
            passages.iter().map(|(_, raw)| (raw, source.secrets.excerpt(raw, 2 * source.size))).collect();
        // An edit of a secret's value lacks the name, which a passage around it has.
        let redacted: Vec<_> = cleaned.iter().filter(|(_, clean)| clean.contains(MARK)).collect();
        let is_secret = |raw: &str, clean: &str| {
            let mut places = redacted.iter().filter_map(|(around, _)| Some((around, around.find(raw)?)));
            places.any(|(around, at)| !source.secrets.clean_around(around, at..at + raw.len()).contains(clean))
        };
        let kept =
            passages.iter().zip(&cleaned).filter(|(_, (raw, clean))| clean.contains(MARK) || !is_secret(raw, clean));
        File { passages: kept.map(|((at, _), (_, clean))| (*at, clean.clone())).collect(), ..File::default() }
    }

    /// The parts of what a touch read or wrote that are not shown yet.
    fn news(&mut self, touch: usize) -> String {
        let mut runs = Vec::new();
        for (_, passage) in self.passages.iter().filter(|(at, _)| *at == touch) {
            let mut longer = self.passages.iter().rev().filter(|(_, text)| text.len() > passage.len());
            let found = longer.find_map(|(_, text)| with_context(text, passage));
            let lines: Vec<&str> = found.unwrap_or(passage).lines().collect();
            let is_new = |block: &&[&str]| block.iter().any(|line| is_telling(line) && !self.shown.contains(*line));
            let blocks: Vec<&[&str]> = lines.chunks(BLOCK).collect();
            runs.extend(
                blocks.split(|it| !is_new(it)).filter(|run| !run.is_empty()).map(|run| run.concat().join("\n")),
            );
            self.shown.extend(lines.into_iter().map(str::to_owned));
        }
        runs.join(&format!("\n{CUT}\n"))
    }
}

/// A short line, such as a closing brace, stands in many places of a file.
fn is_telling(line: &str) -> bool {
    line.trim().len() >= 12
}

fn with_context<'a>(text: &'a str, passage: &str) -> Option<&'a str> {
    let (before, after) = text.split_once(passage).filter(|_| is_telling(passage))?;
    let start = before.rmatch_indices('\n').nth(CONTEXT).map_or(0, |(at, _)| at + 1);
    let lost = after.match_indices('\n').nth(CONTEXT).map_or(0, |(at, _)| after.len() - at);
    Some(&text[start..text.len() - lost])
}

fn apply(passage: &mut String, old: &str, new: &str) {
    if !old.is_empty() && passage.contains(old) {
        *passage = passage.replace(old, new);
        return;
    }
    // The edit may overlap an end of the passage, whose lines there are then out of date.
    let lines: Vec<&str> = passage.lines().collect();
    let is_replaced = |line: &&&str| old.contains(line.trim());
    let stale = |end: Vec<&&str>| if end.iter().any(|line| is_telling(line)) { end.len() } else { 0 };
    let front = stale(lines.iter().take_while(is_replaced).collect());
    let back = stale(lines[front..].iter().rev().take_while(is_replaced).collect());
    *passage = lines[front..lines.len() - back].join("\n");
}

/// A file's text from a read's output. Where the lines are numbered, the others are the tool's remarks.
fn without_numbers(output: &str) -> Option<String> {
    let lines: Vec<(usize, &str)> = output.lines().filter_map(numbered).collect();
    if lines.len() > 1 && lines.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0) {
        return Some(lines.iter().flat_map(|(_, line)| [line, "\n"]).collect());
    }
    output.lines().nth(2).map(|_| output.to_owned())
}

impl Source<'_> {
    /// The passages that were last read or written, newest first.
    pub fn file_texts(&self) -> impl Iterator<Item = Item<'_>> {
        let done = self.steps.iter().rev().filter(|step| went_through(step.result));
        let touches = done.filter_map(|step| match &step.call?.tool {
            Tool::Read { path } | Tool::Edit { path, .. } => Some((step.call?, &**path, &*step.result?.output.body)),
            _ => None,
        });
        let touches: Vec<Touch> = touches.filter(|(call, ..)| !is_withheld(call)).take(TOUCHES).collect();
        let mut files: IndexMap<&str, File> = IndexMap::new();
        (0..touches.len()).filter_map(move |at| {
            let (call, path, output) = touches[at];
            let text = files.entry(path).or_insert_with(|| File::replay(&touches, path, self)).news(at);
            let rank = files.get_index_of(path)? * TOUCHES + at;
            let is_read = matches!(call.tool, Tool::Read { .. });
            // The conversation shows the output of its last step.
            let is_told = is_read && output.len() < self.size / 6 && self.steps.last()?.call == Some(call);
            let lead = format!("From {}, as {}", relative(path, self.root), if is_read { "read" } else { "edited" });
            let step = Step::record(Section::Files, lead, text);
            (!is_told && !step.text.is_empty()).then_some(Item { step, rank, most: self.size / 10 })
        })
    }
}
