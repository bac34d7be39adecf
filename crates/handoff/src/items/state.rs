//! The head of a brief, which states how things stand.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Session, TaskStatus, Tool};

use super::Source;
use crate::{
    Git,
    calls::{describe, relative, went_through},
    layout::{EDITED, Kind, OPEN_TASKS, Section},
    page::Item,
    text::counted,
};

/// The entries of the section, in order.
#[derive(Clone, Copy)]
enum Fact {
    Place,
    Commits,
    Changes,
    Edited,
    Read,
    Tasks,
    Planning,
    Skills,
    Running,
    Links,
}

fn fact<'a>(fact: Fact, lead: String) -> Item<'a> {
    Item::record((Section::Present, fact as usize), lead, "")
}

/// The entries that `most` characters have room for, or nothing if there are none.
fn list<'a>(of: Fact, label: &str, entries: Vec<String>, most: usize) -> Option<Item<'a>> {
    let mut room = most;
    let shown =
        entries.iter().take_while(|it| room.checked_sub(it.len() + 2).map(|left| room = left).is_some()).count().max(1);
    let more = entries.len().checked_sub(shown)?;
    Some(fact(of, format!("{label}{}{}", entries[..shown].join(", "), more_of(more))))
}

fn more_of(count: usize) -> String {
    if count == 0 { String::new() } else { format!(", … and {count} more") }
}

impl<'a> Source<'a> {
    /// Most needed first.
    pub fn state(&self, session: &Session, git: Option<&Git>) -> Vec<Item<'a>> {
        let line = |text: &str| self.secrets.line(text, 120);
        let shell = session.folder.as_deref().filter(|folder| *folder != self.root);
        let branch = git.and_then(|git| git.branch.as_deref()).or(session.branch.as_deref());
        let place = [("Project", Some(self.root).filter(|it| !it.is_empty())), ("shell in", shell), ("branch", branch)];
        let place =
            place.iter().filter_map(|(label, value)| Some(format!("{label} {}", self.secrets.line((*value)?, 300))));
        let (timeline, most) = (self.timeline, (self.size / 20).min(900));
        let running = timeline.running.iter().rev().take(4);
        let running =
            running.map(|(handle, call)| format!("{} ({})", describe(call, self.root, 80, self.secrets), line(handle)));
        let planning = "Plan mode is on: the agent may change nothing until the person accepts a plan.";
        let changes = git.map(|git| match &git.changes[..] {
            [] => vec!["nothing".to_owned()],
            changes => changes.iter().enumerate().map(|(at, it)| if at < 60 { line(it) } else { it.clone() }).collect(),
        });
        let commits = git.iter().flat_map(|git| &git.commits).map(|it| line(it));
        let latest = |all: &IndexSet<&str>| all.iter().rev().take(5).map(|it| line(it)).collect();
        let facts = [
            list(Fact::Place, "", place.collect(), usize::MAX),
            timeline.planning.then(|| fact(Fact::Planning, planning.to_owned())),
            self.edited_files(self.size / 6),
            self.tasks(),
            list(Fact::Changes, "Uncommitted: ", changes.unwrap_or_default(), most),
            list(Fact::Commits, "Last commits: ", commits.collect(), most / 2),
            list(Fact::Running, "Background work with no end logged: ", running.collect(), most),
            list(Fact::Skills, "Skills in use: ", latest(&timeline.skills), most),
            list(Fact::Links, "Links: ", latest(&timeline.links), most / 2),
            self.files(Fact::Read, "Files read, latest first: ", (self.size / 16).min(1_200)),
        ];
        facts.into_iter().flatten().collect()
    }

    pub fn edited_files(&self, most: usize) -> Option<Item<'a>> {
        self.files(Fact::Edited, EDITED, most.min(3_000))
    }

    /// A list of paths that names each folder once, such as `src/: a.rs, b.rs; docs/: c.md`.
    fn files(&self, of: Fact, label: &str, most: usize) -> Option<Item<'a>> {
        let mut touched: IndexMap<&str, bool> = IndexMap::new();
        for step in self.timeline.steps.iter().rev().filter(|step| went_through(step.result)) {
            if let Some(tool @ (Tool::Read { path } | Tool::Edit { path, .. })) = step.call.map(|call| &call.tool) {
                *touched.entry(relative(path, self.root)).or_default() |= matches!(tool, Tool::Edit { .. });
            }
        }
        self.timeline.edited_earlier.iter().for_each(|path| *touched.entry(path).or_default() = true);
        let parted = |path: &'_ str| path.rfind(['/', '\\']).map_or(0, |at| at + 1);
        let mut namesakes: HashMap<&str, usize> = HashMap::default();
        touched.keys().for_each(|path| *namesakes.entry(&path[parted(path)..]).or_default() += 1);
        touched.retain(|_, edited| *edited == matches!(of, Fact::Edited));
        let (mut folders, mut used, mut shown) = (IndexMap::<&str, Vec<&str>>::new(), 0, 0);
        for path in touched.keys() {
            // A name that several files have keeps its own folder.
            let at = match parted(path) {
                at if at > 0 && namesakes[&path[at..]] > 1 => parted(&path[..at - 1]),
                at => at,
            };
            used += path.len() + 2 - if folders.contains_key(&path[..at]) { at } else { 0 };
            if used > most && shown > 0 {
                break;
            }
            folders.entry(&path[..at]).or_default().push(&path[at..]);
            shown += 1;
        }
        let group = |(folder, names): (&&str, &Vec<&str>)| match &names[..] {
            [name] => format!("{folder}{name}"),
            _ if folder.is_empty() => names.join(", "),
            _ => format!("{folder}: {}", names.join(", ")),
        };
        let groups: Vec<String> = folders.iter().map(group).collect();
        (shown > 0).then(|| fact(of, format!("{label}{}{}", groups.join("; "), more_of(touched.len() - shown))))
    }

    fn tasks(&self) -> Option<Item<'a>> {
        let timeline = self.timeline;
        let open = timeline.tasks.values().filter(|task| task.status.is_open()).take(100).map(|task| {
            let mark = if task.status == TaskStatus::Started { '>' } else { ' ' };
            format!(
                "[{mark}] {}\n",
                self.secrets.line(&task.subject.replacen('\n', ": ", 1), (self.size / 60).clamp(80, 400))
            )
        });
        let body: String = open.collect();
        let touched = match timeline.steps[timeline.tasks_touched.min(timeline.steps.len())..]
            .iter()
            .filter(|step| step.kind == Kind::Prompt)
            .count()
        {
            _ if timeline.tasks_touched < timeline.session_start => "in an earlier session".to_owned(),
            0 => "since the last prompt".to_owned(),
            prompts => format!("{} ago", counted(prompts, "prompt")),
        };
        let lead = format!("{OPEN_TASKS}, last touched {touched}");
        (!body.is_empty()).then(|| Item { body: body.into(), most: self.size / 8, ..fact(Fact::Tasks, lead) })
    }
}
