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

pub fn read(attachment: &Object, rendered: Lazy) -> Option<EventKind> {
    let kind = attachment["type"].word();
    let topic = match kind.strip_suffix("_exit") {
        Some(mode) if TOPICS.contains(&mode) => return Some(EventKind::Reminder { topic: mode.into(), text: None }),
        _ if kind == "nested_memory" => attachment["path"].some()?,
        _ if TOPICS.contains(&kind) => kind.to_owned(),
        _ => return None,
    };
    let unwrapped = |block: &Object| {
        let text = block["content"].text();
        inside(&text, "system-reminder").unwrap_or(&text).trim().to_owned()
    };
    // A sparse one only points to the full one before it.
    let blocks = if attachment["reminderType"].word() == "sparse" { vec![] } else { rendered.objects() };
    Some(EventKind::Reminder { topic, text: Some(blocks.iter().map(unwrapped).collect::<Vec<_>>().join("\n")) })
}
