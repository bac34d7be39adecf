//! The tables that do not fit the summary's one screen.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    sections,
    summary::MOST_SESSIONS,
    words::{Table, UNKNOWN, ending, figure, known, paragraph, requests},
};
use crate::{CompactionCost, Report};

const KEY: &str = "~ estimated. Incremental is summary + rebuild - normal. Saving is per request. Growing is the \
                   payback had the old context kept growing.";

pub fn details(report: &Report, zone: &TimeZone) -> String {
    let mut parts = Vec::new();
    if !report.compactions.is_empty() {
        let all: Vec<_> = report.compactions.iter().collect();
        parts.push(format!("Each compaction\n{}{}", compactions(report, &all, zone).text(), paragraph("  ", KEY)));
    }
    let sessions = sections::compacting(report);
    if sessions.len() > MOST_SESSIONS {
        parts.push(format!("Medians by session\n{}", sections::session_medians(report.currency, &sessions).text()));
    }
    if !report.output.by_context.is_empty() {
        parts.push(format!("Output by context size\n{}", sections::output_by_context(report).text()));
    }
    if report.holds.shown > 0 {
        let mut table = Table::new(&["when", "session", "context", "advised", "you chose"]);
        for hold in &report.holds.each {
            let cells =
                [ending(&hold.session, 9), hold.context.to_string(), hold.advised.to_string(), known(hold.then)];
            table.row(local(hold.at, zone), cells);
        }
        parts.push(format!("Holds\n{}", table.text()));
    }
    parts.join("\n")
}

pub(super) fn local(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}

pub(super) fn compactions(report: &Report, shown: &[&CompactionCost], zone: &TimeZone) -> Table {
    let mut table = Table::new(&[
        "when",
        "session",
        "context",
        "summary",
        "rebuild",
        "fresh",
        "normal",
        "incremental",
        "saving",
        "payback",
        "growing",
        "interval",
        "paid",
    ]);
    let cost = |cost| figure(report.currency, cost);
    for it in shown {
        let mark = if it.summary_estimated && it.summary_cost.is_some() { "~" } else { "" };
        let cells = [
            ending(&it.session, 9),
            format!("{} → {}", known(it.context_before), known(it.context_after)),
            format!("{mark}{}", cost(it.summary_cost)),
            cost(it.rebuild_cost),
            known(it.rebuild_fresh_share.map(|share| format!("{:.0}%", share * 100.0))),
            cost(it.normal_cost),
            cost(it.incremental_cost),
            known(it.saving_per_request.map(|saving| report.currency.rate(saving))),
            requests(it.payback_or_never()),
            requests(it.payback_growing_requests),
            known(it.interval_requests),
            it.paid_back.map_or(UNKNOWN, |paid| if paid { "yes" } else { "no" }).to_owned(),
        ];
        table.row(local(it.at, zone), cells);
    }
    table
}
