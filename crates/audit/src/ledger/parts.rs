//! A session may go on in a new file, as Codex's does when a prompt is taken back. Its files make one thread.

use foldhash::HashMap;
use jiff::Timestamp;
use rewarm_session::{Error, Log, Session};

use super::{Thread, files::File};

/// For each session that has several files, their places among `logs`, oldest first. A file that starts before the
/// one before it has ended is a copy, and no part.
pub fn find<'a>(logs: impl Iterator<Item = (usize, &'a Thread)>) -> Vec<Vec<usize>> {
    let mut by_session: HashMap<_, Vec<_>> = HashMap::default();
    for (place, thread) in logs.filter(|(_, thread)| thread.parent.is_none()) {
        let times = thread.requests.first().zip(thread.requests.last());
        let span = times.map(|(first, last)| (first.at, last.at, place));
        by_session.entry((thread.harness, &thread.id)).or_default().extend(span);
    }
    let in_sequence = |mut spans: Vec<(Timestamp, Timestamp, usize)>| {
        spans.sort_unstable();
        spans.dedup_by(|(start, ..), (_, end, _)| start <= end);
        (spans.len() > 1).then(|| spans.into_iter().map(|(.., place)| place).collect())
    };
    by_session.into_values().filter_map(in_sequence).collect()
}

/// The one session that these files hold.
pub fn read<'a>(files: impl Iterator<Item = &'a File>) -> Result<Option<Session>, Error> {
    let parts = files.map(|file| Log::recognise(&file.path)?.ledgers()).collect::<Result<Vec<_>, _>>()?;
    Ok(parts.into_iter().flatten().reduce(|mut earlier, later| {
        earlier.events.extend(later.events);
        Session { project: earlier.project, title: later.title.or(earlier.title), events: earlier.events, ..later }
    }))
}
