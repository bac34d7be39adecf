//! Ways in which other programs have miscounted a log.

use std::{collections::BTreeSet, time::Duration};

use rewarm_economics::{Advisor, Cache, CacheState, ColdCause};
use rewarm_session::{Purpose, TailExtent, Tokens, logs_under};
use serde_json::{Value, json};

use crate::{
    support::*,
    write::{Act::*, *},
};

fn assistant(id: &str, model: &str, usage: Value) -> Value {
    json!({"type": "assistant", "timestamp": "2027-01-02T09:00:00Z", "message": {"id": id, "model": model, "usage": usage}})
}

/// The cache at the time of the log's last event.
fn cache_at_the_end(story: &[Act]) -> Cache {
    let log = Saved::bytes(transcript(story));
    Cache::of(&snapshot(&log, TailExtent::LAST_USAGE), whole(&log).events.last().unwrap().at)
}

#[test]
fn rows_of_one_response_are_one_request_with_the_largest_output() {
    let row = |output| assistant("one", "claude-opus-5-6", json!({"input_tokens": 9, "output_tokens": output}));
    assert_eq!(totals(&ledger(&Saved::rows(&[row(1), row(80), row(7)]))), (1, [9, 0, 0, 80]));
}

#[test]
fn a_null_model_in_an_iteration_does_not_lose_the_row() {
    let usage = json!({"input_tokens": 9, "output_tokens": null, "iterations": [{"type": "message", "model": null, "input_tokens": 9}]});
    assert_eq!(totals(&ledger(&Saved::rows(&[assistant("one", "claude-opus-5-6", usage)]))), (1, [9, 0, 0, 0]));
}

#[test]
fn an_advisor_is_billed_apart_and_the_context_is_the_last_pass() {
    let usage = json!({"input_tokens": 201_000, "iterations": [
        {"type": "message", "input_tokens": 100_000},
        {"type": "advisor_message", "model": "claude-opus-5-6", "input_tokens": 90_000},
        {"type": "message", "input_tokens": 101_000},
    ]});
    let log = Saved::rows(&[assistant("one", "claude-sonnet-5-6", usage)]);
    assert_eq!(snapshot(&log, TailExtent::LAST_USAGE).context(), Tokens(101_000));
    let ledger = ledger(&log);
    let billed: Vec<_> = ledger.requests().map(|(_, it)| (&*it.model, &it.purpose, it.usage.input.0)).collect();
    assert_eq!(billed, [("claude-opus-5-6", &Purpose::Aside, 90_000), ("claude-sonnet-5-6", &Purpose::Work, 201_000)]);
}

#[test]
fn a_compaction_voids_the_usage_before_it() {
    let story = [Prompt, respond(300_000, 100), Compact];
    let after = snapshot(&Saved::bytes(transcript(&story)), TailExtent::LAST_USAGE);
    assert_eq!((after.context(), after.voided), (after.startup + Tokens(700), Some(ColdCause::Compacted)));
    let stored = |old| Saved::by(|path| database(&story, old, path));
    for log in [Saved::bytes(entries(&story)), Saved::bytes(rollout(&story, false)), stored(true), stored(false)] {
        let after = snapshot(&log, TailExtent::LAST_USAGE);
        assert_eq!((after.counted, after.voided), (after.startup + after.compactor.tail, Some(ColdCause::Compacted)));
    }
}

#[test]
fn an_api_error_sets_no_size_model_or_clock() {
    let text = transcript(&[Prompt, respond(80_000, 100)]);
    let error = assistant("error", "<synthetic>", json!({"input_tokens": 0, "output_tokens": 0}));
    let after = snapshot(&Saved::bytes(text.clone() + &lines(&[error])), TailExtent::RECENT);
    assert_eq!(after, snapshot(&Saved::bytes(text), TailExtent::RECENT));
}

#[test]
fn a_subagent_does_not_renew_the_main_cache() {
    assert_eq!(
        cache_at_the_end(&[Prompt, respond(80_000, 100), Idle { minutes: 9 }, Side]).cause,
        Some(ColdCause::Expired)
    );
}

#[test]
fn a_new_prompt_does_not_renew_the_cache() {
    let cache = cache_at_the_end(&[Prompt, respond(80_000, 100), Idle { minutes: 180 }, Prompt]);
    assert_eq!((cache.state, cache.idle.as_secs() / 60), (CacheState::Cold, 180));
}

#[test]
fn the_tier_comes_from_the_last_write() {
    let hour = Respond(Response { read: 80_000, write: 100, hour: true, ..Response::default() });
    let cache = cache_at_the_end(&[Prompt, hour, respond(80_100, 0), Idle { minutes: 10 }, Prompt]);
    assert_eq!((cache.state, cache.lifetime.ttl()), (CacheState::Warm, Some(Duration::from_hours(1))));
}

#[test]
fn a_repeated_token_count_is_no_request() {
    let once = Saved::bytes(rollout(&[Prompt, respond(80_000, 0)], true));
    let again = Saved::bytes(rollout(&[Prompt, respond(80_000, 0), Idle { minutes: 90 }, Side, Prompt], true));
    assert_eq!(ledger(&again).requests().count(), 1);
    assert_eq!(snapshot(&again, TailExtent::LAST_USAGE).cache_used, snapshot(&once, TailExtent::LAST_USAGE).cache_used);
}

#[test]
fn cached_and_reasoning_tokens_count_once_in_every_format() {
    let story = [Prompt, respond(5_000, 200)];
    let texts = [transcript(&story), entries(&story), rollout(&story, true), rollout(&story, false)];
    let stored = [true, false].map(|old| Saved::by(|path| database(&story, old, path)));
    for log in texts.map(Saved::bytes).iter().chain(&stored) {
        assert_eq!(totals(&ledger(log)), (1, [INPUT, 5_000, 200, OUTPUT]), "{}", log.harness);
    }
}

#[test]
fn a_context_over_200k_is_taken_as_it_is() {
    let snapshot = snapshot(&Saved::bytes(transcript(&[Switch, Prompt, respond(352_000, 0)])), TailExtent::RECENT);
    let (model, _) = Advisor::default().cost_model(&snapshot, snapshot.last.unwrap().ended);
    assert_eq!((&*snapshot.model, snapshot.context()), ("claude-sonnet-5-6", Tokens(352_000 + INPUT + OUTPUT)));
    assert!(model.auto_compaction(snapshot.context()).unwrap() > snapshot.context());
}

#[test]
fn a_fork_shares_the_ids_of_the_responses_that_it_inherits() {
    let ids = |name| whole(&fixture(name)).requests().map(|(_, request)| request.id.clone()).collect::<BTreeSet<_>>();
    for (parent, fork, inherited, own) in [
        ("claude-code/resume-cold.jsonl", "claude-code/resume-fork.jsonl", 7, 1),
        ("codex/tui-edits.jsonl", "codex/tui-fork.jsonl", 12, 2),
        ("pi/edits.jsonl", "pi/fork.jsonl", 9, 2),
    ] {
        let (before, after) = (ids(parent), ids(fork));
        assert_eq!(
            (after.intersection(&before).count(), after.difference(&before).count()),
            (inherited, own),
            "{fork}"
        );
    }
}

#[test]
fn logs_are_found_at_every_depth() {
    let home = tempfile::tempdir().unwrap();
    let deep = home.path().join("project/session/subagents/workflows/run");
    std::fs::create_dir_all(&deep).unwrap();
    std::fs::write(deep.join("agent-1.jsonl"), "").unwrap();
    std::fs::write(deep.join("agent-1.meta.json"), "").unwrap();
    assert_eq!(logs_under(home.path()).map(Result::unwrap).collect::<Vec<_>>(), [deep.join("agent-1.jsonl")]);
}
