//! One pass over a session that sorts what happened into what a brief draws on. Nothing here is redacted yet,
//! except the rules.

mod inherit;
mod queue;
mod rules;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Call, CallArgs, EventKind, Prompt, Session, Task, TaskStatus, Tool, ToolResult, ToolStatus};

pub use self::inherit::{AGENT, CARRIED_TASKS, EDITED, READ};
use crate::{earlier, page::Section, remarks::announces_more, rules::Force};

/// Something that the person said.
pub struct Message<'a> {
    /// Its place among all messages and steps.
    pub place: usize,
    pub text: Cow<'a, str>,
    pub occasion: Occasion<'a>,
    pub holds_rule: bool,
}

pub enum Occasion<'a> {
    Prompt,
    /// Typed while the agent worked, so it adds to the request instead of replacing it.
    Aside,
    Answer(&'a str),
    Refusal(&'a Tool),
    /// An answer or a refusal, as an earlier brief introduced it.
    Carried(String),
}

/// Something that the agent said, with what it did next. Either may be empty.
pub struct Step<'a> {
    pub place: usize,
    pub said: Cow<'a, str>,
    pub actions: Vec<Action<'a>>,
}

#[derive(Clone, Copy)]
pub struct Action<'a> {
    pub tool: &'a Tool,
    pub gist: Option<&'a CallArgs>,
    pub outcome: Option<&'a ToolResult>,
}

impl<'a> Action<'a> {
    /// Whether it only keeps the task list.
    pub fn is_bookkeeping(&self) -> bool {
        matches!(self.tool, Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. })
    }

    /// The file that it changed, if it did.
    pub fn edited(&self) -> Option<&'a str> {
        match self.tool {
            Tool::Edit { path, .. } if self.went_through() => Some(path),
            _ => None,
        }
    }

    pub fn went_through(&self) -> bool {
        !self.outcome.is_some_and(|outcome| matches!(outcome.status, ToolStatus::Failed | ToolStatus::Refused { .. }))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub last: usize,
    pub last_edit: Option<usize>,
}

/// A text, and the place at which it came.
pub struct Placed<'a> {
    pub place: usize,
    pub text: Cow<'a, str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Unanswered,
    MidTurn,
    Interrupted,
    Replied,
}

#[derive(Default)]
pub struct Story<'a> {
    pub sources: IndexSet<(&'a str, &'a str)>,
    pub messages: Vec<Message<'a>>,
    /// Indices into `messages`.
    pub goal: Option<usize>,
    pub latest: Option<usize>,
    pub rules: IndexMap<String, Force>,
    found_ahead: rules::Found<'a>,
    /// Indices into `rules`: those that are said again and again with small changes.
    pub refrains: HashSet<usize>,
    pub steps: Vec<Step<'a>>,
    pub plan: Option<Placed<'a>>,
    pub summary: Option<Placed<'a>>,
    pub tasks: IndexMap<String, Task>,
    /// The tasks come from an earlier brief, and this session has not kept them up.
    pub tasks_carried: bool,
    pub files: IndexMap<Cow<'a, str>, Touch>,
    /// Background work whose end has not been seen, by its handle.
    pub running: IndexMap<&'a str, &'a Tool>,
    /// Whether any was ever started.
    has_background_work: bool,
    pub links: IndexSet<&'a str>,
    /// Items of the last brief that are passed on as they are.
    pub carried: Vec<(Section, String)>,
    /// What the agent has thought since it or the person last spoke, oldest first.
    pub thoughts: Vec<&'a str>,
    pub ending: Ending,
    /// The person asked for a plan, and has not accepted one since.
    pub planning: bool,
    /// The last place given out.
    pub now: usize,
}

impl<'a> Story<'a> {
    pub fn of(session: &'a Session) -> Story<'a> {
        let briefs = earlier::given_to(session);
        let sources = earlier::sources(&briefs, &session.id);
        let mut story = Story { sources, found_ahead: rules::find_ahead(session), ..Story::default() };
        briefs.iter().for_each(|brief| story.inherit(brief, &session.id));
        let inherited = story.messages.len();
        let outcomes = session.events.iter().filter_map(|event| match &event.kind {
            EventKind::ToolResult(outcome) => Some((outcome.call.as_str(), outcome)),
            _ => None,
        });
        let outcomes: HashMap<&str, &ToolResult> = outcomes.collect();
        for (at, event) in session.events.iter().enumerate() {
            match &event.kind {
                EventKind::Prompt(prompt) => story.prompt(prompt),
                EventKind::Reply(text) if !text.body.trim().is_empty() => {
                    story.thoughts.clear();
                    story.step(text.body.as_str().into());
                    story.ending = if announces_more(&text.body) { Ending::MidTurn } else { Ending::Replied };
                }
                EventKind::Call(call) => story.call(call, outcomes.get(call.id.as_str()).copied()),
                EventKind::CallArgs(gist) => story.gist(gist),
                EventKind::Thought(text) => story.thoughts.push(&text.body),
                EventKind::Queued(text) => story.queued(&text.body, &session.events[at + 1..]),
                EventKind::Summary(text) if earlier::locate(&text.body).is_none() => {
                    story.summary = Some(Placed { place: story.now, text: text.body.as_str().into() });
                }
                EventKind::Injected(text) => story.running.retain(|handle, _| !text.body.contains(handle)),
                EventKind::Interrupted => story.ending = Ending::Interrupted,
                EventKind::Planning(planning) => story.planning = *planning,
                EventKind::Restarted => story.running.clear(),
                EventKind::Link(link) => _ = story.links.insert(link),
                _ => {}
            }
        }
        story.goal = story.goal.or_else(|| story.first_request(inherited)).or_else(|| story.first_request(0));
        story.demote_refrains();
        story
    }

    /// Passes over a greeting or a bare command, if the real request follows soon.
    fn first_request(&self, from: usize) -> Option<usize> {
        let mut prompts =
            (from..self.messages.len()).filter(|at| matches!(self.messages[*at].occasion, Occasion::Prompt));
        let says_enough = |at: &usize| {
            let text = &self.messages[*at].text;
            text.len() >= 12 && (!text.starts_with('/') || text.contains(' '))
        };
        prompts.clone().take(3).find(says_enough).or_else(|| prompts.next())
    }

    fn prompt(&mut self, prompt: &'a Prompt) {
        let text = earlier::without_briefs(&prompt.text.body);
        if text.trim().is_empty() {
            return;
        } else if prompt.mid_turn && self.latest.is_some() {
            return self.hear(text, Occasion::Aside);
        }
        // A prompt that a hook stopped is sent again.
        let repeated = self.messages.last().is_some_and(|last| last.place == self.now && last.text == text);
        if !repeated {
            self.hear(text, Occasion::Prompt);
        }
        self.ending = Ending::Unanswered;
    }

    fn message(&mut self, text: Cow<'a, str>, occasion: Occasion<'a>) {
        if matches!(occasion, Occasion::Prompt) {
            self.latest = Some(self.messages.len());
        }
        self.thoughts.clear();
        self.now += 1;
        self.messages.push(Message { place: self.now, text, occasion, holds_rule: false });
    }

    fn step(&mut self, said: Cow<'a, str>) {
        self.now += 1;
        self.steps.push(Step { place: self.now, said, actions: Vec::new() });
    }

    fn call(&mut self, call: &'a Call, outcome: Option<&'a ToolResult>) {
        let action = Action { tool: &call.tool, gist: None, outcome };
        if self.steps.last().is_none_or(|step| step.place != self.now) {
            self.step("".into());
        }
        self.steps.last_mut().into_iter().for_each(|step| step.actions.push(action));
        self.ending = Ending::MidTurn;
        match outcome.map(|outcome| &outcome.status) {
            Some(ToolStatus::Refused { reason }) => self.hear(reason.into(), Occasion::Refusal(&call.tool)),
            Some(ToolStatus::Answered(answers)) => {
                answers.iter().for_each(|(question, answer)| self.hear(answer.into(), Occasion::Answer(question)));
            }
            Some(ToolStatus::Failed) => {}
            Some(ToolStatus::Done) | None => {
                self.take_effect(call, outcome.and_then(|outcome| outcome.handle.as_deref()))
            }
        }
    }

    fn gist(&mut self, gist: &'a CallArgs) {
        let last = self.steps.last_mut().and_then(|step| step.actions.last_mut());
        last.into_iter().for_each(|action| action.gist = Some(gist));
        // A call that names a background job collects or stops it.
        if let CallArgs::Arguments(arguments) = gist {
            self.running.retain(|handle, _| arguments.iter().all(|(_, value)| value != handle));
        }
    }

    fn take_effect(&mut self, call: &'a Call, handle: Option<&'a str>) {
        self.planning &= !matches!(call.tool, Tool::Plan { .. });
        match &call.tool {
            Tool::Read { path } => self.touch(path.into(), false),
            Tool::Edit { path, .. } => self.touch(path.into(), true),
            Tool::Plan { text } if !text.trim().is_empty() => {
                self.plan = Some(Placed { place: self.now, text: text.into() })
            }
            Tool::Tasks(tasks) => {
                self.tasks = tasks.iter().enumerate().map(|(at, task)| (format!("#{at}"), task.clone())).collect();
                self.tasks_carried = false;
            }
            Tool::TaskAdded { subject } => {
                if std::mem::take(&mut self.tasks_carried) {
                    self.tasks.clear();
                }
                let task = Task { subject: subject.clone(), status: TaskStatus::Pending };
                self.tasks.insert(handle.map_or_else(|| (self.tasks.len() + 1).to_string(), str::to_owned), task);
            }
            Tool::TaskChanged { id, subject, status } => {
                if let Some(task) = self.tasks.get_mut(id) {
                    task.status = status.unwrap_or(task.status);
                    subject.iter().for_each(|subject| task.subject.clone_from(subject));
                }
            }
            Tool::Shell { .. } | Tool::Delegate { .. } => {
                const FOLLOWED: usize = 8;
                self.has_background_work |= handle.is_some();
                self.running.extend(handle.map(|handle| (handle, &call.tool)));
                self.running.drain(..self.running.len().saturating_sub(FOLLOWED));
            }
            _ => {}
        }
    }

    fn touch(&mut self, path: Cow<'a, str>, edited: bool) {
        let touch = self.files.entry(path).or_default();
        touch.last = self.now;
        touch.last_edit = edited.then_some(self.now).or(touch.last_edit);
    }

    /// The place of the latest request.
    pub fn turn_start(&self) -> usize {
        self.latest.map_or(0, |at| self.messages[at].place)
    }

    /// What the agent last said before `place`.
    pub fn said_before(&self, place: usize) -> Option<&Step<'a>> {
        let before = &self.steps[..self.steps.partition_point(|step| step.place < place)];
        before.iter().rev().take(3).find(|step| !step.said.is_empty())
    }

    /// The steps since the latest request, newest first.
    pub fn turn(&self) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().rev().take_while(|step| step.place > self.turn_start())
    }

    /// Every action, newest first.
    pub fn actions(&self) -> impl Iterator<Item = Action<'a>> {
        self.steps.iter().rev().flat_map(|step| step.actions.iter().rev().copied())
    }
}
