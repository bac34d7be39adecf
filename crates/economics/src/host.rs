//! What a harness's settings say, which its log does not.

use rewarm_session::{AutoCompaction, Tokens};

/// The settings that hold for one model in one project. `None` leaves the log's value or the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostSettings {
    /// The model's window as the harness takes it, which may be less than the provider allows.
    pub window: Option<Tokens>,
    pub auto_compaction: Option<AutoCompaction>,
    /// The harness summarises a large session by itself shortly before its cache expires.
    pub compacts_when_idle: bool,
}
