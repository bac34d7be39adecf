//! The embedded price table. Each model has a line, which is parsed only when it is asked for.

use std::sync::{LazyLock, OnceLock};

use jiff::{Timestamp, civil::Date, tz::Offset};
use rewarm_session::Tokens;
use serde::Deserialize;

use super::{Cliff, Price, Rates};

const TEXT: &str = include_str!("../../data/prices.json");
const PEAK_FACTOR: f64 = 2.0;

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| TEXT.lines().filter_map(Row::new).collect());

struct Row {
    ids: Vec<&'static str>,
    line: &'static str,
    model: OnceLock<Model>,
}

#[derive(Deserialize)]
pub struct Model {
    #[serde(borrow)]
    pub ids: Vec<&'static str>,
    /// Whose price this is. `None` for a usual price that is no one provider's.
    pub provider: Option<&'static str>,
    window: Option<Tokens>,
    pub fast: Option<f64>,
    /// UTC hours on weekdays.
    #[serde(default)]
    peak_hours: Vec<(i8, i8)>,
    periods: Vec<Period>,
}

#[derive(Deserialize)]
struct Period {
    from: Option<Date>,
    rates: Rates,
    cliff: Option<Cliff>,
}

#[derive(Deserialize)]
struct Provenance {
    source: &'static str,
    date: Date,
}

impl Row {
    fn new(line: &'static str) -> Option<Row> {
        let (ids, _) = line.strip_prefix(r#"{"ids":["#)?.split_once(']')?;
        let ids = ids.split(',').map(|id| id.trim_matches('"')).collect();
        Some(Row { ids, line: line.trim_end_matches(','), model: OnceLock::new() })
    }

    fn model(&self) -> &Model {
        self.model.get_or_init(|| serde_json::from_str(self.line).expect("a test reads every row"))
    }
}

/// The model with this canonical id. A model's own id goes before another's alias.
pub fn listed(id: &str) -> Option<&'static Model> {
    let own = ROWS.iter().find(|row| row.ids[0] == id);
    own.or_else(|| ROWS.iter().find(|row| row.ids.contains(&id))).map(Row::model)
}

pub fn provenance() -> (&'static str, Date) {
    let Provenance { source, date } = serde_json::from_str(TEXT).expect("a test reads the table");
    (source, date)
}

impl Model {
    pub fn price(&self, at: Timestamp) -> Option<Price> {
        let utc = Offset::UTC.to_datetime(at);
        let period = self.periods.iter().rfind(|period| period.from.is_none_or(|from| from <= utc.date()))?;
        let weekday = utc.weekday().to_monday_one_offset() <= 5;
        let peak = weekday && self.peak_hours.iter().any(|&(start, end)| (start..end).contains(&utc.hour()));
        let price = Price { rates: period.rates, cliff: period.cliff, window: self.window };
        Some(price.times(if peak { PEAK_FACTOR } else { 1.0 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_and_has_a_price() {
        let whole: serde_json::Value = serde_json::from_str(TEXT).unwrap();
        assert_eq!(ROWS.len(), whole["models"].as_array().unwrap().len());
        let today = Offset::UTC.to_timestamp(provenance().1.at(12, 0, 0, 0)).unwrap();
        for row in ROWS.iter() {
            assert_eq!(row.ids, row.model().ids);
            assert!(row.model().price(today).is_some_and(|price| price.rates.input > 0.0), "{}", row.line);
        }
    }
}
