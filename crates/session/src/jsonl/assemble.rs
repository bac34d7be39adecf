//! Rows, oldest first, into events: one event for each response, with what only its neighbours can tell.

use foldhash::{HashMap, HashMapExt};
use jiff::{SignedDuration, Timestamp};

use super::{Author, Row, RowId, row_id};
use crate::{Detail, Event, EventKind, Purpose, Request, Tier};

/// No request runs for longer, so input that is older did not start it.
const LONGEST_REQUEST: SignedDuration = SignedDuration::from_mins(10);

/// The time of the last `input`, if that can have started a request that `ended` then.
pub fn plausible_start(input: Option<Timestamp>, ended: Timestamp) -> Option<Timestamp> {
    input.filter(|input| *input <= ended && ended.duration_since(*input) < LONGEST_REQUEST)
}

/// The rows have at most `size` events. In any log but a subagent's own, only the requests of subagents count.
pub fn assemble(rows: impl Iterator<Item = Row>, size: usize, is_subagent_log: bool, detail: Detail) -> Vec<Event> {
    let (events, responses) = (Vec::with_capacity(size), HashMap::with_capacity(size / 3));
    let mut assembly = Assembly { events, responses, ..Assembly::default() };
    rows.for_each(|row| assembly.add_row(row, is_subagent_log, detail));
    assembly.events
}

#[derive(Default)]
pub struct Assembly {
    pub events: Vec<Event>,
    /// By a response's id: its place in the events, and its latest row.
    responses: HashMap<RowId, (usize, Option<RowId>)>,
    /// The latest [`Row::response`] of this turn, and the place of its event.
    response: Option<(RowId, usize)>,
    row: Option<RowId>,
    parent: Option<RowId>,
    /// The place of a compaction that has had neither a model's summary nor a request after it.
    open_compaction: Option<usize>,
    clock: Timestamp,
    last_input: Option<Timestamp>,
    model: String,
    tier: Tier,
}

impl Assembly {
    pub fn add_row(&mut self, mut row: Row, is_subagent_log: bool, detail: Detail) {
        if row.author != Author::Harness {
            self.note_supplied(&mut row);
        }
        (self.row, self.parent) = (row.id, row.parent);
        let guest = row.subagent.filter(|_| !is_subagent_log);
        if let Some(id) = row.response.filter(|_| guest.is_none() && row.author == Author::Harness)
            && self.response.is_none_or(|(latest, _)| latest != id)
        {
            self.response = Some((id, self.events.len()));
            self.add(Event::new(row.at, EventKind::Responded));
        }
        for mut event in row.events {
            match (&guest, &mut event.kind) {
                (Some(agent), EventKind::Request(request)) => request.purpose = Purpose::Subagent(agent.to_string()),
                (Some(_), _) => continue,
                (None, _) => {}
            }
            match event.kind {
                // Such a read has only some results, so none of them dates a request.
                EventKind::ToolResult(_) if !detail.keeps_words() => self.events.push(event),
                _ => self.add(event),
            }
        }
    }

    /// Copies and a plugin's rows just after a compaction show that the plugin supplied it. Its text is the summary.
    fn note_supplied(&mut self, row: &mut Row) {
        let open = self.open_compaction.map(|at| &mut self.events[at].kind);
        let Some(EventKind::Compaction(compaction)) = open else { return };
        compaction.supplied = true;
        compaction.kept_from = match &row.author {
            Author::Copy { of, .. } => compaction.kept_from.take().or(Some(of.clone())),
            _ => None,
        };
        for Event { at, kind, row } in row.events.drain(..) {
            if let EventKind::Supplied(text) | EventKind::Reply(text) = kind {
                self.events.push(Event { at, kind: EventKind::Summary(text), row });
            }
        }
    }

    /// The place of the response that this row continues. A relay may repeat an id, so a row whose context has
    /// another size starts a new response, unless it follows at once or sums the passes of a server's loop.
    fn continued(&mut self, request: &Request) -> Option<usize> {
        let next = self.events.len();
        let (place, last_row) = self.responses.entry(row_id(&request.id)?).or_insert((next, None));
        if let Some(earlier) = self.events.get(*place).and_then(Event::request) {
            let has_grown = earlier.is_counted() && request.is_counted() && earlier.context != request.context;
            if has_grown && *last_row != self.parent && request.context == request.usage.prompt() {
                *place = next;
            }
        }
        *last_row = self.row;
        Some(*place)
    }

    fn add(&mut self, mut event: Event) {
        if event.at == Timestamp::UNIX_EPOCH {
            event.at = self.clock;
        }
        self.clock = event.at;
        match &mut event.kind {
            EventKind::Prompt(_) => (self.last_input, self.response) = (Some(event.at), None),
            EventKind::ToolResult(_) | EventKind::Injected(_) | EventKind::BranchSummary(_) => {
                self.last_input = Some(event.at)
            }
            EventKind::Responded => self.open_compaction = None,
            EventKind::Compaction(_) => self.open_compaction = Some(self.events.len()),
            EventKind::Summary(_) => self.open_compaction = None,
            EventKind::Model(model) => self.model.clone_from(model),
            EventKind::Request(request) => {
                if request.model.is_empty() {
                    request.model.clone_from(&self.model);
                    // A logged cost may be another model's, and stands by itself.
                    if request.logged_cost.is_none() {
                        request.provider = request.provider.take().or_else(|| self.provider());
                    }
                }
                let is_work = request.purpose == Purpose::Work;
                if is_work && request.tier == Tier::AsBefore {
                    request.tier = self.tier;
                } else if is_work {
                    self.tier = request.tier;
                }
                self.open_compaction.take_if(|_| is_work);
                // The detail of a read can rise between two rows of one response.
                if let Some((id, place)) = self.response.take_if(|_| is_work)
                    && row_id(&request.id) == Some(id)
                {
                    self.responses.insert(id, (place, self.row));
                    self.events[place] = event;
                    return;
                }
                let first = self.continued(request).and_then(|first| self.events.get_mut(first));
                if let Some(Event { at, kind: EventKind::Request(earlier), .. }) = first {
                    // Each row of a response repeats its usage, with the output so far.
                    *at = event.at.max(*at);
                    // No request starts before the response ahead of it has ended.
                    self.last_input.take_if(|_| is_work);
                    earlier.tools.append(&mut request.tools);
                    if request.usage.output >= earlier.usage.output {
                        request.tools = std::mem::take(&mut earlier.tools);
                        request.started = earlier.started;
                        request.miss_reason = request.miss_reason.take().or(earlier.miss_reason.take());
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

    /// Who serves the session's model at present.
    fn provider(&self) -> Option<Box<str>> {
        self.events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Provider(name) => Some(Some(name.clone())),
            _ => event.work().map(|request| request.provider.clone()),
        })?
    }
}
