//! The decisions that cost money, each with what to do about it. They may overlap, so they are not to be added up.

use rewarm_economics::Usd;
use serde::Serialize;

use super::{Excess, MissCause, Misses, Report};
use crate::render::words::count;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: &'static str,
    /// What it cost, or what a change would have saved.
    pub worth: Usd,
    pub modelled: bool,
    pub what: String,
    pub remedy: String,
}

/// Dearest first.
pub(super) fn of(report: &Report) -> Vec<Finding> {
    let subagents = &report.subagents;
    let others = [
        resets(report),
        compactions(report),
        finding(
            "cliff",
            report.cliffs,
            |n| format!("{} paid the higher rates above a price cliff.", count(n, "request")),
            "Set auto-compact below the cliff: `rewarm tune` gives the setting.",
        ),
        finding(
            "subagent-outgrew",
            subagents.outgrew,
            |n| format!("{} carried context beyond the {} worker ceiling.", count(n, "subagent"), subagents.ceiling),
            "Give each worker a narrower task, and have it return a summary.",
        ),
        finding(
            "subagent-inherited",
            subagents.inherited,
            |n| format!("{} began with the parent's whole history.", count(n, "subagent")),
            "Start workers with a short brief instead of forking the session.",
        ),
    ];
    let all = others.into_iter().chain(report.misses.iter().map(misses)).flatten();
    let mut findings: Vec<Finding> = all.filter(|finding| finding.worth > Usd::ZERO).collect();
    findings.sort_by(|a, b| b.worth.0.total_cmp(&a.worth.0));
    findings
}

fn finding(kind: &'static str, excess: Excess, what: impl Fn(usize) -> String, remedy: &str) -> Option<Finding> {
    Some(Finding { kind, worth: excess.cost?, modelled: false, what: what(excess.count), remedy: remedy.to_owned() })
}

fn misses(misses: &Misses) -> Option<Finding> {
    let (kind, noun, remedy) = match misses.cause {
        MissCause::Away => (
            "cold-return",
            "cold return",
            "After a break, hand off a large session instead of carrying on. `rewarm install` holds such a prompt.",
        ),
        MissCause::SlowTool => (
            "slow-tool",
            "long tool or subagent run",
            "Run long jobs in the background. `rewarm tune` shows whether a longer cache tier would pay.",
        ),
        MissCause::ModelSwitch => {
            ("model-switch", "model switch", "Switch models at a session's start, or just after a reset.")
        }
        MissCause::Resume => ("resume", "resume", "Leave a large session open over a short break, or hand off."),
        MissCause::Unexplained => (
            "unexplained-miss",
            "unexplained cache miss",
            "Keep tools, MCP servers and thinking settings the same within a session.",
        ),
    };
    finding(kind, misses.excess, |n| format!("{} rewrote {} cached tokens.", count(n, noun), misses.tokens), remedy)
}

fn compactions(report: &Report) -> Option<Finding> {
    let overall = &report.overall;
    let labelled = report.currency.spell(overall.labelled_cost?);
    let remedy = match (overall.intervals_short * 4 > overall.intervals, overall.median_payback) {
        (true, _) => "Many came too soon to pay back. Compact later: `rewarm tune` gives the setting.".to_owned(),
        (false, Some(payback)) if payback.is_finite() => {
            format!(
                "Compact only with over {} still to go; at a task's end, hand off.",
                count(payback as usize, "request")
            )
        }
        (false, _) => "At a task's end, hand off instead: that makes no summary call.".to_owned(),
    };
    let what = |n| format!("The true cost of {}; summary calls alone came to {labelled}.", count(n, "compaction"));
    finding("compaction", Excess { count: overall.compactions, cost: overall.true_cost }, what, &remedy)
}

/// The two scenarios cut the same contexts, so only the better one is a finding.
fn resets(report: &Report) -> Option<Finding> {
    let (advice, split) = (report.modelled.advice, report.modelled.split_at_boundaries);
    let (kind, saving, when, remedy) = if split.saved > advice.saved {
        ("split", split, "at phase boundaries", "Run /handoff after a commit or an accepted plan.")
    } else {
        ("advice", advice, "on rewarm's advice", "Act on rewarm's holds and notes; `rewarm tune` fits them to you.")
    };
    let what = |n| format!("Carrying large contexts on, where {} {when} would have cut them.", count(n, "reset"));
    let found = finding(kind, Excess { count: saving.resets, cost: Some(saving.saved) }, what, remedy)?;
    Some(Finding { modelled: true, ..found })
}
