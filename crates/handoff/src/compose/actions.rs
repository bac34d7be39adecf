//! Puts the agent's calls into words.

use indexmap::IndexSet;
use rewarm_session::{CallArgs, Tool, ToolStatus};

use super::{Writer, checks::Verdict, progress::LOOK_BACK};
use crate::{
    names::definitions,
    story::{Action, Step},
    text::{clean, code, line},
};

impl Writer<'_> {
    /// The last few actions of a step, and the files that those before them changed.
    pub(super) fn actions(&self, step: &Step) -> String {
        let (count, most) = match self.story.now - step.place {
            0 => (5, 130),
            1 | 2 => (3, 100),
            _ => (2, 70),
        };
        let mut told = step.actions.iter().rev().filter(|action| !action.is_bookkeeping()).peekable();
        let mut shown = IndexSet::new();
        while let Some(action) = told.next_if(|_| shown.len() < count) {
            shown.insert(self.action(action, most));
        }
        if told.peek().is_some() {
            let edited = told.take(LOOK_BACK).filter_map(Action::edited).map(|path| self.files.short(path));
            let edited: Vec<&str> = edited.collect::<IndexSet<_>>().into_iter().take(8).rev().collect();
            shown.insert(if edited.is_empty() {
                "…".to_owned()
            } else {
                line(&format!("edit {}; …", edited.join(", ")), 300)
            });
        }
        shown.into_iter().rev().collect::<Vec<_>>().join("; ")
    }

    pub(super) fn action(&self, action: &Action, most: usize) -> String {
        let result = match action.outcome.map(|outcome| &outcome.status) {
            Some(ToolStatus::Refused { .. }) => " (stopped by the person)",
            None => " (result not in the log)",
            _ if Verdict::of(action) == Some(Verdict::Failed) => " (failed)",
            // Whoever doubts that an issue was filed files it twice.
            _ if matches!((action.tool, action.gist), (Tool::Other { .. }, Some(_))) => " (succeeded)",
            _ => "",
        };
        self.particular(action, most) + result
    }

    fn particular(&self, action: &Action, most: usize) -> String {
        let plain = self.describe(action.tool, most);
        match action.gist {
            Some(CallArgs::Lines { first, count: Some(count) }) => {
                format!("{plain}:{first}-{}", first.saturating_add(count.saturating_sub(1)))
            }
            Some(CallArgs::Lines { first, count: None }) => format!("{plain} from line {first}"),
            // The start of a long command says less than the agent's own label for it.
            Some(CallArgs::Purpose(purpose)) if plain.ends_with("…`") => {
                format!("{} ({})", self.describe(action.tool, most / 2), line(purpose, 70))
            }
            Some(CallArgs::Change { before, after }) => plain + &defined(before, after),
            Some(CallArgs::Arguments(arguments)) => {
                let each = arguments.iter().take(12).map(|(name, value)| line(&format!("{name}={value}"), 80));
                format!("{plain} {}", code(&each.collect::<Vec<_>>().join(", "), most + 40))
            }
            _ => plain,
        }
    }

    pub(super) fn describe(&self, tool: &Tool, most: usize) -> String {
        let file = |path: &str| line(self.files.short(path), 120);
        match tool {
            Tool::Read { path } => format!("read {}", file(path)),
            Tool::Edit { path, whole } => format!("{} {}", if *whole { "write" } else { "edit" }, file(path)),
            Tool::Shell { command, .. } => format!("run {}", self.command(command, most)),
            Tool::Search { pattern } => format!("search {}", code(pattern, most)),
            Tool::Fetch { url } => format!("fetch {}", line(url, most)),
            Tool::Plan { .. } => "propose a plan".to_owned(),
            Tool::Ask { .. } => "ask a question".to_owned(),
            Tool::Tasks(_) | Tool::TaskAdded { .. } | Tool::TaskChanged { .. } => "update the tasks".to_owned(),
            Tool::Delegate { description, .. } => format!("delegate \"{}\"", line(description, most)),
            Tool::Skill { name } => format!("use the skill {}", line(name, most)),
            Tool::Other { name } => line(name, most),
        }
    }
}

/// What an edit did to the functions and types in it, in brackets, or nothing.
fn defined(before: &str, after: &str) -> String {
    let (before, after) = (clean(before), clean(after));
    let (old, new): (IndexSet<&str>, IndexSet<&str>) = (definitions(&before).collect(), definitions(&after).collect());
    let kinds = [("adds", &new - &old), ("removes", &old - &new), ("at", &new & &old)];
    let told = kinds.into_iter().filter(|(_, names)| !names.is_empty()).take(2).map(|(verb, names)| {
        let more = if names.len() > 3 { ", …" } else { "" };
        format!("{verb} {}{more}", names.into_iter().take(3).collect::<Vec<_>>().join(", "))
    });
    let told = told.collect::<Vec<_>>().join("; ");
    if told.is_empty() { told } else { format!(" ({told})") }
}
