//! Which rows of a log are on the live branch of its conversation.

use foldhash::{HashMap, HashMapExt};

use super::{Author, Row, RowId, row_id};
use crate::{Event, EventKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branching {
    /// Parents go missing and live rows hang off the chain, so only a side branch that starts with a prompt is dead.
    Loose,
    /// Only the chain of parents is live.
    Strict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Liveness {
    Live,
    Dead,
    /// Live, but it forks from a row further back, so what lies just before it may be dead.
    ForksFurtherBack,
    /// Live, and the first row of its branch.
    Root,
}

/// Whether each row, oldest first, is on the branch that ends at `leaf` or else at the last row. A row
/// that was written twice counts where it first stands.
pub fn liveness(rows: &[&Row], branching: Branching, leaf: Option<RowId>) -> Vec<Liveness> {
    let may_fork = |row: &Row| branching == Branching::Strict || row.starts_turn();
    let mut liveness = vec![Liveness::Live; rows.len()];
    let mut position = HashMap::with_capacity(rows.len());
    let mut linked = Vec::with_capacity(rows.len());
    for (index, row) in rows.iter().enumerate() {
        if let Some(id) = row.id.filter(|_| row.subagent.is_none()) {
            if *position.entry(id).or_insert(linked.len()) == linked.len() {
                linked.push(index);
            } else {
                liveness[index] = Liveness::Dead;
            }
        }
    }
    let parent_of = |at: usize| {
        let parent = rows[linked[at]].parent?;
        // It is nearly always the row before, which is quicker to look at than the map.
        at.checked_sub(1)
            .filter(|&before| rows[linked[before]].id == Some(parent))
            .or_else(|| position.get(&parent).copied())
    };

    let mut on_chain = vec![false; linked.len()];
    let leaf = leaf.and_then(|leaf| position.get(&leaf).copied());
    let mut next = leaf.or(linked.len().checked_sub(1));
    while let Some(at) = next {
        on_chain[at] = true;
        let row = rows[linked[at]];
        next = parent_of(at).filter(|&parent| parent < at);
        if next.is_none() && may_fork(row) && row.parent.is_none() {
            liveness[linked[at]] = Liveness::Root;
            linked[..at].iter().for_each(|&index| liveness[index] = Liveness::Dead);
        } else if next.is_none() {
            if may_fork(row) {
                liveness[linked[at]] = Liveness::ForksFurtherBack;
            }
            next = at.checked_sub(1);
        }
    }

    for (at, &index) in linked.iter().enumerate().filter(|&(at, _)| !on_chain[at]) {
        let above = parent_of(at).or(at.checked_sub(1));
        if may_fork(rows[index]) || above.is_some_and(|above| liveness[linked[above]] == Liveness::Dead) {
            liveness[index] = Liveness::Dead;
            // Taking back the copy of a row takes back its original.
            if let Author::Copy { of, .. } = &rows[index].author
                && let Some(&original) = row_id(of).and_then(|id| position.get(&id))
            {
                liveness[linked[original]] = Liveness::Dead;
            }
        }
    }
    if let Some(leaf) = leaf {
        liveness[rewound_from(rows, linked[leaf])..].fill(Liveness::Dead);
    }
    // A queued text has no place in the chain, and goes with the row before it.
    let mut last_linked = Liveness::Live;
    for (row, state) in rows.iter().zip(&mut liveness) {
        match (row.id, row.events.first().map(|event| &event.kind)) {
            (Some(_), _) if row.subagent.is_none() => last_linked = *state,
            (None, Some(EventKind::Queued(_))) if last_linked == Liveness::Dead => *state = Liveness::Dead,
            _ => {}
        }
    }
    liveness
}

/// The first row after the `leaf` that begins something new. Those before it end the leaf's own step.
fn rewound_from(rows: &[&Row], leaf: usize) -> usize {
    let response = rows[..=leaf].iter().rev().flat_map(|row| &row.events).find_map(Event::work).map(|it| &it.id);
    let is_new = |event: &Event| match &event.kind {
        EventKind::Compaction(_) => true,
        _ => event.starts_turn() || event.work().is_some_and(|request| Some(&request.id) != response),
    };
    (leaf + 1..rows.len())
        .find(|&at| rows[at].subagent.is_none() && rows[at].events.iter().any(is_new))
        .unwrap_or(rows.len())
}
