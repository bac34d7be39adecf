//! All that a policy needs to know about a session, folded from its latest events.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::{
    Compactor, Event, EventKind, Harness, Purpose, Request, Session, TailExtent, Text, Tier, Tokens, estimate,
};

use crate::{
    BriefFacts, Cache, CacheState, ColdCause, HostFacts, HostSettings, Lifetime, Phase, Provider, Serving,
    StatusFigures, canonical, elapsed, same_model,
};

/// The median start-up prompt of public sessions.
pub const USUAL_STARTUP: Tokens = Tokens(33_000);
/// A first request that is larger holds a paste or old history.
pub const LARGEST_STARTUP: Tokens = Tokens(70_000);
/// After a longer break, a person no longer has the last turn in mind.
pub(crate) const SAME_SITTING: Duration = Duration::from_hours(3);

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub harness: Harness,
    pub compactor: Compactor,
    /// The model that the next request goes to.
    pub model: String,
    pub serving: Serving,
    pub provider: Provider,
    pub settings: HostSettings,
    pub brief: BriefFacts,
    pub lifetime: Lifetime,
    /// The last request that has counts.
    pub last: Option<LastRequest>,
    /// The part of the context that the provider or the harness counted.
    pub counted: Tokens,
    /// An estimate of the text added since.
    pub added: Tokens,
    /// What a new session sends before any work is done.
    pub startup: Tokens,
    /// The first request's size after the latest compaction, if that was recent.
    pub rebuilt: Option<Tokens>,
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
    pub was_rapid: bool,
    /// The person says that the next ones will.
    pub will_be_rapid: bool,
}

impl Snapshot {
    /// The state at the end of `session`, by its log alone.
    pub fn of(session: &Session, first_context: Option<Tokens>) -> Snapshot {
        Snapshot::fold(session, &session.events, first_context, &HostFacts::default())
    }

    /// The state after `events`, which are those of `session` up to some point, given what the harness says then.
    /// `first_context` is the size of the session's first request.
    pub fn fold(session: &Session, events: &[Event], first_context: Option<Tokens>, facts: &HostFacts) -> Snapshot {
        let (events, compactor) = (TailExtent::RECENT.cut(events), session.compactor);
        let startup = startup(first_context);
        let mut snapshot = Snapshot {
            harness: session.harness,
            compactor,
            model: String::new(),
            serving: Serving::default(),
            provider: Provider::default(),
            settings: HostSettings { window: facts.window.or(facts.settings.window), ..facts.settings },
            brief: facts.brief,
            lifetime: Lifetime::Fades,
            last: None,
            counted: startup,
            added: Tokens::ZERO,
            startup,
            rebuilt: None,
            cache_used: None,
            voided: None,
            phase: Phase::of(events),
            pace: Pace::of(events, facts.rapid),
        };
        let (mut tier, mut cached_for) = (Tier::Unstated, "");
        let (mut cached_at, mut chosen_provider) = (None, None);
        for event in events {
            match &event.kind {
                EventKind::Request(request) if request.purpose == Purpose::Work => {
                    if snapshot.voided == Some(ColdCause::Compacted) {
                        snapshot.rebuilt = Some(request.context.max(snapshot.startup));
                    }
                    (cached_for, cached_at, chosen_provider) = (&request.model, request.provider.as_deref(), None);
                    snapshot.model.clone_from(&request.model);
                    snapshot.serving = Serving::of(request);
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
                    // The harness keeps no tail of its own beside a summary that a plugin supplied.
                    let tail = if compaction.supplied { Tokens::ZERO } else { compactor.tail };
                    snapshot.counted = snapshot.startup + compaction.kept.unwrap_or(tail);
                    snapshot.voided = Some(ColdCause::Compacted);
                }
                EventKind::Model(model) => snapshot.switch(cached_for, model),
                EventKind::Provider(name) => chosen_provider = Some(&**name),
                EventKind::Service(service) => snapshot.serving.service = *service,
                _ => {}
            }
        }
        if let Some(model) = &facts.next_model {
            chosen_provider.take_if(|_| !same_model(&snapshot.model, model));
            snapshot.switch(cached_for, model);
        }
        // Each provider has a cache of its own, even for one model.
        if cached_at.zip(chosen_provider).is_some_and(|(from, to)| from != to) {
            snapshot.voided.get_or_insert(ColdCause::ModelSwitch);
        }
        snapshot.cache_used = snapshot.cache_used.filter(|used| used.ended != Timestamp::UNIX_EPOCH);
        snapshot.added = estimate(uncounted(events).map(|text| text.bytes).sum(), &snapshot.model);
        let is_like_the_next = |request: &&Request| {
            chosen_provider.is_none_or(|name| request.provider.as_deref() == Some(name))
                && same_model(&request.model, &snapshot.model)
        };
        let alike = events.iter().rev().filter_map(Event::work).find(is_like_the_next);
        snapshot.provider = alike.map_or_else(|| Provider::named(chosen_provider), |alike| Provider::of(alike, events));
        snapshot.lifetime = Lifetime::at(&snapshot.provider, &snapshot.model, tier);
        if let Some(at) = facts.replied_at {
            snapshot.renew(at);
            snapshot.voided.take_if(|cause| *cause != ColdCause::Compacted);
        }
        facts.status.iter().for_each(|status| snapshot.catch_up(status));
        snapshot
    }

    /// A session of which only these things are known.
    pub fn described(
        harness: Harness,
        model: &str,
        context: Tokens,
        lifetime: Lifetime,
        used: Timestamp,
        facts: &HostFacts,
    ) -> Snapshot {
        let empty = Snapshot::fold(&Session::new(harness, ""), &[], Some(USUAL_STARTUP.min(context)), facts);
        let cache_used = Some(CacheUse { started: used, ended: used });
        Snapshot { model: model.to_owned(), lifetime, counted: context, cache_used, ..empty }
    }

    /// What the next request would send.
    pub fn context(&self) -> Tokens {
        self.counted + self.added
    }

    /// Whether the provider counted the context, apart from a little text since.
    pub fn is_measured(&self) -> bool {
        self.cache_used.is_some() && self.voided != Some(ColdCause::Compacted) && self.added.times(20.0) <= self.counted
    }

    /// The next request goes to `model`, and the cache was written by `cached_for`.
    fn switch(&mut self, cached_for: &str, model: &str) {
        let kept = same_model(cached_for, model);
        self.model = if kept { cached_for } else { model }.to_owned();
        if self.voided != Some(ColdCause::Compacted) {
            self.voided = (!kept && !cached_for.is_empty()).then_some(ColdCause::ModelSwitch);
        }
    }

    fn catch_up(&mut self, status: &StatusFigures) {
        let unlogged = status.last.filter(|(sent, _)| Some(*sent) != self.last.map(|last| last.context));
        if let Some((sent, output)) = unlogged.filter(|_| status.warm.is_some() || self.voided.is_none()) {
            (self.counted, self.added, self.voided) = (sent + output, Tokens::ZERO, None);
        }
        if let Some((ttl, used)) = status.timing {
            self.lifetime = Lifetime::Expires(ttl);
            self.cache_used = Some(CacheUse { started: used, ended: used });
            if status.last.is_none() && self.voided.is_none() {
                // A compaction whose rows are not on disk yet.
                self.counted = self.counted.min(self.startup + self.compactor.summary + self.compactor.tail);
                self.voided = Some(ColdCause::Compacted);
            }
        }
        self.voided = self.voided.or((status.warm == Some(false)).then_some(ColdCause::Expired));
        // Behind a gateway the harness's name for a model may differ from the log's all along.
        let is_claude = |model: &str| canonical(model).starts_with("claude-");
        match status.model.as_deref().filter(|model| !same_model(&self.model, model)) {
            Some(model) if self.model.is_empty() || (unlogged.is_some() && is_claude(model)) => {
                self.model = model.to_owned()
            }
            Some(model) if is_claude(model) && is_claude(&self.model) => self.switch(&self.model.clone(), model),
            _ => {}
        }
    }

    fn renew(&mut self, at: Timestamp) {
        self.cache_used =
            self.cache_used.map(|used| CacheUse { started: at.max(used.started), ended: at.max(used.ended) });
    }
}

impl Cache {
    pub fn of(snapshot: &Snapshot, now: Timestamp) -> Cache {
        let lifetime = snapshot.lifetime;
        let used = snapshot.cache_used;
        // The provider's clock runs from the request's start, but only a sure miss is reason to hold a prompt.
        let idle = used.map(|used| elapsed(used.ended, now)).unwrap_or_default();
        let expires_at = lifetime.ttl().and_then(|ttl| used?.started.checked_add(ttl).ok());
        let chance = lifetime.miss_chance(idle);
        let (state, cause, miss_chance) = match (snapshot.voided, lifetime) {
            _ if used.is_none() => (CacheState::Unknown, Some(ColdCause::NoCounts), 0.0),
            (Some(cause), _) => (CacheState::Cold, Some(cause), 1.0),
            (None, Lifetime::Off) => (CacheState::Cold, Some(ColdCause::CachingOff), 1.0),
            _ if lifetime.ttl().is_some_and(|ttl| idle > ttl) => (CacheState::Cold, Some(ColdCause::Expired), chance),
            (None, Lifetime::Fades) if chance > 0.5 => (CacheState::Unknown, Some(ColdCause::Fading), chance),
            (None, Lifetime::Expires(_)) if expires_at.is_some_and(|at| now > at) => {
                (CacheState::Unknown, Some(ColdCause::Expiring), 0.5)
            }
            _ => (CacheState::Warm, None, chance),
        };
        Cache { state, cause, lifetime, expires_at, idle, miss_chance }
    }
}

/// The size of the start-up prompt, from that of a session's first request.
pub fn startup(first_context: Option<Tokens>) -> Tokens {
    first_context.map_or(USUAL_STARTUP, |first| first.min(LARGEST_STARTUP))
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
        EventKind::Injected(text) | EventKind::Supplied(text) | EventKind::BranchSummary(text) => Some(text),
        EventKind::Report { text, .. } | EventKind::Skill { text, .. } => Some(text),
        EventKind::Summary(text) if !has_summary => Some(text),
        EventKind::Reply(text) if at > unpriced_replies => Some(text),
        _ => None,
    })
}

impl Pace {
    /// The pace of one sitting says nothing about the next.
    pub fn is_rapid(&self, idle: Duration) -> bool {
        self.will_be_rapid || (self.was_rapid && idle < SAME_SITTING)
    }

    fn of(events: &[Event], will_be_rapid: bool) -> Pace {
        let (mut pauses, mut prompts, mut replied) = (Vec::new(), Vec::new(), None);
        for event in events {
            if event.work().is_some() {
                replied = Some(event.at);
            } else if event.starts_turn() {
                pauses.extend(replied.take().map(|replied| elapsed(replied, event.at)));
                prompts.push(event.at);
            }
        }
        let mut apart: Vec<Duration> = prompts.windows(2).map(|pair| elapsed(pair[0], pair[1])).collect();
        apart.sort_unstable();
        let was_rapid = apart.len() >= 4 && apart[apart.len() / 2] < Duration::from_mins(1);
        Pace { pauses, was_rapid, will_be_rapid }
    }
}
