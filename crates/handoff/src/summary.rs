//! Picks from a model's summary what the log does not give more cheaply.

use crate::text::has_phrase;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Intent,
    Lessons,
    /// What was under way and what was left.
    State,
}

const TOPICS: [(Topic, &str); 3] = [
    (Topic::Intent, "intent|goal|goals|objective|constraints|instructions"),
    (Topic::Lessons, "problem solving|decisions|discoveries|errors|critical context"),
    (Topic::State, "pending|current work|next step|next steps|progress|remaining"),
];

/// The sections on `topic`. A summary without sections is all intent.
pub fn on(topic: Topic, summary: &str) -> String {
    // A model may think aloud, with headings too, before the summary itself.
    let summary = summary.split_once("\nSummary:").map_or(summary, |(_, rest)| rest);
    let (mut kept, mut current, mut has_sections) = (String::new(), None, false);
    for line in summary.lines() {
        if let Some(title) = title(line) {
            current = TOPICS.iter().find(|(_, words)| has_phrase(&title, words)).map(|(topic, _)| *topic);
            has_sections |= current.is_some();
        } else if line.starts_with("If you need specific details") {
            break;
        }
        if current == Some(topic) {
            kept.extend([line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start(), "\n"]);
        }
    }
    if !has_sections && topic == Topic::Intent { summary.to_owned() } else { kept }
}

fn title(line: &str) -> Option<String> {
    let numbered = line.starts_with(|c: char| c.is_ascii_digit()) && line.trim_end_matches(['*', ' ']).ends_with(':');
    (line.len() < 60 && (numbered || line.starts_with("## ") || line.starts_with("# "))).then(|| line.to_lowercase())
}
