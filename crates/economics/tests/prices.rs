//! The price table, and the ways that a request's price departs from its first column.

use std::time::Duration;

use rewarm_economics::{Lifetime, Override, Prices, Provider, Serving, canonical};
use rewarm_session::{Event, EventKind, LoggedCost, Request, Service, Tier, Tokens, Usage};

const TODAY: &str = "2027-01-02T12:00:00Z";

fn cost(model: &str, at: &str, serving: Serving, usage: Usage) -> Option<f64> {
    Prices::default().of(model, at.parse().unwrap(), serving).map(|price| (price.cost(&usage).0 * 1e6).round() / 1e6)
}

fn input(model: &str, at: &str, tokens: u64) -> Option<f64> {
    cost(model, at, Serving::default(), Usage { input: Tokens(tokens), ..Usage::default() })
}

#[test]
fn each_write_tier_has_its_own_price() {
    let usage = Usage { cache_write: Tokens(300_000), cache_write_1h: Tokens(100_000), ..Usage::default() };
    assert_eq!(cost("claude-opus-5-6", TODAY, Serving::default(), usage), Some(1.0 + 0.8));
}

#[test]
fn one_token_over_a_cliff_reprices_the_whole_request() {
    let request =
        |cached| Usage { input: Tokens(72_000), cache_read: Tokens(cached), output: Tokens(1_000), ..Usage::default() };
    assert_eq!(cost("gpt-5.5", TODAY, Serving::default(), request(200_000)), Some(0.49));
    assert_eq!(cost("gpt-5.5", TODAY, Serving::default(), request(200_001)), Some(0.965001));
    assert_eq!(input("claude-haiku-5-5", TODAY, 200_000), Some(0.1));
}

#[test]
fn prices_follow_the_date_and_the_hour() {
    assert_eq!(input("claude-sonnet-4-6", "2026-03-12T23:59:00Z", 300_000), Some(1.8));
    assert_eq!(input("claude-sonnet-4-6", "2026-03-13T00:00:00Z", 300_000), Some(0.9));
    assert_eq!(input("deepseek-flash", "2027-01-04T07:00:00Z", 1_000_000), Some(0.3));
    assert_eq!(input("deepseek-flash", "2027-01-04T11:00:00Z", 1_000_000), Some(0.15));
}

#[test]
fn fast_mode_and_a_region_multiply_cache_prices_too() {
    let read = Usage { cache_read: Tokens(100_000), ..Usage::default() };
    let fast = Serving { service: Service::Fast, regional: false };
    assert_eq!(cost("claude-opus-5-6", TODAY, fast, read), Some(0.04));
    assert_eq!(cost("claude-opus-4-6", TODAY, Serving { regional: true, ..fast }, read), Some(0.33));
    assert_eq!(cost("us.anthropic.claude-opus-4-6-v1", TODAY, Serving::default(), read), Some(0.055));
}

#[test]
fn every_spelling_of_an_id_is_matched_and_a_near_one_is_not() {
    for id in [
        "claude-haiku-4-5-20251001",
        "global.anthropic.claude-haiku-4-5-20251001-v1:0",
        "claude-haiku-4-5@20251001",
        "anthropic/Claude-Haiku-4.5",
        "claude-haiku-4-5[1m]",
    ] {
        assert_eq!((canonical(id).as_str(), input(id, TODAY, 100_000)), ("claude-haiku-4-5", Some(0.1)));
    }
    assert_eq!(input("gpt-5.1-codex-2025-11-13", TODAY, 100_000), Some(0.125));
    for id in
        ["", "claude-opus-5-9", "gpt-5.3-codex-spark", "arn:aws:bedrock:us-east-1:1:application-inference-profile/x"]
    {
        assert_eq!(input(id, TODAY, 100_000), None, "{id}");
    }
}

#[test]
fn ultrafast_doubles_in_march() {
    let ultrafast = Serving { service: Service::Ultrafast, regional: false };
    let usage = Usage { input: Tokens(100_000), ..Usage::default() };
    let costs = ["2027-02-28T23:59:00Z", "2027-03-01T00:00:00Z"].map(|at| cost("gpt-6.2-sol", at, ultrafast, usage));
    assert_eq!(costs, [Some(0.6), Some(1.2)]);
}

#[test]
fn open_models_are_listed() {
    let ids = ["z-ai/GLM-5.1", "kimi-k2.6", "MiniMax-M2.7", "grok-code-fast-1", "qwen/qwen3-coder-plus"];
    assert_eq!(ids.map(|id| input(id, TODAY, 100_000)), [0.14, 0.095, 0.03, 0.02, 0.065].map(Some));
}

#[test]
fn a_gpt_cache_lasts_half_an_hour_from_5_6_on() {
    let lasts = |id| Lifetime::of(id, Tier::Unstated) == Lifetime::Expires(Duration::from_mins(30));
    assert!(["gpt-5.6", "gpt-5.6-sol", "openai/gpt-6-astra", "us.openai.gpt-5.10", "gpt-7"].into_iter().all(lasts));
    assert!(!["gpt-5", "gpt-5.5", "gpt-5-2025-08-07", "gpt-35-turbo", "gpt-oss-120b"].into_iter().any(lasts));
}

/// Fresh, cached and output tokens of replies that mix them differently.
const REPLIES: [[u64; 3]; 4] = [[30_000, 0, 200], [900, 30_000, 1_500], [4_000, 31_000, 80], [700, 35_000, 300]];

/// The input, output, read and write rates for a provider that logs `total(fresh, cached, output)` millionths.
fn rates(
    prices: &Prices,
    model: &str,
    provider: &str,
    replies: &[[u64; 3]],
    total: impl Fn([f64; 3]) -> f64,
) -> Option<[f64; 4]> {
    let event = |reply: &[u64; 3]| {
        let [input, cache_read, output] = reply.map(Tokens);
        let request = Request {
            provider: Some(provider.into()),
            logged_cost: Some(LoggedCost { total: total(reply.map(|tokens| tokens as f64)) / 1e6, parts: None }),
            ..Request::new("", model, Usage { input, cache_read, output, ..Usage::default() })
        };
        Event::new(TODAY.parse().unwrap(), EventKind::Request(Box::new(request)))
    };
    let events: Vec<Event> = replies.iter().map(event).collect();
    let provider = Provider::of(events.last()?.work()?, &events);
    let rates = prices.quote(model, events[0].at, Serving::default(), &provider)?.price.rates;
    Some([rates.input, rates.output, rates.read, rates.write].map(|rate| (rate * 1e4).round() / 1e4))
}

fn at_a_router([fresh, cached, output]: [f64; 3]) -> f64 {
    0.74 * fresh + 0.21 * cached + 1.51 * output
}

#[test]
fn rates_are_solved_from_totals_where_the_table_has_not_that_providers_price() {
    for model in ["deepseek/deepseek-v4-pro", "acme-9", "qwen/qwen3-coder"] {
        assert_eq!(
            rates(&Prices::default(), model, "openrouter", &REPLIES, at_a_router),
            Some([0.74, 1.51, 0.21, 0.74])
        );
    }
}

#[test]
fn rates_from_above_a_cliff_do_not_hold_below_it() {
    let doubled = |[fresh, cached, output]: [f64; 3]| 10.0 * fresh + cached + 45.0 * output;
    let below = rates(&Prices::default(), "gpt-5.5", "azure", &[[20_000, 280_000, 100]], doubled);
    assert_eq!(below, Some([5.0, 30.0, 0.5, 5.0]));
}

#[test]
fn totals_that_follow_no_rates_scale_the_known_ratios() {
    let erratic = |[fresh, ..]: [f64; 3]| if fresh == 700.0 { 22_800.0 } else { 1e7 / fresh };
    assert_eq!(rates(&Prices::default(), "acme-9", "relay", &REPLIES, erratic), Some([4.0, 20.0, 0.4, 4.0]));
}

#[test]
fn the_table_holds_at_its_own_provider_and_under_a_subscription() {
    let of = |model, provider, total: fn([f64; 3]) -> f64| rates(&Prices::default(), model, provider, &REPLIES, total);
    let listed = Some([3.0, 15.0, 0.3, 3.75]);
    assert_eq!(of("claude-sonnet-4-6", "anthropic", at_a_router), listed);
    assert_eq!(of("claude-sonnet-4.6", "github-copilot", |_| 0.0), listed);
    assert_eq!((of("acme-9", "acme", |_| 0.0), of("qwen3-coder", "ollama", |_| 0.0)), (None, None));
}

#[test]
fn a_local_server_is_known_in_any_spelling() {
    let is_priced = |provider| rates(&Prices::default(), "glm-4.7", provider, &REPLIES, |_| 0.0).is_some();
    assert_eq!(
        ["lm-studio", "LM_Studio", "llama.cpp", "llama-cpp", "ollama-local", "my-vllm"].map(is_priced),
        [false; 6]
    );
    assert_eq!(["ollama-cloud", "local-proxy"].map(is_priced), [true; 2]);
}

#[test]
fn a_persons_own_price_goes_before_the_logged_one() {
    let mut prices = Prices::default();
    prices.set("deepseek-v4-pro", Override { read: Some(0.05), ..Override::default() }).unwrap();
    assert_eq!(rates(&prices, "deepseek-v4-pro", "together", &REPLIES, at_a_router), Some([0.74, 1.51, 0.05, 0.74]));
}
