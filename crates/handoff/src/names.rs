//! The identifiers that the work turns on.

use indexmap::IndexMap;
use rewarm_session::Tool;

use crate::{redact, story::Story, text::ends};

/// How many steps back are looked at, and how many it takes for a mention to count half.
const STEPS: usize = 200;
const HALF_WEIGHT: f64 = 25.0;

/// Weights, against a mention in prose. A block of code names much that is beside the point.
const SEARCHED: f64 = 2.0;
const IN_CODE: f64 = 0.3;

/// What the agent named or searched for, the most often and most lately first.
pub fn identifiers<'a>(story: &'a Story, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a str> {
    let mut found: IndexMap<&str, (f64, &str), foldhash::fast::RandomState> = IndexMap::default();
    for (age, step) in story.steps.iter().rev().take(STEPS).enumerate() {
        let searches = step.actions.iter().filter_map(|action| match action.tool {
            Tool::Search { pattern } => Some((pattern.as_str(), SEARCHED)),
            _ => None,
        });
        let mut in_code = false;
        let said = step.said.lines().map(|line| {
            in_code ^= line.trim_start().starts_with("```");
            (line, if in_code { IN_CODE } else { 1.0 })
        });
        for (text, weight) in said.chain(searches) {
            for name in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| is_identifier(word))
            {
                found.entry(name).or_insert((0.0, text)).0 += weight * rarity(name) / (1.0 + age as f64 / HALF_WEIGHT);
            }
        }
    }
    found.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
    // A password can look like an identifier, and only the line around it tells.
    found
        .into_iter()
        .filter(move |(name, (_, line))| wanted(name) && redact(&ends(line)).contains(name))
        .map(|(name, _)| name)
}

/// A name of many words is one thing in the code, while `fileName` is any number of variables.
fn rarity(name: &str) -> f64 {
    (name.len() as f64 / 16.0).clamp(0.5, 1.5)
}

fn is_identifier(word: &str) -> bool {
    let has_joint = |pair: &[u8]| (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()) || pair[0] == b'_';
    (6..=48).contains(&word.len())
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.as_bytes().windows(2).any(has_joint)
        && word.bytes().filter(u8::is_ascii_digit).count() <= 3
}

/// The functions and types that `code` defines, in the languages that introduce them by a keyword.
pub fn definitions(code: &str) -> impl Iterator<Item = &str> {
    const KEYWORDS: &[&str] =
        &["fn", "func", "fun", "function", "def", "class", "struct", "enum", "trait", "interface", "type"];
    const MODIFIERS: &[&str] =
        &["pub", "pub(crate)", "pub(super)", "export", "default", "async", "public", "private", "static", "abstract"];
    code.lines().filter_map(|line| {
        let mut rest = line.trim_start().split_once(' ')?;
        while MODIFIERS.contains(&rest.0) {
            rest = rest.1.split_once(' ')?;
        }
        let (_, named) = Some(rest).filter(|(keyword, _)| KEYWORDS.contains(keyword))?;
        // A method in Go names its receiver first.
        let named = if named.starts_with('(') { named.split_once(") ")?.1 } else { named };
        named.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|name| (2..=64).contains(&name.len()))
    })
}
