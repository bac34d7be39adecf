//! Words that the person typed during a turn, which some versions of a harness log only as they enter the queue.

use rewarm_session::{Event, EventKind};

use super::{Ending, Occasion, Story};

/// How many events a queued text may wait before it turns up again.
const WAIT: usize = 1_500;

/// In bytes. Background work reports through the same queue, with no sender named, and at greater length than this.
const REMARK: usize = 200;

impl<'a> Story<'a> {
    pub(super) fn queued(&mut self, text: &'a str, later: &[Event]) {
        let text = text.trim();
        self.running.retain(|handle, _| !text.contains(handle));
        if self.has_background_work && text.len() > REMARK {
            return;
        }
        // Commands pass through the queue too, and so do the harness's own messages, in tags or as JSON.
        if text.is_empty() || text.starts_with(['/', '!', '<', '{', '[']) || self.latest.is_none() {
            return;
        }
        let later = || later.iter().take(WAIT).map(|event| &event.kind);
        let told_again = later().any(|what| match what {
            EventKind::Prompt(prompt) => prompt.text.body.contains(text),
            EventKind::Injected(other) | EventKind::Withdrawn(other) => other.body.contains(text),
            _ => false,
        });
        // Between turns it is a scheduled prompt, or what is left of a turn that was rewound.
        let next = later().find(|what| matches!(what, EventKind::Prompt(_) | EventKind::Call(_) | EventKind::Reply(_)));
        let in_turn = self.ending == Ending::MidTurn || matches!(next, Some(EventKind::Call(_) | EventKind::Reply(_)));
        if in_turn && !told_again {
            self.hear(text.into(), Occasion::Aside);
        }
    }
}
