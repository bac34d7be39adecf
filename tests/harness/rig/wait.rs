//! Polling, so that tests are quick on an idle machine and still pass on a busy one.

use std::thread::sleep;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(90);
const STEP: Duration = Duration::from_millis(100);

/// Returns whether the condition came true in time.
#[must_use]
pub fn until(condition: impl FnMut() -> bool) -> bool {
    within(PATIENCE, condition)
}

#[must_use]
pub fn within(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        sleep(STEP);
    }
    true
}

/// Waits for a value to stop changing. An animation may never stop, so giving up is no failure.
pub fn until_still<T: PartialEq>(mut read: impl FnMut() -> T) {
    let (mut last, mut since) = (read(), Instant::now());
    let _ = within(Duration::from_secs(10), || {
        let now = read();
        if now != last {
            (last, since) = (now, Instant::now());
        }
        since.elapsed() > 6 * STEP
    });
}
