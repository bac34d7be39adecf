//! Reading all that a log was billed for, on whichever branch, from as few of its lines as will do.

use std::{mem, ops::ControlFlow};

use foldhash::HashSet;

use super::{AwaitedResults, Format, Row, Scan, assemble::Assembly, lines, row_id};
use crate::{Detail, ErrorKind, EventKind, Log, Purpose, Session, changes::LatestValues, file::open};

pub fn ledger<F: Format>(format: &F, log: &Log) -> Result<Session, ErrorKind> {
    let mut scan = Scan::new(format, log, Detail::Counts, false);
    scan.facts.values = Some(LatestValues::default());
    let (mut awaited, mut response) = (AwaitedResults::None, None);
    let mut written = HashSet::default();
    let mut is_new = |row: &Row| row.id.is_none_or(|id| written.insert(id));
    // Rows wait only until one shows that this is no subagent's log. Merged at once, they reuse the same memory.
    let mut assembly = None;
    let mut take = |line: &[u8]| {
        scan.ledger = Some(awaited);
        let Some(row) = scan.take(line) else { return };
        for event in &row.events {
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
        if row.id.is_some() && row.subagent.is_none() {
            assembly.get_or_insert_with(Assembly::default);
        }
        if let Some(assembly) = &mut assembly {
            scan.rows.drain(..).filter(&mut is_new).for_each(|row| assembly.add_row(row, false, Detail::Counts));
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
    let session = scan.finish(log, |_, row| is_new(row));
    Ok(Session { events: assembly.map_or(session.events, |assembly| assembly.events), ..session })
}
