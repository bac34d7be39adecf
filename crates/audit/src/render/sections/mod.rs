//! The sentences and tables that the terminal and the page share.

pub mod avoidable;
pub mod compactions;
pub mod gaps;
pub mod savings;
pub mod spending;

use rewarm_economics::Usd;
use serde::Serialize;

use crate::{Currency, stats::share, words::rough_percent};

/// A finding or a recommendation, with what it is worth.
#[derive(Serialize)]
pub struct Item {
    pub amount: String,
    pub share: String,
    pub modelled: bool,
    pub headline: String,
    pub detail: String,
}

impl Item {
    fn new(currency: Currency, (amount, bill): (Usd, Usd), modelled: bool, headline: &str, detail: &str) -> Item {
        let (headline, detail) = (headline.to_owned(), detail.to_owned());
        Item { amount: currency.figure(amount), share: rough_percent(share(amount, bill)), modelled, headline, detail }
    }
}
