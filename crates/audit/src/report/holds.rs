//! The holds that were really shown, and what the person then did.

use foldhash::HashMap;
use jiff::Timestamp;
use rewarm_economics::Action;
use rewarm_session::{Harness, Tokens};
use serde::Serialize;

use crate::{Ledger, ledger::Thread};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hold {
    pub at: Timestamp,
    pub harness: Harness,
    pub session: String,
    pub context: Tokens,
    pub advised: Action,
    /// `None` where nothing shows it: the person may have left the session.
    pub then: Option<Action>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Holds {
    pub shown: usize,
    pub followed: usize,
    /// The person made another reset than the advised one.
    pub reset_otherwise: usize,
    pub carried_on: usize,
    pub unknown: usize,
    pub each: Vec<Hold>,
}

impl Holds {
    /// Only holds in the ledger's sessions count. Where the hook did not see the answer, the log may show it.
    pub(super) fn of(ledger: &Ledger, holds: &[Hold]) -> Holds {
        let threads: HashMap<_, _> = ledger.threads.iter().map(|it| ((it.harness, &*it.id), it)).collect();
        let answered = |hold: &Hold| {
            let thread = threads.get(&(hold.harness, &*hold.session))?;
            Some(Hold { then: hold.then.or_else(|| next_step(thread, hold.at)), ..hold.clone() })
        };
        let each: Vec<Hold> = holds.iter().filter_map(answered).collect();
        let count = |is: fn(&Hold) -> bool| each.iter().filter(|hold| is(hold)).count();
        Holds {
            shown: each.len(),
            followed: count(|hold| hold.then == Some(hold.advised)),
            reset_otherwise: count(|hold| hold.then.is_some_and(|did| did != hold.advised && did != Action::Continue)),
            carried_on: count(|hold| hold.then == Some(Action::Continue)),
            unknown: count(|hold| hold.then.is_none()),
            each,
        }
    }
}

fn next_step(thread: &Thread, held: Timestamp) -> Option<Action> {
    let compactions = thread.compactions.iter().map(|compacted| (compacted.at, Action::Compact));
    let work = thread.requests.iter().filter(|request| request.is_work()).map(|request| (request.at, Action::Continue));
    compactions.chain(work).filter(|(at, _)| *at > held).min_by_key(|(at, _)| *at).map(|(_, action)| action)
}
