//! A `user` row. Few of them are the person's words: tool results, summaries and local commands go here too.

use serde::Deserialize;

use super::{response::Block, row::Line, tools};
pub use crate::content::text_of;
use crate::{Call, Detail, EventKind, Prompt, Text, Tool, content, json::Lazy, jsonl::Row};

/// How text that the harness wrote starts, in logs that do not say who wrote a row.
const HARNESS_TEXT: &[&str] = &[
    "<command-name>",
    "<local-command-",
    "<bash-",
    "<task-notification>",
    "<system-reminder>",
    "<ide_",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "Caveat: The messages below were generated",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "Tool loaded.",
    "This session is being continued from a previous conversation",
];

pub fn is_harness_text(text: &str) -> bool {
    HARNESS_TEXT.iter().any(|start| text.trim_start().starts_with(start))
}

/// `None` where the log is too old to say.
pub fn is_person(origin: Lazy) -> Option<bool> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Origin<'a> {
        kind: &'a str,
        #[serde(default)]
        as_user: bool,
    }
    origin.parse().map(|origin: Origin| origin.kind == "human" || origin.as_user)
}

fn append(whole: &mut Text, block: &Block, keep: bool) {
    content::append(whole, block.r#type, block.text, keep);
}

pub fn read(line: &Line, row: &mut Row, detail: Detail) {
    let Some(message) = &line.message else { return };
    let words = detail >= Detail::Words;
    if line.is_compact_summary.is_true() {
        return row.push(EventKind::Summary(text_of(message.content, words)));
    }
    let by_person = is_person(line.origin).unwrap_or(line.prompt_source.word() != "system") && !line.is_meta.is_true();
    let mut blocks: Vec<Block> = message.content.list();
    if message.content.is_string() {
        blocks.push(Block { text: message.content, ..Block::default() });
    }
    let answers_a_call = blocks.iter().any(|block| block.r#type.word() == "tool_result");
    let mut said = Text::default();
    for block in &blocks {
        let start = block.text.word();
        if block.r#type.word() == "tool_result" {
            if words {
                row.push(EventKind::ToolResult(tools::outcome(block, line.tool_use_result, detail)));
            }
        } else if start.starts_with("[Request interrupted by user") {
            row.push(EventKind::Interrupted);
        } else if !by_person || is_harness_text(start) {
            let mut text = Text::default();
            append(&mut text, block, words);
            row.push(EventKind::Injected(text));
            model_change(block.text, row);
        } else {
            append(&mut said, block, words);
        }
    }
    if said.bytes == 0 {
        return;
    } else if line.plan_content.is_present() {
        // Accepting a plan with "clear context" starts a session whose first prompt the harness writes.
        let text = match plan_in(&said.body) {
            Some(shown) => shown.to_owned(),
            None if words => line.plan_content.string(),
            None => String::new(),
        };
        row.push(EventKind::Call(Call::new(line.uuid.string(), Tool::Plan { text })));
        said.body = if words { "Implement the accepted plan.".to_owned() } else { String::new() };
    } else if said.body.starts_with("<command-message>") {
        let typed = [between(&said.body, "command-name"), between(&said.body, "command-args")].join(" ");
        said.body = typed.trim().to_owned();
    }
    let typed = line.prompt_source.word() != "sdk" && !line.is_sidechain.is_true();
    // Words beside a tool result are a comment that the person added on approving the call.
    row.push(EventKind::Prompt(Prompt { text: said, typed, mid_turn: answers_a_call }));
}

/// The plan as the model was shown it, without the harness's words around it.
fn plan_in(prompt: &str) -> Option<&str> {
    let plan = prompt.strip_prefix("Implement the following plan:")?;
    Some(plan.rsplit_once("If you need specific details from before").map_or(plan, |(plan, _)| plan).trim())
}

fn between<'a>(text: &'a str, tag: &str) -> &'a str {
    let inside = || Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0);
    inside().unwrap_or_default()
}

/// Until the next response, only the output of `/model` shows a switch. It gives an id, or a name like `Sonnet 5.6`.
pub fn model_change(text: Lazy, row: &mut Row) {
    if !text.word().starts_with("<local-command-stdout>Set model to") {
        return;
    }
    let text = strip_ansi_escapes::strip_str(between(&text.text(), "local-command-stdout")).to_lowercase();
    let words: Vec<&str> = text.split([' ', '`', '(', ')']).filter(|word| !word.is_empty()).skip(3).collect();
    let named = |at: usize| match words.get(at + 1).filter(|next| next.starts_with(|c: char| c.is_ascii_digit())) {
        Some(version) => format!("claude-{}-{}", words[at], version.replace('.', "-")),
        None => format!("claude-{}", words[at]),
    };
    let family = |word: &&str| matches!(*word, "opus" | "sonnet" | "haiku" | "fable" | "mythos");
    let id = words.iter().find(|word| word.contains("claude-")).map(|id| (*id).to_owned());
    if let Some(model) = id.or_else(|| words.iter().rposition(family).map(named)) {
        row.push(EventKind::Model(model));
    }
}
