//! Picks out of a shell script the commands that are worth knowing again.
//!
//! This is no shell parser: a wrong guess costs one odd entry in a list, and nothing is ever run.

use crate::text::{ends, has_phrase};

/// What any agent knows without being told, and the shell's own words.
const EVERYDAY: &str = "[|awk|basename|break|case|cat|cd|chmod|continue|cp|cut|date|diff|dirname|done|du|echo|esac|exit|\
    export|false|fi|file|find|for|git|grep|head|jq|kill|ln|local|ls|mkdir|mktemp|mv|nl|printf|ps|pwd|read|return|rg|rm|\
    rmdir|sed|set|sleep|sort|stat|tail|tee|test|touch|tr|tree|true|uniq|wait|wc|which|xargs";
const WRAPPERS: &[&str] =
    &["do", "then", "else", "if", "while", "until", "time", "env", "sudo", "timeout", "nohup", "!"];
const CHECKS: &str = "test|tests|build|lint|check|vet|clippy|pytest|jest|vitest|tsc|mypy|ruff|eslint|make|rspec|\
    phpunit|mvn|gradle|gradlew|ctest|typecheck|unittest|tox|nextest|compile|verify";

const FORMATTERS: &str = "fmt|format|gofmt|rustfmt|prettier|black";
const LINTERS: &str = "lint|clippy|vet|ruff|eslint|mypy|tsc|typecheck|rubocop";

/// The kinds of check, in the order in which they are usually run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Format,
    Build,
    Lint,
    Test,
}

pub struct Command {
    /// The program and its subcommand, such as `cargo test`: the same for each run of one job.
    pub job: String,
    /// With its arguments, up to the first redirection.
    pub text: String,
}

impl Command {
    pub fn stage(&self) -> Option<Stage> {
        let names = |words| self.job.split(' ').any(|word| !word.contains('/') && has_phrase(word, words));
        match () {
            () if names(FORMATTERS) => Some(Stage::Format),
            () if names(LINTERS) => Some(Stage::Lint),
            () if !self.is_check() => None,
            () if names("build|compile") || self.job == "cargo check" => Some(Stage::Build),
            () => Some(Stage::Test),
        }
    }

    /// Whether it tests, builds or lints.
    pub fn is_check(&self) -> bool {
        // A path such as /tmp/test-data says nothing of the job.
        let names = |word: &str| !word.contains('/') && has_phrase(word, CHECKS);
        self.job.split(' ').any(names) || (self.job.ends_with(" -m") && has_phrase(&self.text, CHECKS))
    }
}

pub fn commands(script: &str) -> Vec<Command> {
    steps(&ends(script)).into_iter().filter_map(command).collect()
}

/// The first line of the message that a script gives to `git commit`.
pub fn commit_subject(script: &str) -> Option<&str> {
    let (_, rest) = script.split_once(" commit ")?;
    let (_, message) = rest.split_once("m \"").or_else(|| rest.split_once("m '"))?;
    let subject = message.lines().find(|line| !line.starts_with("$("))?;
    subject.split(['"']).next().map(|subject| subject.trim_end_matches('\''))
}

/// A script without a last `| head` or `| tail`, which hides both the exit status and most of the output.
pub fn without_filter(script: &str) -> &str {
    let is_filter = |rest: &str| {
        ["head", "tail"].iter().any(|it| rest.trim_start().starts_with(it)) && !rest.contains(['&', ';', '\n'])
    };
    let unfiltered = script.rsplit_once('|').filter(|(_, rest)| is_filter(rest)).map_or(script, |(whole, _)| whole);
    unfiltered.trim_end().trim_end_matches("2>&1").trim_end()
}

/// Whether the only filter of a script is a last `| tail`.
pub fn keeps_the_end(script: &str) -> bool {
    let whole = without_filter(script);
    !whole.replace("||", "").contains('|') && script[whole.len()..].contains("tail")
}

pub fn pushes(script: &str) -> bool {
    script.contains("git push") && steps(script).iter().any(|step| step.trim_start().starts_with("git push"))
}

fn command(step: &str) -> Option<Command> {
    let is_prefix =
        |word: &&str| word.contains('=') || WRAPPERS.contains(word) || word.starts_with(|c: char| c.is_ascii_digit());
    let words = step.split_whitespace().filter(|word| *word != "\\").take_while(|word| !word.contains(['>', '<']));
    let all: Vec<&str> = words.collect();
    let words = &all[all.iter().take_while(|word| is_prefix(word)).count()..];
    let program = words.first()?.rsplit('/').next()?;
    let named = program.starts_with(|c: char| c.is_ascii_lowercase())
        && program.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    let inline_script = matches!(words.get(1), Some(&("-c" | "-e" | "-")));
    if !named || inline_script || EVERYDAY.split('|').any(|everyday| everyday == program) {
        return None;
    }
    let depth = if matches!(words.get(1), Some(&("run" | "exec"))) { 2 } else { 1 };
    let job: Vec<&str> = [program].into_iter().chain(words[1..].iter().copied().take(depth)).collect();
    Some(Command { job: job.join(" "), text: words.join(" ") })
}

/// Splits at separators outside quotes, and leaves out comments and the bodies of here-documents.
fn steps(script: &str) -> Vec<&str> {
    let bytes = script.as_bytes();
    let (mut steps, mut start, mut at, mut quote) = (Vec::new(), 0, 0, None);
    let mut document_end = None;
    while at < bytes.len() {
        match (quote, bytes[at]) {
            (None | Some(b'"'), b'\\') => at += 1,
            (None | Some(b'"'), b'<') if script[at..].starts_with("<<") => {
                let rest = script[at + 2..].trim_start_matches(['-', ' ', '\'', '"']);
                document_end =
                    rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|end| !end.is_empty());
                at += 1;
            }
            (_, b'\n') if document_end.is_some() => {
                steps.push(&script[start..at]);
                let end = format!("\n{}", document_end.take().unwrap_or_default());
                at = script[at..].find(&end).map_or(bytes.len(), |found| at + found + end.len());
                start = at;
                continue;
            }
            (Some(open), byte) if byte == open => quote = None,
            (None, byte @ (b'"' | b'\'')) => quote = Some(byte),
            (None, b'#') if at == 0 || bytes[at - 1].is_ascii_whitespace() => {
                steps.push(&script[start..at]);
                at = script[at..].find('\n').map_or(bytes.len(), |found| at + found);
                start = at;
                continue;
            }
            (None, b';' | b'&' | b'|' | b'\n' | b'(' | b')' | b'`') => {
                steps.push(&script[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    steps.push(&script[start..]);
    steps
}
