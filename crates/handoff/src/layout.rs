//! How a brief is written down. Every line that rewarm writes has one of the marks below, and no quoted line starts at
//! the left edge. So quoted text cannot pass for a part of the brief, and a line without a mark is a person's edit.

use crate::text::CUT;

pub const TITLE: &str = "# Handoff brief from rewarm";
pub const SUMMARY_TITLE: &str = "# Compacted history from rewarm";
pub const REMINDER_TITLE: &str = "# Reminder from rewarm";
pub const SOURCES: &str = "Sessions: ";
pub const UNTIL: &str = "Until: ";
pub const END: &str = "(End of rewarm's text.)";

pub const RECORD: &str = "· ";
pub const GAP: &str = "[… ";
pub const INDENT: &str = "  ";

pub const EDITED: &str = "Files edited, latest first: ";
pub const OPEN_TASKS: &str = "Open on the agent's task list";
pub const REPORT: &str = "A subagent reported";

/// In the order of printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Pinned,
    Present,
    Conversation,
    Focus,
    Files,
    Names,
}

impl Section {
    pub const ALL: [Section; 6] =
        [Section::Pinned, Section::Present, Section::Conversation, Section::Focus, Section::Files, Section::Names];

    pub fn heading(self) -> &'static str {
        match self {
            Section::Pinned => "## Standing instructions",
            Section::Present => "## State",
            Section::Conversation => "## Conversation, oldest first",
            Section::Focus => "## Next goal",
            Section::Files => "## Files as last read or written, indented by two spaces",
            Section::Names => "## Lines that hold other names in use",
        }
    }
}

/// What a step of the conversation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prompt,
    MidTurn,
    Answer,
    Refusal,
    /// What the person wrote into a brief.
    Added,
    Reply,
    Question,
    Thought,
    Plan,
    /// A plan that the person has not accepted.
    Proposal,
    Summary,
    Report,
    /// A call, or something else that happened.
    Record,
    /// Steps that an earlier brief left out, and how many of them were the person's.
    Gap(usize, usize),
}

pub const LABELS: [(Kind, &str); 11] = [
    (Kind::Prompt, "Person:"),
    (Kind::MidTurn, "Person, while the agent worked:"),
    (Kind::Answer, "Person, answering:"),
    (Kind::Refusal, "Person, turning that down:"),
    (Kind::Added, "Person, writing in a brief:"),
    (Kind::Reply, "Agent:"),
    (Kind::Question, "Agent, asking:"),
    (Kind::Thought, "Agent, thinking:"),
    (Kind::Plan, "Agent's plan, which the person accepted:"),
    (Kind::Proposal, "Agent's plan, not accepted:"),
    (Kind::Summary, "Agent's summary at a compaction:"),
];

/// Whose words a part of a brief holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The opening, which says how to read the rest.
    Rewarm,
    Person,
    /// What the agent said, and the record of its calls with their output.
    Agent,
}

impl Kind {
    pub fn is_persons(self) -> bool {
        matches!(self, Kind::Prompt | Kind::MidTurn | Kind::Answer | Kind::Refusal | Kind::Added)
    }

    /// What stands before each line of its text. A record has a fence instead.
    pub fn margin(self) -> Option<char> {
        match self {
            Kind::Report | Kind::Record | Kind::Gap(..) => None,
            _ => Some(if self.is_persons() { '>' } else { '|' }),
        }
    }

    pub fn label(self) -> &'static str {
        LABELS.iter().find(|(kind, _)| *kind == self).map_or("", |(_, label)| label)
    }
}

/// One entry, from a lead of one line and a body that are both clean.
pub fn entry(kind: Kind, lead: &str, body: &str) -> String {
    let lines: Vec<&str> = body.lines().map(str::trim_end).collect();
    let pieces = lines.split(|line| *line == CUT);
    let cut = format!("{INDENT}{CUT}\n");
    if let Some(margin) = kind.margin() {
        let quoted = |piece: &[&str]| -> String {
            piece.iter().filter(|line| !line.is_empty()).map(|line| format!("{margin} {line}\n")).collect()
        };
        let lead = if lead.is_empty() { String::new() } else { format!("\n{lead}\n") };
        return lead + &pieces.map(quoted).collect::<Vec<_>>().join(&cut);
    }
    // The fence is longer than any that the text holds, so the text cannot close it.
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = format!("{INDENT}{}\n", "`".repeat(3.max(longest + 1)));
    let fenced = |piece: &[&str]| {
        let indented = piece.iter().map(|line| if line.is_empty() { "\n".into() } else { format!("{INDENT}{line}\n") });
        match indented.collect::<String>().trim_matches('\n') {
            "" => String::new(),
            text => format!("{fence}{text}\n{fence}"),
        }
    };
    format!("{RECORD}{lead}\n{}", pieces.map(fenced).collect::<Vec<_>>().join(&cut))
}
