//! The tools of all harnesses in neutral terms. They differ mostly in how they spell names and arguments.

use crate::{
    Call, Detail, EventKind, Task, TaskStatus, Text, Tool, ToolResult, ToolStatus,
    json::{Lazy, Object},
};

/// The calls that one logged call stands for: a patch gives one for each file. Relative paths start at `folder`.
pub fn calls(id: &str, name: &str, input: &str, folder: &str, detail: Detail) -> Vec<Call> {
    if !detail.keeps_words() && !may_show_a_phase(name, input) {
        return Vec::new();
    }
    let fields = Object::parse(input, &[]).unwrap_or_default();
    let patch = matches!(name, "patch" | "apply_patch").then(|| fields.any(&["patchText", "input"]).some());
    let mut edits = patch.as_ref().map_or(Vec::new(), |patch| patched(patch.as_deref().unwrap_or(input), folder));
    if edits.is_empty() {
        edits.push((tool(name, &fields, folder), input));
    }
    numbered(id, name, edits, detail)
}

/// False for the commonest calls that are sure to show no phase of the work.
fn may_show_a_phase(name: &str, input: &str) -> bool {
    let is_any = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    !is_any(&["read", "grep", "glob"]) && (!is_any(&["bash", "shell", "exec_command"]) || input.contains("commit"))
}

/// Makes calls of tools and their inputs, with an id of its own for each.
pub fn numbered<S: Into<String>>(id: &str, name: &str, tools: Vec<(Tool, S)>, detail: Detail) -> Vec<Call> {
    let call = |(number, (mut tool, input)): (usize, (Tool, S))| {
        if !detail.keeps_words() && !tool.shows_a_phase() {
            return None;
        }
        let input = match (&mut tool, detail) {
            // Nobody has to parse it again to see that it commits.
            (Tool::Shell { command, .. }, Detail::Counts) => std::mem::replace(command, "git commit".to_owned()),
            (tool, _) if detail >= Detail::Words || matches!(tool, Tool::Ask { .. }) => input.into(),
            _ => String::new(),
        };
        let id = if number == 0 { id.to_owned() } else { format!("{id}#{number}") };
        Some(Call { id, tool, name: name.to_owned(), input })
    };
    tools.into_iter().enumerate().filter_map(call).collect()
}

fn tool(name: &str, input: &Object, folder: &str) -> Tool {
    let background = input.any(&["run_in_background", "background"]).is_true();
    let path = input.any(&["file_path", "path", "filePath", "notebook_path"]).some().map(|it| absolute(folder, &it));
    let text = |keys: &[&str]| input.any(keys).string();
    match (&*name.to_ascii_lowercase(), path) {
        ("read" | "view_image", Some(path)) => Tool::Read { path },
        ("edit" | "multiedit" | "notebookedit", Some(path)) => Tool::Edit { path, whole: false },
        ("write", Some(path)) => Tool::Edit { path, whole: true },
        ("bash" | "powershell" | "shell" | "shell_command" | "exec_command", _) => {
            Tool::Shell { command: command_line(input.any(&["command", "cmd"])), background }
        }
        ("grep" | "glob" | "find" | "ls" | "list", _) => Tool::Search { pattern: text(&["pattern", "path"]) },
        ("webfetch" | "websearch" | "codesearch" | "web_fetch" | "web_search" | "fetch_content", _) => {
            Tool::Fetch { url: text(&["url", "query"]) }
        }
        ("exitplanmode" | "plan_exit", _) => Tool::Plan { text: text(&["plan"]) },
        ("todowrite" | "update_plan", _) => {
            let task = |it: &Object| Task { subject: it.any(&["content", "step"]).string(), status: task_status(it) };
            Tool::Tasks(input.any(&["todos", "plan"]).objects().iter().map(task).collect())
        }
        ("taskcreate", _) => {
            Tool::TaskAdded { subject: [text(&["subject"]), text(&["description"])].join("\n").trim().to_owned() }
        }
        ("taskupdate", _) => Tool::TaskChanged {
            id: input["taskId"].raw().trim_matches('"').to_owned(),
            subject: input["subject"].some(),
            status: input["status"].is_present().then(|| task_status(input)),
        },
        ("askuserquestion" | "question" | "request_user_input", _) => {
            Tool::Ask { questions: input["questions"].objects().iter().map(|it| it["question"].string()).collect() }
        }
        ("task" | "agent" | "subagent", _) => {
            Tool::Delegate { description: text(&["description", "task"]), background }
        }
        ("spawn_agent", _) => Tool::Delegate { description: text(&["task_name", "message"]), background: true },
        ("skill", _) => Tool::Skill { name: text(&["skill", "name", "id"]) },
        _ => Tool::Other { name: name.to_owned() },
    }
}

fn task_status(task: &Object) -> TaskStatus {
    match task["status"].word() {
        "in_progress" => TaskStatus::Started,
        "completed" => TaskStatus::Done,
        "deleted" | "cancelled" => TaskStatus::Dropped,
        _ => TaskStatus::Pending,
    }
}

/// Each file in a patch of the kind that OpenAI's models write, with its part of the patch.
fn patched<'a>(patch: &'a str, folder: &str) -> Vec<(Tool, &'a str)> {
    let edit = |part: &'a str| {
        let (heading, diff) = part.split_once('\n').unwrap_or((part, ""));
        let (verb, path) = heading.split_once(": ")?;
        let edit = Tool::Edit { path: absolute(folder, path.trim()), whole: verb == "Add File" };
        matches!(verb, "Add File" | "Update File" | "Delete File" | "Move to").then_some((edit, diff))
    };
    patch.trim_start_matches("*** ").split("\n*** ").filter_map(edit).collect()
}

/// A command as it would be typed, from a string or from the arguments that started a shell.
pub fn command_line(command: Lazy) -> String {
    let list = (!command.is_string()).then(|| command.parse::<Vec<Lazy>>()).flatten();
    let words: Vec<String> = list.into_iter().flatten().map(Lazy::string).collect();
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

/// A result that belongs to no call yet.
pub fn result(failed: bool, mut output: Text) -> ToolResult {
    // Harnesses append words of their own for the model.
    for (start, end) in [("\n<system-reminder>", "</system-reminder>"), ("\nagentId: ", "</usage>")] {
        while let Some(at) = output.body.trim_end().strip_suffix(end).and_then(|rest| rest.rfind(start)) {
            output.body.truncate(at);
        }
    }
    let status = if failed { ToolStatus::Failed } else { ToolStatus::Done };
    ToolResult { call: String::new(), status, output, handle: None }
}

/// Each call, followed by the result that they share. The first gets the output.
pub fn with_result(calls: Vec<Call>, mut result: Option<ToolResult>) -> impl Iterator<Item = EventKind> {
    calls.into_iter().flat_map(move |call| {
        let own = result.as_mut().map(|shared| {
            let output = std::mem::take(&mut shared.output);
            ToolResult { call: call.id.clone(), output, ..shared.clone() }.into()
        });
        [Some(call.into()), own].into_iter().flatten()
    })
}

/// The event for a block of text or of reasoning in a response.
pub fn prose(block: &Object, detail: Detail) -> Option<EventKind> {
    match block["type"].word() {
        "text" if detail.keeps_words() => Some(EventKind::Reply(block["text"].sized(true))),
        "thinking" | "reasoning" if detail >= Detail::Words => {
            block.any(&["thinking", "text"]).some().map(|it| EventKind::Thought(it.into()))
        }
        _ => None,
    }
}
