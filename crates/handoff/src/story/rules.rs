//! Collects the standing instructions as the person speaks.

use std::borrow::Cow;

use super::{Occasion, Story};
use crate::{
    routine::formulaic,
    rules::{Force, rules_in},
};

/// Up to this many rules fit in a brief, however alike they are.
const FEW: usize = 40;

impl<'a> Story<'a> {
    pub(super) fn hear(&mut self, text: Cow<'a, str>, occasion: Occasion<'a>) {
        let rules = rules_in(&text);
        self.message(text, occasion);
        self.messages.last_mut().into_iter().for_each(|message| message.holds_rule = !rules.is_empty());
        for (rule, force) in rules {
            self.rules.entry(rule).or_insert(force);
        }
    }

    /// "Convert report 7, and don't rename it", said of every report, must not crowd out what was said once.
    pub(super) fn demote_refrains(&mut self) {
        if self.rules.len() <= FEW {
            return;
        }
        let formulaic = formulaic(self.rules.keys().map(String::as_str));
        self.refrains = (0..formulaic.len()).filter(|at| formulaic[*at]).collect();
        for at in &self.refrains {
            self.rules[*at] = Force::Passing;
        }
    }
}
