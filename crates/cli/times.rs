//! Times as people type them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};

pub fn duration(typed: &str) -> Result<Duration, String> {
    let span = if typed.trim() == "0" { Ok(Span::new()) } else { typed.trim().to_lowercase().parse::<Span>() };
    let signed = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    signed
        .and_then(Duration::try_from)
        .map_err(|_| format!("{typed:?} is not a length of time: write it as 10m or 1h30m"))
}

pub fn instant(typed: &str) -> Result<Timestamp, String> {
    typed.trim().parse().map_err(|_| format!("{typed:?} is not a time with a zone: write it as 2027-01-02T10:00:00Z"))
}

#[cfg(test)]
mod tests {
    use super::duration;

    #[test]
    fn reads_lengths_of_time() {
        for (typed, seconds) in
            [("10m", 600), ("1h30m", 5400), ("1.5h", 5400), ("1H 30M", 5400), ("2 days", 172_800), ("0", 0)]
        {
            assert_eq!(duration(typed).unwrap().as_secs(), seconds, "{typed}");
        }
        for typed in ["", "10", "-5m", "soon", "1 month"] {
            assert!(duration(typed).unwrap_err().contains("10m or 1h30m"), "{typed}");
        }
    }
}
