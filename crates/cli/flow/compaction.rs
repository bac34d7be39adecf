//! Around a compaction: the brief as its summary, or else the brief that is stored before it and the reminder after it.

use anyhow::{Context, Result};
use rewarm_economics::{Action, Advice};
use rewarm_handoff::{Author, End};
use rewarm_session::{Detail, Event, EventKind};

use super::{
    autopilot,
    context::HookContext,
    pending_brief::write_automatic,
    protocol::{Effect, Part, PartAuthor, Summary},
};
use crate::{
    app::is_switched_off,
    briefing::Briefing,
    show::printable,
    store::{
        briefs,
        resets::{By, Reset},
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
        tail.measure(&summary.text(), None);
        tail.snapshot.brief.bytes = tail.snapshot.brief.bytes.map(|brief| brief + calls.map_or(0, |calls| calls.bytes));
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
    Prepared::of(context, tail.context("this session has nothing to compact yet")?)?.begin(context, By::Person)
}

/// The harness has begun a compaction, with these words after its command.
pub fn before(context: &HookContext, automatic: bool, words: &str) -> Result<Vec<Effect>> {
    if words.trim().eq_ignore_ascii_case("brief") && context.can.compacts {
        let refusal = |error| format!("rewarm did not compact: {}", printable(&format!("{error:#}")));
        let effect = asked(context).map(|summary| Effect::Summarise { summary });
        return Ok(vec![effect.unwrap_or_else(|error| Effect::Block { text: refusal(error) })]);
    }
    // Nobody picks up a subagent's brief.
    let is_own = |tail: &SessionTail| tail.session.parent.is_none() && !is_switched_off();
    let Some(glance) = context.glance()?.filter(is_own) else { return Ok(vec![]) };
    if automatic && let Some(summary) = autopilot::instead_of_summary(context)? {
        return Ok(vec![Effect::Summarise { summary }]);
    }
    note_start(context, glance.last_request().to_owned(), None)?;
    write_automatic(context, &context.log).map(|_| vec![])
}

fn note_start(context: &HookContext, after: String, own: Option<OwnCompaction>) -> Result<()> {
    let locked = context.lock()?;
    locked.settle(&context.session, Action::Compact)?;
    locked.session(&context.session, |state| {
        (state.compacting, state.own_compaction) = (Some(Compacting { since: context.app.now, after }), own);
        state.note = None;
        state.hold.iter_mut().for_each(|hold| hold.chosen = Some(Action::Compact));
    })
}

/// After a model's summary, puts back what such a summary tends to lose. The brief holds all of that already.
pub fn after(context: &HookContext, supplied: bool) -> Result<Vec<Effect>> {
    let own = context.session_state()?.own_compaction;
    if own.is_none() && !supplied && !is_switched_off() && context.glance()?.is_some() {
        let reminder = rewarm_handoff::reminder(&context.log.conversation(Detail::Words)?);
        return Ok(reminder.into_iter().map(|text| Effect::Supply { text }).collect());
    }
    // Claude Code's command hook hears of it too, but it is the mod that can show a line then.
    let Some(OwnCompaction { by, before, .. }) = own.filter(|_| supplied) else { return Ok(vec![]) };
    let locked = context.lock()?;
    if locked.session(&context.session, |state| {
        state.own_compaction.as_mut().is_none_or(|own| std::mem::replace(&mut own.done, true))
    })? {
        return Ok(vec![]);
    }
    locked.add_reset(Reset { before, ..context.reset(Action::Compact, by) });
    autopilot::offer(context, &locked)
}
