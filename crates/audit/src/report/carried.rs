//! What filled the context, and what carrying it cost.
//!
//! No output is read. What a context grew by between two requests, less what was said, is the output of the calls
//! between them. A request pays for the start-up prompt, then the history, then what is new, and the cache holds
//! the front of that.

use std::collections::BTreeMap;

use rewarm_economics::Usd;
use rewarm_session::Tokens;
use serde::Serialize;

use crate::{
    Ledger,
    ledger::{Billed, Kind, Thread},
    stats::dearest_first,
};

pub const STARTUP: &str = "start-up";
pub const CONVERSATION: &str = "conversation";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Carried {
    /// [`STARTUP`], [`CONVERSATION`] or a tool's name.
    pub source: String,
    /// The MCP server whose tool it is.
    pub server: Option<String>,
    /// Each counts once, when it entered a context.
    pub tokens: Tokens,
    /// Of sending them with that request and every later one.
    pub cost: Option<Usd>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    tokens: f64,
    cost: Usd,
}

impl Sum {
    fn add(&mut self, tokens: f64, cost: Usd) {
        *self = Sum { tokens: self.tokens + tokens, cost: self.cost + cost };
    }
}

impl Carried {
    /// Dearest first. Together they cost what all input did.
    pub(super) fn all(ledger: &Ledger) -> Vec<Carried> {
        let mut sums: BTreeMap<&str, Sum> = BTreeMap::new();
        for thread in ledger.active() {
            let Sources { startup, conversation, tools } = Sources::of(thread);
            let tools = thread.tools.iter().map(|name| &**name).zip(tools);
            for (name, sum) in tools.chain([(STARTUP, startup), (CONVERSATION, conversation)]) {
                sums.entry(name).or_default().add(sum.tokens, sum.cost);
            }
        }
        let has_prices = ledger.requests().any(|request| request.tariff.price.is_some());
        let row = |(name, sum): (&str, Sum)| Carried {
            source: name.to_owned(),
            server: name.strip_prefix("mcp__").and_then(|rest| Some(rest.split_once("__")?.0.to_owned())),
            tokens: Tokens(sum.tokens.round() as u64),
            cost: has_prices.then_some(sum.cost),
        };
        let mut all: Vec<_> = sums.into_iter().filter(|(_, it)| it.tokens > 0.0 || it.cost.0 > 0.0).map(row).collect();
        all.sort_by_key(|carried| std::cmp::Reverse(carried.tokens));
        dearest_first(&mut all, |carried| carried.cost);
        all
    }
}

#[derive(Default)]
struct Sources {
    startup: Sum,
    conversation: Sum,
    /// As in [`Thread::tools`].
    tools: Vec<Sum>,
}

impl Sources {
    /// It goes backwards, so that a token's later cost is known when the token is met.
    fn of(thread: &Thread) -> Sources {
        let mut sources = Sources { tools: vec![Sum::default(); thread.tools.len()], ..Sources::default() };
        // What one token of the history goes on to cost, after the request at hand.
        let mut later = Usd::ZERO;
        for request in thread.requests.iter().rev() {
            let (context, lead, cost_of_first) = (request.context, &request.lead, cost_of_first(request));
            if !request.is_work() || context == Tokens::ZERO {
                sources.conversation.add(0.0, cost_of_first(Tokens(u64::MAX)));
                continue;
            }
            let follows = request.growth().is_some();
            let startup = thread.startup.min(context);
            let old = if follows { lead.previous.clamp(startup, context) } else { startup };
            let new = context - old;
            let counted = |tokens: f64| if request.counts { tokens } else { 0.0 };
            let is_first = request.kind == Kind::Normal && !follows;
            sources.startup.add(if is_first { counted(startup.as_f64()) } else { 0.0 }, cost_of_first(startup));

            let each_new = (cost_of_first(context) - cost_of_first(old)) * (1.0 / new.as_f64().max(1.0)) + later;
            let calls = &thread.calls[lead.calls.start as usize..lead.calls.end as usize];
            let said = if follows && !calls.is_empty() { lead.said.min(new) } else { new };
            sources.conversation.add(counted(said.as_f64()), each_new * said.as_f64());
            for &tool in calls {
                let output = (new - said).as_f64() / calls.len() as f64;
                sources.tools[tool as usize].add(counted(output), each_new * output);
            }

            // Where the history shrank, each of its tokens is taken to have shrunk alike.
            let history = cost_of_first(old) - cost_of_first(startup) + later * (old - startup).as_f64();
            later = history * (1.0 / (lead.previous - startup).as_f64().max(1.0));
        }
        sources
    }
}

/// What the request paid for the first so many tokens of its context. That is nothing if it does not count.
fn cost_of_first(request: &Billed) -> impl Fn(Tokens) -> Usd {
    let parts = request.cost_parts().filter(|_| request.counts).unwrap_or_default();
    let context = request.context.as_f64();
    // A server's loop over tools is billed for more than one context.
    let cached = context * request.usage.cache_read.as_f64() / request.usage.prompt().as_f64().max(1.0);
    let share = |part: f64, whole: f64| if part >= whole { 1.0 } else { (part / whole).max(0.0) };
    move |tokens| {
        parts.cached * share(tokens.as_f64(), cached) + parts.fresh * share(tokens.as_f64() - cached, context - cached)
    }
}
