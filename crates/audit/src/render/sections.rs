//! The sentences and tables that the terminal and the page share.

use super::words::{Table, count, ending, figure, known, percent, plain, requests, saves};
use crate::{Currency, Excess, Problems, Report, Saving, SessionCost, Unpriced, settings::grouped};

/// More of a kind would push the report off the screen. The JSON has them all.
const MOST_NAMED: usize = 3;

pub fn scope(report: &Report) -> String {
    let days = match (report.days.first(), report.days.last()) {
        (Some(first), Some(last)) if first.day != last.day => format!(", {} to {}", first.day, last.day),
        (Some(only), _) => format!(", {}", only.day),
        _ => String::new(),
    };
    format!("{}, {}{days}", count(report.totals.sessions, "session"), count(report.totals.requests, "request"))
}

pub fn shares(report: &Report) -> Table {
    let overall = &report.overall;
    let (compacted, all) = (overall.of_compacted_sessions, overall.of_all_sessions);
    let cost = |cost| figure(report.currency, cost);
    let mut table = Table::new(&["", "cost", "of sessions that compacted", "of all"]);
    table
        .row("labelled", [cost(overall.labelled_cost), percent(compacted.labelled_share), percent(all.labelled_share)]);
    table.row("true", [cost(overall.true_cost), percent(compacted.true_share), percent(all.true_share)]);
    table
}

pub fn paybacks(report: &Report) -> String {
    let overall = &report.overall;
    let mut text =
        format!("{} of {} over half fresh.", overall.rebuilds_over_half_fresh, count(overall.rebuilds, "rebuild"));
    if overall.median_payback.is_some() {
        let [median, growing, p90] =
            [overall.median_payback, overall.median_payback_growing, overall.p90_payback].map(requests);
        text += &format!(
            " Payback in requests: median {median} ({growing} if the old context keeps growing), 90th percentile {p90}."
        );
    }
    if overall.intervals > 0 {
        let [median, p10] = [overall.median_interval, overall.p10_interval].map(requests);
        let (short, all) = (overall.intervals_short, overall.intervals);
        text += &format!(" Interval: median {median}, 10th percentile {p10}; {short} of {all} fell short.");
    }
    text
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
    let mut table = Table::new(&["read price, × input", "median payback", "true share, where compacted"]);
    for at in &report.overall.read_prices {
        table.row(at.read_price, [requests(at.median_payback), percent(at.true_share_of_compacted)]);
    }
    table.turned()
}

/// Those that spent most on it first.
pub fn compacting(report: &Report) -> Vec<&SessionCost> {
    let mut sessions: Vec<_> = report.sessions.iter().filter(|session| session.compactions > 0).collect();
    sessions.sort_by(|a, b| b.true_cost.unwrap_or_default().0.total_cmp(&a.true_cost.unwrap_or_default().0));
    sessions
}

pub fn session_medians(currency: Currency, sessions: &[&SessionCost]) -> Table {
    let mut table = Table::new(&["session", "context", "normal", "incremental", "× normal", "payback", "interval"]);
    for session in sessions {
        let cells = [
            format!("{} → {}", known(session.median_context_before), known(session.median_context_after)),
            figure(currency, session.normal_cost),
            figure(currency, session.median_incremental_cost),
            requests(session.incremental_in_normal_requests),
            requests(session.payback_from_medians),
            requests(session.median_interval),
        ];
        table.row(ending(&session.session, 9), cells);
    }
    table
}

/// Misses, cliffs and subagents: only those that happened.
pub fn excesses(report: &Report) -> Table {
    let subagents = &report.subagents;
    let misses = report.misses.iter().map(|misses| (format!("cache miss: {}", misses.cause.label()), misses.excess));
    let others: [(String, Excess); 3] = [
        ("request above a price cliff".to_owned(), report.cliffs),
        (format!("subagent that outgrew {}", subagents.ceiling), subagents.outgrew),
        ("subagent with its parent's history".to_owned(), subagents.inherited),
    ];
    let mut table = Table::new(&["", "count", "extra cost"]);
    for (name, excess) in misses.chain(others).filter(|(_, excess)| excess.count > 0) {
        table.row(name, [grouped(excess.count), figure(report.currency, excess.cost)]);
    }
    table
}

pub fn output_by_context(report: &Report) -> Table {
    let mut table = Table::new(&["context", "requests", "mean output", "mean reasoning"]);
    for band in &report.output.by_context {
        let sizes = band.below.map_or(format!("over {}", band.from), |below| format!("{}-{below}", band.from));
        table.row(sizes, [grouped(band.requests), grouped(band.mean_output.0 as usize), known(band.mean_reasoning)]);
    }
    table.turned()
}

pub fn multiplier(report: &Report) -> Option<String> {
    let reasoning = report.output.reasoning_multiplier.map(|times| format!(", and reasons {times:.1}× as much"));
    let output = report.output.multiplier?;
    Some(format!(
        "A request writes {output:.1}× as much at 200k of context as at 50k{}.",
        reasoning.unwrap_or_default()
    ))
}

pub fn modelled(report: &Report) -> Option<String> {
    let modelled = &report.modelled;
    let outcome = |saving: Saving| match saving.resets {
        0 => "changes nothing".to_owned(),
        resets => format!("{} with {}", saves(report.currency, saving.saved), count(resets, "reset")),
    };
    let [advice, holds, split] = [modelled.advice, modelled.holds_only, modelled.split_at_boundaries].map(outcome);
    (modelled.advice.resets + modelled.split_at_boundaries.resets > 0).then(|| {
        format!(
            "Following rewarm's advice {advice}; heeding only its holds {holds}. Against one long thread, splitting at \
             phase boundaries {split}."
        )
    })
}

pub fn holds(report: &Report) -> Option<String> {
    let holds = &report.holds;
    let answers = [
        (holds.followed, "followed"),
        (holds.reset_otherwise, "met with another reset"),
        (holds.carried_on, "overridden"),
        (holds.unknown, "with no answer seen"),
    ];
    let answers: Vec<_> = answers.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
    (holds.shown > 0).then(|| format!("rewarm held {}: {}.", count(holds.shown, "prompt"), answers.join(", ")))
}

/// What the figures leave out.
pub fn gaps(unpriced: &[Unpriced], problems: &Problems) -> Vec<String> {
    let mut lines = Vec::new();
    if !unpriced.is_empty() {
        lines.push(format!(
            "No price for {}, of {}. Give --prices 1,0.1,5 to price everything in units.",
            count(unpriced.iter().map(|model| model.requests).sum(), "request"),
            some_of(unpriced.iter().map(|it| if it.model.is_empty() { "an unnamed model" } else { &it.model })),
        ));
    }
    if problems.skipped_lines > 0 {
        let files = some_of(problems.damaged_files.iter().map(String::as_str));
        lines.push(format!("Skipped {} in {files}.", count(problems.skipped_lines, "damaged line")));
    }
    let unreadable = &problems.unreadable_files;
    lines
        .extend(unreadable.iter().take(MOST_NAMED).map(|it| plain(&format!("Cannot read {}: {}.", it.path, it.cause))));
    if unreadable.len() > MOST_NAMED {
        lines.push(format!("Cannot read {}: --json lists them.", count(unreadable.len() - MOST_NAMED, "more file")));
    }
    lines
}

fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let named = names.take(MOST_NAMED).map(|name| ending(name, 200)).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{named} and {more} more") } else { named }
}
