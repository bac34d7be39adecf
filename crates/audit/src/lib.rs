//! From sessions to findings: where the usage went, what was avoidable, and which settings would cost less.
//!
//! A [`Ledger`] holds every billed request once, and none of the text. A [`Report`], a [`Tuning`] and the person's
//! [`Habits`] are worked out from it, and [`render`] turns them into text, CSV or HTML.
//!
//! ```no_run
//! use rewarm_audit::{Files, NothingSet, Reading, Records, Report, Settings, render};
//!
//! let settings = Settings::default();
//! let reading = Reading {
//!     advisor: &settings.advisor,
//!     facts_of: &|_, _| Default::default(),
//!     sessions: Vec::new(),
//!     titles: None,
//!     progress: &|_bytes| {},
//! };
//! let ledger = reading.ledger(Files::under(&["logs".into()], None));
//! print!("{}", render::summary(&Report::of(&ledger, &Records::default(), &settings, &NothingSet)));
//! ```

mod habits;
mod ledger;
mod recommend;
pub mod render;
mod replays;
mod report;
mod settings;
mod setup;
mod stats;
mod trials;
mod tune;
mod words;

pub use crate::{
    habits::{Habits, Projection},
    ledger::{FactsOf, Files, Filter, Ledger, Problems, Reading, Unreadable},
    recommend::Recommendation,
    replays::{Gain, Saving},
    report::*,
    settings::{Currency, Settings, WORKER_CEILING},
    setup::{Instruction, NothingSet, Setup},
    trials::{AutoCompact, AutopilotTrial, SettingTrials, Tiers, Trial},
    tune::{Fit, History, Tuning},
};
