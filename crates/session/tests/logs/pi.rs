//! What only Pi's sessions show.

use rewarm_session::{EventKind, Purpose, TailExtent, Tier, Tokens};
use serde_json::json;

use crate::{
    support::*,
    write::{Act::*, *},
};

#[test]
fn the_leaf_chooses_the_branch() {
    let story = [Prompt, respond(10_000, 0), Prompt, respond(20_000, 0), Rewind(1), Prompt, respond(30_000, 0)];
    let mut saved = Saved::bytes(entries(&story));
    for (leaf, read) in [(None, 30_000), (Some("entry-4"), 20_000), (Some("entry-2"), 10_000), (Some("lost"), 30_000)] {
        saved.log.leaf = leaf.map(str::to_owned);
        assert_eq!(snapshot(&saved, TailExtent::LAST_USAGE).last.unwrap().context, Tokens(read + INPUT), "{leaf:?}");
    }
}

#[test]
fn a_branch_is_followed_past_a_long_dead_one() {
    let bulky = Respond(Response { read: 90_000, edits: 2, bulk: 3 << 20, ..Response::default() });
    let story = [Prompt, respond(10_000, 0), Prompt, bulky.clone(), bulky.clone(), bulky, Rewind(1), Prompt];
    assert_eq!(
        snapshot(&Saved::bytes(entries(&story)), TailExtent::LAST_USAGE).last.unwrap().context,
        Tokens(10_000 + INPUT)
    );
}

#[test]
fn warming_renews_the_cache_and_leaves_the_context() {
    let log = Saved::bytes(entries(&[Prompt, respond(10_000, 5), Idle { minutes: 4 }, Side]));
    let (warmed, request) = whole(&log).requests().next_back().map(|(at, request)| (at, request.clone())).unwrap();
    let after = snapshot(&log, TailExtent::LAST_USAGE);
    assert_eq!((request.purpose, after.cache_used.unwrap().ended), (Purpose::Warming, warmed));
    assert_eq!(after.last.unwrap().context, Tokens(10_005 + INPUT));
}

#[test]
fn only_anthropics_tiers_are_stated() {
    let tier = |name| last_work(&whole(&fixture(name))).tier;
    assert_eq!(["pi/edits.jsonl", "pi/print-openai.jsonl"].map(tier), [Tier::FiveMinutes, Tier::Unstated]);
}

#[test]
fn a_summary_call_is_on_the_sessions_model() {
    assert!(ledger(&fixture("pi/compact.jsonl")).requests().all(|(_, request)| request.model == "claude-sonnet-5-5"));
}

#[test]
fn a_file_from_before_the_tree_is_one_branch() {
    let said = |message| json!({"type": "message", "timestamp": "2025-11-20T10:00:00Z", "message": message});
    let session = whole(&Saved::rows(&[
        json!({"type": "session", "id": "old", "cwd": "/app"}),
        said(json!({"role": "user", "content": "first"})),
        said(json!({"role": "assistant", "model": "claude-sonnet-4-5", "usage": {"input": 9, "cacheWrite": 90}})),
        said(json!({"role": "user", "content": "second"})),
        said(json!({"role": "assistant", "model": "gpt-5.1", "usage": {"input": 0}, "stopReason": "aborted"})),
    ]));
    assert_eq!((prompts(&session), totals(&session)), (vec!["first", "second"], (1, [9, 0, 90, 0])));
    assert_eq!(
        (last_work(&session).tier, &session.events.last().unwrap().kind),
        (Tier::Unstated, &EventKind::Interrupted)
    );
}
