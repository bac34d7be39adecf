//! Tells what the agent's sentences do: conclude, announce, ask or offer. But for punctuation, in English only.

use crate::text::{has_phrase, head, sentences};

const FINDING: &str = "root cause|the issue is|the problem is|the bug is|the cause|turns out|found the|won't work|\
    doesn't work|didn't work|does not work|did not work|didn't help|dead end|me revert|i reverted|i've reverted|\
    ruled out|not the cause|the fix is";
const INTENT: &str = "let me|i need|i should|i'll|i will|i must|we need|need to|needs to|next|i see|because";
const OFFER: &str = "want me to|shall i|should i|would you like|shall we";

pub fn is_finding(text: &str) -> bool {
    has_phrase(&text.to_lowercase(), FINDING)
}

/// Whether a reply opens by saying that a check went well.
pub fn reports_success(reply: &str) -> bool {
    const GOOD: &str = "pass|passes|passed|passing|green|clean|compiles|builds|succeeded";
    const DOUBT: &str =
        "not|no|don't|doesn't|didn't|but|except|if|whether|to|most|some|fail|fails|failed|failing|let me";
    let first = reply.lines().flat_map(sentences).next().unwrap_or_default().to_lowercase();
    has_phrase(&first, GOOD) && !has_phrase(&first, DOUBT)
}

/// The points of a list that `reply` introduces as work ahead, as in "I'll need to:".
pub fn to_do_list(reply: &str) -> Option<String> {
    const AHEAD: &str = "need to|i'll|i will|plan|steps|to do|remaining|the fix|changes needed";
    let introduces = |line: &str| {
        let last = sentences(line.trim_end_matches('*')).last().unwrap_or_default();
        last.ends_with(':') && has_phrase(&last.to_lowercase(), AHEAD)
    };
    let is_point =
        |line: &&str| line.starts_with("- ") || line.split_once(". ").is_some_and(|it| it.0.parse::<u8>().is_ok());
    let after = reply.lines().skip_while(|line| !introduces(line)).skip(1);
    let points = after.filter(|line| !line.is_empty() && !line.starts_with(' ')).take_while(is_point);
    let points: Vec<String> = points.take(8).map(|point| head(&point.replace("**", ""), 110)).collect();
    (points.len() > 1).then(|| points.join("\n"))
}

fn last_line(reply: &str) -> &str {
    reply.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().trim_end_matches(['*', ' '])
}

/// Whether a reply leads up to a call, which the log may not hold yet.
pub fn announces_more(reply: &str) -> bool {
    sentences(last_line(reply)).last().is_some_and(|last| {
        let intends =
            ["Let me ", "Now let me ", "Now I", "Need to ", "I need to "].iter().any(|it| last.starts_with(it));
        last.ends_with([':', '：']) || (intends && !last.starts_with("Let me know"))
    })
}

/// Whether a reply ends by offering to do something.
pub fn offers(reply: &str) -> bool {
    let last = last_line(reply);
    last.ends_with('?') && has_phrase(&last.to_lowercase(), OFFER)
}

/// The end of a reply that ends in a question. A bare "Shall I?" comes with the paragraph before it.
pub fn closing_question(reply: &str) -> Option<String> {
    let last = Some(last_line(reply)).filter(|last| last.contains(['?', '？']))?;
    let before = reply.lines().rev().filter(|line| !line.trim().is_empty()).nth(1);
    let before = before.filter(|line| last.len() < 45 && line.starts_with(char::is_alphabetic));
    Some(before.map_or_else(|| last.to_owned(), |before| format!("{before} {last}")))
}

/// The option of `reply` that an answer such as "B, nested" or "let's try 2" picks, with the line that explains it.
pub fn picked_option(reply: &str, answer: &str) -> Option<String> {
    let is_label = |word: &&str| matches!(word.as_bytes(), [b'1'..=b'6' | b'A'..=b'E']);
    let label = answer.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(4).find(is_label)?;
    let lines: Vec<&str> = reply.lines().collect();
    let at = lines.iter().rposition(|line| {
        let line = line.trim_start_matches(['#', '*', '-', '(', '|', ' ']);
        let named = line.strip_prefix("Option ").and_then(|rest| rest.strip_prefix(label));
        named
            .or_else(|| line.strip_prefix(label))
            .is_some_and(|rest| rest.starts_with(['.', ')', ':', '*']) || rest.starts_with(" |"))
    })?;
    let explanation = lines.get(at + 1).filter(|_| lines[at].len() < 70 && lines[at].ends_with(['*', ':']));
    Some(explanation.map_or_else(|| lines[at].to_owned(), |more| format!("{} {more}", lines[at])))
}

/// The start of each numbered point of `reply`, which an answer by numbers refers to.
pub fn numbered_points(reply: &str) -> Option<String> {
    let points =
        reply.lines().filter(|line| !line.starts_with(' ')).map(|line| line.trim_start_matches(['#', '*', ' ']));
    // Such as "2. Locks" or "Item 2: Locks".
    let is_number = |word: &str| word.strip_suffix(['.', ':', ')']).is_some_and(|it| it.parse::<u8>().is_ok());
    let points = points.filter(|line| line.split(' ').take(2).any(is_number));
    let points: Vec<String> = points.take(12).map(|point| head(&point.replace("**", ""), 70)).collect();
    (!points.is_empty()).then(|| points.join("\n"))
}

/// The last `count` sentences of a train of thought that conclude or intend something. The rest is deliberation.
pub fn upshot(thought: &str, count: usize) -> String {
    let all: Vec<&str> = thought.lines().flat_map(sentences).collect();
    let tells = |sentence: &&str| is_finding(sentence) || has_phrase(&sentence.to_lowercase(), INTENT);
    let mut kept: Vec<&str> = all.into_iter().rev().filter(tells).take(count).collect();
    kept.reverse();
    kept.join(" ")
}
