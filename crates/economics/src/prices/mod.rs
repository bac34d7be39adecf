//! What tokens cost: the person's own prices, else the table's for that provider, else those that the log shows.

mod id;
mod price;
mod provider;
mod table;

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::Date};
use rewarm_session::{Request, Service, Tokens};
use serde::Deserialize;

use self::table::listed;
pub use self::{
    id::{canonical, same_model},
    price::{Cliff, Price, Rates},
    provider::Provider,
};
use crate::config_values::{dollars, size};

const REGIONAL_FACTOR: f64 = 1.1;
const DISCOUNT_FACTOR: f64 = 0.5;
const USUAL_FAST_FACTOR: f64 = 2.0;
const ULTRAFAST_FACTOR: f64 = 3.0;
/// From 2027-03-01 UTC, in seconds since the epoch.
const LATER_ULTRAFAST: (i64, f64) = (1_803_859_200, 6.0);

/// A price, and whether it is what the log's own costs show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quote {
    pub price: Price,
    pub from_log: bool,
}

/// A person's prices for one model, in dollars per million tokens. Cache prices that are left out follow `input`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Override {
    #[serde(deserialize_with = "dollars")]
    pub input: Option<f64>,
    #[serde(deserialize_with = "dollars")]
    pub output: Option<f64>,
    #[serde(deserialize_with = "dollars")]
    pub read: Option<f64>,
    #[serde(deserialize_with = "dollars")]
    pub write: Option<f64>,
    #[serde(deserialize_with = "dollars")]
    pub write_1h: Option<f64>,
    #[serde(deserialize_with = "size")]
    pub window: Option<Tokens>,
    /// Above this prompt size a request pays double for input and half as much again for output.
    #[serde(deserialize_with = "size")]
    pub cliff: Option<Tokens>,
}

/// How a request was served, as far as that changes its price.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Serving {
    pub service: Service,
    pub regional: bool,
}

impl Serving {
    pub fn of(request: &Request) -> Serving {
        Serving { service: request.service, regional: request.regional }
    }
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
        table::provenance()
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

    /// The price at the provider that the table lists for this model.
    pub fn of(&self, model: &str, at: Timestamp, serving: Serving) -> Option<Price> {
        self.quote(model, at, serving, &Provider::default()).map(|quote| quote.price)
    }

    /// `None` for a model that is neither listed nor logged with a cost: a near name is no reason to guess.
    pub fn quote(&self, model: &str, at: Timestamp, serving: Serving, provider: &Provider) -> Option<Quote> {
        if let Some(price) = self.flat {
            return Some(Quote { price, from_log: false });
        }
        let listed = listed(&canonical(model));
        let in_table = listed.and_then(|listed| listed.price(at)).filter(|_| !provider.is_local());
        let service = match serving.service {
            Service::Standard => 1.0,
            Service::Fast => listed.and_then(|listed| listed.fast).unwrap_or(USUAL_FAST_FACTOR),
            Service::Ultrafast if at.as_second() >= LATER_ULTRAFAST.0 => LATER_ULTRAFAST.1,
            Service::Ultrafast => ULTRAFAST_FACTOR,
            Service::Discounted => DISCOUNT_FACTOR,
        };
        let surcharge = service * if serving.regional || id::is_regional(model) { REGIONAL_FACTOR } else { 1.0 };
        let logged = match listed.and_then(|listed| listed.provider) {
            Some(listed) if provider.may_be(listed) => None,
            // Logged costs have the surcharge in them already.
            _ => provider.price(in_table.unwrap_or(Price::UNITS)).map(|price| price.times(1.0 / surcharge)),
        };
        let own = self.own(model);
        let price = match (own, logged.or(in_table)) {
            (Some(own), known) if known.is_some() || own.input.is_some() => own.apply(known),
            (_, known) => known?,
        };
        Some(Quote {
            price: price.times(surcharge),
            from_log: logged.is_some() && !own.is_some_and(Override::sets_a_price),
        })
    }

    /// The window that the person gave for this model.
    pub(crate) fn own_window(&self, model: &str) -> Option<Tokens> {
        self.own(model)?.window
    }

    fn own(&self, model: &str) -> Option<&Override> {
        if self.overrides.is_empty() {
            return None;
        }
        let id = canonical(model);
        self.overrides.get(listed(&id).map_or(&*id, |listed| listed.ids[0]))
    }
}

impl Override {
    fn sets_a_price(&self) -> bool {
        [self.input, self.output, self.read, self.write, self.write_1h].iter().any(Option::is_some)
            || self.cliff.is_some()
    }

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
