//! From sessions to findings: what compactions, cache misses and subagents cost, and which settings would cost less.
//!
//! A [`Ledger`] holds every billed request once, and none of the text. A [`Report`], a [`Tuning`] and the person's
//! [`Habits`] are worked out from it, and [`render`] turns them into text, CSV or HTML.
//!
//! ```no_run
//! use rewarm_audit::{Files, Ledger, Report, Settings, render};
//!
//! let settings = Settings::default();
//! let no_facts = |_: &_, _: &_| Default::default();
//! let ledger = Ledger::read(Files::under(&["logs".into()]), &settings.advisor, &no_facts, |_bytes| {});
//! print!("{}", render::summary(&Report::of(&ledger, &[], &settings)));
//! ```

mod habits;
mod ledger;
pub mod render;
mod report;
mod settings;
mod stats;
mod tune;

pub use crate::{
    habits::{Habits, Projection},
    ledger::{FactsOf, Files, Filter, Ledger, Problems, Unreadable},
    report::*,
    settings::{Currency, Settings, WORKER_CEILING},
    tune::{AutoCompact, Fit, Gain, History, Tiers, Trial, Tuning},
};
