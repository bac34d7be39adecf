//! The tables behind the first screen, in its order.

use jiff::tz::TimeZone;

use super::{
    names::Names,
    sections::{Item, avoidable, compactions, savings, spending},
    summary::{MOST_ACTIONS, items, joined},
};
use crate::{
    Report,
    words::{Table, known, local, paragraph},
};

const MOST_ROWS: usize = 20;
const MOST_SESSIONS: usize = 10;

pub fn details(report: &Report, zone: &TimeZone) -> String {
    let names = Names::of(report);
    let findings: Vec<Item> = report.findings.iter().map(|finding| avoidable::finding(report, finding)).collect();
    let more = report.recommendations.iter().skip(MOST_ACTIONS);
    let more: Vec<Item> = more.map(|it| savings::recommendation(report.currency, report.bill(), it)).collect();
    let by_requests = |parts: Vec<_>, name| spending::table(&parts, name, "requests");
    let carried = spending::table(&spending::carried(report, MOST_ROWS), "source", "tokens");
    let resets = savings::resets(report, &report.saved.each, &names, zone);
    joined([
        section("By project", &by_requests(spending::projects(report, MOST_ROWS), "project"), ""),
        section("By model", &by_requests(spending::models(report, MOST_ROWS), "model"), ""),
        section("By week", &by_requests(spending::weeks(report, MOST_ROWS), ""), ""),
        section("By agent", &by_requests(spending::threads(report), "agent"), ""),
        section(
            "The dearest sessions, subagents apart",
            &spending::dearest_sessions(report, &names, MOST_SESSIONS),
            "",
        ),
        section("What it paid for", &carried, "Tokens count once, when they enter a context."),
        list("All that was avoidable", &findings),
        section("Why the cache was lost", &avoidable::misses_by_cause(report), avoidable::ABOUT_MISSES),
        section("The dearest losses of the cache", &avoidable::dearest_misses(report, &names, zone), ""),
        list("What else to do", &more),
        section("What each choice would have saved", &savings::choices_in(report), savings::ABOUT_CHOICES),
        section("What rewarm saved", &resets, savings::ABOUT_SAVED),
        section("Held prompts", &holds(report, &names, zone), &savings::holds(report).unwrap_or_default()),
        all_compactions(report, &names, zone),
        section(
            "What a request writes, by the size of its context",
            &spending::output_by_context(report),
            &spending::multiplier(report).unwrap_or_default(),
        ),
    ])
}

/// Nothing, if the table is empty.
pub(super) fn section(heading: &str, table: &Table, remark: &str) -> String {
    let remark = if remark.is_empty() { String::new() } else { paragraph("  ", remark) };
    if table.has_rows() { format!("{heading}\n{}{remark}", table.text()) } else { String::new() }
}

fn list(heading: &str, list: &[Item]) -> String {
    if list.is_empty() { String::new() } else { format!("{heading}\n{}", items(list)) }
}

fn holds(report: &Report, names: &Names, zone: &TimeZone) -> Table {
    let mut table = Table::new(&["when", "session", "context", "advised", "you chose"]).with_words(&[1]);
    for hold in &report.holds.each {
        let cells =
            [names.session(&hold.session), hold.context.to_string(), hold.advised.to_string(), known(hold.then)];
        table.row(local(hold.at, zone), cells);
    }
    table
}

fn all_compactions(report: &Report, names: &Names, zone: &TimeZone) -> String {
    if report.compactions.is_empty() {
        return String::new();
    }
    let remarks =
        [Some(compactions::about(report)), Some(compactions::paybacks(report)), compactions::summary_call(report)];
    let remarks: Vec<String> = remarks.into_iter().flatten().filter(|remark| !remark.is_empty()).collect();
    let each = compactions::each(report, &report.compactions.iter().collect::<Vec<_>>(), names, zone);
    joined([
        section("What compactions cost", &compactions::shares(report), &remarks.join("\n")),
        section("The cheaper the cache is to read, the later a compaction pays", &compactions::read_prices(report), ""),
        section("Each compaction", &each, compactions::KEY),
        section("The median compaction of each session", &compactions::medians(report, names), ""),
    ])
}
