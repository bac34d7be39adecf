//! The price table, and the ways that a request's price departs from its first column.

use rewarm_economics::{Prices, Serving, canonical};
use rewarm_session::{Service, Tokens, Usage};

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
