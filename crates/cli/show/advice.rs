//! What a person reads: the table of options, a hold, a note and a menu.

use jiff::Timestamp;
use rewarm_economics::{
    Action, Advice, Cache, CacheState, ColdCause, Lifetime, Offer, Plan, Priced, Snapshot, Usd, elapsed, spoken,
};

use super::{Keys, WIDTH, capitalised, clipped, columns, plan::PlanText, wrapped};
use crate::config::Units;

/// What follows from sending a held prompt as it is.
const THEN_QUIET: &str = "rewarm then stays quiet until the context has grown by a quarter, or for a day.";
const SWITCHED_OFF: &str = "Your settings switch this off.";

pub struct MenuRow {
    pub action: Action,
    /// Its name and its costs.
    pub label: String,
    pub keeps: String,
}

pub struct AdviceText<'a> {
    advice: &'a Advice,
    in_dollars: bool,
    plan: PlanText,
}

impl<'a> AdviceText<'a> {
    pub fn new(advice: &'a Advice, units: Units) -> AdviceText<'a> {
        let plan = PlanText { plan: Plan::default(), now: Timestamp::UNIX_EPOCH };
        AdviceText { advice, in_dollars: advice.in_dollars && units == Units::Dollars, plan }
    }

    /// Adds a subscription's limits to the status line, the report and the hold.
    pub fn on_plan(self, plan: Plan, now: Timestamp) -> AdviceText<'a> {
        AdviceText { plan: PlanText { plan, now }, ..self }
    }

    pub fn report(&self, snapshot: &Snapshot, keys: &Keys) -> String {
        let about = if snapshot.is_measured() { "" } else { "About " };
        let model = if snapshot.model.is_empty() { "no model yet".to_owned() } else { clipped(&snapshot.model, 60) };
        let size = format!("{about}{} tokens on {model}.{}", self.advice.context, self.limits());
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
        [wrapped(&format!("{size}\n{advice}")), self.rows(keys, |offer| offer.keeps().to_owned()), wrapped(&caveat)]
            .join("\n\n")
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
    pub fn menu(&self) -> Vec<MenuRow> {
        let row = |option: &Priced| {
            let (action, now, in_all) = (option.offer.action, self.now(option), self.in_all(option));
            let advised = if action == self.advice.action() { " (advised)" } else { "" };
            let share = self.share(option).map(|share| format!(" ({share})")).unwrap_or_default();
            let label = format!("{}: {now} now{share}, {in_all} in all{advised}", capitalised(&action.to_string()));
            MenuRow { action, label, keeps: self.outcome(option.offer, keeps_when_held) }
        };
        let mut menu: Vec<_> = self.advice.options.iter().map(row).collect();
        menu.sort_by_key(|row| row.action);
        menu
    }

    /// One line, for when a reply ends or a session is resumed.
    pub fn note(&self, keys: &Keys) -> String {
        let (advice, continuing, reset) = (self.advice, self.advice.continuing(), self.advice.best());
        let (context, lost) = (advice.context, advice.cache.was_lost());
        let cost = |option: &Priced| if lost { option.next } else { option.each };
        let present = match (lost, self.in_dollars) {
            (true, true) => {
                format!("{}; sending would rewrite {context} tokens for {}", advice.cache_clause(), cost(continuing))
            }
            (true, false) => format!("{}; sending would rewrite {context} tokens", advice.cache_clause()),
            (false, true) => format!("each request costs {} at {context} tokens", cost(continuing)),
            (false, false) => format!("each request carries {context} tokens"),
        };
        let clause = advice.factor_clause().filter(|_| !lost && advice.factor.is_some_and(|it| it.favours_a_reset()));
        let present = clause.map_or(present.clone(), |clause| format!("{present}, and {clause}"));
        if !reset.offer.is_reset() {
            return format!("rewarm: {present}. Past it, every request costs more.");
        }
        let then = match self.in_dollars {
            true => cost(reset).to_string(),
            false => format!("{} as much", multiple(cost(reset), cost(continuing))),
        };
        // Where it takes two commands, the answer to the first names the second.
        let keys = keys.of(reset.offer);
        format!(
            "rewarm: {present}. It would cost {then} if you type {}",
            keys.split(", then").next().unwrap_or_default()
        )
    }

    /// The line after a compaction with the brief. The advice is the one from just before it.
    pub fn compacted(&self) -> String {
        let (advice, before, after) = (self.advice, self.advice.continuing(), &self.advice.by_brief);
        let sizes = format!("rewarm compacted {} → {} tokens with no summary call.", advice.context, after.sent);
        let (cold, freed) = (advice.cache.state == CacheState::Cold, advice.context - after.sent);
        let gain = match self.in_dollars {
            true if cold && after.next < before.next => {
                format!("The cache was cold, so that saved {}.", before.next - after.next)
            }
            true if after.each < before.each && after.next > before.next => format!(
                "The rebuild costs {} more once, and each request then {} less.",
                after.next - before.next,
                before.each - after.each
            ),
            true if after.each < before.each => format!("Each request now costs {} less.", before.each - after.each),
            false if cold && freed.0 > 0 => format!("The cache was cold, so that spared writing {freed} tokens again."),
            _ => return sizes,
        };
        format!("{sizes} {gain}")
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
        parts.into_iter().flatten().chain(self.plan.status()).collect::<Vec<_>>().join(" · ")
    }

    fn stakes(&self) -> String {
        let factor =
            self.advice.factor_clause().map_or_else(String::new, |clause| format!(" {}.", capitalised(&clause)));
        format!("Sending it would rewrite {} tokens.{factor}{}", self.advice.context, self.limits())
    }

    fn limits(&self) -> String {
        let continuing = if self.advice.in_dollars { self.advice.continuing().expected } else { Usd::ZERO };
        self.plan.standing(continuing).map(|standing| format!(" {standing}")).unwrap_or_default()
    }

    fn share(&self, option: &Priced) -> Option<String> {
        self.plan.share(option.next).filter(|_| self.advice.in_dollars)
    }

    /// The options of a hold.
    pub fn table(&self, keys: &Keys) -> String {
        self.rows(keys, keeps_when_held)
    }

    /// Each option's costs and keys, with what it keeps below them.
    fn rows(&self, keys: &Keys, keeps: fn(Offer) -> String) -> String {
        let basis = if self.in_dollars { "(at API prices)" } else { "(against continuing)" };
        let heading = ["", "now", "in all", basis].map(str::to_owned).to_vec();
        let rows = self.advice.options.iter().enumerate().map(|(rank, option)| {
            let name = format!("{} {}", if rank == 0 { '>' } else { ' ' }, option.offer.action);
            vec![name, self.now(option), self.in_all(option), keys.of(option.offer)]
        });
        let aligned = columns([heading].into_iter().chain(rows), &[1, 2]);
        let indented = textwrap::Options::new(WIDTH).initial_indent("    ").subsequent_indent("    ");
        let below = self.advice.options.iter().map(|option| {
            let share = self.share(option).map(|share| format!("Now: {share}.\n")).unwrap_or_default();
            format!("\n{}", textwrap::fill(&(share + &self.outcome(option.offer, keeps)), &indented))
        });
        let lines = aligned.lines().zip([String::new()].into_iter().chain(below));
        lines.map(|(line, below)| format!("{line}{below}")).collect::<Vec<_>>().join("\n")
    }

    /// A refused option keeps its row, or the digit that meant Compact would start a fresh session.
    fn outcome(&self, offer: Offer, keeps: fn(Offer) -> String) -> String {
        if self.advice.refused == Some(offer.action) { SWITCHED_OFF.to_owned() } else { keeps(offer) }
    }

    fn now(&self, option: &Priced) -> String {
        if self.in_dollars { option.next.to_string() } else { multiple(option.next, self.advice.continuing().next) }
    }

    fn in_all(&self, option: &Priced) -> String {
        let continuing = self.advice.continuing().expected;
        if self.in_dollars { option.expected.roughly() } else { format!("~{}", multiple(option.expected, continuing)) }
    }
}

fn keeps_when_held(offer: Offer) -> String {
    if offer.is_reset() { offer.keeps().to_owned() } else { format!("{} {THEN_QUIET}", offer.keeps()) }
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
