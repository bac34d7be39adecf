//! How far back from a session's end a read goes. The same rule cuts a whole session, so both see the same events.

use crate::{Event, Tier, What};

/// Whatever else is asked for, a read stops after this many requests.
const MOST_REQUESTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    requests: usize,
    prompts: usize,
    /// Goes on past requests without counts, whose size can only be had from their text.
    sized: bool,
}

impl Reach {
    /// The last response's usage, model, tier and end: enough to tell whether the cache is cold.
    pub const LAST_USAGE: Reach = Reach { requests: 1, prompts: usize::MAX, sized: false };
    /// The whole of the last request, and so when it started and what was added since.
    pub const LAST_REQUEST: Reach = Reach { requests: 2, prompts: usize::MAX, sized: false };
    /// The last six prompts, which show the phase of the work and the person's pace.
    pub const RECENT: Reach = Reach { requests: MOST_REQUESTS, prompts: 6, sized: true };

    /// The reach for a reader that meets a response's last row first. Where the calls of the oldest response count,
    /// only the response before it shows that all of its rows have been seen.
    pub(crate) fn by_rows(self) -> Reach {
        Reach { requests: self.requests + usize::from(self.sized), ..self }
    }

    /// The end of `events` that this reach covers.
    pub fn cut(self, events: &[Event]) -> &[Event] {
        let mut gauge = Gauge::new(self);
        &events[events.iter().rposition(|event| gauge.is_met_by(event)).unwrap_or(0)..]
    }
}

/// Is shown events newest first, and says when they are enough.
#[derive(Clone)]
pub(crate) struct Gauge {
    reach: Reach,
    requests: usize,
    prompts: usize,
    newer_request: String,
    model_known: bool,
    tier_known: bool,
    size_known: bool,
}

impl Gauge {
    pub fn new(reach: Reach) -> Gauge {
        Gauge {
            reach,
            requests: 0,
            prompts: 0,
            newer_request: String::new(),
            model_known: false,
            tier_known: false,
            size_known: !reach.sized,
        }
    }

    pub fn is_met_by(&mut self, event: &Event) -> bool {
        if let Some(request) = event.work() {
            // A response may be logged as several rows.
            if self.requests == 0 || request.id != self.newer_request {
                self.requests += 1;
                self.newer_request.clone_from(&request.id);
            }
            self.model_known |= !request.model.is_empty();
            self.tier_known |= request.tier != Tier::AsBefore;
            self.size_known |= request.is_counted();
        }
        match &event.what {
            What::Prompt(prompt) if !prompt.mid_turn => self.count_prompt(),
            What::Model(_) => self.model_known |= self.requests > 0,
            What::Compaction(_) => self.size_known = true,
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
        let far_enough = self.requests >= self.reach.requests || self.prompts >= self.reach.prompts;
        let described = self.model_known && (self.tier_known || self.requests >= MOST_REQUESTS);
        far_enough && described && self.size_known
    }
}
