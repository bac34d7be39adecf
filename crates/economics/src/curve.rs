//! What an imagined session of even growth costs at each compaction threshold.

use std::time::Duration;

use rewarm_session::Tokens;
use serde::Serialize;

use crate::{CostModel, Usd, simulation::Simulation};

/// In thousands: closest where the curve bends.
const THRESHOLDS: [u64; 19] = [20, 25, 30, 35, 40, 50, 65, 80, 100, 125, 150, 175, 200, 250, 300, 400, 500, 700, 900];
/// The valley costs at most this many times the least.
const VALLEY: f64 = 1.05;
/// Thrashing and bloat cost more than this many times the least.
const WALL: f64 = 1.2;

/// The shape of the work. Its growth, output and start-up size are in the [`CostModel`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workload {
    /// Prompts.
    pub turns: u32,
    pub requests_per_turn: u32,
    /// The share of prompts that find the cache cold.
    pub miss_rate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum Zone {
    Thrashing,
    Valley,
    Bloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub threshold: Tokens,
    pub cost: Usd,
    pub compactions: usize,
    /// `None` on the slopes between the zones.
    pub zone: Option<Zone>,
}

/// By rising threshold, up to the model's window or the first threshold that the session never reaches.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    pub points: Vec<Point>,
    pub cheapest: Point,
    /// Its lowest and highest threshold.
    pub valley: (Tokens, Tokens),
}

impl Curve {
    pub fn of(model: &CostModel, workload: Workload) -> Curve {
        let mut points: Vec<Point> = Vec::new();
        let thresholds = THRESHOLDS.map(|thousands| Tokens(thousands * 1_000));
        // Below what a compaction leaves, every request compacts, so one such threshold stands for all.
        let left = model.compacted();
        for &threshold in &thresholds[thresholds.iter().rposition(|&it| it < left).unwrap_or_default()..] {
            let fits = model.latest_compaction(Tokens::ZERO).is_none_or(|latest| threshold <= latest);
            if points.last().is_some_and(|last| last.compactions == 0 || !fits) {
                break;
            }
            points.push(simulate(model, workload, threshold));
        }
        // Of equal costs the last, which compacts least.
        let cheapest = points.iter().rev().min_by(|a, b| a.cost.0.total_cmp(&b.cost.0));
        let cheapest = Point { zone: Some(Zone::Valley), ..*cheapest.expect("the first threshold is always tried") };
        let low = points.iter().filter(|point| point.cost <= cheapest.cost * VALLEY).map(|point| point.threshold);
        let valley = low.fold((cheapest.threshold, cheapest.threshold), |(from, to), at| (from.min(at), to.max(at)));
        for point in &mut points {
            let wall = point.cost > cheapest.cost * WALL;
            point.zone = match point.threshold {
                threshold if threshold < valley.0 => wall.then_some(Zone::Thrashing),
                threshold if threshold > valley.1 => wall.then_some(Zone::Bloat),
                _ => Some(Zone::Valley),
            };
        }
        Curve { points, cheapest, valley }
    }
}

fn simulate(model: &CostModel, workload: Workload, threshold: Tokens) -> Point {
    let within_turn = model.lifetime.miss_chance(Duration::ZERO);
    let miss_chance = |request| if request == 0 { workload.miss_rate.max(within_turn) } else { within_turn };
    let requests = (0..workload.turns).flat_map(|_| 0..workload.requests_per_turn);
    let first = model.request(model.startup, Tokens::ZERO, model.output(model.startup));
    let mut session = Simulation { context: model.startup, cost: first, resets: 0 };
    session.work(model, Some(threshold), requests.skip(1).map(miss_chance));
    Point { threshold, cost: session.cost, compactions: session.resets, zone: None }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use rewarm_session::Harness;

    use super::*;
    use crate::{Lifetime, ONE_HOUR, Params, Price, USUAL_STARTUP};

    fn usual() -> CostModel {
        CostModel {
            price: Price::UNITS,
            lifetime: Lifetime::Expires(ONE_HOUR),
            compactor: *Harness::ClaudeCode.compactor(),
            settings: Default::default(),
            startup: USUAL_STARTUP,
            params: Params::default(),
        }
    }

    #[test]
    fn with_a_real_start_up_prompt_the_projected_valley_thrashes() {
        let curve = Curve::of(&usual(), Workload { turns: 30, requests_per_turn: 12, miss_rate: 0.043 });
        let mut projected = curve.points.iter().filter(|point| point.threshold <= Tokens(65_000));
        assert!(projected.all(|point| point.zone == Some(Zone::Thrashing)), "{curve:?}");
        assert_eq!(curve.points.last().unwrap().zone, Some(Zone::Bloat));
    }

    #[test]
    fn a_short_session_is_cheapest_left_alone() {
        let curve = Curve::of(&usual(), Workload { turns: 2, requests_per_turn: 6, miss_rate: 0.0 });
        assert_eq!(curve.cheapest.compactions, 0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn misses_never_make_a_session_cheaper(turns in 1..40u32, requests_per_turn in 1..12u32, miss_rate in 0.0..1.0) {
            let [warm, cold] = [0.0, miss_rate].map(|miss_rate| Curve::of(&usual(), Workload { turns, requests_per_turn, miss_rate }));
            prop_assert!(warm.points.iter().zip(&cold.points).all(|(warm, cold)| warm.cost <= cold.cost));
            prop_assert!(cold.points.contains(&cold.cheapest));
        }
    }
}
