//! Rewrites a brief of 0.1.0 in today's marks. That release wrote lists under headings: each item starts with `- `, and
//! goes on in indented lines.

use crate::layout::{END, Kind, RECORD, Section};

const KEYS: [&str; 2] = ["Drawn from the log of earlier work", "From before the compaction."];

/// For each heading, today's section and the kind of an item that is no quotation. Under a heading that held only the
/// person's words, such an item is their edit. Conclusions go where a later brief does not take them up.
const HEADINGS: [(&str, Section, Kind); 16] = [
    ("## Goal, as first stated", Section::Conversation, Kind::Added),
    ("## Standing instructions and corrections", Section::Pinned, Kind::Added),
    ("## From the agent's summary at the last compaction", Section::Conversation, Kind::Summary),
    ("## Accepted plan", Section::Conversation, Kind::Plan),
    ("## Earlier turns (abridged, oldest first; what they decided still holds)", Section::Conversation, Kind::Record),
    ("## Latest request", Section::Conversation, Kind::Added),
    ("## Done on it so far (abridged, oldest first)", Section::Conversation, Kind::Record),
    ("## Last test and build results", Section::Conversation, Kind::Record),
    ("## Tasks", Section::State, Kind::Record),
    ("## Where to pick up", Section::Names, Kind::Record),
    ("## Next goal", Section::Conversation, Kind::Added),
    ("## Earlier findings and dead ends", Section::Conversation, Kind::Reply),
    ("## Files, most recent first", Section::State, Kind::Record),
    ("## Workspace", Section::State, Kind::Record),
    ("## Pointers", Section::State, Kind::Record),
    ("## Left out", Section::Names, Kind::Record),
];

/// How that release began its items on the state and on where to pick up. Any other item there is the person's.
const OPENINGS: &str = "The latest|The person|The agent|The session|This session|These come|Nothing has|Next: |It |Its last|\
    In the background|Loose end|Task in|Named in|Newly|Edited|Read:|Read in |Project `|Shell in|Branch `|Uncommitted: |Last commits|\
    Committed,|Commands that|Also in play|Plan or spec|Skill: |https://|Not shown|To search|[";

pub fn translate(text: &str) -> String {
    let is_key = |line: &str| KEYS.iter().any(|key| line.starts_with(key));
    if !text.lines().any(is_key) {
        return text.to_owned();
    }
    let (mut lines, mut under, mut in_fence) = (Vec::<String>::new(), None, false);
    let entry = |kind: Kind, words: &str| format!("{}\n{}{words}", kind.label(), kind.margin().unwrap_or(RECORD));
    let is_added = |item: &str| !OPENINGS.split('|').any(|opening| item.starts_with(opening));
    for line in text.lines().filter(|line| !is_key(line) && *line != "- The goal above.") {
        if line.starts_with("## ") || line == END {
            under = HEADINGS.iter().find(|it| it.0 == line.trim_end()).map(|it| (it.1, it.2));
            lines.push(under.map_or(Section::Conversation, |it| it.0).heading().to_owned());
            lines.extend(under.is_none().then(|| line.to_owned()));
            continue;
        }
        let (section, kind) = under.unwrap_or((Section::Conversation, Kind::Added));
        let is_fence = line.starts_with("  ```");
        in_fence = (in_fence ^ is_fence) && line.starts_with("  ");
        let follows_record = lines.last().is_some_and(|last| last.contains(RECORD));
        lines.push(match line.split_at_checked(4).unwrap_or(("", line)) {
            _ if is_fence => "  ```".to_owned(),
            _ if in_fence || under.is_none() => line.to_owned(),
            // A rule was a sentence from a message, which the brief may also hold in its place.
            ("- > ", rule) if section == Section::Pinned && text.matches(rule).nth(1).is_some() => continue,
            ("  | ", _) if section == Section::Pinned => continue,
            ("- > ", words) => entry(Kind::Prompt, words),
            ("  > ", words) if follows_record => entry(Kind::Prompt, words),
            ("  > " | "  | ", _) => line[2..].to_owned(),
            _ if kind == Kind::Added || !line.starts_with(['-', ' ']) => line.to_owned(),
            _ if section != Section::Conversation && line.strip_prefix("- ").is_some_and(is_added) => line.to_owned(),
            _ if line.starts_with("- Agent: ") => entry(Kind::Reply, &line["- Agent: ".len()..]),
            _ => entry(kind, line[1..].trim_start()),
        });
    }
    lines.join("\n")
}
