//! What the mock API served for each fixture, against what is read from it.

use rewarm_economics::Snapshot;
use rewarm_session::{
    Detail, EventKind, Purpose, TailExtent,
    Tier::{self, FiveMinutes, OneHour},
    Tokens,
};

use self::served::{SESSIONS, SUMMARIES};
use crate::support::*;

#[path = "../../../../tests/fixtures/served.rs"]
mod served;

/// The last response's context, output, tier and time, and the number of responses.
const TRANSCRIPTS: &[(&str, u64, u64, Tier, &str, usize)] = &[
    ("plain-1h.jsonl", 37293, 40, OneHour, "04:43:24.779", 9),
    ("plain-5m.jsonl", 27806, 40, FiveMinutes, "04:43:24.748", 9),
    ("compact-manual.jsonl", 5169, 31, OneHour, "04:43:31.346", 12),
    ("compact-auto.jsonl", 4782, 32, OneHour, "04:43:35.375", 8),
    ("clear-before.jsonl", 4789, 42, OneHour, "04:43:31.379", 3),
    ("clear-after.jsonl", 4492, 34, OneHour, "04:43:34.636", 1),
    ("resume-cold.jsonl", 27582, 34, FiveMinutes, "04:48:31.325", 7),
    ("resume-fork.jsonl", 27608, 32, FiveMinutes, "04:48:36.633", 8),
    ("model-switch.jsonl", 27445, 33, OneHour, "04:43:42.797", 4),
    ("api-error.jsonl", 27111, 33, OneHour, "04:43:42.098", 4),
    ("subagent.jsonl", 6983, 37, OneHour, "04:43:42.554", 3),
    ("subagent/subagents/agent-a74b4774cfa560c93.jsonl", 27898, 34, FiveMinutes, "04:43:42.324", 2),
    ("rewind.jsonl", 4825, 35, OneHour, "04:43:59.110", 6),
    ("queued-and-interrupted.jsonl", 4571, 44, OneHour, "04:44:02.504", 5),
    ("blocked-prompt.jsonl", 27134, 33, OneHour, "04:43:54.249", 4),
    ("injected-prompts.jsonl", 5340, 32, OneHour, "04:44:01.080", 7),
    ("headless.jsonl", 4442, 32, OneHour, "04:43:57.063", 2),
    ("away-summary.jsonl", 27806, 40, FiveMinutes, "04:43:21.328", 9),
];

/// The lines that were on disk when a hook ran, and the last context in them.
const AT_HOOKS: &[(&str, usize, u64)] = &[
    ("resume-cold", 67, 27552),
    ("compact-manual", 94, 27806),
    ("plain-1h", 69, 14532),
    ("compact-manual", 105, 27806),
    ("model-switch", 46, 27081),
    ("rewind", 57, 27441),
    ("blocked-prompt", 42, 27081),
    ("blocked-prompt", 43, 27081),
    ("queued-and-interrupted", 24, 4350),
    ("queued-and-interrupted", 37, 4497),
    ("subagent", 38, 6616),
    ("injected-prompts", 67, 5320),
    ("plain-1h", 87, 37193),
    ("subagent", 28, 6290),
    ("injected-prompts", 64, 5220),
    ("api-error", 53, 27111),
    ("compact-manual", 87, 27806),
    ("compact-auto", 52, 254535),
    ("model-switch", 42, 27081),
    ("plain-1h", 94, 37293),
    ("clear-before", 48, 4789),
    ("headless", 28, 4442),
    ("plain-1h", 90, 37293),
];

#[test]
fn totals_and_last_usage_agree() {
    for &(name, context, output, requests, sum) in SESSIONS {
        let log = fixture(name);
        assert_eq!(totals(&ledger(&log)), (requests, sum), "{name}");
        for session in [log.tail(TailExtent::LAST_USAGE, Detail::Counts).unwrap(), whole(&log)] {
            let last = last_work(&session);
            assert_eq!((last.context.0, last.reply.0, session.skipped_lines), (context, output, 0), "{name}");
        }
    }
}

#[test]
fn summary_calls_stand_between_the_old_context_and_the_new() {
    for &(name, before, call, after) in SUMMARIES {
        let events = ledger(&fixture(name)).events;
        let is_aside = |kind: &EventKind| matches!(kind, EventKind::Request(it) if it.purpose == Purpose::Aside);
        let mark =
            events.iter().position(|it| matches!(it.kind, EventKind::Compaction(_)) || is_aside(&it.kind)).unwrap();
        let logged = match (&events[mark - 1].kind, &events[mark].kind) {
            (_, EventKind::Request(branch_summary)) => Some(counts(branch_summary.usage)),
            (EventKind::Request(call), _) if call.purpose == Purpose::Summary => Some(counts(call.usage)),
            (_, compaction) => {
                assert!(matches!(compaction, EventKind::Compaction(it) if it.supplied), "{name}");
                None
            }
        };
        assert_eq!(logged, call, "{name}");
        assert_eq!(events[..mark].iter().rev().find_map(|it| it.work()).unwrap().context.0, before, "{name}");
        assert_eq!(counts(events[mark..].iter().find_map(|it| it.work()).unwrap().usage), after, "{name}");
    }
}

#[test]
fn claude_code_responses_agree() {
    for &(name, context, output, tier, time, responses) in TRANSCRIPTS {
        let log = fixture(&format!("claude-code/{name}"));
        assert_eq!(ledger(&log).requests().count(), responses, "{name}");
        for session in [log.tail(TailExtent::LAST_USAGE, Detail::Counts).unwrap(), whole(&log)] {
            let (at, last) = session.requests().next_back().unwrap();
            assert_eq!((last.context.0, last.reply.0, last.tier), (context, output, tier), "{name}");
            assert_eq!(at, format!("2027-01-02T{time}Z").parse().unwrap(), "{name}");
        }
    }
}

#[test]
fn claude_code_compactions_agree() {
    for (name, automatic, before, kept, next) in
        [("manual", false, 27846, 712, 5057), ("auto", true, 372681, 590, 4751)]
    {
        let events = whole(&fixture(&format!("claude-code/compact-{name}.jsonl"))).events;
        let mark = events.iter().position(|event| matches!(event.kind, EventKind::Compaction(_))).unwrap();
        let EventKind::Compaction(it) = &events[mark].kind else { unreachable!() };
        assert_eq!((it.automatic, it.before, it.kept), (automatic, Some(Tokens(before)), Some(Tokens(kept))));
        assert_eq!(events[mark..].iter().find_map(|event| event.work()).unwrap().context.0, next);
    }
}

#[test]
fn claude_code_context_agrees_at_each_hook() {
    for &(name, count, context) in AT_HOOKS {
        let text = std::fs::read_to_string(fixture_path(&format!("claude-code/{name}.jsonl"))).unwrap();
        let log = Saved::bytes(text.split_inclusive('\n').take(count).collect::<String>());
        assert_eq!(snapshot(&log, TailExtent::LAST_USAGE).last.unwrap().context.0, context, "{name} {count}");
    }
}

#[test]
fn the_tail_of_every_fixture_folds_like_the_whole() {
    let transcripts = TRANSCRIPTS.iter().map(|it| format!("claude-code/{}", it.0));
    for name in transcripts.chain(SESSIONS.iter().map(|it| it.0.to_owned())) {
        let log = fixture(&name);
        assert_eq!(snapshot(&log, TailExtent::RECENT), Snapshot::of(&whole(&log), None), "{name}");
        assert_eq!(log.head(Detail::Counts).unwrap().first_context(), whole(&log).first_context(), "{name}");
    }
}
