//! The text of the files being worked on, rebuilt from what the agent read and wrote.

use foldhash::{HashMap, HashSet};
use rewarm_session::{Call, Tool, ToolResult};

use super::Source;
use crate::{
    calls::{is_withheld, relative, went_through},
    layout::Section,
    page::Item,
    text::{CUT, numbered},
};

/// How many of the last reads and edits are looked at.
const TOUCHES: usize = 120;

/// How many lines are shown on each side of an edit, where they are known.
const CONTEXT: usize = 4;

/// A passage is taken or left in blocks of this many lines.
const BLOCK: usize = 8;

/// A shorter line, such as a closing brace, stands in many places of a file.
const TELLING: usize = 12;

struct Touch<'a> {
    path: &'a str,
    call: &'a Call,
    result: &'a ToolResult,
}

/// What one read showed or one edit wrote, with all later edits applied.
struct Passage {
    touch: usize,
    text: String,
    is_written: bool,
}

#[derive(Default)]
struct File {
    passages: Vec<Passage>,
    shown: HashSet<String>,
}

impl File {
    fn replay(touches: &[Touch], path: &str, source: &Source) -> File {
        let mut file = File::default();
        for (touch, it) in touches.iter().enumerate().rev().filter(|(_, it)| it.path == path) {
            if let Tool::Edit { whole, .. } = it.call.tool {
                file.passages.retain(|_| !whole);
                for change in it.call.changes() {
                    file.passages.iter_mut().for_each(|passage| passage.apply(&change.old, &change.new));
                    file.passages.push(Passage { touch, text: change.new, is_written: true });
                }
            } else if let Some(text) = without_numbers(&it.result.output.body) {
                file.passages.retain(|_| it.call.lines().is_some());
                file.passages.push(Passage { touch, text, is_written: false });
            }
        }
        file.passages.iter_mut().for_each(|it| it.text = source.secrets.excerpt(&it.text, 2 * source.size));
        file
    }

    /// The lines of a passage, with those around it if a read shows them.
    fn lines(&self, passage: &Passage) -> Vec<String> {
        let around = self.passages.iter().rev().filter(|it| passage.is_written && it.text.len() > passage.text.len());
        let found = around
            .filter(|_| passage.text.len() >= TELLING)
            .find_map(|it| Some((&it.text, it.text.find(&passage.text)?)));
        let text = found.map_or(&*passage.text, |(text, at)| {
            let start = text[..at].rmatch_indices('\n').nth(CONTEXT).map_or(0, |(at, _)| at + 1);
            let end = at + passage.text.len();
            &text[start..text[end..].match_indices('\n').nth(CONTEXT).map_or(text.len(), |(at, _)| end + at)]
        });
        text.lines().map(str::to_owned).collect()
    }

    /// The parts of what a touch read or wrote that are not shown yet.
    fn news(&mut self, touch: usize) -> String {
        let passages: Vec<_> = self.passages.iter().filter(|it| it.touch == touch).map(|it| self.lines(it)).collect();
        let mut runs = Vec::new();
        for lines in passages {
            let is_new =
                |block: &[String]| block.iter().any(|it| it.trim().len() >= TELLING && !self.shown.contains(it));
            let blocks: Vec<&[String]> = lines.chunks(BLOCK).collect();
            let new = blocks.split(|block| !is_new(block)).filter(|run| !run.is_empty());
            runs.extend(new.map(|run| run.concat().join("\n")));
            self.shown.extend(lines);
        }
        runs.join(&format!("\n{CUT}\n"))
    }
}

impl Passage {
    fn apply(&mut self, old: &str, new: &str) {
        if !old.is_empty() && self.text.contains(old) {
            self.text = self.text.replace(old, new);
            return;
        }
        // The edit may overlap an end of the passage, whose lines there are then out of date.
        let lines: Vec<&str> = self.text.lines().collect();
        let is_replaced = |line: &&&str| old.contains(line.trim());
        let stale = |end: Vec<&&str>| if end.iter().any(|line| line.trim().len() >= TELLING) { end.len() } else { 0 };
        let front = stale(lines.iter().take_while(is_replaced).collect());
        let back = stale(lines[front..].iter().rev().take_while(is_replaced).collect());
        if front + back > 0 {
            self.text = lines[front..lines.len() - back].join("\n");
        }
    }
}

/// A file's text from a read's output. Where the lines are numbered, the others are the tool's remarks.
fn without_numbers(output: &str) -> Option<String> {
    let lines: Vec<(usize, &str)> = output.lines().filter_map(numbered).collect();
    if lines.len() > 1 && lines.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0) {
        return Some(lines.iter().flat_map(|(_, line)| [line, "\n"]).collect());
    }
    (output.lines().count() > 2).then(|| output.to_owned())
}

impl<'a> Source<'a> {
    /// The passages that were last read or written, newest first.
    pub fn file_texts(&'a self) -> impl Iterator<Item = Item<'a>> {
        let done = self.timeline.steps.iter().rev().filter(|step| went_through(step.result));
        let touches = done.filter_map(|step| match &step.call?.tool {
            Tool::Read { path } | Tool::Edit { path, .. } => {
                Some(Touch { path, call: step.call?, result: step.result? })
            }
            _ => None,
        });
        let touches: Vec<Touch> = touches.filter(|touch| !is_withheld(touch.call)).take(TOUCHES).collect();
        let mut files: HashMap<&str, File> = HashMap::default();
        (0..touches.len()).filter_map(move |at| {
            let Touch { path, call, .. } = touches[at];
            let text = files.entry(path).or_insert_with(|| File::replay(&touches, path, self)).news(at);
            let how = if matches!(call.tool, Tool::Edit { .. }) { "as edited" } else { "as read" };
            let item = Item::record((Section::Files, at), format!("From {}, {how}", relative(path, self.root)), text);
            (!item.body.is_empty()).then_some(Item { most: self.size / 10, ..item })
        })
    }
}
