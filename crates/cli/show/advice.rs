//! What a person reads: the table of options, a hold, a note and a menu.

use rewarm_economics::{Action, Advice, Factor, Priced, Snapshot, Usd, Way};

use super::{capitalised, clipped, columns, wrapped};
use crate::config::Units;

/// How each way is taken in some situation: the keys to press, or `None` where it cannot be.
pub type Keys<'a> = &'a dyn Fn(Way) -> Option<&'static str>;

pub struct Shown<'a> {
    advice: &'a Advice,
    in_dollars: bool,
}

impl<'a> Shown<'a> {
    pub fn new(advice: &'a Advice, units: Units) -> Shown<'a> {
        Shown { advice, in_dollars: advice.in_dollars && units == Units::Dollars }
    }

    pub fn report(&self, snapshot: &Snapshot, keys: Keys) -> String {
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
        let advice = format!("Advice: {}. {}", name(self.advice.best().way), self.advice.reason());
        [wrapped(&format!("{size}\n{advice}")), self.table(keys), wrapped(&caveat)].join("\n\n")
    }

    pub fn hold(&self, keys: Keys) -> String {
        let opening =
            format!("rewarm held this prompt; nothing was sent. {}.", capitalised(&self.advice.cache_clause()));
        format!("{}\n{}\n\n{}", wrapped(&opening), wrapped(&self.stakes()), self.table(keys))
    }

    pub fn menu_title(&self) -> String {
        format!("{}. {} What now?", capitalised(&self.advice.cache_clause()), self.stakes())
    }

    /// The order never changes, so that a digit always means the same, and the first choice changes nothing.
    pub fn menu(&self) -> Vec<(Way, String)> {
        let ways = [Way::Continue, Way::Handoff, Way::Compact, Way::Fresh, Way::CompactWithBrief];
        let label = |option: &Priced| {
            let advised = if option.way == self.advice.best().way { " (advised)" } else { "" };
            let (now, in_all) = (self.now(option), self.in_all(option));
            (option.way, format!("{}: {now} now, {in_all} in all{advised}", capitalised(name(option.way))))
        };
        ways.into_iter().filter_map(|way| self.advice.option(way)).map(label).collect()
    }

    /// One line, for when a reply ends or a session is resumed.
    pub fn line(&self, keys: Keys) -> String {
        let (advice, continuing) = (self.advice, self.advice.continuing());
        let state = match (advice.cache.was_lost(), advice.factor) {
            (true, _) => format!("{}; sending would rewrite {} tokens", advice.cache_clause(), advice.context),
            (false, Some(factor)) if factor.favours_a_reset() => format!("{} tokens, and {factor}", advice.context),
            (false, _) => format!("every request carries {} tokens", advice.context),
        };
        let reset = advice.options.iter().find(|option| option.way != Way::Continue && keys(option.way).is_some());
        match reset.filter(|_| advice.action() != Action::Continue) {
            Some(reset) => {
                let saved = continuing.expected - reset.expected;
                let saved = if self.in_dollars {
                    saved.roughly()
                } else {
                    format!("~{:.0}%", 100.0 * saved.0 / continuing.expected.0)
                };
                let gain = if reset.expected < continuing.expected {
                    format!("would save {saved}")
                } else {
                    "is advised".to_owned()
                };
                format!("rewarm: {state}. {} {gain}: {}", noun(reset.way), keys(reset.way).unwrap_or_default())
            }
            None => format!("rewarm: {state}. Past it, every request costs more."),
        }
    }

    /// The price of a miss, or of the rewrite that is now certain.
    pub fn miss(&self) -> Option<String> {
        let cost = if self.advice.cache.was_lost() { self.advice.continuing().next } else { self.advice.miss_penalty };
        self.in_dollars.then(|| cost.to_string())
    }

    fn stakes(&self) -> String {
        let factor = self.advice.factor.as_ref().map(Factor::to_string);
        let factor = factor.map_or_else(String::new, |clause| format!(" {}.", capitalised(&clause)));
        format!("Sending it would rewrite {} tokens.{factor}", self.advice.context)
    }

    pub fn table(&self, keys: Keys) -> String {
        let basis = if self.in_dollars { "(at API prices)" } else { "(against continuing)" };
        let heading = ["", "now", "in all", basis].map(str::to_owned).to_vec();
        let possible =
            self.advice.options.iter().map(|option| (option, keys(option.way).unwrap_or("from a hold's menu")));
        let rows = possible.enumerate().map(|(rank, (option, keys))| {
            let mark = if rank == 0 { '>' } else { ' ' };
            vec![format!("{mark} {}", name(option.way)), self.now(option), self.in_all(option), keys.to_owned()]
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

pub fn name(way: Way) -> &'static str {
    match way {
        Way::Continue => "continue",
        Way::Compact => "compact",
        Way::CompactWithBrief => "compact with the brief",
        Way::Fresh => "fresh",
        Way::Handoff => "handoff",
    }
}

fn noun(way: Way) -> &'static str {
    match way {
        Way::Continue => "Continuing",
        Way::Compact => "A compaction",
        Way::CompactWithBrief => "A compaction with the brief",
        Way::Fresh => "A fresh start",
        Way::Handoff => "A handoff",
    }
}
