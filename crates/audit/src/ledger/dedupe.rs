//! Forks and resumes copy history into new logs. A copy stays, to show what came before, but does not count.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::Thread;

/// Credits each response and compaction to the thread most likely to be the original, and sorts oldest first.
pub fn count_once(threads: &mut [Thread]) {
    // A copy starts no earlier than its original. Where both start together, the copy was made to go on with.
    // The order does not depend on the order in which the files were read.
    threads.sort_by_cached_key(|thread| {
        let times = [thread.requests.first(), thread.requests.last()].map(|request| request.map(|request| request.at));
        (thread.nested, times, thread.id.clone())
    });
    responses(threads);
    compactions(threads);
    threads.sort_by_key(|thread| thread.requests.first().map(|request| request.at));
}

fn responses(threads: &mut [Thread]) {
    let mut originals = HashMap::default();
    originals.reserve(threads.iter().map(|thread| thread.requests.len()).sum());
    for thread in 0..threads.len() {
        for place in 0..threads[thread].requests.len() {
            let copy = &mut threads[thread].requests[place];
            let Some(id) = copy.id else { continue };
            match originals.entry(id) {
                Entry::Vacant(entry) => _ = entry.insert((thread, place)),
                Entry::Occupied(entry) => {
                    copy.counts = false;
                    let (usage, (thread, place)) = (copy.usage, *entry.get());
                    // One log may have caught the response while it was still streaming.
                    let original = &mut threads[thread].requests[place];
                    if usage.output > original.usage.output {
                        original.usage = usage;
                    }
                }
            }
        }
    }
}

/// A compaction has no id, so it is known by its neighbours. A copy may hold only one of them.
fn compactions(threads: &mut [Thread]) {
    let mut seen = HashSet::default();
    for Thread { requests, compactions, .. } in threads {
        for compacted in compactions {
            let id = |place: Option<usize>| requests[place?].id;
            let marks = [
                id(compacted.last).map(|last| (last, Some(compacted.at))),
                id(compacted.rebuild).map(|rebuild| (rebuild, None)),
            ];
            compacted.counts = !marks.iter().flatten().any(|mark| seen.contains(mark));
            seen.extend(marks.into_iter().flatten());
        }
    }
}
