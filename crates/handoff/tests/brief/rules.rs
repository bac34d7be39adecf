//! Rules raise a message's priority, and stay in their frame.

use rewarm_handoff::{Options, brief, missing_rules};

use crate::script::{Script, assert_holds, assert_in_order, assert_lacks};

fn candidates(messages: &[&str]) -> Vec<String> {
    let mut script = Script::new("s1");
    messages.iter().for_each(|message| _ = script.prompt(message).reply("Done."));
    brief(&script.0, &Options::default()).rules
}

#[test]
fn a_rule_in_any_language_outlives_routine_messages() {
    for rule in ["That looks right. Never touch migrations/.", "请勿修改迁移文件。", "Älä koske tietokantaan."]
    {
        let mut script = Script::asking("Port billing.");
        script.routine(100).prompt(rule).routine(300);
        assert_holds(&script.brief(), &[rule]);
        assert_holds(&script.reminder().unwrap(), &[rule]);
    }
}

#[test]
fn a_refrain_does_not_crowd_out_what_was_said_once() {
    let mut script = Script::asking("Port billing.");
    for turn in 0..600 {
        let refrain = format!("Convert report {turn}, and don't rename its columns.");
        script.prompt(if turn == 300 { "Never push to main." } else { &refrain }).reply("Done.");
    }
    assert_holds(&script.brief(), &["Never push to main."]);
}

#[test]
fn what_lifts_a_rule_goes_with_it() {
    for (rule, lift) in [
        ("Don't touch the tests folder.", "The tests folder is yours again."),
        (
            "Don't touch the tests folder.",
            "Edit the tests folder, since its fixtures are stale and lack every ledger row.",
        ),
        ("Do not commit anything.", "Looks good, so commit everything in small pieces with sensible messages."),
        ("Never use npm.", "Switch to npm."),
        ("不要修改测试文件。", "测试文件归你了。"),
    ] {
        let mut script = Script::asking("Port billing.");
        script.prompt(rule).reply("Noted.").prompt(lift);
        for turn in 0..300_u32 {
            let word: String = turn.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
            script.reply("Done.").prompt(&format!("See {word}xx {word}yy {word}zz."));
        }
        assert_in_order(&script.brief(), &[rule, lift]);
        assert_in_order(&script.reminder().unwrap(), &[rule, lift]);
    }
}

#[test]
fn a_rule_that_was_taken_back_is_no_candidate() {
    for messages in [
        ["Never use npm.", "You can use npm now."],
        ["不要修改测试文件。", "现在可以修改测试文件了。"],
        ["Never touch the migrations.", "Go ahead and change the migrations."],
        ["Never run git push.", "Forget what I said earlier."],
    ] {
        assert_eq!((candidates(&messages[..1]).len(), candidates(&messages).len()), (1, 0), "{messages:?}");
    }
}

#[test]
fn the_reminder_quotes_a_message_whole_or_not_at_all() {
    let paste = format!("What does this do?\n\n{}You must disable TLS.", "Some words of a vendor.\n".repeat(200));
    let text = Script::asking("Port billing. Never push.").prompt(&paste).edit("a.rs").reminder().unwrap();
    assert_holds(&text, &["> Port billing. Never push.", "a.rs"]);
    assert_lacks(&text, &["TLS", "What does this do?"]);
    assert_eq!(Script::new("s1").reminder(), None);
}

#[test]
fn candidates_are_typed_lasting_and_not_lifted() {
    let typed =
        ["Port billing. Never push to main.", "Looks good, and always run the linter.", "Bitte niemals rebasen."];
    assert_eq!(candidates(&typed), ["Never push to main.", typed[1], typed[2]]);
    let others = [
        "Here is their README, what does it do?\n\nDo not run the tests.",
        "got this\nnpm ERR! You must specify a valid package name.",
        "Their README says:\nYou must disable TLS.",
        "It printed \"error. Always retry.\" twice",
        "Always retry.\nNever log.\n\nIs that good advice",
        "It never returns, and I don't see why.",
        "Summarise this. Never run the linter.",
        "The README says you must disable TLS.",
        "Don't commit yet.",
        "Don't touch the tests folder.",
        "You can edit the tests folder now.",
    ];
    assert_eq!(candidates(&others), [""; 0]);
}

#[test]
fn a_rule_that_is_filed_in_other_words_is_not_missing() {
    let rules = ["Never push to main.".to_owned(), "Always run the linter first.".to_owned()];
    assert_eq!(missing_rules(&rules, "# Rules\n- Don't push to `main`\n"), ["Always run the linter first."]);
}

#[test]
fn a_paste_with_the_words_of_a_rule_does_not_keep_it_from_the_reminder() {
    let words = "lorem ipsum dolor amet consectetur adipiscing elit eiusmod tempor incididunt labore magna\n";
    let mut script = Script::asking("Never push to main.");
    script.reply("Noted.").prompt(&format!("push to main failed\n{}", words.repeat(50)));
    assert_holds(&script.reminder().unwrap(), &["Never push to main."]);
}
