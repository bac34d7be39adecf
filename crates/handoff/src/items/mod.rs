//! What a brief may hold, in the order of need.

mod conversation;
mod files;
mod messages;
mod names;
mod state;

use rewarm_session::{Tool, ToolStatus};

use self::messages::Messages;
use crate::{
    calls,
    layout::{Kind, Section, Step},
    page::{Item, Page},
    redact::{MARK, is_asked_secret},
    text::Secrets,
    withheld,
};

/// What the items are made from.
pub struct Source<'a> {
    pub steps: Vec<Step<'a>>,
    pub messages: Messages<'a>,
    /// Paths are shown from this folder.
    root: &'a str,
    /// The size of the page, to which the longer forms are scaled.
    size: usize,
    secrets: Secrets,
}

impl<'a> Source<'a> {
    pub fn new(mut steps: Vec<Step<'a>>, root: &'a str, page: &Page) -> Source<'a> {
        /// A question's options stand below it.
        fn question<'a>(step: &'a Step) -> &'a str {
            step.text.split_once("\n1. ").filter(|_| step.kind == Kind::Question).map_or(&step.text, |it| it.0)
        }
        for at in (1..steps.len()).filter(|_| page.secrets == Secrets::Redact) {
            if steps[at].kind.is_persons() && is_asked_secret(question(&steps[at - 1]), &steps[at].text) {
                steps[at].text = MARK.into();
            }
        }
        Source { messages: Messages::of(&steps), steps, root, size: page.size, secrets: page.secrets }
    }

    /// The numbers of the steps of the conversation, and of the person's edits, whose kind is `wanted`.
    pub fn newest(&self, wanted: impl Fn(Kind) -> bool + Clone) -> impl Iterator<Item = usize> + Clone {
        let is_told = |step: &Step| step.section == Section::Conversation || step.kind == Kind::Added;
        (0..self.steps.len()).rev().filter(move |at| wanted(self.steps[*at].kind) && is_told(&self.steps[*at]))
    }

    /// The records in another section of a stored brief.
    pub fn section(&self, section: Section) -> impl Iterator<Item = Item<'_>> {
        let ranks = (0..self.steps.len()).filter(move |at| self.steps[*at].section == section);
        ranks.map(|at| self.item(at, self.size / 8))
    }

    /// A step with about `most` characters of its text, or of a call's output.
    pub fn item(&self, at: usize, most: usize) -> Item<'_> {
        let from = &self.steps[at];
        let mut step = Step { lead: (*from.lead).into(), text: (*from.text).into(), ..*from };
        if let Some(call) = step.call {
            let done = calls::describe(call, self.root, (most / 3).max(100), self.secrets);
            step.lead = match step.result.map(|result| &result.status) {
                None => format!("{done}, with no result logged").into(),
                Some(ToolStatus::Failed) => format!("{done}, which gave an error").into(),
                Some(ToolStatus::Refused { .. }) => format!("Turned down by the person, so not done: {done}").into(),
                Some(_) => done.into(),
            };
            step.text = match (&call.tool, step.result) {
                _ if most == 0 => "".into(),
                (tool, result) if withheld::is_withheld(call) => {
                    // Otherwise it would read as a command that printed nothing.
                    if matches!(tool, Tool::Shell { .. }) && result.is_some_and(|it| it.output.bytes > 0) {
                        step.lead += " (output left out)";
                    }
                    "".into()
                }
                // The text of a file has a section of its own, which an edit that may not have been made does not reach.
                (Tool::Edit { .. }, None) => call.changes().into_iter().map(|change| change.new + "\n").collect(),
                (Tool::Edit { .. } | Tool::Delegate { .. }, result) if calls::went_through(result) => "".into(),
                (_, result) => withheld::output(call, result),
            };
        }
        // A cut has marks of its own, so one that saves little is not made.
        let most = if step.text.len() <= most.saturating_add(most.min(150)) { step.text.len() } else { most };
        Item { step, rank: at, most }
    }

    /// A message of the person's, after the question or the call that it is about.
    pub fn with_occasion(&self, at: usize, most: usize) -> impl Iterator<Item = Item<'_>> {
        let has_occasion = at > 0 && matches!(self.steps[at].kind, Kind::Answer | Kind::Refusal);
        let occasion = has_occasion.then(|| at - 1).filter(|at| !matches!(self.steps[*at].kind, Kind::Gap(..)));
        occasion.map(|at| self.item(at, 300)).into_iter().chain([self.item(at, most)])
    }
}
