//! Reports as a person or a warehouse reads them. Text from logs stays text in every one.

mod csv;
mod curve;
mod details;
mod html;
mod names;
mod sections;
mod summary;
mod tuning;

pub use self::{
    csv::{CsvTable, write_csv},
    curve::curve,
    details::details,
    html::html,
    summary::{problems, summary},
    tuning::tuning,
};
pub use crate::words::plain;
