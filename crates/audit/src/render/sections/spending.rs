//! How much was spent, where, and on what.

use rewarm_economics::Usd;
use rewarm_session::Tokens;
use serde::Serialize;

use crate::{
    Carried, Group, Report,
    render::names::{self, Names},
    report::carried::{CONVERSATION, STARTUP},
    settings::grouped,
    stats::{dearest_first, known_sum, share},
    words::{Table, count, ending, figure, known, model_name, rough_percent},
};

pub const ABOUT_CARRIED: &str = "Every request pays again for all that is in its context.";

/// A part of the bill.
#[derive(Serialize)]
pub struct Part {
    pub name: String,
    /// Of requests or of tokens.
    pub number: String,
    pub cost: String,
    pub share: String,
    /// Of its bar, in percent.
    pub length: f64,
}

/// A name, a number of requests or of tokens, and a cost.
type Row = (String, u64, Option<Usd>);

pub fn scope(report: &Report) -> String {
    let days = match (report.days.first(), report.days.last()) {
        (Some(first), Some(last)) if first.day != last.day => format!(", {} to {}", first.day, last.day),
        (Some(only), _) => format!(", {}", only.day),
        _ => String::new(),
    };
    format!("{}, {}{days}", count(report.totals.sessions, "session"), count(report.totals.requests, "request"))
}

pub fn projects(report: &Report, most: usize) -> Vec<Part> {
    by_requests(report, folded(rows(&report.by_project, names::project), most, "other project"))
}

pub fn models(report: &Report, most: usize) -> Vec<Part> {
    by_requests(report, folded(rows(&report.by_model, model_name), most, "other model"))
}

/// Latest first.
pub fn weeks(report: &Report, most: usize) -> Vec<Part> {
    let mut weeks = rows(&report.by_week, |monday| format!("week of {monday}"));
    weeks.reverse();
    by_requests(report, folded(weeks, most, "earlier week"))
}

/// The main thread against subagents.
pub fn threads(report: &Report) -> Vec<Part> {
    let side = |name: String, of_subagents: bool| {
        let rows = || report.sessions.iter().filter(|session| session.parent.is_some() == of_subagents);
        (name, rows().map(|row| row.requests as u64).sum(), known_sum(rows().map(|row| row.cost)))
    };
    let sides = [side("main thread".to_owned(), false), side(count(report.subagents.count, "subagent"), true)];
    by_requests(report, sides.into_iter().filter(|(_, requests, _)| *requests > 0).collect())
}

/// What filled the context, with each MCP server as one, and then what the model wrote. They make up the bill.
pub fn carried(report: &Report, most: usize) -> Vec<Part> {
    let mut sources: Vec<&Carried> = report.carried.iter().collect();
    sources.sort_by_key(|source| &source.server);
    let row = |same: &[&Carried]| {
        let name = match (&same[0].server, &*same[0].source) {
            (Some(server), _) => format!("results from the MCP server {}", ending(server, 28)),
            (_, STARTUP) => "the start-up prompt: instructions and tool lists".to_owned(),
            (_, CONVERSATION) => "the conversation: prompts, replies and edits".to_owned(),
            (_, tool) => format!("results of the {} tool", ending(tool, 32)),
        };
        (name, same.iter().map(|it| it.tokens).sum::<Tokens>().0, known_sum(same.iter().map(|it| it.cost)))
    };
    let mut rows: Vec<Row> = sources.chunk_by(|a, b| a.server.is_some() && a.server == b.server).map(row).collect();
    rows.sort_by_key(|(_, tokens, _)| std::cmp::Reverse(*tokens));
    dearest_first(&mut rows, |(.., cost)| *cost);
    let mut rows = folded(rows, most, "other source");
    rows.push(("the model's output, as it was written".to_owned(), report.totals.output.0, report.totals.output_cost));
    parts(report, rows, |tokens| Tokens(tokens).to_string())
}

pub fn table(parts: &[Part], name: &str, number: &str) -> Table {
    let mut table = Table::new(&[name, number, "cost", "share"]);
    for part in parts {
        table.row(&part.name, [&part.number, &part.cost, &part.share].map(String::clone));
    }
    table
}

/// Without their subagents.
pub fn dearest_sessions(report: &Report, names: &Names, most: usize) -> Table {
    let mut sessions: Vec<_> = report.sessions.iter().filter(|session| session.parent.is_none()).collect();
    dearest_first(&mut sessions, |session| session.cost);
    let has_titles = sessions.iter().any(|session| session.title.is_some());
    let head = ["session", "project", "requests", "largest context", "cost", if has_titles { "title" } else { "" }];
    let mut table = Table::new(&head).with_words(&[1, 5]);
    for it in sessions.into_iter().take(most) {
        let (cost, title) = (figure(report.currency, it.cost), names::title(it).unwrap_or_default());
        let cells = [names.project(it), grouped(it.requests), it.peak_context.to_string(), cost, title];
        table.row(names.session(&it.session), cells);
    }
    table
}

pub fn output_by_context(report: &Report) -> Table {
    let mut table = Table::new(&["context", "requests", "tokens written", "of them reasoning"]);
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

fn rows(groups: &[Group], name: impl Fn(&str) -> String) -> Vec<Row> {
    groups.iter().map(|group| (name(&group.name), group.requests as u64, group.cost)).collect()
}

/// At most `most` rows, of which the last may stand for all the rest.
fn folded(mut rows: Vec<Row>, most: usize, noun: &str) -> Vec<Row> {
    if rows.len() > most {
        let rest = rows.split_off(most - 1);
        let number = rest.iter().fold(0, |sum: u64, (_, number, _)| sum.saturating_add(*number));
        rows.push((count(rest.len(), noun), number, known_sum(rest.iter().map(|(.., cost)| *cost))));
    }
    rows
}

fn by_requests(report: &Report, rows: Vec<Row>) -> Vec<Part> {
    parts(report, rows, |requests| grouped(requests as usize))
}

fn parts(report: &Report, rows: Vec<Row>, spell: impl Fn(u64) -> String) -> Vec<Part> {
    let part = |(name, number, cost): Row| {
        let share = cost.and_then(|cost| share(cost, report.bill()));
        let (cost, length) = (figure(report.currency, cost), (share.unwrap_or_default() * 100.0).round());
        Part { name, number: spell(number), cost, share: rough_percent(share), length }
    };
    rows.into_iter().map(part).collect()
}
