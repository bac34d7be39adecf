//! Whether a shell command makes a commit, as opposed to mentioning one in a string, a comment or a here-document.

use std::{iter, thread};

use rable::{Node, NodeKind, ast::ListOperator};

/// Programs that run the command in their arguments.
const WRAPPERS: &[&str] = &[
    "bundle", "command", "devbox", "direnv", "doas", "dotenv", "env", "exec", "flock", "mise", "nice", "nix", "nohup",
    "npx", "pixi", "pnpm", "poetry", "rtk", "stdbuf", "sudo", "time", "timeout", "uv", "xargs",
];
const SHELLS: &[&str] = &["bash", "dash", "eval", "powershell", "pwsh", "sh", "zsh"];
/// With one of these options, `git commit` only prints.
const NO_COMMIT: [&str; 4] = ["--dry-run", "--short", "--porcelain", "--help"];

/// The parser recurses, so a script that could nest deeper than this gets a thread with a large stack.
const SAFE_NESTING: usize = 40;
/// The parser reads a nested substitution again at each level. Text that nests deeper than this is not parsed.
const DEEPEST_BRACKETS: usize = 10;

pub fn commits(script: &str) -> bool {
    // The message is most of such a script and the slowest part to parse, so what stands before it is tried first.
    let opening = || {
        let (start, rest) = script.split_at(script.find(" commit -")? + " commit".len());
        (!NO_COMMIT.iter().chain(&[" -h"]).any(|option| rest.contains(option))).then_some(start)
    };
    let has_one = |script| parses_to(script, |nodes| nodes.iter().any(runs_a_commit));
    script == "git commit" || may_commit(script) && (opening().is_some_and(has_one) || has_one(script))
}

/// Whether a script that has not failed made its commit. Git then prints `[branch hash] subject`. Where that is hidden,
/// a `git log` after it prints `hash subject`. Without either, the script must have ended with the commit's own status,
/// which a pipe or a later command can hide.
pub fn made_its_commit(script: &str, output: &str, has_ended: bool) -> bool {
    let is_hash = |word: &str| word.len() >= 7 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_announced = |line: &str| {
        let inside = line.strip_prefix('[').and_then(|rest| Some(rest.split_once("] ")?.0));
        inside.and_then(|it| it.rsplit_once(' ')).is_some_and(|(_, hash)| is_hash(hash))
    };
    let is_listed =
        |line: &str| line.split_once(' ').is_some_and(|(hash, rest)| is_hash(hash) && has_subject(script, rest.trim()));
    output.lines().any(is_announced)
        || output.lines().any(is_listed) && !parses_to(script, |nodes| nodes.iter().any(commits_aloud))
        || has_ended && parses_to(script, |nodes| nodes.last().is_some_and(fails_without_a_commit))
}

/// Whether `subject` is a whole string or line of the script, or the word after `-m`.
fn has_subject(script: &str, subject: &str) -> bool {
    script.match_indices(subject).any(|(at, _)| {
        let (before, after) = (&script[..at], &script[at + subject.len()..]);
        let option = before.strip_suffix("m ").and_then(|start| start.rsplit(' ').next());
        match before.chars().next_back() {
            Some(opening @ ('"' | '\'' | '\n')) => after.starts_with([opening, '\n']),
            _ => option.is_some_and(|it| it.starts_with('-')) && after.starts_with([' ', ';', '&', '|', '\n']),
        }
    })
}

/// Whether git is sure to print its own line for a commit here: nothing quietens, redirects or pipes it.
fn commits_aloud(node: &Node) -> bool {
    match &node.kind {
        NodeKind::List { items } => items.iter().any(|item| commits_aloud(&item.command)),
        NodeKind::Command { words, redirects, .. } => {
            let words: Vec<String> = words.iter().map(unquoted).collect();
            let is_quiet = words.iter().any(|word| word.starts_with('-') && word.contains('q'));
            redirects.is_empty() && !is_quiet && words.first().is_some_and(|it| it == "git") && is_commit(&words)
        }
        _ => false,
    }
}

fn parses_to(script: &str, fits: fn(&[Node]) -> bool) -> bool {
    if bracket_depth(script) > DEEPEST_BRACKETS {
        return false;
    }
    let parse = || rable::parse(script, false).is_ok_and(|nodes| fits(&nodes));
    let keywords = script.split_ascii_whitespace().filter(|word| {
        ["if", "while", "until", "for", "case", "select", "time", "coproc"].iter().any(|it| word.ends_with(it))
    });
    if keywords.count() + script.matches(['(', '{', '[', '!']).count() <= SAFE_NESTING {
        return parse();
    }
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, parse);
        parser.is_ok_and(|parser| parser.join().unwrap_or_default())
    })
}

/// False for text that is sure to hold no commit command.
pub fn may_commit(text: &str) -> bool {
    text.contains(" commit") && text.contains("git")
}

fn bracket_depth(script: &str) -> usize {
    let depths = script.bytes().scan(0usize, |depth, byte| {
        *depth = depth.saturating_add_signed(isize::from(byte == b'(') - isize::from(byte == b')'));
        Some(*depth)
    });
    depths.max().unwrap_or_default()
}

fn fails_without_a_commit(node: &Node) -> bool {
    use NodeKind::*;
    match &node.kind {
        Command { .. } => runs_a_commit(node),
        Pipeline { commands, .. } => commands.last().is_some_and(fails_without_a_commit),
        Subshell { body, .. } | BraceGroup { body, .. } | Time { pipeline: body, .. } => fails_without_a_commit(body),
        List { items } if items.last().is_some_and(|item| item.operator == Some(ListOperator::Background)) => false,
        List { items } => {
            let joints = iter::once(None).chain(items.iter().map(|item| item.operator));
            items.iter().zip(joints).fold(false, |so_far, (item, joint)| match joint {
                Some(ListOperator::And) => so_far || fails_without_a_commit(&item.command),
                Some(ListOperator::Or) => so_far && fails_without_a_commit(&item.command),
                _ => fails_without_a_commit(&item.command),
            })
        }
        _ => false,
    }
}

fn runs_a_commit(node: &Node) -> bool {
    use NodeKind::*;
    let any = |nodes: &[Node]| nodes.iter().any(runs_a_commit);
    match &node.kind {
        Command { assignments, words, .. } => {
            is_commit(&words.iter().map(unquoted).collect::<Vec<_>>()) || any(assignments) || any(words)
        }
        Word { parts: nodes, .. } | Pipeline { commands: nodes, .. } => any(nodes),
        List { items } => items.iter().any(|item| runs_a_commit(&item.command)),
        If { condition, then_body, else_body, .. } => {
            [condition, then_body].into_iter().chain(else_body).any(|node| runs_a_commit(node))
        }
        While { condition, body, .. } | Until { condition, body, .. } => {
            runs_a_commit(condition) || runs_a_commit(body)
        }
        For { body, .. } | ForArith { body, .. } | Subshell { body, .. } | BraceGroup { body, .. } => {
            runs_a_commit(body)
        }
        CommandSubstitution { command: inner, .. } | Time { pipeline: inner, .. } | Negation { pipeline: inner } => {
            runs_a_commit(inner)
        }
        _ => false,
    }
}

fn unquoted(word: &Node) -> String {
    match &word.kind {
        NodeKind::Word { value, .. } => shlex::split(value).map_or_else(|| value.clone(), |pieces| pieces.concat()),
        _ => String::new(),
    }
}

fn is_commit(words: &[String]) -> bool {
    fn program(word: &str) -> &str {
        word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe")
    }
    let Some((first, arguments)) = words.split_first() else { return false };
    match program(first) {
        "git" => is_git_commit(arguments),
        shell if SHELLS.contains(&shell) => {
            let is_flag = |word: &String| word.starts_with('-') && (word.ends_with('c') || word == "-Command");
            let script = if shell == "eval" { Some(0) } else { arguments.iter().position(is_flag).map(|at| at + 1) };
            script.and_then(|at| arguments.get(at)).is_some_and(|script| commits(script))
        }
        wrapper if WRAPPERS.contains(&wrapper) => {
            let is_program = |word: &String| {
                matches!(program(word), "git" | "echo" | "printf" | "grep" | "rg") || SHELLS.contains(&program(word))
            };
            arguments.iter().position(is_program).is_some_and(|at| is_commit(&arguments[at..]))
        }
        _ => false,
    }
}

fn is_git_commit(arguments: &[String]) -> bool {
    let (mut words, mut is_commit) = (arguments.iter().map(String::as_str), false);
    while let Some(word) = words.next() {
        match word {
            // These take a value.
            "-C" | "-c" | "--git-dir" | "--work-tree" | "-m" | "-am" | "--message" | "-F" => _ = words.next(),
            "-h" => return false,
            _ if NO_COMMIT.contains(&word) => return false,
            _ if is_commit || word.starts_with('-') => {}
            "commit" => is_commit = true,
            _ => return false,
        }
    }
    is_commit
}
