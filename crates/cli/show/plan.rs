//! A subscription's limits, in words.

use jiff::Timestamp;
use rewarm_economics::{Plan, Usd, elapsed, spoken};
use rewarm_session::Limit;

pub struct PlanText {
    pub plan: Plan,
    pub now: Timestamp,
}

impl PlanText {
    /// One part of the status line for each limit.
    pub fn status(&self) -> impl Iterator<Item = String> {
        self.plan.current(self.now).map(|allowance| {
            let limit = &allowance.limit;
            let resets = self.resets(limit).map(|when| format!(", resets {when}")).unwrap_or_default();
            format!("{} {:.0}%{resets}", name(limit), limit.used_percent.floor())
        })
    }

    /// How the limits stand, and which one `continuing` would reach.
    pub fn standing(&self, continuing: Usd) -> Option<String> {
        let used: Vec<String> = self.plan.current(self.now).map(|allowance| self.used(&allowance.limit)).collect();
        let reached = self.plan.reached_by(continuing, self.now).next();
        let warning = reached.map(|it| format!(" Continuing would probably reach the {} limit.", name(&it.limit)));
        (!used.is_empty()).then(|| format!("You have used {}.{}", used.join(" and "), warning.unwrap_or_default()))
    }

    pub fn warning(&self, limit: &Limit) -> String {
        format!("rewarm: you have used {}, and continuing would probably reach it.", self.used(limit))
    }

    pub fn share(&self, cost: Usd) -> Option<String> {
        let (share, limit) = (self.plan.share(cost)?, name(&self.plan.0.first()?.limit));
        Some(match share {
            ..0.1 => format!("under 0.1% of your {limit} limit"),
            ..0.95 => format!("about {share:.1}% of your {limit} limit"),
            _ => format!("about {share:.0}% of your {limit} limit"),
        })
    }

    fn used(&self, limit: &Limit) -> String {
        let resets = self.resets(limit).map(|when| format!(" (resets {when})")).unwrap_or_default();
        format!("{:.0}% of your {} limit{resets}", limit.used_percent.floor(), name(limit))
    }

    fn resets(&self, limit: &Limit) -> Option<String> {
        Some(format!("in {}", spoken(elapsed(self.now, limit.resets_at?))))
    }
}

/// Some logs give a window as a minute less than it is.
fn name(limit: &Limit) -> String {
    match limit.window_minutes.div_ceil(60) {
        168 => "weekly".to_owned(),
        hours @ ..48 => format!("{hours}-hour"),
        hours => format!("{}-day", hours / 24),
    }
}
