//! What the mock API served for each fixture, against what is read from it.

use rewarm_economics::Snapshot;
use rewarm_session::{
    Detail, Purpose, Reach,
    Tier::{self, FiveMinutes, OneHour},
    Tokens, What,
};

use crate::support::*;

/// Input, cache read, cache write and output.
type Counts = [u64; 4];

/// The last context and output, the number of requests, and their sum.
const SESSIONS: &[(&str, u64, u64, usize, Counts)] = &[
    ("codex/tui-edits.jsonl", 30840, 106, 12, [59259, 241024, 0, 1330]),
    ("codex/tui-fork.jsonl", 31069, 121, 2, [436, 61568, 0, 249]),
    ("codex/tui-compact-local.jsonl", 18047, 58, 15, [47181, 278016, 0, 1673]),
    ("codex/exec-compact-remote-auto.jsonl", 22628, 96, 11, [33, 210176, 37631, 1264]),
    ("codex/exec-resume-direct-tools.jsonl", 23390, 118, 9, [24074, 147712, 0, 906]),
    ("codex/tui-injected-brief.jsonl", 14583, 70, 1, [119, 14464, 0, 70]),
    ("codex/tui-subagent-parent.jsonl", 14780, 75, 3, [456, 43520, 0, 311]),
    ("codex/tui-subagent-child.jsonl", 16004, 61, 2, [1535, 30336, 0, 130]),
    ("pi/edits.jsonl", 17741, 84, 12, [36, 113849, 32586, 1126]),
    ("pi/fork.jsonl", 14997, 99, 2, [6, 29814, 98, 186]),
    // The mock saw 16: Pi logs two summary calls as one.
    ("pi/compact.jsonl", 5620, 113, 15, [3134, 102350, 18423, 1739]),
    ("pi/compact-supplied-summary.jsonl", 5240, 106, 12, [36, 92825, 16107, 1082]),
    ("pi/handoff-new-session.jsonl", 2162, 113, 2, [6, 2067, 2159, 238]),
    ("pi/tree-branch-summary.jsonl", 9889, 48, 8, [455, 49004, 7938, 762]),
    ("pi/cache-warm.jsonl", 9699, 48, 7, [21, 46852, 9696, 385]),
    ("pi/print-openai.jsonl", 9665, 114, 4, [9905, 17664, 0, 335]),
    ("opencode-v1/edits-and-fork.sql d7JkQ", 27812, 106, 12, [36, 209249, 52485, 1124]),
    ("opencode-v1/edits-and-fork.sql GnH0d", 27938, 121, 2, [6, 55675, 126, 230]),
    ("opencode-v1/compact.sql um42D", 14047, 58, 15, [45, 220016, 31181, 1530]),
    ("opencode-v1/subagent.sql btY90", 10833, 64, 2, [6, 21376, 156, 199]),
    ("opencode-v1/subagent.sql DlSHx", 8078, 50, 2, [6, 8003, 8075, 166]),
    ("opencode-v1/handoff-new-session.sql Fo5kL", 10729, 81, 1, [3, 10726, 0, 81]),
    ("opencode-v1/run.sql ob8Jf", 18505, 125, 4, [12, 43548, 18502, 394]),
    ("opencode-v2/edits-and-fork.sql QXz4YW", 25196, 62, 12, [36, 183469, 47265, 1157]),
    ("opencode-v2/edits-and-fork.sql 52v4IA", 25323, 77, 2, [6, 50443, 127, 142]),
    ("opencode-v2/compact.sql NQws3X", 12294, 102, 15, [45, 198088, 41066, 1511]),
    ("opencode-v2/compact-auto.sql 3nKaHK", 14518, 129, 12, [36, 160616, 21001, 1228]),
    ("opencode-v2/compact-supplied-summary.sql 9myFPL", 12063, 84, 12, [36, 173614, 17721, 1113]),
    ("opencode-v2/subagent.sql OVUJHC", 8332, 86, 2, [6, 16386, 150, 231]),
    ("opencode-v2/subagent.sql 8v1vLs", 6892, 72, 2, [6, 6816, 6889, 133]),
    ("opencode-v2/handoff-new-session.sql grovMj", 8325, 102, 2, [6, 16413, 143, 205]),
    ("opencode-v2/run-openai.sql LbK89E", 22436, 85, 9, [23104, 137856, 0, 833]),
    ("opencode-v2/migrated-from-v1.sql um42D", 11723, 59, 16, [48, 220016, 42901, 1589]),
    ("opencode-v2/migrated-from-v1.sql SXOBz", 10169, 81, 1, [3, 0, 10166, 81]),
];

/// The context before a summary, the call that wrote it, and the request after.
const SUMMARIES: &[(&str, u64, Option<Counts>, Counts)] = &[
    ("codex/tui-compact-local.jsonl", 27800, Some([28043, 0, 0, 182]), [1954, 12928, 0, 116]),
    ("codex/exec-compact-remote-auto.jsonl", 24632, Some([3, 24576, 4984, 193]), [3, 15104, 2165, 127]),
    ("pi/compact.jsonl", 14851, Some([3092, 0, 0, 309]), [3, 0, 2647, 73]),
    ("pi/compact-supplied-summary.jsonl", 14851, None, [3, 1989, 425, 73]),
    ("pi/tree-branch-summary.jsonl", 9776, Some([434, 0, 0, 215]), [3, 9679, 207, 48]),
    ("opencode-v1/compact.sql um42D", 24679, Some([3, 0, 3195, 182]), [3, 0, 10836, 103]),
    ("opencode-v2/compact.sql NQws3X", 22075, Some([3, 0, 23061, 149]), [3, 8179, 915, 62]),
    ("opencode-v2/compact-auto.sql 3nKaHK", 21816, Some([3, 21813, 1031, 149]), [3, 8179, 741, 62]),
    ("opencode-v2/compact-supplied-summary.sql 9myFPL", 22075, None, [3, 8179, 827, 51]),
    ("opencode-v2/migrated-from-v1.sql um42D", 24679, Some([3, 0, 3195, 182]), [3, 0, 10836, 103]),
];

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
        for session in [log.tail(Reach::LAST_USAGE, Detail::Counts).unwrap(), whole(&log)] {
            let last = last_work(&session);
            assert_eq!((last.context.0, last.reply.0, session.skipped_lines), (context, output, 0), "{name}");
        }
    }
}

#[test]
fn summary_calls_stand_between_the_old_context_and_the_new() {
    for &(name, before, call, after) in SUMMARIES {
        let events = ledger(&fixture(name)).events;
        let is_aside = |what: &What| matches!(what, What::Request(it) if it.purpose == Purpose::Aside);
        let mark = events.iter().position(|it| matches!(it.what, What::Compaction(_)) || is_aside(&it.what)).unwrap();
        let logged = match (&events[mark - 1].what, &events[mark].what) {
            (_, What::Request(branch_summary)) => Some(counts(branch_summary.usage)),
            (What::Request(call), _) if call.purpose == Purpose::Summary => Some(counts(call.usage)),
            (_, compaction) => {
                assert!(matches!(compaction, What::Compaction(it) if it.supplied), "{name}");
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
        for session in [log.tail(Reach::LAST_USAGE, Detail::Counts).unwrap(), whole(&log)] {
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
        let mark = events.iter().position(|event| matches!(event.what, What::Compaction(_))).unwrap();
        let What::Compaction(it) = &events[mark].what else { unreachable!() };
        assert_eq!((it.automatic, it.before, it.kept), (automatic, Some(Tokens(before)), Some(Tokens(kept))));
        assert_eq!(events[mark..].iter().find_map(|event| event.work()).unwrap().context.0, next);
    }
}

#[test]
fn claude_code_context_agrees_at_each_hook() {
    for &(name, count, context) in AT_HOOKS {
        let text = std::fs::read_to_string(fixture_path(&format!("claude-code/{name}.jsonl"))).unwrap();
        let log = Saved::bytes(text.split_inclusive('\n').take(count).collect::<String>());
        assert_eq!(snapshot(&log, Reach::LAST_USAGE).last.unwrap().context.0, context, "{name} {count}");
    }
}

#[test]
fn the_tail_of_every_fixture_folds_like_the_whole() {
    let transcripts = TRANSCRIPTS.iter().map(|it| format!("claude-code/{}", it.0));
    for name in transcripts.chain(SESSIONS.iter().map(|it| it.0.to_owned())) {
        let log = fixture(&name);
        assert_eq!(snapshot(&log, Reach::RECENT), Snapshot::of(&whole(&log), None), "{name}");
        assert_eq!(log.head(Detail::Counts).unwrap().first_context(), whole(&log).first_context(), "{name}");
    }
}
