//! Tool calls. Codex logs what the model asked for and what it was told, and most versions also log what ran.
//! That last record is the best, and the only clear one where the model wraps its calls in a script.

use foldhash::HashMap;

use crate::{
    Call, Detail, EventKind, Text, Tool, ToolResult, ToolStatus,
    json::{Object, peek},
    tools::{self, absolute, command_line, numbered},
};

/// The tool that runs a script of calls.
pub const SCRIPT: &str = "exec";
/// The tools that fetch more of the output of a slow command, and of a slow script.
const POLLS: [&str; 2] = ["write_stdin", "wait"];
/// Codex cuts what the model sees of an output to about 10,000 tokens, and logs it whole.
const LONGEST_OUTPUT: usize = 40_000;

/// One of the lines about a call.
pub enum CallRecord {
    /// What the model asked for. `job` is the process or script whose output it fetches.
    Request { id: String, name: String, calls: Vec<Call>, job: Option<String> },
    /// What ran.
    Execution { id: String, name: String, folder: Option<String>, calls: Vec<Call>, result: Option<ToolResult> },
    /// What the model was told. `job` is the process or script, if it is still running.
    Output { id: String, result: ToolResult, job: Option<String> },
}

pub fn record(payload: &Object, detail: Detail) -> Option<CallRecord> {
    let (id, words) = (payload.any(&["call_id", "id"]).string(), detail.keeps_words());
    let ended = |failed: bool, output: Text| match payload["status"].word() {
        "declined" => ToolResult { status: refused(), ..tools::result(true, output) },
        status => tools::result(failed || status == "failed", output),
    };
    let (name, tools, result) = match payload["type"].word() {
        "function_call" | "custom_tool_call" => {
            let name = match (payload["namespace"].word(), payload["name"].word()) {
                (server, tool) if server.starts_with("mcp__") => format!("{}__{tool}", server.trim_end_matches('_')),
                (_, name) => name.to_owned(),
            };
            let input = payload.any(&["arguments", "input"]).text();
            // Some versions log nothing of what a script ran, so the script stands for its commands.
            let calls = if words && name == SCRIPT && input.contains("exec_command") {
                numbered(
                    &id,
                    &name,
                    vec![(Tool::Shell { command: input.to_string(), background: false }, &*input)],
                    detail,
                )
            } else {
                tools::calls(&id, &name, &input, "", detail)
            };
            let fetched = POLLS.contains(&&*name).then(|| Object::parse(&input, &[])).flatten();
            let job = fetched.map(|it| it.any(&["session_id", "cell_id"]).raw().trim_matches('"').to_owned());
            return Some(CallRecord::Request { id, name, calls, job });
        }
        "function_call_output" | "custom_tool_call_output" => {
            return Some(output(id, payload["output"].sized(true)));
        }
        "CommandExecution" | "exec_command_end" => {
            let parts = payload["parsed_cmd"].objects();
            let mut tools: Vec<(Tool, String)> = parts.iter().filter_map(file_read).collect();
            // The output of several parts cannot be shared out among their files.
            let only_reads = tools.len() == 1 && parts.len() == 1;
            if !only_reads {
                let shell = Tool::Shell { command: command_line(payload["command"]), background: false };
                tools.insert(0, (shell, payload["command"].raw().to_owned()));
            }
            let failed = !matches!(payload["exit_code"].raw(), "" | "0");
            let output = payload["aggregated_output"].sized(detail.keeps_output(only_reads && !failed));
            (
                "exec_command".into(),
                tools,
                Some(ended(failed, Text { bytes: output.bytes.min(LONGEST_OUTPUT), ..output })),
            )
        }
        "FileChange" | "patch_apply_end" => {
            let changes = payload["changes"].object();
            let edits = changes.entries().map(|(path, logged)| {
                let change = logged.object();
                let whole = change["type"].word() == "add";
                let input = if whole { logged.raw().to_owned() } else { change["unified_diff"].sized(words).body };
                (Tool::Edit { path: change["move_path"].some().unwrap_or(path), whole }, input)
            });
            let result = ended(payload["success"].raw() == "false", payload["stderr"].sized(words));
            ("apply_patch".into(), edits.collect(), Some(result))
        }
        "McpToolCall" | "mcp_tool_call_end" => {
            let invocation = Object::parse(payload["invocation"].raw(), &[]);
            let (call, result) = (invocation.as_ref().unwrap_or(payload), payload["result"].raw());
            let name = format!("mcp__{}__{}", call["server"].word(), call["tool"].word());
            let result = ended(result.starts_with(r#"{"Err""#), peek(result.as_bytes(), r#""content""#).sized(words));
            (name.clone(), vec![(Tool::Other { name }, call["arguments"].raw().to_owned())], Some(result))
        }
        "WebSearch" | "web_search_end" => {
            ("web_search".into(), vec![(Tool::Fetch { url: payload["query"].string() }, String::new())], None)
        }
        "Plan" => ("plan".into(), vec![(Tool::Plan { text: payload["text"].sized(words).body }, String::new())], None),
        _ => return None,
    };
    let calls = numbered(&id, &name, tools, detail);
    Some(CallRecord::Execution { id, name, folder: folder(&payload["cwd"].text()), calls, result })
}

/// A part of a command that Codex knows to be the read of a file, with the lines that `sed -n 5,9p` names.
fn file_read(part: &Object) -> Option<(Tool, String)> {
    let path = part["path"].some().filter(|_| part["type"].word() == "read")?;
    let lines = part["cmd"].word().split([' ', '\'', '"', '\\']).find_map(|word| {
        let (first, last) = word.strip_suffix('p')?.split_once(',')?;
        let (first, last) = (first.parse::<u32>().ok()?, last.parse::<u32>().ok()?);
        Some(format!(r#""offset":{first},"limit":{},"#, u64::from(last.checked_sub(first)?) + 1))
    });
    Some((Tool::Read { path }, format!(r#"{{{}"cmd":"{}"}}"#, lines.unwrap_or_default(), part["cmd"].word())))
}

fn refused() -> ToolStatus {
    ToolStatus::Refused { reason: String::new() }
}

/// Newer versions give a folder as a `file:` address. One with escapes in it is left to the turn's folder.
fn folder(cwd: &str) -> Option<String> {
    let path = cwd.strip_prefix("file://").map_or(Some(cwd), |path| (!path.contains(['%', ':'])).then_some(path));
    path.filter(|path| !path.is_empty()).map(str::to_owned)
}

/// How a call ended shows in the lines that Codex puts before its output.
fn output(id: String, whole: Text) -> CallRecord {
    let parts = whole.body.split_once("\nOutput:\n").filter(|(preamble, _)| preamble.contains("Wall time"));
    let (preamble, output) = parts.unwrap_or_else(|| (whole.body.lines().next().unwrap_or_default(), &whole.body));
    let after = |start: &str| preamble.lines().find_map(|line| line.strip_prefix(start));
    let errors = ["Script failed", "apply_patch verification failed", "exec_command failed"];
    let failed = after("Process exited with code ").or(after("Exit code: ")).is_some_and(|code| code != "0")
        || errors.iter().any(|error| preamble.starts_with(error));
    // Starting a subagent gives its name.
    let handle = Object::parse(output, &[]).and_then(|spawned| spawned.any(&["task_name", "agent_id"]).some());
    let job = after("Process running with session ID ").or(after("Script running with cell ID ")).map(str::to_owned);
    let mut result = ToolResult { handle, ..tools::result(failed, whole.narrowed(output)) };
    if preamble.contains("rejected by user") {
        result.status = refused();
    }
    CallRecord::Output { id, result, job }
}

/// The person's answers to a call's questions. The output has them under each question's id.
fn answers(call: &Call, output: &str) -> Option<ToolStatus> {
    let Tool::Ask { .. } = call.tool else { return None };
    let given = Object::parse(output, &[])?["answers"].object();
    let answer = |asked: &Object| {
        let picked: Vec<String> = given[asked["id"].word()].object()["answers"].parse()?;
        Some((asked["question"].string(), picked.join("\n").replace("user_note: ", "")))
    };
    let answers: Vec<_> = call.fields()["questions"].objects().iter().filter_map(answer).collect();
    (!answers.is_empty()).then_some(ToolStatus::Answered(answers))
}

/// Joins the records of each call into one call and one result.
#[derive(Default)]
pub struct Calls {
    /// Requests that have had no output yet. Their calls are removed once an execution has stood in for them.
    open: Vec<(String, Vec<Call>)>,
    /// The call that started each slow job, unless an execution has stood in for it.
    jobs: HashMap<String, Option<Call>>,
}

impl Calls {
    pub fn add(&mut self, record: CallRecord, turn_folder: &str) -> Vec<EventKind> {
        let (folder, calls, result) = match record {
            CallRecord::Request { id, mut calls, job, .. } => {
                // What a poll brings is the job's output and status, so the job's call takes its place.
                if let Some(started) = job.and_then(|job| self.jobs.get(&job)) {
                    calls.retain(|poll| poll.fields()["chars"].some().is_some());
                    calls.splice(..0, started.clone().map(|call| Call { id: format!("{id}#job"), ..call }));
                }
                self.open.push((id, calls));
                return Vec::new();
            }
            CallRecord::Execution { id, folder, calls, result, .. } => {
                let is_script = |asked: &[Call]| matches!(asked, [call] if call.name == SCRIPT);
                let covered = self.open.iter_mut().filter(|(open, asked)| *open == id || is_script(asked));
                covered.for_each(|(_, asked)| asked.clear());
                (folder, calls, result)
            }
            CallRecord::Output { id, result, job } => match self.open.iter().rposition(|(open, _)| *open == id) {
                Some(at) => {
                    let mut calls = self.open.remove(at).1;
                    if let Some(job) = job {
                        self.jobs.insert(job, calls.first().cloned());
                        calls.iter_mut().take(1).for_each(leave_running);
                    }
                    let status = calls.first().and_then(|call| match call.tool {
                        // An error comes as plain text, in place of the subagent's name.
                        Tool::Delegate { background: true, .. } if result.handle.is_none() => Some(ToolStatus::Failed),
                        _ => answers(call, &result.output.body),
                    });
                    (None, calls, Some(ToolResult { status: status.unwrap_or(result.status), ..result }))
                }
                None => return Vec::new(),
            },
        };
        let calls = rooted(calls, folder.as_deref().unwrap_or(turn_folder));
        tools::with_result(calls, result).collect()
    }

    pub fn has_one_that_shows_a_phase(&self) -> bool {
        self.open.iter().flat_map(|(_, calls)| calls).any(|call| call.tool.shows_a_phase())
    }

    /// The calls whose results have not come, or are not being read.
    pub fn close(&mut self, folder: &str) -> Vec<EventKind> {
        self.open.drain(..).flat_map(|(_, calls)| rooted(calls, folder)).map(EventKind::from).collect()
    }
}

/// The record of how it ends will come under the same id, and must not share this call's result.
fn leave_running(call: &mut Call) {
    call.id += "#running";
    if let Tool::Shell { background, .. } = &mut call.tool {
        *background = true;
    }
}

fn rooted(mut calls: Vec<Call>, folder: &str) -> Vec<Call> {
    for call in &mut calls {
        if let Tool::Read { path } | Tool::Edit { path, .. } = &mut call.tool {
            *path = absolute(folder, path);
        }
    }
    calls
}
