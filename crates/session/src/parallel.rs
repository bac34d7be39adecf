//! Sharing work among a few threads, where there is enough of it.

use std::{sync::Mutex, thread};

/// The work waits on the system, which gains little from more.
const MOST_THREADS: usize = 4;

/// What `work` makes of each batch of `size` items, in no order. One thread draws items while the others work, and
/// none is started for a single batch.
pub fn in_batches<T: Send, U: Send>(
    items: impl Iterator<Item = T> + Send,
    size: usize,
    work: impl Fn(Vec<T>) -> U + Sync,
) -> Vec<U> {
    let (items, results) = (Mutex::new(items.fuse()), Mutex::new(Vec::new()));
    let draw = || items.lock().map_or(Vec::new(), |mut items| items.by_ref().take(size).collect());
    let work_from = |mut batch: Vec<T>| {
        while !batch.is_empty() {
            let result = work(batch);
            if let Ok(mut results) = results.lock() {
                results.push(result);
            }
            batch = draw();
        }
    };
    thread::scope(|scope| {
        let first = draw();
        if first.len() == size {
            for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS) {
                // Without a helper the work only takes longer.
                let _ = thread::Builder::new().spawn_scoped(scope, || work_from(draw()));
            }
        }
        work_from(first);
    });
    results.into_inner().unwrap_or_default()
}
