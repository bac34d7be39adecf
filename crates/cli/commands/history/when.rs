//! A bound of `--since` or `--until`, as people type it.

use std::str::FromStr;

use jiff::{
    Error, Span, Timestamp, ToSpan, ZonedDateTime,
    civil::{Date, DateTime},
};

#[derive(Clone, Copy)]
pub enum When {
    Day(Date),
    /// The whole day that lies this far back.
    DaysAgo(Span),
    HoursAgo(Span),
    Local(DateTime),
    Instant(Timestamp),
}

impl When {
    pub fn start(self, now: &ZonedDateTime) -> Result<Timestamp, Error> {
        self.moment(now, 0)
    }

    /// The first moment after a day. A time ends where it starts.
    pub fn end(self, now: &ZonedDateTime) -> Result<Timestamp, Error> {
        self.moment(now, 1)
    }

    /// Whether it is so many minutes ago, which may have been meant as months.
    pub fn is_in_minutes(self) -> bool {
        matches!(self, When::HoursAgo(span) if span.get_minutes() > 0 && span.get_hours() == 0)
    }

    fn moment(self, now: &ZonedDateTime, days_later: i32) -> Result<Timestamp, Error> {
        let midnight = |day: Date| now.time_zone().to_timestamp(day.checked_add(days_later.days())?.into());
        match self {
            When::Day(day) => midnight(day),
            When::DaysAgo(span) => midnight(now.date().checked_sub(span)?),
            When::HoursAgo(span) => Ok(now.checked_sub(span)?.timestamp()),
            When::Local(time) => now.time_zone().to_timestamp(time),
            When::Instant(instant) => Ok(instant),
        }
    }

    fn ago(span: Span) -> When {
        let has_time = [span.get_hours().into(), span.get_minutes(), span.get_seconds()] != [0; 3];
        if has_time { When::HoursAgo(span) } else { When::DaysAgo(span) }
    }
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<When, &'static str> {
        // Only its case tells months from minutes.
        let months =
            typed.trim().trim_end_matches(" ago").strip_suffix('M').filter(|it| it.trim().parse::<f64>().is_ok());
        let typed = months.map_or_else(|| typed.trim().to_lowercase(), |number| format!("{number}mo"));
        // Only with the year first is it certain which number is the month.
        let day = |format| Date::strptime(format, &typed).ok().filter(|day| day.year() >= 1_000);
        let when = match &*typed {
            "today" => Some(When::DaysAgo(0.days())),
            "yesterday" => Some(When::DaysAgo(1.day())),
            _ => ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"].into_iter().find_map(day).map(When::Day),
        };
        when.or_else(|| typed.parse().ok().map(When::Instant))
            .or_else(|| typed.parse().ok().map(When::Local))
            .or_else(|| typed.parse().ok().map(|span: Span| When::ago(span.abs())))
            .ok_or("write a day as 2027-01-02, a time as 2027-01-02T14:00, 30d for 30 days ago, or 3M for 3 months ago")
    }
}
