//! The curve as bars.

use rewarm_economics::{Curve, Lifetime, spoken};

use crate::words::{Table, count, model_name, paragraph};
use crate::{Currency, Habits, Projection};

const LONGEST_BAR: f64 = 32.0;
/// Thrashing can cost ten times the least, which would flatten the rest.
pub(super) const TALLEST: f64 = 2.5;

pub fn curve(projection: &Projection) -> String {
    let Projection { currency, inputs, curve } = projection;
    let top = top(curve);
    let mut table =
        Table::new(&["compact at", if *currency == Currency::Usd { "cost" } else { "units" }, "resets", "", ""])
            .with_words(&[3, 4]);
    for point in &curve.points {
        let length = (point.cost.0.min(top) / top * LONGEST_BAR).round() as usize;
        let bar = "█".repeat(length) + if point.cost.0 > top { "▶" } else { "" };
        let zone = point.zone.map(|zone| zone.to_string()).unwrap_or_default();
        let threshold = format!("{}{}", point.threshold, if point.compactions == 0 { " (never)" } else { "" });
        table.row(threshold, [currency.figure(point.cost), point.compactions.to_string(), bar, zone]);
    }
    [paragraph("", &assumptions(inputs)), table.text(), paragraph("", &verdict(projection))].join("\n")
}

/// The highest cost that is drawn to scale.
pub(super) fn top(curve: &Curve) -> f64 {
    let highest = curve.points.iter().map(|point| point.cost.0).fold(f64::MIN_POSITIVE, f64::max);
    let bloat = curve.points.last().map_or(0.0, |point| point.cost.0);
    highest.min((curve.cheapest.cost.0 * TALLEST).max(bloat)).max(f64::MIN_POSITIVE)
}

pub(super) fn assumptions(inputs: &Habits) -> String {
    let cache = match inputs.lifetime {
        Lifetime::Expires(ttl) => format!("a cache of {}", spoken(ttl)),
        Lifetime::Fades => "a fading cache".to_owned(),
        Lifetime::Off => "no cache".to_owned(),
    };
    let source = match inputs.sessions {
        0 => "public sessions".to_owned(),
        sessions => format!("your {}", count(sessions, "session")),
    };
    format!(
        "{} of {} on {} in {}, with {cache}. Start-up {}; a request adds {} and writes {} ({}× at 200k); {:.0}% of \
         prompts miss. Defaults are from {source}.",
        count(inputs.turns as usize, "turn"),
        count(inputs.requests_per_turn as usize, "request"),
        model_name(&inputs.model),
        inputs.harness,
        inputs.startup,
        inputs.growth,
        inputs.output,
        inputs.reasoning_multiplier,
        inputs.miss_rate * 100.0,
    )
}

pub(super) fn verdict(Projection { currency, curve, .. }: &Projection) -> String {
    let cost = currency.spell(curve.cheapest.cost);
    let cheapest = match curve.cheapest.compactions {
        0 => format!("A session this short is cheapest with no compaction: {cost}."),
        _ => format!("Cheapest at {}: {cost}.", curve.cheapest.threshold),
    };
    let valley = match curve.valley {
        (from, to) if from < to => format!(" The valley runs from {from} to {to}."),
        _ => String::new(),
    };
    format!("{cheapest}{valley} This is a projection; `rewarm tune` replays your real sessions.")
}
