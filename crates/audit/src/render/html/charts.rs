//! Labelled against true cost, interval against payback, and the curve.

use rewarm_economics::{Usd, Zone};
use serde::Serialize;

use super::plot::{Caption, Plot, thinned};
use crate::{
    Currency, Projection, Report,
    render::{curve, names::Names, sections::compactions},
    words::{count, figure, requests},
};

const MOST_BARS: usize = 5;
const MOST_DOTS: usize = 400;

/// The lengths are percentages of the longest.
#[derive(Serialize)]
pub struct Bar {
    name: String,
    labelled: (f64, String),
    truly: (f64, String),
}

pub fn labelled_against_true(report: &Report, names: &Names) -> Vec<Bar> {
    let sessions = compactions::sessions(report);
    let priced = sessions.iter().filter_map(|it| Some((it, it.labelled_cost?, it.true_cost?))).take(MOST_BARS);
    let longest = priced.clone().map(|(_, labelled, truly)| labelled.0.max(truly.0)).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |cost: Usd| ((cost.0.max(0.0) / longest * 100.0).round(), figure(report.currency, Some(cost)));
    let bars = priced.map(|(session, labelled, truly)| Bar {
        name: names.session(&session.session),
        labelled: bar(labelled),
        truly: bar(truly),
    });
    bars.collect()
}

/// Both axes are logarithmic and alike, so the diagonal parts those that paid from those that did not.
pub fn interval_against_payback(report: &Report) -> Option<Plot> {
    let known = report.compactions.iter().filter_map(|it| Some((it, it.payback_or_never()?)));
    let dots: Vec<_> = known.collect();
    let numbers = dots.iter().flat_map(|(it, payback)| [it.requests_after as f64, *payback]);
    let decades = numbers.filter(|number| number.is_finite()).reduce(f64::max)?.max(10.0).log10().ceil().min(5.0);
    let scale = |number: f64| number.max(1.0).log10() / decades;

    let mut plot = Plot::new(480.0, 290.0, "The requests that followed each compaction, against those it needed");
    (plot.x_title, plot.y_title) = ("requests needed to pay for itself", "had");
    for tick in (0..=decades as u32).map(|power| f64::from(10u32.pow(power))) {
        plot.x_ticks.push((plot.x(scale(tick)), tick.to_string()));
        plot.y_ticks.push((plot.y(scale(tick)), tick.to_string()));
    }
    let caption = Caption(plot.x(0.8), plot.y(0.08), "too short to pay".to_owned());
    plot.areas.push(("thrashing", plot.points([(0.0, 0.0), (1.0, 1.0), (1.0, 0.0)]), Some(caption)));
    for (it, payback) in thinned(dots, MOST_DOTS) {
        let class = it.paid_back.map_or("open", |paid| if paid { "paid" } else { "short" });
        let tip =
            format!("Needed {}, and was followed by {}", requests(Some(payback)), count(it.requests_after, "request"));
        plot.mark(class, (scale(payback), scale(it.requests_after as f64)), tip);
    }
    Some(plot)
}

pub fn cost_against_threshold(Projection { currency, curve, .. }: &Projection) -> Plot {
    let mut plot = Plot::new(1000.0, 270.0, "A session's cost against its compaction threshold");
    plot.x_title = "compaction threshold";
    plot.y_title = if *currency == Currency::Units { "units" } else { "" };
    let top = plot.scale_y(curve::top(curve), |cost| currency.figure(Usd(cost)));
    let step = 1.0 / curve.points.len() as f64;
    let across = |index: usize| (index as f64 + 0.5) * step;

    for (zone, class) in [(Zone::Thrashing, "thrashing"), (Zone::Valley, "valley"), (Zone::Bloat, "bloat")] {
        let is_in = |point: &rewarm_economics::Point| point.zone == Some(zone);
        if let Some((first, last)) = curve.points.iter().position(is_in).zip(curve.points.iter().rposition(is_in)) {
            let (from, to) = (first as f64 * step, (last + 1) as f64 * step);
            let caption = Caption(plot.x((from + to) / 2.0), plot.y(0.06), zone.to_string());
            plot.areas.push((class, plot.points([(from, 0.0), (from, 1.0), (to, 1.0), (to, 0.0)]), Some(caption)));
        }
    }
    let mut line = Vec::new();
    for (index, point) in curve.points.iter().enumerate() {
        let place = (across(index), point.cost.0 / top);
        let tip = format!("{}: {}", count(point.compactions, "compaction"), currency.spell(point.cost));
        plot.x_ticks.push((plot.x(place.0), point.threshold.to_string()));
        let class = if *point == curve.cheapest { "paid" } else { "point" };
        plot.mark(if place.1 > 1.0 { "beyond" } else { class }, place, tip);
        line.push(place);
    }
    plot.lines.push(("context", plot.points(line)));
    plot
}
