//! Who served a session's requests, and the rates that their logged costs show.

use rewarm_session::{Event, LoggedCost, Purpose, Request, Tokens, Usage};

use super::{Cliff, Price, Rates};

/// Enough replies for each kind of token to have been billed in a different mix.
const MOST_CHARGES: usize = 16;
/// A reply whose mix of tokens differs by less than this from the newer ones teaches nothing but rounding errors.
const LEAST_NOVELTY: f64 = 1e-3;
/// Rates explain a logged total if they give it to within this share.
const TOLERANCE: f64 = 0.01;
/// A provider whose rates rise by less than this factor has no cliff.
const LEAST_CLIFF: f64 = 1.2;

/// The harnesses' names for each provider of the table, beside the table's own.
const OTHER_NAMES: [(&str, &str); 3] = [("openai", "openai-codex"), ("x-ai", "xai"), ("moonshotai", "moonshot")];
/// These run a model on the person's own machine, where no API's price applies.
const LOCAL: [&str; 4] = ["ollama", "lmstudio", "llamacpp", "vllm"];

/// One number for each kind of token: input, output, cache reads and cache writes.
type ByKind = [f64; 4];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provider {
    /// `None` where the log does not say.
    name: Option<Box<str>>,
    /// Newest first. A cost of nothing is left out: harnesses log that under a subscription.
    charges: Vec<(Usage, LoggedCost)>,
}

impl Provider {
    /// The provider of `request`, with what it charged for the latest requests of that kind in `events`.
    pub fn of(request: &Request, events: &[Event]) -> Provider {
        let charge = |event: &Event| {
            let other = event.request()?;
            let cost = other.logged_cost.filter(|cost| cost.total > 0.0 && cost.total.is_finite())?;
            let alike =
                (&other.model, &other.provider, other.service) == (&request.model, &request.provider, request.service);
            (alike && other.usage.prompt() > Tokens::ZERO).then_some((other.usage, cost))
        };
        // Pi logs a summary or a subagent's total with a cost, but not with the model that really served it.
        let is_unnamed = request.purpose != Purpose::Work && request.logged_cost.is_some();
        Provider {
            name: request.provider.clone().or(is_unnamed.then(Box::default)),
            charges: events.iter().rev().filter_map(charge).take(MOST_CHARGES).collect(),
        }
    }

    /// One that has charged nothing yet.
    pub(crate) fn named(name: Option<&str>) -> Provider {
        Provider { name: name.map(Box::from), charges: Vec::new() }
    }

    /// Whether the log names the provider that the table calls `listed`, or names none.
    pub(crate) fn may_be(&self, listed: &str) -> bool {
        self.name.as_deref().is_none_or(|name| name == listed || OTHER_NAMES.contains(&(listed, name)))
    }

    /// People name such a provider themselves, in any spelling. Ollama also sells a cloud.
    pub(super) fn is_local(&self) -> bool {
        self.name.as_deref().is_some_and(|name| {
            let letters: String =
                name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
            LOCAL.iter().any(|server| letters.contains(server)) && !letters.contains("cloud")
        })
    }

    /// The price that the charges show. What they leave open keeps the ratios of `guess`, and so does its cliff once
    /// a request has passed it.
    pub(super) fn price(&self, guess: Price) -> Option<Price> {
        let (above, below) = self.charges.iter().partition(|(usage, _)| guess.is_over_cliff(usage.prompt()));
        let low = Charges(below).rates(guess.rates);
        let Some((cliff, high)) = guess.cliff.and_then(|cliff| Some((cliff, Charges(above).rates(cliff.rates)?)))
        else {
            return Some(Price { rates: low?, cliff: None, ..guess });
        };
        let (listed, dearer) = (guess.rates, cliff.rates);
        let low = low.unwrap_or(high.times(listed.input / dearer.input, listed.output / dearer.output));
        Some(match high.input > low.input * LEAST_CLIFF {
            true => Price { rates: low, cliff: Some(Cliff { rates: high, ..cliff }), ..guess },
            false => Price { rates: high, cliff: None, ..guess },
        })
    }
}

/// Charges at one set of rates, newest first.
struct Charges(Vec<(Usage, LoggedCost)>);

impl Charges {
    fn rates(&self, guess: Rates) -> Option<Rates> {
        let totals: Vec<(ByKind, f64)> =
            self.0.iter().map(|(usage, cost)| (costs_by_kind(guess, usage), cost.total)).collect();
        let (newest, total) = totals.first()?;
        let scaled = [total / newest.iter().sum::<f64>(); 4];
        let solved = || Some(solve(scaled, &totals)).filter(|factors| is_credible(*factors, guess, &totals));
        let [input, output, read, write] = self.itemised(&totals).or_else(solved).unwrap_or(scaled);
        let billed = self.0.iter().map(|(usage, _)| *usage).sum::<Usage>();
        let mut rates = guess.times(input, output);
        if billed.cache_read > Tokens::ZERO {
            rates.read = guess.read * read.max(0.0);
        }
        // A provider that bills no writes bills new text as input.
        (rates.write, rates.write_1h) = match billed.cache_write {
            Tokens::ZERO => (rates.input, rates.input),
            _ => (guess.write * write, guess.write_1h * write),
        };
        Some(rates)
    }

    /// Where the log itemises costs: each kind's factor, from the newest reply that was billed for that kind.
    fn itemised(&self, totals: &[(ByKind, f64)]) -> Option<ByKind> {
        let factor = |kind: usize| {
            self.0.iter().zip(totals).find_map(|((_, cost), (guessed, _))| {
                let parts = cost.parts.filter(|parts| parts.input + parts.cache_read + parts.cache_write > 0.0)?;
                let logged = [parts.input, parts.output, parts.cache_read, parts.cache_write][kind];
                (guessed[kind] > 0.0 && logged >= 0.0).then(|| logged / guessed[kind])
            })
        };
        let usual = [0, 3, 2].into_iter().find_map(factor)?;
        Some(std::array::from_fn(|kind| factor(kind).unwrap_or(usual)))
    }
}

fn costs_by_kind(rates: Rates, usage: &Usage) -> ByKind {
    let (Usage { input, output, cache_read, cache_write, cache_write_1h, .. }, none) = (*usage, Usage::default());
    let kinds = [
        Usage { input, ..none },
        Usage { output, ..none },
        Usage { cache_read, ..none },
        Usage { cache_write, cache_write_1h, ..none },
    ];
    kinds.map(|usage| Price { rates, cliff: None, window: None }.cost(&usage).0)
}

/// The factors nearest to `start` that give the logged totals. Each total moves them only in a direction that leaves
/// the newer totals as they are (Gram–Schmidt).
fn solve(start: ByKind, totals: &[(ByKind, f64)]) -> ByKind {
    let (mut factors, mut settled) = (start, Vec::<ByKind>::new());
    for (costs, total) in totals {
        let novel = settled.iter().fold(*costs, |rest, old| moved(rest, old, -dot(&rest, old) / dot(old, old)));
        if dot(&novel, &novel) > dot(costs, costs) * LEAST_NOVELTY.powi(2) {
            factors = moved(factors, &novel, (total - dot(costs, &factors)) / dot(costs, &novel));
            settled.push(novel);
        }
    }
    factors
}

/// Totals that follow no one set of rates, as behind a router with several upstreams, can solve to anything.
fn is_credible(factors: ByKind, guess: Rates, totals: &[(ByKind, f64)]) -> bool {
    let explained = totals.iter().filter(|(costs, total)| (dot(costs, &factors) / total - 1.0).abs() < TOLERANCE);
    let [input, output, read, write] = factors;
    let reads_are_no_dearer = (-TOLERANCE..=1.0 + TOLERANCE).contains(&(guess.read * read / (guess.input * input)));
    input.min(output).min(write) > 0.0 && reads_are_no_dearer && explained.count() * 2 > totals.len()
}

fn dot(a: &ByKind, b: &ByKind) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn moved(from: ByKind, direction: &ByKind, by: f64) -> ByKind {
    std::array::from_fn(|kind| from[kind] + direction[kind] * by)
}
