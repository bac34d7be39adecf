//! A chart as the template draws it: shapes whose places are already in SVG units.

use serde::Serialize;

const LEFT: f64 = 54.0;
const RIGHT: f64 = 18.0;
const TOP: f64 = 22.0;
const BOTTOM: f64 = 40.0;

#[derive(Debug, Default, Serialize)]
pub struct Plot {
    width: f64,
    height: f64,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    /// For those who cannot see it.
    pub description: &'static str,
    pub x_title: &'static str,
    pub y_title: &'static str,
    pub x_ticks: Vec<(f64, String)>,
    pub y_ticks: Vec<(f64, String)>,
    /// A class, the points of a polygon, and its caption with a place.
    pub areas: Vec<(&'static str, String, Option<Caption>)>,
    /// A class and the points of a polyline.
    pub lines: Vec<(&'static str, String)>,
    pub marks: Vec<Mark>,
}

#[derive(Debug, Serialize)]
pub struct Caption(pub f64, pub f64, pub String);

#[derive(Debug, Serialize)]
pub struct Mark {
    pub class: &'static str,
    pub x: f64,
    pub y: f64,
    pub tip: String,
}

impl Plot {
    pub fn new(width: f64, height: f64, description: &'static str) -> Plot {
        let (right, bottom) = (width - RIGHT, height - BOTTOM);
        Plot { width, height, left: LEFT, right, top: TOP, bottom, description, ..Plot::default() }
    }

    /// The place of a share of the way across.
    pub fn x(&self, share: f64) -> f64 {
        between(self.left, self.right, share)
    }

    /// The place of a share of the way up.
    pub fn y(&self, share: f64) -> f64 {
        between(self.bottom, self.top, share)
    }

    pub fn points(&self, shares: impl IntoIterator<Item = (f64, f64)>) -> String {
        shares.into_iter().map(|(x, y)| format!("{},{}", self.x(x), self.y(y))).collect::<Vec<_>>().join(" ")
    }

    pub fn mark(&mut self, class: &'static str, (x, y): (f64, f64), tip: String) {
        self.marks.push(Mark { class, x: self.x(x), y: self.y(y), tip });
    }

    /// Puts round ticks on the upright axis, and gives the value at its top, which is at least `most`.
    pub fn scale_y(&mut self, most: f64, label: impl Fn(f64) -> String) -> f64 {
        let most = most.max(1e-6);
        let magnitude = 10f64.powf((most / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * magnitude).into_iter().find(|step| most / step <= 5.0);
        let step = step.unwrap_or(magnitude * 10.0);
        let steps = (most / step).ceil();
        self.y_ticks = (0..=steps as u8).map(f64::from).map(|n| (self.y(n / steps), label(n * step))).collect();
        steps * step
    }
}

/// To a tenth, which no screen can tell from exact and which keeps the page small.
fn between(from: f64, to: f64, share: f64) -> f64 {
    let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
    ((from + (to - from) * share) * 10.0).round() / 10.0
}

/// At most `most` of the items, evenly spread.
pub fn thinned<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}
