//! What a brief may hold, in the order of need.

pub mod conversation;
pub mod files;
pub mod messages;
pub mod names;
pub mod state;

use rewarm_session::{Tool, ToolStatus};

use self::messages::Messages;
use crate::{
    calls,
    layout::Section,
    page::{Item, Page},
    text::Secrets,
    timeline::Timeline,
};

/// What the items are made from.
pub struct Source<'a> {
    pub timeline: &'a Timeline<'a>,
    pub messages: Messages,
    /// Paths are shown from this folder.
    pub root: &'a str,
    /// The size of the page, to which the longer forms are scaled.
    pub size: usize,
    pub secrets: Secrets,
}

impl<'a> Source<'a> {
    pub fn new(timeline: &'a Timeline<'a>, root: &'a str, page: &Page) -> Source<'a> {
        Source { timeline, messages: Messages::of(timeline), root, size: page.size(), secrets: page.secrets }
    }

    /// A step with at most `most` characters of its text, or of a call's output.
    pub fn step(&self, at: usize, most: usize) -> Item<'a> {
        let step = &self.timeline.steps[at];
        let lead = if step.kind.margin().is_some() { step.kind.label() } else { &step.lead };
        let mut item = Item {
            place: (Section::Conversation, at),
            kind: step.kind,
            lead: lead.into(),
            body: step.text.as_ref().into(),
            most,
        };
        let Some(call) = step.call else { return item };
        let status = step.result.map(|result| &result.status);
        let ending = match status {
            None => ", with no result logged",
            Some(ToolStatus::Failed) => ", which gave an error",
            Some(ToolStatus::Refused { .. }) => ", which the person turned down",
            Some(_) => "",
        };
        item.lead = (calls::describe(call, self.root, (most / 3).max(100), self.secrets) + ending).into();
        item.body = match (&call.tool, step.result) {
            _ if most == 0 || calls::is_withheld(call) => "".into(),
            // The text of a file has a section of its own, which an edit that may not have been made does not reach.
            (Tool::Edit { .. }, None) => call.changes().into_iter().map(|change| change.new + "\n").collect(),
            (Tool::Edit { .. }, _) if calls::went_through(step.result) => "".into(),
            (_, Some(result)) => calls::output(call, result),
            (_, None) => "".into(),
        };
        item
    }
}
