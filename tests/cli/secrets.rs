//! Secrets stay out of all that rewarm stores or passes on.

use serde_json::json;

use crate::support::{Scene, context_of, files_under};

/// Made up. Its middle is looked for, so that a value that was cut in two is noticed.
const SECRET: &str = "Qx7madeUp4Test9Zk2";

fn assert_clean(place: &str, text: &str) {
    assert!(!text.contains(&SECRET[3..11]), "{place}: {text}");
}

/// A session in which each kind of event holds the secret, often a line or a sentence away from its name.
fn careless_session() -> Scene {
    let mut scene = Scene::empty();
    scene.log.turn(&format!("Move staging to the new host. The password for its db is {SECRET}"), 60_000);
    scene.log.turn(&format!("Always deploy with API_KEY={SECRET} from now on."), 61_000);
    scene.log.turn(&format!("Never change this:\n- name: DB_PASSWORD\n  value: {SECRET}"), 62_000);
    let command = format!("echo '{SECRET}' | sudo -S make test");
    let output = format!("error: staging refused this password:\n  {SECRET}\n1 failed");
    scene.log.call(63_000, "Bash", json!({"command": command}), Err(&output));
    let content = format!("staging:\n  password:\n    {SECRET}\n");
    scene.log.call(64_000, "Write", json!({"file_path": scene.project.join("db.yml"), "content": content}), Ok("Done"));
    scene.log.respond(65_000, json!({"type": "text", "text": format!("Staging works with app:{SECRET}@tcp(db)/app.")}));
    scene
}

#[test]
fn no_secret_reaches_a_title_in_the_audit() {
    let scene = careless_session();
    scene.log.append(format!("{}\n", json!({"type": "ai-title", "aiTitle": format!("Log in with password {SECRET}")})));
    assert!(scene.ok(&["audit", "--titles"]).contains("Log in with password"));
    assert_clean("titles", &scene.ok(&["audit", "--titles", "--json"]));
}

#[test]
fn no_secret_reaches_a_brief_a_suggestion_a_reminder_or_a_stored_file() {
    let mut scene = careless_session();
    assert_clean("the answer to /handoff", &scene.slash("handoff", &format!("rotate the token {SECRET}")));
    assert_clean("the list of briefs", &scene.ok(&["handoff", "--list"]));
    scene.hook("PreCompact", json!({}));
    scene.log.compact();
    let reminder = context_of(&scene.hook("SessionStart", json!({"source": "compact"}))).unwrap();
    assert!(reminder.contains("API_KEY=[redacted]"), "{reminder}");
    assert_clean("the reminder", &reminder);
    assert!(!scene.briefs().is_empty());
    for (path, bytes) in files_under(&scene.data()).into_iter().chain(files_under(&scene.state())) {
        assert_clean(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes));
    }
}

/// A session for each kind of text that a quick read leaves out. Only that text names the secret.
fn sessions_with_a_hidden_name() -> impl Iterator<Item = Scene> {
    let namings: [fn(&mut Scene); 5] = [
        |it| read(it, "settings.py", &format!("DB_PASSWORD = '{SECRET}'")),
        |it| read(it, ".env", &format!("HOST=db\nMAILGUN={SECRET}")),
        |it| _ = it.log.call(60_000, "Bash", json!({"command": "echo $DB_PASSWORD"}), Ok(SECRET)),
        |it| {
            _ = it.log.call(
                60_000,
                "Write",
                json!({"file_path": "/a.py", "content": format!("token = '{SECRET}'")}),
                Ok(""),
            )
        },
        |it| _ = it.log.prompt(&format!("{0} password={SECRET} {0}", "and so on ".repeat(5_000))),
    ];
    namings.into_iter().map(|name| {
        let mut scene = Scene::empty();
        scene.log.turn("Set up staging.", 60_000);
        name(&mut scene);
        scene
    })
}

fn read(scene: &mut Scene, name: &str, content: &str) {
    let path = scene.project.join(name);
    scene.log.respond(60_000, json!({"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": path}}));
    let block = json!({"type": "tool_result", "tool_use_id": name, "content": content});
    scene.log.row("user", json!({"message": {"content": [block]}, "toolUseResult": {"filePath": path}}));
}

/// More often than a word is looked at in one session.
fn use_without_the_name(scene: &mut Scene) {
    for _ in 0..20 {
        scene.log.turn(&format!("Connect as bob with {SECRET} again."), 70_000);
    }
}

fn assert_hidden(text: &str) {
    assert!(text.contains("as bob with [redacted]"), "{text}");
    assert_clean("the page", text);
}

#[test]
fn a_secret_that_was_named_megabytes_ago_stays_out_of_a_brief_and_a_reminder() {
    for mut scene in sessions_with_a_hidden_name() {
        scene.log.call(60_000, "Bash", json!({"command": "make"}), Ok(&"built\n".repeat(800_000)));
        use_without_the_name(&mut scene);
        assert_hidden(&scene.ok(&["handoff", "--stdout"]));
        scene.log.compact();
        assert_hidden(&context_of(&scene.hook("SessionStart", json!({"source": "compact"}))).unwrap());
    }
}

#[test]
fn a_secret_that_was_named_in_an_earlier_session_stays_out() {
    for mut scene in sessions_with_a_hidden_name() {
        let first = scene.ok(&["handoff", "--stdout"]);
        scene.switch_to("second");
        scene.log.supplied(&first);
        use_without_the_name(&mut scene);
        assert_hidden(&scene.ok(&["handoff", "--stdout", "--session", &scene.log.id]));
    }
}

#[test]
fn recall_neither_shows_nor_confirms_a_secret() {
    let scene = careless_session();
    let recall = |word| scene.run(&["recall", word, "--transcript", scene.log.path.to_str().unwrap()], "").stdout;
    for word in ["staging", "value", "sudo"] {
        let found = String::from_utf8(recall(word)).unwrap();
        assert!(found.contains("[redacted]"), "{found}");
        assert_clean(word, &found);
    }
    assert_clean("a search for its start", &String::from_utf8(recall(&SECRET[..6])).unwrap());
}

#[test]
fn a_logged_error_quotes_no_secret() {
    let scene = Scene::warm(90_000);
    crate::support::write(&scene.config(), format!("hold = \"password={SECRET}\n"));
    scene.submit("Go on.");
    scene.hook_with(&format!("password={SECRET}"));
    assert_clean("errors.json", &std::fs::read_to_string(scene.state().join("errors.json")).unwrap());
}
