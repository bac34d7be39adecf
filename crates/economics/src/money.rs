//! An amount of money.

use std::fmt;

use serde::{Deserialize, Serialize};

/// US dollars at API prices. Where prices are given in units, or a model has none, it holds units instead.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    PartialOrd,
    Serialize,
    Deserialize,
    derive_more::Add,
    derive_more::AddAssign,
    derive_more::Sub,
    derive_more::Mul,
    derive_more::Sum,
)]
#[serde(transparent)]
pub struct Usd(pub f64);

impl Usd {
    pub const ZERO: Usd = Usd(0.0);

    /// For a forecast, which has no business showing cents.
    pub fn roughly(self) -> String {
        match self.0 {
            ..0.095 => format!("~${:.2}", self.0),
            ..9.95 => format!("~${:.1}", self.0),
            _ => format!("~${:.0}", self.0),
        }
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self.0 {
            amount if amount > 0.0 && amount < 0.005 => "<$0.01".to_owned(),
            amount if amount <= -0.005 => format!("-${:.2}", -amount),
            amount => format!("${:.2}", amount.abs()),
        })
    }
}
