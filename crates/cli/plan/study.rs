//! Learns what a point of a limit costs, from all that the account's logs say was spent while the limit moved.

use std::{cmp::Reverse, collections::HashMap, time::Duration};

use jiff::Timestamp;
use rewarm_economics::{Movement, Reading, Serving, Usd, same_window};
use rewarm_session::{Limit, Log, Request, Session, logs_under};

use crate::{app::App, tail::SessionTail};

/// Someone may be waiting, so older logs than these are left unread.
const MOST_BYTES: u64 = 256 << 20;

/// `stored` is the movement that rewarm has been told of. Where the logs hold readings, they show more of it.
pub fn point(app: &App, tail: &SessionTail, limit: &Limit, stored: Movement) -> Option<Usd> {
    let logs_readings = tail.session.requests().any(|(_, request)| !request.limits.is_empty());
    let (most, since) = if logs_readings {
        let empty = Reading { used_percent: 0.0, ..stored.from };
        let opened =
            limit.resets_at.unwrap_or(stored.to.at).checked_sub(Duration::from_mins(limit.window_minutes.into()));
        (Movement { from: empty, ..stored }, opened.ok()?)
    } else {
        (stored, stored.from.at)
    };
    if !most.teaches() {
        return None;
    }
    let (mut sessions, whole_since) = sessions_since(app, &tail.log, since);
    let movement = if logs_readings {
        // The others were paid for by the token, or by another account.
        sessions.retain(|session| readings(session, limit).next().is_some());
        let all = sessions.iter().flat_map(|session| readings(session, limit));
        let mut all: Vec<Reading> = all.filter(|it| whole_since.is_none_or(|since| it.at >= since)).collect();
        all.sort_by_key(|reading| reading.at);
        all.iter().copied().fold(Movement::starting(*all.first()?), Movement::then)
    } else {
        whole_since.is_none().then_some(stored)?
    };
    let prices = &app.config().ok()?.advisor.prices;
    // A resumed or forked session repeats requests.
    let requests: HashMap<&str, (Timestamp, &Request)> =
        sessions.iter().flat_map(Session::requests).map(|(at, request)| (&*request.id, (at, request))).collect();
    movement.point(requests.into_values().filter_map(|(at, request)| {
        let serving = Serving { service: request.service, regional: request.regional };
        Some((at, prices.of(&request.model, at, serving)?.cost(&request.usage)))
    }))
}

fn readings(session: &Session, of: &Limit) -> impl Iterator<Item = Reading> {
    session.requests().filter_map(|(at, request)| {
        Some(Reading { at, used_percent: request.limits.iter().find(|limit| same_window(limit, of))?.used_percent })
    })
}

/// The sessions used since then, subagents too. If some were left unread, also the time since which none is missing.
fn sessions_since(app: &App, own: &Log, since: Timestamp) -> (Vec<Session>, Option<Timestamp>) {
    let stores = own.harness.stores(&app.home_of(own.harness));
    let others = stores.iter().flat_map(|store| logs_under(store)).flatten().filter(|path| *path != own.path);
    let mut files: Vec<_> = others
        .chain([own.path.clone()])
        .filter_map(|path| {
            let file = path.metadata().ok()?;
            let touched = Timestamp::try_from(file.modified().ok()?).ok()?;
            (touched >= since || path == own.path).then(|| (touched, file.len(), path))
        })
        .collect();
    files.sort_unstable_by_key(|(touched, ..)| Reverse(*touched));
    let (mut sessions, mut bytes) = (Vec::new(), 0);
    for (touched, size, path) in files {
        bytes += size;
        if bytes > MOST_BYTES {
            return (sessions, Some(touched));
        }
        sessions.extend(Log::new(own.harness, path).ledgers().unwrap_or_default());
    }
    (sessions, None)
}
