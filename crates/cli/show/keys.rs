//! What a person presses or types to take each option, in some situation.

use rewarm_economics::{Action, Offer};

#[derive(Clone, Copy)]
pub struct Keys {
    pub carry_on: &'static str,
    pub compact: &'static str,
    pub handoff: &'static str,
    pub fresh: &'static str,
}

impl Keys {
    /// For when no prompt is held.
    pub const USUAL: Keys =
        Keys { carry_on: "just go on", compact: "/compact", handoff: "/handoff, then /new", fresh: "/new" };

    pub fn of(&self, offer: Offer) -> String {
        match offer.action {
            Action::Continue => self.carry_on.to_owned(),
            Action::Compact if offer.with_brief() => self.compact.replace("/compact", "/compact brief"),
            Action::Compact => self.compact.to_owned(),
            Action::Handoff => self.handoff.to_owned(),
            Action::Fresh => self.fresh.to_owned(),
        }
    }
}
