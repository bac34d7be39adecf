use proptest::{prelude::*, test_runner::RngSeed};
use rewarm_handoff::{LIMIT, Options, REMINDER_LIMIT, brief, fit, recall, redact, with_edits_of};
use rewarm_session::{EventKind, Tool, ToolStatus};

use crate::script::{Script, section};

const PIECES: &[&str] = &[
    "\n",
    "\r",
    " ",
    "```",
    "\n## Next goal\n",
    "\n> ",
    "\nPerson:\n",
    "\n[…]\n",
    "\t",
    "🙂",
    "日志。",
    "İ",
    "\x1b[1m",
    "\0",
    "\u{2028}",
    "Never ",
    "password=",
    "token: ",
    "'",
    "\"",
    "<<EOF",
    "\\",
    "#",
    "|",
    "error: ",
    "cargo test ",
    "someName ",
    "/",
    "://",
    "@",
];

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![3 => prop::sample::select(PIECES).prop_map(String::from), 1 => "\\PC{0,12}"];
    (prop::collection::vec(piece, 0..12), prop_oneof![9 => Just(1), 1 => 1..60_usize])
        .prop_map(|(pieces, times)| pieces.concat().repeat(times))
}

fn events() -> impl Strategy<Value = Vec<(u8, String)>> {
    prop::collection::vec((0..12_u8, text()), 0..30)
}

fn play(script: &mut Script, events: &[(u8, String)]) {
    for (kind, text) in events {
        match kind {
            0 | 1 => script.prompt(text),
            2 => script.reply(text),
            3 => script.run(text, ToolStatus::Failed, text),
            4 => script.edit(text),
            5 => script.call(Tool::Plan { text: text.clone() }, ToolStatus::Done, ""),
            6 => script.call(Tool::TaskAdded { subject: text.clone() }, ToolStatus::Done, ""),
            7 => script.call(Tool::Search { pattern: text.clone() }, ToolStatus::Refused { reason: text.clone() }, ""),
            8 => script.push(EventKind::Thought(format!("I need {text}").into())),
            9 => script.push(EventKind::Report { agent: text.clone(), text: text.as_str().into() }),
            10 => script.read("a.rs", text).replace("a.rs", text, &text.repeat(2)),
            _ => script.push(EventKind::Summary(text.as_str().into())),
        };
    }
}

fn played(events: &[(u8, String)]) -> Script {
    let mut script = Script::new("s1");
    play(&mut script, events);
    script
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(32, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_limit_holds(events in events(), limit in 0..LIMIT, bytes in prop::option::of(0..LIMIT)) {
        let script = played(&events);
        let made = brief(&script.0, &Options { limit: Some(limit), byte_limit: bytes, ..Options::default() }).text.to_string();
        for text in [made, fit(&script.brief(), limit, bytes)] {
            prop_assert!(text.encode_utf16().count() <= limit && text.len() <= bytes.unwrap_or(usize::MAX));
        }
        prop_assert!(script.reminder().unwrap_or_default().encode_utf16().count() <= REMINDER_LIMIT);
    }

    #[test]
    fn a_brief_is_repeatable_printable_and_unforged(events in events()) {
        let text = played(&events).brief();
        prop_assert_eq!(&text, &played(&events).brief());
        prop_assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
        prop_assert_eq!(section(&text, "Next goal"), "");
        // Read back, it holds nothing that would count as the person's edit.
        prop_assert_eq!(with_edits_of("", &text), "");
    }

    #[test]
    fn the_first_rule_survives_whatever_follows(events in events()) {
        let mut script = Script::asking("Do not push to main.");
        play(&mut script, &events);
        let next = Script::new("s2").push(EventKind::Supplied(script.brief().into())).brief();
        prop_assert!(next.contains("\n> Do not push to main.\n"));
    }

    #[test]
    fn no_part_of_a_secret_survives_a_cut(events in events(), padding in 0..900_usize) {
        let secret = ["ghp_", &"Zq7".repeat(12)].concat();
        let hide = |(kind, text): &(u8, String)| (*kind, format!("{}{text} {secret} {text}", "a ".repeat(padding / 2)));
        let script = played(&events.iter().map(hide).collect::<Vec<_>>());
        let made = brief(&script.0, &Options::default());
        let found = recall(std::slice::from_ref(&script.0), &["a".to_owned()], 9);
        let all = format!("{made:?}{:?}{found:?}", script.reminder());
        prop_assert!(!all.contains("Zq7"), "{}", all);
    }

    #[test]
    fn redaction_takes_any_text(text in text()) {
        prop_assert!(!redact(&text).contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
    }
}
