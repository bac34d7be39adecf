//! The audit's first screen: how much, on what, what was avoidable, and what to do now.

use super::sections::{
    Item, avoidable, compactions, gaps, savings,
    spending::{self, Part},
};
use crate::{
    Currency, Report,
    report::findings::COMPACTION,
    words::{UNKNOWN, count, paragraph},
};

const MOST_GROUPS: usize = 3;
const MOST_SOURCES: usize = 5;
const MOST_FINDINGS: usize = 3;
pub(super) const MOST_ACTIONS: usize = 3;

pub fn summary(report: &Report) -> String {
    let mut parts = vec![headline(report), where_it_went(report)];
    if report.totals.usd.is_some() {
        parts.extend([paid_for(report), avoidable(report), what_to_do(report)]);
    }
    let of_rewarm = savings::saved(report).or_else(|| savings::holds(report));
    parts.extend(of_rewarm.map(|line| paragraph("", &line)).into_iter().chain([problems(report)]));
    joined(parts)
}

/// Unpriced requests, skipped lines and unreadable files; empty if there are none.
pub fn problems(report: &Report) -> String {
    gaps::with_paths(&report.unpriced, &report.problems).iter().map(|line| paragraph("", line)).collect()
}

/// With a blank line between those that are not empty.
pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Lines of text, each after an amount and its share.
pub(super) fn with_amounts<'a>(rows: impl Iterator<Item = (&'a str, &'a str, Vec<String>)> + Clone) -> String {
    let width = rows.clone().map(|(amount, ..)| amount.chars().count()).max().unwrap_or_default();
    let row = |(amount, share, lines): (&str, &str, Vec<String>)| {
        let first = format!("  {amount:>width$} {share:>4}  ");
        let blank = " ".repeat(first.chars().count());
        let line = |(place, line): (usize, &String)| paragraph(if place == 0 { &first } else { &blank }, line);
        lines.iter().enumerate().map(line).collect::<String>()
    };
    rows.map(row).collect()
}

/// Each with its detail below it.
pub(super) fn items(items: &[Item]) -> String {
    with_amounts(items.iter().map(|it| (&*it.amount, &*it.share, vec![it.headline.clone(), it.detail.clone()])))
}

fn headline(report: &Report) -> String {
    let (bill, remark) = match (report.totals.usd, report.currency) {
        (Some(bill), Currency::Usd) => {
            (format!("{bill} at API prices"), "On a subscription that is a measure of what you used, and not a bill.\n")
        }
        (Some(bill), Currency::Units) => (Currency::Units.spell(bill), ""),
        (None, _) => ("no known price".to_owned(), ""),
    };
    paragraph("", &format!("{}: {bill}", spending::scope(report))) + remark
}

fn where_it_went(report: &Report) -> String {
    let list = |parts: Vec<Part>, figure: fn(&Part) -> &str| {
        let part = |it: &Part| match figure(it) {
            UNKNOWN if it.number == "1" => format!("{} (1 request)", it.name),
            UNKNOWN => format!("{} ({} requests)", it.name, it.number),
            figure => format!("{} {figure}", it.name),
        };
        parts.iter().map(part).collect::<Vec<_>>().join(", ")
    };
    let mut weeks = spending::weeks(report, MOST_GROUPS);
    weeks.truncate(if report.by_week.len() > MOST_GROUPS { MOST_GROUPS - 1 } else { MOST_GROUPS });
    let lines = [
        ("projects", list(spending::projects(report, MOST_GROUPS + 1), |it| &it.share)),
        ("models", list(spending::models(report, MOST_GROUPS), |it| &it.share)),
        ("lately", list(weeks, |it| &it.cost)),
        ("agents", list(spending::threads(report), |it| &it.share)),
    ];
    "Where it went\n".to_owned() + &lines.map(|(name, line)| paragraph(&format!("  {name:10}"), &line)).concat()
}

fn paid_for(report: &Report) -> String {
    let parts = spending::carried(report, MOST_SOURCES);
    let rows = with_amounts(parts.iter().map(|it| (&*it.cost, &*it.share, vec![it.name.clone()])));
    format!("What it paid for. {}\n{rows}", spending::ABOUT_CARRIED)
}

fn avoidable(report: &Report) -> String {
    let findings = report.findings.iter().filter(|finding| finding.kind != COMPACTION).take(MOST_FINDINGS);
    let findings: Vec<Item> = findings.map(|finding| avoidable::finding(report, finding)).collect();
    let line = |it: &Item| format!("{}{}", it.headline, if it.modelled { " This is modelled." } else { "" });
    let rows = with_amounts(findings.iter().map(|it| (&*it.amount, &*it.share, vec![line(it)])));
    let heading = match findings.len() {
        0 => "What was avoidable: no lost cache or large context that the logs explain.\n",
        1 => "What was avoidable\n",
        _ => "What was avoidable. These overlap.\n",
    };
    let remarks = [avoidable::unexplained(report), compactions::line(report)];
    format!("{heading}{rows}{}", remarks.iter().flatten().map(|line| paragraph("  ", line)).collect::<String>())
}

fn what_to_do(report: &Report) -> String {
    let shown = report.recommendations.iter().take(MOST_ACTIONS);
    let shown: Vec<Item> = shown.map(|it| savings::recommendation(report.currency, report.bill(), it)).collect();
    let sessions = match report.totals.sessions {
        1 => "this session".to_owned(),
        sessions => format!("these {}", count(sessions, "session")),
    };
    match shown.is_empty() {
        true => format!("What to do now: nothing. {}\n", savings::NOTHING_TO_DO),
        false => format!("What to do now. Each saving is modelled alone, on {sessions}.\n{}", items(&shown)),
    }
}
