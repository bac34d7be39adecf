//! The audit on about one screen.

use super::{
    sections,
    words::{count, paragraph},
};
use crate::{Currency, Report};

const FINDINGS: usize = 3;
/// With more sessions that compacted, their medians are left to the details.
pub(super) const MOST_SESSIONS: usize = 3;

pub fn summary(report: &Report) -> String {
    let parts = [headline(report), findings(report), compactions(report), excesses(report), remarks(report)];
    parts.into_iter().chain([problems(report)]).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Unpriced requests, skipped lines and unreadable files; empty if there are none.
pub fn problems(report: &Report) -> String {
    sections::gaps(&report.unpriced, &report.problems).iter().map(|line| paragraph("", line)).collect()
}

fn headline(report: &Report) -> String {
    let bill = match (report.totals.usd, report.currency) {
        (Some(bill), Currency::Usd) => format!("{bill} at API prices"),
        (Some(bill), Currency::Units) => Currency::Units.spell(bill),
        (None, _) => "no known price".to_owned(),
    };
    paragraph("", &format!("{}: {bill}", sections::scope(report)))
}

fn findings(report: &Report) -> String {
    if report.findings.is_empty() && report.totals.usd.is_some() {
        return "Nothing to save: no compaction, cache miss or oversized context cost extra.\n".to_owned();
    }
    let numbered = report.findings.iter().take(FINDINGS).zip(1..).map(|(finding, number)| {
        let mark = if finding.modelled { ", modelled" } else { "" };
        let what = format!("{}{mark}: {}", report.currency.spell(finding.worth), finding.what);
        paragraph(&format!("{number}. "), &what) + &paragraph("   → ", &finding.remedy)
    });
    numbered.collect()
}

fn compactions(report: &Report) -> String {
    let overall = &report.overall;
    if overall.compactions == 0 {
        return String::new();
    }
    let estimated = match overall.estimated_summaries {
        0 => String::new(),
        some => format!(" ({} estimated)", count(some, "summary call")),
    };
    let mut text = format!("{}{estimated}\n", count(overall.compactions, "compaction"));
    if overall.labelled_cost.is_some() {
        text += &sections::shares(report).text();
    }
    text += &paragraph("  ", &sections::paybacks(report));
    text.extend(sections::summary_call(report).map(|call| paragraph("  ", &call)));
    if overall.median_payback.is_some() {
        text += &sections::read_prices(report).text();
        let sessions = sections::compacting(report);
        if sessions.len() <= MOST_SESSIONS {
            text += &format!("\nMedians by session\n{}", sections::session_medians(report.currency, &sessions).text());
        }
    }
    text
}

fn excesses(report: &Report) -> String {
    let table = sections::excesses(report);
    if table.has_rows() { table.text() } else { String::new() }
}

fn remarks(report: &Report) -> String {
    let modelled = sections::modelled(report).map(|text| format!("Modelled: {text}"));
    let remarks = [sections::multiplier(report), modelled, sections::holds(report)];
    remarks.iter().flatten().map(|remark| paragraph("", remark)).collect()
}
