//! Which session a command is about.

use std::{
    cmp::Reverse,
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use rewarm_session::{Detail, Found, Harness, Log, TailExtent, Wanted};

use crate::{app::App, hosts};

/// The newest session is looked for among this many of the latest touched, some of which were never used.
const MOST_LOOKED_AT: usize = 32;

#[derive(Default, clap::Args)]
pub struct Target {
    /// The session's log, or OpenCode's database [default: the current session, else this folder's newest]
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// A session's id, or the start of it
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Look only at this harness's sessions
    #[arg(long, value_name = "NAME")]
    pub harness: Option<Harness>,
}

impl Target {
    pub fn log(&self, app: &App) -> Result<Log> {
        if let Some(path) = &self.transcript {
            return Ok(Log { session: self.session.clone(), ..Log::recognise(&std::path::absolute(path)?)? });
        } else if let Some(id) = &self.session {
            return by_id(app, self.harness, id);
        }
        let running = harnesses(self.harness)
            .find_map(|harness| by_id(app, Some(harness), &hosts::of(harness).current_session()?).ok());
        let folder = env::current_dir().context("cannot tell the current folder")?;
        running.filter(|log| used_at(log).is_some()).or_else(|| newest_in(app, self.harness, &folder, |_| true)).with_context(|| {
            format!(
                "no session was started in {}: `rewarm advise --all` lists others for --session, and `rewarm demo` shows an example",
                app.paths.show(&folder)
            )
        })
    }
}

pub fn harnesses(only: Option<Harness>) -> impl Iterator<Item = Harness> {
    Harness::ALL.iter().copied().filter(move |&harness| only.is_none_or(|only| only == harness))
}

/// Newest first.
pub fn sessions(app: &App, only: Option<Harness>, wanted: Wanted) -> Vec<Found> {
    let mut found: Vec<Found> =
        harnesses(only).flat_map(|harness| harness.find(&app.home_of(harness), wanted)).collect();
    found.sort_unstable_by_key(|found| Reverse(found.touched));
    found
}

pub fn by_id(app: &App, only: Option<Harness>, id: &str) -> Result<Log> {
    let id = id.trim();
    let found = sessions(app, only, Wanted::Id(id));
    match (found.iter().find(|found| found.id == id), &found[..]) {
        (Some(one), _) | (None, [one]) => Ok(one.log.clone()),
        (None, []) => bail!("no session has an id that starts with {id:?}: `rewarm advise --all` lists recent ones"),
        (None, many) => bail!("{} sessions have an id that starts with {id:?}: give more of it", many.len()),
    }
}

/// The newest session with a request in it, from `folder` or a folder above it in the same work tree.
pub fn newest_in(app: &App, only: Option<Harness>, folder: &Path, fits: impl Fn(&Found) -> bool) -> Option<Log> {
    hosts::up_to_top(folder)
        .find_map(|folder| last_used(sessions(app, only, Wanted::In(folder)).into_iter().filter(&fits)))
}

/// Of sessions that come latest touched first, the one with the latest request. Bookkeeping touches a log too.
pub fn last_used(found: impl Iterator<Item = Found>) -> Option<Log> {
    let mut best: Option<(Timestamp, Log)> = None;
    for found in found.take(MOST_LOOKED_AT) {
        if best.as_ref().is_some_and(|(used, _)| Timestamp::try_from(found.touched).is_ok_and(|it| it <= *used)) {
            break;
        }
        if let Some(used) = used_at(&found.log).filter(|used| best.as_ref().is_none_or(|(best, _)| used > best)) {
            best = Some((used, found.log));
        }
    }
    best.map(|(_, log)| log)
}

fn used_at(log: &Log) -> Option<Timestamp> {
    log.tail(TailExtent::LAST_USAGE, Detail::Counts).ok()?.last_active()
}

/// The same for a session that a person ran.
pub fn attended_at(log: &Log) -> Option<Timestamp> {
    log.tail(TailExtent::LAST_USAGE, Detail::Counts).ok().filter(|tail| !tail.unattended)?.last_active()
}
