//! What the caller decides about an audit.

use jiff::tz::TimeZone;
use rewarm_economics::{Advisor, Usd};
use rewarm_session::Tokens;
use serde::Serialize;

/// The context that a subagent is usually advised to stay below.
pub const WORKER_CEILING: Tokens = Tokens(50_000);

#[derive(Clone, Debug)]
pub struct Settings {
    /// Its prices are the audit's, and its advice is what a replay follows.
    pub advisor: Advisor,
    pub currency: Currency,
    pub worker_ceiling: Tokens,
    /// Where the person's days begin and end.
    pub zone: TimeZone,
    /// The person's home folder, which no project's name gives away.
    pub home: Option<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            advisor: Advisor::default(),
            currency: Currency::Usd,
            worker_ceiling: WORKER_CEILING,
            zone: TimeZone::UTC,
            home: None,
        }
    }
}

/// What the amounts are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Currency {
    Usd,
    /// Those of prices that the person gave per token.
    Units,
}

impl Currency {
    /// For a sentence, where the amount must name its unit.
    pub fn spell(self, amount: Usd) -> String {
        self.figure(amount) + if self == Currency::Units { " units" } else { "" }
    }

    /// For what one request saves, which is often under a cent.
    pub fn rate(self, amount: Usd) -> String {
        match self {
            Currency::Usd if amount > Usd::ZERO => format!("${:.4}", amount.0),
            _ => self.figure(amount),
        }
    }

    /// For a table or an axis.
    pub fn figure(self, amount: Usd) -> String {
        match (self, amount.0.abs()) {
            (Currency::Usd, _) => amount.to_string(),
            (Currency::Units, 0.0) => "0".to_owned(),
            (Currency::Units, ..100.0) => format!("{:.2}", amount.0),
            (Currency::Units, size @ ..1e6) => {
                format!("{}{}", if amount.0 < 0.0 { "-" } else { "" }, grouped(size.round() as usize))
            }
            (Currency::Units, _) => format!("{:.1}M", amount.0 / 1e6),
        }
    }
}

/// With a comma between the thousands.
pub(crate) fn grouped(number: usize) -> String {
    if number < 1_000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1_000), number % 1_000) }
}
