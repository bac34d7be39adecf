//! What the resets that rewarm made or advised have saved, or lost.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rewarm_economics::{Action, Usd, elapsed};
use rewarm_session::{Harness, Tokens};
use serde::Serialize;

use super::{Hold, counterfactual::Stretch};
use crate::{
    Ledger, Settings,
    ledger::{Billed, Compacted, Thread},
};

/// A reset within this time of rewarm's record or advice is taken to be the one that was meant.
const SOON: Duration = Duration::from_mins(15);

/// What rewarm stored of its own doings.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub holds: Vec<Hold>,
    pub resets: Vec<Reset>,
}

#[derive(Clone, Debug)]
pub struct Reset {
    pub at: Timestamp,
    pub harness: Harness,
    pub session: String,
    pub action: Action,
    pub origin: Origin,
    /// The session that a handoff began, where that is known.
    pub next_session: Option<String>,
}

/// Where two records tell of one reset, the one that comes first here knows more about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Autopilot,
    /// rewarm made it at the person's wish.
    Person,
    Hold,
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Saved {
    pub resets: usize,
    /// Gains less losses.
    pub cost: Usd,
    /// Oldest first.
    pub each: Vec<SavedBy>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SavedBy {
    pub at: Timestamp,
    pub harness: Harness,
    pub session: String,
    pub action: Action,
    pub by: Origin,
    pub context_before: Tokens,
    pub context_after: Option<Tokens>,
    /// Up to the next compaction, or the session's end.
    pub requests_after: usize,
    /// Negative for a loss, and `None` where the model has no price.
    pub saved: Option<Usd>,
}

impl Records {
    /// The sessions whose logs are needed to price these.
    pub fn sessions(&self) -> Vec<(Harness, &str)> {
        let held = self.holds.iter().map(|hold| (hold.harness, &*hold.session));
        held.chain(self.resets.iter().map(|reset| (reset.harness, &*reset.session))).collect()
    }

    /// With the holds that a reset may have followed.
    fn leads(&self) -> Vec<Reset> {
        let heeded = self.holds.iter().filter(|hold| hold.then != Some(Action::Continue));
        let held = heeded.map(|hold| Reset {
            at: hold.at,
            harness: hold.harness,
            session: hold.session.clone(),
            action: hold.then.unwrap_or(hold.advised),
            origin: Origin::Hold,
            next_session: None,
        });
        let mut all: Vec<_> = held.chain(self.resets.iter().cloned()).collect();
        all.sort_by_key(|reset| reset.origin);
        all
    }
}

impl Saved {
    pub(super) fn of(ledger: &Ledger, records: &Records, settings: &Settings) -> Saved {
        let sessions = Sessions::of(ledger);
        let (mut each, mut claimed, mut left) = (Vec::new(), HashSet::default(), HashSet::default());
        for record in records.leads() {
            let Some(&old) = sessions.by_id.get(&*record.session) else { continue };
            let stretch = match compaction(old, &record) {
                Some(compacted) => Stretch::after_compaction(old, compacted),
                // Advice cannot have led to another session than the one that rewarm knows to have taken over.
                None if record.origin >= Origin::Hold && left.contains(&(&old.id, last_work(old, record.at))) => None,
                None => sessions.successor(old, &record).and_then(|new| {
                    left.insert((&old.id, last_work(old, record.at)));
                    Stretch::in_new_session(old, new, new.briefed || record.origin < Origin::Hold)
                }),
            };
            let Some(stretch) = stretch.filter(|it| claimed.insert((&it.thread.id, it.at))) else { continue };
            each.push(SavedBy {
                at: stretch.at,
                harness: old.harness,
                session: record.session,
                action: stretch.action,
                by: record.origin,
                context_before: stretch.last.context,
                context_after: stretch.requests.first().map(|first| first.context),
                requests_after: stretch.requests.len(),
                saved: stretch.saved(&settings.advisor.params),
            });
        }
        each.sort_by_key(|reset| reset.at);
        let cost = each.iter().filter_map(|reset| reset.saved).fold(Usd::ZERO, |sum, saved| sum + saved);
        Saved { resets: each.len(), cost, each }
    }
}

/// When the thread last worked before `at`.
fn last_work(thread: &Thread, at: Timestamp) -> Option<Timestamp> {
    thread.requests.iter().rfind(|request| request.is_work() && request.at <= at).map(|request| request.at)
}

/// The compaction that the record tells of, or that followed its advice.
fn compaction<'a>(thread: &'a Thread, record: &Reset) -> Option<&'a Compacted> {
    let apart = |it: &Compacted| it.at.duration_since(record.at).unsigned_abs();
    let fits = |it: &&Compacted| {
        let is_next = || last_work(thread, it.at).is_none_or(|worked| worked <= record.at);
        let is_chosen = it.at >= record.at && (it.logged.supplied || !it.logged.automatic);
        match record.origin {
            Origin::Autopilot | Origin::Person => {
                record.action == Action::Compact && it.logged.supplied && apart(it) <= SOON
            }
            Origin::Hold => is_chosen && is_next(),
            Origin::Note => is_chosen && (apart(it) <= SOON || is_next()),
        }
    };
    thread.compactions.iter().filter(|it| it.counts).filter(fits).min_by_key(|it| apart(it))
}

struct Sessions<'a> {
    /// A handoff may cross from one harness to another, so the id alone is the key.
    by_id: HashMap<&'a str, &'a Thread>,
    /// Those that a person began, each with its first request, oldest first.
    begun: Vec<(&'a Billed, &'a Thread)>,
}

impl<'a> Sessions<'a> {
    fn of(ledger: &'a Ledger) -> Sessions<'a> {
        let own = || ledger.threads.iter().filter(|thread| thread.parent.is_none());
        let begun = own().filter_map(|thread| Some((thread.requests.first()?, thread)));
        Sessions {
            by_id: own().map(|thread| (&*thread.id, thread)).collect(),
            begun: begun.filter(|(first, _)| first.counts && first.lead.prompted).collect(),
        }
    }

    /// The session that took the work over. Unless the record names it, that is the next one in the same project,
    /// if it began soon and the old one was left.
    fn successor(&self, old: &Thread, record: &Reset) -> Option<&'a Thread> {
        if let Some(id) = &record.next_session {
            // A brief that is loaded into a session under way resets nothing.
            let is_new = |new: &&Thread| last_work(new, record.at).is_none();
            return self.by_id.get(&**id).copied().filter(is_new);
        }
        let is_made = record.origin < Origin::Hold;
        let later = &self.begun[self.begun.partition_point(|(first, _)| first.at < record.at)..];
        let mut soon = later.iter().take_while(|(first, _)| elapsed(record.at, first.at) <= SOON);
        let &(first, new) = soon.find(|(_, new)| new.harness == old.harness && new.project == old.project)?;
        let left_by = if record.origin == Origin::Hold { record.at } else { first.at };
        let was_left = last_work(old, first.at.checked_add(SOON).ok()?).is_none_or(|worked| worked <= left_by);
        if is_made { record.action != Action::Compact } else { was_left }.then_some(new)
    }
}
