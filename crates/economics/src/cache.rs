//! How long a provider keeps a prefix, and whether a session's is still there.

use std::time::Duration;

use jiff::Timestamp;
use rewarm_session::Tier;
use serde::Serialize;

use crate::{Provider, canonical};

pub const FIVE_MINUTES: Duration = Duration::from_mins(5);
const HALF_AN_HOUR: Duration = Duration::from_mins(30);
pub const ONE_HOUR: Duration = Duration::from_hours(1);

/// The share of OpenAI requests in public logs that missed, for idle times below each limit.
const FADE: [(Duration, f64); 4] =
    [(FIVE_MINUTES, 0.17), (Duration::from_mins(10), 0.39), (ONE_HOUR, 0.66), (Duration::MAX, 0.97)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// Sure to be there for this long after each use, and gone after.
    Expires(Duration),
    /// Never sure to be there, and less likely with time.
    Fades,
    Off,
}

impl Lifetime {
    /// The lifetime at the model's maker.
    pub fn of(model: &str, tier: Tier) -> Lifetime {
        Lifetime::at(&Provider::default(), model, tier)
    }

    /// What the log says, where the provider has tiers, else the provider's rule.
    pub fn at(provider: &Provider, model: &str, tier: Tier) -> Lifetime {
        let id = canonical(model);
        let mut words = id.split('-');
        let family = words.next().unwrap_or_default();
        // Azure spells 3.5 as 35.
        let version: Vec<u8> = words.map_while(|word| word.parse().ok().filter(|&number| number != 35)).collect();
        match (family, tier) {
            ("gpt", _) if version[..] >= [5, 6][..] => Lifetime::Expires(HALF_AN_HOUR),
            ("gpt" | "codex" | "o3" | "o4" | "gemini", _) => Lifetime::Fades,
            // Others who serve this open model have caches of their own.
            ("deepseek", _) if provider.may_be("deepseek") => Lifetime::Expires(Duration::from_hours(24)),
            (_, Tier::Off) => Lifetime::Off,
            (_, Tier::OneHour) => Lifetime::Expires(ONE_HOUR),
            (_, Tier::FiveMinutes) | ("claude", _) => Lifetime::Expires(FIVE_MINUTES),
            _ => Lifetime::Fades,
        }
    }

    /// The idle time after which the cache counts as cold.
    pub fn ttl(self) -> Option<Duration> {
        match self {
            Lifetime::Expires(ttl) => Some(ttl),
            Lifetime::Fades => Some(ONE_HOUR),
            Lifetime::Off => None,
        }
    }

    /// The share of prompts in public sessions that come after the cache has gone.
    pub fn usual_miss_rate(self) -> f64 {
        match self {
            Lifetime::Expires(ttl) if ttl >= ONE_HOUR => 0.043,
            Lifetime::Expires(ttl) if ttl >= HALF_AN_HOUR => 0.083,
            Lifetime::Expires(_) | Lifetime::Fades => 0.3,
            Lifetime::Off => 1.0,
        }
    }

    pub fn miss_chance(self, idle: Duration) -> f64 {
        match self {
            Lifetime::Expires(ttl) => f64::from(idle > ttl),
            Lifetime::Fades => FADE.iter().find(|(limit, _)| idle <= *limit).map_or(1.0, |&(_, chance)| chance),
            Lifetime::Off => 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CacheState {
    Warm,
    Cold,
    Unknown,
}

/// Why the cache is not warm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColdCause {
    Expired,
    ModelSwitch,
    /// The history was replaced, and the new one has not been sent yet.
    Compacted,
    CachingOff,
    /// Past the TTL counted from the request's start, but not from the response's end.
    Expiring,
    Fading,
    /// The log has no usage.
    NoCounts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cache {
    pub state: CacheState,
    pub cause: Option<ColdCause>,
    pub lifetime: Lifetime,
    pub expires_at: Option<Timestamp>,
    /// Since the cache was last used.
    pub idle: Duration,
    /// That the next request finds nothing.
    pub miss_chance: f64,
}

impl Cache {
    /// Cold by a break or a switch, which a person can answer with a reset.
    pub fn was_lost(&self) -> bool {
        matches!(self.cause, Some(ColdCause::Expired | ColdCause::ModelSwitch))
    }
}

/// Zero where the clock went back.
pub fn elapsed(from: Timestamp, to: Timestamp) -> Duration {
    to.duration_since(from).try_into().unwrap_or_default()
}
