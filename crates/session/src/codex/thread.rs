//! A rollout's lines, oldest first, into a session.

use jiff::Timestamp;

use super::{
    calls::{CallRecord, Calls, SCRIPT},
    header::Header,
    line::{Fact, Line, LoggedUsage},
};
use crate::{
    Changed, Compaction, Detail, Event, EventKind, Harness, Purpose, Request, Service, Session, Text, Tool, ToolResult,
    changes::LatestValues, jsonl::plausible_start, tools, wrappers::Message,
};

/// Codex works within this share of a model's window, and logs that figure.
const USABLE_WINDOW: f64 = 0.95;

pub struct Thread {
    pub session: Session,
    header: Header,
    detail: Detail,
    /// Keeps what was taken back, since it was billed, and leaves out what was copied from another thread.
    ledger: bool,
    clock: Timestamp,
    /// The number of the current line, which serves as the id of its row.
    ordinal: Option<u64>,
    model: String,
    /// Lasts until a line changes it.
    pub service: Service,
    planning: bool,
    turn: Turn,
    calls: Calls,
    last_usage: Option<LoggedUsage>,
    last_input: Option<Timestamp>,
    /// Where the current response began in the events, and when. Its usage is logged last, and is inserted there.
    response: Option<(usize, Option<Timestamp>)>,
    /// The tools that the current response has called.
    tools: Vec<Box<str>>,
    values: LatestValues,
}

#[derive(Default)]
struct Turn {
    open: bool,
    /// Whether it was under way before its latest request, which may turn out to be a summary call.
    was_under_way: bool,
    /// A compaction that is automatic if a prompt follows in this turn. `/compact` has a turn to itself.
    opening_compaction: Option<usize>,
}

impl Thread {
    pub fn new(header: Header, detail: Detail, ledger: bool) -> Thread {
        let session = Session {
            project: header.folder.clone(),
            folder: header.folder.clone(),
            branch: header.branch.clone(),
            parent: header.parent.clone(),
            unattended: header.is_subagent || header.scripted,
            ..Session::new(Harness::Codex, &header.id)
        };
        Thread {
            session,
            header,
            detail,
            ledger,
            clock: Timestamp::UNIX_EPOCH,
            ordinal: None,
            model: String::new(),
            service: Service::default(),
            planning: false,
            turn: Turn::default(),
            calls: Calls::default(),
            last_usage: None,
            last_input: None,
            response: None,
            tools: Vec::new(),
            values: LatestValues::default(),
        }
    }

    /// Whether a read without words has a call whose output will show how it ended.
    pub fn awaits_output(&self) -> bool {
        self.detail == Detail::Counts && self.calls.has_one_that_shows_a_phase()
    }

    pub fn has_usage(&self) -> bool {
        self.last_usage.is_some()
    }

    pub fn add(&mut self, line: Line) {
        if line.at != Timestamp::UNIX_EPOCH {
            self.clock = line.at;
        }
        self.ordinal = line.ordinal.filter(|_| self.detail.keeps_words());
        line.fact.into_iter().for_each(|fact| self.take(fact));
        if let Some(request) = (!line.limits.is_empty()).then(|| self.last_request()).flatten() {
            request.limits = line.limits;
        }
    }

    fn last_request(&mut self) -> Option<&mut Request> {
        self.session.events.iter_mut().rev().find_map(Event::request_mut)
    }

    fn note_effort(&mut self, key: &'static str, effort: &str) {
        if let Some(change) = self.values.note(key, effort, Changed::Setting).filter(|_| self.ledger) {
            self.push(change);
        }
    }

    fn take(&mut self, fact: Fact) {
        match fact {
            Fact::TurnStarted { id, by_person, window } => {
                self.end_turn();
                (self.turn.open, self.session.turn) = (true, id);
                self.session.unattended = self.header.is_subagent || !by_person.unwrap_or(!self.header.scripted);
                if let Some(window) = window {
                    self.session.compactor.auto.window = Some(window.times(1.0 / USABLE_WINDOW));
                }
            }
            Fact::TurnContext { id, model, folder, effort, planning } => {
                if std::mem::replace(&mut self.planning, planning) != planning {
                    self.push(EventKind::Planning(planning));
                }
                self.note_effort("turn", &effort);
                self.session.turn = id.or(self.session.turn.take());
                self.session.folder = folder.or(self.session.folder.take());
                if !model.is_empty() && model != self.model {
                    self.push(EventKind::Model(model.clone()));
                    self.model = model;
                }
            }
            Fact::Effort(effort) => self.note_effort("update", &effort),
            Fact::Title(title) => self.session.title = Some(title),
            Fact::Service(service) => {
                if std::mem::replace(&mut self.service, service) != service {
                    self.push(EventKind::Service(service));
                }
            }
            Fact::TurnEnded { interrupted } => {
                self.end_turn();
                self.turn = Turn::default();
                if interrupted {
                    self.push(EventKind::Interrupted);
                }
            }
            Fact::Prompt(message) => self.prompt(message),
            Fact::Reply(text) => {
                self.begin_response();
                if self.detail.keeps_words() {
                    self.push(EventKind::Reply(text));
                }
            }
            Fact::Call(record) => self.call(record),
            Fact::Usage(billed) => self.usage(billed),
            Fact::Compacted { summary, call } => self.compaction(summary, &call),
            Fact::RolledBack(turns) if !self.ledger => self.roll_back(turns),
            Fact::Plain(kind) => self.push(kind),
            Fact::Reports(reports) => reports.into_iter().for_each(|kind| self.push(kind)),
            Fact::RolledBack(_) => {}
        }
    }

    pub fn finish(mut self) -> Session {
        self.close_calls();
        self.session
    }

    fn is_left_out(&self) -> bool {
        self.ledger && self.header.is_copy(self.session.turn.as_deref(), self.clock)
    }

    fn push(&mut self, kind: EventKind) {
        if !self.is_left_out() {
            self.session.events.push(Event { at: self.clock, kind, row: self.ordinal.map(|it| it.to_string().into()) });
        }
    }

    fn close_calls(&mut self) {
        let unanswered = self.calls.close(self.session.folder.as_deref().unwrap_or_default());
        unanswered.into_iter().for_each(|kind| self.push(kind));
    }

    fn end_turn(&mut self) {
        self.close_calls();
        (self.session.under_way, self.response, self.turn.opening_compaction) = (false, None, None);
    }

    fn begin_response(&mut self) {
        if self.response.is_none() {
            // At this detail most results are not read, so none is awaited past the next response.
            if self.detail == Detail::Counts {
                self.close_calls();
            }
            self.tools.clear();
            self.response = Some((self.session.events.len(), self.last_input.take()));
        }
    }

    fn prompt(&mut self, message: Message) {
        let opening = self.turn.opening_compaction.take().and_then(|at| self.session.events.get_mut(at));
        if let Some(Event { kind: EventKind::Compaction(compaction), .. }) = opening {
            compaction.automatic = true;
        }
        self.accept_plan(&message.said.body);
        let mid_turn = self.turn.open && self.session.under_way;
        message.events(!self.session.unattended, mid_turn, self.detail).for_each(|kind| self.push(kind));
        (self.session.under_way, self.last_input, self.response) = (self.turn.open, Some(self.clock), None);
    }

    /// Codex logs no answer to a plan. Accepting one sends a fixed prompt.
    fn accept_plan(&mut self, prompt: &str) {
        let accepts = ["Implement the plan.", "PLEASE IMPLEMENT THIS PLAN"].iter().any(|it| prompt.starts_with(it));
        let mut last_turn = self.session.events.iter().rev().take_while(|event| accepts && !event.starts_turn());
        let plan = last_turn.find_map(|event| match &event.kind {
            EventKind::Call(call) if matches!(call.tool, Tool::Plan { .. }) => Some(call.id.clone()),
            _ => None,
        });
        if let Some(call) = plan {
            self.push(ToolResult { call, ..tools::result(false, Text::default()) }.into());
        }
    }

    fn call(&mut self, record: CallRecord) {
        match &record {
            CallRecord::Request { name, .. } => {
                self.begin_response();
                self.tools.push(name[..].into());
            }
            CallRecord::Execution { name, .. } if name.starts_with("mcp__") => self.name_script(name),
            _ => {}
        }
        if !matches!(record, CallRecord::Request { .. }) {
            self.last_input = Some(self.clock);
        }
        let events = self.calls.add(record, self.session.folder.as_deref().unwrap_or_default());
        events.into_iter().for_each(|kind| self.push(kind));
    }

    /// A script that calls an MCP tool counts as that tool. It may run before or after its response's usage is logged.
    fn name_script(&mut self, name: &str) {
        let tools =
            if self.response.is_some() { Some(&mut self.tools) } else { self.last_request().map(|it| &mut it.tools) };
        if let Some(script) = tools.and_then(|tools| tools.iter_mut().find(|tool| &***tool == SCRIPT)) {
            *script = name.into();
        }
    }

    fn usage(&mut self, billed: LoggedUsage) {
        let repeats = match self.last_usage.replace(billed.clone()) {
            Some(earlier) => billed.repeats(&earlier),
            // A fork may count its parent's last response again before it has had one of its own.
            None => self.ledger && self.header.base.is_some() && billed.response.is_none() && self.response.is_none(),
        };
        if repeats {
            return;
        }
        self.begin_response();
        let Some((place, input)) = self.response.take().filter(|_| !self.is_left_out()) else { return };
        // A copy keeps its turn and its running sum, though not its time.
        let id = billed.response.unwrap_or_else(|| {
            let mark = billed.total.map_or_else(|| self.clock.to_string(), |total| total.0.to_string());
            format!("{}:{mark}", self.session.turn.as_ref().unwrap_or(&self.session.id))
        });
        let mut request = Request::new(id, billed.model.unwrap_or_else(|| self.model.clone()), billed.usage);
        (request.service, request.started) = (self.service, plausible_start(input, self.clock));
        request.tools = std::mem::take(&mut self.tools);
        request.provider.clone_from(&self.header.provider);
        self.turn.was_under_way = std::mem::replace(&mut self.session.under_way, self.turn.open);
        self.session.events.insert(place, Event::new(self.clock, EventKind::Request(Box::new(request))));
    }

    fn compaction(&mut self, summary: Text, call: &str) {
        self.close_calls();
        let events = &mut self.session.events;
        let last = events.iter().rposition(|event| event.work().is_some());
        if let Some(at) = last.filter(|&at| events[at].work().is_some_and(|request| request.id == call)) {
            let mut event = events.remove(at);
            if let Some(request) = event.request_mut() {
                request.purpose = Purpose::Summary;
            }
            events.push(event);
            self.session.under_way = self.turn.was_under_way;
        }
        (self.turn.opening_compaction, self.response) = (Some(events.len()), None);
        self.push(EventKind::Compaction(Compaction { automatic: self.session.under_way, ..Compaction::default() }));
        // A summary made on OpenAI's side is encrypted.
        if summary.bytes > 0 {
            self.push(EventKind::Summary(summary));
        }
    }

    fn roll_back(&mut self, turns: usize) {
        self.end_turn();
        let events = &mut self.session.events;
        for _ in 0..turns.min(events.len()) {
            events.truncate(events.iter().rposition(Event::starts_turn).unwrap_or(0));
        }
        if !self.model.is_empty() {
            self.push(EventKind::Model(self.model.clone()));
        }
    }
}
