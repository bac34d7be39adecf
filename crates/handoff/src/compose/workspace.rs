//! The folder, git, the commands in use, and pointers to what lies elsewhere.

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};
use rewarm_session::{Tool, ToolStatus};

use super::Writer;
use crate::{
    names::identifiers,
    page::Section,
    redact,
    shell::{commands, commit_subject},
    text::{clean, code, ends, line},
};

/// The items of the workspace section, in order.
enum Place {
    Folder,
    Changes,
    Commits,
    Worked,
    Failed,
    Names,
}

/// How many of the last shell calls are looked through.
const SCRIPTS: usize = 400;

impl Writer<'_> {
    /// A command without the path of the project, which the brief states once.
    pub(super) fn command(&self, command: &str, most: usize) -> String {
        let root = self.files.root();
        if root.is_empty() {
            return code(command, most);
        }
        let command = command.strip_prefix(&format!("cd {root} && ")).unwrap_or(command);
        code(&command.replace(&format!(" {root}/"), " ./"), most)
    }

    pub(super) fn place(&mut self) {
        let root = Some(self.files.root()).filter(|root| !root.is_empty());
        let shell = self.session.folder.as_deref().filter(|folder| Some(*folder) != root);
        let branch = self.options.git.and_then(|git| git.branch.as_deref()).or(self.session.branch.as_deref());
        let facts = [("Project", root), ("Shell in", shell), ("Branch", branch)];
        let facts = facts.iter().filter_map(|(label, value)| Some(format!("{label} {}", code((*value)?, 200))));
        self.list(Place::Folder, "", facts.collect());
    }

    pub(super) fn git(&mut self) {
        const CHANGES: usize = 10;
        let Some(git) = self.options.git else { return };
        let mut changes: Vec<String> = git.changes.iter().take(CHANGES).map(|change| line(change, 100)).collect();
        match git.changes.len() {
            0 => changes.push("nothing".to_owned()),
            1..=CHANGES => {}
            all => changes.push(format!("and {} more", all - CHANGES)),
        }
        self.list(Place::Changes, "Uncommitted: ", changes);
        self.list(Place::Commits, "Last commits: ", git.commits.iter().take(3).map(|it| line(it, 80)).collect());
    }

    /// Where git was not asked, the log still shows what was committed.
    pub(super) fn commits(&mut self) {
        let subjects = self.story.actions().take(SCRIPTS).filter_map(|action| match action.tool {
            Tool::Shell { command, .. } if action.went_through() && action.tool.commits() => {
                commit_subject(&clean(command)).map(|subject| format!("\"{}\"", line(subject, 80)))
            }
            _ => None,
        });
        if self.options.git.is_none() {
            self.list(Place::Commits, "Committed, newest first: ", subjects.take(3).collect());
        }
    }

    /// The last `count` jobs that were run, each in its last form that worked, and those that never did.
    pub(super) fn commands(&mut self, count: usize) {
        let mut jobs: IndexMap<String, (bool, &str, usize)> = IndexMap::new();
        let scripts =
            self.story.actions().filter_map(|action| match (action.tool, action.outcome.map(|it| &it.status)) {
                (_, Some(ToolStatus::Refused { .. })) => None,
                (Tool::Shell { command, .. }, _) => Some((command.as_str(), action.went_through())),
                _ => None,
            });
        for (script, worked) in scripts.take(SCRIPTS) {
            for command in commands(script) {
                let known = jobs.entry(command.job).or_insert((worked, script, 0));
                *known = if worked && !known.0 { (true, script, known.2 + 1) } else { (known.0, known.1, known.2 + 1) };
            }
        }
        // What was run more than once is likely to be run again.
        jobs.sort_by_key(|_, (_, _, runs)| *runs == 1);
        let (mut good, mut bad) = (Vec::new(), Vec::new());
        for (job, (worked, script, _)) in jobs.into_iter().take(count) {
            // The whole script is redacted first, since a secret's name may stand in another part of it.
            if let Some(command) = commands(&redact(&ends(script))).into_iter().find(|command| command.job == job) {
                let shown =
                    if command.text.len() > 50 { code(&format!("{job} …"), 90) } else { code(&command.text, 70) };
                if worked { good.push(shown) } else { bad.push(shown) }
            }
        }
        self.list(Place::Worked, "Commands that worked: ", good);
        self.list(Place::Failed, "Commands that only failed: ", bad);
    }

    /// Up to `most` characters of the identifiers that the page does not mention yet.
    pub(super) fn names(&mut self, most: usize) {
        let mut room = most;
        let mentioned: HashSet<&str> = self.page.words_outside(Section::Workspace, Place::Names as usize).collect();
        let unmentioned = identifiers(self.story, |name| !mentioned.contains(name));
        let fitting = unmentioned.take_while(|name| room.checked_sub(name.len() + 2).map(|left| room = left).is_some());
        let names = fitting.map(str::to_owned).collect();
        self.list(Place::Names, "Also in play: ", names);
    }

    /// Pull requests, issues, plans and skills: the reader can open them, so they are never copied.
    pub(super) fn links(&mut self) {
        let story = self.story;
        let mut pointers: IndexSet<String> = story.links.iter().rev().take(3).map(|link| line(link, 160)).collect();
        let said = story.steps.iter().rev().take(300).map(|step| &step.said);
        for text in
            said.filter(|text| ["/pull/", "/issue", "/merge_requests/"].iter().any(|part| text.contains(part))).take(3)
        {
            let text = clean(text);
            let words = text.split(|c: char| c.is_whitespace() || "()<>*`".contains(c));
            let links = words.filter(|word| word.starts_with("https://")).take(2);
            pointers.extend(links.map(|link| line(link.trim_end_matches(['.', ',']), 160)));
        }
        let is_plan = |path: &str| {
            path.ends_with(".md") && ["plan", "spec", "design"].iter().any(|it| path.to_lowercase().contains(it))
        };
        let plans = story.files.keys().rev().filter(|path| is_plan(path)).take(2);
        pointers.extend(plans.map(|path| format!("Plan or spec: {}", line(self.files.relative(path), 200))));
        let skills = story.actions().filter_map(|action| match action.tool {
            Tool::Skill { name } => Some(format!("Skill: {}", line(name, 80))),
            _ => None,
        });
        pointers.extend(skills.take(3));
        let carried = story.carried.iter().filter(|(section, _)| *section == Section::Pointers);
        pointers.extend(carried.map(|(_, item)| line(item, 220)));
        for (place, pointer) in pointers.into_iter().take(8).enumerate() {
            self.page.put(Section::Pointers, place, pointer);
        }
    }

    fn list(&mut self, place: Place, label: &str, entries: Vec<String>) {
        if !entries.is_empty() {
            self.page.put(Section::Workspace, place as usize, format!("{label}{}", entries.join(", ")));
        }
    }
}
