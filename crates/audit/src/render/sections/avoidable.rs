//! What cost more than it had to.

use jiff::tz::TimeZone;

use super::Item;
use crate::{
    Finding, MissCause, Report,
    render::names::Names,
    settings::grouped,
    words::{Table, amount_and_share, figure, local, times},
};

pub const ABOUT_MISSES: &str = "The provider keeps a context for a while, and reads it from there cheaply. When that \
                                cache is lost, the next request pays to store it again.";

pub fn finding(report: &Report, it: &Finding) -> Item {
    Item::new(report.currency, (it.worth, report.bill()), it.modelled, &it.what, &it.remedy)
}

pub fn unexplained(report: &Report) -> Option<String> {
    let misses = report.misses.iter().find(|misses| misses.cause == MissCause::Unexplained)?.excess;
    let cost = amount_and_share(report.currency, misses.cost?, report.bill());
    Some(format!("Not counted: the cache was lost {} for no logged reason, {cost}.", times(misses.count)))
}

pub fn misses_by_cause(report: &Report) -> Table {
    let mut table = Table::new(&["the cache was lost", "times", "tokens", "extra cost"]);
    for it in report.misses.iter().filter(|misses| misses.excess.count > 0) {
        let cells = [grouped(it.excess.count), it.tokens.to_string(), figure(report.currency, it.excess.cost)];
        table.row(it.cause.label(), cells);
    }
    table
}

pub fn dearest_misses(report: &Report, names: &Names, zone: &TimeZone) -> Table {
    let mut table = Table::new(&["when", "session", "tokens", "extra", "the cache was lost"]).with_words(&[1, 4]);
    for it in &report.dearest_misses {
        let (session, cost) = (names.session(&it.session), figure(report.currency, it.cost));
        table.row(local(it.at, zone), [session, it.tokens.to_string(), cost, it.cause.label().to_owned()]);
    }
    table
}
