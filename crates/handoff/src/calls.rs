//! Tells a past call as a record, in nothing that looks like a call, and says which output may be quoted.

use std::borrow::Cow;

use rewarm_session::{Call, Tool, ToolResult, ToolStatus};

use crate::text::Secrets;

/// After these words a command takes in a file of secrets, and does not print it.
const LOADERS: [&str; 2] = ["--env-file", "source"];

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
            let command = command.strip_prefix(&format!("cd {root} && ")).unwrap_or(command);
            format!("Ran {}{}", code(command), if *background { " in the background" } else { "" })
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

/// Whether what a call wrote or printed stays out of a brief: a stranger's text, or the content of a secret file.
pub fn is_withheld(call: &Call) -> bool {
    match &call.tool {
        Tool::Read { path } | Tool::Edit { path, .. } => is_secret_file(path),
        Tool::Shell { command, .. } => {
            let words: Vec<&str> = command.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=,".contains(c)).collect();
            let has = |programs: [&str; 2]| words.iter().any(|word| programs.contains(word));
            let is_remote = |word: &&str| !["localhost", "127.0.0.1", "[::1]"].iter().any(|it| word.contains(it));
            (has(["curl", "wget"]) && words.iter().all(is_remote))
                || command.split(['|', ';', '&', '\n']).any(|part| matches!(part.trim(), "env" | "printenv"))
                || words.windows(2).any(|pair| is_secret_file(pair[1]) && !LOADERS.contains(&pair[0]))
        }
        Tool::Search { .. } => call.arguments().iter().any(|(_, value)| is_secret_file(value)),
        _ => call.is_external(),
    }
}

/// What a call printed, without the lines that a search found in a secret file.
pub fn output<'a>(call: &Call, result: Option<&'a ToolResult>) -> Cow<'a, str> {
    let is_secret =
        |line: &str| line.split_once(':').is_some_and(|(path, _)| !path.contains(' ') && is_secret_file(path));
    let shown = result.filter(|result| !is_withheld(call) && !matches!(result.status, ToolStatus::Refused { .. }));
    let text = shown.map_or("", |result| &result.output.body);
    match call.tool {
        Tool::Search { .. } | Tool::Shell { .. } if text.lines().any(is_secret) => {
            text.lines().filter(|line| !is_secret(line)).collect::<Vec<_>>().join("\n").into()
        }
        _ => text.into(),
    }
}

fn writes_secret_file(command: &str) -> bool {
    let after = command.split('>').skip(1).chain(command.split("tee ").skip(1));
    after
        .filter_map(|rest| rest.split_whitespace().find(|word| *word != "-a"))
        .any(|it| is_secret_file(it.trim_matches(['"', '\'', ';'])))
}

fn is_secret_file(path: &str) -> bool {
    const NAMES: &str = ".envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dev.vars kubeconfig \
        credentials.json .credentials.json auth.json secrets.json secrets.yaml secrets.yml secrets.toml";
    const ENDINGS: &str =
        ".pem .p12 .pfx .jks .keystore .ppk .tfvars .aws/credentials .kube/config .docker/config.json";
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches('*');
    if !path.contains(['.', '_']) || [".example", ".sample", ".template", ".pub"].iter().any(|it| name.ends_with(it)) {
        return false;
    }
    // `process.env` and `.item.key` are code.
    let is_file = |ending| name.strip_suffix(ending).is_some_and(|it| !it.contains('.') && it != "process");
    is_file(".env")
        || (is_file(".key") && name != ".key")
        || [".env.", "id_rsa", "id_ecdsa", "id_ed25519"].iter().any(|start| name.starts_with(start))
        || NAMES.split(' ').any(|it| it == name)
        || ENDINGS.split(' ').any(|ending| path.ends_with(ending))
}
