//! Secrets in the lines below their name: in a record's fields, in a table's column, or alone on a line.

use std::ops::Range;

use super::{
    REACH, after, before,
    cues::Rank,
    named::{Name, Tie, assigns, in_name, next_value, parts},
    place,
    value::{Look, Value, is_letter, look},
};

impl Name<'_> {
    /// In the next lines: the `value` or `default` of the record that has this name, or a random word that is by
    /// itself or in the block that the name opens.
    pub fn below(&self) -> Vec<Range<usize>> {
        let rest = &self.text[self.at.end..self.text.floor_char_boundary(self.at.end + REACH)];
        let mut lines = rest.lines().filter(|_| self.rank > Rank::Hint);
        let tail = lines.next().unwrap_or_default().split("</").next().unwrap_or_default();
        let next = lines.clone().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("```"));
        let is_word = |it: &&str| it.chars().all(|c| c.is_ascii_alphanumeric() || "+/_-!@#$%^&*".contains(c));
        let lone = next.filter(|it| is_word(it) && matches!(look(it, false), Look::Random | Look::Strong));
        let is_next_record = |line: &&str| line.contains('}') || parts(line).any(|it| it.eq_ignore_ascii_case("name"));
        let is_label = !tail.contains(is_letter) || (tail.split_whitespace().count() == 1 && tail.starts_with(' '));
        let fields = lines.clone().take(4).take_while(|line| is_label && !is_next_record(line));
        let opens_block = tail.trim_start_matches(['"', '\'', ':', '=', ' ']).starts_with('{')
            || !tail.contains(is_letter) && (assigns(tail) || self.text[self.at.clone()].starts_with("--"));
        let block = [tail].into_iter().chain(lines).take_while(|line| opens_block && !line.starts_with('}'));
        let last_words = block.take(5).filter_map(|line| line.split_whitespace().next_back());
        let members = last_words.map(|word| word.trim_matches(['"', '\'', ',', ';', '}', ']']));
        let members = members.filter(|word| is_word(word) && look(word, false) == Look::Random);
        let value = |line: &str| {
            let is_key = |it: &&str| ["value", "default", "text"].iter().any(|key| it.eq_ignore_ascii_case(key));
            let key = place(self.text, parts(line).find(is_key)?);
            let (gap, value) = next_value(self.text, key.end)?;
            let is_given = (assigns(gap) && !gap.contains('\n')) || self.text[..key.start].ends_with("--");
            (is_given && self.gives_away(&value, Tie::Told)).then_some(value)
        };
        let record = tail.split('}').next().unwrap_or_default();
        let option = ["--value", "\"value\""].iter().find_map(|key| Some(&record[record.find(key)?..]));
        let values = option.into_iter().chain(fields).filter_map(value).map(|it| it.place(self.text));
        values.chain(lone.into_iter().chain(members).map(|word| place(self.text, word))).collect()
    }

    /// The secrets below, if the name heads a column of a Markdown table or of CSV.
    pub fn column(&self) -> Option<Vec<Range<usize>>> {
        let (text, head, tail) = (self.text, before(self.text, self.at.start), after(self.text, self.at.end));
        let below = text[self.at.end + tail.len()..].strip_prefix('\n').filter(|_| self.rank > Rank::Hint)?;
        let rule = after(below, 0);
        let is_ruled = rule.contains("--") && rule.chars().all(|c| c.is_ascii_digit() || "|+-: \t→".contains(c));
        let is_csv = || {
            head.chars().chain(tail.chars()).all(|c| in_name(c) || "+, \t→".contains(c))
                && rule.contains(',')
                && !rule.contains(", ")
        };
        let bar = if is_ruled { '|' } else { is_csv().then_some(',')? };
        let (index, bars) = (head.matches(bar).count(), head.matches(bar).count() + tail.matches(bar).count());
        let rows = below[..below.floor_char_boundary(16 * REACH)].lines();
        let cells = rows.take_while(|row| row.matches(bar).count() == bars || *row == rule).filter_map(|row| {
            let cell = place(text, row.split(bar).nth(index)?.trim());
            Some(Value::at(&text[..cell.end], cell.start)).filter(|cell| self.gives_away(cell, Tie::Beside))
        });
        (bars > 0).then(|| cells.map(|cell| cell.place(text)).collect())
    }
}
