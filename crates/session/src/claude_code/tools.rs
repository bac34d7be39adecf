//! Claude Code's tools and their results, in neutral terms.

use std::{collections::BTreeMap, sync::LazyLock};

use memchr::memmem::Finder;
use serde::Deserialize;

use super::{response::Block, user::text_of};
use crate::{Detail, Task, TaskStatus, Tool, ToolResult, ToolStatus, json::Lazy};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Input<'a> {
    #[serde(alias = "notebook_path")]
    file_path: Lazy<'a>,
    command: Lazy<'a>,
    run_in_background: Lazy<'a>,
    pattern: Lazy<'a>,
    url: Lazy<'a>,
    query: Lazy<'a>,
    plan: Lazy<'a>,
    todos: Lazy<'a>,
    content: Lazy<'a>,
    subject: Lazy<'a>,
    status: Lazy<'a>,
    #[serde(rename = "taskId")]
    task_id: Lazy<'a>,
    questions: Lazy<'a>,
    question: Lazy<'a>,
    description: Lazy<'a>,
    skill: Lazy<'a>,
}

/// False only for content that has no call of which [`Tool::shows_a_phase`] could hold.
pub fn may_show_a_phase(content: &str) -> bool {
    static NAME: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""name""#));
    let may_show = |at: usize| match content[at..].split('"').nth(3) {
        Some("Read" | "Grep" | "Glob" | "Task" | "Agent" | "WebFetch") => false,
        Some("Bash") => content.contains("commit"),
        _ => true,
    };
    NAME.find_iter(content.as_bytes()).any(may_show)
}

pub fn tool(name: &str, input: Lazy) -> Option<Tool> {
    let input: Input = input.parse()?;
    let status = |status: Lazy| TaskStatus::from_word(status.word());
    let background = input.run_in_background.is_true();
    Some(match name {
        "Read" => Tool::Read { path: input.file_path.some()? },
        "Edit" | "MultiEdit" | "NotebookEdit" | "Write" => {
            Tool::Edit { path: input.file_path.some()?, whole: name == "Write" }
        }
        "Bash" | "PowerShell" => Tool::Shell { command: input.command.string(), background },
        "Grep" => Tool::Search { pattern: input.pattern.string() },
        "WebFetch" => Tool::Fetch { url: input.url.string() },
        "WebSearch" => Tool::Fetch { url: input.query.string() },
        "ExitPlanMode" => Tool::Plan { text: input.plan.string() },
        "TodoWrite" => {
            let task = |todo: Input| Task { subject: todo.content.string(), status: status(todo.status) };
            Tool::Tasks(input.todos.list().into_iter().map(task).collect())
        }
        "TaskCreate" => {
            let lines: Vec<String> = [input.subject, input.description].into_iter().filter_map(Lazy::some).collect();
            Tool::TaskAdded { subject: lines.join("\n") }
        }
        "TaskUpdate" => Tool::TaskChanged {
            id: input.task_id.raw().trim_matches('"').to_owned(),
            subject: input.subject.some(),
            status: input.status.is_present().then(|| status(input.status)),
        },
        "AskUserQuestion" => {
            Tool::Ask { questions: input.questions.list().iter().map(|it: &Input| it.question.string()).collect() }
        }
        "Task" | "Agent" => Tool::Delegate { description: input.description.string(), background },
        "Skill" => Tool::Skill { name: input.skill.string() },
        _ => Tool::Other { name: name.to_owned() },
    })
}

/// What Claude Code logs beside a tool result, for its own use.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Extra<'a> {
    answers: Lazy<'a>,
    task: Lazy<'a>,
    id: Lazy<'a>,
    background_task_id: Lazy<'a>,
    is_async: Lazy<'a>,
    agent_id: Lazy<'a>,
}

/// By how that starts. Reads, edits and searches make up most of a log, and only `recall` needs what they gave.
pub fn is_about_files(extra: &str) -> bool {
    let starts =
        [r#"{"type":"text","file":"#, r#"{"filePath":"#, r#"{"type":"create""#, r#"{"mode":"#, r#"{"filenames":"#];
    starts.iter().any(|start| extra.starts_with(start))
}

pub fn outcome(block: &Block, extra: Lazy, detail: Detail) -> ToolResult {
    let is_about_files = is_about_files(extra.raw());
    let is_plain_output = extra.raw().starts_with(r#"{"stdout":"#) && !extra.raw().contains("backgroundTaskId");
    // An MCP tool logs a list here, which serde would read into the fields by position.
    let is_useful = extra.raw().starts_with('{') && !is_about_files && !is_plain_output;
    let extra: Extra = is_useful.then(|| extra.parse()).flatten().unwrap_or_default();
    let failed = block.is_error.is_true();
    let output = text_of(block.content, detail == Detail::Everything || failed || !is_about_files);
    let answers: BTreeMap<String, Lazy> = extra.answers.parse().unwrap_or_default();
    let status = if failed && output.body.starts_with("The user doesn't want to") {
        let reason = output.body.split_once("the user said:").map_or("", |(_, reason)| reason);
        // Newer versions add advice for the model after the person's words.
        let reason = reason.split("\n\nNote: The user's next message").next().unwrap_or_default();
        ToolStatus::Refused { reason: reason.trim().to_owned() }
    } else if failed {
        ToolStatus::Failed
    } else if answers.is_empty() {
        ToolStatus::Done
    } else {
        ToolStatus::Answered(answers.into_iter().map(|(question, answer)| (question, answer.string())).collect())
    };
    let handle = (extra.task.parse().and_then(|task: Extra| task.id.some()))
        .or_else(|| extra.background_task_id.some())
        .or_else(|| extra.agent_id.some().filter(|_| extra.is_async.is_true()));
    ToolResult { call: block.tool_use_id.string(), status, output, handle }
}
