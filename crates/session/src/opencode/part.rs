//! One part of a message: text, or a tool call together with its result.

use crate::{
    Detail, EventKind, Text, Tool, ToolResult, ToolStatus,
    json::Object,
    markup::{first_attribute, inside},
    tools,
};

/// Whether this is text that the model sees.
pub fn is_text(part: &Object) -> bool {
    part["type"].word() == "text" && !part["ignored"].is_true()
}

/// MCP tools are named `server_tool`. Few of OpenCode's own have an underscore.
fn neutral_name(tool: &str) -> Box<str> {
    match tool.split_once('_').filter(|(server, _)| !matches!(*server, "apply" | "plan" | "mcp")) {
        Some((server, tool)) => format!("mcp__{server}__{tool}").into(),
        None => tool.into(),
    }
}

/// The tool that this part calls.
pub fn tool_name(part: &Object) -> Option<Box<str>> {
    (part["type"].word() == "tool").then(|| neutral_name(part.any(&["name", "tool"]).word()))
}

/// Adds what this part of a response shows.
pub fn read(part: &Object, folder: &str, detail: Detail, events: &mut Vec<EventKind>) {
    if part["type"].word() != "tool" {
        return events.extend(tools::prose(part, detail).filter(|_| !part["ignored"].is_true()));
    }
    let (id, name, state) =
        (part.any(&["callID", "id"]).word(), part.any(&["name", "tool"]).word(), part.child("state"));
    let mut calls = tools::calls(id, name, state["input"].raw(), folder, detail);
    let Some(first) = calls.first_mut() else { return };
    if let Tool::Other { name } = &mut first.tool {
        *name = neutral_name(name).into();
    }
    let has_ended = matches!(state["status"].word(), "completed" | "error");
    let mut result = has_ended.then(|| result(state, &first.tool, detail));
    let skill = match (&first.tool, &mut result) {
        (Tool::Skill { name }, Some(ToolResult { status: ToolStatus::Done, output, .. })) => {
            Some(EventKind::Skill { name: name.clone(), text: std::mem::take(output) })
        }
        _ => None,
    };
    events.extend(tools::with_result(calls, result).chain(skill));
}

fn result(state: &Object, tool: &Tool, detail: Detail) -> ToolResult {
    let (metadata, error) = (state["metadata"].object(), state["error"].object()["message"].or(state["error"]));
    let failed = state["status"].word() == "error" || !matches!(metadata["exit"].raw(), "" | "0");
    let keep = detail.keeps_output(matches!(tool, Tool::Read { .. }) && !failed);
    let output = error.or(state["output"]);
    let output = if output.is_present() { output.sized(keep) } else { state.content(keep) };
    let (mut result, error) = (tools::result(failed, output), error.text());
    if ["The user rejected", "The user dismissed", "The user declined"].iter().any(|it| error.contains(it)) {
        let reason = error.split_once("feedback:").map_or("", |(_, reason)| reason);
        result.status = ToolStatus::Refused { reason: reason.trim().to_owned() };
    } else if let (Tool::Ask { questions }, Some(answers)) = (tool, metadata["answers"].parse::<Vec<Vec<String>>>()) {
        let answers = answers.iter().map(|picked| picked.join(", "));
        result.status = ToolStatus::Answered(questions.iter().cloned().zip(answers).collect());
    } else if let Tool::Read { .. } = tool {
        let content = result.output.body.strip_prefix("<path>").and_then(|rest| inside(rest, "content"));
        let content = content.or_else(|| result.output.body.strip_prefix("<file>")?.strip_suffix("</file>"));
        result.output = content.map(|content| result.output.narrowed(content)).unwrap_or(result.output);
    } else if let Tool::Delegate { background, .. } = tool {
        result.handle = metadata.any(&["sessionID", "sessionId"]).some().filter(|_| *background);
        result.output = report(&result.output).unwrap_or(result.output);
    }
    result
}

fn report(text: &Text) -> Option<Text> {
    let tag =
        [("<task ", "task_result"), ("<subagent ", "subagent")].into_iter().find(|it| text.body.starts_with(it.0));
    inside(&text.body, tag?.1).map(|report| text.narrowed(report))
}

/// A synthetic message is a background subagent's report, or else a plugin's text.
pub fn report_or_supplied(text: Text) -> EventKind {
    match report(&text) {
        Some(report) => EventKind::Report { agent: first_attribute(&text.body), text: report },
        None => EventKind::Supplied(text),
    }
}
