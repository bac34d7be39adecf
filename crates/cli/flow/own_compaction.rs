//! A compaction with the brief: writing and pricing its summary, and recording that it has begun.

use anyhow::{Context, Result, ensure};
use rewarm_economics::{Action, Advice, ColdCause};
use rewarm_handoff::{Author, End};
use rewarm_session::{Event, EventKind};

use super::{
    context::HookContext,
    protocol::{Part, PartAuthor, Summary},
};
use crate::{
    briefing::Briefing,
    store::{
        briefs,
        resets::By,
        sessions::{Compacting, OwnCompaction},
    },
    tail::SessionTail,
};

/// The brief for a compaction, written and priced, of which nothing is stored yet.
pub struct Prepared {
    briefing: Briefing,
    summary: rewarm_handoff::Summary,
    last_request: String,
    pub advice: Advice,
}

impl Prepared {
    pub fn of(context: &HookContext, mut tail: SessionTail) -> Result<Prepared> {
        let config = context.app.config()?;
        let calls = last_calls(&tail.session.events);
        let end = calls.as_ref().map_or(End::BeforeLastExchange, |calls| End::BeforeRow(&calls.row));
        let (briefing, summary) = Briefing::compaction(context.app, &context.log, config.brief_size, end)?;
        tail.snapshot.brief.bytes = Some(summary.text().len() + calls.map_or(0, |calls| calls.bytes));
        let advice = tail.advise(&config.advisor, context.app.now)?;
        Ok(Prepared {
            briefing: briefing.unless_empty()?,
            summary,
            last_request: tail.last_request().to_owned(),
            advice,
        })
    }

    /// Stores the redacted copy, and notes that the compaction has begun.
    pub fn begin(mut self, context: &HookContext, by: By) -> Result<Summary> {
        self.briefing.origin.unattended = !context.is_attended();
        let copy = briefs::save_automatic(&context.app.paths, &self.briefing.origin, &self.briefing.brief.text)?;
        let own = OwnCompaction { by, before: self.advice.context, done: false };
        note_start(context, self.last_request, Some(own))?;
        let (line, place) = (context.wording(&self.advice)?.compacted(), context.app.paths.show(&copy));
        let part = |part: &rewarm_handoff::Part| {
            let author = match part.author {
                Author::Rewarm => PartAuthor::Rewarm,
                Author::Person => PartAuthor::Person,
                Author::Agent => PartAuthor::Record,
            };
            Part { author, text: part.text.clone() }
        };
        Ok(Summary {
            text: self.summary.text(),
            parts: self.summary.parts.iter().map(part).collect(),
            reminders: self.briefing.session.reminders(self.summary.kept_from.as_deref()),
            kept_from: self.summary.kept_from,
            notice: format!("{line} Brief: {place}{}", context.can.restore_hint),
        })
    }
}

/// A response that made calls, with their results.
struct Calls {
    row: String,
    bytes: usize,
}

/// The calls just before the reply that closed the last turn, unless they are large. A model that sees only its own
/// account of the work, and no real call, may go on to report work that it has not done.
fn last_calls(events: &[Event]) -> Option<Calls> {
    const MOST_BYTES: usize = 24_000;
    let mut responses = events.iter().enumerate().rev().filter(|(_, event)| event.work().is_some());
    let ((closing, _), (calling, response)) = (responses.next()?, responses.next()?);
    let makes_calls = |events: &[Event]| events.iter().any(|event| matches!(event.kind, EventKind::Call(_)));
    let bytes = |event: &Event| match &event.kind {
        EventKind::Compaction(_) => None,
        _ if event.starts_turn() => None,
        EventKind::Call(call) => Some(call.input.len()),
        EventKind::ToolResult(result) => Some(result.output.bytes),
        EventKind::Reply(text) | EventKind::Skill { text, .. } => Some(text.bytes),
        _ => Some(0),
    };
    let step = &events[calling..closing];
    let bytes = step.iter().map(bytes).sum::<Option<usize>>().filter(|&bytes| bytes <= MOST_BYTES)?;
    let row = response.row.as_deref()?.to_owned();
    (makes_calls(step) && !makes_calls(&events[closing..])).then_some(Calls { row, bytes })
}

/// The summary for a compaction that the person asks for.
pub fn asked(context: &HookContext) -> Result<Summary> {
    let tail = context.tail()?.filter(|tail| !tail.last_request().is_empty());
    let tail = tail.context("this session has nothing to compact yet")?;
    ensure!(tail.snapshot.voided != Some(ColdCause::Compacted), "nothing has been sent since the last compaction");
    Prepared::of(context, tail)?.begin(context, By::Person)
}

/// Records that a compaction has begun. `own` is `None` for one of the harness's.
pub fn note_start(context: &HookContext, after: String, own: Option<OwnCompaction>) -> Result<()> {
    let locked = context.lock()?;
    locked.settle(&context.session, Action::Compact)?;
    locked.session(&context.session, |state| {
        (state.compacting, state.own_compaction) = (Some(Compacting { since: context.app.now, after }), own);
        state.note = None;
        state.hold.iter_mut().for_each(|hold| hold.chosen = Some(Action::Compact));
    })
}
