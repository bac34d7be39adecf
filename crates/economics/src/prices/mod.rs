//! What tokens cost: the embedded table, with the person's own prices on top.

mod id;
mod price;

use std::{collections::BTreeMap, sync::LazyLock};

use jiff::{Timestamp, civil::Date, tz::Offset};
use rewarm_session::{Service, Tokens};
use serde::Deserialize;

pub use self::{
    id::{canonical, same_model},
    price::{Cliff, Price, Rates},
};

const REGIONAL_FACTOR: f64 = 1.1;
const DISCOUNT_FACTOR: f64 = 0.5;
const PEAK_FACTOR: f64 = 2.0;
const USUAL_FAST_FACTOR: f64 = 2.0;
const ULTRAFAST_FACTOR: f64 = 3.0;

static TABLE: LazyLock<Table> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../data/prices.json")).expect("a test reads the table"));

#[derive(Deserialize)]
struct Table {
    date: Date,
    source: &'static str,
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    #[serde(borrow)]
    ids: Vec<&'static str>,
    window: Option<Tokens>,
    fast: Option<f64>,
    /// UTC hours on weekdays.
    #[serde(default)]
    peak_hours: Vec<(i8, i8)>,
    periods: Vec<Period>,
}

#[derive(Deserialize)]
struct Period {
    from: Option<Date>,
    rates: Rates,
    cliff: Option<Cliff>,
}

/// A person's prices for one model, in dollars per million tokens. Cache prices that are left out follow `input`.
#[derive(Clone, Debug, Default)]
pub struct Override {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub read: Option<f64>,
    pub write: Option<f64>,
    pub write_1h: Option<f64>,
    pub window: Option<Tokens>,
    /// Above this prompt size a request pays double for input and half as much again for output.
    pub cliff: Option<Tokens>,
}

/// How a request was served, as far as that changes its price.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Serving {
    pub service: Service,
    pub regional: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Prices {
    overrides: BTreeMap<String, Override>,
    flat: Option<Price>,
}

impl Prices {
    /// The same prices for every model, each per token.
    pub fn flat(input: f64, read: f64, output: f64) -> Prices {
        Prices { flat: Some(Price::flat(input, read, output)), ..Prices::default() }
    }

    /// Where the embedded table comes from, and when.
    pub fn provenance() -> (&'static str, Date) {
        (TABLE.source, TABLE.date)
    }

    /// Fails for a model that the table lacks, unless both its input and its output price are given.
    pub fn set(&mut self, model: &str, prices: Override) -> Result<(), String> {
        let id = canonical(model);
        let listed = listed(&id);
        if listed.is_none() && (prices.input.is_none() || prices.output.is_none()) {
            return Err(format!("rewarm has no prices for {model:?}, so give at least `input` and `output`"));
        }
        self.overrides.insert(listed.map_or(id, |model| model.ids[0].to_owned()), prices);
        Ok(())
    }

    /// `None` for a model that is not listed: a near name is no reason to guess.
    pub fn of(&self, model: &str, at: Timestamp, serving: Serving) -> Option<Price> {
        if self.flat.is_some() {
            return self.flat;
        }
        let id = canonical(model);
        let listed = listed(&id);
        let mut price = listed.and_then(|listed| listed.price(at));
        if let Some(own) = self.overrides.get(listed.map_or(&*id, |listed| listed.ids[0])) {
            price = Some(own.apply(price));
        }
        let service = match serving.service {
            Service::Standard => 1.0,
            Service::Fast => listed.and_then(|listed| listed.fast).unwrap_or(USUAL_FAST_FACTOR),
            Service::Ultrafast => ULTRAFAST_FACTOR,
            Service::Discounted => DISCOUNT_FACTOR,
        };
        let region = if serving.regional || id::is_regional(model) { REGIONAL_FACTOR } else { 1.0 };
        Some(price?.times(service * region))
    }
}

fn listed(id: &str) -> Option<&'static Model> {
    let models = || TABLE.models.iter();
    models().find(|model| model.ids[0] == id).or_else(|| models().find(|model| model.ids.contains(&id)))
}

impl Model {
    fn price(&self, at: Timestamp) -> Option<Price> {
        let utc = Offset::UTC.to_datetime(at);
        let period = self.periods.iter().rfind(|period| period.from.is_none_or(|from| from <= utc.date()))?;
        let weekday = utc.weekday().to_monday_one_offset() <= 5;
        let peak = weekday && self.peak_hours.iter().any(|&(start, end)| (start..end).contains(&utc.hour()));
        let price = Price { rates: period.rates, cliff: period.cliff, window: self.window };
        Some(price.times(if peak { PEAK_FACTOR } else { 1.0 }))
    }
}

impl Override {
    fn apply(&self, listed: Option<Price>) -> Price {
        let base = listed.unwrap_or(Price::UNITS);
        let old = base.rates;
        // Cache prices are multiples of the input price, so they follow it.
        let scale = self.input.filter(|_| old.input > 0.0).map_or(1.0, |input| input / old.input);
        let rates = Rates {
            input: self.input.unwrap_or(old.input),
            output: self.output.unwrap_or(old.output),
            read: self.read.unwrap_or(old.read * scale),
            write: self.write.unwrap_or(old.write * scale),
            write_1h: self.write_1h.unwrap_or(old.write_1h * scale),
        };
        let cliff = match (self.cliff, base.cliff) {
            (Some(above), _) => Some(Cliff { above, rates: rates.times(2.0, 1.5) }),
            (None, Some(cliff)) => {
                let rates = rates.times(cliff.rates.input / old.input, cliff.rates.output / old.output);
                Some(Cliff { rates, ..cliff })
            }
            (None, None) => None,
        };
        Price { rates, cliff, window: self.window.or(base.window) }
    }
}
