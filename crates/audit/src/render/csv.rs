//! One tidy table: a row for each thing, a column for each fact, and no text that a person or a model wrote.

use std::{io, str::FromStr};

use jiff::{Timestamp, civil::Date};
use rewarm_economics::Usd;
use rewarm_session::{Harness, Tokens};
use serde::Serialize;

use crate::words::plain;
use crate::{CompactionCost, Currency, Ledger, MissCause, Report, SessionCost, Settings, ledger::Kind, report::misses};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CsvTable {
    Requests,
    Sessions,
    Compactions,
}

impl FromStr for CsvTable {
    type Err = String;

    fn from_str(name: &str) -> Result<CsvTable, String> {
        match &*name.trim().to_lowercase() {
            "requests" => Ok(CsvTable::Requests),
            "sessions" => Ok(CsvTable::Sessions),
            "compactions" => Ok(CsvTable::Compactions),
            _ => Err("the tables are requests, sessions and compactions".to_owned()),
        }
    }
}

#[derive(Default, Serialize)]
struct RequestRow {
    harness: Option<Harness>,
    session: String,
    parent: Option<String>,
    project: Option<String>,
    at: Timestamp,
    day: Date,
    model: String,
    kind: Option<Kind>,
    context: Tokens,
    input: Tokens,
    cache_read: Tokens,
    cache_write: Tokens,
    cache_write_1h: Tokens,
    output: Tokens,
    reasoning: Tokens,
    idle_seconds: Option<u64>,
    cost: Option<Usd>,
    miss_cause: Option<MissCause>,
    miss_cost: Option<Usd>,
}

/// The last column of every table, so that exports in dollars and in units cannot be mixed up.
#[derive(Serialize)]
struct Amounts {
    currency: Currency,
}

pub fn write_csv(
    table: CsvTable,
    ledger: &Ledger,
    report: &Report,
    settings: &Settings,
    out: &mut dyn io::Write,
) -> io::Result<()> {
    let optional = |text: &Option<String>| text.as_deref().map(inert);
    let session = |row: &SessionCost| SessionCost {
        session: inert(&row.session),
        parent: optional(&row.parent),
        project: optional(&row.project),
        title: None,
        ..row.clone()
    };
    let compaction =
        |row: &CompactionCost| CompactionCost { session: inert(&row.session), model: inert(&row.model), ..row.clone() };
    let requests = ledger.threads.iter().flat_map(|thread| {
        misses::beside(thread).map(|(request, miss)| RequestRow {
            harness: Some(thread.harness),
            session: inert(&thread.id),
            parent: optional(&thread.parent),
            project: optional(&thread.project),
            at: request.at,
            day: settings.zone.to_datetime(request.at).date(),
            model: inert(&request.tariff.model),
            kind: Some(request.kind),
            context: request.context,
            input: request.usage.input,
            cache_read: request.usage.cache_read,
            cache_write: request.usage.cache_write,
            cache_write_1h: request.usage.cache_write_1h,
            output: request.usage.output,
            reasoning: request.usage.reasoning,
            idle_seconds: (request.lead.previous > Tokens::ZERO).then_some(request.lead.idle.as_secs()),
            cost: request.cost(),
            miss_cause: miss.map(|miss| miss.cause),
            miss_cost: miss.and_then(|miss| miss.beyond_a_hit),
        })
    });
    let written = match table {
        CsvTable::Requests => write(requests, report.currency, out),
        CsvTable::Sessions => write(report.sessions.iter().map(session), report.currency, out),
        CsvTable::Compactions => write(report.compactions.iter().map(compaction), report.currency, out),
    };
    written.map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    })
}

fn write<Row: Default + Serialize>(
    rows: impl Iterator<Item = Row>,
    currency: Currency,
    out: &mut dyn io::Write,
) -> csv::Result<()> {
    // The writer takes the head from the first row, and a table with no rows needs one too.
    let mut sample = Vec::new();
    csv::Writer::from_writer(&mut sample).serialize((Row::default(), Amounts { currency }))?;
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    writer.write_record(csv::Reader::from_reader(&*sample).headers()?)?;
    for row in rows {
        writer.serialize((row, Amounts { currency }))?;
    }
    Ok(writer.flush()?)
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let text = plain(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
