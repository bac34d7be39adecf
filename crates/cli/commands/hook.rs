//! `rewarm hook`: one payload in and one answer out, under a deadline.

use std::{
    ffi::OsString,
    io::{self, BufRead, Write},
    panic::{self, UnwindSafe},
    process, thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rewarm_session::Harness;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{adapters, app::App, store, times};

/// Well inside the time that the harnesses allow, after which they show an error.
const DEADLINE: Duration = Duration::from_secs(2);
/// A prompt that fills the largest window is about 4 MB.
const LARGEST_EVENT: usize = 32 << 20;

/// Whatever goes wrong, it prints nothing and exits 0, so the prompt goes through.
pub fn main(harness: Option<OsString>, now: Option<OsString>) -> ! {
    let answer = guarded(move || {
        let harness: Harness = harness.unwrap_or_default().to_string_lossy().parse().map_err(anyhow::Error::msg)?;
        let now = now.map(|now| times::instant(&now.to_string_lossy())).transpose().map_err(anyhow::Error::msg)?;
        adapters::answer(&App::new(now)?, harness, read_event()?.get())
    });
    if let Some(answer) = answer.flatten() {
        let mut out = io::stdout().lock();
        _ = writeln!(out, "{answer}").and_then(|()| out.flush());
    }
    process::exit(0)
}

/// Runs `work` under the deadline, and logs its error or panic.
pub fn guarded<T>(work: impl FnOnce() -> Result<T> + UnwindSafe) -> Option<T> {
    store::errors::start_logging();
    panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    _ = thread::Builder::new().stack_size(256 << 10).spawn(|| {
        thread::sleep(DEADLINE);
        // The disk may be what is stuck, so the exit does not wait long for the log.
        _ = thread::Builder::new().spawn(|| log::error!("gave up after {} s", DEADLINE.as_secs()));
        thread::sleep(Duration::from_millis(100));
        process::exit(0);
    });
    caught(work)
}

fn caught<T>(work: impl FnOnce() -> Result<T> + UnwindSafe) -> Option<T> {
    panic::catch_unwind(work).ok()?.inspect_err(|error| log::error!("{error:#}")).ok()
}

/// One JSON value. It does not wait for the end of the input, which some harnesses never close.
pub fn read_event() -> Result<Box<RawValue>> {
    let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
    loop {
        let arrived = input.fill_buf()?;
        let size = arrived.len();
        bytes.extend_from_slice(arrived);
        input.consume(size);
        ensure!(bytes.len() <= LARGEST_EVENT, "the event is over {} MiB", LARGEST_EVENT >> 20);
        if size == 0 || bytes.trim_ascii_end().ends_with(b"}") {
            let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            match Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(json)) {
                Err(error) if error.is_eof() && size > 0 => {}
                event => return event.context("the event on standard input is not JSON"),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::caught;

    #[test]
    fn a_panic_or_an_error_gives_no_answer() {
        assert_eq!(caught::<u8>(|| panic!("on purpose")), None);
        assert_eq!(caught::<u8>(|| anyhow::bail!("on purpose")), None);
        assert_eq!(caught(|| Ok(7)), Some(7));
    }
}
