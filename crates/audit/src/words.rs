//! Numbers, names, paragraphs and tables as the reports write them.

use comfy_table::{CellAlignment, presets};
use jiff::{Timestamp, tz::TimeZone};
use rewarm_economics::Usd;
use serde::Serialize;

use crate::{Currency, settings::grouped, stats::share};

const WIDTH: usize = 79;
pub const LONGEST_NAME: usize = 36;
/// Stands for a figure that cannot be had.
pub const UNKNOWN: &str = "-";

/// Text from a log or a file name, without what would steer a terminal, or break or reorder a line.
pub fn plain(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(steers, " ")
}

/// The same in at most `most` characters. The end is kept, since that is what tells paths apart.
pub fn ending(text: &str, most: usize) -> String {
    match text.char_indices().rev().nth(most - 2).filter(|_| text.chars().count() > most) {
        Some((start, _)) => format!("…{}", plain(&text[start..])),
        None => plain(text),
    }
}

/// The same with the start kept.
pub fn beginning(text: &str, most: usize) -> String {
    match text.char_indices().nth(most - 1).filter(|_| text.chars().count() > most) {
        Some((end, _)) => format!("{}…", plain(&text[..end])),
        None => plain(text),
    }
}

/// A local model is named by its file, and a Bedrock profile by an account. Only the last part of those is shown.
pub fn model_name(id: &str) -> String {
    let is_private = id.starts_with("arn:") || id.contains('\\') || id.starts_with('/') || id.matches('/').count() > 2;
    match if is_private { id.rsplit(['/', '\\']).next().unwrap_or(id) } else { id } {
        "" => "an unnamed model".to_owned(),
        name => ending(name, LONGEST_NAME),
    }
}

pub fn times(number: usize) -> String {
    if number == 1 { "once".to_owned() } else { count(number, "time") }
}

pub fn count(number: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") || noun.ends_with('s') { "es" } else { "s" };
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { plural })
}

pub fn known(value: Option<impl ToString>) -> String {
    value.map_or(UNKNOWN.to_owned(), |value| value.to_string())
}

pub fn percent(share: Option<f64>) -> String {
    known(share.map(|share| format!("{:.1}%", share * 100.0)))
}

/// To the whole percent, which is all that a glance takes in.
pub fn rough_percent(share: Option<f64>) -> String {
    known(share.map(|share| match share * 100.0 {
        percent if percent > 0.0 && percent < 0.5 => "<1%".to_owned(),
        percent => format!("{}%", percent.round() as i64),
    }))
}

/// "$3.10 (4%)".
pub fn amount_and_share(currency: Currency, amount: Usd, bill: Usd) -> String {
    format!("{} ({})", currency.spell(amount), rough_percent(share(amount, bill)))
}

pub fn local(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}

/// A number of requests that need not be whole, or be reached at all.
pub fn requests(number: Option<f64>) -> String {
    known(number.map(|number| match number {
        f64::INFINITY => "never".to_owned(),
        _ if number.fract() == 0.0 => format!("{number:.0}"),
        _ => format!("{number:.1}"),
    }))
}

pub fn figure(currency: Currency, cost: Option<Usd>) -> String {
    known(cost.map(|cost| currency.figure(cost)))
}

/// Wrapped, with `first` before its first line and as much space before the others. Paths stay whole.
pub fn paragraph(first: &str, text: &str) -> String {
    let hanging = " ".repeat(first.chars().count());
    let options = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(&hanging);
    let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
    textwrap::fill(text, options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

/// Cells for the terminal and the page alike. The first row is the head.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub rows: Vec<Vec<String>>,
    /// The columns that hold words, and so go to the left. Figures go to the right.
    pub words: Vec<usize>,
}

impl Table {
    pub fn new(head: &[&str]) -> Table {
        Table { rows: vec![head.iter().map(|&cell| cell.to_owned()).collect()], words: vec![0] }
    }

    pub fn with_words(mut self, columns: &[usize]) -> Table {
        self.words.extend(columns);
        self
    }

    pub fn row(&mut self, name: impl ToString, cells: impl IntoIterator<Item = String>) -> &mut Table {
        self.rows.push([name.to_string()].into_iter().chain(cells).collect());
        self
    }

    /// Rows for columns, which suits a few items with many figures.
    pub fn turned(&self) -> Table {
        let column = |index: usize| self.rows.iter().map(|row| row[index].clone()).collect();
        Table { rows: (0..self.rows[0].len()).map(column).collect(), words: vec![0] }
    }

    pub fn has_rows(&self) -> bool {
        self.rows.len() > 1
    }

    /// Indented.
    pub fn text(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).add_rows(&self.rows);
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((2, 0));
            if !self.words.contains(&index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt() + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_end_of_a_long_name() {
        assert_eq!([ending("/home/zoë/shop", 9), ending("a\u{1b}b", 3)], ["…zoë/shop", "a b"]);
    }
}
