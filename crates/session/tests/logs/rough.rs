//! Logs that an editor, a crash or a full disk has been at.

use std::fs;

use rewarm_session::{Detail, ErrorKind, Harness, LONGEST_LINE, Log, TailExtent};

use crate::{support::*, write::*};

const LOGS: [&str; 3] = ["claude-code/compact-manual.jsonl", "codex/tui-compact-local.jsonl", "pi/compact.jsonl"];

/// Reads each log before and after `change`, which must cost `skipped` lines and nothing else.
fn survives(skipped: usize, change: impl Fn(&str) -> Vec<u8>) {
    for name in LOGS {
        let (sound, rough) = (fixture(name), Saved::bytes(change(&fs::read_to_string(fixture_path(name)).unwrap())));
        assert_eq!(rough.harness, sound.harness);
        assert_eq!(snapshot(&rough, TailExtent::RECENT), snapshot(&sound, TailExtent::RECENT), "{name}");
        assert_eq!(
            snapshot(&rough, TailExtent::LAST_USAGE).last,
            snapshot(&sound, TailExtent::LAST_USAGE).last,
            "{name}"
        );
        assert_eq!(totals(&ledger(&rough)), totals(&ledger(&sound)), "{name}");
        let (rough, sound) = (whole(&rough), whole(&sound));
        assert_eq!((&rough.id, prompts(&rough), rough.skipped_lines), (&sound.id, prompts(&sound), skipped), "{name}");
    }
}

#[test]
fn a_byte_order_mark_and_windows_line_ends() {
    survives(0, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes());
}

#[test]
fn blank_lines_and_no_last_line_end() {
    survives(0, |text| format!("\n{}", text.trim_end().replace('\n', "\n \n")).into_bytes());
}

#[test]
fn spaces_after_colons() {
    let keys = ["type", "timestamp", "payload", "usage", "message", "role", "id", "item"];
    let spaced = |text: String, key| text.replace(&format!("\"{key}\":"), &format!("\"{key}\": "));
    survives(0, |text| keys.iter().fold(text.to_owned(), spaced).into_bytes());
}

#[test]
fn lines_cut_off_inside_a_character() {
    let cut: &[u8] = b"{\"type\":\"user\",\"message\":{\"content\":\"\xe6\x87";
    survives(2, |text| {
        let (before, after) = text.as_bytes().split_at(text[..text.len() / 2].rfind('\n').unwrap() + 1);
        [before, cut, b"\n", after, cut].concat()
    });
}

#[test]
fn a_last_line_longer_than_any_buffer() {
    survives(0, |text| {
        format!("{text}{{\"type\":\"unheard-of\",\"bulk\":\"{}\"}}\n", "x".repeat(3 << 20)).into_bytes()
    });
}

#[test]
fn half_a_surrogate_pair_keeps_its_row() {
    for text in [transcript(&[Act::Prompt]), rollout(&[Act::Prompt], false), entries(&[Act::Prompt])] {
        let session = whole(&Saved::bytes(text.replace("prompt ", r"cut \ud83d")));
        assert!(prompts(&session)[0].starts_with("cut \u{fffd}"), "{}", session.harness);
    }
}

#[test]
fn a_lost_first_line_loses_no_request() {
    for name in LOGS {
        let headless = Saved::bytes(&fs::read(fixture_path(name)).unwrap()[20..]);
        assert_eq!(totals(&ledger(&headless)), totals(&ledger(&fixture(name))), "{name}");
    }
}

#[test]
fn a_line_over_the_limit_is_an_error() {
    let log = Saved::bytes(transcript(&[Act::Prompt]));
    fs::File::options().append(true).open(&log.path).unwrap().set_len(LONGEST_LINE as u64 + 4_096).unwrap();
    assert!(matches!(log.tail(TailExtent::LAST_USAGE, Detail::Counts).unwrap_err().cause, ErrorKind::LineTooLong));
    assert!(matches!(log.ledgers().unwrap_err().cause, ErrorKind::LineTooLong));
}

#[test]
fn only_a_regular_file_is_read() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Log::recognise(folder.path()).unwrap_err().cause, ErrorKind::NotAFile));
    for &harness in Harness::ALL {
        let read = |path| Log::new(harness, path).tail(TailExtent::LAST_USAGE, Detail::Counts).unwrap_err();
        assert!(matches!(read(folder.path().to_owned()).cause, ErrorKind::NotAFile), "{harness}");
        assert!(read(folder.path().join("missing")).is_missing(), "{harness}");
        #[cfg(unix)]
        assert!(matches!(read("/dev/zero".into()).cause, ErrorKind::NotAFile), "{harness}");
    }
}

#[test]
fn other_files_are_no_logs() {
    let folder = tempfile::tempdir().unwrap();
    let (text, stored) = (folder.path().join("notes.jsonl"), folder.path().join("notes.db"));
    fs::write(&text, "{\"type\":\"note\"}\nplain words\n").unwrap();
    rusqlite::Connection::open(&stored).unwrap().execute_batch("CREATE TABLE session (id)").unwrap();
    for path in [text, stored] {
        assert!(matches!(Log::recognise(&path).unwrap_err().cause, ErrorKind::UnknownFormat), "{path:?}");
    }
}
