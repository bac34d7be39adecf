//! What a compaction cost beyond the work that it interrupted, and when it had earned that back.

use rewarm_session::{Tokens, Usage};

use crate::{Cliff, Price, Rates, Usd};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Payback {
    /// The summary call and the rebuild, less the normal request that the rebuild stood in for.
    pub incremental: Usd,
    /// On each later request. Negative where the context came out larger.
    pub saving: Usd,
}

impl Payback {
    pub fn new(price: &Price, incremental: Usd, before: Tokens, after: Tokens) -> Payback {
        Payback { incremental, saving: price.read(before) - price.read(after) }
    }

    /// In requests, with both contexts held still; `None` if never.
    pub fn requests(&self) -> Option<f64> {
        self.requests_growing(Usd::ZERO)
    }

    /// The same where the old context would have cost `more` to read at each request than at the one before.
    pub fn requests_growing(&self, more: Usd) -> Option<f64> {
        let (cost, saving) = (self.incremental.0, self.saving.0);
        if cost <= 0.0 && saving >= 0.0 {
            return Some(0.0);
        }
        // The root of n × saving + more × n (n + 1) / 2 = cost, in the form that also holds for no growth.
        let slope = saving + more.0 / 2.0;
        (saving > 0.0).then(|| 2.0 * cost / (slope + (slope * slope + 2.0 * more.0 * cost).sqrt()))
    }
}

impl Price {
    /// What it costs to find this many tokens in the cache.
    pub fn read(&self, tokens: Tokens) -> Usd {
        self.cost(&Usage { cache_read: tokens, ..Usage::default() })
    }

    /// These prices, had a cache read cost `share` of an uncached input token.
    pub fn with_reads_at(self, share: f64) -> Price {
        let repriced = |rates: Rates| Rates { read: rates.input * share, ..rates };
        let cliff = self.cliff.map(|cliff| Cliff { rates: repriced(cliff.rates), ..cliff });
        Price { rates: repriced(self.rates), cliff, ..self }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn free_reads_never_pay() {
        let payback = Payback::new(&Price::flat(1.0, 0.0, 5.0), Usd(1e5), Tokens(170_000), Tokens(60_000));
        assert_eq!(payback.requests(), None);
    }

    #[test]
    fn growth_adds_up_request_by_request() {
        let payback = Payback { incremental: Usd(11.0 + 12.0 + 13.0), saving: Usd(10.0) };
        assert_eq!((payback.requests(), payback.requests_growing(Usd(1.0))), (Some(3.6), Some(3.0)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_static_payback_is_an_upper_bound(cost in 0.0..1e6, saving in 1.0..1e5, more in 0.0..1e3) {
            let payback = Payback { incremental: Usd(cost), saving: Usd(saving) };
            prop_assert!(payback.requests_growing(Usd(more)) <= payback.requests());
        }
    }
}
