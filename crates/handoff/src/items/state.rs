//! The head of a brief, which states how things stand.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Call, Event, EventKind, Session, Task, TaskStatus, Tool, ToolResult};

use super::Source;
use crate::{
    Git,
    calls::{describe, relative, went_through},
    layout::{Section, Step},
    page::Item,
    text::counted,
};

/// What the calls of a session have left behind.
#[derive(Default)]
struct State<'a> {
    tasks: IndexMap<String, Task>,
    prompts_since_tasks: usize,
    /// Background work whose end has not been seen, by its handle.
    running: IndexMap<&'a str, &'a Call>,
    skills: IndexSet<&'a str>,
    links: IndexSet<&'a str>,
    planning: bool,
}

impl<'a> State<'a> {
    fn of(events: &'a [Event]) -> State<'a> {
        let (mut state, mut waiting) = (State::default(), HashMap::default());
        for event in events {
            state.prompts_since_tasks += usize::from(event.starts_turn());
            match &event.kind {
                EventKind::Call(call) => _ = waiting.insert(&call.id, call),
                EventKind::ToolResult(result) if went_through(Some(result)) => {
                    waiting.remove(&result.call).into_iter().for_each(|call| state.apply(call, result));
                }
                EventKind::Report { agent, .. } => _ = state.running.shift_remove(agent.as_str()),
                EventKind::Injected(text) => state.running.retain(|handle, _| !text.body.contains(handle)),
                EventKind::Restarted => state.running.clear(),
                EventKind::Skill { name, .. } => _ = state.skills.insert(name),
                EventKind::Link(link) => _ = state.links.insert(link),
                EventKind::Planning(planning) => state.planning = *planning,
                EventKind::Reminder { topic, text } if topic == "plan_mode" => state.planning = text.is_some(),
                _ => {}
            }
        }
        state
    }

    fn apply(&mut self, call: &'a Call, result: &'a ToolResult) {
        match (&call.tool, &result.handle) {
            (Tool::Tasks(tasks), _) => self.tasks = tasks.iter().map(|it| (it.subject.clone(), it.clone())).collect(),
            (Tool::TaskAdded { subject }, id) => {
                let id = id.clone().unwrap_or_else(|| (self.tasks.len() + 1).to_string());
                self.tasks.insert(id, Task { subject: subject.clone(), status: TaskStatus::Pending });
            }
            (Tool::TaskChanged { id, subject, status }, _) => {
                let Some(task) = self.tasks.get_mut(id) else { return };
                task.status = status.unwrap_or(task.status);
                subject.iter().for_each(|subject| task.subject.clone_from(subject));
            }
            (Tool::Plan { .. }, _) => self.planning = false,
            // The person can leave plan mode with no trace in the log. In that mode only a plan can be written.
            (Tool::Edit { path, .. }, _) => self.planning &= path.ends_with(".md"),
            (Tool::Skill { name }, _) => _ = self.skills.insert(name),
            (_, Some(handle)) => _ = self.running.insert(handle, call),
            (_, None) => _ = call.job().and_then(|handle| self.running.shift_remove(&*handle)),
        }
        self.running.drain(..self.running.len().saturating_sub(8));
        if matches!(call.tool, Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. }) {
            self.prompts_since_tasks = 0;
        }
    }
}

impl Source<'_> {
    /// In the order of need, which is also that of printing.
    pub fn state(&self, session: &Session, events: &[Event], git: Option<&Git>) -> Vec<Item<'static>> {
        let (state, most) = (State::of(events), (self.size / 20).min(900));
        let list = |label: &str, entries: Vec<&str>| {
            let entries: Vec<String> =
                entries.into_iter().take(most / 10).map(|it| self.secrets.line(it, 300)).collect();
            let lead = self.secrets.line(&format!("{label}: {}", entries.join(", ")), most.max(200));
            (!entries.is_empty()).then(|| fact(lead, String::new(), 0))
        };
        let branch = git.and_then(|git| git.branch.as_deref()).or(session.branch.as_deref());
        let changes = git.map(|git| {
            if git.changes.is_empty() { vec!["nothing"] } else { git.changes.iter().map(|it| &**it).collect() }
        });
        let job = |(handle, call)| format!("{} ({handle})", describe(call, self.root, 80, self.secrets));
        let running: Vec<String> = state.running.iter().rev().map(|(handle, call)| job((handle, *call))).collect();
        let planning = "Plan mode is on: the agent may change nothing until the person accepts a plan.";
        let facts = [
            list("Project", Some(self.root).into_iter().filter(|root| !root.is_empty()).collect()),
            list("Shell in", session.folder.as_deref().into_iter().filter(|folder| *folder != self.root).collect()),
            list("Branch", branch.into_iter().filter(|branch| *branch != "HEAD").collect()),
            state.planning.then(|| fact(planning.to_owned(), String::new(), 0)),
            self.files(true, (self.size / 6).min(3_000)),
            self.tasks(&state),
            list("Uncommitted", changes.unwrap_or_default()),
            list("Last commits", git.iter().flat_map(|git| &git.commits).map(String::as_str).collect()),
            list("Background work with no end logged", running.iter().map(String::as_str).collect()),
            list("Skills in use", state.skills.iter().rev().take(5).copied().collect()),
            list("Links", state.links.iter().rev().take(3).copied().collect()),
            self.files(false, (self.size / 16).min(1_200)),
        ];
        facts.into_iter().flatten().enumerate().map(|(rank, item)| Item { rank, ..item }).collect()
    }

    /// The files that were edited, or only read, with each folder named once: `src/: a.rs, b.rs; docs/c.md`.
    pub fn files(&self, edited: bool, most: usize) -> Option<Item<'static>> {
        let mut touched: IndexMap<&str, bool> = IndexMap::new();
        for call in self.steps.iter().rev().filter(|step| went_through(step.result)).filter_map(|step| step.call) {
            if let Tool::Read { path } | Tool::Edit { path, .. } = &call.tool {
                *touched.entry(relative(path, self.root)).or_default() |= matches!(call.tool, Tool::Edit { .. });
            }
        }
        let name_at = |path: &str| path.rfind(['/', '\\']).map_or(0, |at| at + 1);
        let mut namesakes: HashMap<&str, usize> = HashMap::default();
        touched.keys().for_each(|path| *namesakes.entry(&path[name_at(path)..]).or_default() += 1);
        touched.retain(|_, is_edited| *is_edited == edited);
        let (mut folders, mut used, mut left_out) = (IndexMap::<&str, Vec<&str>>::new(), 0, 0);
        for path in touched.keys() {
            // A name that several files have keeps its own folder.
            let at = name_at(path);
            let at = if at > 0 && namesakes[&path[at..]] > 1 { name_at(&path[..at - 1]) } else { at };
            used += path.len() + 2 - if folders.contains_key(&path[..at]) { at } else { 0 };
            if used <= most { folders.entry(&path[..at]).or_default().push(&path[at..]) } else { left_out += 1 }
        }
        let colon = |folder: &str, names: &[&str]| if folder.is_empty() || names.len() == 1 { "" } else { ": " };
        let groups = folders.iter().map(|(folder, names)| [folder, colon(folder, names), &names.join(", ")].concat());
        let groups: Vec<String> = groups.chain((left_out > 0).then(|| format!("{left_out} more"))).collect();
        let lead = format!("Files {}, latest first: {}", if edited { "edited" } else { "read" }, groups.join("; "));
        (!groups.is_empty()).then(|| fact(lead, String::new(), 0))
    }

    fn tasks(&self, state: &State) -> Option<Item<'static>> {
        let line = |task: &Task| {
            let subject = self.secrets.line(&task.subject.replacen('\n', ": ", 1), (self.size / 60).clamp(80, 400));
            format!("[{}] {subject}\n", if task.status == TaskStatus::Started { '>' } else { ' ' })
        };
        let open: String = state.tasks.values().filter(|task| task.status.is_open()).take(100).map(line).collect();
        let age = counted(state.prompts_since_tasks, "prompt");
        let lead = format!("Open tasks as the agent last marked them, {age} ago");
        (!open.is_empty()).then(|| fact(lead, open, self.size / 8))
    }
}

fn fact(lead: String, text: String, most: usize) -> Item<'static> {
    Item { step: Step::record(Section::State, lead, text), rank: 0, most }
}
