//! The last results of tests, builds and other commands that failed.

use indexmap::IndexSet;
use rewarm_session::{Tool, ToolStatus};

use super::{Writer, progress::LOOK_BACK};
use crate::{
    failure::{looks_failed, looks_passed, telling_lines},
    page::Section,
    remarks::reports_success,
    shell::{Command, commands, keeps_the_end, without_filter},
    story::Action,
    text::fenced,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Passed,
    Failed,
    /// A pipe hid the exit status, but kept the end of the output, where a failure is summed up.
    EndsWell,
    /// A pipe hid the exit status and may have hidden a failure.
    Unclear,
}

impl Verdict {
    /// `None` unless the action ran to its end.
    pub(super) fn of(action: &Action) -> Option<Verdict> {
        let outcome =
            action.outcome.filter(|it| it.handle.is_none() && !matches!(it.status, ToolStatus::Refused { .. }))?;
        let command = if let Tool::Shell { command, .. } = action.tool { command } else { "" };
        let is_piped = |command: &str| command.replace("||", "").contains('|');
        Some(match &outcome.output.body {
            _ if outcome.status == ToolStatus::Failed => Verdict::Failed,
            _ if !is_piped(command) || checks_in(action).is_empty() => Verdict::Passed,
            output if looks_failed(output) => Verdict::Failed,
            output if looks_passed(output) => Verdict::Passed,
            // A failure prints something, which `head` and `tail` let through and `grep` may not.
            output if output.trim().is_empty() && !is_piped(without_filter(command)) => Verdict::Passed,
            _ if keeps_the_end(command) => Verdict::EndsWell,
            _ => Verdict::Unclear,
        })
    }
}

pub(super) fn checks_in(action: &Action) -> Vec<Command> {
    let Tool::Shell { command, .. } = action.tool else { return Vec::new() };
    commands(command).into_iter().filter(Command::is_check).collect()
}

impl Writer<'_> {
    /// What the agent said next, if `action` is the last of its step.
    fn said_after(&self, action: &Action) -> Option<&str> {
        let pairs = self.story.steps.windows(2).rev().take(LOOK_BACK);
        let mut pairs =
            pairs.filter(|pair| pair[0].actions.last().is_some_and(|it| std::ptr::eq(it.tool, action.tool)));
        pairs.next().map(|pair| &*pair[1].said)
    }

    /// The last run of the last few checks, and any other command whose failure is still being dealt with.
    pub(super) fn checks(&mut self, most: usize) {
        let story = self.story;
        let in_turn: usize = story.turn().map(|step| step.actions.len()).sum();
        let (mut jobs, mut edits, mut shown, mut explained) = (IndexSet::new(), 0, 0, false);
        for (age, action) in story.actions().take(LOOK_BACK).enumerate() {
            edits += usize::from(action.edited().is_some());
            let Action { tool: Tool::Shell { command, .. }, outcome: Some(outcome), .. } = action else { continue };
            // A result from before a later one and further edits is out of date.
            if shown == 3 || (shown > 0 && edits > 0) {
                break;
            }
            let Some(verdict) = Verdict::of(&action) else { continue };
            let (checks, output) = (checks_in(&action), &outcome.output.body);
            let (known, failed) = (jobs.len(), verdict == Verdict::Failed);
            if checks.is_empty() {
                let is_open = || age < 2 || (age < in_turn.min(25) && looks_failed(output));
                if !(jobs.insert(command.clone()) && failed && is_open()) {
                    continue;
                }
            }
            jobs.extend(checks.iter().map(|check| check.job.clone()));
            if jobs.len() == known {
                continue;
            }
            let result = match verdict {
                Verdict::Passed => "passed",
                Verdict::Failed => "failed",
                // The agent's reply at the end of that turn says more.
                Verdict::EndsWell | Verdict::Unclear if age >= in_turn => break,
                _ if self.said_after(&action).is_some_and(reports_success) => "passed, by the agent's account",
                Verdict::EndsWell => "ran, with no failure at the end of its output",
                Verdict::Unclear => "ran, with no failure in what the filter let through",
            };
            let when = if age < in_turn { "" } else { " in an earlier turn" };
            let since = match edits {
                0 => "no edit since".to_owned(),
                1 => "1 edit since".to_owned(),
                _ => format!("{edits} edits since"),
            };
            let mut item = format!("{} {result}{when}; {since}", self.command(command, 140));
            if failed && !std::mem::replace(&mut explained, true) {
                let lines = telling_lines(output, if edits > 5 { 300 } else { most });
                item.extend((!lines.is_empty()).then(|| fenced(&lines)));
            }
            self.page.put(Section::Checks, shown, item);
            shown += 1;
        }
    }
}
