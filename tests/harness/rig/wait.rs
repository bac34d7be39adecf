//! Polling, so that tests are quick on an idle machine and still pass on a busy one.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::isolation;

const PATIENCE: Duration = Duration::from_secs(90);
const STEP: Duration = Duration::from_millis(50);
/// Together they outlast the timers by which harnesses batch their drawing and logging.
const IDLE_STEPS: u32 = 6;
/// What changes this often with no work behind it is a spinner or a clock.
const ANIMATION_FRAMES: u32 = 40;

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

/// Waits for a value to stop changing. Only time in which the programs of `home` have nothing to do counts, since
/// one that waits for a core shows no change either. An animation may never stop, so giving up is no failure.
pub fn until_still<T: PartialEq>(home: &Path, mut read: impl FnMut() -> T) {
    let (mut last, mut idle_steps, mut changes) = (read(), 0, 0);
    let _ = within(PATIENCE / 3, || {
        let is_idle = !isolation::is_any_running(home);
        let now = read();
        if now != last {
            (last, idle_steps) = (now, 0);
            changes += u32::from(is_idle);
        } else if is_idle {
            idle_steps += 1;
        }
        idle_steps > IDLE_STEPS || changes > ANIMATION_FRAMES
    });
}
