//! The policies: from a snapshot and the time to one action, and how loudly to say it.

use jiff::Timestamp;
use rewarm_session::Tokens;
use serde::{Deserialize, Serialize};

use crate::{
    Action, Autopilot, Cache, ColdCause, CostModel, Factor, HostSettings, Offer, Params, Phase, Price, Priced, Prices,
    Quote, Snapshot, Usd,
    forecast::{Forecast, Start},
};

/// The rule of thumb compacts a cold context above this size.
const RULE_OF_THUMB: Tokens = Tokens(80_000);
/// A note about less than this over the horizon is not worth its line.
const TRIFLE: Usd = Usd(0.25);
/// A read of the last usage alone does not see tool results that lie between the rows of that response.
const UNSEEN: Tokens = Tokens(10_000);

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
    /// The advised option first, then the others by rank.
    pub options: Vec<Priced>,
    /// The action that the harness's settings switch off, which is the last option.
    pub refused: Option<Action>,
    /// The model's summary, where the option to compact uses the brief.
    pub alternative: Option<Priced>,
    /// A compaction with the brief, whether or not it is among the options.
    pub by_brief: Priced,
    /// The lowest setting that would compact with the brief before the next request.
    pub autopilot: Option<Autopilot>,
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
        self.best().offer.action
    }

    pub fn option(&self, action: Action) -> &Priced {
        self.options.iter().find(|option| option.offer.action == action).expect("every action is priced")
    }

    /// Whether the option to compact uses the brief, and not the model's summary.
    pub fn compacts_with_brief(&self) -> bool {
        self.option(Action::Compact).offer.with_brief()
    }

    pub fn continuing(&self) -> &Priced {
        self.option(Action::Continue)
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
        let (advice, (model, _)) = (self.decide(snapshot, now), self.cost_model(snapshot, now));
        let forecast = Forecast::new(&model, Start::of(snapshot, &advice.cache), &snapshot.pace);
        let by_model = || forecast.price(Offer::model_summary(&model.compactor).in_phase(snapshot.phase));
        let alternative = advice.compacts_with_brief().then(by_model);
        Advice { alternative, autopilot: autopilot(&model, snapshot, &advice.cache), ..advice }
    }

    /// The advice without `alternative` and `autopilot`, which bear on no choice and take half of the time.
    pub(crate) fn decide(&self, snapshot: &Snapshot, now: Timestamp) -> Advice {
        let (model, in_dollars) = self.cost_model(snapshot, now);
        let (cache, context) = (Cache::of(snapshot, now), snapshot.context());
        let forecast = Forecast::new(&model, Start::of(snapshot, &cache), &snapshot.pace);
        let by_brief = forecast.price(Offer::brief_of(snapshot, &self.params).in_phase(snapshot.phase));
        let price = |offer: Offer| if offer.with_brief() { by_brief } else { forecast.price(offer) };
        let mut options = Offer::all(snapshot, &self.params).map(price).to_vec();
        let refused = snapshot.settings.refuses_to_compact.then_some(Action::Compact);
        let is_refused = |action| refused == Some(action);
        let rank = |option: &Priced| if is_refused(option.offer.action) { f64::INFINITY } else { option.rank() };
        options.sort_by(|a, b| rank(a).total_cmp(&rank(b)));

        let leave_alone = context < self.params.floor || cache.cause == Some(ColdCause::Compacted);
        let busy = snapshot.pace.is_rapid(cache.idle) || matches!(snapshot.phase, Phase::MidRefactor { .. });
        let action = match self.policy {
            _ if leave_alone => Action::Continue,
            Policy::ExpectedCost => options[0].offer.action,
            Policy::RuleOfThumb if is_refused(Action::Compact) => Action::Continue,
            Policy::RuleOfThumb if cache.was_lost() && context > RULE_OF_THUMB && !busy => Action::Compact,
            Policy::RuleOfThumb => Action::Continue,
        };
        let advised = options.iter().position(|option| option.offer.action == action).unwrap_or_default();
        options[..=advised].rotate_right(1);

        let mut advice = Advice {
            level: Level::Silent,
            context,
            cache,
            options,
            refused,
            alternative: None,
            by_brief,
            autopilot: None,
            in_dollars,
            miss_penalty: model.miss_penalty(context),
            factor: Factor::of(snapshot, &model, &forecast, action, cache.idle).filter(|_| !leave_alone),
        };
        let continuing = advice.continuing().expected;
        let note_about = |amount| if in_dollars && amount < TRIFLE { Level::Silent } else { Level::Note };
        advice.level = match action {
            Action::Continue if matches!(advice.factor, Some(Factor::CliffAhead(_))) => note_about(continuing),
            Action::Continue => Level::Silent,
            _ if cache.was_lost() => Level::Hold,
            _ => note_about(continuing - advice.best().expected),
        };
        advice
    }

    /// False where no autopilot would act, by the last usage and a start-up size that is no more than the real one.
    pub fn could_compact(&self, glance: &Snapshot, now: Timestamp) -> bool {
        let keenest = Snapshot { phase: Phase::Working, rebuilt: None, ..glance.clone() };
        let pays = || autopilot(&self.cost_model(glance, now).0, &keenest, &Cache::of(glance, now)).is_some();
        glance.takes_brief() && (self.is_guessing(glance, now) || pays())
    }

    /// One reply is too little to tell logged rates from.
    fn is_guessing(&self, glance: &Snapshot, now: Timestamp) -> bool {
        self.quote(glance, now).is_some_and(|quote| quote.from_log)
    }

    /// False only where the advice is sure to be silent, whatever the phase, pace and start-up size turn out to be.
    /// It spares the hook from reading further back than the last usage.
    pub fn could_speak(&self, glance: &Snapshot, now: Timestamp) -> bool {
        let mut keenest = glance.clone();
        keenest.startup = Tokens::ZERO;
        keenest.phase = Phase::Boundary(crate::Boundary::Committed);
        keenest.pace = crate::Pace { pauses: vec![std::time::Duration::MAX; 6], ..Default::default() };
        keenest.brief.kept = Some(Tokens::ZERO);
        // The smaller size is tried too, since the larger may lie past an auto-compaction that is just ahead.
        let speaks = |unseen| {
            self.decide(&Snapshot { added: glance.added + unseen, ..keenest.clone() }, now).level > Level::Silent
        };
        glance.last.is_none() || self.is_guessing(glance, now) || speaks(UNSEEN) || speaks(Tokens::ZERO)
    }

    /// The part of that test that needs no settings.
    pub fn could_reach_floor(&self, glance: &Snapshot) -> bool {
        glance.last.is_none() || glance.context() + UNSEEN >= self.params.floor
    }
}

fn autopilot(model: &CostModel, snapshot: &Snapshot, cache: &Cache) -> Option<Autopilot> {
    let can = snapshot.takes_brief() && cache.cause != Some(ColdCause::Compacted);
    let brief = can.then(|| Offer::brief_of(snapshot, &model.params))?;
    Autopilot::lowest(model, Start::of(snapshot, cache), brief, snapshot.phase, snapshot.rebuilt)
}
