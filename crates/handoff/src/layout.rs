//! How a brief is written down. Every line that rewarm writes has one of the marks below, and no quoted line starts at
//! the left edge. So quoted text cannot pass for a part of the brief, and a line without a mark is a person's edit.

use std::borrow::Cow;

use rewarm_session::{Call, ToolResult};

use crate::text::CUT;

pub const TITLE: &str = "# Handoff brief from rewarm";
pub const SUMMARY_TITLE: &str = "# Compacted history from rewarm";
pub const REMINDER_TITLE: &str = "# Reminder from rewarm";
pub const TITLES: [&str; 3] = [TITLE, SUMMARY_TITLE, REMINDER_TITLE];
pub const SOURCES: &str = "Sessions: ";
pub const UNTIL: &str = "Until: ";
pub const END: &str = "(End of rewarm's text.)";
pub const RECORD: &str = "· ";
pub const GAP: &str = "[… ";
/// Stands before a line that has a mark and is the person's all the same.
pub const EDITED: &str = "(edited) ";
pub const REPORT: &str = "A subagent reported";

/// In the order of printing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Opening,
    Pinned,
    State,
    #[default]
    Conversation,
    Focus,
    Files,
    Names,
}

pub const HEADINGS: [(Section, &str); 6] = [
    (Section::Pinned, "## Standing instructions"),
    (Section::State, "## State"),
    (Section::Conversation, "## Conversation, oldest first"),
    (Section::Focus, "## Next goal"),
    (Section::Files, "## Files as last read or written, indented by two spaces"),
    (Section::Names, "## Lines that hold other names in use"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Prompt,
    MidTurn,
    Answer,
    Refusal,
    Added,
    Reply,
    Question,
    Thought,
    Plan,
    Proposal,
    Summary,
    Report,
    /// A call, or another fact.
    #[default]
    Record,
    /// Steps that an earlier brief left out, and how many of them were the person's.
    Gap(usize, usize),
}

/// The first of a kind is written, and any other is read in stored briefs.
pub const LABELS: [(Kind, &str); 12] = [
    (Kind::Prompt, "Person:"),
    (Kind::MidTurn, "Person, while the agent worked:"),
    (Kind::Answer, "Person, answering:"),
    (Kind::Refusal, "Person, turning that down:"),
    (Kind::Added, "Person, writing in a brief:"),
    (Kind::Reply, "Agent:"),
    (Kind::Question, "Agent, asking:"),
    (Kind::Thought, "Agent, thinking:"),
    (Kind::Plan, "Agent's plan, which the person accepted:"),
    (Kind::Proposal, "Agent's plan, with no acceptance logged:"),
    (Kind::Proposal, "Agent's plan, not accepted:"),
    (Kind::Summary, "Agent's summary at a compaction:"),
];

impl Section {
    pub fn heading(self) -> &'static str {
        HEADINGS.iter().find(|(section, _)| *section == self).map_or("", |(_, heading)| heading)
    }
}

impl Kind {
    pub fn is_persons(self) -> bool {
        matches!(self, Kind::Prompt | Kind::MidTurn | Kind::Answer | Kind::Refusal | Kind::Added)
    }

    /// What stands before each line of its text. A record has a fence instead.
    pub fn margin(self) -> Option<&'static str> {
        (!self.label().is_empty()).then_some(if self.is_persons() { "> " } else { "| " })
    }

    pub fn label(self) -> &'static str {
        LABELS.iter().find(|(kind, _)| *kind == self).map_or("", |(_, label)| label)
    }
}

/// Something that was said or done, from a log or from a stored brief.
#[derive(Clone, Default)]
pub struct Step<'a> {
    pub section: Section,
    pub kind: Kind,
    /// The first line of a record. That of a call is made when it is needed.
    pub lead: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub call: Option<&'a Call>,
    pub result: Option<&'a ToolResult>,
}

impl<'a> Step<'a> {
    pub fn said(kind: Kind, text: impl Into<Cow<'a, str>>) -> Step<'a> {
        Step { kind, text: text.into(), ..Step::default() }
    }

    pub fn record(section: Section, lead: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Step<'a> {
        Step { section, lead: lead.into(), text: text.into(), ..Step::default() }
    }

    /// Its lines in a brief. Its text must be clean, and its lead one line.
    pub fn print(&self) -> String {
        // The fence is longer than any that the text holds, so the text cannot close it.
        let longest = self.text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (lead, margin, fence) = match self.kind.margin() {
            Some(margin) if self.section != Section::Conversation => (String::new(), margin, String::new()),
            Some(margin) => (format!("\n{}\n", self.kind.label()), margin, String::new()),
            None => (format!("{RECORD}{}\n", self.lead), "  ", format!("  {}\n", "`".repeat(3.max(longest + 1)))),
        };
        let blank = if fence.is_empty() { "" } else { "\n" };
        let marked = |line: &&str| if line.is_empty() { blank.to_owned() } else { format!("{margin}{line}\n") };
        let piece = |lines: &[&str]| match lines.iter().map(marked).collect::<String>().trim_matches('\n') {
            "" => String::new(),
            text => format!("{fence}{text}\n{fence}"),
        };
        let lines: Vec<&str> = self.text.lines().map(str::trim_end).collect();
        lead + &lines.split(|line| *line == CUT).map(piece).collect::<Vec<_>>().join(&format!("  {CUT}\n"))
    }
}
