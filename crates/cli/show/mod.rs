//! Advice in words, tables and JSON.

pub mod advice;
pub mod json;
mod keys;
pub mod plan;

use comfy_table::{CellAlignment, Table, presets};
pub use rewarm_audit::render::plain as printable;

pub use self::keys::Keys;

/// An 80-column terminal leaves a hook this much.
pub const WIDTH: usize = 70;

/// Text from a log, safe to print, in at most `most` characters.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some(_) => printable(&text.chars().take(most - 1).chain(['…']).collect::<String>()),
        None => printable(text),
    }
}

/// Paths and ids are left whole, so that they can be copied.
pub fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(WIDTH).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Rows without borders. The columns in `numbers` are aligned to the right.
pub fn columns(rows: impl IntoIterator<Item = Vec<String>>, numbers: &[usize]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numbers.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

#[cfg(test)]
mod tests;
