//! Tells a past call as a record, in nothing that looks like a call.

use rewarm_session::{Call, Tool, ToolResult, ToolStatus};

use crate::{text::Secrets, withheld::writes_secret_file};

/// One line on what was done, with at most `most` characters of its command or arguments.
pub fn describe(call: &Call, root: &str, most: usize, secrets: Secrets) -> String {
    let code = |text: &str| format!("`{}`", secrets.line(text, most).replace('`', "'"));
    match &call.tool {
        Tool::Read { path } => match call.lines() {
            Some(lines) => format!("Read {} from line {}", relative(path, root), lines.first),
            None => format!("Read {}", relative(path, root)),
        },
        Tool::Edit { path, whole } => format!("{} {}", if *whole { "Wrote" } else { "Edited" }, relative(path, root)),
        Tool::Shell { command, .. } if writes_secret_file(command) => {
            "Ran a command that writes to a secret file".into()
        }
        Tool::Shell { command, background } => {
            let ran = if call.is_persons() { "The person ran" } else { "Ran" };
            format!("{ran} {}{}", code(command), if *background { " in the background" } else { "" })
        }
        Tool::Search { pattern } => format!("Searched for {}", code(pattern)),
        Tool::Fetch { url } => format!("Fetched {}", code(url)),
        Tool::Delegate { description, .. } => format!("Asked a subagent: {}", secrets.line(description, most)),
        Tool::Skill { name } => format!("Used the skill {name}"),
        other => {
            let name = if let Tool::Other { name } = other { name } else { &call.name };
            let arguments: Vec<_> = call.arguments().iter().map(|(name, value)| format!("{name}: {value}")).collect();
            format!("Used {name} {}", if arguments.is_empty() { String::new() } else { code(&arguments.join("\n")) })
        }
    }
}

pub fn relative<'a>(path: &'a str, root: &str) -> &'a str {
    let below = path.strip_prefix(root).filter(|_| !root.is_empty());
    below.and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
}

pub fn went_through(result: Option<&ToolResult>) -> bool {
    !result.is_some_and(|result| matches!(result.status, ToolStatus::Failed | ToolStatus::Refused { .. }))
}
