//! The limits of the subscription that a session runs on: the latest readings, and what a point of each costs.

mod study;

use std::path::PathBuf;

use anyhow::Result;
use rewarm_economics::{Allowance, Movement, Plan, Reading, same_window};
use rewarm_session::Limit;

pub use self::study::Patience;
use crate::{
    app::App,
    store::{
        self,
        plans::{self, Account, Window},
    },
    tail::SessionTail,
};

const MOST_SESSIONS: usize = 200;
/// A point's cost is learnt anew whenever this many more have been used.
const POINTS_BETWEEN_STUDIES: f64 = 5.0;

/// A session's view of its account. What cannot be stored is still shown.
pub struct Subscription<'a> {
    app: &'a App,
    tail: &'a SessionTail,
    file: PathBuf,
    account: Account,
}

impl<'a> Subscription<'a> {
    pub fn of(app: &'a App, tail: &'a SessionTail) -> Subscription<'a> {
        let file = plans::path(&app.paths, tail.log.harness, &app.home_of(tail.log.harness));
        let account = store::load(&file).inspect_err(|error| log::warn!("{error:#}")).unwrap_or_default();
        Subscription { app, tail, file, account }
    }

    /// Stores the session's readings, if they are news.
    pub fn record(mut self) -> Subscription<'a> {
        let (app, tail) = (self.app, self.tail);
        self.change(|account| take_readings(app, tail, account));
        self
    }

    /// Takes in the session's readings without storing them.
    pub fn peek(mut self) -> Subscription<'a> {
        take_readings(self.app, self.tail, &mut self.account);
        self
    }

    /// Learns what a point costs wherever the readings have moved enough since the last time, and stores that.
    pub fn keep_learning(mut self, patience: Patience) -> Subscription<'a> {
        for (minutes, window) in self.windows() {
            let (used, step) = (window.movement.to.used_percent, window.point.map_or(1.0, |_| POINTS_BETWEEN_STUDIES));
            if (used - window.studied_at).abs() < step {
                continue;
            }
            // Noted first, so that a study which runs into the hook's deadline does not do so after every reply.
            if patience == Patience::Long {
                self.change(|account| _ = account.windows.entry(minutes).and_modify(|it| it.studied_at = used));
            }
            if let Some(point) = study::point(self.app, self.tail, &window.limit(minutes), window.movement, patience) {
                let learn = |it: &mut Window| (it.studied_at, it.point) = (used, Some(point));
                self.change(|account| _ = account.windows.entry(minutes).and_modify(learn));
            }
        }
        self
    }

    /// Learns from the logs as they are now, and stores nothing: the session may be someone else's.
    pub fn studied(mut self) -> Plan {
        self = self.peek();
        for other in study::later_sessions(self.app, self.tail) {
            take_readings(self.app, &other, &mut self.account);
        }
        for (minutes, window) in self.windows() {
            let point = study::point(self.app, self.tail, &window.limit(minutes), window.movement, Patience::Long);
            self.account.windows.insert(minutes, Window { point: point.or(window.point), ..window });
        }
        self.plan()
    }

    pub fn plan(&self) -> Plan {
        let allowance =
            |(minutes, window): (u32, Window)| Allowance { limit: window.limit(minutes), point: window.point };
        Plan(self.windows().into_iter().map(allowance).collect())
    }

    /// Whether to warn of this limit, which is so only the first time in each window.
    pub fn claim_warning(&self, limit: &Limit) -> Result<bool> {
        let is_due = |account: &mut Account| {
            account.windows.get_mut(&limit.window_minutes).is_some_and(|it| !std::mem::replace(&mut it.warned, true))
        };
        Ok(is_due(&mut self.account.clone()) && store::update(&self.app.paths, &self.file, is_due)?)
    }

    fn windows(&self) -> Vec<(u32, Window)> {
        // A reply after a window's end would have brought a new reading.
        let is_overdue = |it: &Window| it.resets_at.is_some_and(|reset| self.tail.session.last_active() > Some(reset));
        let was_subscribed =
            self.account.sessions.contains(&self.tail.session.id) && !self.account.windows.values().any(is_overdue);
        let is_subscribed = was_subscribed || !self.tail.limits().is_empty();
        self.account.windows.iter().filter(|_| is_subscribed).map(|(minutes, window)| (*minutes, *window)).collect()
    }

    /// Takes the lock only if something changes.
    fn change(&mut self, change: impl Fn(&mut Account)) {
        let before = self.account.clone();
        change(&mut self.account);
        if self.account != before {
            _ = store::update(&self.app.paths, &self.file, change).inspect_err(|error| log::warn!("{error:#}"));
        }
    }
}

fn take_readings(app: &App, tail: &SessionTail, account: &mut Account) {
    let limits = tail.limits();
    if limits.is_empty() {
        return;
    }
    if !tail.logs_limits() && !account.sessions.contains(&tail.session.id) {
        account.sessions.insert(0, tail.session.id.clone());
        account.sessions.truncate(MOST_SESSIONS);
    }
    // An idle session keeps repeating its last reading, so a reading is as old as the request that brought it.
    // After a `/clear` that request is in another log, and the reading's age is unknown.
    let replied = tail.session.last_active();
    account.windows.retain(|minutes, window| {
        let has_lapsed = replied > window.resets_at;
        !has_lapsed || limits.iter().any(|limit| limit.window_minutes == *minutes)
    });
    for limit in limits {
        let reading = Reading::of(limit, replied.unwrap_or(app.now));
        let movement = Movement::starting(reading);
        let new = Window { resets_at: limit.resets_at, movement, point: None, studied_at: 0.0, warned: false };
        let known = account.windows.entry(limit.window_minutes).or_insert(new);
        let last = known.movement.to;
        if !same_window(&known.limit(limit.window_minutes), limit) {
            if reading.at >= last.at && (replied.is_some() || limit.resets_at > known.resets_at) {
                *known = Window { point: known.point, ..new };
            }
        } else if reading.used_percent > last.used_percent {
            // A rise that the harness reports has just happened, perhaps through a subagent's requests.
            let at = if tail.logs_limits() { reading.at } else { app.now };
            known.movement = known.movement.then(Reading { at: at.max(last.at), ..reading });
        } else if reading.used_percent < last.used_percent && replied > Some(last.at) {
            known.movement = known.movement.then(reading);
        }
    }
}
