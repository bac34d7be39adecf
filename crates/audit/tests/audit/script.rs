//! Writes a session event by event, on a clock of its own.

use std::time::Duration;

use jiff::{Timestamp, tz::TimeZone};
use rewarm_audit::{Currency, Ledger, NothingSet, Records, Report, Settings, render};
use rewarm_economics::{Advisor, Prices, Usd};
use rewarm_session::{
    Call, Compaction, Event, EventKind, Harness, Prompt, Purpose, Request, Session, Tokens, Tool, Usage,
};

pub const MINUTE: Duration = Duration::from_mins(1);
pub const HOUR: Duration = Duration::from_hours(1);

#[derive(Clone)]
pub struct Script {
    pub session: Session,
    pub clock: Timestamp,
    pub model: &'static str,
    /// What the next warm request finds in the cache.
    pub context: u64,
}

/// With its writes on the 1-hour tier.
pub fn usage(cached: u64, written: u64, output: u64) -> Usage {
    let [cache_read, cache_write, output] = [cached, written, output].map(Tokens);
    Usage { cache_read, cache_write, cache_write_1h: cache_write, output, ..Usage::default() }
}

impl Script {
    pub fn new(id: &str) -> Script {
        let session = Session { project: Some("/home/dev/shop".to_owned()), ..Session::new(Harness::ClaudeCode, id) };
        Script { session, clock: "2027-01-04T08:00:00Z".parse().unwrap(), model: "claude-opus-4-6", context: 0 }
    }

    /// A copy of the history so far, under another id.
    pub fn fork(&self, id: &str) -> Script {
        Script { session: Session { id: id.to_owned(), ..self.session.clone() }, ..self.clone() }
    }

    pub fn wait(&mut self, time: Duration) -> &mut Script {
        self.clock += time;
        self
    }

    pub fn event(&mut self, kind: EventKind) -> &mut Script {
        self.clock += Duration::from_secs(15);
        self.session.events.push(Event::new(self.clock, kind));
        self
    }

    pub fn prompt(&mut self) -> &mut Script {
        self.event(EventKind::Prompt(Prompt::typed("Rename the secret project.")))
    }

    pub fn request(&mut self, purpose: Purpose, usage: Usage) -> &mut Script {
        if purpose == Purpose::Work {
            self.context = usage.prompt().0;
        }
        let request = Request::new(format!("{}-{}", self.session.id, self.session.events.len()), self.model, usage);
        self.event(EventKind::Request(Box::new(Request { purpose, tier: usage.tier(), ..request })))
    }

    pub fn work(&mut self, usage: Usage) -> &mut Script {
        self.request(Purpose::Work, usage)
    }

    /// A request that finds the whole earlier context in the cache.
    pub fn warm(&mut self, added: u64) -> &mut Script {
        self.work(usage(self.context, added, 400))
    }

    /// One that finds nothing.
    pub fn cold(&mut self, added: u64) -> &mut Script {
        self.work(usage(0, self.context + added, 400))
    }

    pub fn compact(&mut self) -> &mut Script {
        self.event(EventKind::Compaction(Compaction { automatic: true, ..Compaction::default() }))
    }

    /// With the brief.
    pub fn compact_for_nothing(&mut self) -> &mut Script {
        self.event(EventKind::Compaction(Compaction { supplied: true, ..Compaction::default() }))
    }

    /// Changes the latest request.
    pub fn amend(&mut self, change: impl FnOnce(&mut Request)) -> &mut Script {
        let mut kinds = self.session.events.iter_mut().rev().map(|event| &mut event.kind);
        change(
            kinds.find_map(|kind| if let EventKind::Request(request) = kind { Some(request) } else { None }).unwrap(),
        );
        self
    }

    /// The latest response called these tools.
    pub fn calls(&mut self, tools: &[&str]) -> &mut Script {
        self.amend(|request| request.tools = tools.iter().map(|&tool| tool.into()).collect())
    }

    pub fn commit(&mut self) -> &mut Script {
        let tool = Tool::Shell { command: "git commit -m done".to_owned(), background: false };
        self.event(Call::new("commit".to_owned(), tool).into())
    }
}

/// Day `number` of uneven work, with breaks, commits and compactions near `compacts_at`.
pub fn working_day(number: u64, turns: u64, compacts_at: u64) -> Script {
    let mut state = number + 1;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % limit
    };
    let mut day = Script::new(&format!("{:08x}", below(1 << 31)));
    day.session.project = Some(format!("/home/dev/{}", ["shop", "ledger-api", "mobile"][number as usize % 3]));
    day.wait(24 * HOUR * number as u32).prompt().cold(30_000 + below(6_000));
    for _ in 0..turns {
        match below(14) {
            0 => day.wait(HOUR + MINUTE * below(90) as u32).prompt().cold(300),
            _ => day.wait(MINUTE * (1 + below(9)) as u32).prompt().warm(300),
        };
        for _ in 0..2 + below(16) {
            if day.context > compacts_at {
                let kept = below(16_000);
                day.compact().work(usage(15_000, 28_000 + kept, 400));
            }
            let added = if below(12) == 0 { 4_000 + below(9_000) } else { 450 + below(1_100) };
            let tools = match added {
                ..700 => ["Edit", "Edit", "Grep"],
                700..4_000 => ["Bash", "Read", "Bash"],
                _ => ["Read", "Read", "mcp__tracker__get_issue"],
            };
            day.calls(&[tools[added as usize % 3]]);
            day.work(usage(day.context, added, 150 + below(550)));
        }
        if below(5) == 0 {
            day.commit();
        }
    }
    day
}

/// Input 1, cache read 0.1, output 5.
pub fn units() -> Settings {
    let advisor = Advisor { prices: Prices::flat(1.0, 0.1, 5.0), ..Advisor::default() };
    Settings { advisor, currency: Currency::Units, ..Settings::default() }
}

pub fn ledger<'a>(scripts: impl IntoIterator<Item = &'a Script>, settings: &Settings) -> Ledger {
    Ledger::of(scripts.into_iter().map(|script| script.session.clone()).collect(), &settings.advisor, &|_, _| {
        Default::default()
    })
}

pub fn audit<'a>(scripts: impl IntoIterator<Item = &'a Script>, settings: &Settings) -> Report {
    report(&ledger(scripts, settings), settings)
}

pub fn report(ledger: &Ledger, settings: &Settings) -> Report {
    Report::of(ledger, &Records::default(), settings, &NothingSet)
}

/// The first screen and the details.
pub fn whole_text(report: &Report) -> String {
    format!("{}\n{}", render::summary(report), render::details(report, &TimeZone::UTC))
}

/// The same on one line, with single spaces.
pub fn words(report: &Report) -> String {
    whole_text(report).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_cost(cost: Option<Usd>, expected: f64) {
    assert!(cost.is_some_and(|cost| (cost.0 - expected).abs() <= expected.abs() * 1e-5), "{cost:?} is not {expected}");
}
