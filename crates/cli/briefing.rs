//! Gathers what a brief is made from, and has the `handoff` crate write it.

use std::{mem::ManuallyDrop, path::PathBuf, thread};

use anyhow::{Result, ensure};
use rewarm_economics::Params;
use rewarm_handoff::{Brief, End, Options, Summary};
use rewarm_session::{Detail, EventKind, Log, Matcher, Session, TailExtent};

use crate::{
    app::App,
    chain::Chain,
    git, setup,
    store::{
        briefs::{self, Origin},
        sessions,
    },
};

/// A hook has little time, so past this many events of earlier logs, their briefs stand in for them.
const MOST_EARLIER_EVENTS: usize = 100_000;

/// How a session's own log is read for a brief or a reminder.
const DETAIL: Detail = Detail::RecentOutput;

pub struct Briefing {
    pub brief: Brief,
    pub origin: Origin,
    /// The process ends soon, which frees a long session far sooner than dropping it would.
    pub session: ManuallyDrop<Session>,
}

impl Briefing {
    /// The brief for a handoff or a pickup.
    pub fn write(app: &App, log: &Log, focus: Option<&str>) -> Result<Briefing> {
        // A broken config is no reason to lose a brief.
        let size = app.config().map_or(Params::default().brief_size, |config| config.brief_size);
        Briefing::sized(app, log, size, focus)
    }

    /// A brief of at most `size` characters.
    pub fn sized(app: &App, log: &Log, size: usize, focus: Option<&str>) -> Result<Briefing> {
        let options = Options { limit: Some(size), focus, ..Options::default() };
        Ok(Briefing::gather(app, log, options, |_, _| ())?.0)
    }

    /// The summary for a compaction, which is not redacted, and the brief that is stored as its copy.
    pub fn compaction(app: &App, log: &Log, size: usize, end: End) -> Result<(Briefing, Summary)> {
        Briefing::gather(app, log, Options { limit: Some(size), end, ..Options::default() }, rewarm_handoff::summary)
    }

    /// For a brief that a person asks for, who would rather be told that it is empty.
    pub fn unless_empty(self) -> Result<Briefing> {
        let has_words = |kind: &EventKind| {
            matches!(kind, EventKind::Prompt(_) | EventKind::Reply(_) | EventKind::Summary(_) | EventKind::Supplied(_))
        };
        ensure!(
            self.session.events.iter().any(|event| has_words(&event.kind)),
            "this session has nothing to hand off yet"
        );
        Ok(self)
    }

    /// Stores it as the session's automatic brief, and then gives its origin.
    pub fn save_if_real_work(self, app: &App) -> Result<Option<Origin>> {
        if !rewarm_handoff::has_real_work(&self.session) {
            return Ok(None);
        }
        briefs::save_automatic(&app.paths, &self.origin, &self.brief.text)?;
        Ok(Some(self.origin))
    }

    fn gather<T>(app: &App, log: &Log, options: Options, also: fn(&Session, &Options) -> T) -> Result<(Briefing, T)> {
        let folder = || log.tail(TailExtent::LAST_RESPONSES, Detail::Counts).ok()?.folder.map(PathBuf::from);
        let (session, git) = thread::scope(|scope| {
            let git = scope.spawn(|| git::state(&folder()?));
            (log.conversation(DETAIL), git.join().unwrap_or_default())
        });
        let session = ManuallyDrop::new(session?);
        let chain = Chain::behind(app, log, &session, Detail::Words, MOST_EARLIER_EVENTS);
        let (chain, program) = (ManuallyDrop::new(chain), setup::program_in_shell());
        let edits = briefs::edits(&app.paths, log.harness, &session.id);
        let abridged = |matches: Matcher| chain.abridged(matches).chain(log.abridged(DETAIL, matches)).collect();
        let (earlier, edits, program) = (&chain.sessions, Some(&edits), Some(&*program));
        let options = Options { git: git.as_ref(), program, earlier, edits, abridged: Some(&abridged), ..options };
        let (brief, other) = (rewarm_handoff::brief(&session, &options), also(&session, &options));
        let mut origin = Origin::of(log, &session, git.and_then(|git| git.branch), brief.goal.clone());
        if log.leaf.is_some() {
            // Otherwise the rewound turn would pass for later work, and bring on a brief that has it.
            let in_file = Log { leaf: None, ..log.clone() }.tail(TailExtent::LAST_USAGE, Detail::Counts)?;
            origin.active = in_file.last_active().unwrap_or_default().max(origin.active);
        }
        if origin.project.as_ref().is_some_and(|project| !project.exists()) {
            // The session's worktree has been removed, perhaps by its own shell from the main one.
            let stored = briefs::of_session(&app.paths, log.harness, &session.id).into_iter();
            let remembered = || sessions::read(&app.paths, log.harness, &session.id).ok()?.repository;
            let of_shell = || git::main_work_tree(git::project(session.folder.as_ref()?.as_ref()));
            origin.repository =
                stored.filter_map(|it| it.origin?.repository).next().or_else(remembered).or_else(of_shell);
        }
        Ok((Briefing { brief, origin, session }, other))
    }
}

/// What is put back after a model's summary, if there is anything.
pub fn reminder(app: &App, log: &Log) -> Result<Option<String>> {
    let session = log.conversation(DETAIL)?;
    let edits = briefs::edits(&app.paths, log.harness, &session.id);
    let abridged = |matches: Matcher| Vec::from_iter(log.abridged(DETAIL, matches));
    Ok(rewarm_handoff::reminder(&session, &edits, Some(&abridged)))
}
