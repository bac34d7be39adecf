//! The menu of a hold, and what each choice from it does. A reset happens as chosen, or the prompt is given back.

use anyhow::Result;
use rewarm_economics::Way;

use super::{
    compaction,
    context::HookContext,
    pending_brief::{self, Delivery},
    protocol::{Effect, MenuOption},
};
use crate::show::{advice::Shown, printable};

const NOT_SENT: &str = "rewarm: nothing was sent. Enter sends it as it is.";

pub fn menu(shown: &Shown, title: String) -> Effect {
    let option = |(choice, label)| MenuOption { choice, label, unanswered: failed(choice, "rewarm gave no answer") };
    let options = shown.menu().into_iter().map(option).collect();
    Effect::Ask { title, options, dismissed: vec![Effect::Block { text: NOT_SENT.to_owned() }] }
}

pub fn carry_out(context: &HookContext, choice: Way) -> Vec<Effect> {
    effects(context, choice).unwrap_or_else(|error| {
        log::error!("{error:#}");
        failed(choice, &printable(&format!("{error:#}")))
    })
}

fn effects(context: &HookContext, choice: Way) -> Result<Vec<Effect>> {
    let brief = || pending_brief::own_brief(context);
    let (handed_off, summary) = match choice {
        Way::Handoff => (Delivery::of(context, &brief()?)?, None),
        Way::CompactWithBrief => (Delivery::default(), Some(compaction::choose_summary(context, brief()?)?)),
        _ => (Delivery::default(), None),
    };
    let delivery = handed_off.and(pending_brief::move_on(context, choice.action())?);
    Ok(match choice {
        Way::Continue => delivery.effects(),
        Way::Compact | Way::CompactWithBrief => [vec![Effect::Compact { summary }], delivery.effects()].concat(),
        Way::Handoff | Way::Fresh => vec![delivery.in_new_session()],
    })
}

fn failed(choice: Way, why: &str) -> Vec<Effect> {
    let block = Effect::Block { text: format!("{NOT_SENT} The session was not reset: {why}.") };
    if choice == Way::Continue { vec![] } else { vec![block] }
}
