//! A subscription's limits, and what a point of each costs. Providers do not publish that, so it is learnt.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::Limit;
use serde::{Deserialize, Serialize};

use crate::money::Usd;

/// Readings come in whole points, so a smaller movement teaches too little.
const FEWEST_POINTS: f64 = 10.0;
/// The requests of a forecast take about this long at the least.
const SHORTEST_WORK: Duration = Duration::from_mins(5);

/// The limits as last read, shortest window first. It is empty for someone who pays by the token.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan(pub Vec<Allowance>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    pub limit: Limit,
    /// What one point costs at API prices, once that has been learnt.
    pub point: Option<Usd>,
}

impl Plan {
    /// Those whose window has not been reset since it was read.
    pub fn current(&self, now: Timestamp) -> impl Iterator<Item = &Allowance> {
        self.0.iter().filter(move |allowance| allowance.limit.resets_at.is_none_or(|reset| reset > now))
    }

    /// The points that this cost takes of the shortest window.
    pub fn share(&self, cost: Usd) -> Option<f64> {
        self.0.first()?.share(cost)
    }

    /// The limits that are not reached yet, but would be by work of this cost before they reset.
    pub fn reached_by(&self, cost: Usd, now: Timestamp) -> impl Iterator<Item = &Allowance> {
        self.current(now.checked_add(SHORTEST_WORK).unwrap_or(now)).filter(move |allowance| {
            let left = 100.0 - allowance.limit.used_percent;
            left > 0.0 && allowance.share(cost).is_some_and(|share| share >= left)
        })
    }
}

impl Allowance {
    fn share(&self, cost: Usd) -> Option<f64> {
        Some(cost.0 / self.point?.0)
    }
}

/// The share of a limit that was used up after the request that ended `at`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub at: Timestamp,
    pub used_percent: f64,
}

impl Reading {
    /// A reading can be ahead of the log, whose last request may then be older than the window.
    pub fn of(limit: &Limit, at: Timestamp) -> Reading {
        Reading { at: window_start(limit).map_or(at, |start| at.max(start)), used_percent: limit.used_percent }
    }
}

pub fn window_start(limit: &Limit) -> Option<Timestamp> {
    limit.resets_at?.checked_sub(Duration::from_mins(limit.window_minutes.into())).ok()
}

/// Two readings of one window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    pub from: Reading,
    pub to: Reading,
}

impl Movement {
    pub fn starting(reading: Reading) -> Movement {
        Movement { from: reading, to: reading }
    }

    /// The movement up to a later reading. It ends where the limit is reached, and starts anew where it was refilled.
    pub fn then(self, reading: Reading) -> Movement {
        // Requests that overlap can end out of order, and so read a point or two less.
        const JITTER: f64 = 2.0;
        match self.to.used_percent {
            used if reading.used_percent < used - JITTER => Movement::starting(reading),
            100.0.. => self,
            _ => Movement { to: reading, ..self },
        }
    }

    pub fn teaches(&self) -> bool {
        self.points() >= FEWEST_POINTS
    }

    /// What a point cost, given all of the account's requests with the time at which each ended.
    pub fn point(&self, spending: impl Iterator<Item = (Timestamp, Usd)>) -> Option<Usd> {
        let spent: Usd = spending.filter(|(at, _)| self.from.at < *at && *at <= self.to.at).map(|(_, cost)| cost).sum();
        (self.teaches() && spent > Usd::ZERO).then(|| Usd(spent.0 / self.points()))
    }

    fn points(&self) -> f64 {
        self.to.used_percent - self.from.used_percent
    }
}

/// Whether both are readings of one window. Its reset time wavers by some seconds.
pub fn same_window(one: &Limit, other: &Limit) -> bool {
    const WAVERING: Duration = Duration::from_mins(2);
    let resets = one.resets_at.zip(other.resets_at);
    one.window_minutes == other.window_minutes
        && resets.is_none_or(|(one, other)| one.duration_since(other).unsigned_abs() < WAVERING)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: usize) -> Timestamp {
        Timestamp::from_second(second as i64).unwrap()
    }

    /// Each reading follows a request that cost $1.
    fn point(used: &[f64]) -> Option<Usd> {
        let mut readings =
            used.iter().enumerate().map(|(second, &used_percent)| Reading { at: at(second), used_percent });
        let first = Movement::starting(readings.next()?);
        readings.fold(first, Movement::then).point((0..used.len()).map(|second| (at(second), Usd(1.0))))
    }

    #[test]
    fn a_point_is_learnt_from_ten_or_more() {
        assert_eq!(point(&[20.0, 25.0, 29.0]), None);
        assert_eq!(point(&[20.0, 25.0, 30.0]), Some(Usd(0.2)));
        assert_eq!(point(&[20.0, 25.0, 24.0, 28.0, 30.0]), Some(Usd(0.4)));
    }

    #[test]
    fn a_limit_that_is_about_to_reset_is_not_reached() {
        let limit = Limit { window_minutes: 300, used_percent: 90.0, resets_at: Some(at(3_600)) };
        let plan = Plan(vec![Allowance { limit, point: Some(Usd(0.1)) }]);
        assert_eq!([0, 3_570].map(|now| plan.reached_by(Usd(2.0), at(now)).count()), [1, 0]);
    }

    #[test]
    fn spending_past_the_limit_or_before_a_refill_does_not_count() {
        assert_eq!(point(&[90.0, 100.0, 100.0, 100.0]), Some(Usd(0.1)));
        assert_eq!(point(&[50.0, 70.0, 0.0, 20.0]), Some(Usd(0.05)));
    }
}
