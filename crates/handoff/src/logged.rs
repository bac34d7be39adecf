//! Every text of some sessions, as it was logged, with where it came from.

use std::borrow::Cow;

use foldhash::HashMap;
use jiff::Timestamp;
use rewarm_session::{Call, Event, EventKind, Session, Tool, ToolStatus};

use crate::stored;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Person,
    Agent,
    Summary,
    Harness,
    Subagent,
    Command,
    Edit,
    Output,
}

pub struct LoggedText<'a> {
    pub origin: Origin,
    pub body: Cow<'a, str>,
    /// What was said just before it, or the question or command that it answers.
    pub occasion: &'a str,
    /// The call that it belongs to.
    pub call: Option<&'a Call>,
    pub session: &'a Session,
    pub at: Timestamp,
}

pub fn all_texts<'a>(sessions: impl Iterator<Item = &'a Session>) -> impl Iterator<Item = LoggedText<'a>> {
    let (mut calls, mut said) = (HashMap::default(), "");
    let events = sessions.flat_map(|session| session.events.iter().map(move |event| (session, event)));
    events.flat_map(move |(session, event)| {
        let call = match &event.kind {
            EventKind::Call(call) => Some(*calls.entry(&call.id).insert_entry(&**call).get()),
            EventKind::ToolResult(result) => calls.get(&result.call).copied(),
            _ => None,
        };
        let text = |origin, body, occasion| LoggedText { origin, body, occasion, call, session, at: event.at };
        let one = only_text(event).map(|(origin, body)| {
            let occasion = match (origin, call.map(|call| &call.tool)) {
                (Origin::Person | Origin::Agent, _) => std::mem::replace(&mut said, body),
                (Origin::Output, Some(Tool::Shell { command, .. })) => command,
                _ => "",
            };
            text(origin, body.into(), occasion)
        });
        let several = match &event.kind {
            EventKind::Call(call) => match &call.tool {
                Tool::Ask { questions } => {
                    said = questions.last().map_or(said, String::as_str);
                    questions.iter().map(|it| text(Origin::Agent, it.into(), "")).collect()
                }
                _ => call.changes().into_iter().map(|it| text(Origin::Edit, it.new.into(), "")).collect(),
            },
            EventKind::ToolResult(result) if let ToolStatus::Answered(answers) = &result.status => {
                answers.iter().map(|(question, answer)| text(Origin::Person, answer.into(), question)).collect()
            }
            _ => Vec::new(),
        };
        one.into_iter().chain(several)
    })
}

/// `None` for an event with no text, or with several.
fn only_text(event: &Event) -> Option<(Origin, &str)> {
    Some(match &event.kind {
        EventKind::Prompt(prompt) => (Origin::Person, &prompt.text.body),
        EventKind::Reply(text) | EventKind::Thought(text) => (Origin::Agent, &text.body),
        EventKind::Summary(text) if stored::locate(&text.body).is_none() => (Origin::Summary, &text.body),
        EventKind::Injected(text) if stored::locate(&text.body).is_none() => (Origin::Harness, &text.body),
        EventKind::BranchSummary(text) => (Origin::Summary, &text.body),
        EventKind::Report { text, .. } => (Origin::Subagent, &text.body),
        EventKind::Call(call) => match &call.tool {
            Tool::Shell { command, .. } => (Origin::Command, command),
            Tool::Plan { text } | Tool::TaskAdded { subject: text } => (Origin::Agent, text),
            _ => return None,
        },
        EventKind::ToolResult(result) => match &result.status {
            ToolStatus::Refused { reason } => (Origin::Person, reason),
            ToolStatus::Answered(_) => return None,
            _ => (Origin::Output, &result.output.body),
        },
        _ => return None,
    })
}
