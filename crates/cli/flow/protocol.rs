//! What goes into the flow and what comes out, in words that belong to no harness.
//! The plugins' types in hooks/protocol.d.ts are generated from these.

use rewarm_economics::Action;
use serde::{Deserialize, Serialize};

/// Something that happened in a harness.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// A prompt is about to be sent. It goes once the effects are done, unless one of them is `block`.
    Prompt {
        text: String,
        /// The harness's id for the prompt. A prompt that is reported twice gets the same answer.
        #[serde(skip)]
        id: String,
    },
    /// The same on a screen that has no session yet.
    FirstPrompt,
    /// A program sent this prompt, so no other hook of the harness may hold it either.
    UnattendedPrompt {
        text: String,
    },
    /// The person chose from the menu of an `ask`. The prompt then goes on as for `prompt`.
    Chose {
        #[cfg_attr(test, ts(type = "string"))]
        choice: Action,
    },
    /// One of rewarm's commands, with the words after it.
    Command {
        command: Command,
        text: String,
    },
    /// A reply ended.
    Stop {
        /// Prompts that the harness will send on a schedule.
        #[serde(skip)]
        scheduled: Vec<String>,
    },
    /// A new session began, and replaced none.
    Started,
    /// A new session replaced the last one in this terminal.
    Cleared,
    Resumed,
    /// The harness has begun a compaction that rewarm did not start.
    Compacting {
        #[serde(default)]
        automatic: bool,
        /// What was typed after its command.
        #[serde(default)]
        words: String,
    },
    Compacted {
        /// Its summary was rewarm's.
        #[serde(default)]
        supplied: bool,
    },
    End,
    /// A request ended, and another follows in the same turn. It is reported only after a `watch`.
    Step,
    /// The status line is due.
    Status,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Command {
    Advise,
    Handoff,
    Pickup,
    /// Compacts with the brief, where the harness passes no words to its own command.
    Compact,
}

impl Command {
    pub fn named(name: &str) -> Option<Command> {
        serde_json::from_value(name.into()).ok()
    }
}

/// Something for the harness to do. If one fails, the rest are left undone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Effect {
    /// Send nothing, give the prompt back, and show why.
    Block { text: String },
    /// Show a menu, and report the choice as `chose`.
    Ask { title: String, options: Vec<MenuOption>, dismissed: Vec<Effect> },
    /// Show a line that the model never sees.
    Notify { text: String },
    /// Show a command's output, which the model never sees.
    Answer { text: String },
    /// Put text before the model, with no request.
    Supply { text: String },
    /// Start a compaction. Without a summary the model writes one.
    Compact { summary: Option<Summary> },
    /// Use this for the compaction that is under way.
    Summarise { summary: Summary },
    /// Report each `step` of the turn that this prompt starts.
    Watch,
    /// Show this as the status line.
    Status { text: String },
    /// Move the prompt to a new session, which starts with `context`.
    NewSession { context: Option<String>, notice: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MenuOption {
    #[cfg_attr(test, ts(type = "string"))]
    pub choice: Action,
    pub label: String,
    /// What to do if reporting this choice gets no answer.
    pub unanswered: Vec<Effect>,
}

/// What takes the place of the history in a compaction with the brief.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Summary {
    pub text: String,
    /// The same text, for a harness that takes messages with roles.
    pub parts: Vec<Part>,
    /// The first of the rows that stay as they are, after the summary.
    pub kept_from: Option<String>,
    /// What the harness told the model that still holds, for a harness that does not put it back itself.
    pub reminders: Vec<String>,
    /// The one line to show once it is done.
    pub notice: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Part {
    pub author: PartAuthor,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum PartAuthor {
    Rewarm,
    Person,
    /// The agent's words, its calls and their output.
    Record,
}
