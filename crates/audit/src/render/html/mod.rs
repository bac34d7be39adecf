//! One page that needs no network and no script. Its size is bounded, however many sessions there are.

mod charts;
mod plot;
mod timeline;

use jiff::tz::TimeZone;
use minijinja::{Environment, value::Serde};
use serde::Serialize;

use self::{charts::Bar, plot::Plot, timeline::Timeline};
use super::{
    curve, details, sections,
    words::{Table, figure, percent, requests},
};
use crate::{Currency, Ledger, Projection, Report};

const MOST_COMPACTIONS: usize = 20;

#[derive(Serialize)]
struct Page {
    scope: String,
    tiles: Vec<(String, &'static str)>,
    /// Worth, whether it is modelled, what happened and what to do.
    findings: Vec<(String, bool, String, String)>,
    timelines: Vec<Timeline>,
    compactions: usize,
    estimated: usize,
    bars: Vec<Bar>,
    shares: Table,
    scatter: Option<Plot>,
    paybacks: String,
    summary_call: Option<String>,
    read_prices: Table,
    dearest: Table,
    curve: Plot,
    assumptions: String,
    verdict: String,
    excesses: Table,
    output: Table,
    multiplier: Option<String>,
    modelled: Option<String>,
    holds: Option<String>,
    gaps: Vec<String>,
}

pub fn html(ledger: &Ledger, report: &Report, projection: &Projection, zone: &TimeZone) -> String {
    let (currency, overall) = (report.currency, &report.overall);
    let mut dearest: Vec<_> = report.compactions.iter().collect();
    dearest
        .sort_by(|a, b| b.incremental_cost.unwrap_or_default().0.total_cmp(&a.incremental_cost.unwrap_or_default().0));
    dearest.truncate(MOST_COMPACTIONS);
    let findings = report.findings.iter().take(3);
    let page = Page {
        scope: sections::scope(report),
        tiles: vec![
            (
                figure(currency, report.totals.usd),
                if currency == Currency::Usd { "at API prices" } else { "units in all" },
            ),
            (percent(overall.of_all_sessions.labelled_share), "labelled as compaction"),
            (percent(overall.of_all_sessions.true_share), "truly spent on it"),
            (requests(overall.median_payback), "requests to pay back"),
        ],
        findings: findings
            .map(|it| (currency.spell(it.worth), it.modelled, it.what.clone(), it.remedy.clone()))
            .collect(),
        timelines: timeline::dearest(ledger, report, zone),
        compactions: overall.compactions,
        estimated: overall.estimated_summaries,
        bars: charts::labelled_against_true(report),
        shares: sections::shares(report),
        scatter: charts::interval_against_payback(report),
        paybacks: sections::paybacks(report),
        summary_call: sections::summary_call(report),
        read_prices: sections::read_prices(report),
        dearest: details::compactions(report, &dearest, zone),
        curve: charts::cost_against_threshold(projection),
        assumptions: curve::assumptions(&projection.inputs),
        verdict: curve::verdict(projection),
        excesses: sections::excesses(report),
        output: sections::output_by_context(report),
        multiplier: sections::multiplier(report),
        modelled: sections::modelled(report),
        holds: sections::holds(report),
        gaps: sections::gaps(&report.unpriced, &report.problems),
    };
    // The name's ending is what turns escaping on.
    let template = include_str!("report.html").replace("/* report.css */", include_str!("report.css"));
    Environment::new().render_named_str("report.html", &template, Serde(&page)).expect("a test renders the page")
}
