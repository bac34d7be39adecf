//! The costs that were avoidable, each with what to do about it. They may overlap, so they are not to be added up.

use rewarm_economics::{Autopilot, Usd};
use serde::Serialize;

use super::{Excess, MissCause, Misses, Report};
use crate::{
    Recommendation,
    recommend::Basis,
    stats::dearest_first,
    words::{count, times},
};

pub(crate) const COMPACTION: &str = "compaction";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: &'static str,
    /// What it cost, or what a change would have saved.
    pub worth: Usd,
    pub modelled: bool,
    pub what: String,
    pub remedy: String,
    #[serde(skip)]
    is_habit: bool,
}

enum Remedy {
    /// It is recommended on its own, if the finding is dear enough.
    Habit(&'static str),
    /// It points to a setting that is recommended by its own saving, or says that there is nothing left to do.
    Remark(&'static str),
}

/// Dearest first.
pub(super) fn of(report: &Report, basis: &Basis) -> Vec<Finding> {
    let subagents = &report.subagents;
    let others = [
        resets(report, basis),
        compactions(report, basis),
        finding(
            "cliff",
            report.cliffs,
            |n| format!("{} paid the higher rates of a very large context.", count(n, "request")),
            match basis.thresholds().next() {
                Some(_) => Remedy::Remark("Have the harness compact earlier: `rewarm tune` gives the setting."),
                None => Remedy::Habit("Compact or hand off before the context reaches the higher rates."),
            },
        ),
        finding(
            "subagent-outgrew",
            subagents.outgrew,
            |n| format!("{} grew beyond {} tokens.", count(n, "subagent"), subagents.ceiling),
            Remedy::Habit("Give each subagent a narrower task."),
        ),
        finding(
            "subagent-inherited",
            subagents.inherited,
            |n| format!("{} began with the whole history of the session.", count(n, "subagent")),
            Remedy::Habit("Start subagents with a short task instead of a fork of the session."),
        ),
    ];
    let all = others.into_iter().chain(report.misses.iter().map(|it| misses(it, basis))).flatten();
    let mut findings: Vec<Finding> = all.filter(|finding| finding.worth > Usd::ZERO).collect();
    dearest_first(&mut findings, |finding| Some(finding.worth));
    findings
}

/// The settings that are worth changing, and then the habits.
pub(super) fn recommendations(findings: &[Finding], basis: &Basis) -> Vec<Recommendation> {
    let habits = findings.iter().filter(|finding| finding.is_habit && basis.is_worth_a_change(finding.worth));
    let habits = habits.map(|finding| Recommendation {
        kind: finding.kind,
        action: finding.remedy.trim_end_matches('.').to_owned(),
        explanation: finding.what.clone(),
        saved: finding.worth,
        modelled: finding.modelled,
    });
    basis.settings().into_iter().chain(habits).collect()
}

fn finding(kind: &'static str, excess: Excess, what: impl Fn(usize) -> String, remedy: Remedy) -> Option<Finding> {
    let (Remedy::Habit(words) | Remedy::Remark(words)) = remedy;
    let (what, is_habit) = (what(excess.count), matches!(remedy, Remedy::Habit(_)));
    Some(Finding { kind, worth: excess.cost?, modelled: false, what, remedy: words.to_owned(), is_habit })
}

/// A miss that the log does not explain is no finding: nobody can say how to avoid it.
fn misses(misses: &Misses, basis: &Basis) -> Option<Finding> {
    use Remedy::Habit;
    let (kind, remedy) = match misses.cause {
        MissCause::Away => ("cold-return", after_a_break(basis)),
        MissCause::SlowTool => ("slow-tool", Habit("Leave no permission prompt or long job waiting over a break.")),
        MissCause::ModelSwitch => ("model-switch", Habit("Switch models at a session's start, or after a compaction.")),
        MissCause::Resume => ("resume", Habit("Leave a large session open over a short break.")),
        MissCause::ToolsChanged => ("tools-changed", Habit("Load the tools and MCP servers you need at the start.")),
        MissCause::SettingChanged => ("setting-changed", Habit("Choose effort, thinking and speed at the start.")),
        MissCause::Upgrade => ("upgrade", Habit("Finish or hand off a large session before you upgrade.")),
        MissCause::SystemChanged => ("system-changed", Habit("Change modes and instruction files between sessions.")),
        MissCause::HistoryChanged => ("history-changed", Habit("Compact before the harness starts to trim history.")),
        MissCause::Unexplained => return None,
    };
    finding(kind, misses.excess, |n| format!("The cache was lost {} {}.", times(n), misses.cause.label()), remedy)
}

fn after_a_break(basis: &Basis) -> Remedy {
    let autopilot = basis.trials.autopilot;
    match (basis.is_connected, autopilot.set) {
        (false, _) => Remedy::Remark("After `rewarm install`, such a prompt waits while you choose what to do."),
        (true, Autopilot::Off) if autopilot.cold.resets > 0 => {
            Remedy::Remark("`rewarm autopilot cold` compacts first, with no summary call.")
        }
        (true, Autopilot::Off) => Remedy::Remark("rewarm holds such a prompt wherever that pays."),
        (true, _) => Remedy::Remark("rewarm now compacts first, or holds the prompt, wherever that pays."),
    }
}

/// A compaction with the brief has no summary call, and so leaves nothing to avoid.
fn compactions(report: &Report, basis: &Basis) -> Option<Finding> {
    let overall = &report.overall;
    let by_model = || report.compactions.iter().filter(|it| !it.supplied);
    let cost = by_model().filter_map(|it| it.incremental_cost).sum();
    let remedy = match (basis.is_connected && basis.trials.autopilot.set == Autopilot::Full, basis.thresholds().next())
    {
        (true, _) => Remedy::Remark("Autopilot now compacts with the brief wherever it can, with no summary call."),
        (_, Some(found)) if found.now < Some(found.best) => {
            Remedy::Remark("Have the harness compact later: `rewarm tune` gives the setting.")
        }
        _ if overall.intervals_short * 4 > overall.intervals => {
            Remedy::Remark("Many came too soon to pay. Compact only with much work to come.")
        }
        _ => Remedy::Remark("At a task's end, hand off instead: that makes no summary call."),
    };
    let what = |n| format!("{} paid for a summary and for caching the new context.", count(n, "compaction"));
    finding(COMPACTION, Excess { count: by_model().count(), cost: Some(cost) }, what, remedy)
}

/// The two scenarios cut the same contexts, so only the better one is a finding.
fn resets(report: &Report, basis: &Basis) -> Option<Finding> {
    let (advice, split) = (report.modelled.advice, report.modelled.split_at_boundaries);
    let (kind, saving, habit) = match split.saved > advice.saved {
        true => ("split", split, "Type `/handoff` after a commit or an accepted plan."),
        false => ("advice", advice, "Compact or hand off when rewarm advises it."),
    };
    let remedy = match (basis.is_connected, basis.trials.autopilot) {
        (false, _) if kind == "split" => Remedy::Habit("Once rewarm is installed, type `/handoff` after a commit."),
        (false, _) => Remedy::Remark("After `rewarm install`, you are told when that is so."),
        (true, it) if it.set == Autopilot::Full && it.full.resets > 0 => {
            Remedy::Remark("Autopilot now compacts such a context by itself.")
        }
        (true, _) => Remedy::Habit(habit),
    };
    let what = |n| match kind {
        "split" => format!("A large context was kept {} after a commit or a plan, instead of a handoff.", times(n)),
        _ => format!("A large context was kept {} when compacting or starting anew would have cost less.", times(n)),
    };
    let found = finding(kind, Excess { count: saving.resets, cost: Some(saving.saved) }, what, remedy)?;
    Some(Finding { modelled: true, ..found })
}
