//! Finds the lines that matter in the output of a command that failed.

use indexmap::{IndexMap, IndexSet};

use crate::text::{clean, has_phrase, head};

const LINE: usize = 200;
const TESTS_IN_FULL: usize = 3;

/// Marks that a run which passed does not print.
const FAILED: &[&str] =
    &["FAIL", "error:", "error[", "error TS", "Error:", "ERROR", "panic:", "panicked at", "CONFLICT", "Traceback"];
const SUSPECT: &[&str] =
    &["fail", "error", "fatal", "expected", "assert", "not found", "cannot", "denied", "undefined"];

fn shows_failure(line: &str) -> bool {
    FAILED.iter().any(|mark| line.contains(mark)) || is_diagnostic(line) || failing_test(line).is_some()
}

/// The test that a line reports as failed, in the words of the common runners.
fn failing_test(line: &str) -> Option<&str> {
    const LEADS: &[&str] = &["--- FAIL: ", "FAILED ", "FAIL: ", "✕ ", "✗ ", "× ", "not ok ", "rspec ./"];
    let line = line.trim();
    let name = (LEADS.iter().find_map(|lead| line.strip_prefix(lead)))
        .or_else(|| line.strip_prefix("test ")?.strip_suffix(" ... FAILED"))?;
    let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-');
    name.split(" (").next()?.split(" - ").next().filter(|name| !name.is_empty() && !name.starts_with('('))
}

/// Such as "11 passed, 1 failed".
fn counts_failures(line: &str) -> bool {
    let words = || line.split_whitespace();
    words().zip(words().skip(1)).any(|(count, what)| {
        ["failed", "failing", "failure"].iter().any(|it| what.starts_with(it))
            && count.parse().is_ok_and(|n: u32| n > 0)
    })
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
    output.lines().rev().take(200).any(shows_failure) || output.lines().rev().take(8).any(counts_failures)
}

/// Whether the end of an output says in so many words that all went well.
pub fn looks_passed(output: &str) -> bool {
    const PASSED: &str = "ok|pass|passed|passing|0 issues|no issues|success|successful|successfully|finished";
    let mut end = output.lines().rev().filter(|line| !line.trim().is_empty()).take(3).map(str::to_lowercase);
    let names_failure = |line: &str| has_phrase(line, "failed|failing") && !has_phrase(line, "0 failed");
    !end.clone().any(|line| names_failure(&line)) && end.any(|line| has_phrase(&line, PASSED))
}

/// At most about `most` characters of redacted lines, in their order, and then the other failing tests by name.
pub fn telling_lines(output: &str, most: usize) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let all = 0..lines.len();
    let mut tests: IndexMap<&str, usize> = IndexMap::new();
    for (at, line) in lines.iter().enumerate() {
        failing_test(line).into_iter().for_each(|name| _ = tests.entry(name).or_insert(at));
    }
    // Past the first few, a test's bare name leaves room for the lines that say why.
    let is_spare =
        |at: usize| failing_test(lines[at]).is_some_and(|name| tests.get_index_of(name) >= Some(TESTS_IN_FULL));
    let tells = |at: &usize| shows_failure(lines[*at]) && lines[*at].trim() != "FAIL" && !is_spare(*at);
    let failing: Vec<usize> = all.clone().filter(tells).take(40).collect();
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
    for at in ranked.filter(|at| !is_spare(*at) && seen.insert(lines[*at])) {
        let line = head(&clean(lines[at]), LINE);
        let Some(left) = room.checked_sub(line.chars().count()) else { break };
        room = left;
        kept.push((at, line));
    }
    kept.sort();
    let unnamed = tests.values().filter(|at| kept.iter().all(|(shown, _)| shown != *at)).map(|at| lines[*at]);
    let others = other_tests(&unnamed.collect::<Vec<_>>(), most * 2 / 3);
    kept.into_iter().map(|(_, line)| line).chain(others).collect::<Vec<_>>().join("\n")
}

fn other_tests(lines: &[&str], most: usize) -> Option<String> {
    let names: Vec<String> =
        lines.iter().take(40).filter_map(|it| failing_test(&clean(it)).map(|name| head(name, 80))).collect();
    (!lines.is_empty()).then(|| format!("[{} more failing: {}]", lines.len(), head(&names.join(", "), most)))
}
