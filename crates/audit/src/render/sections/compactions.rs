//! What compactions cost, and how soon they paid for themselves.

use jiff::tz::TimeZone;

use crate::{
    CompactionCost, Report, SessionCost,
    render::names::Names,
    settings::grouped,
    stats::dearest_first,
    words::{Table, UNKNOWN, amount_and_share, count, figure, known, local, percent, requests, rough_percent},
};

pub const KEY: &str = "~ marks an estimate. Uncached is the part of the rebuild that the cache did not hold. Saves is \
                       what each later request saves. Needs is how many requests it takes to pay for itself, and \
                       growing the same had the old context kept growing. Had is how many came before the next \
                       compaction.";

pub fn line(report: &Report) -> Option<String> {
    let overall = &report.overall;
    let cost = overall.true_cost.map(|cost| amount_and_share(report.currency, cost, report.bill()));
    let payback = match overall.median_payback {
        Some(f64::INFINITY) => ", and typically never paid back".to_owned(),
        Some(requests) => format!(", typically repaid in {}", count(requests.ceil().max(1.0) as usize, "request")),
        None => String::new(),
    };
    let cost = cost.map_or("had no known price".to_owned(), |cost| format!("cost {cost}"));
    (overall.compactions > 0).then(|| format!("{} {cost}{payback}.", count(overall.compactions, "compaction")))
}

pub fn about(report: &Report) -> String {
    let overall = &report.overall;
    let mut text =
        "A compaction pays for a summary call, and then for the rebuild: the next request, which must cache \
                    the new context. Its true cost is both, less a normal request."
            .to_owned();
    if overall.estimated_summaries > 0 {
        text += &format!(" {} had to be estimated.", count(overall.estimated_summaries, "summary call"));
    }
    if overall.supplied_summaries > 0 {
        text += &format!(" {} used the brief, with no summary call.", count(overall.supplied_summaries, "compaction"));
    }
    text
}

pub fn shares(report: &Report) -> Table {
    let overall = &report.overall;
    let (compacted, all) = (overall.of_compacted_sessions, overall.of_all_sessions);
    let cost = |cost| figure(report.currency, cost);
    let mut table = Table::new(&["", "cost", "of sessions that compacted", "of all"]);
    let calls = [cost(overall.labelled_cost), percent(compacted.labelled_share), percent(all.labelled_share)];
    table.row("summary calls", calls);
    table.row("true cost", [cost(overall.true_cost), percent(compacted.true_share), percent(all.true_share)]);
    table
}

pub fn paybacks(report: &Report) -> String {
    let (overall, mut sentences) = (&report.overall, Vec::new());
    if overall.rebuilds > 0 {
        let (some, all) = (overall.rebuilds_over_half_fresh, count(overall.rebuilds, "rebuild"));
        sentences.push(format!("In {some} of {all}, most of the new context was not in the cache."));
    }
    let after = |number: Option<f64>| match number {
        Some(f64::INFINITY) => "never".to_owned(),
        _ => format!("after {} requests", requests(number)),
    };
    if overall.median_payback.is_some() {
        let [median, growing, p90] =
            [overall.median_payback, overall.median_payback_growing, overall.p90_payback].map(after);
        sentences.push(format!(
            "A typical compaction paid for itself {median} ({growing} if the old context would have kept growing), \
             and the slowest tenth {p90}."
        ));
    }
    if overall.intervals > 0 {
        let [median, p10] = [overall.median_interval, overall.p10_interval].map(requests);
        let (short, all) = (overall.intervals_short, overall.intervals);
        sentences.push(format!(
            "The next compaction typically came {median} requests later, and in the soonest tenth within {p10}. \
             {short} of {all} came before the last had paid for itself."
        ));
    }
    sentences.join(" ")
}

/// Only a harness that logs its summary calls gives this.
pub fn summary_call(report: &Report) -> Option<String> {
    let call = report.overall.median_summary_call?;
    let [cached, fresh, written, reasoning] =
        [call.cached, call.fresh, call.written, call.reasoning].map(|tokens| grouped(tokens.0 as usize));
    let cost = report.overall.median_summary_cost.map(|cost| format!(": {}", report.currency.spell(cost)));
    Some(format!(
        "The median summary call read {cached} cached and {fresh} fresh tokens, and wrote {written} + {reasoning} \
         reasoning{}.",
        cost.unwrap_or_default()
    ))
}

pub fn read_prices(report: &Report) -> Table {
    let mut table = Table::new(&["cache price ÷ input price", "requests to pay back", "share of those sessions"]);
    for at in &report.overall.read_prices {
        table.row(at.read_price, [requests(at.median_payback), percent(at.true_share_of_compacted)]);
    }
    table.turned()
}

/// Those that compacted, the ones that spent most on it first.
pub fn sessions(report: &Report) -> Vec<&SessionCost> {
    let mut sessions: Vec<_> = report.sessions.iter().filter(|session| session.compactions > 0).collect();
    dearest_first(&mut sessions, |session| session.true_cost);
    sessions
}

pub fn medians(report: &Report, names: &Names) -> Table {
    let mut table = Table::new(&["session", "context", "normal request", "true cost", "× normal", "needs", "had"]);
    for session in sessions(report) {
        let cells = [
            format!("{} → {}", known(session.median_context_before), known(session.median_context_after)),
            figure(report.currency, session.normal_cost),
            figure(report.currency, session.median_incremental_cost),
            requests(session.incremental_in_normal_requests),
            requests(session.payback_from_medians),
            requests(session.median_interval),
        ];
        table.row(names.session(&session.session), cells);
    }
    table
}

pub fn each(report: &Report, shown: &[&CompactionCost], names: &Names, zone: &TimeZone) -> Table {
    let costs = ["summary", "rebuild", "uncached", "normal", "true cost", "saves"];
    let head = [&["when", "session", "context"][..], &costs, &["needs", "growing", "had", "paid"]].concat();
    let mut table = Table::new(&head).with_words(&[1]);
    let cost = |cost| figure(report.currency, cost);
    for it in shown {
        let mark = if it.summary_estimated && it.summary_cost.is_some() { "~" } else { "" };
        let cells = [
            names.session(&it.session),
            format!("{} → {}", known(it.context_before), known(it.context_after)),
            if it.supplied { "brief".to_owned() } else { format!("{mark}{}", cost(it.summary_cost)) },
            cost(it.rebuild_cost),
            rough_percent(it.rebuild_fresh_share),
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
