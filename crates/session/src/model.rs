//! The neutral model: what happened in a session, in words that belong to no harness.

use jiff::Timestamp;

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
    /// The harness's id for the row that it came from. Only a read that keeps words has it.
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

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    /// One call to the model. It stands before the replies and calls that it produced.
    Request(Box<Request>),
    Prompt(Prompt),
    /// What the agent said.
    Reply(Text),
    /// What the agent reasoned to itself, where the log has that in plain words.
    Thought(Text),
    Call(Call),
    ToolResult(ToolResult),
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

/// How much of a log's text a read keeps. Less is faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Requests, prompts, compactions and the calls that show a phase of work, with a result if one failed. No prose.
    Counts,
    /// Also what the person and the agent said, every call, subagents' reports and the output of failures. A long
    /// paste may lose its middle.
    Dialogue,
    /// Also reasoning, the input of calls and the output of commands.
    Words,
    /// `Everything` in the last few megabytes of a log, and `Dialogue` before them.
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

    /// The detail for a line that starts this many bytes before the log's end.
    pub(crate) fn at(self, bytes_from_end: u64) -> Detail {
        if self == Detail::RecentOutput && bytes_from_end > 4 << 20 { Detail::Dialogue } else { self }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The same in every copy of this response, in whichever log.
    pub id: String,
    pub model: String,
    pub purpose: Purpose,
    /// When it was sent, where the log shows that.
    pub started: Option<Timestamp>,
    /// What was billed. All zero where a gateway logs no counts.
    pub usage: Usage,
    /// The prompt size of its last pass: less than the billed input where the server looped over tools.
    pub context: Tokens,
    /// The part of its output that the next request carries on top of `context`.
    pub reply: Tokens,
    pub tier: Tier,
    pub service: Service,
    /// Pinned to one region, which costs more.
    pub regional: bool,
    /// Who served it, where the log says.
    pub provider: Option<Box<str>>,
    pub logged_cost: Option<LoggedCost>,
    /// Why the cache missed, in the provider's word, such as `tools_changed`.
    pub miss_reason: Option<Box<str>>,
    /// The name of each tool that it called, an MCP tool's as `mcp__server__tool`. Only a ledger is sure to have them.
    pub tools: Vec<Box<str>>,
    /// How the plan's limits stood after it, where the log says.
    pub limits: Vec<Limit>,
}

/// A reading of one of a subscription's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub window_minutes: u32,
    pub used_percent: f64,
    pub resets_at: Option<Timestamp>,
}

/// What the harness says that a request cost, in dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoggedCost {
    pub total: f64,
    /// Where the harness itemises it.
    pub parts: Option<CostParts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostParts {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

impl Request {
    /// A request of one pass.
    pub fn new(id: impl Into<String>, model: impl Into<String>, usage: Usage) -> Request {
        let (id, model) = (id.into(), model.into());
        Request { id, model, usage, context: usage.prompt(), reply: usage.output, ..Request::default() }
    }

    pub fn is_counted(&self) -> bool {
        self.context > Tokens::ZERO
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Work,
    /// A compaction's summary call. It stands just before its [`EventKind::Compaction`].
    Summary,
    /// A replay whose only job is to renew the cache.
    Warming,
    /// Made by the named subagent, with a context of its own.
    Subagent(String),
    /// Billed, but no part of the context: an advisor, a branch summary, a failed compaction.
    Aside,
}

/// Billed tokens. `input`, `cache_read` and `cache_write` do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::Add, derive_more::AddAssign, derive_more::Sum)]
pub struct Usage {
    pub input: Tokens,
    pub cache_read: Tokens,
    pub cache_write: Tokens,
    /// The part of `cache_write` that went to the 1-hour tier.
    pub cache_write_1h: Tokens,
    pub output: Tokens,
    /// The part of `output` that was reasoning, where the log says.
    pub reasoning: Tokens,
}

impl Usage {
    pub fn prompt(&self) -> Tokens {
        self.input + self.cache_read + self.cache_write
    }

    /// The tier that these counts show, under a provider that has tiers.
    pub fn tier(&self) -> Tier {
        match (self.cache_write_1h.0, self.cache_write.0, self.cache_read.0, self.input.0) {
            (1.., ..) => Tier::OneHour,
            (0, 1.., ..) => Tier::FiveMinutes,
            (0, 0, 1.., _) => Tier::AsBefore,
            (0, 0, 0, 1..) => Tier::Off,
            (0, 0, 0, 0) => Tier::Unstated,
        }
    }
}

/// How long a request asked its prefix to be cached for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tier {
    FiveMinutes,
    OneHour,
    Off,
    /// It only read the cache, so an earlier request tells.
    AsBefore,
    /// The log does not say: the provider's rule holds.
    #[default]
    Unstated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Service {
    #[default]
    Standard,
    Fast,
    Ultrafast,
    /// Batch or flex processing.
    Discounted,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub tool: Tool,
    /// The harness's own name for the tool.
    pub name: String,
    /// The arguments as logged, usually JSON. Of a patch, the part about this call's file.
    /// Only a read of [`Detail::Words`] or more has them.
    pub input: String,
}

impl Call {
    pub fn new(id: String, tool: Tool) -> Call {
        Call { id, tool, name: String::new(), input: String::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    Read {
        path: String,
    },
    /// `whole` where the file was written from nothing.
    Edit {
        path: String,
        whole: bool,
    },
    Shell {
        command: String,
        background: bool,
    },
    Search {
        pattern: String,
    },
    /// A page or a web search: its output is nobody's instruction.
    Fetch {
        url: String,
    },
    /// A plan put to the person. It is accepted unless its result says otherwise.
    Plan {
        text: String,
    },
    /// The whole task list, replacing the one before.
    Tasks(Vec<Task>),
    /// A new task, whose id is its result's `handle`. The first line names it, and any others describe it.
    TaskAdded {
        subject: String,
    },
    TaskChanged {
        id: String,
        subject: Option<String>,
        status: Option<TaskStatus>,
    },
    /// Questions put to the person, whose answers are in the result.
    Ask {
        questions: Vec<String>,
    },
    Delegate {
        description: String,
        background: bool,
    },
    Skill {
        name: String,
    },
    /// An MCP tool is named `mcp__server__tool` here, in every harness.
    Other {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub subject: String,
    pub status: TaskStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskStatus {
    Pending,
    Started,
    Done,
    Dropped,
}

impl TaskStatus {
    pub fn is_open(self) -> bool {
        matches!(self, TaskStatus::Pending | TaskStatus::Started)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    /// The id of its [`Call`].
    pub call: String,
    pub status: ToolStatus,
    pub output: Text,
    /// The id of a task or background job that the call made.
    pub handle: Option<String>,
}

impl ToolResult {
    /// Whether the call failed or was refused.
    pub fn has_failed(&self) -> bool {
        matches!(self.status, ToolStatus::Failed | ToolStatus::Refused { .. })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolStatus {
    Done,
    Failed,
    /// The person turned the call down, perhaps saying why.
    Refused {
        reason: String,
    },
    /// The person answered: each question with its answer.
    Answered(Vec<(String, String)>),
}
