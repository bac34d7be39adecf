//! One page that needs no network and no script. Its size is bounded, however many sessions there are, and it shows
//! no path, so that it can be passed on.

mod charts;
mod plot;
mod timeline;

use jiff::tz::TimeZone;
use minijinja::{Environment, value::Serde};
use serde::Serialize;

use self::{charts::Bar, plot::Plot, timeline::Timeline};
use super::{
    curve,
    names::Names,
    sections::{
        Item, avoidable, compactions, gaps, savings,
        spending::{self, Part},
    },
};
use crate::{
    Currency, Group, Ledger, Projection, Report,
    stats::dearest_first,
    words::{Table, figure},
};

const MOST_ROWS: usize = 20;
const MOST_PARTS: usize = 8;

#[derive(Serialize)]
struct Page {
    scope: String,
    tiles: Vec<(String, &'static str)>,
    gaps: Vec<String>,
    actions: Vec<Item>,
    about_actions: &'static str,
    groups: [(&'static str, Vec<Part>); 4],
    carried: Vec<Part>,
    about_carried: &'static str,
    findings: Vec<Item>,
    unexplained: Option<String>,
    saved: Option<String>,
    resets: Table,
    about_saved: &'static str,
    holds: Option<String>,
    choices: Table,
    about_choices: &'static str,
    misses: Table,
    timelines: Vec<Timeline>,
    bars: Vec<Bar>,
    shares: Table,
    about_compactions: String,
    summary_call: Option<String>,
    scatter: Option<Plot>,
    paybacks: String,
    curve: Plot,
    assumptions: String,
    verdict: String,
    output: Table,
    multiplier: Option<String>,
    read_prices: Table,
    dearest: Table,
    compaction_key: &'static str,
}

/// `remark` says what else the figures leave out.
pub fn html(
    ledger: &Ledger,
    report: &Report,
    projection: &Projection,
    zone: &TimeZone,
    remark: Option<&str>,
) -> String {
    let shareable = |project: &Group| Group { name: project.shareable_name.clone(), ..project.clone() };
    let report = &Report { by_project: report.by_project.iter().map(shareable).collect(), ..report.clone() };
    let (currency, names) = (report.currency, Names::of(report));
    let mut dearest: Vec<_> = report.compactions.iter().collect();
    dearest_first(&mut dearest, |compaction| compaction.incremental_cost);
    dearest.truncate(MOST_ROWS);
    let latest_resets = &report.saved.each[report.saved.resets.saturating_sub(MOST_ROWS)..];
    let bill = (figure(currency, report.totals.usd), if currency == Currency::Usd { "at API prices" } else { "units" });
    let saved = (report.saved.resets > 0).then(|| (currency.figure(report.saved.cost), "saved by rewarm"));
    let page = Page {
        scope: spending::scope(report),
        tiles: [bill].into_iter().chain(saved).collect(),
        gaps: gaps::without_paths(&report.unpriced, &report.problems)
            .into_iter()
            .chain(remark.map(Into::into))
            .collect(),
        actions: report.recommendations.iter().map(|it| savings::recommendation(currency, report.bill(), it)).collect(),
        about_actions: match report.recommendations.is_empty() {
            true => savings::NOTHING_TO_DO,
            false => "Each amount is what that change alone could have saved on these sessions. They do not add up.",
        },
        groups: [
            ("Projects", spending::projects(report, MOST_PARTS)),
            ("Weeks", spending::weeks(report, MOST_PARTS)),
            ("Models", spending::models(report, MOST_PARTS)),
            ("Agents", spending::threads(report)),
        ],
        carried: spending::carried(report, MOST_PARTS),
        about_carried: spending::ABOUT_CARRIED,
        findings: report.findings.iter().map(|finding| avoidable::finding(report, finding)).collect(),
        unexplained: avoidable::unexplained(report),
        saved: savings::saved(report),
        resets: savings::resets(report, latest_resets, &names, zone),
        about_saved: savings::ABOUT_SAVED,
        holds: savings::holds(report),
        choices: savings::choices_in(report),
        about_choices: savings::ABOUT_CHOICES,
        misses: avoidable::dearest_misses(report, &names, zone),
        timelines: timeline::dearest(ledger, report, &names, zone),
        bars: charts::labelled_against_true(report, &names),
        shares: compactions::shares(report),
        about_compactions: compactions::about(report),
        summary_call: compactions::summary_call(report),
        scatter: charts::interval_against_payback(report),
        paybacks: compactions::paybacks(report),
        curve: charts::cost_against_threshold(projection),
        assumptions: curve::assumptions(&projection.inputs),
        verdict: curve::verdict(projection),
        output: spending::output_by_context(report),
        multiplier: spending::multiplier(report),
        read_prices: compactions::read_prices(report),
        dearest: compactions::each(report, &dearest, &names, zone),
        compaction_key: compactions::KEY,
    };
    // The name's ending is what turns escaping on.
    let template = include_str!("report.html").replace("/* report.css */", include_str!("report.css"));
    Environment::new().render_named_str("report.html", &template, Serde(&page)).expect("a test renders the page")
}
