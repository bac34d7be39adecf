//! Gathers what a brief is made from, and has the `handoff` crate write it.

use std::{mem::ManuallyDrop, path::PathBuf, thread};

use anyhow::{Result, ensure};
use rewarm_handoff::{Brief, Options};
use rewarm_session::{Detail, EventKind, Log, Session, TailExtent};

use crate::{git, setup, store::briefs::Origin};

pub struct Briefing {
    pub brief: Brief,
    pub origin: Origin,
    /// The process ends soon, which frees a long session far sooner than dropping it would.
    pub session: ManuallyDrop<Session>,
}

impl Briefing {
    /// One that a person asks for, who would rather be told that it is empty.
    pub fn asked(log: &Log, focus: Option<&str>) -> Result<Briefing> {
        let briefing = Briefing::write(log, focus)?;
        let has_words = |kind: &EventKind| {
            matches!(kind, EventKind::Prompt(_) | EventKind::Reply(_) | EventKind::Summary(_) | EventKind::Supplied(_))
        };
        ensure!(
            briefing.session.events.iter().any(|event| has_words(&event.kind)),
            "this session has nothing to hand off yet"
        );
        Ok(briefing)
    }

    pub fn write(log: &Log, focus: Option<&str>) -> Result<Briefing> {
        let folder = log.tail(TailExtent::LAST_USAGE, Detail::Counts)?.folder.map(PathBuf::from);
        let (session, git) = thread::scope(|scope| {
            let git = scope.spawn(|| git::state(folder.as_deref()?));
            (log.conversation(Detail::Words), git.join().unwrap_or_default())
        });
        let session = ManuallyDrop::new(session?);

        let program = setup::program_in_shell();
        let options = Options {
            focus: focus.map(str::trim).filter(|focus| !focus.is_empty()),
            git: git.as_ref(),
            program: Some(&program),
            ..Options::default()
        };
        let brief = rewarm_handoff::brief(&session, &options);
        let origin = Origin::of(log, &session, git.and_then(|git| git.branch), brief.goal.clone());
        Ok(Briefing { brief, origin, session })
    }
}
