//! What a person reads: the table of options, a hold, a note and a menu.

use jiff::Timestamp;
use rewarm_economics::{
    Action, Advice, Cache, CacheState, ColdCause, Factor, Lifetime, Priced, Snapshot, Usd, elapsed, spoken,
};

use super::{Keys, capitalised, clipped, columns, wrapped};
use crate::config::Units;

pub struct AdviceText<'a> {
    advice: &'a Advice,
    in_dollars: bool,
}

impl<'a> AdviceText<'a> {
    pub fn new(advice: &'a Advice, units: Units) -> AdviceText<'a> {
        AdviceText { advice, in_dollars: advice.in_dollars && units == Units::Dollars }
    }

    pub fn report(&self, snapshot: &Snapshot, keys: &Keys) -> String {
        let about = if snapshot.is_measured() { "" } else { "About " };
        let model = if snapshot.model.is_empty() { "no model yet".to_owned() } else { clipped(&snapshot.model, 60) };
        let size = format!("{about}{} tokens on {model}.", self.advice.context);
        let unpriced = match self.advice.in_dollars || snapshot.model.is_empty() {
            true => "",
            false => {
                "This model has no known prices, so the usual ratios rank the options; add yours under [prices] in config.toml. "
            }
        };
        let caveat = format!(
            "{unpriced}\"In all\" is a forecast over the next requests. Quality is not priced: long contexts follow \
             old instructions less well, and resets lose detail."
        );
        let advice = format!("Advice: {}. {}", self.advice.action(), self.advice.reason());
        [wrapped(&format!("{size}\n{advice}")), self.table(keys), wrapped(&caveat)].join("\n\n")
    }

    pub fn hold(&self, keys: &Keys) -> String {
        let opening =
            format!("rewarm held this prompt; nothing was sent. {}.", capitalised(&self.advice.cache_clause()));
        format!("{}\n{}\n\n{}", wrapped(&opening), wrapped(&self.stakes()), self.table(keys))
    }

    pub fn menu_title(&self) -> String {
        format!("{}. {} What now?", capitalised(&self.advice.cache_clause()), self.stakes())
    }

    /// The order never changes, so that a digit always means the same, and the first choice changes nothing.
    pub fn menu(&self) -> Vec<(Action, String)> {
        let label = |option: &Priced| {
            let (action, now, in_all) = (option.offer.action, self.now(option), self.in_all(option));
            let advised = if action == self.advice.action() { " (advised)" } else { "" };
            (action, format!("{}: {now} now, {in_all} in all{advised}", capitalised(&action.to_string())))
        };
        let mut menu: Vec<_> = self.advice.options.iter().map(label).collect();
        menu.sort();
        menu
    }

    /// One line, for when a reply ends or a session is resumed.
    pub fn note(&self, keys: &Keys) -> String {
        let (advice, continuing) = (self.advice, self.advice.continuing());
        let state = match (advice.cache.was_lost(), advice.factor) {
            (true, _) => format!("{}; sending would rewrite {} tokens", advice.cache_clause(), advice.context),
            (false, Some(factor)) if factor.favours_a_reset() => format!("{} tokens, and {factor}", advice.context),
            (false, _) => format!("every request carries {} tokens", advice.context),
        };
        let reset = advice.best();
        let saved = continuing.expected - reset.expected;
        let gain = match saved > Usd::ZERO {
            _ if !reset.offer.is_reset() => return format!("rewarm: {state}. Past it, every request costs more."),
            true if self.in_dollars => format!("would save {}", saved.roughly()),
            true => format!("would save ~{:.0}%", 100.0 * saved.0 / continuing.expected.0),
            false => "is advised".to_owned(),
        };
        format!("rewarm: {state}. {} {gain}: {}", capitalised(&reset.offer.action.to_string()), keys.of(reset.offer))
    }

    /// The context, the cache, the price of a miss or of the rewrite that is now certain, and any advice to reset.
    pub fn status(&self, snapshot: &Snapshot, now: Timestamp) -> String {
        let advice = self.advice;
        let size = format!("{}{} tokens", if snapshot.is_measured() { "" } else { "~" }, advice.context);
        let price = match advice.cache.cause {
            Some(ColdCause::Expired | ColdCause::ModelSwitch) => Some(format!("next {}", advice.continuing().next)),
            None | Some(ColdCause::Expiring | ColdCause::Fading) => Some(format!("miss {}", advice.miss_penalty)),
            _ => None,
        };
        let advised = advice.best().offer.is_reset().then(|| format!("{} advised", advice.action()));
        let parts = [Some(size), Some(cache_state(&advice.cache, now)), price.filter(|_| self.in_dollars), advised];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn stakes(&self) -> String {
        let factor = self.advice.factor.as_ref().map(Factor::to_string);
        let factor = factor.map_or_else(String::new, |clause| format!(" {}.", capitalised(&clause)));
        format!("Sending it would rewrite {} tokens.{factor}", self.advice.context)
    }

    pub fn table(&self, keys: &Keys) -> String {
        let basis = if self.in_dollars { "(at API prices)" } else { "(against continuing)" };
        let heading = ["", "now", "in all", basis].map(str::to_owned).to_vec();
        let rows = self.advice.options.iter().enumerate().map(|(rank, option)| {
            let name = format!("{} {}", if rank == 0 { '>' } else { ' ' }, option.offer.action);
            vec![name, self.now(option), self.in_all(option), keys.of(option.offer)]
        });
        columns([heading].into_iter().chain(rows), &[1, 2])
    }

    fn now(&self, option: &Priced) -> String {
        if self.in_dollars { option.next.to_string() } else { multiple(option.next, self.advice.continuing().next) }
    }

    fn in_all(&self, option: &Priced) -> String {
        let continuing = self.advice.continuing().expected;
        if self.in_dollars { option.expected.roughly() } else { format!("~{}", multiple(option.expected, continuing)) }
    }
}

/// Counts of tokens would not do here: a cached token costs a small part of a written one.
fn multiple(cost: Usd, of: Usd) -> String {
    if of == Usd::ZERO { "n/a".to_owned() } else { format!("{:.2}x", cost.0 / of.0) }
}

pub fn cache_state(cache: &Cache, now: Timestamp) -> String {
    match (cache.state, cache.cause, cache.expires_at) {
        (CacheState::Warm, _, _) if cache.lifetime == Lifetime::Fades => "likely warm",
        (CacheState::Warm, _, Some(expiry)) => return format!("warm for {}", spoken(elapsed(now, expiry))),
        (_, Some(ColdCause::Compacted), _) => "just compacted",
        (_, Some(ColdCause::CachingOff), _) => "cache off",
        (_, Some(ColdCause::Expiring | ColdCause::Fading), _) => "cooling",
        (CacheState::Cold, _, _) => "cold",
        _ => "cache unknown",
    }
    .to_owned()
}
