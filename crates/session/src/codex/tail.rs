//! The end of a rollout. A line means little without those before it, so this only counts lines from the end until
//! they are enough. They are then read oldest first, like any others.

use std::{
    io::{Seek, SeekFrom},
    ops::ControlFlow,
};

use super::{
    line::{self, Fact, Line, LoggedUsage},
    rollout::{QUICK_SEARCH, Rollout, WHOLE_SEARCH},
    thread::Thread,
};
use crate::{
    Detail, ErrorKind, Session, TailExtent,
    extent::TailMeter,
    file::open_seekable,
    jsonl::{lines, stop_if, trim},
};

/// Once the model is known, the start of a turn is sought no further back than this many bytes.
const TURN_SEARCH: usize = 1 << 20;

pub fn read(rollout: Rollout, extent: TailExtent, detail: Detail) -> Result<Session, ErrorKind> {
    let mut thread = Thread::new(rollout.header.clone(), detail, false);
    let mut gathered = Gathered { meter: TailMeter::new(extent), ..Gathered::default() };
    let mut unread = None;
    rollout.lineage(|rollout| {
        let (mut flow, mut file) = (ControlFlow::Continue(()), open_seekable(&rollout.path)?);
        let mut end = rollout.end.min(file.seek(SeekFrom::End(0))?) + 1;
        lines::backward(file, rollout.end, |bytes| {
            end = end.saturating_sub(bytes.len() as u64 + 1);
            flow = gathered.take(bytes, |bytes| rollout.line(bytes, detail, true, &mut thread.session.skipped_lines));
            flow
        })?;
        unread = flow.is_break().then(|| Rollout { end, ..rollout.clone() });
        Ok(flow)
    })?;
    let mut oldest_first = gathered.lines.iter().rev().filter_map(|line| line.fact.as_ref());
    let first = oldest_first.find(|fact| matches!(fact, Fact::Service(_) | Fact::Usage(_)));
    if let (Some(unread), Some(Fact::Usage(_))) = (unread, first) {
        let limit = if extent == TailExtent::RECENT { WHOLE_SEARCH } else { QUICK_SEARCH };
        thread.service = unread.last_service(limit)?.unwrap_or_default();
    }
    gathered.lines.into_iter().rev().for_each(|line| thread.add(line));
    Ok(thread.finish())
}

#[derive(Default)]
struct Gathered {
    /// Newest first.
    lines: Vec<Line>,
    meter: TailMeter,
    /// The oldest usage so far, and whether it is live work. Only the usage before it can tell that it is no repeat.
    oldest: Option<(LoggedUsage, bool)>,
    summary_call: Option<String>,
    prompted: bool,
    taken_back: usize,
    /// Set once the extent is covered.
    search: Option<TurnSearch>,
}

/// The search for how the oldest turn was set up: its model, its service tier and who started it.
#[derive(Default)]
struct TurnSearch {
    bytes: usize,
    model_known: bool,
    start_passed: bool,
}

impl Gathered {
    fn take(&mut self, bytes: &[u8], parse: impl FnOnce(&[u8]) -> Option<Line>) -> ControlFlow<()> {
        let Some(search) = &mut self.search else {
            if let Some(line) = parse(bytes) {
                line.fact.iter().for_each(|fact| self.count(fact));
                self.lines.push(line);
            }
            return ControlFlow::Continue(());
        };
        search.bytes += bytes.len();
        // A turn's settings stand just before its start.
        let was_passed = search.start_passed;
        if let Some(line) = line::may_set_up_a_turn(trim(bytes)).then(|| parse(bytes)).flatten() {
            match line.fact {
                Some(Fact::TurnStarted { .. }) => search.start_passed = true,
                Some(Fact::TurnContext { .. }) => search.model_known = true,
                Some(Fact::Service(_) | Fact::TurnEnded { .. }) => {}
                _ => return ControlFlow::Continue(()),
            }
            self.lines.push(line);
        }
        stop_if(search.model_known && (was_passed || search.bytes > TURN_SEARCH))
    }

    fn count(&mut self, fact: &Fact) {
        match fact {
            Fact::Usage(billed) => {
                // A prompt that follows a response in its turn did not start that turn.
                self.prompted = false;
                let is_summary = self.summary_call.take_if(|call| billed.response.as_ref() == Some(call)).is_some();
                let is_work = self.taken_back == 0 && !is_summary;
                if let Some((newer, true)) = self.oldest.replace((billed.clone(), is_work))
                    && !newer.repeats(billed)
                {
                    self.meter.count_request();
                }
                if self.meter.is_met() {
                    self.search = Some(TurnSearch { model_known: billed.model.is_some(), ..TurnSearch::default() });
                }
            }
            Fact::Compacted { call, .. } => self.summary_call = Some(call.clone()),
            Fact::RolledBack(turns) => self.taken_back = self.taken_back.saturating_add(*turns),
            Fact::Prompt(message) => self.prompted |= message.has_prompt(),
            Fact::TurnStarted { .. } if std::mem::take(&mut self.prompted) => match self.taken_back {
                0 => self.meter.count_prompt(),
                _ => self.taken_back -= 1,
            },
            _ => {}
        }
    }
}
