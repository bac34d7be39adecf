//! A call to the model, and what was billed for it.

use jiff::Timestamp;

use crate::Tokens;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The same in every copy of this response, in whichever log.
    pub id: String,
    pub model: String,
    pub purpose: Purpose,
    /// When it was sent, where the log shows that.
    pub started: Option<Timestamp>,
    /// What was billed. All zero where a gateway logs no counts.
    pub usage: Usage,
    /// The prompt size of its last pass: less than the billed input where the server looped over tools.
    pub context: Tokens,
    /// The part of its output that the next request carries on top of `context`.
    pub reply: Tokens,
    pub tier: Tier,
    pub service: Service,
    /// Pinned to one region, which costs more.
    pub regional: bool,
    /// Who served it, where the log says.
    pub provider: Option<Box<str>>,
    pub logged_cost: Option<LoggedCost>,
    /// Why the cache missed, in the provider's word, such as `tools_changed`.
    pub miss_reason: Option<Box<str>>,
    /// The name of each tool that it called, an MCP tool's as `mcp__server__tool`. Only a ledger is sure to have them.
    pub tools: Vec<Box<str>>,
    /// How the plan's limits stood after it, where the log says.
    pub limits: Vec<Limit>,
}

/// A reading of one of a subscription's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub window_minutes: u32,
    pub used_percent: f64,
    pub resets_at: Option<Timestamp>,
}

/// What the harness says that a request cost, in dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoggedCost {
    pub total: f64,
    /// Where the harness itemises it.
    pub parts: Option<CostParts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostParts {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

impl Request {
    /// A request of one pass.
    pub fn new(id: impl Into<String>, model: impl Into<String>, usage: Usage) -> Request {
        let (id, model) = (id.into(), model.into());
        Request { id, model, usage, context: usage.prompt(), reply: usage.output, ..Request::default() }
    }

    pub fn is_counted(&self) -> bool {
        self.context > Tokens::ZERO
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Work,
    /// A compaction's summary call. It stands just before its [`EventKind::Compaction`].
    Summary,
    /// A replay whose only job is to renew the cache.
    Warming,
    /// Made by the named subagent, with a context of its own.
    Subagent(String),
    /// Billed, but no part of the context: an advisor, a branch summary, a failed compaction.
    Aside,
}

/// Billed tokens. `input`, `cache_read` and `cache_write` do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::Add, derive_more::AddAssign, derive_more::Sum)]
pub struct Usage {
    pub input: Tokens,
    pub cache_read: Tokens,
    pub cache_write: Tokens,
    /// The part of `cache_write` that went to the 1-hour tier.
    pub cache_write_1h: Tokens,
    pub output: Tokens,
    /// The part of `output` that was reasoning, where the log says.
    pub reasoning: Tokens,
}

impl Usage {
    pub fn prompt(&self) -> Tokens {
        self.input + self.cache_read + self.cache_write
    }

    /// The tier that these counts show, under a provider that has tiers.
    pub fn tier(&self) -> Tier {
        match (self.cache_write_1h.0, self.cache_write.0, self.cache_read.0, self.input.0) {
            (1.., ..) => Tier::OneHour,
            (0, 1.., ..) => Tier::FiveMinutes,
            (0, 0, 1.., _) => Tier::AsBefore,
            (0, 0, 0, 1..) => Tier::Off,
            (0, 0, 0, 0) => Tier::Unstated,
        }
    }
}

/// How long a request asked its prefix to be cached for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tier {
    FiveMinutes,
    OneHour,
    Off,
    /// It only read the cache, so an earlier request tells.
    AsBefore,
    /// The log does not say: the provider's rule holds.
    #[default]
    Unstated,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Service {
    #[default]
    Standard,
    Fast,
    Ultrafast,
    /// Batch or flex processing.
    Discounted,
}
