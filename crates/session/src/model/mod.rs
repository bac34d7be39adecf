//! The neutral model: what happened in a session, in words that belong to no harness.

mod request;
mod tool;

use jiff::Timestamp;

pub use self::{request::*, tool::*};
use crate::{Compactor, Harness, Tokens};

/// One conversation, or the part of it that was asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub harness: Harness,
    pub id: String,
    /// The folder that the session started in, as far as the part read shows.
    pub project: Option<String>,
    /// The folder that the agent's shell was last in.
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// The person's or the harness's name for it. Only a ledger is sure to have it.
    pub title: Option<String>,
    /// For a subagent, the session that started it.
    pub parent: Option<String>,
    /// The harness's id for the latest turn.
    pub turn: Option<String>,
    /// The log shows that a program, and no person, started the latest turn.
    pub unattended: bool,
    /// The log shows that the latest turn has had its prompt and has not ended.
    pub under_way: bool,
    /// The harness's way of compacting, for the version and the context window that the log shows.
    pub compactor: Compactor,
    pub events: Vec<Event>,
    /// Lines that could not be read, such as one that was cut off.
    pub skipped_lines: usize,
}

impl Session {
    pub fn new(harness: Harness, id: impl Into<String>) -> Session {
        Session {
            harness,
            id: id.into(),
            project: None,
            folder: None,
            branch: None,
            title: None,
            parent: None,
            turn: None,
            unattended: false,
            under_way: false,
            compactor: *harness.compactor(),
            events: Vec::new(),
            skipped_lines: 0,
        }
    }

    /// The id of the last request that carried the session's own context, or nothing.
    pub fn last_request(&self) -> &str {
        self.events.iter().rev().find_map(Event::work).map_or("", |request| &request.id)
    }

    /// The size of the first request, unless that already carried a compacted history.
    pub fn first_context(&self) -> Option<Tokens> {
        let mut uncompacted = self.events.iter().take_while(|event| !matches!(event.kind, EventKind::Compaction(_)));
        uncompacted.find_map(Event::work).filter(|first| first.is_counted()).map(|first| first.context)
    }

    /// The index from which events are still in the context: what the last compaction kept, and all that followed.
    pub fn context_start(&self) -> usize {
        let start = self.events.iter().enumerate().rev().find_map(|(at, event)| {
            let EventKind::Compaction(Compaction { kept_from, .. }) = &event.kind else { return None };
            Some(self.events[..at].iter().position(|kept| kept.row.is_some() && kept.row == *kept_from).unwrap_or(at))
        });
        start.unwrap_or(0)
    }

    /// Every billed request, with the time at which its response ended.
    pub fn requests(&self) -> impl DoubleEndedIterator<Item = (Timestamp, &Request)> {
        self.events.iter().filter_map(|event| Some((event.at, event.request()?)))
    }

    /// When its last response ended.
    pub fn last_active(&self) -> Option<Timestamp> {
        self.requests().next_back().map(|(ended, _)| ended)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// For a request, when its response ended.
    pub at: Timestamp,
    pub kind: EventKind,
    /// The harness's id for the row that it came from. What is read at [`Detail::Dialogue`] or less may lack it.
    pub row: Option<Box<str>>,
}

impl Event {
    pub fn new(at: Timestamp, kind: EventKind) -> Event {
        Event { at, kind, row: None }
    }

    /// Whether this is a prompt that began a turn.
    pub fn starts_turn(&self) -> bool {
        matches!(&self.kind, EventKind::Prompt(prompt) if !prompt.mid_turn)
    }

    pub fn request(&self) -> Option<&Request> {
        if let EventKind::Request(request) = &self.kind { Some(request) } else { None }
    }

    pub(crate) fn request_mut(&mut self) -> Option<&mut Request> {
        if let EventKind::Request(request) = &mut self.kind { Some(request) } else { None }
    }

    /// The request, if this is one that carried the session's own context and moved the work on.
    pub fn work(&self) -> Option<&Request> {
        self.request().filter(|request| request.purpose == Purpose::Work)
    }
}

/// The large kinds are boxed, since a long log has a hundred thousand events.
#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    /// One call to the model. It stands before the replies and calls that it produced.
    Request(Box<Request>),
    /// Stands in place of a request that a read of [`Detail::Dialogue`] left out.
    Responded,
    Prompt(Prompt),
    /// What the agent said.
    Reply(Text),
    /// What the agent reasoned to itself, where the log has that in plain words.
    Thought(Text),
    Call(Box<Call>),
    ToolResult(Box<ToolResult>),
    /// What a model wrote of a branch that the person left. It is in the context, and the branch is not.
    BranchSummary(Text),
    /// The report of a subagent that ran in the background. `agent` is the `handle` in its call's result.
    Report {
        agent: String,
        text: Text,
    },
    /// The text of a skill or a slash command, as the model was given it.
    Skill {
        name: String,
        text: Text,
    },
    /// Text that the harness put in front of the model: reminders, notifications, the output of local commands.
    Injected(Text),
    /// Beside an `Injected`, a reminder that stays in force, such as the environment or plan mode. Its text is empty
    /// where it only repeats itself, and `None` where the topic ends.
    Reminder {
        topic: String,
        text: Option<String>,
    },
    /// Text that a hook or plugin put in front of the model, such as a brief.
    Supplied(Text),
    /// A prompt that entered the harness's queue (scheduled, or typed during a turn) instead of being sent at once.
    Queued(Text),
    /// A queued prompt that the person took back.
    Withdrawn(Text),
    /// Usage from before this point no longer describes the context.
    Compaction(Compaction),
    /// The summary that replaced the history.
    Summary(Text),
    /// An unlogged request read the whole context, and so renewed the cache.
    CacheRenewed,
    /// The model that the next request will go to.
    Model(String),
    /// After a `Model`, who will serve it.
    Provider(Box<str>),
    /// The service tier that the next request will ask for.
    Service(Service),
    /// Something changed that the cache depends on. Only a ledger has these.
    Changed(Changed),
    /// Whether the agent may only plan, from here on.
    Planning(bool),
    /// The person stopped the running turn.
    Interrupted,
    /// The harness was closed, or opened this session again.
    Restarted,
    /// A pull request or the like, which the harness tied to the session.
    Link(String),
}

impl From<Call> for EventKind {
    fn from(call: Call) -> EventKind {
        EventKind::Call(Box::new(call))
    }
}

impl From<ToolResult> for EventKind {
    fn from(result: ToolResult) -> EventKind {
        EventKind::ToolResult(Box::new(result))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changed {
    /// The harness's version.
    Version,
    /// The tools that the model is offered.
    Tools,
    /// The effort, the thinking level or the agent.
    Setting,
}

/// Text whose size is always known, and whose words are there only at a [`Detail`] that keeps them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub bytes: usize,
    pub body: String,
}

impl Text {
    pub(crate) fn append(&mut self, more: Text) {
        self.bytes += more.bytes;
        match (self.body.is_empty(), more.body.is_empty()) {
            (true, _) => self.body = more.body,
            (false, false) => self.body.extend(["\n", &more.body]),
            (false, true) => {}
        }
    }

    /// A part of the words, which keeps the size of the whole since the model read it all.
    pub(crate) fn narrowed(&self, part: &str) -> Text {
        Text { bytes: self.bytes, body: part.trim_matches('\n').to_owned() }
    }
}

impl<S: Into<String>> From<S> for Text {
    fn from(body: S) -> Text {
        let body = body.into();
        Text { bytes: body.len(), body }
    }
}

/// How many bytes from each end of a long paste a read at [`Detail::Dialogue`] keeps.
pub(crate) const PASTE_END: usize = 16 << 10;

/// How much of a log's text a read keeps. Less is faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Requests, prompts, compactions and the calls that show a phase of work, with a result if one failed. No prose.
    Counts,
    /// Also what the person and the agent said, every call, subagents' reports and the output of failures. A long
    /// paste may lose its middle, and requests and times may be left out, so such a read cannot be priced.
    Dialogue,
    /// Also reasoning, the input of calls and the output of commands.
    Words,
    /// `Everything` in the last few megabytes of a log, and at least `Dialogue` before them. Where a compaction can keep
    /// the last two responses, those come on top of the megabytes.
    RecentOutput,
    /// Also all tool output.
    Everything,
}

impl Detail {
    pub(crate) fn keeps_words(self) -> bool {
        self >= Detail::Dialogue
    }

    /// The content of files is the bulk of a log, and few readers need it. Other output can show how a call ended.
    pub(crate) fn keeps_output(self, is_file_content: bool) -> bool {
        self >= Detail::RecentOutput || !is_file_content
    }

    /// The detail for a line that starts this many bytes before the log's end, or before those responses.
    pub(crate) fn at(self, bytes_before: u64) -> Detail {
        if self == Detail::RecentOutput && bytes_before > self.bytes_kept_whole() { Detail::Dialogue } else { self }
    }

    /// How many bytes at a log's end lose none of their text.
    pub(crate) fn bytes_kept_whole(self) -> u64 {
        match self {
            Detail::Everything => u64::MAX,
            Detail::RecentOutput => 4 << 20,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub text: Text,
    /// False where a program passed it in, as in a headless run or to a subagent.
    pub typed: bool,
    /// Absorbed by a running turn instead of starting one.
    pub mid_turn: bool,
}

impl Prompt {
    pub fn typed(text: impl Into<Text>) -> Prompt {
        Prompt { text: text.into(), typed: true, mid_turn: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compaction {
    pub automatic: bool,
    /// The context before, by the harness's own count.
    pub before: Option<Tokens>,
    /// What was kept, summary included and start-up prompt left out, by the harness's own count.
    pub kept: Option<Tokens>,
    /// The `row` of the first event that stayed in the context.
    pub kept_from: Option<Box<str>>,
    /// A plugin supplied the summary, so no call was made.
    pub supplied: bool,
}
