//! What happens when a harness calls. The adapters speak each protocol; the modules here decide, for all alike.

pub mod bridge;
pub mod carry;
pub mod gate;
pub mod note;
pub mod slash;
mod summary;

use std::{
    ffi::OsString,
    io::{self, BufRead, Read, Write},
    panic::{self, UnwindSafe},
    path::PathBuf,
    process, thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use rewarm_economics::{Advice, Advisor, ColdCause, Level, same_model};
use rewarm_session::{Harness, Log, TailExtent, Tokens};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    adapters::{self, Adapter},
    app::App,
    show::advice::Shown,
    store::{self, sessions, terminals},
    survey::Survey,
    times,
};

/// Well inside the time that the harnesses allow, after which they show an error.
const DEADLINE: Duration = Duration::from_secs(2);
/// A prompt that fills the largest window is about 4 MB.
const LARGEST_EVENT: u64 = 32 << 20;

/// Whatever goes wrong, it prints nothing and exits 0, so the prompt goes through.
pub fn main(harness: Option<OsString>, now: Option<OsString>) -> ! {
    let answer = guarded(move || {
        let harness: Harness = harness.unwrap_or_default().to_string_lossy().parse().map_err(anyhow::Error::msg)?;
        let now = now.map(|now| times::instant(&now.to_string_lossy())).transpose().map_err(anyhow::Error::msg)?;
        adapters::of(harness).answer(&App::new(now)?, read_event()?.get())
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
    let mut input = io::BufReader::new(io::stdin().lock().take(LARGEST_EVENT));
    if input.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        input.consume(3);
    }
    let event = Deserialize::deserialize(&mut serde_json::Deserializer::from_reader(&mut input));
    event.map_err(|error| match input.get_ref().limit() {
        0 => anyhow!("the event is over {} MiB", LARGEST_EVENT >> 20),
        _ => anyhow!(error).context("the event on standard input is not JSON"),
    })
}

pub fn parse<'a, T: Deserialize<'a>>(event: &'a str) -> Result<T> {
    serde_json::from_str(event).context("the event has not the expected fields")
}

/// One call from a harness, about one session.
#[derive(Clone)]
pub struct Visit<'a> {
    pub app: &'a App,
    pub log: Log,
    pub session: String,
    pub folder: PathBuf,
    /// Whatever stays the same when this session is cleared, and differs for another beside it.
    pub terminal: String,
    /// The model that the next request goes to, where the harness says.
    pub model: Option<String>,
    /// That model's window, where the harness says.
    pub window: Option<Tokens>,
}

impl Visit<'_> {
    pub fn adapter(&self) -> &'static dyn Adapter {
        adapters::of(self.log.harness)
    }

    /// `None` while the session has no log.
    pub fn glance(&self) -> Result<Option<Survey>> {
        self.informed(Survey::glance(&self.log, TailExtent::LAST_USAGE))
    }

    pub fn survey(&self) -> Result<Option<Survey>> {
        self.informed(Survey::take(&self.log))
    }

    /// Adds what the harness says and the log does not show yet.
    fn informed(&self, survey: Result<Survey, rewarm_session::Error>) -> Result<Option<Survey>> {
        let mut survey = match survey {
            Err(error) if error.is_missing() => return Ok(None),
            survey => survey?,
        };
        let snapshot = &mut survey.snapshot;
        if let Some(model) =
            self.model.as_ref().filter(|model| snapshot.last.is_some() && !same_model(&snapshot.model, model))
        {
            snapshot.model.clone_from(model);
            snapshot.voided = snapshot.voided.or(Some(ColdCause::ModelSwitch));
        }
        if survey.snapshot.context() > Tokens(40_000) {
            survey.snapshot.settings = self.app.settings_of(&survey.session);
            survey.snapshot.settings.window = self.window.or(survey.snapshot.settings.window);
        }
        Ok(Some(survey))
    }

    pub fn advisor(&self) -> Result<Advisor> {
        Ok(self.app.config()?.advisor.clone())
    }

    /// The advice, if the cache is lost and the advice is to hold. On a warm cache it reads only the last usage.
    pub fn cold_advice(&self, allowed: Level) -> Result<Option<(Survey, Advice)>> {
        let now = self.app.now;
        let is_lost = |glance: &Survey| rewarm_economics::Cache::of(&glance.snapshot, now).was_lost();
        let Some(glance) = self.glance()?.filter(is_lost) else { return Ok(None) };
        if self.app.loudest()? < allowed
            || glance.snapshot.context().times(1.2) < self.app.config()?.advisor.params.floor
        {
            return Ok(None);
        }
        let advisor = self.advisor()?;
        if !advisor.could_speak(&glance.snapshot, now) {
            return Ok(None);
        }
        let Some(mut survey) = self.survey()? else { return Ok(None) };
        let advice = survey.advise(&advisor, now)?;
        Ok((advice.level == Level::Hold).then_some((survey, advice)))
    }

    pub fn shown<'a>(&self, advice: &'a Advice) -> Result<Shown<'a>> {
        Ok(Shown::new(advice, self.app.config()?.units))
    }

    pub fn memory(&self) -> Result<sessions::Memory> {
        sessions::read(&self.app.paths, self.log.harness, &self.session)
    }

    pub fn remember<R>(&self, change: impl FnOnce(&mut sessions::Memory) -> R) -> Result<R> {
        sessions::update(&self.app.paths, self.log.harness, &self.session, change)
    }

    pub fn in_terminal<R>(&self, change: impl FnOnce(&mut terminals::Waiting) -> R) -> Result<R> {
        terminals::update(&self.app.paths, self.log.harness, &self.terminal, change)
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
