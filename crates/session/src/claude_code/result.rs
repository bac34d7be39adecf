//! The result of a tool call.

use super::skim;
use crate::{
    Detail, EventKind, ToolResult, ToolStatus,
    json::{Lazy, Object},
    jsonl::Row,
    markup::inside,
    tools,
};

/// `extra` is what Claude Code logs beside the block, for its own use.
pub fn read(block: &Object, extra: Lazy, is_routine: bool, row: &mut Row, detail: Detail) {
    let (is_about_files, failed) = (skim::is_about_files(extra.raw()), block["is_error"].is_true());
    let is_plain_output = extra.raw().starts_with(r#"{"stdout":"#) && !skim::names_a_job(extra.raw());
    let extra = if is_about_files || is_plain_output { Object::default() } else { extra.object() };
    let mut result = tools::result(failed, block.content(failed || !is_routine && detail.keeps_output(is_about_files)));
    let (answers, task) = (extra["answers"].object(), extra["task"].object());
    if failed && result.output.body.starts_with("The user doesn't want to") {
        let reason = result.output.body.split_once("the user said:").map_or("", |(_, reason)| reason);
        // Newer versions add advice for the model after the person's words.
        let reason = reason.split("\n\nNote: The user's next message").next().unwrap_or_default();
        result.status = match reason.trim() {
            own if own.starts_with("The user wants to clarify") => ToolStatus::Answered(answers_so_far(own)),
            reason => ToolStatus::Refused { reason: reason.to_owned() },
        };
    } else if !failed && answers.entries().next().is_some() {
        result.status =
            ToolStatus::Answered(answers.entries().map(|(question, answer)| (question, answer.string())).collect());
    }
    let agent = extra["agentId"].some().filter(|_| extra["isAsync"].is_true());
    let handle = task["id"].or(extra["backgroundTaskId"]).some().or(agent);
    // The agent may fetch a background subagent's report itself.
    let is_report =
        detail.keeps_words() && task["task_type"].word() == "local_agent" && task["status"].word() == "completed";
    let report = is_report.then(|| std::mem::take(&mut result.output)).map(|whole| {
        let text = whole.narrowed(inside(&whole.body, "output").unwrap_or(&whole.body));
        EventKind::Report { agent: task["task_id"].string(), text }
    });
    row.push(ToolResult { call: block["tool_use_id"].string(), handle, ..result }.into());
    row.extend(report);
}

/// Where the person chose to talk about the questions, Claude Code writes the refusal itself. It lists each question,
/// with any answer on the next line.
fn answers_so_far(text: &str) -> Vec<(String, String)> {
    let pair = |item: &str| {
        let (question, rest) = item.split_once("\"\n").unwrap_or((item, ""));
        (question.to_owned(), rest.trim().strip_prefix("Answer: ").unwrap_or_default().to_owned())
    };
    text.split("\n- \"").skip(1).map(pair).collect()
}
