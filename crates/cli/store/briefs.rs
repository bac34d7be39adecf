//! Stored briefs: Markdown files that start with a comment which says where they came from.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rewarm_handoff::{Edits, Redacted, note_digests, redact};
use rewarm_session::{EventKind, Harness, Log, Session};
use serde::{Deserialize, Serialize};

use super::{by_age, fingerprints, json, name_for};
use crate::{files, git, paths::Paths};

const OPENING: &str = "<!-- rewarm ";
const CLOSING: &str = " -->";
const AUTOMATIC: &str = ".auto.md";
/// These have a quota of their own, so that a batch of headless runs pushes out no brief of a person's session.
const UNATTENDED: &str = ".unattended.auto.md";
const AUTOMATIC_LIFETIME: Duration = Duration::from_hours(30 * 24);
const MOST_AUTOMATIC: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub log: Log,
    pub session: String,
    /// The top of the work tree in which the session began, or else that folder.
    pub project: Option<PathBuf>,
    /// The repository's main work tree, which outlasts a linked one.
    pub repository: Option<PathBuf>,
    pub branch: Option<String>,
    pub goal: String,
    /// When the session's last request ended.
    pub active: Timestamp,
    /// A program ran the session, and no person.
    #[serde(default)]
    pub unattended: bool,
}

impl Origin {
    pub fn of(log: &Log, session: &Session, branch: Option<String>, goal: String) -> Origin {
        let project = session.project.as_deref().map(|began| git::project(began.as_ref()).to_owned());
        let mut typed = session.events.iter().filter_map(|event| match &event.kind {
            EventKind::Prompt(prompt) => Some(prompt.typed),
            _ => None,
        });
        Origin {
            log: log.clone(),
            session: session.id.clone(),
            repository: project.as_deref().and_then(git::main_work_tree),
            project,
            branch: branch.or_else(|| session.branch.clone()),
            goal,
            active: session.last_active().unwrap_or_default(),
            unattended: !typed.clone().any(|typed| typed) && (session.unattended || typed.next().is_some()),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    #[serde(flatten)]
    origin: Origin,
    /// Of the text as rewarm wrote it.
    digest: String,
    /// Of its lines as rewarm wrote them. 0.1.0 stored none.
    #[serde(default)]
    fingerprints: String,
    /// Of the person's lines that rewarm carried into it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

pub struct StoredBrief {
    pub path: PathBuf,
    /// `None` if the person has changed or removed the comment.
    pub origin: Option<Origin>,
    pub text: String,
    edited: bool,
    carried_notes: Vec<String>,
}

impl StoredBrief {
    pub fn read(path: &Path) -> Result<StoredBrief> {
        let whole = files::text_file(path)?.with_context(|| format!("{} is gone", path.display()))?;
        let whole = whole.replace("\r\n", "\n");
        // The person may have written above the comment.
        let split = || {
            let (above, rest) = whole.split_once(OPENING)?;
            let (comment, below) = rest.split_once('\n')?;
            Some((comment.trim_end().strip_suffix(CLOSING)?, format!("{}{below}", above.trim_start())))
        };
        let (comment, text) = split().unwrap_or(("", whole.clone()));
        json::refuse_newer(comment, path)?;
        let header: Option<Header> = serde_json::from_str(comment).ok();
        let edited = header.as_ref().is_none_or(|header| header.digest != files::digest(&text));
        let changed = header.as_ref().filter(|_| edited);
        let text = changed.map(|header| fingerprints::mark_changes(&text, &header.fingerprints)).unwrap_or(text);
        let carried_notes = changed.map(|header| header.notes.clone()).unwrap_or_default();
        // An earlier release may have missed a secret in the goal.
        let origin = header.map(|Header { origin, .. }| Origin { goal: redact(&origin.goal), ..origin });
        Ok(StoredBrief { path: path.to_owned(), origin, text, edited, carried_notes })
    }

    /// The person asked for it or edited it, so it is never replaced or removed.
    pub fn is_kept(&self) -> bool {
        self.edited || !is_automatic(&self.path)
    }
}

pub fn folder(paths: &Paths) -> PathBuf {
    paths.data.join("briefs")
}

/// Where the automatic brief of a person's session is, or will be.
pub fn automatic_path(paths: &Paths, harness: Harness, session: &str) -> PathBuf {
    folder(paths).join(name_for(harness, session) + AUTOMATIC)
}

pub fn is_automatic(path: &Path) -> bool {
    path.to_string_lossy().ends_with(AUTOMATIC)
}

fn contents(origin: &Origin, text: &Redacted) -> Result<String> {
    let header = Header {
        format: json::FORMAT,
        origin: origin.clone(),
        digest: files::digest(&**text),
        fingerprints: fingerprints::of(text),
        notes: note_digests(text),
    };
    // `>` is escaped so that nothing in a goal can close the comment.
    Ok(format!("{OPENING}{}{CLOSING}\n{}", serde_json::to_string(&header)?.replace('>', "\\u003e"), &**text))
}

/// A name that nothing has yet, or that already holds these very bytes.
fn lasting_name(paths: &Paths, origin: &Origin, bytes: &[u8]) -> PathBuf {
    let named =
        |mark: String| folder(paths).join(format!("{}.{mark}.md", name_for(origin.log.harness, &origin.session)));
    let free = |path: &PathBuf| files::small_file(path).is_ok_and(|old| old.is_none_or(|old| old == bytes));
    (1..100_000).map(|number| named(number.to_string())).find(free).unwrap_or_else(|| named(files::digest(bytes)))
}

pub fn save_asked(paths: &Paths, origin: &Origin, text: &Redacted) -> Result<PathBuf> {
    let contents = contents(origin, text)?;
    let _lock = files::lock(paths)?;
    let path = lasting_name(paths, origin, contents.as_bytes());
    files::replace(&path, contents.as_bytes(), |_| Ok(()))?;
    Ok(path)
}

/// Replaces the session's last automatic brief. One that the person has edited is first given a lasting name.
pub fn save_automatic(paths: &Paths, origin: &Origin, text: &Redacted) -> Result<PathBuf> {
    let ending = if origin.unattended { UNATTENDED } else { AUTOMATIC };
    let path = folder(paths).join(name_for(origin.log.harness, &origin.session) + ending);
    let contents = contents(origin, text)?;
    {
        let _lock = files::lock(paths)?;
        if let Some(old) = files::small_file(&path)?.filter(|old| !old.is_empty())
            && StoredBrief::read(&path)?.edited
        {
            fs::rename(&path, lasting_name(paths, origin, &old)).context("cannot put an edited brief aside")?;
        }
        files::replace(&path, contents.as_bytes(), |_| Ok(()))?;
    }
    let is_alike =
        |other: &Path| is_automatic(other) && other.to_string_lossy().ends_with(UNATTENDED) == origin.unattended;
    let others = by_age(&folder(paths), |_| true).into_iter().filter(|(_, other)| is_alike(other) && *other != path);
    for (rank, (age, old)) in others.enumerate() {
        if (rank >= MOST_AUTOMATIC || age > AUTOMATIC_LIFETIME)
            && StoredBrief::read(&old).is_ok_and(|old| !old.is_kept())
        {
            _ = fs::remove_file(old);
        }
    }
    Ok(path)
}

/// Latest work first. Of two briefs on the same work, the one that the person had a hand in comes first.
pub fn list(paths: &Paths) -> Vec<StoredBrief> {
    list_named(paths, |_| true)
}

/// The same for one session. Only its first line tells whose a renamed brief is.
pub fn of_session(paths: &Paths, harness: Harness, session: &str) -> Vec<StoredBrief> {
    let start = name_for(harness, session) + ".";
    let is_own = |origin: &Origin| (origin.log.harness, &*origin.session) == (harness, session);
    let mut briefs = list_named(paths, |name| name.starts_with(&start) || is_renamed(name));
    briefs.retain(|brief| {
        brief.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&start))
            || brief.origin.as_ref().is_some_and(is_own)
    });
    briefs
}

/// rewarm's own names have the form `HARNESS-ID.MARK.md`.
fn is_renamed(name: &str) -> bool {
    name.matches('.').count() < 2 || !Harness::ALL.iter().any(|harness| name.starts_with(harness.name()))
}

/// What the person has written into the session's briefs, and not taken out of a later one.
pub fn edits(paths: &Paths, harness: Harness, session: &str) -> Edits {
    let edited = of_session(paths, harness, session).into_iter().filter(|brief| brief.edited);
    edited.fold(Edits::default(), |edits, brief| edits.and_earlier(&brief.text, &brief.carried_notes))
}

fn list_named(paths: &Paths, is_wanted: impl Fn(&str) -> bool) -> Vec<StoredBrief> {
    let files = by_age(&folder(paths), |name| is_wanted(name) && name.ends_with(".md"));
    let mut briefs: Vec<StoredBrief> = files.iter().filter_map(|(_, path)| StoredBrief::read(path).ok()).collect();
    briefs.sort_by_key(|brief| Reverse((brief.origin.as_ref().map(|origin| origin.active), brief.is_kept())));
    briefs
}
