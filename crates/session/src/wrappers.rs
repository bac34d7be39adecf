//! Parts the person's words from what a harness, an editor, a skill or a plugin put around them. Plugins borrow each
//! other's wrappers, so one rule serves every harness.
//!
//! People paste markup too, and to lose their words is the worse mistake. So a wrapper must have a known kind of name,
//! be closed, start a line or end the message, and stand outside fenced code.

use std::ops::Range;

use crate::{Detail, EventKind, Prompt, Text, markup};

/// How the names of wrapping tags start or end, with `_` written as `-`.
const TAG_STARTS: &[&str] = &[
    "auto-slash-command",
    "bash-input",
    "bash-std",
    "command-args",
    "command-instruction",
    "command-message",
    "command-name",
    "dcp-",
    "editor-context",
    "environment-context",
    "environment-details",
    "ide-",
    "in-app-browser",
    "local-command-",
    "skill-content",
    "skill-instruction",
    "subagent-notification",
    "system-directive",
    "system-instruction",
    "task-notification",
    "turn-aborted",
    "ultrawork-mode",
    "user-shell-command",
];
const TAG_ENDS: &[&str] = &["-reminder", "-reminders", "-submit-hook", "-start-hook"];
/// These two have everyday names, so their attributes must fit too.
const SKILL: &str = "<skill name=\"";
const FILE: &str = "<file name=\"/";
/// Wrappers may put the person's own words in one of these.
const REQUEST_TAGS: &[&str] = &["user-request", "user_request", "user-task", "user_query"];

/// Wrappers without tags, which open a message: how each starts and ends. An empty end is that of the message.
const PREAMBLES: &[(&str, &str)] = &[
    ("# ", "\n## My request for Codex:"),
    ("# Context from my IDE setup:", "\n## My request:"),
    ("# Files mentioned by the user:", "\n## My request:"),
    ("[search-mode]", "\n---\n"),
    ("[analyze-mode]", "\n---\n"),
    ("[SYSTEM DIRECTIVE", ""),
    ("[SYSTEM REMINDER", ""),
    ("[BACKGROUND TASK ", ""),
];

/// A message in the person's name, taken apart.
#[derive(Default)]
pub struct Message {
    pub said: Text,
    pub wrappers: Vec<EventKind>,
}

impl Message {
    /// `text` must have its words, even in a read that does not keep them.
    pub fn new(text: Text) -> Message {
        let spans = wrappers(&text.body);
        if spans.is_empty() {
            return Message { said: text, wrappers: Vec::new() };
        }
        let (mut message, mut end, mut around) = (Message::default(), 0, Vec::new());
        for span in spans {
            around.push(&text.body[end..span.start]);
            end = span.end;
            message.wrappers.push(event(&text.body[span]));
        }
        around.push(&text.body[end..]);
        let wrapped = text.body.len() - around.iter().map(|piece| piece.len()).sum::<usize>();
        let pieces = around.into_iter().map(|piece| piece.trim().trim_start_matches("---\n").trim_start());
        let said = pieces.filter(|piece| !matches!(*piece, "" | "---")).collect::<Vec<_>>().join("\n\n");
        let is_whole = |tag: &&&str| said.starts_with(&format!("<{tag}>")) && said.ends_with(&format!("</{tag}>"));
        let request = REQUEST_TAGS.iter().find(is_whole).and_then(|tag| markup::inside(&said, tag));
        message.said = match (request.unwrap_or(&said).trim(), &message.wrappers[0]) {
            ("", EventKind::Skill { name, .. }) => format!("/skill:{name}").into(),
            // A file by itself is the task.
            ("", _) if text.body.starts_with(FILE) => return Message { said: text, wrappers: Vec::new() },
            ("", _) => Text::default(),
            (said, _) => Text { bytes: text.bytes.saturating_sub(wrapped).max(said.len()), body: said.to_owned() },
        };
        message
    }

    pub fn append(&mut self, more: Message) {
        self.said.append(more.said);
        self.wrappers.extend(more.wrappers);
    }

    pub fn has_prompt(&self) -> bool {
        self.said.bytes > 0 || self.wrappers.is_empty()
    }

    /// The prompt, unless there is nothing but wrappers, and then these.
    pub fn events(self, typed: bool, mid_turn: bool, detail: Detail) -> impl Iterator<Item = EventKind> {
        let prompt = self.has_prompt().then_some(EventKind::Prompt(Prompt { text: self.said, typed, mid_turn }));
        prompt.into_iter().chain(self.wrappers).map(move |mut event| {
            if let EventKind::Prompt(Prompt { text, .. }) | EventKind::Injected(text) | EventKind::Skill { text, .. } =
                &mut event
                && !detail.keeps_words()
            {
                text.body = String::new();
            }
            event
        })
    }
}

fn event(wrapper: &str) -> EventKind {
    match markup::inside(wrapper, "skill").filter(|_| wrapper.starts_with(SKILL)) {
        Some(body) => EventKind::Skill { name: markup::first_attribute(wrapper), text: body.trim().into() },
        None => EventKind::Injected(wrapper.into()),
    }
}

/// Where the wrappers lie, in order.
fn wrappers(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::from_iter(preamble(text));
    let mut unclosed = Vec::new();
    let (mut searched, mut is_fenced) = (0, false);
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let after = spans.last().map_or(0, |span| span.end);
        let Some(name) = (at >= after).then(|| wrapping_tag(&text[at..])).flatten() else { continue };
        is_fenced ^= text[searched.max(after)..at].matches("```").count() % 2 == 1;
        searched = at;
        let closing = format!("</{name}>");
        let before = text[after..at].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        if is_fenced || unclosed.contains(&name) || !(starts_line || text.trim_end().ends_with(&closing)) {
            continue;
        }
        match memchr::memmem::find(&text.as_bytes()[at..], closing.as_bytes()) {
            // Skills and files are put before the words, never among them.
            Some(_) if matches!(name, "skill" | "file") && !before.trim().is_empty() => {}
            Some(length) => spans.push(at..at + length + closing.len()),
            None if unclosed.len() < TAG_STARTS.len() => unclosed.push(name),
            None => break,
        }
    }
    spans
}

fn preamble(text: &str) -> Option<Range<usize>> {
    let mut fitting = PREAMBLES.iter().filter(|(start, _)| text.trim_start().starts_with(start));
    fitting.find_map(|(_, end)| Some(0..if end.is_empty() { text.len() } else { text.find(end)? + end.len() }))
}

/// The name of the tag that `text` starts with, if it is a wrapper's.
fn wrapping_tag(text: &str) -> Option<&str> {
    let name = &text[1..];
    let name = &name[..name.find(|it: char| !it.is_ascii_alphabetic() && it != '-' && it != '_')?];
    let is_known = || {
        let name = name.to_ascii_lowercase().replace('_', "-");
        TAG_STARTS.iter().any(|start| name.starts_with(start)) || TAG_ENDS.iter().any(|end| name.ends_with(end))
    };
    let is_skill = || text.starts_with(SKILL) && text.split('"').nth(2) == Some(" location=");
    (name.contains(['-', '_']) && is_known() || is_skill() || text.starts_with(FILE)).then_some(name)
}
