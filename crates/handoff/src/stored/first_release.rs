//! Rewrites a brief of 0.1.0 in today's marks. That release wrote lists under headings: each item starts with `- `, and
//! goes on in indented lines.

use std::borrow::Cow;

use crate::layout::{EDITED, END, Kind, RECORD, Section};

const KEYS: [&str; 2] = ["Drawn from the log of earlier work", "From before the compaction."];

/// What the items under a heading were.
#[derive(Clone, Copy, PartialEq)]
enum Items {
    /// Only the person's words, so one without a quotation mark is their edit.
    Quotes(Section),
    /// Sentences picked from messages. One without a quotation mark was pinned.
    Rules,
    Agents(Kind),
    Steps,
    /// Stated by rewarm, under this label.
    Facts(&'static str),
}

const HEADINGS: [(&str, Items); 16] = [
    ("## Goal, as first stated", Items::Quotes(Section::Conversation)),
    ("## Standing instructions and corrections", Items::Rules),
    ("## From the agent's summary at the last compaction", Items::Agents(Kind::Summary)),
    ("## Accepted plan", Items::Agents(Kind::Plan)),
    ("## Earlier turns (abridged, oldest first; what they decided still holds)", Items::Steps),
    ("## Latest request", Items::Quotes(Section::Conversation)),
    ("## Done on it so far (abridged, oldest first)", Items::Steps),
    ("## Last test and build results", Items::Steps),
    ("## Tasks", Items::Facts("Task: ")),
    ("## Where to pick up", Items::Facts("")),
    ("## Next goal", Items::Quotes(Section::Focus)),
    ("## Earlier findings and dead ends", Items::Agents(Kind::Reply)),
    ("## Files, most recent first", Items::Facts("")),
    ("## Workspace", Items::Facts("")),
    ("## Pointers", Items::Facts("")),
    ("## Left out", Items::Facts("")),
];

pub fn translate(text: &str) -> Cow<'_, str> {
    let is_key = |line: &str| KEYS.iter().any(|key| line.starts_with(key));
    if !text.lines().any(is_key) {
        return text.into();
    }
    let (mut lines, mut items, mut in_fence) = (Vec::<String>::new(), None, false);
    let conversation = Section::Conversation.heading();
    let prompt = Kind::Prompt.label();
    for line in text.lines().filter(|line| !is_key(line) && *line != "- The goal above.") {
        if line.starts_with("## ") || line == END {
            items = HEADINGS.iter().find(|(heading, _)| *heading == line.trim_end()).map(|(_, items)| *items);
            lines.push(match items {
                Some(Items::Quotes(section)) => section.heading().to_owned(),
                Some(Items::Rules) => Section::Pinned.heading().to_owned(),
                Some(Items::Facts(_)) => Section::Present.heading().to_owned(),
                Some(_) => conversation.to_owned(),
                None => format!("{conversation}\n{line}"),
            });
            continue;
        }
        let is_fence = line.starts_with("  ```");
        in_fence = (in_fence ^ is_fence) && line.starts_with("  ");
        let item = line.strip_prefix("- ");
        let quote = item.filter(|item| item.starts_with("> "));
        lines.push(match (items, item, quote) {
            (None, ..) => line.to_owned(),
            _ if is_fence => "  ```".to_owned(),
            _ if in_fence => line.to_owned(),
            (Some(Items::Rules), ..) if line.starts_with("  | (") => continue,
            (Some(Items::Rules), _, Some(quote)) if text.matches(&quote[2..]).nth(1).is_some() => continue,
            (Some(Items::Rules), _, Some(quote)) => format!("{prompt}\n{quote}\n{}", Section::Pinned.heading()),
            (Some(Items::Quotes(Section::Focus)), _, Some(quote)) => quote.to_owned(),
            (_, _, Some(quote)) => format!("{prompt}\n{quote}"),
            (Some(Items::Agents(kind)), Some(item), _) => format!("{}\n| {item}", kind.label()),
            (Some(Items::Steps), Some(item), _) => match item.strip_prefix("Agent: ") {
                Some(said) => format!("{}\n| {said}", Kind::Reply.label()),
                None => format!("{RECORD}{item}"),
            },
            (Some(Items::Facts(label)), Some(item), _) => {
                match item.strip_prefix("Edited").and_then(|it| it.split_once(": ")) {
                    Some((folder, names)) => format!("{RECORD}{EDITED}{}: {names}", folder.trim_start_matches(" in ")),
                    None => format!("{RECORD}{label}{item}"),
                }
            }
            _ => match line.strip_prefix("  ") {
                Some(quote) if quote.starts_with("> ") && lines.last().is_some_and(|it| it.starts_with(RECORD)) => {
                    format!("{prompt}\n{quote}")
                }
                Some(marked) if marked.starts_with(['>', '|']) => marked.to_owned(),
                Some(action) if items == Some(Items::Steps) => format!("{RECORD}{action}"),
                _ => line.to_owned(),
            },
        });
    }
    lines.join("\n").into()
}
