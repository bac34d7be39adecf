//! What a brief quotes from each harness's log, and as whose words.

use serde_json::{Value, json};

use crate::support::{Scene, fixture, write};

fn brief_of_rollout(payloads: &[(&str, Value)]) -> String {
    let scene = Scene::empty();
    let line = |(kind, payload): &(&str, Value)| format!("{}\n", json!({"type": kind, "payload": payload}));
    write(&scene.project.join("r.jsonl"), payloads.iter().map(line).collect::<String>());
    scene.ok(&["handoff", "--transcript", "r.jsonl", "--stdout"])
}

fn typed(text: &str) -> (&'static str, Value) {
    ("event_msg", json!({"type": "user_message", "message": text}))
}

fn completed(item: Value) -> (&'static str, Value) {
    ("event_msg", json!({"type": "item_completed", "item": item}))
}

fn called(name: &str, input: &str, output: &str) -> [(&'static str, Value); 2] {
    [
        ("response_item", json!({"type": "function_call", "call_id": name, "name": name, "arguments": input})),
        ("response_item", json!({"type": "function_call_output", "call_id": name, "output": output})),
    ]
}

/// The brief of a Codex turn with these calls: each tool's name, its input and its output.
fn brief_of_calls(calls: &[(&str, &str, &str)]) -> String {
    let calls = calls.iter().flat_map(|(name, input, output)| called(name, input, output));
    brief_of_rollout(&Vec::from_iter([typed("Go on.")].into_iter().chain(calls)))
}

#[test]
fn a_codex_plan_is_accepted_only_by_the_prompt_that_says_so() {
    let planning = ("turn_context", json!({"collaboration_mode": {"mode": "plan"}}));
    let plan = completed(json!({"type": "Plan", "id": "p", "text": "Drop the table."}));
    for (answer, label) in
        [("No, never.", "no acceptance logged:"), ("Implement the plan.", "which the person accepted:")]
    {
        let brief = brief_of_rollout(&[planning.clone(), typed("Plan it."), plan.clone(), typed(answer)]);
        assert!(brief.contains(label) && brief.contains("Plan mode is on") == answer.starts_with("No"), "{brief}");
    }
}

#[test]
fn codex_answers_are_quoted_under_their_questions() {
    let questions = json!({"questions": [{"id": "db", "question": "Which one?"}, {"id": "os", "question": "Where?"}]});
    let answers =
        json!({"answers": {"os": {"answers": ["Linux"]}, "db": {"answers": ["SQLite", "user_note: No WAL."]}}});
    let [call, output] = called("request_user_input", &questions.to_string(), &answers.to_string());
    let brief = brief_of_rollout(&[typed("Plan it."), call, output]);
    assert!(
        brief.contains("Which one?\n\nPerson, answering:\n> SQLite\n> No WAL.\n") && brief.contains("> Linux"),
        "{brief}"
    );
}

#[test]
fn a_secret_file_stays_out_of_a_codex_script_and_a_read_of_several_files() {
    let read = |path: &str| json!({"type": "read", "path": path});
    let both = json!({
        "type": "CommandExecution", "id": "c", "command": "cat a.py && cat .env",
        "parsed_cmd": [read("a.py"), read(".env")], "aggregated_output": "import os\nimport sys\nHOST=hiddenValue",
    });
    let [call, output] = called("exec", r#"text(await tools.exec_command({cmd:"cat .env"}))"#, "HOST=hiddenValue");
    let brief = brief_of_rollout(&[typed("Look."), completed(both), call, output]);
    assert!(brief.matches("cat .env").count() == 2 && !brief.contains("hiddenValue"), "{brief}");
}

#[test]
fn claude_code_keeps_what_was_typed_and_accepts_no_plan_by_itself() {
    let mut scene = Scene::warm(90_000);
    let user = |text: &str, source: &str| json!({"message": {"content": text}, "promptSource": source});
    let plan = json!({"type": "tool_use", "id": "p", "name": "ExitPlanMode", "input": {"plan": "Drop the table."}});
    scene.log.row("user", user("Stop hook feedback: is too noisy.", "typed")).reply(91_000);
    scene.log.row("user", user("<command-name>/plan</command-name>\n<command-args>Keep it all.</command-args>", ""));
    scene.log.row("attachment", json!({"attachment": {"type": "plan_mode"}}));
    scene.log.respond(92_000, plan).row("cost-state", json!({}));
    let brief = scene.ok(&["handoff", "--stdout"]);
    for text in
        ["> Stop hook feedback: is too noisy.", "> /plan Keep it all.", "no acceptance logged:", "Plan mode is on"]
    {
        assert!(brief.contains(text), "{text} is not in {brief}");
    }
}

#[test]
fn a_page_that_was_fetched_in_the_background_stays_out() {
    let mut scene = Scene::warm(90_000);
    let input = json!({"command": "curl https://example.com", "run_in_background": true});
    scene.log.respond(91_000, json!({"type": "tool_use", "id": "c", "name": "Bash", "input": input}));
    let result = json!([{"type": "tool_result", "tool_use_id": "c", "content": "Started."}]);
    scene.log.row("user", json!({"message": {"content": result}, "toolUseResult": {"backgroundTaskId": "b7x21k"}}));
    scene.log.call(92_000, "TaskOutput", json!({"task_id": "b7x21k"}), Ok("<p>hiddenValue</p>"));
    let brief = scene.ok(&["handoff", "--stdout"]);
    assert!(brief.contains("Used TaskOutput") && !brief.contains("hiddenValue"), "{brief}");
}

#[test]
fn a_report_that_codex_waited_for_is_quoted_once() {
    let statuses =
        json!([{"thread_id": "a", "status": {"completed": "It truncates."}}, {"thread_id": "b", "status": "running"}]);
    let waited = ("event_msg", json!({"type": "collab_waiting_end", "agent_statuses": statuses}));
    let brief = brief_of_rollout(&[typed("Look."), waited.clone(), waited]);
    assert!(brief.matches("A subagent reported").count() == 1 && brief.contains("It truncates."), "{brief}");
}

#[test]
fn a_command_that_the_person_ran_is_in_the_brief_with_its_output() {
    let mut scene = Scene::warm(90_000);
    for text in ["<bash-input>make test</bash-input>", "<bash-stdout></bash-stdout><bash-stderr>1 failed</bash-stderr>"]
    {
        scene.log.row("user", json!({"message": {"content": text}}));
    }
    let ran = json!({"role": "bashExecution", "command": "make test", "output": "1 failed", "exitCode": 0});
    let header = json!({"type": "session", "version": 3, "id": "s", "cwd": scene.project});
    let first = json!({"type": "message", "id": "a", "message": {"role": "user", "content": "Port it."}});
    let second = json!({"type": "message", "id": "b", "parentId": "a", "message": ran});
    write(&scene.project.join("pi.jsonl"), format!("{header}\n{first}\n{second}\n"));
    for log in [scene.log.path.to_str().unwrap(), "pi.jsonl"] {
        let brief = scene.ok(&["handoff", "--transcript", log, "--stdout"]);
        assert!(brief.contains("· The person ran `make test`\n  ```\n  1 failed\n"), "{brief}");
    }
}

#[test]
fn only_real_answers_are_the_persons_and_their_options_go_with_them() {
    let mut scene = Scene::warm(90_000);
    let asked = json!({"questions": [{"question": "Scope?", "options": [{"label": "API"}, {"label": "UI"}]}]});
    let refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n\
        The user wants to clarify these questions.\n\n- \"Scope?\"\n  Answer: Do 2\n- \"When?\"\n  (No answer provided)";
    scene.log.call(91_000, "AskUserQuestion", asked, Err(refusal));
    let brief = scene.ok(&["handoff", "--stdout"]);
    assert!(brief.contains("| Scope?\n| 1. API\n| 2. UI\n\nPerson, answering:\n> Do 2\n"), "{brief}");
    assert!(brief.contains("| When?") && !brief.contains("wants to clarify"), "{brief}");
}

#[test]
fn a_report_that_is_only_in_the_queue_is_quoted_and_a_sent_plan_is_the_agents() {
    let mut scene = Scene::warm(90_000);
    scene.log.prompt("Implement the following plan:\n\n1. Users\n\nIf you need specific details from before, read it.");
    let notice = "<task-notification><task-id>a1</task-id><result>It truncates.</result></task-notification>";
    scene.log.reply(91_000).row("queue-operation", json!({"operation": "enqueue", "content": notice}));
    let brief = scene.ok(&["handoff", "--stdout"]);
    assert!(brief.contains("accepted:\n| 1. Users\n") && brief.contains("It truncates."), "{brief}");
}

#[test]
fn pis_summary_of_a_branch_that_was_left_is_quoted() {
    let log = fixture("pi/tree-branch-summary.jsonl");
    let brief = Scene::empty().ok(&["handoff", "--transcript", log.to_str().unwrap(), "--stdout"]);
    let (_, summary) = brief.split_once("· A model summarised a branch that the person left\n").unwrap();
    assert!(summary.contains("\n  - Round once, on the total.\n"), "{brief}");
}

#[test]
fn the_later_output_of_a_slow_codex_call_is_withheld_as_its_first_would_be() {
    let done = "Wall time 1 seconds\nOutput:\nthe late text";
    for (command, is_shown) in [("curl https://example.com", false), ("make test", true)] {
        let input = json!({"cmd": command}).to_string();
        let script = format!("text(await tools.exec_command({input}))");
        let cell = ("exec", &*script, "Script running with cell ID 1\nWall time 10 seconds\nOutput:\n");
        let process = ("exec_command", &*input, "Wall time: 10\nProcess running with session ID 4711\nOutput:\n");
        for calls in [
            [cell, ("wait", r#"{"cell_id":"1"}"#, done)],
            [process, ("write_stdin", r#"{"session_id":4711,"chars":""}"#, done)],
            [process, ("write_stdin", r#"{"session_id":4711,"chars":"y"}"#, done)],
        ] {
            let brief = brief_of_calls(&calls);
            assert_eq!(brief.contains("the late text"), is_shown, "{brief}");
        }
    }
}

#[test]
fn a_codex_subagent_that_did_not_start_gives_no_report() {
    let brief = brief_of_calls(&[("spawn_agent", r#"{"task_name":"review"}"#, "There are too many agents.")]);
    assert!(brief.contains("Asked a subagent: review") && !brief.contains("reported"), "{brief}");
}
