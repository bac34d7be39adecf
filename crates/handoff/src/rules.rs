//! Finds standing instructions among the person's words.
//!
//! This decides only what is kept longest. A rule that it misses stays in the brief as part of its message.

use foldhash::HashSet;

use crate::text::{clean, clip, ends, fold, has_phrase, sentences};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// A correction, or a limit on the work in hand.
    Passing,
    /// Meant to hold until it is taken back.
    Lasting,
}

/// These make a rule where they open a clause, but not in "it never returns" or "I don't see it".
const ORDERS: &str = "never|always|don't|dont|do not|avoid|only use|only ever|use only|prefer|remember|under no";
const PASSING_ORDERS: &str = "make sure|ensure|be sure|keep|leave|stop|only|no need|no more|no new|skip|use";
const LEADS: &str = "please|and|but|also|so|just|then|ok|okay|oh|btw|pls|yes|yeah|no|now|let's|lets|actually|bitte|und|aber|por favor|y|pero|пожалуйста|и|но";
const LASTING: &str = "from now on|going forward|in future|in the future|must|mustn't|should never|should always|\
    we never|we always|not allowed|forbidden|off limits|as a rule|i prefer|before every|before each|after every|\
    after each|every time you|whenever you|ask me before|ask before|without asking|\
    niemals|nie|immer|auf keinen fall|ab jetzt|ab sofort|künftig|in zukunft|bitte nicht|bitte keine|darfst|verboten|\
    grundsätzlich|jamais|toujours|désormais|ne pas|interdit|nunca|siempre|sempre|jamás|a partir de ahora|\
    de ahora en adelante|prohibido|não use|não faça|non usare|nooit|altijd|nigdy|zawsze|asla";
const LASTING_IN_OTHER_SCRIPTS: &str = "никогда|всегда|нельзя|\
    не надо|не нужно|запрещено|впредь|отныне|обязательно|ніколи|завжди|不要|必须|禁止|严禁|请勿|永远|始终|务必|一律|不得|\
    不准|不许|今后|从现在|必須|必ず|絶対|常に|今後|ないで|ないこと|ないように|てはいけ|厳禁|절대|항상|반드시|지 마|금지";
const ORDERS_ABROAD: &str = "keine|kein|keinen|vermeide|evita|избегай|никаких|no uses|no toques|no hagas|\
    no modifiques|no cambies|no borres|no añadas|no agregues|no subas|no edites|no elimines|no ejecutes|no escribas";
const CORRECTIONS: &str = "statt|anstatt|stattdessen|en vez de|en lugar de|au lieu de|em vez de|вместо|ではなく|じゃなく|\
    代わりに|而不是|不对|只能|只用|대신";
const NO: &[&str] = &["no,", "nein,", "non,", "não,", "нет,", "いいえ、", "いや、", "違う", "不，", "不是，"];
const PASSING: &str = "instead|make sure|let's not|lets not|i don't want|we don't want|don't need to|i'd rather|i'd prefer|i would prefer|\
    should not|shouldn't|should only|without adding|without changing|without touching|without using|without breaking|\
    not correct|that's wrong|that is wrong|not what i|i told you|i said|i meant|doesn't make sense|out of scope";
const FOR_NOW: &str = "for now|yet|this time|right now|today|for the moment";
const NO_RULE: &str = "never mind|don't worry|don't know|don't think|don't see|don't understand|not sure|must be a|\
    must have been|keep going|immer noch|noch immer|noch nie|keine ahnung|kein problem|keine sorge|toujours pas";
const RULE_HEADINGS: &str =
    "rules|constraints|requirements|conventions|guidelines|important|regeln|reglas|règles|правила|ルール|规则";

/// The longest rule, in characters.
const LONGEST: usize = 500;

/// In characters. A longer message is mostly a paste, whose "should" and "instead" are not the person's.
const TYPED: usize = 2_000;

pub fn force(sentence: &str) -> Option<Force> {
    let lower = sentence.to_lowercase().replace('’', "'");
    if has_phrase(&lower, NO_RULE) {
        return None;
    }
    // In "where we add but don't commit" the second verb has a subject, and so gives no order.
    let described =
        ["where we ", "when we ", "that we ", "where it ", "that it "].iter().filter_map(|it| lower.find(it));
    let described = described.min().map(|at| at..lower[at..].find([',', ';']).map_or(lower.len(), |end| at + end));
    let mut direct = lower.clone();
    described.into_iter().for_each(|range| direct.replace_range(range, ""));
    let clauses = direct
        .split([',', ';', ':', '—', '(', '，', '、', '；'])
        .flat_map(|part| part.split(" - "))
        .flat_map(|it| it.split(" but "));
    let clauses: Vec<&str> = clauses.flat_map(|part| part.split(" and ")).map(without_leads).collect();
    let asks = lower.ends_with(['?', '？']);
    // The last clause of a question gives no order, whatever it opens with.
    let told = &clauses[..clauses.len() - usize::from(asks)];
    let opens = |orders| told.iter().any(|clause| after(clause, orders).is_some());
    let orders = opens(ORDERS) || opens(ORDERS_ABROAD) || told.iter().any(|clause| forbids(clause));
    let lasts = || has_phrase(&lower, LASTING) || (!lower.is_ascii() && has_phrase(&lower, LASTING_IN_OTHER_SCRIPTS));
    if orders || (!asks && lasts()) {
        return Some(if has_phrase(&lower, FOR_NOW) { Force::Passing } else { Force::Lasting });
    }
    let corrects = (NO.iter().any(|no| lower.starts_with(no)) && lower.len() > 15)
        || (lower.len() < 220 && has_phrase(&lower, CORRECTIONS));
    // In a long sentence these words more often describe than direct.
    let directs = (lower.len() < 220 && opens(PASSING_ORDERS)) || (lower.len() < 170 && has_phrase(&lower, PASSING));
    let objects = after(clauses[0], "can we not|can you not|could you not|can you stop").is_some();
    // A short line that ends in a colon only introduces a paste.
    let introduces = lower.ends_with(':') && lower.len() < 100;
    (objects || (!asks && !introduces && (corrects || directs))).then_some(Force::Passing)
}

/// A negative imperative that no fixed phrase marks.
fn forbids(clause: &str) -> bool {
    const GERMAN: &str =
        "fass|fasse|ändere|lösche|benutze|verwende|nutze|nimm|mach|mache|pushe|committe|füge|rühr|schreib";
    let russian = clause.strip_prefix("не ").and_then(|rest| rest.split([' ', '.', '!']).next());
    russian.is_some_and(|verb| ["ай", "яй", "уй", "йте", "ши", "ди", "си", "вь"].iter().any(|end| verb.ends_with(end)))
        || (after(clause, GERMAN).is_some() && has_phrase(clause, "nicht|nichts|kein|keine|keinen|nur"))
        || clause.trim_start_matches('请').strip_prefix('别').is_some_and(|rest| !rest.starts_with(['的', '人', '名']))
}

/// What follows one of `words` at the start of `clause`.
fn after<'a>(clause: &'a str, words: &str) -> Option<&'a str> {
    // Every clause of every prompt comes here, and one search rules most of them out.
    clause.split([' ', '*']).next().filter(|first| words.contains(first))?;
    words.split('|').find_map(|word| clause.strip_prefix(word)?.strip_prefix([' ', '*']))
}

fn without_leads(mut clause: &str) -> &str {
    loop {
        clause = clause.trim_start_matches(|c: char| !c.is_alphabetic());
        match after(clause, LEADS) {
            Some(rest) => clause = rest,
            None => return clause,
        }
    }
}

/// The rules in one message, redacted and otherwise word for word.
pub fn rules_in(message: &str) -> Vec<(String, Force)> {
    let least = if message.chars().nth(TYPED).is_some() { Force::Lasting } else { Force::Passing };
    // Most messages hold none, and so need no redaction here.
    if find(&ends(message), least).is_empty() { Vec::new() } else { find(&clean(message), least) }
}

fn find(message: &str, least: Force) -> Vec<(String, Force)> {
    let mut found = Vec::new();
    let (mut in_code, mut in_list) = (false, false);
    for line in &unwrapped(message) {
        in_code ^= line.starts_with("```");
        if in_code || !is_prose(line) {
            continue;
        }
        let point = line.strip_prefix("- ").or_else(|| line.strip_prefix("* "));
        if in_list && (point.is_some() || line.starts_with(|c: char| c.is_ascii_digit())) {
            found.push((clip(point.unwrap_or(line), LONGEST), Force::Lasting));
            continue;
        }
        let heading = line.len() < 40 && (line.ends_with([':', '：']) || line.starts_with('#'));
        in_list = heading && has_phrase(&line.to_lowercase(), RULE_HEADINGS);
        let mut before = "";
        for sentence in sentences(point.unwrap_or(line)) {
            if let Some(force) = force(sentence).filter(|force| *force >= least) {
                // "Don't do that" means nothing by itself.
                let leans = sentence.len() < 32 && has_phrase(sentence, "that|it|them|those");
                let rule = if leans { format!("{before} {sentence}") } else { sentence.to_owned() };
                found.push((clip(rule.trim(), LONGEST), force));
            }
            before = sentence;
        }
    }
    found
}

/// The lines of a message, with those joined that an editor broke in mid-sentence, and without a leading command.
fn unwrapped(message: &str) -> Vec<String> {
    let command = message.split_once(' ').filter(|(first, _)| first.rfind('/') == Some(0) && !first.contains('\n'));
    let (mut lines, mut broken) = (Vec::<String>::new(), false);
    for line in command.map_or(message, |(_, rest)| rest).lines().map(str::trim).filter(|line| !line.is_empty()) {
        match lines.last_mut().filter(|_| broken && line.starts_with(char::is_lowercase)) {
            Some(last) => last.extend([" ", line]),
            None => lines.push(line.to_owned()),
        }
        broken = (60..=120).contains(&line.len()) && !line.ends_with(['.', '!', '?', ':', ';']) && is_prose(line);
    }
    lines
}

/// False for quotations, code, diffs and logs.
fn is_prose(line: &str) -> bool {
    let marks = ["> ", "//", "/*", "+", "|", "{", "[", "$ ", "error:", "Error:", "warning:", "fatal:", "panic:"];
    !marks.iter().any(|mark| line.starts_with(mark))
        && !line.ends_with(['{', '}'])
        && ![" := ", "\\n", "(\""].iter().any(|code| line.contains(code) && !line.contains('`'))
}

/// The lasting rules that `memory`, the text of a CLAUDE.md or the like, lacks.
pub fn missing_rules<'a>(rules: &'a [String], memory: &str) -> Vec<&'a str> {
    let lines: Vec<HashSet<String>> = memory.lines().map(key_words).collect();
    let whole = fold(memory).to_lowercase();
    let known = |rule: &str| {
        let wanted = key_words(rule);
        // People reword a rule as they file it, so four fifths of its words on one line count.
        whole.contains(rule.to_lowercase().trim_end_matches(['.', '!', '。']))
            || lines.iter().any(|line| line.intersection(&wanted).count() * 5 >= wanted.len().max(1) * 4)
    };
    rules.iter().map(String::as_str).filter(|rule| force(rule) != Some(Force::Passing) && !known(rule)).collect()
}

fn key_words(text: &str) -> HashSet<String> {
    let lower = text.to_lowercase().replace('’', "'").replace("don't", "not").replace("never", "not");
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words.filter(|word| !matches!(*word, "the" | "please" | "and" | "are" | "always")).map(str::to_owned).collect()
}
