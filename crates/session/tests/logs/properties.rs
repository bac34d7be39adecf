//! Whatever happened in a session, its tail shows what the whole shows, and no bytes make a reader panic.

use std::mem::discriminant;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use rewarm_economics::Snapshot;
use rewarm_session::{Detail, Event, EventKind, Harness, Log, Request, Session, TailExtent};

use crate::{support::*, write::*};

fn response() -> impl Strategy<Value = Act> {
    let read = prop_oneof![1 => Just(0), 9 => 1..200_000u64];
    let write = prop_oneof![Just(0), 1..9_000u64];
    let bulk = prop_oneof![60 => 0..200usize, 1 => 5_000..70_000usize];
    (read, write, any::<bool>(), 0..3usize, bulk)
        .prop_map(|(read, write, hour, edits, bulk)| Act::Respond(Response { read, write, hour, edits, bulk }))
}

/// Short turns, or with a high `work` turns so long that the count of requests ends the tail.
fn acts(work: u32, most: usize) -> impl Strategy<Value = Vec<Act>> {
    let act = prop_oneof![
        work => response(),
        5 => Just(Act::Prompt),
        1 => Just(Act::Steer),
        2 => Just(Act::Side),
        1 => Just(Act::Compact),
        1 => (1..4usize).prop_map(Act::Rewind),
        1 => Just(Act::Switch),
        2 => (1..90i64).prop_map(|minutes| Act::Idle { minutes }),
        1 => Just(Act::Damage),
    ];
    prop::collection::vec(act, 0..most).prop_map(|acts| [vec![Act::Prompt], acts].concat())
}

fn story() -> impl Strategy<Value = Vec<Act>> {
    prop_oneof![6 => acts(10, 90), 1 => acts(600, 400)]
}

fn tail_shows_what_the_whole_shows(log: &Log) -> Result<(), TestCaseError> {
    let mut phases = Vec::new();
    for detail in [Detail::Words, Detail::Counts] {
        let fold = |extent| Snapshot::of(&log.tail(extent, detail).unwrap(), None);
        let whole = Snapshot::of(&log.conversation(detail).unwrap(), None);
        prop_assert_eq!(&fold(TailExtent::RECENT), &whole);
        phases.push(whole.phase);
        let cache = |it: &Snapshot| {
            (it.last, it.cache_used.map(|used| used.ended), it.voided, it.lifetime, it.model.clone(), it.serving)
        };
        prop_assert_eq!(cache(&fold(TailExtent::LAST_USAGE)), cache(&whole));
        prop_assert_eq!(fold(TailExtent::LAST_REQUEST).cache_used, whole.cache_used);
    }
    prop_assert_eq!(phases[0], phases[1]);
    Ok(())
}

/// The same rows with their keys sorted take none of the shortcuts, and the reader then parses every byte.
fn shortcuts_change_nothing(text: &str) -> Result<(), TestCaseError> {
    let (skimmed, parsed) = (Saved::bytes(text), Saved::bytes(reordered(text)));
    let outline = |session: Session| -> Vec<_> {
        let kind = |event: &Event| match &event.kind {
            EventKind::Call(call) => format!("{:?}", (&call.id, &call.tool)),
            EventKind::Request(request) => format!("{:?}", Request { started: None, ..*request.clone() }),
            EventKind::ToolResult(result) => format!("{:?}", (&result.call, &result.status, result.output.bytes)),
            other => format!("{other:?}"),
        };
        session.events.iter().map(|event| (event.at, kind(event))).collect()
    };
    prop_assert_eq!(outline(ledger(&skimmed)), outline(ledger(&parsed)));
    prop_assert_eq!(outline(whole(&skimmed)), outline(whole(&parsed)));
    Ok(())
}

/// Without its counts, a request still marks where its response starts.
fn dialogue_keeps_the_order(log: &Log) -> Result<(), TestCaseError> {
    let kinds = |session: Session| -> Vec<_> {
        let kind = |event: &Event| match &event.kind {
            EventKind::Request(_) => event.work().map(|_| discriminant(&EventKind::Responded)),
            other => Some(discriminant(other)),
        };
        session.events.iter().filter_map(kind).collect()
    };
    prop_assert_eq!(kinds(log.conversation(Detail::Dialogue).unwrap()), kinds(whole(log)));
    Ok(())
}

fn responses(story: &[Act]) -> usize {
    story.iter().filter(|act| matches!(act, Act::Respond(_))).count()
}

fn bills_each_response_once(log: &Log, story: &[Act]) -> Result<(), TestCaseError> {
    prop_assert_eq!(ledger(log).events.iter().filter_map(|event| event.work()).count(), responses(story));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn claude_code(story in story()) {
        let log = Saved::bytes(transcript(&story));
        dialogue_keeps_the_order(&log)?;
        tail_shows_what_the_whole_shows(&log)?;
        bills_each_response_once(&log, &story)?;
    }

    #[test]
    fn codex(story in story(), old: bool) {
        let log = Saved::bytes(rollout(&story, old));
        tail_shows_what_the_whole_shows(&log)?;
        bills_each_response_once(&log, &story)?;
    }

    #[test]
    fn pi(story in story(), leaf in prop::option::of(1..60usize)) {
        let mut log = Saved::bytes(entries(&story));
        log.log.leaf = leaf.map(|number| format!("entry-{number}"));
        tail_shows_what_the_whole_shows(&log)?;
        bills_each_response_once(&log, &story)?;
    }

    #[test]
    fn skimming_gives_what_parsing_gives(story in acts(10, 40), old: bool) {
        for text in [transcript(&story), rollout(&story, old), entries(&story)] {
            shortcuts_change_nothing(&text)?;
        }
    }

    #[test]
    fn opencode(story in story(), old: bool) {
        tail_shows_what_the_whole_shows(&Saved::by(|path| database(&story, old, path)))?;
    }

    #[test]
    fn no_damage_makes_a_reader_panic_or_invent_requests(
        story in acts(10, 30),
        blows in prop::collection::vec((any::<Index>(), prop::sample::select(b"\"\\{}[]:,\n9-\0\xe6".to_vec())), 1..40),
    ) {
        let stored = Saved::by(|path| database(&story, story.len().is_multiple_of(2), path));
        let logs = [
            (Harness::ClaudeCode, transcript(&story).into_bytes()),
            (Harness::Codex, rollout(&story, false).into_bytes()),
            (Harness::Pi, entries(&story).into_bytes()),
            (Harness::OpenCode, std::fs::read(&stored.path).unwrap()),
        ];
        for (harness, mut bytes) in logs {
            blows.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            std::fs::write(&stored.path, bytes).unwrap();
            let log = Log::new(harness, &stored.path);
            let reads = [log.tail(TailExtent::RECENT, Detail::Everything), log.head(Detail::Counts), log.conversation(Detail::Words)];
            prop_assert!(harness == Harness::OpenCode || reads.iter().all(Result::is_ok));
            for session in reads.into_iter().flatten().chain(log.ledgers().into_iter().flatten()) {
                prop_assert!(session.requests().count() <= story.len() + 2 * blows.len());
                Snapshot::of(&session, session.first_context());
            }
        }
    }
}
