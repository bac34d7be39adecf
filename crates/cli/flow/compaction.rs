//! Around a compaction: the brief as its summary, or else the brief that is stored before it and the reminder after it.

use anyhow::Result;
use rewarm_economics::Action;

use super::{
    autopilot,
    context::HookContext,
    own_compaction::{asked, note_start},
    pending_brief::write_automatic,
    protocol::Effect,
};
use crate::{
    app::is_switched_off,
    briefing,
    show::printable,
    store::{resets::Reset, sessions::OwnCompaction},
    tail::SessionTail,
};

/// The harness has begun a compaction, with these words after its command.
pub fn before(context: &HookContext, automatic: bool, words: &str) -> Result<Vec<Effect>> {
    if words.trim().eq_ignore_ascii_case("brief") && context.can.compacts {
        let refusal = |error| format!("rewarm did not compact: {}", printable(&format!("{error:#}")));
        let effect = asked(context).map(|summary| Effect::Summarise { summary });
        return Ok(vec![effect.unwrap_or_else(|error| Effect::Block { text: refusal(error) })]);
    }
    // Nobody picks up a subagent's brief.
    let is_own = |tail: &&SessionTail| tail.session.parent.is_none() && !is_switched_off();
    let Some(glance) = context.glance()?.filter(is_own) else { return Ok(vec![]) };
    if automatic && let Some(summary) = autopilot::instead_of_summary(context)? {
        return Ok(vec![Effect::Summarise { summary }]);
    }
    note_start(context, glance.last_request().to_owned(), None)?;
    write_automatic(context, &context.log).map(|_| vec![])
}

/// After a model's summary, puts back what such a summary tends to lose. The brief holds all of that already.
pub fn after(context: &HookContext, supplied: bool) -> Result<Vec<Effect>> {
    let own = context.session_state()?.own_compaction;
    if own.is_none() && !supplied && !is_switched_off() && context.glance()?.is_some() {
        let reminder = briefing::reminder(context.app, &context.log)?;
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
