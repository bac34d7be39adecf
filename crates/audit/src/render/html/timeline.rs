//! A session's context over time, with its compactions, rebuilds and cold returns.

use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::tz::TimeZone;
use rewarm_economics::{elapsed, spoken};
use rewarm_session::Tokens;
use serde::Serialize;

use super::plot::{Plot, thinned};
use crate::{
    Currency, Ledger, MissCause, Report,
    ledger::{Kind, Thread},
    render::names::{self, Names},
    report::misses,
    stats::dearest_first,
    words::{count, figure, local},
};

const MOST_SESSIONS: usize = 5;
const MOST_POINTS: usize = 400;
const MOST_MARKS: usize = 120;
/// A night's break drawn to scale would squeeze the work into a line.
const LONGEST_PAUSE_SECONDS: f64 = 300.0;
const TICKS: usize = 5;

#[derive(Serialize)]
pub struct Timeline {
    project: String,
    about: String,
    cost: String,
    plot: Plot,
}

/// The sessions that cost most.
pub fn dearest(ledger: &Ledger, report: &Report, names: &Names, zone: &TimeZone) -> Vec<Timeline> {
    // The report has one row for each active thread, in the same order.
    let mut all: Vec<_> = ledger.active().zip(&report.sessions).filter(|(it, _)| it.work().count() > 1).collect();
    all.sort_by_key(|(_, session)| Reverse(session.requests));
    dearest_first(&mut all, |(_, session)| session.cost);
    let timelines = all.into_iter().take(MOST_SESSIONS).map(|(thread, session)| {
        let about = [
            names.session(&session.session),
            count(session.requests, "request"),
            count(session.compactions, "compaction"),
        ];
        Timeline {
            project: names.project(session),
            about: names::title(session).into_iter().chain(about).collect::<Vec<_>>().join(" · "),
            cost: figure(report.currency, session.cost),
            plot: plot(thread, report.currency, zone),
        }
    });
    timelines.collect()
}

fn plot(thread: &Thread, currency: Currency, zone: &TimeZone) -> Plot {
    let mut plot = Plot::new(1000.0, 250.0, "Context over time");
    let top = plot.scale_y(thread.peak().as_f64(), |tokens| Tokens(tokens as u64).to_string());
    plot.x_title = "time, with long pauses shortened";

    let work: Vec<_> = misses::beside(thread).filter(|(request, _)| request.is_work()).collect();
    let mut times = vec![0.0];
    for pair in work.windows(2) {
        let pause = elapsed(pair[0].0.at, pair[1].0.at).as_secs_f64().clamp(1.0, LONGEST_PAUSE_SECONDS);
        times.push(times[times.len() - 1] + pause);
    }
    let end = times[times.len() - 1];
    let place = |index: usize| (times[index] / end, work[index].0.context.as_f64() / top);

    for share in (0..TICKS).map(|tick| (tick as f64 + 0.5) / TICKS as f64) {
        let index = times.partition_point(|&time| time < share * end).min(work.len() - 1);
        plot.x_ticks.push((plot.x(share), local(work[index].0.at, zone)));
    }

    let compacted_at: HashMap<_, _> =
        thread.compactions.iter().filter_map(|it| Some((thread.requests[it.rebuild?].at, it.at))).collect();
    let mut corners = vec![work.len() - 1];
    let marked = (0..work.len()).filter(|&index| work[index].0.kind == Kind::Rebuild || work[index].1.is_some());
    for index in thinned(marked.collect(), MOST_MARKS) {
        let (request, miss) = work[index];
        corners.extend([index.saturating_sub(1), index]);
        if let Some(miss) = miss {
            let (idle, extra) = (spoken(request.lead.idle), figure(currency, miss.beyond_a_hit));
            let tip = format!("Cache lost {}, after {idle}: {extra} extra", miss.cause.label());
            plot.mark(if miss.cause == MissCause::Away { "cold" } else { "miss" }, place(index), tip);
            continue;
        }
        let when = local(compacted_at.get(&request.at).copied().unwrap_or(request.at), zone);
        let tip = format!("Compaction at {when}, from {}", request.lead.previous);
        plot.mark("compaction", place(index.saturating_sub(1)), tip);
        plot.mark(
            "rebuild",
            place(index),
            format!("Rebuild of {}: {}", request.context, figure(currency, request.cost())),
        );
    }

    corners.extend(thinned((0..work.len()).collect(), MOST_POINTS));
    corners.sort_unstable();
    corners.dedup();
    let line = plot.points(corners.into_iter().map(place));
    plot.areas.push(("context", format!("{line} {}", plot.points([(1.0, 0.0), (0.0, 0.0)])), None));
    plot.lines.push(("context", line));
    plot
}
