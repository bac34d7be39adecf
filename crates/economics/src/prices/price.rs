//! One model's prices at one time, and the one sum that every cost in rewarm goes through.

use rewarm_session::{Tokens, Usage};
use serde::Deserialize;

use crate::Usd;

const MILLION: f64 = 1e6;

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub read: f64,
    pub write: f64,
    pub write_1h: f64,
}

impl Rates {
    pub(super) fn times(self, prompt: f64, output: f64) -> Rates {
        Rates {
            input: self.input * prompt,
            output: self.output * output,
            read: self.read * prompt,
            write: self.write * prompt,
            write_1h: self.write_1h * prompt,
        }
    }
}

/// A prompt size above which the whole request pays other rates.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Cliff {
    pub above: Tokens,
    pub rates: Rates,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub rates: Rates,
    pub cliff: Option<Cliff>,
    pub window: Option<Tokens>,
}

impl Price {
    /// The usual ratios, with one unit for an uncached input token. They rank the options for an unknown model.
    pub const UNITS: Price = Price {
        rates: Rates { input: MILLION, output: 5e6, read: 0.1e6, write: 1.25e6, write_1h: 2e6 },
        cliff: None,
        window: None,
    };

    /// Prices per token, with cache writes priced as input.
    pub fn flat(input: f64, read: f64, output: f64) -> Price {
        let rates = Rates { input, output, read, write: input, write_1h: input };
        Price { rates, cliff: None, window: None }.times(MILLION)
    }

    pub fn times(self, factor: f64) -> Price {
        let cliff = self.cliff.map(|cliff| Cliff { rates: cliff.rates.times(factor, factor), ..cliff });
        Price { rates: self.rates.times(factor, factor), cliff, ..self }
    }

    pub fn is_over_cliff(&self, prompt: Tokens) -> bool {
        self.cliff.is_some_and(|cliff| prompt > cliff.above)
    }

    pub fn cost(&self, usage: &Usage) -> Usd {
        self.cost_at(usage.prompt(), usage)
    }

    /// The cost of `usage` at the rates that a prompt of this size pays.
    pub fn cost_at(&self, prompt: Tokens, usage: &Usage) -> Usd {
        let rates = self.cliff.filter(|_| self.is_over_cliff(prompt)).map_or(self.rates, |cliff| cliff.rates);
        let parts = [
            (usage.input, rates.input),
            (usage.cache_read, rates.read),
            (usage.cache_write - usage.cache_write_1h, rates.write),
            (usage.cache_write_1h, rates.write_1h),
            (usage.output, rates.output),
        ];
        Usd(parts.iter().map(|(tokens, rate)| tokens.as_f64() * rate).sum::<f64>() / MILLION)
    }
}
