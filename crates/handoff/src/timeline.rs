//! Puts a session, and those that handed off to it, into one row of steps. Nothing here is redacted yet.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Call, Event, EventKind, Prompt, Session, Task, TaskStatus, Tool, ToolResult, ToolStatus};

use crate::{
    calls::went_through,
    layout::{EDITED, END, Kind, OPEN_TASKS, REPORT, Section},
    stored::{self, Entry, Stored},
    text::{first, fold},
};

pub struct Step<'a> {
    pub kind: Kind,
    /// The first line of a record. That of a call is made when it is needed.
    pub lead: Cow<'a, str>,
    pub text: Cow<'a, str>,
    pub call: Option<&'a Call>,
    pub result: Option<&'a ToolResult>,
}

#[derive(Default)]
pub struct Timeline<'a> {
    pub steps: Vec<Step<'a>>,
    /// The harness and the id of each earlier session, oldest first.
    pub sources: IndexSet<(&'a str, &'a str)>,
    /// Lines that the person put under "Standing instructions".
    pub pinned: IndexSet<String>,
    /// Files that only an earlier brief tells of, latest first.
    pub edited_earlier: Vec<String>,
    pub tasks: IndexMap<String, Task>,
    /// The step at which the task list was last touched.
    pub tasks_touched: usize,
    /// The first step of the last session, or of the one being read.
    pub session_start: usize,
    /// Background work whose end has not been seen, by its handle.
    pub running: IndexMap<&'a str, &'a Call>,
    pub skills: IndexSet<&'a str>,
    pub links: IndexSet<&'a str>,
    pub planning: bool,
    earlier: &'a [Session],
    drawn_from: HashSet<&'a str>,
    /// How many handoffs back the session being read is.
    depth: usize,
}

impl<'a> Timeline<'a> {
    pub fn of(session: &'a Session, events: &'a [Event], earlier: &'a [Session]) -> Timeline<'a> {
        let mut timeline = Timeline { earlier, ..Timeline::default() };
        timeline.read(session, events);
        timeline.sources.retain(|(_, id)| *id != session.id);
        timeline
    }

    /// The conversation that a stored brief holds, with the person's edits in their places.
    pub fn of_entries(entries: Vec<Entry>) -> Timeline<'a> {
        let mut timeline = Timeline::default();
        entries.into_iter().for_each(|entry| timeline.take_entry(entry));
        timeline
    }

    fn read(&mut self, session: &'a Session, events: &'a [Event]) {
        self.drawn_from.insert(&session.id);
        let results = events.iter().filter_map(|event| match &event.kind {
            EventKind::ToolResult(result) => Some((result.call.as_str(), result)),
            _ => None,
        });
        let results: HashMap<&str, &ToolResult> = results.collect();
        let mut briefs = stored::given(events).into_iter().peekable();
        let (mut has_worked, mut is_compacted, mut skipped_until) = (false, false, 0);
        for (at, event) in events.iter().enumerate() {
            let mut holds_brief = false;
            while let Some((_, brief)) = briefs.next_if(|(place, _)| *place == at) {
                holds_brief = true;
                self.inherit(Stored::read(brief), has_worked, is_compacted);
                if is_compacted && !brief.ends_with(END) {
                    skipped_until = at + parts_of_a_brief(&events[at..]);
                }
            }
            match &event.kind {
                _ if at < skipped_until => {}
                EventKind::Prompt(prompt) => self.prompt(prompt, holds_brief),
                EventKind::Reply(text) => self.say(Kind::Reply, &text.body),
                EventKind::Thought(text) => self.say(Kind::Thought, &text.body),
                EventKind::Summary(text) if !holds_brief => self.say(Kind::Summary, &text.body),
                EventKind::Call(call) => {
                    self.call(call, results.get(call.id.as_str()).copied(), at + 1 == events.len())
                }
                EventKind::Report { agent, text } => {
                    let call = self.running.shift_remove(agent.as_str());
                    self.report(call, &text.body);
                }
                EventKind::Skill { name, .. } => _ = self.skills.insert(name),
                EventKind::Injected(text) => self.running.retain(|handle, _| !text.body.contains(handle)),
                EventKind::Interrupted => self.note("The person interrupted."),
                EventKind::Planning(planning) => self.planning = *planning,
                EventKind::Restarted => self.running.clear(),
                EventKind::Link(link) => _ = self.links.insert(link),
                EventKind::Compaction(_) => is_compacted = has_worked,
                _ => {}
            }
            if at >= skipped_until && matches!(event.kind, EventKind::Reply(_) | EventKind::Call(_)) {
                (has_worked, is_compacted) = (true, false);
            }
        }
    }

    /// Takes in the work behind a brief: from its own log where that still exists, and else from the brief.
    fn inherit(&mut self, brief: Stored<'a>, has_worked: bool, is_compacted: bool) {
        if brief.is_reminder {
            return;
        }
        // A hook's text is logged after the prompt that it goes with, but tells of what came before.
        let prompt = self.steps.pop_if(|step| step.kind == Kind::Prompt && !is_compacted);
        let start = self.steps.len();
        let source = brief.sources.first().map_or("", |(_, id)| id);
        let is_known = self.drawn_from.contains(source) && (has_worked || start > 0);
        // In a fork the id differs, but the rows before the compaction are there all the same.
        let is_own = is_known || (is_compacted && !self.earlier.iter().any(|it| it.id == source) && brief.is_summary);
        let original =
            self.earlier.iter().find(|it| it.id == source && !self.drawn_from.contains(source) && !brief.is_summary);
        if let Some(session) = original {
            let end = session.events.iter().rposition(|event| brief.until.is_none_or(|until| event.at <= until));
            self.depth += 1;
            self.read(session, &session.events[..end.map_or(0, |at| at + 1)]);
            self.depth -= 1;
        }
        self.drawn_from.insert(source);
        self.sources.extend(brief.sources.iter().rev());
        for entry in brief.entries {
            if entry.kind == Kind::Added {
                // The latest brief holds all that the person added and has not taken out again.
                let is_new = !self.steps.iter().any(|step| step.kind == Kind::Added && step.text == entry.body);
                if self.depth == 0 && is_new && !(entry.section == Some(Section::Focus) && is_own) {
                    self.take_entry(entry);
                }
            } else if entry.section == Some(Section::Pinned) && entry.kind == Kind::Prompt {
                self.take_picked_rule(entry, original.is_some());
            } else if original.is_none() && !is_own {
                self.take_entry(entry);
            }
        }
        if !is_own {
            self.note("The work went on from a brief here.");
        }
        if !is_own && !has_worked {
            (self.session_start, self.planning) = (self.steps.len(), false);
            self.running.clear();
        }
        self.steps.extend(prompt);
    }

    /// 0.1.0 listed sentences from messages as rules. One that no message of the log holds was pinned by the person.
    fn take_picked_rule(&mut self, entry: Entry, has_log: bool) {
        let start = entry.body.split('[').next().map(|it| first(it.trim(), 40)).unwrap_or_default();
        if !self.steps.iter().any(|step| step.kind.is_persons() && fold(&step.text).contains(start)) {
            self.take_entry(Entry { kind: if has_log { Kind::Added } else { Kind::Prompt }, ..entry });
        }
    }

    fn take_entry(&mut self, Entry { section, kind, lead, body }: Entry) {
        match (section, kind) {
            (Some(Section::Pinned), Kind::Added) => self.pinned.extend(body.lines().map(str::to_owned)),
            (Some(Section::Focus), _) => self.say(Kind::Prompt, body),
            (Some(Section::Conversation), _) | (_, Kind::Added | Kind::Prompt) => {
                self.steps.push(Step { kind, lead: lead.into(), text: body.into(), call: None, result: None });
            }
            _ if lead.starts_with(OPEN_TASKS) => body.lines().for_each(|subject| self.inherit_task(subject)),
            _ if lead.starts_with("Task: [ ] ") => self.inherit_task(&lead["Task: ".len()..]),
            _ => {
                for group in lead.strip_prefix(EDITED).into_iter().flat_map(|list| list.split("; ")) {
                    let (folder, names) = group.split_once(": ").unwrap_or(("", group));
                    let names = names.split(", ").filter(|name| !name.starts_with('…'));
                    self.edited_earlier.extend(names.map(|name| format!("{folder}{name}")));
                }
            }
        }
    }

    fn inherit_task(&mut self, line: &str) {
        let status = if line.starts_with("[>] ") { TaskStatus::Started } else { TaskStatus::Pending };
        let subject = line.strip_prefix("[ ] ").or(line.strip_prefix("[>] "));
        self.tasks.extend(subject.map(|subject| (subject.to_owned(), Task { subject: subject.to_owned(), status })));
    }

    fn say(&mut self, kind: Kind, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        if !text.trim().is_empty() {
            self.steps.push(Step { kind, lead: "".into(), text, call: None, result: None });
        }
    }

    fn note(&mut self, lead: &'static str) {
        self.steps.push(Step { kind: Kind::Record, lead: lead.into(), text: "".into(), call: None, result: None });
    }

    fn prompt(&mut self, prompt: &'a Prompt, holds_brief: bool) {
        let text = if holds_brief { stored::split(&prompt.text.body).1 } else { prompt.text.body.as_str().into() };
        // A prompt that a hook stopped is sent again.
        if !self.steps.last().is_some_and(|last| last.kind.is_persons() && last.text == text) {
            self.say(if prompt.mid_turn { Kind::MidTurn } else { Kind::Prompt }, text);
        }
    }

    fn report(&mut self, call: Option<&'a Call>, text: &'a str) {
        let lead = match call.map(|call| &call.tool) {
            Some(Tool::Delegate { description, .. }) => format!("{REPORT} ({description})").into(),
            _ => REPORT.into(),
        };
        self.steps.push(Step { kind: Kind::Report, lead, text: text.into(), call: None, result: None });
    }

    fn call(&mut self, call: &'a Call, result: Option<&'a ToolResult>, is_last: bool) {
        let status = result.map(|result| &result.status);
        let handle = result.and_then(|result| result.handle.as_deref());
        match (&call.tool, status) {
            (_, Some(ToolStatus::Answered(answers))) => {
                for (question, answer) in answers {
                    self.say(Kind::Question, question);
                    self.say(Kind::Answer, answer);
                }
            }
            (Tool::Ask { questions }, _) => self.say(Kind::Question, questions.join("\n")),
            (Tool::Plan { text }, _) if is_last || !went_through(result) => self.say(Kind::Proposal, text),
            (Tool::Plan { text }, _) => {
                self.planning = false;
                self.say(Kind::Plan, text);
            }
            (Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. }, _) if went_through(result) => {
                self.update_tasks(&call.tool, handle);
            }
            (Tool::Delegate { .. }, Some(ToolStatus::Done)) if handle.is_none() => {
                self.report(Some(call), result.map_or("", |result| &result.output.body));
            }
            (tool, _) => {
                const FOLLOWED: usize = 16;
                self.skills.extend(if let Tool::Skill { name } = tool { Some(name.as_str()) } else { None });
                self.running.extend(handle.map(|handle| (handle, call)));
                self.running.drain(..self.running.len().saturating_sub(FOLLOWED));
                // A call that names a background job collects or stops it.
                if !matches!(tool, Tool::Shell { .. } | Tool::Read { .. } | Tool::Delegate { .. }) {
                    self.running.retain(|handle, _| !call.input.contains(&format!("\"{handle}\"")));
                }
                self.steps.push(Step {
                    kind: Kind::Record,
                    lead: "".into(),
                    text: "".into(),
                    call: Some(call),
                    result,
                });
            }
        }
        if let Some(ToolStatus::Refused { reason }) = status {
            self.say(Kind::Refusal, reason);
        }
    }

    fn update_tasks(&mut self, tool: &Tool, handle: Option<&str>) {
        // A new session starts a list of its own.
        if std::mem::replace(&mut self.tasks_touched, self.steps.len()) < self.session_start {
            self.tasks.clear();
        }
        match tool {
            Tool::Tasks(tasks) => {
                self.tasks = (1..).map(|id: usize| id.to_string()).zip(tasks.iter().cloned()).collect()
            }
            Tool::TaskAdded { subject } => {
                let id = handle.map_or_else(|| (self.tasks.len() + 1).to_string(), str::to_owned);
                self.tasks.insert(id, Task { subject: subject.clone(), status: TaskStatus::Pending });
            }
            Tool::TaskChanged { id, subject, status } => {
                if let Some(task) = self.tasks.get_mut(id) {
                    task.status = status.unwrap_or(task.status);
                    subject.iter().for_each(|subject| task.subject.clone_from(subject));
                }
            }
            _ => {}
        }
    }

    /// The numbers of the steps for which `wanted` holds, newest first.
    pub fn newest(&self, wanted: impl Fn(Kind) -> bool + Clone) -> impl Iterator<Item = usize> + Clone {
        (0..self.steps.len()).rev().filter(move |at| wanted(self.steps[*at].kind))
    }
}

/// How many events a brief takes up that a host stored as several messages.
fn parts_of_a_brief(events: &[Event]) -> usize {
    let ends_it = |event: &Event| match &event.kind {
        EventKind::Prompt(Prompt { text, .. }) | EventKind::Reply(text) | EventKind::Summary(text) => {
            text.body.trim_end().ends_with(END)
        }
        _ => false,
    };
    events.iter().take_while(|event| !matches!(event.kind, EventKind::Call(_))).position(ends_it).map_or(0, |at| at + 1)
}

/// Whether a session is worth a brief when it ends: a question and its answer are not.
pub fn has_real_work(session: &Session) -> bool {
    const PROMPTS: usize = 3;
    const CALLS: usize = 8;
    let (mut prompts, mut calls, mut answered) = (0, 0, false);
    for event in &session.events {
        match &event.kind {
            EventKind::Call(call)
                if matches!(call.tool, Tool::Edit { .. } | Tool::Plan { .. }) || call.tool.commits() =>
            {
                return true;
            }
            EventKind::Compaction(_) => return true,
            EventKind::Call(_) => calls += 1,
            EventKind::Prompt(_) => prompts += 1,
            EventKind::Reply(_) | EventKind::Request(_) => answered = true,
            _ => {}
        }
    }
    calls >= CALLS || (answered && prompts >= PROMPTS)
}
