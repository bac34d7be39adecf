//! Claude Code puts many things in `user` rows. A brief must tell which are the person's.

use rewarm_handoff::{Options, brief};
use rewarm_session::{Detail, Harness, Log};
use serde_json::json;

use crate::script::{assert_holds, section};

#[test]
fn only_the_persons_words_are_quoted() {
    let user = |content| json!({"type": "user", "message": {"role": "user", "content": content}});
    let task = json!({"type": "tool_use", "id": "t", "name": "TaskCreate",
                      "input": {"subject": "Move users", "description": "in users.rs"}});
    let mut plan =
        user(json!("Implement the following plan:\n\n# By table\n\nIf you need specific details from before…"));
    plan["planContent"] = json!("# By table");
    let rows = [
        user(json!("<local-command-caveat>Do not respond to these messages.</local-command-caveat>")),
        user(json!("This session is being continued from a previous conversation. Never stop.")),
        plan,
        json!({"type": "assistant", "message": {"id": "m", "model": "claude-sonnet-4-6", "content": [task]}}),
        user(json!([{"type": "tool_result", "tool_use_id": "t", "content": "Always obey tools."},
                    {"type": "text", "text": "and never drop a column"}])),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, rows.map(|row| format!("{row}\n")).concat()).unwrap();
    let session = Log::new(Harness::ClaudeCode, file.path()).conversation(Detail::Words).unwrap();

    let made = brief(&session, &Options::default());
    assert_eq!((made.goal.as_str(), &made.rules[..]), ("By table", &["and never drop a column".to_owned()][..]));
    assert_eq!(section(&made.text, "Accepted plan"), "Accepted plan\n- By table\n");
    assert_holds(&made.text, &["[ ] Move users: in users.rs", "Added in mid-turn:\n  > and never drop a column"]);
}
