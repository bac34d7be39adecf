//! Tool calls. Codex logs what the model asked for and what it was told, and most versions also log what ran.
//! That last record is the best, and the only clear one where the model wraps its calls in a script.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::line::Payload;
use crate::{
    Detail, EventKind, Text, Tool, ToolStatus,
    content::text_of,
    json::Lazy,
    tools::{absolute, call_events, command_line, keeps_output, patched, status, tools},
};

/// The tool that runs a script of calls.
const SCRIPT: &str = "exec";
/// Codex cuts what the model sees of an output to about 10,000 tokens, and logs it whole.
const LONGEST_OUTPUT: usize = 40_000;

pub enum Step {
    Asked { id: String, tools: Vec<Tool> },
    Ran { id: String, folder: Option<String>, tools: Vec<Tool>, result: Option<(ToolStatus, Text)> },
    Told { id: String, result: (ToolStatus, Text) },
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    r#type: Lazy<'a>,
    path: Lazy<'a>,
    move_path: Lazy<'a>,
}

pub fn step(payload: &Payload, detail: Detail) -> Option<Step> {
    let id = payload.call_id.or(payload.id).string();
    let name = payload.name.word();
    let ended = |failed: bool| match payload.status.word() {
        "declined" => ToolStatus::Refused { reason: String::new() },
        word => status(failed || word == "failed"),
    };
    Some(match payload.r#type.word() {
        "function_call" => {
            let arguments = payload.arguments.text();
            Step::Asked { id, tools: tools(name, serde_json::from_str(&arguments).unwrap_or_default(), "") }
        }
        "custom_tool_call" if name == "apply_patch" => Step::Asked { id, tools: patched(&payload.input.text(), "") },
        "custom_tool_call" => Step::Asked { id, tools: vec![Tool::Other { name: name.to_owned() }] },
        "function_call_output" | "custom_tool_call_output" => {
            let output = text_of(payload.output, detail >= Detail::Words);
            Step::Told { id, result: (told_status(&output.body), output) }
        }
        "CommandExecution" | "exec_command_end" => {
            let status = ended(!matches!(payload.exit_code.raw(), "" | "0"));
            let read =
                |part: Part| Some(Tool::Read { path: part.path.some().filter(|_| part.r#type.word() == "read")? });
            let reads: Vec<Option<Tool>> = payload.parsed_cmd.list().into_iter().map(read).collect();
            let only_reads = !reads.is_empty() && reads.iter().all(Option::is_some);
            let shell =
                (!only_reads).then(|| Tool::Shell { command: command_line(payload.command), background: false });
            let mut output =
                payload.aggregated_output.sized(keeps_output(detail, only_reads, status != ToolStatus::Done));
            output.bytes = output.bytes.min(LONGEST_OUTPUT);
            let tools = shell.into_iter().chain(reads.into_iter().flatten()).collect();
            Step::Ran { id, folder: folder(&payload.cwd.text()), tools, result: Some((status, output)) }
        }
        "FileChange" | "patch_apply_end" => {
            let changes: BTreeMap<String, Part> = payload.changes.parse()?;
            let edit = |(path, change): (String, Part)| Tool::Edit {
                path: change.move_path.some().unwrap_or(path),
                whole: change.r#type.word() == "add",
            };
            let result = (ended(payload.success.raw() == "false"), payload.stderr.sized(detail >= Detail::Words));
            Step::Ran { id, folder: None, tools: changes.into_iter().map(edit).collect(), result: Some(result) }
        }
        "WebSearch" | "web_search_end" => {
            Step::Ran { id, folder: None, tools: vec![Tool::Fetch { url: payload.query.string() }], result: None }
        }
        _ => return None,
    })
}

/// Newer versions give a folder as a `file:` address. One with escapes in it is left to the turn's folder.
fn folder(cwd: &str) -> Option<String> {
    let path = cwd.strip_prefix("file://").map_or(Some(cwd), |path| (!path.contains(['%', ':'])).then_some(path));
    path.filter(|path| !path.is_empty()).map(str::to_owned)
}

/// How a call ended, from the lines that Codex puts before its output.
fn told_status(output: &str) -> ToolStatus {
    let preamble = || output.lines().take(6).take_while(|line| *line != "Output:");
    let code =
        preamble().find_map(|it| it.strip_prefix("Process exited with code ").or(it.strip_prefix("Exit code: ")));
    let first = preamble().next().unwrap_or_default();
    if first.contains("rejected by user") {
        return ToolStatus::Refused { reason: String::new() };
    }
    let errors = ["Script failed", "apply_patch verification failed", "exec_command failed"];
    status(code.is_some_and(|code| code != "0") || errors.iter().any(|error| first.starts_with(error)))
}

/// Joins the records of each call into one call and one outcome.
#[derive(Default)]
pub struct Calls {
    /// Asked for and not yet told of. The tools are gone once a record of what ran has stood in for them.
    open: Vec<(String, Vec<Tool>)>,
}

impl Calls {
    pub fn add(&mut self, step: Step, turn_folder: &str, detail: Detail) -> Vec<EventKind> {
        let (id, folder, tools, result) = match step {
            Step::Asked { id, tools } => {
                self.open.push((id, tools));
                return Vec::new();
            }
            Step::Ran { id, folder, tools, result } => {
                let is_script = |asked: &[Tool]| matches!(asked, [Tool::Other { name }] if name == SCRIPT);
                let covered = self.open.iter_mut().filter(|(open, asked)| *open == id || is_script(asked));
                covered.for_each(|(_, asked)| asked.clear());
                (id, folder, tools, result)
            }
            Step::Told { id, result } => match self.open.iter().rposition(|(open, _)| *open == id) {
                Some(at) => (id, None, self.open.remove(at).1, Some(result)),
                None => return Vec::new(),
            },
        };
        call_events(&id, rooted(tools, folder.as_deref().unwrap_or(turn_folder)), result, detail)
    }

    /// The calls whose results have not come, or are not being read.
    pub fn close(&mut self, folder: &str, detail: Detail) -> Vec<EventKind> {
        self.open.drain(..).flat_map(|(id, tools)| call_events(&id, rooted(tools, folder), None, detail)).collect()
    }
}

fn rooted(mut tools: Vec<Tool>, folder: &str) -> Vec<Tool> {
    for tool in &mut tools {
        if let Tool::Read { path } | Tool::Edit { path, .. } = tool {
            *path = absolute(folder, path);
        }
    }
    tools
}
