//! The attachments that stay in force, which Claude Code states again after a summary of its own.

use crate::{
    EventKind,
    json::{Lazy, Object},
    markup::inside,
};

const TOPICS: [&str; 9] = [
    "environment",
    "model",
    "output_style",
    "deferred_tools_delta",
    "agent_listing_delta",
    "mcp_instructions_delta",
    "skill_listing",
    "plan_mode",
    "auto_mode",
];

/// A new text of these takes the place of the old one, and so does that of a file. The others add to theirs.
const REPLACED: [&str; 4] = ["model", "output_style", "plan_mode", "nested_memory"];

pub fn read(attachment: &Object, rendered: Lazy) -> Vec<EventKind> {
    let kind = attachment["type"].word();
    let end = |topic: &str| EventKind::Reminder { topic: topic.to_owned(), text: None };
    let topic = match kind.strip_suffix("_exit") {
        Some(mode) if TOPICS.contains(&mode) => return vec![end(mode)],
        _ if kind == "edited_text_file" => return vec![end(&attachment["filename"].text())],
        _ if kind == "nested_memory" => attachment["path"].string(),
        _ if TOPICS.contains(&kind) => kind.to_owned(),
        _ => return Vec::new(),
    };
    let unwrapped = |block: &Object| {
        let text = block["content"].text();
        inside(&text, "system-reminder").unwrap_or(&text).trim().to_owned()
    };
    // A sparse one only points to the full one before it.
    let blocks = if attachment["reminderType"].word() == "sparse" { vec![] } else { rendered.objects() };
    let text = blocks.iter().map(unwrapped).collect::<Vec<_>>().join("\n");
    let replaced = (REPLACED.contains(&kind) && !text.is_empty()).then(|| end(&topic));
    replaced.into_iter().chain([EventKind::Reminder { topic, text: Some(text) }]).collect()
}
