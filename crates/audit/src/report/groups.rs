//! The bill by project, by model and by week.

use std::collections::BTreeMap;

use jiff::ToSpan;
use rewarm_economics::Usd;
use serde::Serialize;

use super::{Day, SessionCost, projects};
use crate::{
    Ledger,
    stats::{dearest_first, known_sum},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Group {
    pub name: String,
    /// A project's whole path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// A project's name on a page that is passed on. It has no parent folder, which could name a person in any way.
    #[serde(skip)]
    pub(crate) shareable_name: String,
    pub requests: usize,
    pub cost: Option<Usd>,
}

/// Dearest first. A subagent counts with the session that started it. `sessions` has a row for each active thread.
pub(super) fn by_project(ledger: &Ledger, sessions: &[SessionCost], home: Option<&str>) -> Vec<Group> {
    let folders = ledger.with_roots().map(|(_, _, folder)| folder.map_or("", projects::without_worktree));
    let mut groups = sums(folders.zip(sessions).map(|(folder, row)| (folder, row.requests, row.cost)));
    dearest_first(&mut groups, |group| group.cost);
    let folders: Vec<&str> = groups.iter().map(|group| &*group.name).collect();
    let [names, shareable] = [true, false].map(|with_parents| projects::names(&folders, home, with_parents));
    let named = |((group, name), shareable_name): ((Group, _), _)| Group {
        name,
        shareable_name,
        folder: Some(group.name),
        ..group
    };
    groups.into_iter().zip(names).zip(shareable).map(named).collect()
}

/// Dearest first.
pub(super) fn by_model(ledger: &Ledger) -> Vec<Group> {
    let mut groups = sums(ledger.requests().map(|request| (&*request.tariff.model, 1, request.cost())));
    dearest_first(&mut groups, |group| group.cost);
    groups
}

/// Oldest first, each named by its Monday.
pub(super) fn by_week(days: &[Day]) -> Vec<Group> {
    let monday = |it: &Day| it.day.saturating_sub(it.day.weekday().to_monday_zero_offset().days());
    sums(days.iter().map(|day| (monday(day), day.requests, day.cost)))
}

fn sums<Key: Ord + ToString>(rows: impl Iterator<Item = (Key, usize, Option<Usd>)>) -> Vec<Group> {
    let mut groups: BTreeMap<Key, Group> = BTreeMap::new();
    for (key, requests, cost) in rows {
        let group = groups.entry(key).or_default();
        (group.requests, group.cost) = (group.requests + requests, known_sum([group.cost, cost]));
    }
    groups.into_iter().map(|(key, group)| Group { name: key.to_string(), ..group }).collect()
}
