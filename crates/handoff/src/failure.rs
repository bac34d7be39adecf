//! Finds the lines that matter in the output of a command that failed.

use indexmap::IndexSet;

use crate::text::{clean, has_phrase, head};

const LINE: usize = 200;

/// Marks that a run which passed does not print.
const FAILED: &[&str] =
    &["FAIL", "error:", "error[", "error TS", "Error:", "ERROR", "panic:", "panicked at", "CONFLICT", "Traceback"];
const SUSPECT: &[&str] =
    &["fail", "error", "fatal", "expected", "assert", "not found", "cannot", "denied", "undefined"];

fn shows_failure(line: &str) -> bool {
    FAILED.iter().any(|mark| line.contains(mark)) || is_diagnostic(line)
}

/// Such as `src/a.go:12:3: undefined: x`.
fn is_diagnostic(line: &str) -> bool {
    let Some((place, _)) = line.trim_start().split_once(": ") else { return false };
    let mut parts = place.split(':');
    let is_file = parts.next().is_some_and(|file| file.contains('.') && !file.contains(' '));
    is_file && parts.map(str::parse::<u32>).filter(Result::is_ok).count() == 2
}

/// A pipe into `tail` or the like hides the exit status, so the output has to tell.
pub fn looks_failed(output: &str) -> bool {
    output.lines().rev().take(200).any(shows_failure)
}

/// Whether the end of an output says in so many words that all went well.
pub fn looks_passed(output: &str) -> bool {
    const PASSED: &str = "ok|pass|passed|passing|0 issues|no issues|success|successful|successfully|finished";
    let mut end = output.lines().rev().filter(|line| !line.trim().is_empty()).take(3).map(str::to_lowercase);
    let counts_failures = |line: &str| has_phrase(line, "failed|failing") && !has_phrase(line, "0 failed");
    !end.clone().any(|line| counts_failures(&line)) && end.any(|line| has_phrase(&line, PASSED))
}

/// At most about `most` characters of redacted lines, in their order.
pub fn telling_lines(output: &str, most: usize) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let all = 0..lines.len();
    let failing: Vec<usize> = all.clone().filter(|at| shows_failure(lines[*at])).take(40).collect();
    let suspect = |at: &usize| {
        let lower = lines[*at].to_ascii_lowercase();
        SUSPECT.iter().any(|word| lower.contains(word)) && !lower.contains("pass") && !lower.ends_with("ok")
    };
    // The line after a failure often says where or why. With no mark at all, the end says most.
    let ranked = (failing.iter().copied())
        .chain(
            failing.iter().map(|at| at + 1).filter(|at| lines.get(*at).is_some_and(|it| it.starts_with([' ', '\t']))),
        )
        .chain(all.clone().rev().take(400).filter(suspect))
        .chain(all.rev().take(if failing.is_empty() { 5 } else { 0 }));
    let (mut kept, mut seen, mut room) = (Vec::new(), IndexSet::new(), most);
    for at in ranked.filter(|at| seen.insert(lines[*at])) {
        let line = head(&clean(lines[at]), LINE);
        let Some(left) = room.checked_sub(line.chars().count()) else { break };
        room = left;
        kept.push((at, line));
    }
    kept.sort();
    kept.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")
}
