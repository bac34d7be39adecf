//! What a report calls sessions, projects and models.

use foldhash::HashMap;

use crate::{
    Report, SessionCost,
    report::projects::without_worktree,
    words::{LONGEST_NAME, beginning, ending, plain},
};

const SHORTEST_ID: usize = 8;

pub struct Names<'a> {
    /// Sorted.
    ids: Vec<&'a str>,
    /// By folder.
    projects: HashMap<&'a str, &'a str>,
}

impl<'a> Names<'a> {
    pub fn of(report: &'a Report) -> Names<'a> {
        let mut ids: Vec<&str> = report.sessions.iter().map(|session| &*session.session).collect();
        ids.sort_unstable();
        ids.dedup();
        let projects = report.by_project.iter().filter_map(|group| Some((group.folder.as_deref()?, &*group.name)));
        Names { ids, projects: projects.collect() }
    }

    /// The start of the id, which `--session` takes: eight characters, or as many as tell it from the others.
    pub fn session(&self, id: &str) -> String {
        let place = self.ids.partition_point(|&other| other < id);
        let neighbours = self.ids.iter().skip(place.saturating_sub(1)).take(3).filter(|&&other| other != id);
        let shared = neighbours.map(|other| id.chars().zip(other.chars()).take_while(|(a, b)| a == b).count()).max();
        let length = shared.map_or(0, |shared| shared + 1).clamp(SHORTEST_ID, LONGEST_NAME);
        plain(&id.chars().take(length).collect::<String>())
    }

    pub fn project(&self, session: &SessionCost) -> String {
        let name = self.projects.get(session.project.as_deref().map_or("", without_worktree));
        project(name.unwrap_or(&"a subagent"))
    }
}

pub fn project(name: &str) -> String {
    ending(name, LONGEST_NAME)
}

pub fn title(session: &SessionCost) -> Option<String> {
    session.title.as_deref().map(|title| beginning(title, 60))
}
