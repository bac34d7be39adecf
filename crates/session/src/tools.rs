//! The tools of Codex, OpenCode and Pi in neutral terms. The three largely agree on names and arguments.

use serde::Deserialize;

use crate::{Call, CallArgs, Detail, EventKind, Task, TaskStatus, Text, Tool, ToolResult, ToolStatus, json::Lazy};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Input<'a> {
    #[serde(alias = "filePath", alias = "file_path")]
    path: Lazy<'a>,
    #[serde(alias = "cmd")]
    command: Lazy<'a>,
    background: Lazy<'a>,
    #[serde(rename = "patchText", alias = "input")]
    patch: Lazy<'a>,
    pattern: Lazy<'a>,
    url: Lazy<'a>,
    query: Lazy<'a>,
    #[serde(alias = "plan")]
    todos: Lazy<'a>,
    #[serde(alias = "step")]
    content: Lazy<'a>,
    status: Lazy<'a>,
    questions: Lazy<'a>,
    question: Lazy<'a>,
    description: Lazy<'a>,
    task_name: Lazy<'a>,
    name: Lazy<'a>,
    id: Lazy<'a>,
}

/// What one call did: a patch edits several files. Relative paths are taken from `folder`.
pub fn tools(name: &str, input: Lazy, folder: &str) -> Vec<Tool> {
    let input: Input = input.parse().unwrap_or_default();
    let background = input.background.is_true();
    let path = input.path.some().map(|path| absolute(folder, &path));
    vec![match (name, path) {
        ("read" | "view_image", Some(path)) => Tool::Read { path },
        ("edit" | "multiedit" | "write", Some(path)) => Tool::Edit { path, whole: name == "write" },
        ("patch" | "apply_patch", _) => return patched(&input.patch.text(), folder),
        ("bash" | "powershell" | "shell" | "shell_command" | "exec_command", _) => {
            Tool::Shell { command: command_line(input.command), background }
        }
        ("grep", _) => Tool::Search { pattern: input.pattern.string() },
        ("webfetch", _) => Tool::Fetch { url: input.url.string() },
        ("websearch" | "codesearch", _) => Tool::Fetch { url: input.query.string() },
        ("plan_exit", _) => Tool::Plan { text: String::new() },
        ("todowrite" | "update_plan", _) => {
            let task =
                |it: Input| Task { subject: it.content.string(), status: TaskStatus::from_word(it.status.word()) };
            Tool::Tasks(input.todos.list().into_iter().map(task).collect())
        }
        ("question" | "request_user_input", _) => {
            Tool::Ask { questions: input.questions.list().iter().map(|it: &Input| it.question.string()).collect() }
        }
        ("task" | "subagent", _) => Tool::Delegate { description: input.description.string(), background },
        ("spawn_agent", _) => Tool::Delegate { description: input.task_name.string(), background: true },
        ("skill", _) => Tool::Skill { name: input.name.or(input.id).string() },
        _ => Tool::Other { name: name.to_owned() },
    }]
}

/// The event that follows a call of one tool, if `detail` keeps it and the arguments say more.
pub fn call_args(tools: &[Tool], input: Lazy, detail: Detail) -> Option<EventKind> {
    match tools {
        [tool] if detail >= Detail::Words => CallArgs::of(tool, input).map(EventKind::CallArgs),
        _ => None,
    }
}

/// The edits of a patch in the format that OpenAI's models write.
pub fn patched(patch: &str, folder: &str) -> Vec<Tool> {
    let edit = |line: &str| {
        let (verb, path) = line.strip_prefix("*** ")?.split_once(": ")?;
        matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to")
            .then(|| Tool::Edit { path: absolute(folder, path.trim()), whole: verb == "Add File" })
    };
    patch.lines().filter_map(edit).collect()
}

/// A command as it would be typed, from a string or from the arguments that started a shell.
pub fn command_line(command: Lazy) -> String {
    let words: Vec<String> = command.list::<Lazy>().into_iter().map(Lazy::string).collect();
    match &words[..] {
        [] => command.string(),
        [_shell, .., flag, script] if matches!(&**flag, "-lc" | "-c" | "-Command" | "/c") => script.clone(),
        words => words.join(" "),
    }
}

/// Works on the text, since the log may come from another kind of system.
pub fn absolute(folder: &str, path: &str) -> String {
    let rooted = path.starts_with(['/', '\\', '~']) || path.as_bytes().get(1) == Some(&b':');
    if rooted || folder.is_empty() {
        return path.to_owned();
    }
    let separator = if folder.contains('\\') { '\\' } else { '/' };
    let mut whole = folder.trim_end_matches(separator).to_owned();
    for step in path.split(['/', separator]) {
        match step {
            "" | "." => {}
            ".." => whole.truncate(whole.rfind(separator).unwrap_or(whole.len())),
            step => {
                whole.push(separator);
                whole.push_str(step);
            }
        }
    }
    whole
}

/// Whether a read keeps the words of a call's output. A file's content is the bulk of a log, and tells little.
pub fn keeps_output(detail: Detail, is_read: bool, failed: bool) -> bool {
    detail == Detail::Everything || (detail == Detail::Words && (failed || !is_read))
}

pub fn status(failed: bool) -> ToolStatus {
    if failed { ToolStatus::Failed } else { ToolStatus::Done }
}

/// The events of one logged call that `detail` keeps. Each of its `tools` gets an id and an outcome of its own, and
/// the first gets the output.
pub fn call_events(
    id: &str,
    tools: Vec<Tool>,
    mut result: Option<(ToolStatus, Text)>,
    detail: Detail,
) -> Vec<EventKind> {
    let words = detail >= Detail::Words;
    let mut events = Vec::new();
    for (number, tool) in tools.into_iter().enumerate().filter(|(_, tool)| words || tool.shows_a_phase()) {
        let id = if number == 0 { id.to_owned() } else { format!("{id}#{number}") };
        events.push(EventKind::Call(Call::new(id.clone(), tool)));
        if let Some((status, output)) = result.as_mut().filter(|_| words) {
            let output = std::mem::take(output);
            events.push(EventKind::ToolResult(ToolResult { call: id, status: status.clone(), output, handle: None }));
        }
    }
    events
}
