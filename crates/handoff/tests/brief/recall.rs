use rewarm_handoff::{Passage, recall};
use rewarm_session::{Tool, ToolStatus};

use crate::script::Script;

fn search(script: &Script, words: &str, most: usize) -> Vec<Passage> {
    recall(std::slice::from_ref(&script.0), &[words.to_owned()], most)
}

#[test]
fn finds_the_place_in_a_long_output_where_the_words_meet() {
    let noise = "checked one report\n".repeat(5_000);
    let mut script = Script::asking("Port billing.");
    script.routine(20).run("go test", ToolStatus::Done, &format!("{noise}Report 7: ROUNDING is off by 0.01\n{noise}"));
    let found =
        search(script.run("rewarm recall rounding report", ToolStatus::Done, "rounding report"), "report rounding", 3);
    assert_eq!((found.len(), found[0].source.as_str()), (3, "output (Ran `go test`)"));
    assert!(found[0].text.contains("off by 0.01") && found[0].text.len() <= 700, "{}", found[0].text);
}

#[test]
fn ignores_case_in_any_script_and_repeats_nothing() {
    let found = search(Script::asking("Схема готова (v2)").reply("ok").prompt("Схема готова (v2)"), "схема (v2", 5);
    assert_eq!(found.iter().map(|it| (&*it.source, &*it.session)).collect::<Vec<_>>(), [("you", "s1")]);
}

#[test]
fn gives_no_secret_even_to_one_who_knows_part_of_it() {
    let script = Script::asking("Set DB_PASSWORD=hunter2Hunter2 first.");
    assert_eq!(search(&script, "db_password", 5)[0].text, "Set DB_PASSWORD=[redacted] first.");
    assert_eq!(search(&script, "hunter2", 5), []);
    assert_eq!(search(&script, " ", 5), []);
}

#[test]
fn finds_what_the_agent_wrote_in_an_edit() {
    let found =
        search(Script::asking("Raise the limit.").replace("a.py", "limit = 1", "limit = ceiling * 2"), "ceiling", 5);
    assert_eq!((&*found[0].source, &*found[0].text), ("edit (Edited /repo/a.py)", "limit = ceiling * 2"));
}

#[test]
fn finds_nothing_in_a_secret_file() {
    let mut script = Script::asking("Set up staging.");
    script.read(".env", "DB_HOST=hidden\nA=b").run("cat ~/.pgpass", ToolStatus::Done, "db_host:5432:app:bob:hidden");
    script.run("grep -rn DB_HOST .", ToolStatus::Done, "./.env:1:DB_HOST=hidden\nsrc/db.rs:9:open(DB_HOST)");
    let found: Vec<_> = search(&script, "db_host", 5).into_iter().map(|it| it.text).collect();
    assert_eq!(found, ["src/db.rs:9:open(DB_HOST)", "grep -rn DB_HOST ."]);
}

#[test]
fn gives_no_secret_that_the_words_before_it_name_whoever_said_them() {
    let question = "What is the db password?";
    let ask = Tool::Ask { questions: vec![question.to_owned()] };
    let mut script = Script::asking("Here is the db password:");
    script.prompt("madeUp2031").prompt(question).reply("madeUp2032");
    script.call(ask, ToolStatus::Refused { reason: "madeUp2033".to_owned() }, "");
    assert_eq!(search(&script, "madeUp", 5), []);
}
