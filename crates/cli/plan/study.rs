//! Learns what a point of a limit costs, from all that the account's logs say was spent while the limit moved.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use rewarm_economics::{HostFacts, Movement, Reading, Serving, Usd, same_window, window_start};
use rewarm_session::{Limit, Log, Request, Session, logs_under};

use crate::{app::App, tail::SessionTail};

/// How long a study may take. Older logs than fit in that are left unread.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// A prompt is waiting, and would go through unheld if the hook ran out of time.
    Short,
    Long,
}

impl Patience {
    fn bytes(self) -> u64 {
        if self == Patience::Short { 32 << 20 } else { 256 << 20 }
    }
}

/// `stored` is the movement that rewarm has been told of. Where the logs hold readings, they show more of it.
pub fn point(app: &App, tail: &SessionTail, limit: &Limit, stored: Movement, patience: Patience) -> Option<Usd> {
    // `most` is the largest movement that the logs could show. If even that teaches nothing, none is read.
    let (most, since) = if tail.logs_limits() {
        let empty = Reading { used_percent: 0.0, ..stored.from };
        let start = window_start(&Limit { resets_at: limit.resets_at.or(Some(stored.to.at)), ..*limit })?;
        (Movement { from: empty, ..stored }, start)
    } else {
        (stored, stored.from.at)
    };
    if !most.teaches() {
        return None;
    }
    let (logs, whole_since) = logs_since(app, &tail.log, since, patience);
    // A stored movement cannot be cut down to the logs that fit.
    if whole_since.is_some() && !tail.logs_limits() {
        return None;
    }
    let mut sessions: Vec<Session> = logs.iter().flat_map(Log::ledgers).flatten().collect();
    let movement = if tail.logs_limits() {
        // A session with no reading of this window was paid for by the token, or by another account.
        sessions.retain(|session| readings(session, limit).next().is_some());
        let all = sessions.iter().flat_map(|session| readings(session, limit));
        let mut all: Vec<Reading> = all.filter(|it| whole_since.is_none_or(|since| it.at >= since)).collect();
        all.sort_by_key(|reading| reading.at);
        all.iter().copied().fold(Movement::starting(*all.first()?), Movement::then)
    } else {
        stored
    };
    let prices = &app.config().ok()?.advisor.prices;
    // A resumed or forked session repeats requests.
    let requests: HashMap<&str, (Timestamp, &Request)> =
        sessions.iter().flat_map(Session::requests).map(|(at, request)| (&*request.id, (at, request))).collect();
    movement.point(requests.into_values().filter_map(|(at, request)| {
        let serving = Serving::of(request);
        Some((at, prices.of(&request.model, at, serving)?.cost(&request.usage)))
    }))
}

/// The ends of the latest logs that went on after this session's last request, where logs hold the readings.
pub fn later_sessions(app: &App, tail: &SessionTail) -> Vec<SessionTail> {
    // The very latest may have had no response yet, or be on an API key.
    const MOST: usize = 8;
    let Some(since) = tail.session.last_active().filter(|_| !tail.limits().is_empty() && tail.logs_limits()) else {
        return Vec::new();
    };
    let (logs, _) = logs_since(app, &tail.log, since, Patience::Long);
    let ends = logs.iter().take(MOST).filter_map(|log| SessionTail::glance(log, &HostFacts::default()).ok());
    ends.filter(|end| end.session.last_active().is_some_and(|ended| since < ended && ended <= app.now)).collect()
}

fn readings(session: &Session, of: &Limit) -> impl Iterator<Item = Reading> {
    session
        .requests()
        .filter_map(|(at, request)| Some(Reading::of(request.limits.iter().find(|limit| same_window(limit, of))?, at)))
}

/// The logs used since then, subagents' too. If some did not fit, also the time since which none is missing.
fn logs_since(app: &App, own: &Log, since: Timestamp, patience: Patience) -> (Vec<Log>, Option<Timestamp>) {
    let stores = own.harness.stores(&app.home_of(own.harness));
    let others = stores.iter().flat_map(|store| logs_under(store)).flatten().filter(|path| *path != own.path);
    let mut files: Vec<_> = others
        .chain([own.path.clone()])
        .filter_map(|path| {
            let file = path.metadata().ok()?;
            let touched = Timestamp::try_from(file.modified().ok()?).ok()?;
            (touched >= since || path == own.path).then_some((touched, file.len(), path))
        })
        .collect();
    files.sort_unstable_by_key(|(touched, ..)| Reverse(*touched));
    let (mut logs, mut bytes) = (Vec::new(), 0);
    for (touched, size, path) in files {
        bytes += size;
        if bytes > patience.bytes() {
            return (logs, Some(touched));
        }
        logs.push(Log::new(own.harness, path));
    }
    (logs, None)
}
