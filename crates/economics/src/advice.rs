//! The policies: from a snapshot and the time to one action, and how loudly to say it.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use rewarm_session::Tokens;
use serde::{Deserialize, Serialize};

use crate::{
    Cache, ColdCause, CostModel, Factor, HostSettings, Params, Phase, Price, Priced, Prices, Quote, Snapshot, Usd, Way,
    forecast::Forecast,
};

/// The rule of thumb compacts a cold context above this size.
const RULE_OF_THUMB: Tokens = Tokens(80_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Continue,
    Compact,
    Fresh,
    Handoff,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Silent,
    Note,
    #[default]
    Hold,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    #[default]
    ExpectedCost,
    RuleOfThumb,
}

#[derive(Clone, Debug, Default)]
pub struct Advisor {
    pub policy: Policy,
    pub params: Params,
    pub prices: Prices,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub level: Level,
    pub context: Tokens,
    pub cache: Cache,
    /// The advised way first, then the others by rank. There are two ways to compact where a harness takes a summary.
    pub options: Vec<Priced>,
    /// False for an unknown model, whose costs are in units.
    pub in_dollars: bool,
    /// What a miss costs beyond a hit.
    pub miss_penalty: Usd,
    /// What, beside size and cache, bore most on the advice.
    pub factor: Option<Factor>,
}

impl Advice {
    pub fn best(&self) -> &Priced {
        &self.options[0]
    }

    pub fn action(&self) -> Action {
        self.best().way.action()
    }

    pub fn option(&self, way: Way) -> Option<&Priced> {
        self.options.iter().find(|option| option.way == way)
    }

    pub fn continuing(&self) -> &Priced {
        self.option(Way::Continue).expect("continuing is always priced")
    }
}

impl Advisor {
    /// The cost model for this session, and whether its prices are known.
    pub fn cost_model(&self, snapshot: &Snapshot, now: Timestamp) -> (CostModel, bool) {
        let price = self.quote(snapshot, now).map(|quote| quote.price);
        let window = self.prices.own_window(&snapshot.model).or(snapshot.settings.window);
        let model = CostModel {
            price: price.unwrap_or(Price::UNITS),
            lifetime: snapshot.lifetime,
            compactor: snapshot.compactor,
            settings: HostSettings { window, ..snapshot.settings },
            startup: snapshot.startup,
            params: self.params,
        };
        (model, price.is_some())
    }

    fn quote(&self, snapshot: &Snapshot, now: Timestamp) -> Option<Quote> {
        self.prices.quote(&snapshot.model, now, snapshot.serving, &snapshot.provider)
    }

    pub fn advise(&self, snapshot: &Snapshot, now: Timestamp) -> Advice {
        let (model, in_dollars) = self.cost_model(snapshot, now);
        let (cache, context) = (Cache::of(snapshot, now), snapshot.context());
        let forecast = Forecast::new(&model, snapshot, &cache);
        let with_brief = model.compactor.takes_summary.then_some(Way::CompactWithBrief);
        let ways = [Way::Continue, Way::Handoff, Way::Compact, Way::Fresh].into_iter().chain(with_brief);
        let mut options: Vec<Priced> = ways.map(|way| forecast.price(way)).collect();
        options.sort_by(|a, b| a.rank().total_cmp(&b.rank()));

        let leave_alone = context < self.params.floor || cache.cause == Some(ColdCause::Compacted);
        let busy = snapshot.pace.rapid || matches!(snapshot.phase, Phase::MidRefactor { .. });
        let action = match self.policy {
            _ if leave_alone => Action::Continue,
            Policy::ExpectedCost => options[0].way.action(),
            Policy::RuleOfThumb if cache.was_lost() && context > RULE_OF_THUMB && !busy => Action::Compact,
            Policy::RuleOfThumb => Action::Continue,
        };
        let advised = options.iter().position(|option| option.way.action() == action).unwrap_or_default();
        options[..=advised].rotate_right(1);

        let factor = Factor::of(snapshot, &model, &forecast, action).filter(|_| !leave_alone);
        let level = match action {
            Action::Continue if matches!(factor, Some(Factor::CliffAhead(_))) => Level::Note,
            Action::Continue => Level::Silent,
            _ if cache.was_lost() => Level::Hold,
            _ => Level::Note,
        };
        Advice { level, context, cache, options, in_dollars, miss_penalty: model.miss_penalty(context), factor }
    }

    /// False only where the advice is sure to be silent, whatever the phase, pace and start-up size turn out to be.
    /// It spares the hook from reading further back than the last usage.
    pub fn could_speak(&self, glance: &Snapshot, now: Timestamp) -> bool {
        let mut keenest = glance.clone();
        keenest.startup = Tokens::ZERO;
        keenest.phase = Phase::Boundary(crate::Boundary::Committed);
        keenest.pace = crate::Pace { pauses: vec![std::time::Duration::MAX; 6], rapid: false };
        // Tool results that lie between the rows of the last response are out of a glance's sight.
        keenest.added += Tokens(10_000);
        // One reply is too little to tell logged rates from.
        let is_guess = || self.quote(glance, now).is_some_and(|quote| quote.from_log);
        glance.last.is_none()
            || (keenest.context() >= self.params.floor
                && (is_guess() || self.advise(&keenest, now).level > Level::Silent))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Action::Continue => "continue",
            Action::Compact => "compact",
            Action::Fresh => "fresh",
            Action::Handoff => "handoff",
        })
    }
}

impl FromStr for Policy {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Policy, Self::Err> {
        Policy::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}
