//! What the figures leave out.

use crate::{
    Problems, Unpriced,
    words::{count, ending, model_name, plain},
};

/// More of a kind would push the report off the screen. The JSON has them all.
const MOST_NAMED: usize = 3;

pub fn with_paths(unpriced: &[Unpriced], problems: &Problems) -> Vec<String> {
    let mut lines = Vec::from_iter(without_price(unpriced));
    if problems.skipped_lines > 0 {
        let files = some_of(problems.damaged_files.iter().map(|path| ending(path, 200)));
        lines.push(format!("Skipped {} in {files}.", count(problems.skipped_lines, "damaged line")));
    }
    let unreadable = &problems.unreadable_files;
    lines
        .extend(unreadable.iter().take(MOST_NAMED).map(|it| plain(&format!("Cannot read {}: {}.", it.path, it.cause))));
    if unreadable.len() > MOST_NAMED {
        lines.push(format!("Cannot read {}: --json lists them.", count(unreadable.len() - MOST_NAMED, "more file")));
    }
    lines
}

/// For a report that may be passed on.
pub fn without_paths(unpriced: &[Unpriced], problems: &Problems) -> Vec<String> {
    let left_out = [(problems.skipped_lines, "damaged line"), (problems.unreadable_files.len(), "unreadable file")];
    let left_out = left_out.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| format!("Skipped {}.", count(n, noun)));
    without_price(unpriced).into_iter().chain(left_out).collect()
}

fn without_price(unpriced: &[Unpriced]) -> Option<String> {
    (!unpriced.is_empty()).then(|| {
        format!(
            "No price for {}, of {}. Give --prices 1,0.1,5 to price everything in units.",
            count(unpriced.iter().map(|model| model.requests).sum(), "request"),
            some_of(unpriced.iter().map(|it| model_name(&it.model))),
        )
    })
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let named = names.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}
