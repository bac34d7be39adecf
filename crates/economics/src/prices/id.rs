//! One spelling for a model's id, however a provider or gateway writes it.

/// `us.anthropic.claude-haiku-4-5-20251001-v1:0`, `claude-haiku-4-5@20251001` and `anthropic/claude-haiku-4.5` all
/// give `claude-haiku-4-5`.
pub fn canonical(id: &str) -> String {
    let id = id.trim().to_lowercase();
    let id = id.rsplit('/').next().unwrap_or_default();
    let ends_maker = |(at, _): &(usize, &str)| id[..*at].ends_with("anthropic") || id[..*at].ends_with("openai");
    let id = id.rmatch_indices('.').find(ends_maker).map_or(id, |(at, _)| &id[at + 1..]);
    let id = id.split(['[', '@']).next().unwrap_or_default();
    let mut words: Vec<&str> = id.split(['-', '.']).collect();
    let number = |word: &str, digits: usize| word.len() == digits && word.bytes().all(|byte| byte.is_ascii_digit());
    loop {
        let suffix = match words[..] {
            [_, .., "latest"] | ["claude", .., "v1" | "v1:0" | "v2:0"] => 1,
            [_, .., date] if number(date, 8) => 1,
            [_, .., year, month, day] if number(year, 4) && number(month, 2) && number(day, 2) => 3,
            _ => return words.join("-"),
        };
        words.truncate(words.len() - suffix);
    }
}

/// Whether going from model `from` to `to` keeps the cache. `to` may name only a family, as `claude-sonnet` does.
pub fn same_model(from: &str, to: &str) -> bool {
    if from == to {
        return true;
    }
    let (from, to) = (canonical(from), canonical(to));
    from == to || (!to.contains(|c: char| c.is_ascii_digit()) && from.starts_with(&format!("{to}-")))
}

/// A Bedrock profile that is tied to a region, as opposed to the global one.
pub fn is_regional(id: &str) -> bool {
    let profile = id.rsplit('/').next().unwrap_or_default();
    profile.split_once(".anthropic.").is_some_and(|(region, _)| region != "global")
}
