//! How far back from a session's end a read goes. The same rule cuts a whole session, so both see the same events.

use crate::{Event, EventKind, Tier, Tokens};

/// Whatever else is asked for, a read stops after this many requests.
const MOST_REQUESTS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TailExtent {
    requests: usize,
    prompts: usize,
    /// Goes on past requests without counts, whose size can only be had from their text.
    sized: bool,
    /// Goes on until a request shows the cache's tier.
    tiered: bool,
}

impl TailExtent {
    /// The last response's usage, model, tier and end: enough to tell whether the cache is cold.
    pub const LAST_USAGE: TailExtent = TailExtent { requests: 1, prompts: usize::MAX, sized: false, tiered: true };
    /// The whole of the last request, and so when it started and what was added since.
    pub const LAST_REQUEST: TailExtent = TailExtent { requests: 2, prompts: usize::MAX, sized: false, tiered: true };
    /// The last six prompts, which show the phase of the work and the person's pace.
    pub const RECENT: TailExtent = TailExtent { requests: MOST_REQUESTS, prompts: 6, sized: true, tiered: true };
    /// All rows of the last two responses, which a compaction may keep.
    pub const LAST_RESPONSES: TailExtent = TailExtent { requests: 3, prompts: usize::MAX, sized: false, tiered: false };

    /// The extent for a log with several rows to a response. Only the response before the oldest one shows that all
    /// rows of that one, and so all of its calls, have been read.
    pub(crate) fn by_rows(self) -> TailExtent {
        TailExtent { requests: self.requests + usize::from(self.sized), ..self }
    }

    /// The end of `events` that this extent covers.
    pub fn cut(self, events: &[Event]) -> &[Event] {
        let mut meter = TailMeter::new(self);
        &events[events.iter().rposition(|event| meter.is_met_by(event)).unwrap_or(0)..]
    }
}

/// Counts events, newest first, and says when they cover an extent.
#[derive(Default)]
pub(crate) struct TailMeter {
    extent: TailExtent,
    requests: usize,
    prompts: usize,
    newer_request: (String, Tokens),
    model_known: bool,
    tier_known: bool,
    size_known: bool,
}

impl TailMeter {
    pub fn new(extent: TailExtent) -> TailMeter {
        TailMeter { extent, size_known: !extent.sized, tier_known: !extent.tiered, ..TailMeter::default() }
    }

    pub fn is_met_by(&mut self, event: &Event) -> bool {
        if let Some(request) = event.work() {
            // A response may be logged as several rows, and a relay may give all responses one id.
            if self.requests == 0 || request.id != self.newer_request.0 || request.context != self.newer_request.1 {
                self.requests += 1;
                self.newer_request.0.clone_from(&request.id);
                self.newer_request.1 = request.context;
            }
            self.model_known |= !request.model.is_empty();
            self.tier_known |= request.tier != Tier::AsBefore;
            self.size_known |= request.is_counted();
        }
        match &event.kind {
            EventKind::Prompt(prompt) if !prompt.mid_turn => self.prompts += 1,
            EventKind::Model(_) => self.model_known |= self.requests > 0,
            EventKind::Compaction(_) => self.size_known = true,
            _ => {}
        }
        self.is_met()
    }

    /// For a reader that counts before it has made events: one more request, of which all is known.
    pub fn count_request(&mut self) {
        self.requests += 1;
        (self.model_known, self.tier_known, self.size_known) = (true, true, true);
    }

    pub fn count_prompt(&mut self) {
        self.prompts += 1;
    }

    pub fn is_met(&self) -> bool {
        let far_enough = self.requests >= self.extent.requests || self.prompts >= self.extent.prompts;
        let described = self.model_known && (self.tier_known || self.requests >= MOST_REQUESTS);
        far_enough && described && self.size_known
    }
}
