//! Stored briefs: Markdown files whose first line, a comment, says where they came from.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rewarm_session::Log;
use serde::{Deserialize, Serialize};

use super::{by_age, digest, is_newer, name_for, versioned};
use crate::{app::App, files};

const OPENING: &str = "<!-- rewarm ";
const CLOSING: &str = " -->";
const AUTOMATIC_ENDING: &str = ".auto.md";
const AUTOMATIC_LIFETIME: Duration = Duration::from_hours(30 * 24);
const MOST_AUTOMATIC: usize = 300;

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub log: Log,
    pub session: String,
    /// The top of the work tree, or else the session's folder.
    pub project: Option<PathBuf>,
    pub branch: Option<String>,
    pub goal: String,
    /// When the session's last request ended.
    pub active: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    origin: Origin,
    /// Of the text as rewarm wrote it.
    digest: String,
}

pub struct Stored {
    pub path: PathBuf,
    /// `None` if the person has changed the first line.
    pub origin: Option<Origin>,
    pub text: String,
    edited: bool,
}

impl Stored {
    pub fn read(path: &Path) -> Result<Stored> {
        let whole = files::text_file(path)?.with_context(|| format!("{} is gone", path.display()))?;
        let whole = whole.replace("\r\n", "\n");
        let split = || {
            let (first, rest) = whole.trim_start().split_once('\n')?;
            Some((first.trim_end().strip_prefix(OPENING)?.strip_suffix(CLOSING)?, rest))
        };
        let (header, text) = split().unwrap_or(("", &whole));
        ensure!(!is_newer(header.as_bytes()), "{} was written by a newer rewarm: upgrade", path.display());
        let header: Option<Header> = serde_json::from_str(header).ok();
        let edited = header.as_ref().is_none_or(|header| header.digest != digest(text));
        Ok(Stored { path: path.to_owned(), origin: header.map(|header| header.origin), text: text.to_owned(), edited })
    }

    /// The person asked for it or edited it, so it is never replaced or removed.
    pub fn is_kept(&self) -> bool {
        self.edited || !is_automatic(&self.path)
    }
}

pub fn folder(app: &App) -> PathBuf {
    app.paths.data.join("briefs")
}

pub fn is_automatic(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(AUTOMATIC_ENDING.as_bytes())
}

fn contents(origin: &Origin, text: &str) -> Result<String> {
    // `>` is escaped so that nothing in a goal can close the comment.
    let header = versioned(&Header { origin: origin.clone(), digest: digest(text) })?.replace('>', "\\u003e");
    Ok(format!("{OPENING}{header}{CLOSING}\n{text}"))
}

/// A name that nothing has yet, or that already holds these very bytes.
fn lasting_name(app: &App, origin: &Origin, bytes: &[u8]) -> PathBuf {
    let stem = name_for(origin.log.harness, &origin.session);
    let free = |path: &PathBuf| files::small_file(path).is_ok_and(|old| old.is_none_or(|old| old == bytes));
    let numbered = |number: u32| folder(app).join(format!("{stem}.{number}.md"));
    (1..100_000).map(numbered).find(free).unwrap_or_else(|| folder(app).join(format!("{stem}.{}.md", digest(bytes))))
}

pub fn save_asked(app: &App, origin: &Origin, text: &str) -> Result<PathBuf> {
    let contents = contents(origin, text)?;
    let _lock = files::lock(&app.paths)?;
    let path = lasting_name(app, origin, contents.as_bytes());
    super::replace(&path, contents.as_bytes(), |_| Ok(()))?;
    Ok(path)
}

/// Replaces the session's last automatic brief, unless the person has edited that.
pub fn save_automatic(app: &App, origin: &Origin, text: &str) -> Result<PathBuf> {
    let path = folder(app).join(name_for(origin.log.harness, &origin.session) + AUTOMATIC_ENDING);
    let contents = contents(origin, text)?;
    {
        let _lock = files::lock(&app.paths)?;
        if let Some(old) = files::small_file(&path)?.filter(|old| !old.is_empty())
            && Stored::read(&path)?.edited
        {
            fs::rename(&path, lasting_name(app, origin, &old)).context("cannot put an edited brief aside")?;
        }
        super::replace(&path, contents.as_bytes(), |_| Ok(()))?;
    }
    let automatic = by_age(&folder(app)).into_iter().filter(|(_, other)| is_automatic(other) && *other != path);
    for (_, (_, old)) in
        automatic.enumerate().filter(|(rank, (age, _))| *rank >= MOST_AUTOMATIC || *age > AUTOMATIC_LIFETIME)
    {
        if Stored::read(&old).is_ok_and(|old| !old.is_kept()) {
            _ = fs::remove_file(old);
        }
    }
    Ok(path)
}

/// Latest work first. Of two briefs on the same work, the one that the person had a hand in comes first.
pub fn list(app: &App) -> Vec<Stored> {
    let files =
        by_age(&folder(app)).into_iter().filter(|(_, path)| path.extension().is_some_and(|ending| ending == "md"));
    let mut briefs: Vec<Stored> = files.filter_map(|(_, path)| Stored::read(&path).ok()).collect();
    briefs.sort_by_key(|brief| Reverse((brief.origin.as_ref().map(|origin| origin.active), brief.is_kept())));
    briefs
}
