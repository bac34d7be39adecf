//! What the person typed or background work reported during a turn, which older versions log only in the queue.

use super::user::injected;
use crate::{Event, EventKind, Prompt};

/// How many events a queued text may wait before it turns up again.
const LONGEST_WAIT: usize = 1_500;

/// In bytes. Background work reports through the same queue, with no sender named, and at greater length than this.
const LONGEST_REMARK: usize = 200;

/// Turns each queued text that appears nowhere else into a prompt or a notice.
pub fn recover_texts(events: &mut [Event]) {
    let (mut has_begun, mut in_turn, mut has_background_work) = (false, false, false);
    for at in 0..events.len() {
        match &events[at].kind {
            EventKind::Prompt(_) => (has_begun, in_turn) = (true, true),
            EventKind::Call(_) => in_turn = true,
            EventKind::Reply(_) | EventKind::Interrupted => in_turn = false,
            EventKind::ToolResult(result) if let Some(handle) = &result.handle => {
                // Tasks are numbered, and only jobs have longer handles.
                has_background_work |= handle.parse::<u32>().is_err();
            }
            // The end of background work in mid-turn may be logged only here.
            EventKind::Queued(text) if text.body.starts_with("<task-notification>") => {
                let notice = injected(text.clone());
                if !events[at + 1..].iter().take(LONGEST_WAIT).any(|later| is_same_report(&later.kind, &notice)) {
                    events[at].kind = notice;
                }
            }
            EventKind::Queued(text) if has_background_work && text.body.len() > LONGEST_REMARK => {}
            EventKind::Queued(text) if has_begun && is_lost_prompt(text.body.trim(), in_turn, &events[at + 1..]) => {
                events[at].kind = EventKind::Prompt(Prompt { mid_turn: true, ..Prompt::typed(text.clone()) });
            }
            _ => {}
        }
    }
}

fn is_same_report(one: &EventKind, other: &EventKind) -> bool {
    matches!((one, other), (EventKind::Report { agent: a, .. }, EventKind::Report { agent: b, .. }) if a == b)
}

fn is_lost_prompt(text: &str, in_turn: bool, later: &[Event]) -> bool {
    // Commands pass through the queue too, and so do the harness's own messages, in tags or as JSON.
    if text.is_empty() || text.starts_with(['/', '!', '<', '{', '[']) {
        return false;
    }
    let later = || later.iter().take(LONGEST_WAIT).map(|event| &event.kind);
    // Between turns it is a scheduled prompt.
    let next = later().find(|kind| matches!(kind, EventKind::Prompt(_) | EventKind::Call(_) | EventKind::Reply(_)));
    let appears = |kind: &EventKind| match kind {
        // The prompt has lost any wrapper that the queued text had.
        EventKind::Prompt(Prompt { text: said, .. }) => {
            said.body.contains(text) || text.ends_with('>') && text.starts_with(&said.body)
        }
        EventKind::Injected(other) | EventKind::Withdrawn(other) => other.body.contains(text),
        _ => false,
    };
    (in_turn || matches!(next, Some(EventKind::Call(_) | EventKind::Reply(_)))) && !later().any(appears)
}
