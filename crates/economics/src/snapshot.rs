//! All that a policy needs to know about a session, folded from its latest events.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::{
    Compactor, Event, EventKind, Harness, Purpose, Session, TailExtent, Text, Tier, Tokens, estimate,
};

use crate::{ColdCause, HostSettings, Lifetime, Phase, Provider, Serving, elapsed, same_model};

/// The median start-up prompt of public sessions.
pub const USUAL_STARTUP: Tokens = Tokens(33_000);
/// A first request that is larger holds a paste or old history.
pub const LARGEST_STARTUP: Tokens = Tokens(70_000);

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub harness: Harness,
    pub compactor: Compactor,
    /// The model that the next request goes to.
    pub model: String,
    pub serving: Serving,
    pub provider: Provider,
    pub settings: HostSettings,
    pub lifetime: Lifetime,
    /// The last request that has counts.
    pub last: Option<LastRequest>,
    /// The part of the context that the provider or the harness counted.
    pub counted: Tokens,
    /// An estimate of the text added since.
    pub added: Tokens,
    /// What a new session sends before any work is done.
    pub startup: Tokens,
    pub cache_used: Option<CacheUse>,
    /// What has made the cache useless, however recently it was used.
    pub voided: Option<ColdCause>,
    pub phase: Phase,
    pub pace: Pace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LastRequest {
    pub context: Tokens,
    pub output: Tokens,
    pub ended: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CacheUse {
    pub started: Timestamp,
    pub ended: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pace {
    /// From the end of a reply to the next prompt.
    pub pauses: Vec<Duration>,
    /// The last five prompts came a median of under a minute apart.
    pub rapid: bool,
}

impl Snapshot {
    /// The state after `events`, which may be a whole session or its end. `first_context` is the size of the
    /// session's first request.
    pub fn fold(harness: Harness, first_context: Option<Tokens>, events: &[Event]) -> Snapshot {
        Snapshot::fold_with(harness, *harness.compactor(), first_context, events)
    }

    /// The state at the end of `session`, which compacts as its log shows and not by its harness's default.
    pub fn of(session: &Session, first_context: Option<Tokens>) -> Snapshot {
        Snapshot::fold_with(session.harness, session.compactor, first_context, &session.events)
    }

    /// [`Snapshot::fold`] for a part of a session whose compactor is known.
    pub fn fold_with(
        harness: Harness,
        compactor: Compactor,
        first_context: Option<Tokens>,
        events: &[Event],
    ) -> Snapshot {
        let events = TailExtent::RECENT.cut(events);
        let startup = first_context.map_or(USUAL_STARTUP, |first| first.min(LARGEST_STARTUP));
        let mut snapshot = Snapshot { compactor, ..Snapshot::empty(harness, startup) };
        let (mut tier, mut cached_for) = (Tier::Unstated, "");
        for event in events {
            match &event.kind {
                EventKind::Request(request) if request.purpose == Purpose::Work => {
                    cached_for = &request.model;
                    snapshot.model.clone_from(&request.model);
                    snapshot.serving = Serving { service: request.service, regional: request.regional };
                    (snapshot.cache_used, snapshot.voided) = (None, None);
                    if request.is_counted() {
                        tier = if request.tier == Tier::AsBefore { tier } else { request.tier };
                        snapshot.counted = request.context + request.reply;
                        snapshot.last =
                            Some(LastRequest { context: request.context, output: request.reply, ended: event.at });
                        snapshot.cache_used =
                            Some(CacheUse { started: request.started.unwrap_or(event.at), ended: event.at });
                    }
                }
                EventKind::Request(request) if request.purpose == Purpose::Warming => snapshot.renew(event.at),
                EventKind::CacheRenewed => snapshot.renew(event.at),
                EventKind::Compaction(compaction) => {
                    snapshot.counted = snapshot.startup + compaction.kept.unwrap_or(compactor.tail);
                    snapshot.voided = Some(ColdCause::Compacted);
                }
                EventKind::Model(model) => {
                    let kept = same_model(cached_for, model);
                    snapshot.model = if kept { cached_for } else { model }.to_owned();
                    if snapshot.voided != Some(ColdCause::Compacted) {
                        snapshot.voided = (!kept && !cached_for.is_empty()).then_some(ColdCause::ModelSwitch);
                    }
                }
                _ => {}
            }
        }
        if snapshot.counted == Tokens::ZERO {
            snapshot.counted = snapshot.startup;
        }
        snapshot.cache_used = snapshot.cache_used.filter(|used| used.ended != Timestamp::UNIX_EPOCH);
        snapshot.added = estimate(uncounted(events).map(|text| text.bytes).sum(), &snapshot.model);
        let last = events.iter().rev().find_map(Event::work).filter(|last| last.model == snapshot.model);
        snapshot.provider = last.map(|last| Provider::of(last, events)).unwrap_or_default();
        snapshot.lifetime = Lifetime::at(&snapshot.provider, &snapshot.model, tier);
        snapshot.phase = Phase::of(events);
        snapshot.pace = Pace::of(events);
        snapshot
    }

    /// A session of which only these things are known.
    pub fn described(harness: Harness, model: &str, context: Tokens, lifetime: Lifetime, used: Timestamp) -> Snapshot {
        Snapshot {
            model: model.to_owned(),
            lifetime,
            counted: context,
            cache_used: Some(CacheUse { started: used, ended: used }),
            ..Snapshot::empty(harness, USUAL_STARTUP.min(context))
        }
    }

    fn empty(harness: Harness, startup: Tokens) -> Snapshot {
        Snapshot {
            harness,
            compactor: *harness.compactor(),
            model: String::new(),
            serving: Serving::default(),
            provider: Provider::default(),
            settings: HostSettings::default(),
            lifetime: Lifetime::Fades,
            last: None,
            counted: Tokens::ZERO,
            added: Tokens::ZERO,
            startup,
            cache_used: None,
            voided: None,
            phase: Phase::Working,
            pace: Pace::default(),
        }
    }

    /// What the next request would send.
    pub fn context(&self) -> Tokens {
        self.counted + self.added
    }

    /// Whether the provider counted the context, apart from a little text since.
    pub fn is_measured(&self) -> bool {
        self.cache_used.is_some() && self.voided != Some(ColdCause::Compacted) && self.added.times(20.0) <= self.counted
    }

    fn renew(&mut self, at: Timestamp) {
        self.cache_used =
            self.cache_used.map(|used| CacheUse { started: at.max(used.started), ended: at.max(used.ended) });
    }
}

/// The text in the context that no count covers, newest first.
pub fn uncounted(events: &[Event]) -> impl Iterator<Item = &Text> {
    let is_count = |event: &Event| {
        event.work().is_some_and(|request| request.is_counted()) || matches!(event.kind, EventKind::Compaction(_))
    };
    let count = events.iter().rposition(is_count);
    let since = &events[count.map_or(0, |at| at + 1)..];
    let has_summary =
        count.is_some_and(|at| matches!(&events[at].kind, EventKind::Compaction(it) if it.kept.is_some()));
    // A counted response's own words are in its output.
    let unpriced_replies = since.iter().position(|event| event.work().is_some()).unwrap_or(since.len());
    since.iter().enumerate().rev().filter_map(move |(at, event)| match &event.kind {
        EventKind::Prompt(prompt) => Some(&prompt.text),
        EventKind::ToolResult(outcome) => Some(&outcome.output),
        EventKind::Injected(text) | EventKind::Supplied(text) => Some(text),
        EventKind::Summary(text) if !has_summary => Some(text),
        EventKind::Reply(text) if at > unpriced_replies => Some(text),
        _ => None,
    })
}

impl Pace {
    fn of(events: &[Event]) -> Pace {
        let (mut pauses, mut prompts, mut replied) = (Vec::new(), Vec::new(), None);
        for event in events {
            if event.work().is_some() {
                replied = Some(event.at);
            } else if matches!(&event.kind, EventKind::Prompt(prompt) if !prompt.mid_turn) {
                pauses.extend(replied.take().map(|replied| elapsed(replied, event.at)));
                prompts.push(event.at);
            }
        }
        let mut apart: Vec<Duration> = prompts.windows(2).map(|pair| elapsed(pair[0], pair[1])).collect();
        apart.sort_unstable();
        Pace { pauses, rapid: apart.len() >= 4 && apart[apart.len() / 2] < Duration::from_mins(1) }
    }
}
