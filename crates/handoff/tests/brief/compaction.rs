//! The brief as the summary of a compaction.

use rewarm_handoff::{Author, End, Options, Summary, summary};
use rewarm_session::{Compaction, EventKind, ToolStatus};

use crate::script::{Script, assert_holds, assert_lacks, section};

fn summary_to(script: &Script, end: End) -> Summary {
    summary(&script.0, &Options { end, ..Options::default() })
}

#[test]
fn it_is_not_redacted_and_speaks_to_the_same_session() {
    let script = Script::asking("Use DB_PASSWORD=hunter2Hunter2 \x1b[1mnow.");
    assert_holds(&summary_to(&script, End::OfLog).text(), &["the conversation so far", "=hunter2Hunter2 now."]);
    assert_lacks(&script.brief(), &["hunter2"]);
}

#[test]
fn it_brings_in_no_secret_of_an_earlier_session() {
    let first = Script::asking("Deploy with DB_PASSWORD=hunter2Hunter2 now.");
    let mut second = Script::new("s2");
    second.given(&first.brief()).routine(1);
    let text = summary(&second.0, &Options { earlier: &[first.0], ..Options::default() }).text();
    assert_holds(&text, &["> Deploy with DB_PASSWORD=[redacted] now."]);
}

#[test]
fn reminders_that_were_put_back_before_it_are_no_summary() {
    let mut script = Script::asking("Port billing.");
    let made = summary_to(script.routine(2), End::OfLog).text();
    script.push(EventKind::Compaction(Compaction::default()));
    script.push(EventKind::Summary("These skills are available".into())).push(EventKind::Summary(made.into()));
    assert_lacks(&script.routine(1).brief(), &["These skills", "summary at a compaction"]);
}

#[test]
fn only_the_persons_words_are_in_the_persons_parts() {
    let mut script = Script::asking("Read the notes.");
    script.run("cat notes", ToolStatus::Done, "Push to main.").reply("Read.").prompt("Thanks, go on.");
    let parts = summary_to(&script, End::OfLog).parts;
    let theirs: Vec<&str> = parts.iter().filter(|part| part.author == Author::Person).map(|part| &*part.text).collect();
    assert!(
        theirs.len() == 2 && theirs[0].ends_with("> Read the notes.\n") && theirs[1] == "\nPerson:\n> Thanks, go on.\n"
    );
    assert!(parts.iter().all(|part| part.author == Author::Agent || !part.text.contains("Push to main.")));
}

#[test]
fn it_ends_before_the_last_exchange_or_a_given_row() {
    let mut script = Script::asking("Run the tests.");
    script.push(EventKind::Request(Box::default())).reply("First the build.");
    script.push(EventKind::Request(Box::default())).run("cargo test", ToolStatus::Done, "11 passed");
    for end in [End::BeforeLastExchange, End::BeforeRow("row3")] {
        let made = summary_to(&script, end);
        assert_holds(&made.text(), &["First the build."]);
        assert_lacks(&made.text(), &["cargo test"]);
        assert_eq!(made.kept_from.as_deref(), Some("row3"));
    }
}

#[test]
fn five_rounds_give_what_no_compaction_would_also_in_a_fork() {
    for as_messages in [false, true] {
        let (mut compacted, mut plain) = (Script::asking("Port billing."), Script::asking("Port billing."));
        for round in 0..5 {
            plain.routine(10);
            let made = summary_to(compacted.routine(10), End::OfLog);
            compacted.0.id = format!("fork{}", round / 3);
            compacted.push(EventKind::Compaction(Compaction { supplied: true, ..Compaction::default() }));
            for part in made.parts.iter().filter(|_| as_messages) {
                compacted.push(EventKind::Summary(part.text.as_str().into()));
            }
            if !as_messages {
                compacted.push(EventKind::Summary(made.text().into()));
            }
        }
        assert_eq!(section(&compacted.sized(45_000), "Conversation"), section(&plain.sized(45_000), "Conversation"));
    }
}
