//! The menu of a hold, and what each choice from it does. A reset happens as chosen, or the prompt is given back.

use anyhow::Result;
use rewarm_economics::Action;

use super::{
    context::HookContext,
    delivery::Delivery,
    own_compaction, pending_brief,
    protocol::{Effect, MenuOption},
};
use crate::show::{
    advice::{AdviceText, MenuRow},
    printable,
};
use crate::store::resets::By;

const NOT_SENT: &str = "rewarm: nothing was sent. Enter sends it as it is.";

pub fn menu(wording: &AdviceText, title: String) -> Effect {
    let option = |MenuRow { action: choice, label, keeps }| MenuOption {
        choice,
        label: format!("{label}. {keeps}"),
        unanswered: failed(choice, "rewarm gave no answer"),
    };
    let options = wording.menu().into_iter().map(option).collect();
    Effect::Ask { title, options, dismissed: vec![Effect::Block { text: NOT_SENT.to_owned() }] }
}

pub fn carry_out(context: &HookContext, choice: Action) -> Vec<Effect> {
    effects(context, choice).unwrap_or_else(|error| {
        log::error!("{error:#}");
        failed(choice, &printable(&format!("{error:#}")))
    })
}

fn effects(context: &HookContext, choice: Action) -> Result<Vec<Effect>> {
    let waiting = || pending_brief::move_on(context, choice);
    Ok(match choice {
        Action::Continue => pending_brief::carry_on(context)?,
        Action::Compact => {
            // What the menu said holds, whatever the log or the config would give by now.
            let offered_brief = context.session_state()?.hold.and_then(|hold| hold.offered_brief);
            let with_brief = offered_brief.unwrap_or(context.can.takes_summary);
            let summary = with_brief.then(|| own_compaction::asked(context)).transpose()?;
            [vec![Effect::Compact { summary }], waiting()?.effects()].concat()
        }
        Action::Handoff => {
            let delivery = Delivery::of(context, &pending_brief::own_brief(context)?)?.and(waiting()?);
            context.lock()?.add_reset(context.reset(choice, By::Person));
            vec![delivery.in_new_session()]
        }
        Action::Fresh => vec![waiting()?.in_new_session()],
    })
}

fn failed(choice: Action, why: &str) -> Vec<Effect> {
    let block = Effect::Block { text: format!("{NOT_SENT} The session was not reset: {why}.") };
    if choice == Action::Continue { vec![] } else { vec![block] }
}
