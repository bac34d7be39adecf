//! Which earlier brief a person means.

use std::{cmp::Reverse, collections::HashSet, path::Path};

use anyhow::{Result, bail};
use rewarm_economics::{elapsed, spoken};

use crate::{
    app::App,
    briefing::Briefing,
    git, locate,
    show::clipped,
    store::briefs::{self, Stored},
    survey::Survey,
};

const MOST_OTHERS: usize = 4;

pub struct Choice {
    pub taken: Stored,
    pub others: Vec<Stored>,
}

/// Without words, only this work tree's briefs fit: another project's is never sent unasked.
pub fn choose(app: &App, project: &Path, folder: &Path, current: &str, words: &str) -> Result<Choice> {
    if let Err(error) = catch_up(app, folder, current) {
        log::warn!("{error:#}");
    }
    let branch = git::state(project).and_then(|git| git.branch);
    let words: Vec<String> = words.split_whitespace().map(str::to_lowercase).collect();
    let has_all = |text: String| {
        let text = text.to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let is_here =
        |brief: &Stored| brief.origin.as_ref().is_some_and(|origin| origin.project.as_deref() == Some(project));

    let mut sessions = HashSet::from([current.to_owned()]);
    let mut fitting = briefs::list(app);
    fitting.retain(|brief| {
        let fits = if words.is_empty() { is_here(brief) } else { has_all(format!("{} {}", label(brief), brief.text)) };
        fits && brief.origin.as_ref().is_none_or(|origin| sessions.insert(origin.session.clone()))
    });
    fitting.sort_by_cached_key(|brief| {
        let on_branch = brief.origin.as_ref().is_some_and(|origin| origin.branch == branch);
        Reverse((has_all(label(brief)), is_here(brief), on_branch))
    });
    fitting.truncate(MOST_OTHERS + 1);
    match (fitting.is_empty(), words.is_empty()) {
        (true, true) => bail!("this project has no earlier brief; add words to look in all projects"),
        (true, false) => bail!("no brief has all of these words; `rewarm handoff --list` shows them all"),
        (false, _) => Ok(Choice { taken: fitting.remove(0), others: fitting }),
    }
}

/// The folder's last session has no brief, or a stale one, if it is still open or its harness was killed.
fn catch_up(app: &App, folder: &Path, current: &str) -> Result<()> {
    let Some(log) = locate::newest_in(app, None, folder, current) else { return Ok(()) };
    let last = Survey::glance(&log, rewarm_session::TailExtent::LAST_USAGE)?.session;
    let active = last.requests().next_back().map(|(ended, _)| ended);
    let mut origins = briefs::list(app).into_iter().filter_map(|brief| brief.origin);
    if !origins.any(|origin| origin.session == last.id && Some(origin.active) >= active) {
        let briefing = Briefing::write(&log, None)?;
        if rewarm_handoff::has_real_work(&briefing.session) {
            briefs::save_automatic(app, &briefing.origin, &briefing.brief.text)?;
        }
    }
    Ok(())
}

/// What a person can see of a brief in a list, and so is likely to type.
fn label(brief: &Stored) -> String {
    let name = brief.path.file_name().unwrap_or_default().display();
    match &brief.origin {
        Some(origin) => format!("{name} {} {}", origin.goal, origin.branch.as_deref().unwrap_or_default()),
        None => name.to_string(),
    }
}

/// Goal, branch and age on one line.
pub fn describe(app: &App, brief: &Stored) -> String {
    let Some(origin) = &brief.origin else { return "- edited by you".to_owned() };
    let branch = origin.branch.as_ref().map_or_else(String::new, |branch| format!("{}, ", clipped(branch, 18)));
    let place = format!("({branch}{} ago)", spoken(elapsed(origin.active, app.now)));
    format!("- {} {place}", clipped(&origin.goal, crate::show::WIDTH - 3 - place.chars().count()))
}
