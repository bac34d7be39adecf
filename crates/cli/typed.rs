//! Times and files as people type and save them.

use std::{fs, io, io::Read, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo, Timestamp};

/// Settings, configuration and briefs are a few kilobytes.
const LARGEST_FILE: u64 = 8 << 20;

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

/// The bytes of a small file, or `None` if there is no such file.
pub fn small_file(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = || {
        let metadata = match fs::metadata(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            metadata => metadata?,
        };
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= LARGEST_FILE, "it is over {} MiB", LARGEST_FILE >> 20);
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The text of a small file that a person may have saved from any editor.
pub fn text_file(path: &Path) -> Result<Option<String>> {
    Ok(small_file(path)?.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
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
