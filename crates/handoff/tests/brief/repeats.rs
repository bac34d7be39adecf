//! A secret that is named in one place of a session stays out of the others too.

use rewarm_handoff::{Options, ancestors, brief, recall, summary};
use rewarm_session::{Tool, ToolStatus};
use serde_json::json;

use crate::script::{Script, assert_holds, assert_lacks};

const SECRET: &str = "Vt8mQx2LrZk94Hwp";

/// The brief, its goal and rules, the reminder, and what `recall` finds near the secret.
fn all_that_is_passed_on(script: &Script) -> String {
    let made = brief(&script.0, &Options { limit: Some(45_000), ..Options::default() });
    let found = recall(std::slice::from_ref(&script.0), &["connect Vt8m".to_owned()], 9);
    format!("{made:?} {:?} {found:?}", script.reminder())
}

#[test]
fn a_secret_goes_where_it_stands_without_its_name() {
    let uses = |script: &mut Script| {
        script.reply(&format!("I connect with `{SECRET}`.")).prompt(&format!("Always connect as bob with {SECRET}."));
        script.run(&format!("./connect.sh https://example.com/{SECRET}/db"), ToolStatus::Done, "ok");
    };
    let namings: [fn(&mut Script) -> &mut Script; 7] = [
        |it| it.prompt(&format!("The db password is {SECRET}")),
        |it| it.replace("settings.py", "Old7Kq2Zx9Lm4Rt", SECRET),
        |it| it.read(".env", &format!("HOST=db\nMAILGUN={SECRET}")),
        |it| it.run(&format!("sed -i 's/^MAILGUN=.*/MAILGUN={SECRET}/' .env"), ToolStatus::Done, ""),
        |it| it.reply("I need the database password. What is it?").prompt(&format!("it's {SECRET}, thanks")),
        |it| it.run("echo $DB_USER; echo $DB_PASSWORD", ToolStatus::Done, &format!("bob\n{SECRET}\n")),
        |it| it.run("cat settings.py", ToolStatus::Done, &format!("API_TOKEN = '{SECRET}'")).routine(300),
    ];
    for naming in namings {
        let mut script = Script::asking("Set up staging.");
        uses(naming(&mut script));
        assert_lacks(&all_that_is_passed_on(&script), &[SECRET]);
        assert_holds(&script.brief(), &["Always connect as bob with [redacted]."]);
        assert_holds(&summary(&script.0, &Options::default()).text(), &[SECRET]);
    }
    let mut unnamed = Script::asking("Set up staging.");
    uses(&mut unnamed);
    assert_holds(&unnamed.brief(), &[SECRET]);
}

#[test]
fn a_sessions_id_stays_in_the_opening_whatever_it_was_called() {
    let mut script = Script::new(SECRET);
    let text = script.prompt(&format!("Use the session token {SECRET} to connect.")).brief();
    assert_holds(&text, &["token [redacted] to"]);
    assert_eq!(ancestors(&Script::new("s2").given(&text).0)[0].1, SECRET);
}

#[test]
fn an_edit_of_the_value_alone_does_not_show_it() {
    let mut script = Script::asking("Rotate it.");
    script.read("a.py", "import os\nDB_PASSWORD = 'oldValue7'\nPORT = 5432").replace(
        "a.py",
        "oldValue7",
        "new value made up",
    );
    let text = script.reply("Done.").sized(45_000);
    assert_holds(&text, &["DB_PASSWORD = '[redacted]'"]);
    assert_lacks(&text, &["made up"]);
}

#[test]
fn a_password_that_answers_a_question_with_options_goes() {
    let question = "What is the database password?";
    let input =
        json!({"questions": [{"question": question, "options": [{"label": "Skip"}, {"label": "The default"}]}]});
    let answered = ToolStatus::Answered(vec![(question.to_owned(), "madeUp2031".to_owned())]);
    let mut script = Script::asking("Connect.");
    script.call_with(Tool::Ask { questions: vec![question.to_owned()] }, input, answered, "");
    assert_holds(&script.brief(), &["2. The default"]);
    assert_lacks(&all_that_is_passed_on(&script), &["madeUp"]);
}

#[test]
fn an_edit_in_the_middle_of_a_long_file_with_a_secret_stays() {
    let filler = "def nothing(): pass\n".repeat(2_000);
    let mut script = Script::asking("Fix it.");
    script.read("a.py", &format!("DB_PASSWORD = 'oldValue7'\n{filler}# to do\n{filler}"));
    let text = script.replace("a.py", "# to do", "# this is the fix").reply("Done.").brief();
    assert_holds(&text, &["# this is the fix"]);
    assert_lacks(&text, &["oldValue7"]);
}

#[test]
fn thousands_of_scrambled_words_that_nothing_names_stay() {
    let rows: String = (0..4_000).map(|number| format!("id: Vt8mQx{number}LrZk9Hwp\n")).collect();
    let mut script = Script::asking("Make a fixture.");
    script.run(&format!("cat > ids.yaml <<END\n{rows}END"), ToolStatus::Done, "").prompt(&rows);
    assert_holds(&script.sized(400_000), &["Vt8mQx3999LrZk9Hwp"]);
}

#[test]
fn a_package_with_its_version_stays() {
    let mut script = Script::asking("Move to pnpm@10.12.4 now.");
    script.replace("package.json", "pnpm@9.15.0", "pnpm@10.12.4").reply("Done.");
    assert_lacks(&script.brief(), &["[redacted]"]);
}
