//! The output that stays out of a brief: a stranger's text, the environment, and the content of secret files.

use std::borrow::Cow;

use rewarm_session::{Call, Text, Tool, ToolResult, ToolStatus};

use crate::redact::{MARK, is_asked_secret};

/// After these words a command takes in a file of secrets, and does not print it.
const LOADERS: [&str; 2] = ["--env-file", "source"];

const COMMAND_ENDS: [char; 4] = ['|', ';', '&', '\n'];

const FETCHERS: [&str; 4] = ["curl", "wget", "Invoke-WebRequest", "Invoke-RestMethod"];

/// Whether all that a call wrote or printed stays out.
pub fn is_withheld(call: &Call) -> bool {
    call.is_external() || holds_secrets(call) || matches!(&call.tool, Tool::Shell { command, .. } if fetches(command))
}

/// Whether a call may read or write a secret file, or print the environment.
pub fn holds_secrets(call: &Call) -> bool {
    match &call.tool {
        Tool::Read { path } | Tool::Edit { path, .. } => is_secret_file(path),
        Tool::Shell { command, .. } => {
            // What `export $(cat .env)` prints goes only to the shell.
            let printing: Cow<str> = match command.split_once("export $(") {
                Some((before, rest)) => [before, rest.split_once(')').map_or(rest, |it| it.1)].join(" ").into(),
                None => command.into(),
            };
            // A dot loads a file only where it opens a command: `jq . auth.json` prints one.
            let commands = printing.split(COMMAND_ENDS).filter(|it| !it.trim_start().starts_with(". "));
            let words: Vec<&str> = commands.flat_map(words).collect();
            runs(command, &["printenv"])
                || command.split(COMMAND_ENDS).any(lists_environment)
                || words.windows(2).any(|pair| is_secret_file(pair[1]) && !LOADERS.contains(&pair[0]))
        }
        Tool::Search { .. } => call.arguments().iter().any(|(_, value)| is_secret_file(value)),
        _ => false,
    }
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=,".contains(c))
}

fn runs(command: &str, programs: &[&str]) -> bool {
    let is_program = |word| programs.contains(&file_name(word).trim_end_matches(".exe"));
    programs.iter().any(|program| command.contains(program)) && words(command).any(is_program)
}

/// Whether a command may print a page of another machine.
fn fetches(command: &str) -> bool {
    let is_local = |word: &str| ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"].iter().any(|it| word.contains(it));
    let is_remote = |word: &str| word.starts_with("http") && word.contains("://") && !is_local(word);
    runs(command, &FETCHERS) && (!is_local(command) || words(command).any(is_remote))
}

pub fn without_output(result: &ToolResult) -> &ToolResult {
    const fn blank(status: ToolStatus) -> ToolResult {
        ToolResult { call: String::new(), status, output: Text { bytes: 0, body: String::new() }, handle: None }
    }
    static BLANKS: [ToolResult; 2] = [blank(ToolStatus::Done), blank(ToolStatus::Failed)];
    BLANKS.iter().find(|blank| blank.status == result.status).unwrap_or(result)
}

/// As `env` does, here or on another machine.
fn lists_environment(command: &str) -> bool {
    if !command.contains("env") {
        return false;
    }
    let words: Vec<&str> =
        command.split([' ', '\t', '"', '\'']).filter(|it| !it.is_empty() && !it.contains('>')).collect();
    matches!(words[..], ["env"] | ["sudo" | "ssh" | "docker" | "podman" | "kubectl", .., "env"])
}

/// What a brief may show of the output of a call that is not withheld.
pub fn output<'a>(call: &Call, result: Option<&'a ToolResult>) -> Cow<'a, str> {
    let shown = result.filter(|result| !matches!(result.status, ToolStatus::Refused { .. }));
    let text = shown.map_or("", |result| &result.output.body);
    match &call.tool {
        Tool::Shell { command, .. } if is_asked_secret(command, text) => MARK.into(),
        _ => without_secret_lines(call, text),
    }
}

/// A call's output, without the lines that a search or a diff took from a secret file.
pub fn without_secret_lines<'a>(call: &Call, text: &'a str) -> Cow<'a, str> {
    match &call.tool {
        Tool::Search { .. } | Tool::Shell { .. } if quotable_lines(text).any(|line| line.is_none()) => {
            quotable_lines(text).flatten().collect::<Vec<_>>().join("\n").into()
        }
        _ => text.into(),
    }
}

/// Each line, or `None` for one of a secret file. The file is named at the line's start, or in a heading above.
fn quotable_lines(text: &str) -> impl Iterator<Item = Option<&str>> {
    let (mut in_diff, mut under_heading) = (false, false);
    text.lines().map(move |line| {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            in_diff = paths.split(' ').any(is_secret_file);
        }
        let number = line.trim_start().trim_start_matches("Line ").split_once([':', '-']);
        let is_numbered = number.is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        if !is_numbered && !matches!(line, "" | "--") {
            under_heading = !line.contains(' ') && is_secret_file(line.trim_end_matches(':'));
        }
        let start = line[..line.floor_char_boundary(200)].split(' ').next().unwrap_or_default();
        let ends_path = |(at, mark): &(usize, &str)| {
            *mark == ":" || start[..*at].ends_with(".env") || start[at + 1..].starts_with(char::is_numeric)
        };
        let is_named = start.match_indices([':', '-']).filter(ends_path).any(|(at, _)| is_secret_file(&start[..at]));
        (!(is_named || (under_heading && is_numbered) || (in_diff && line.starts_with(['+', '-', ' ', '@']))))
            .then_some(line)
    })
}

pub fn writes_secret_file(command: &str) -> bool {
    let after = command.split('>').skip(1).chain(command.split("tee ").skip(1));
    after
        .filter_map(|rest| rest.split_whitespace().find(|word| *word != "-a"))
        .any(|it| is_secret_file(it.trim_matches(['"', '\'', ';'])))
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn is_secret_file(path: &str) -> bool {
    const NAMES: &str = ".envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dev.vars kubeconfig .aws \
        credentials.json .credentials.json auth.json secrets.json secrets.yaml secrets.yml secrets.toml";
    const ENDINGS: &str =
        ".pem .p12 .pfx .jks .keystore .ppk .tfvars .aws/credentials .kube/config .docker/config.json";
    const OBJECTS: [&str; 4] = ["process", "import", "this", "self"];
    let name = file_name(path).trim_end_matches('*');
    let is_plain_word = !path.contains(['.', '_']) && name != "kubeconfig";
    if is_plain_word || ["example", "sample", "template", ".pub"].iter().any(|it| name.ends_with(it)) {
        return false;
    }
    // `process.env`, `import.meta.env` and `.item.key` are code.
    name.strip_suffix(".env").is_some_and(|it| !it.split('.').any(|part| OBJECTS.contains(&part)))
        || name.strip_suffix(".key").is_some_and(|it| !it.is_empty() && (!it.contains('.') || path.contains('/')))
        || [".env.", ".env_", ".env-", "id_rsa", "id_ecdsa", "id_ed25519"].iter().any(|start| name.starts_with(start))
        || NAMES.split(' ').any(|it| it == name)
        || ENDINGS.split(' ').any(|ending| path.ends_with(ending))
}
