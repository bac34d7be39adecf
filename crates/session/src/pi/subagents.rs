//! Extensions log subagents in a folder named after the parent's file. The parent's tool result may hold their total
//! as well. Their own logs are the better record, since they name the models.

use std::{iter, path::Path};

use super::entry::{Entries, Header, TOOL_TOTAL};
use crate::{ErrorKind, Harness, Log, LoggedCost, Request, Session, Tokens, Usage, jsonl, logs_under};

/// A subagent's log lies at most this many folders below that of its parent.
const DEEPEST: usize = 4;

/// The log's session. If it has totals, its subagents follow, and what they account for leaves the totals.
pub fn ledgers(log: &Log) -> Result<Vec<Session>, ErrorKind> {
    let header = Header::of(log)?;
    let session = jsonl::ledger(&Entries { folder: &header.folder, copied_before: header.forked }, log)?;
    let mut session = header.describe(session);
    session.parent = parent(&log.path).and_then(|parent| Header::of(&parent).ok()?.id);
    session.unattended = session.parent.is_some();
    if !session.requests().any(|(_, request)| request.id.starts_with(TOOL_TOTAL)) {
        return Ok(vec![session]);
    }
    let folder = log.path.with_extension("");
    let logs = logs_under(&folder).flatten().filter(|path| parent(path).is_some_and(|parent| parent.path == log.path));
    let subagents: Vec<Session> = logs.flat_map(|path| ledgers(&Log::new(Harness::Pi, path))).flatten().collect();
    let size = |usage: Usage| usage.prompt() + usage.output;
    let mut requests: Vec<_> = subagents.iter().flat_map(Session::requests).collect();
    requests.sort_by_key(|(at, _)| *at);
    let (mut requests, mut logged) = (requests.into_iter().peekable(), Tokens::ZERO);
    session.events.retain_mut(|event| {
        // A total holds only what came before it. Later logs are those of another call.
        while let Some((_, request)) = requests.next_if(|(at, _)| *at <= event.at) {
            logged += size(request.usage);
        }
        let Some(total) = event.request_mut().filter(|it| it.id.starts_with(TOOL_TOTAL)) else { return true };
        let unlogged = (size(total.usage) - logged).as_f64() / size(total.usage).as_f64();
        logged = logged - size(total.usage);
        scale(total, unlogged);
        unlogged > 0.0
    });
    Ok(iter::once(session).chain(subagents).collect())
}

fn scale(total: &mut Request, share: f64) {
    let Usage { input, cache_read, cache_write, cache_write_1h, output, reasoning } = &mut total.usage;
    for tokens in [input, cache_read, cache_write, cache_write_1h, output, reasoning] {
        *tokens = tokens.times(share);
    }
    total.logged_cost.iter_mut().for_each(|cost| *cost = LoggedCost { total: cost.total * share, parts: None });
}

fn parent(path: &Path) -> Option<Log> {
    let mut files = path.ancestors().skip(1).take(DEEPEST).map(|folder| folder.with_added_extension("jsonl"));
    files.find(|file| file.is_file()).map(|file| Log::new(Harness::Pi, file))
}
