//! Rows, oldest first, into a session: one event for each response, with what only its neighbours can tell.

use foldhash::{HashMap, HashMapExt};
use jiff::{SignedDuration, Timestamp};

use super::{Row, row_id};
use crate::{Event, EventKind, Purpose, Session, Tier};

/// No request runs for longer, so input that is older did not start it.
const LONGEST_REQUEST: SignedDuration = SignedDuration::from_mins(10);

/// The time of the last `input`, if that can have started a request that `ended` then.
pub fn plausible_start(input: Option<Timestamp>, ended: Timestamp) -> Option<Timestamp> {
    input.filter(|input| *input <= ended && ended.duration_since(*input) < LONGEST_REQUEST)
}

pub fn assemble(mut session: Session, rows: Vec<Row>) -> Session {
    let mut linked = rows.iter().filter(|row| row.id.is_some()).peekable();
    let own_agent = linked.peek().and_then(|row| row.subagent.clone());
    let own_agent = own_agent.filter(|_| linked.all(|row| row.subagent.is_some()));
    let is_subagent_log = own_agent.is_some();
    if let Some(agent) = own_agent {
        session.parent = Some(std::mem::replace(&mut session.id, agent));
    }

    let events = Vec::with_capacity(rows.iter().map(|row| row.events.len()).sum());
    let mut assembly = Assembly { events, responses: HashMap::with_capacity(rows.len() / 2), ..Assembly::default() };
    for row in rows {
        let guest = row.subagent.filter(|_| !is_subagent_log);
        for mut event in row.events {
            match (&guest, &mut event.kind) {
                (Some(agent), EventKind::Request(request)) => request.purpose = Purpose::Subagent(agent.clone()),
                (Some(_), _) => continue,
                (None, _) => {}
            }
            assembly.add(event);
        }
    }
    session.events = assembly.events;
    session
}

#[derive(Default)]
struct Assembly {
    events: Vec<Event>,
    responses: HashMap<u64, usize>,
    clock: Timestamp,
    last_input: Option<Timestamp>,
    model: String,
    tier: Tier,
}

impl Assembly {
    fn add(&mut self, mut event: Event) {
        if event.at == Timestamp::UNIX_EPOCH {
            event.at = self.clock;
        }
        self.clock = event.at;
        match &mut event.kind {
            EventKind::Prompt(_) | EventKind::ToolResult(_) | EventKind::Injected(_) => {
                self.last_input = Some(event.at)
            }
            EventKind::Model(model) => self.model.clone_from(model),
            EventKind::Request(request) => {
                if request.model.is_empty() {
                    request.model.clone_from(&self.model);
                }
                let is_work = request.purpose == Purpose::Work;
                if is_work && request.tier == Tier::AsBefore {
                    request.tier = self.tier;
                } else if is_work {
                    self.tier = request.tier;
                }
                let next = self.events.len();
                let first = row_id(&request.id).map_or(next, |id| *self.responses.entry(id).or_insert(next));
                if let Some(Event { at, kind: EventKind::Request(earlier), .. }) = self.events.get_mut(first) {
                    // Each row of a response repeats its usage, with the output so far.
                    *at = event.at.max(*at);
                    // No request starts before the response ahead of it has ended.
                    self.last_input.take_if(|_| is_work);
                    if request.usage.output >= earlier.usage.output {
                        request.started = earlier.started;
                        std::mem::swap(earlier, request);
                    }
                    return;
                }
                if is_work {
                    self.model.clone_from(&request.model);
                    request.started = request.started.or(plausible_start(self.last_input.take(), event.at));
                }
            }
            _ => {}
        }
        self.events.push(event);
    }
}
