//! Collects the standing instructions as the person speaks.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;
use rewarm_session::{EventKind, Session};

use super::{Occasion, Story};
use crate::{
    routine::formulaic,
    rules::{Force, rules_in},
};

/// Up to this many rules fit in a brief, however alike they are.
const FEW: usize = 40;

/// Fewer prompts are searched sooner than threads are started.
const WORTH_THREADS: usize = 100;

pub(super) type Found<'a> = HashMap<&'a str, Vec<(String, Force)>>;

/// The rules in each prompt of a long session, which are the largest part of the work on it.
pub(super) fn find_ahead(session: &Session) -> Found<'_> {
    let prompts = session.events.iter().filter_map(|event| match &event.kind {
        EventKind::Prompt(prompt) => Some(prompt.text.body.as_str()),
        _ => None,
    });
    let prompts: Vec<&str> = prompts.collect();
    if prompts.len() < WORTH_THREADS {
        return Found::default();
    }
    prompts.into_par_iter().map(|text| (text, rules_in(text))).collect()
}

impl<'a> Story<'a> {
    pub(super) fn hear(&mut self, text: Cow<'a, str>, occasion: Occasion<'a>) {
        let rules = self.found_ahead.get(&*text).cloned().unwrap_or_else(|| rules_in(&text));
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
