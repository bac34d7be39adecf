//! One session's events into threads of small records, so that the events can be dropped at once.

use std::{collections::BTreeMap, hash::BuildHasher, mem, sync::Arc, time::Duration};

use foldhash::HashMap;
use jiff::Timestamp;
use rewarm_economics::{
    Advisor, HostFacts, HostSettings, LARGEST_STARTUP, Lifetime, Prices, Provider, Serving, Snapshot, USUAL_STARTUP,
    Usd, elapsed,
};
use rewarm_session::{
    Changed, Compaction, Event, EventKind, Purpose, Request, Service, Session, Tier, Tokens, Tool, Usage, estimate,
};

use super::{
    FactsOf,
    thread::{Billed, Change, Compacted, Kind, Lead, Tariff, Thread},
};

/// Logged rates are taken from this many events on either side of a request.
const NEARBY: usize = 200;
/// Claude Code's tool that adds other tools to a session.
const TOOL_LOADER: &str = "ToolSearch";
/// Each harness's tool that waits for the person's answer.
const QUESTION_TOOLS: [&str; 3] = ["AskUserQuestion", "question", "request_user_input"];
/// A context that shrank by this much has lost messages. Less may be a shorter system prompt.
const LEAST_TRIM: Tokens = Tokens(4_096);

/// The session's own thread, and one for each subagent whose requests lie in its log.
pub fn threads(session: &Session, advisor: &Advisor, facts_of: FactsOf) -> Vec<Thread> {
    let mut own = Builder::new(session, &advisor.prices);
    let mut nested = BTreeMap::new();
    let first_context = session.first_context();
    let (mut prompt, mut asked) = (None, None::<(Arc<Tariff>, HostFacts)>);
    for (place, event) in session.events.iter().enumerate() {
        if let EventKind::Prompt(said) = &event.kind {
            own.prompt_bytes += said.text.bytes;
        }
        match &event.kind {
            EventKind::Request(request) if request.usage == Usage::default() => {}
            EventKind::Request(request) => {
                let nearby = &session.events[place.saturating_sub(NEARBY)..session.events.len().min(place + NEARBY)];
                if let Purpose::Subagent(name) = &request.purpose {
                    let start = || Builder::nested(session, name, &advisor.prices);
                    nested.entry(name).or_insert_with(start).request(event.at, request, nearby);
                    continue;
                }
                if let Some((place, at)) = prompt.take_if(|_| request.purpose == Purpose::Work)
                    && let Some(last) =
                        own.last_work().filter(|it| it.context.max(request.context) >= advisor.params.floor)
                {
                    let (events, tariff, context) = (&session.events[..place], Arc::clone(&last.tariff), last.context);
                    // Settings come from files, so they are asked for again only where they may differ.
                    asked.take_if(|(old, facts)| {
                        old.model != tariff.model || facts.settings.window.is_some_and(|it| it < context)
                    });
                    let (_, facts) = asked.get_or_insert_with(|| (tariff, facts_of(session, events)));
                    own.thread.settings = facts.settings;
                    own.lead.seen = Some(Box::new((at, Snapshot::fold(session, events, first_context, facts))));
                }
                own.request(event.at, request, nearby);
            }
            EventKind::Prompt(said) if said.typed && !said.mid_turn && session.parent.is_none() => {
                own.lead.prompted = true;
                prompt = Some((place, event.at));
            }
            EventKind::Call(call) => own.lead.consulted |= matches!(call.tool, Tool::Plan { .. }),
            EventKind::Compaction(compaction) => own.compaction(event.at, compaction),
            EventKind::Summary(text) => {
                own.thread.compactions.last_mut().into_iter().for_each(|latest| latest.summary_bytes += text.bytes);
            }
            EventKind::Supplied(_) => own.thread.briefed |= own.last_work.is_none(),
            EventKind::Changed(changed) => {
                own.lead.change = own.lead.change.max(Some(match changed {
                    Changed::Version => Change::Version,
                    Changed::Tools => Change::Tools,
                    Changed::Setting => Change::Setting,
                }));
            }
            EventKind::CacheRenewed => own.cache_used = own.cache_used.max(Some(event.at)),
            EventKind::Restarted => own.lead.restarted = true,
            _ => {}
        }
    }
    [own].into_iter().chain(nested.into_values()).filter_map(Builder::finish).collect()
}

/// The last three are the hour, since some prices change with it, the provider, and whether a cost was logged.
type TariffKey = (Serving, Tier, i64, Option<Box<str>>, bool);

struct Builder<'a> {
    thread: Thread,
    prices: &'a Prices,
    tariff: Option<(TariffKey, Arc<Tariff>)>,
    tier: Tier,
    lead: Lead,
    last_work: Option<usize>,
    summary_calls: Vec<usize>,
    cache_used: Option<Timestamp>,
    /// The last request that carried the context.
    previous: Option<&'a Request>,
    /// Of the prompts since.
    prompt_bytes: usize,
    tool_places: HashMap<&'a str, u32>,
}

impl<'a> Builder<'a> {
    fn new(session: &Session, prices: &'a Prices) -> Builder<'a> {
        let thread = Thread {
            harness: session.harness,
            id: session.id.clone(),
            parent: session.parent.clone(),
            project: session.project.clone(),
            title: session.title.clone(),
            nested: false,
            compactor: session.compactor,
            settings: HostSettings::default(),
            startup: USUAL_STARTUP,
            briefed: false,
            tools: Vec::new(),
            calls: Vec::new(),
            requests: Vec::new(),
            compactions: Vec::new(),
        };
        Builder {
            thread,
            prices,
            tariff: None,
            tier: Tier::Unstated,
            lead: Lead::default(),
            last_work: None,
            summary_calls: Vec::new(),
            cache_used: None,
            previous: None,
            prompt_bytes: 0,
            tool_places: HashMap::default(),
        }
    }

    fn nested(session: &Session, name: &str, prices: &'a Prices) -> Builder<'a> {
        let mut builder = Builder::new(session, prices);
        builder.thread.parent = Some(mem::replace(&mut builder.thread.id, name.to_owned()));
        (builder.thread.nested, builder.thread.title) = (true, None);
        builder
    }

    fn last_work(&self) -> Option<&Billed> {
        self.last_work.map(|place| &self.thread.requests[place])
    }

    fn idle(&self, at: Timestamp) -> Duration {
        self.cache_used.map(|used| elapsed(used, at)).unwrap_or_default()
    }

    fn request(&mut self, at: Timestamp, request: &'a Request, nearby: &[Event]) {
        let place = self.thread.requests.len();
        let mut billed = Billed {
            id: (!request.id.is_empty()).then(|| foldhash::quality::FixedState::default().hash_one(&request.id)),
            at,
            kind: Kind::Normal,
            tariff: self.tariff(at, request, nearby),
            usage: request.usage,
            logged_cost: Usd(request.logged_cost.map_or(0.0, |cost| cost.total)),
            context: request.context,
            lead: Lead::default(),
            counts: true,
        };
        match request.purpose {
            Purpose::Work | Purpose::Subagent(_) => {
                self.work(place, request.started.unwrap_or(at), &mut billed);
                if let Some(previous) = self.previous.replace(request) {
                    self.compare(previous, request, &mut billed.lead);
                }
                self.prompt_bytes = 0;
            }
            Purpose::Summary => {
                billed.kind = Kind::Summary;
                self.summary_calls.push(place);
            }
            Purpose::Warming => {
                billed.kind = Kind::Warming;
                self.cache_used = Some(at);
            }
            Purpose::Aside => billed.kind = Kind::Aside,
        }
        self.thread.requests.push(billed);
    }

    /// The provider's clock runs from one request's start to the next one's.
    fn work(&mut self, place: usize, started: Timestamp, billed: &mut Billed) {
        billed.lead = Lead { idle: self.idle(started), ..mem::take(&mut self.lead) };
        if let Some(last) = self.last_work() {
            billed.lead.previous = last.context;
            billed.lead.switched = !last.tariff.shares_a_cache_with(&billed.tariff);
            billed.lead.expired = last.tariff.lifetime.ttl().is_some_and(|ttl| billed.lead.idle > ttl);
        }
        if let Some(latest) = self.thread.compactions.last_mut() {
            latest.followed_by += 1;
            if *latest.rebuild.get_or_insert(place) == place {
                billed.kind = Kind::Rebuild;
            }
        } else if self.last_work.is_none() {
            self.thread.startup = billed.context.min(LARGEST_STARTUP);
        }
        (self.last_work, self.cache_used) = (Some(place), Some(started));
        self.summary_calls.clear();
    }

    /// Notes what was added to the context between two requests, and what was changed in it.
    fn compare(&mut self, previous: &'a Request, request: &Request, lead: &mut Lead) {
        let Thread { tools, calls, .. } = &mut self.thread;
        let first_call = calls.len() as u32;
        for name in &previous.tools {
            calls.push(*self.tool_places.entry(name).or_insert_with(|| {
                tools.push(name.clone());
                tools.len() as u32 - 1
            }));
        }
        lead.calls = first_call..calls.len() as u32;
        lead.consulted |= previous.tools.iter().any(|name| QUESTION_TOOLS.contains(&&**name));
        lead.said = previous.reply;
        if self.prompt_bytes > 0 {
            lead.said += estimate(self.prompt_bytes, &request.model);
        }

        let signs = [
            (previous.tools.iter().any(|name| &**name == TOOL_LOADER), Change::Tools),
            ((previous.service == Service::Fast) != (request.service == Service::Fast), Change::Setting),
            (previous.context - request.context >= LEAST_TRIM, Change::History),
        ];
        let seen = signs.into_iter().filter_map(|(is_seen, change)| is_seen.then_some(change)).max().max(lead.change);
        let by_provider = match request.miss_reason.as_deref() {
            Some("tools_changed") => Some(Change::Tools),
            Some("system_changed") => Some(Change::SystemPrompt),
            Some("messages_changed") => Some(Change::History),
            _ => None,
        };
        // The provider says which part changed. An upgrade or a setting says why it did.
        lead.change = match seen {
            Some(Change::Version | Change::Setting) => seen.max(by_provider),
            _ => by_provider.or(seen),
        };
    }

    fn compaction(&mut self, at: Timestamp, logged: &Compaction) {
        self.thread.compactions.push(Compacted {
            at,
            logged: logged.clone(),
            idle: self.idle(at),
            summary_bytes: 0,
            last: self.last_work,
            summary_calls: mem::take(&mut self.summary_calls),
            rebuild: None,
            followed_by: 0,
            counts: true,
        });
    }

    fn tariff(&mut self, at: Timestamp, request: &Request, nearby: &[Event]) -> Arc<Tariff> {
        if request.tier != Tier::AsBefore && matches!(request.purpose, Purpose::Work | Purpose::Subagent(_)) {
            self.tier = request.tier;
        }
        let serving = Serving::of(request);
        let charged = request.logged_cost.is_some_and(|cost| cost.total > 0.0);
        let key = (serving, self.tier, at.as_second() / 3_600, request.provider.clone(), charged);
        self.tariff.take_if(|(known, tariff)| *known != key || tariff.model != request.model);
        let (_, tariff) = self.tariff.get_or_insert_with(|| {
            let (model, provider) = (request.model.clone(), Provider::of(request, nearby));
            let quote = self.prices.quote(&model, at, serving, &provider);
            let (price, from_log) = (quote.map(|quote| quote.price), quote.is_some_and(|quote| quote.from_log));
            let lifetime = Lifetime::at(&provider, &model, self.tier);
            (key, Arc::new(Tariff { model, provider: request.provider.clone(), price, from_log, lifetime }))
        });
        Arc::clone(tariff)
    }

    fn finish(mut self) -> Option<Thread> {
        self.thread.requests.shrink_to_fit();
        (!self.thread.requests.is_empty()).then_some(self.thread)
    }
}
