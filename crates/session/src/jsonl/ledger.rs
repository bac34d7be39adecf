//! Reading all that a log was billed for, on whichever branch, from as few of its lines as will do.

use std::{mem, ops::ControlFlow};

use foldhash::{HashSet, HashSetExt};

use super::{AwaitedResults, Format, Scan, lines, row_id};
use crate::{Detail, ErrorKind, EventKind, Log, Purpose, Session, changes::LatestValues, file::open};

pub fn ledger<F: Format>(format: &F, log: &Log) -> Result<Session, ErrorKind> {
    let mut scan = Scan::new(format, log, Detail::Counts, false);
    scan.facts.values = Some(LatestValues::default());
    let (mut awaited, mut response) = (AwaitedResults::None, None);
    let mut take = |line: &[u8]| {
        scan.ledger = Some(awaited);
        for event in scan.take(line).into_iter().flat_map(|row| &row.events) {
            match &event.kind {
                EventKind::Request(request) if request.purpose == Purpose::Work => {
                    let id = row_id(&request.id);
                    awaited = if mem::replace(&mut response, id) == id { awaited } else { AwaitedResults::None };
                }
                EventKind::Call(call) if call.tool.commits() => awaited = AwaitedResults::All,
                EventKind::Call(_) => awaited = awaited.max(AwaitedResults::Failed),
                _ => {}
            }
        }
    };
    // A line with no call adds nothing if the next one is whole and of the same response, so it waits for that one.
    let (mut held, mut held_id) = (Vec::new(), Vec::new());
    lines::forward(open(&log.path)?, |line| {
        let response = F::response_in(line).filter(|_| line.ends_with(b"}"));
        if !held.is_empty() && response.is_none_or(|(id, _)| id != held_id) {
            take(&held);
        }
        held.clear();
        match response {
            Some((id, true)) => {
                held.extend_from_slice(line);
                id.clone_into(&mut held_id);
            }
            _ => take(line),
        }
        ControlFlow::Continue(())
    })?;
    take(&held);
    let mut written = HashSet::with_capacity(scan.rows.len());
    Ok(scan.finish(log, |_, row| row.id.is_none_or(|id| written.insert(id))))
}
