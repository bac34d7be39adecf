//! Which earlier brief a person means.

use std::{
    cmp::Reverse,
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use rewarm_economics::{elapsed, spoken};
use rewarm_session::{Detail, Found, TailExtent};

use crate::{
    app::App,
    briefing::Briefing,
    git, locate,
    show::clipped,
    store::briefs::{self, Origin, StoredBrief},
};

const MOST_OTHERS: usize = 4;
/// How many headless or tiny sessions may lie after the one that is meant.
const MOST_SKIPPED: usize = 16;
/// What a person may type around a word, and does not mean as a part of it.
const PUNCTUATION: [char; 8] = ['"', '\'', '`', '“', '”', '‘', '’', ','];

pub struct Choice {
    pub taken: StoredBrief,
    /// The project that it is from, if that is another one.
    pub elsewhere: Option<PathBuf>,
    pub others: Vec<StoredBrief>,
}

/// Without words, only the briefs of `folder`'s project fit: another project's is never sent unasked.
pub fn choose(app: &App, folder: &Path, current: &str, words: &str) -> Result<Choice> {
    if let Err(error) = catch_up(app, folder, current) {
        log::warn!("{error:#}");
    }
    let project = git::project(folder);
    let (branch, repository) = (git::state(project).and_then(|git| git.branch), git::main_work_tree(project));
    let file = Path::new(words.trim().trim_matches(PUNCTUATION)).file_name();
    let words = words.split_whitespace().map(|word| word.trim_matches(PUNCTUATION).to_lowercase());
    let words: Vec<String> = words.filter(|word| !word.is_empty()).collect();
    let has_all = |text: String| {
        let text = text.to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    // The work of a worktree that has been removed belongs to its repository.
    let is_here = |origin: &Origin| match origin.project.as_deref() {
        Some(began) if !began.exists() && repository.is_some() => {
            origin.repository == repository || (origin.repository.is_none() && began.starts_with(project))
        }
        // A folder above may have become a repository since.
        began => began.map(git::project) == Some(project),
    };

    let choice = |taken: StoredBrief, others| {
        let elsewhere = taken.origin.as_ref().filter(|origin| !is_here(origin)).and_then(|it| it.project.clone());
        Ok(Choice { taken, elsewhere, others })
    };

    let mut fitting = briefs::list(&app.paths);
    if let Some(named) = fitting.iter().position(|brief| brief.path.file_name() == file) {
        return choice(fitting.swap_remove(named), vec![]);
    }
    let mut sessions = HashSet::from([current.to_owned()]);
    fitting.retain(|brief| {
        let origin = brief.origin.as_ref();
        let fits = if words.is_empty() {
            origin.is_some_and(is_here)
        } else {
            has_all(format!("{} {}", label(brief), rewarm_handoff::quoted(&brief.text)))
        };
        fits && origin.is_none_or(|origin| sessions.insert(origin.session.clone()))
    });
    fitting.sort_by_cached_key(|brief| {
        let closeness = |origin: &Origin| {
            let has_moved = origin.project.as_deref() != Some(project);
            (is_here(origin), !origin.unattended || brief.is_kept(), has_moved || origin.branch == branch)
        };
        Reverse((has_all(label(brief)), brief.origin.as_ref().map(closeness)))
    });
    fitting.truncate(MOST_OTHERS + 1);
    match (fitting.is_empty(), words.is_empty()) {
        (true, true) => bail!("this project has no earlier brief; add words to look in all projects"),
        (true, false) => bail!("no brief has all of these words; `rewarm handoff --list` shows them all"),
        (false, _) => choice(fitting.remove(0), fitting),
    }
}

/// Writes the brief of the person's last session here that has real work. It is missing or stale if that session is
/// still open or was killed.
fn catch_up(app: &App, folder: &Path, current: &str) -> Result<()> {
    let mut skipped = vec![current.to_owned()];
    while skipped.len() <= MOST_SKIPPED {
        let is_candidate = |found: &Found| !skipped.contains(&found.id) && locate::attended_at(&found.log).is_some();
        let Some(log) = locate::newest_in(app, None, folder, is_candidate) else { break };
        let last = log.tail(TailExtent::LAST_USAGE, Detail::Counts)?;
        let stored = briefs::of_session(&app.paths, log.harness, &last.id).into_iter().find_map(|brief| brief.origin);
        let origin = match stored {
            Some(origin) if origin.unattended || Some(origin.active) >= last.last_active() => Some(origin),
            _ => Briefing::write(app, &log, None)?.save_if_real_work(app)?,
        };
        if origin.is_some_and(|origin| !origin.unattended) {
            break;
        }
        skipped.push(last.id);
    }
    Ok(())
}

/// What a person can see of a brief in a list, and so is likely to type.
fn label(brief: &StoredBrief) -> String {
    let name = brief.path.file_name().unwrap_or_default().display();
    match &brief.origin {
        Some(origin) => format!("{name} {} {}", origin.goal, origin.branch.as_deref().unwrap_or_default()),
        None => name.to_string(),
    }
}

/// Goal, branch and age on one line.
pub fn describe(app: &App, brief: &StoredBrief) -> String {
    let Some(origin) = &brief.origin else { return "- edited by you".to_owned() };
    let branch = origin.branch.as_ref().map_or_else(String::new, |branch| format!("{}, ", clipped(branch, 18)));
    let headless = if origin.unattended { "headless, " } else { "" };
    let place = format!("({headless}{branch}{} ago)", spoken(elapsed(origin.active, app.now)));
    format!("- {} {place}", clipped(&origin.goal, crate::show::WIDTH - 3 - place.chars().count()))
}
