//! Reads many files into a ledger, on all cores.

use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;
use rewarm_economics::Advisor;
use rewarm_session::{Error, ErrorKind, Harness, Log, Session};

use super::{FactsOf, Files, Ledger, Thread, Unreadable, dedupe, files::File, parts, reduce};

pub struct Reading<'a> {
    pub advisor: &'a Advisor,
    pub facts_of: FactsOf<'a>,
    /// Sessions to read however old their logs are, such as one that was handed off within the period.
    pub sessions: Vec<(Harness, &'a str)>,
    /// Redacts a session's title. Without it, none is kept.
    pub titles: Option<fn(&str) -> String>,
    /// Is told the size of each file that is done.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// A file's threads, and how many of its lines were damaged.
type Content = Result<(Vec<Thread>, usize), Error>;

impl Reading<'_> {
    pub fn ledger(&self, mut files: Files) -> Ledger {
        let mut read = self.all(std::mem::take(&mut files.found), files.since);
        let mut has_whole_databases = files.since.is_none();
        // An old log that is read for a subagent's sake may name a parent in its turn.
        while files.since.is_some() {
            let missing = self.missing(&read);
            // A session that has been read may have begun in an older file.
            let begun = threads(&read).filter(|thread| thread.parent.is_none()).map(|thread| &*thread.id);
            let mut more = files.take_old(&missing.iter().map(|(_, id)| *id).chain(begun).collect());
            if !has_whole_databases && missing.iter().any(|(harness, _)| *harness == Harness::OpenCode) {
                has_whole_databases = true;
                more.extend(read.extract_if(.., |(file, _)| file.is_database()).map(|(file, _)| file));
            }
            if more.is_empty() {
                break;
            }
            read.extend(self.all(more, None));
        }
        read.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
        self.join_parts(&mut read);

        let mut ledger = Ledger { old_files: files.old.len(), ..Ledger::default() };
        ledger.problems.unreadable_files.extend(files.failures.iter().map(Unreadable::from));
        for (file, content) in read {
            match content {
                Ok((threads, skipped)) => {
                    ledger.files += 1;
                    ledger.threads.extend(threads);
                    ledger.problems.skipped_lines += skipped;
                    ledger.problems.damaged_files.extend((skipped > 0).then(|| file.path.display().to_string()));
                }
                Err(Error { cause: ErrorKind::UnknownFormat, .. }) if !file.named => {}
                Err(error) => ledger.problems.unreadable_files.push(Unreadable::from(&error)),
            }
        }
        dedupe::count_once(&mut ledger.threads);
        ledger
    }

    /// The files come largest first and are taken in turn, so that no core is left with a large one at the end.
    fn all(&self, files: Vec<File>, since: Option<Timestamp>) -> Vec<(File, Content)> {
        let reduce = |session: Session| {
            let skipped = session.skipped_lines;
            (self.reduce(session), skipped)
        };
        let read = |file: File| {
            let sessions = Log::recognise(&file.path).and_then(|log| log.reduce_ledgers(since, reduce));
            (self.progress)(file.bytes);
            let skipped = sessions.iter().flatten().map(|(_, skipped)| skipped).sum();
            (file, sessions.map(|sessions| (sessions.into_iter().flat_map(|(threads, _)| threads).collect(), skipped)))
        };
        files.into_iter().par_bridge().map(read).collect()
    }

    fn reduce(&self, mut session: Session) -> Vec<Thread> {
        session.title = session.title.zip(self.titles).map(|(title, redact)| redact(&title));
        reduce::threads(&session, self.advisor, self.facts_of)
    }

    /// Reads again the few sessions that have several files, since a request is judged by those before it.
    fn join_parts(&self, read: &mut [(File, Content)]) {
        let logs = read.iter().enumerate().filter(|(_, (file, _))| !file.is_database());
        let sessions = parts::find(logs.filter_map(|(place, (_, it))| Some((place, it.as_ref().ok()?.0.first()?))));
        let join = |places: Vec<usize>| {
            let whole = parts::read(places.iter().map(|&place| &read[place].0)).ok()??;
            Some((places, self.reduce(whole)))
        };
        for (places, mut joined) in sessions.into_par_iter().filter_map(join).collect::<Vec<_>>() {
            for place in places {
                if let (_, Ok((threads, _))) = &mut read[place] {
                    *threads = std::mem::take(&mut joined);
                }
            }
        }
    }

    /// The sessions that were asked for, and the parents of subagents, that have not been read.
    fn missing<'a>(&'a self, read: &'a [(File, Content)]) -> Vec<(Harness, &'a str)> {
        let known: HashSet<&str> = threads(read).map(|thread| &*thread.id).collect();
        let parents = threads(read).filter_map(|thread| Some((thread.harness, thread.parent.as_deref()?)));
        parents.chain(self.sessions.iter().copied()).filter(|(_, id)| !known.contains(id)).collect()
    }
}

fn threads(read: &[(File, Content)]) -> impl Iterator<Item = &Thread> {
    read.iter().flat_map(|(_, content)| content).flat_map(|(threads, _)| threads)
}
