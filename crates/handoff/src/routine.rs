//! Tells, in any language, which texts only repeat the stock phrases of a session.

use foldhash::{HashMap, HashSet};

/// How much of a text is looked at, in bytes.
const OPENING: usize = 400;

/// A term is stock if this many texts hold it, and one in [`STOCK_SHARE`] of all.
const STOCK_TEXTS: usize = 5;
const STOCK_SHARE: usize = 25;

/// The words of a text. A script without spaces gives each pair of neighbouring characters instead.
pub fn terms(text: &str) -> Vec<&str> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}');
    let mut terms = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
        terms.extend(word.split(is_unspaced).filter(|part| !part.is_empty()));
        let pairs = word.char_indices().zip(word.chars().skip(1));
        let pairs = pairs.filter(|((_, first), second)| is_unspaced(*first) && is_unspaced(*second));
        terms.extend(pairs.map(|((at, first), second)| &word[at..at + first.len_utf8() + second.len_utf8()]));
    }
    terms
}

/// For each text, whether most of it consists of terms that many of the others use too.
pub fn formulaic<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<bool> {
    let openings: Vec<String> = texts.map(|text| text[..text.floor_char_boundary(OPENING)].to_lowercase()).collect();
    // "report7" and "report8" are one term.
    let each: Vec<HashSet<&str>> = openings
        .iter()
        .map(|text| terms(text).into_iter().map(|term| term.trim_matches(char::is_numeric)).collect())
        .collect();
    let mut holders: HashMap<&str, usize> = HashMap::default();
    each.iter().flatten().for_each(|term| *holders.entry(term).or_default() += 1);
    let least = STOCK_TEXTS.max(each.len() / STOCK_SHARE);
    // By length, since short words are stock in any text.
    let is_formulaic = |terms: &HashSet<&str>| {
        let stock: usize = terms.iter().filter(|term| holders[*term] >= least).map(|term| term.len()).sum();
        stock * 5 >= terms.iter().map(|term| term.len()).sum::<usize>() * 3
    };
    each.iter().map(is_formulaic).collect()
}
