//! Tells what sounds like a rule. In a brief that only raises a message's priority, so a miss costs little.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashSet;

use crate::{redact, text::fold};

/// These make a rule where they open a clause, but not in "it never returns" or "I don't see it".
const ORDERS: &str = "never|always|don't|dont|do not|avoid|only use|use only|prefer|remember to";
const LASTING: &str = "from now on|going forward|in future|must|mustn't|should never|should always|we never|we always|\
    not allowed|forbidden|off limits|i prefer|before every|after every|whenever you|ask before|without asking|\
    niemals|nie|immer|auf keinen fall|ab jetzt|ab sofort|bitte nicht|bitte keine|verboten|jamais|toujours|désormais|\
    ne pas|interdit|nunca|siempre|sempre|jamás|a partir de ahora|prohibido|não use|non usare|nooit|altijd|nigdy|zawsze|\
    никогда|всегда|нельзя|не надо|запрещено|ніколи|завжди|不要|必须|禁止|请勿|永远|始终|务必|必須|必ず|絶対|常に|今後|ないで|\
    절대|항상|반드시|지 마|금지";
const PASSING: &str = "instead|make sure|stop|no need|let's not|should not|shouldn't|without|leave|i told you|i said";
const LIFTS: &str = "you can|you may|is fine|are fine|is ok|is okay|feel free|no longer|any more|anymore|go ahead and|\
    after all|darfst|tu peux|puedes|можно|可以";
/// These take something back without naming it.
const RETRACTIONS: &str = "forget what|ignore what|scratch that|changed my mind";
const NO_RULE: &str = "never mind|don't worry|don't know|don't think|don't see|don't understand|must be a|must have|\
    immer noch|noch nie|toujours pas|for now|yet|this time|right now|today";

#[derive(Clone, Copy, Default)]
pub struct Sound {
    pub rule: bool,
    /// Like the words with which a rule is lifted.
    pub lift: bool,
    pub retraction: bool,
    pub lasting: bool,
    doubtful: bool,
}

/// What a text in lower case sounds like.
pub fn sound(text: &str) -> Sound {
    static PHRASES: LazyLock<(AhoCorasick, Vec<&str>)> = LazyLock::new(|| {
        let lists = [ORDERS, LASTING, PASSING, LIFTS, RETRACTIONS, NO_RULE].into_iter();
        let (phrases, lists): (Vec<_>, _) = lists.flat_map(|list| list.split('|').map(move |it| (it, list))).unzip();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::ContiguousNFA)).prefilter(false);
        (builder.build(phrases).expect("a few short phrases"), lists)
    });
    let (text, mut sound) = (text.replace('’', "'"), Sound::default());
    for found in PHRASES.0.find_overlapping_iter(&text) {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        // Scripts without spaces have no word boundary to look for.
        let joins = |c: char| c.is_alphanumeric() && text[found.range()] < *"\u{2e80}";
        let opens_clause = || {
            let lead = ["please", "and", "but", "also"].iter().any(|lead| before.trim_end().ends_with(lead));
            lead || !before.trim_end().ends_with(char::is_alphanumeric)
        };
        match PHRASES.1[found.pattern()] {
            _ if before.ends_with(joins) || after.starts_with(joins) => {}
            NO_RULE => sound.doubtful = true,
            LIFTS => sound.lift = true,
            RETRACTIONS => (sound.lift, sound.retraction) = (true, true),
            list => {
                sound.rule = true;
                sound.lasting |= list == LASTING || (list == ORDERS && opens_clause());
            }
        }
    }
    sound
}

/// The sentences of a message that could go into a CLAUDE.md. Nothing marks a paste, so they come only from the first
/// line of a short message, and from before anything that may introduce someone else's text.
pub fn lasting_rules(message: &str) -> Vec<String> {
    let message = message.trim();
    if message.len() > 600 || message.lines().count() > 3 || message.lines().any(|line| line.trim().is_empty()) {
        return Vec::new();
    }
    let opening = redact(message.lines().next().unwrap_or_default());
    let message =
        [". ", "! ", "? ", "。", "！"].iter().fold(opening, |text, end| text.replace(end, &format!("{end}\n")));
    let introduces = |it: &str| {
        it.contains(['"', '“', '「', '：', '？'])
            || [": ", " says "].iter().any(|mark| it.contains(mark))
            || [":", "?", " this."].iter().any(|end| it.ends_with(end))
            || it.starts_with(['#', '>', '/', '<', '`'])
    };
    let is_rule = |sound: Sound| sound.lasting && !sound.doubtful;
    let typed = message.lines().map(fold).take_while(|sentence| !introduces(sentence));
    typed.filter(|sentence| is_rule(sound(&sentence.to_lowercase()))).collect()
}

/// The rules that `memory`, the text of a CLAUDE.md or the like, lacks.
pub fn missing_rules<'a>(rules: &'a [String], memory: &str) -> Vec<&'a str> {
    let lines: Vec<HashSet<String>> = memory.lines().map(key_words).collect();
    let whole = fold(memory).to_lowercase();
    let known = |rule: &str| {
        let wanted = key_words(rule);
        // People reword a rule as they file it, so four fifths of its words on one line count.
        whole.contains(rule.to_lowercase().trim_end_matches(['.', '!', '。']))
            || lines.iter().any(|line| line.intersection(&wanted).count() * 5 >= wanted.len().max(1) * 4)
    };
    rules.iter().map(String::as_str).filter(|rule| !known(rule)).collect()
}

fn key_words(text: &str) -> HashSet<String> {
    let lower = text.to_lowercase().replace('’', "'").replace("don't", "not").replace("never", "not");
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words.filter(|word| !matches!(*word, "the" | "please" | "and" | "are" | "always")).map(str::to_owned).collect()
}
