//! `advise --json`.

use jiff::Timestamp;
use rewarm_economics::{Advice, Plan, Priced, Snapshot, Usd};
use serde_json::{Value, json};

pub fn advice(advice: &Advice, snapshot: &Snapshot, session: Option<&str>, plan: &Plan, now: Timestamp) -> Value {
    let cache = &advice.cache;
    json!({
        "action": advice.action(),
        "level": advice.level,
        "reason": advice.reason(),
        "autopilot": advice.autopilot,
        "harness": snapshot.harness,
        "session": session,
        "model": Some(&snapshot.model).filter(|model| !model.is_empty()),
        "context_tokens": advice.context,
        "context_estimated": !snapshot.is_measured(),
        "last_request": snapshot.last.map(|last| json!({
            "context_tokens": last.context,
            "output_tokens": last.output,
            "ended_at": last.ended,
        })),
        "cache": {
            "state": cache.state,
            "ttl_seconds": cache.expires_at.and(cache.lifetime.ttl()).map(|ttl| ttl.as_secs()),
            "expires_at": cache.expires_at.map(|at| format!("{at:.0}")),
            "cause": cache.cause,
            "miss_chance": cache.miss_chance,
        },
        "limits": plan.current(now).map(|it| json!({
            "window_minutes": it.limit.window_minutes,
            "used_percent": it.limit.used_percent,
            "resets_at": it.limit.resets_at,
        })).collect::<Value>(),
        "options": advice.options.iter().map(|priced| option(priced, advice, plan)).collect::<Value>(),
    })
}

fn option(priced: &Priced, advice: &Advice, plan: &Plan) -> Value {
    let dollars = |cost: Usd| advice.in_dollars.then(|| (cost.0 * 1e6).round() / 1e6);
    let mut fields = json!({
        "action": priced.offer.action,
        "next_usd": dollars(priced.next),
        "expected_usd": dollars(priced.expected),
        "friction_usd": dollars(priced.friction),
        "payback_requests": priced.payback.map(|requests| requests as u64),
        "next_limit_percent": plan.share(priced.next).filter(|_| advice.in_dollars).map(|it| (it * 1e3).round() / 1e3),
        "next_tokens": priced.sent,
    });
    if let Some(summary) = priced.offer.summary {
        fields["summary"] = json!(summary);
    }
    if let Some(by_model) = advice.alternative.filter(|_| priced.offer.with_brief()) {
        fields["alternative"] = option(&by_model, advice, plan);
    }
    fields
}
