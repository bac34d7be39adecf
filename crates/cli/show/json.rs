//! `advise --json`.

use jiff::Timestamp;
use rewarm_economics::{Action, Advice, CacheState, ColdCause, Level, Priced, Snapshot, Usd, Way};
use rewarm_session::{Harness, Tokens};
use serde::Serialize;

#[derive(Serialize)]
pub struct AdviceJson<'a> {
    action: Action,
    level: Level,
    reason: String,
    harness: Harness,
    session: Option<&'a str>,
    model: Option<&'a str>,
    context_tokens: Tokens,
    context_estimated: bool,
    last_request: Option<LastRequestJson>,
    cache: CacheJson,
    options: Vec<OptionJson>,
}

#[derive(Serialize)]
struct LastRequestJson {
    context_tokens: Tokens,
    output_tokens: Tokens,
    ended_at: Timestamp,
}

#[derive(Serialize)]
struct CacheJson {
    state: CacheState,
    ttl_seconds: Option<u64>,
    expires_at: Option<String>,
    cause: Option<ColdCause>,
    miss_chance: f64,
}

#[derive(Serialize)]
struct OptionJson {
    action: Action,
    next_usd: Option<f64>,
    expected_usd: Option<f64>,
    friction_usd: Option<f64>,
    payback_requests: Option<u64>,
    next_tokens: Tokens,
    /// Who writes a compaction's summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'static str>,
    /// The other way to compact, where the harness has two.
    #[serde(skip_serializing_if = "Option::is_none")]
    alternative: Option<Box<OptionJson>>,
}

impl<'a> AdviceJson<'a> {
    pub fn new(advice: &Advice, snapshot: &'a Snapshot, session: Option<&'a str>) -> AdviceJson<'a> {
        let mut options: Vec<OptionJson> = Vec::new();
        for priced in &advice.options {
            let option = OptionJson::new(priced, advice.in_dollars);
            match options.iter_mut().find(|better| better.action == option.action) {
                Some(better) => better.alternative = Some(Box::new(option)),
                None => options.push(option),
            }
        }
        let cache = &advice.cache;
        AdviceJson {
            action: advice.action(),
            level: advice.level,
            reason: advice.reason(),
            harness: snapshot.harness,
            session,
            model: Some(&*snapshot.model).filter(|model| !model.is_empty()),
            context_tokens: advice.context,
            context_estimated: !snapshot.is_measured(),
            last_request: snapshot.last.map(|last| LastRequestJson {
                context_tokens: last.context,
                output_tokens: last.output,
                ended_at: last.ended,
            }),
            cache: CacheJson {
                state: cache.state,
                ttl_seconds: cache.expires_at.and(cache.lifetime.ttl()).map(|ttl| ttl.as_secs()),
                expires_at: cache.expires_at.map(|at| format!("{at:.0}")),
                cause: cache.cause,
                miss_chance: cache.miss_chance,
            },
            options,
        }
    }
}

impl OptionJson {
    fn new(priced: &Priced, in_dollars: bool) -> OptionJson {
        let dollars = |cost: Usd| in_dollars.then(|| (cost.0 * 1e6).round() / 1e6);
        OptionJson {
            action: priced.way.action(),
            next_usd: dollars(priced.next),
            expected_usd: dollars(priced.expected),
            friction_usd: dollars(priced.friction),
            payback_requests: priced.payback.map(|requests| requests as u64),
            next_tokens: priced.summarised + priced.sent,
            summary: match priced.way {
                Way::Compact => Some("model"),
                Way::CompactWithBrief => Some("brief"),
                _ => None,
            },
            alternative: None,
        }
    }
}
