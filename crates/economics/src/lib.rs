//! Prices, cache state, the four options and the policies that choose among them. No I/O and no clock.
//!
//! ```
//! use std::time::Duration;
//!
//! use rewarm_economics::{Advisor, HostFacts, Level, Lifetime, ONE_HOUR, Snapshot};
//! use rewarm_session::{Harness, Tokens};
//!
//! let left: jiff::Timestamp = "2027-01-02T09:00:00Z".parse()?;
//! let (model, lifetime) = ("claude-opus-5-6", Lifetime::Expires(ONE_HOUR));
//! let facts = HostFacts::default();
//! let snapshot = Snapshot::described(Harness::ClaudeCode, model, Tokens(212_000), lifetime, left, &facts);
//! let advice = Advisor::default().advise(&snapshot, left + Duration::from_mins(74));
//! assert_eq!(advice.level, Level::Hold);
//! assert_eq!(advice.reason(), "The cache expired 14 min ago, so continuing would rewrite 212k tokens.");
//! # Ok::<(), jiff::Error>(())
//! ```

mod advice;
mod autopilot;
mod cache;
pub mod config_values;
mod cost;
mod curve;
mod factor;
mod forecast;
mod host;
mod money;
mod offer;
mod params;
mod payback;
mod phase;
mod plan;
mod prices;
mod reason;
mod replay;
mod simulation;
mod snapshot;

pub use crate::{
    advice::{Advice, Advisor, Level, Policy},
    autopilot::Autopilot,
    cache::{Cache, CacheState, ColdCause, FIVE_MINUTES, Lifetime, ONE_HOUR, elapsed},
    cost::{CostModel, SHARED_PREFIX, Upfront},
    curve::{Curve, Point, Workload, Zone},
    factor::Factor,
    forecast::Priced,
    host::{BriefFacts, HostFacts, HostSettings, StatusFigures, UsedModel},
    money::Usd,
    offer::{Action, Offer, Summary, takes_brief},
    params::Params,
    payback::Payback,
    phase::{Boundary, Phase},
    plan::{Allowance, Movement, Plan, Reading, same_window, window_start},
    prices::{Cliff, Override, Price, Prices, Provider, Quote, Rates, Serving, canonical, same_model},
    reason::spoken,
    replay::{Recorded, Replayed, Scenario, Trace},
    simulation::Simulation,
    snapshot::{CacheUse, LARGEST_STARTUP, LastRequest, Pace, Snapshot, USUAL_STARTUP, startup, uncounted},
};
