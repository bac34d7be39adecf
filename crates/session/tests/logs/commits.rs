//! A commit is one that was run and that succeeded.

use rewarm_economics::{Boundary, Phase};
use rewarm_session::{Detail, Log, TailExtent, Tool};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::{support::*, write::*};

fn commits(command: &str) -> bool {
    Tool::Shell { command: command.to_owned(), background: false }.commits()
}

#[test]
fn a_commit_is_found_wherever_the_shell_would_run_it() {
    for command in [
        "git add -A && git commit -m 'Fix it' && git push",
        "git -C \"my app\" -c user.name=a commit -am --dry-run",
        "(cd web; GIT_EDITOR=true /usr/bin/git commit --amend) 2>&1 | tail -3",
        "git commit -m \"$(cat <<'EOF'\nDon't round (yet)\n\n1) a\nEOF\n)\"",
        "git commit -F - <<EOF\nIt's done\nEOF",
        "if ! git diff --quiet; then sudo -u dev timeout 60 git commit -m x; fi",
        "bash -lc 'cd app && git commit -m \"x\"'",
        "out=$(git commit -m x)",
        "git \\\n  commit -m x",
        "git.exe commit -m x",
    ] {
        assert!(commits(command), "{command}");
    }
    for command in [
        "grep -E \"git push|git commit -m\" notes.md",
        "echo 'a; git commit -m x'",
        "cat > release.sh <<'EOF'\ngit commit -m x\nEOF",
        "ls # and then; git commit",
        "save() { git commit -m x; }",
        "git commit --dry-run",
        "git commit -m x --dry-run",
        "echo \"then git commit -m x\"",
        "git log --grep commit",
        "git help commit",
        "sudo echo git commit",
    ] {
        assert!(!commits(command), "{command}");
    }
}

#[test]
fn deep_nesting_neither_overflows_nor_stalls() {
    for (open, close) in [("$(", ")"), ("{ ", "; }"), ("if a; then ", "; fi"), ("! ", ""), ("\"$(echo ')'; ", ")\"")] {
        commits(&format!("{}git commit -m x{}", open.repeat(5_000), close.repeat(5_000)));
        commits(&format!("{}git commit -m x{}", open.repeat(35), close.repeat(35)));
    }
    assert!(commits(&format!("git commit -m '{}'", "if (a) {b} ".repeat(100))));
}

/// One turn that runs `git commit`, in each harness.
fn logs(command: &str, failed: bool, output: &str) -> [Saved; 4] {
    let input = json!({"command": command});
    let call = json!({"type": "tool_use", "id": "c", "name": "Bash", "input": input});
    let result =
        format!(r#"{{"type":"tool_result","content":{},"is_error":{failed},"tool_use_id":"c"}}"#, json!(output));
    let claude_code = lines(&[json!({"type": "assistant", "message": {"id": "r", "content": [call]}})])
        + &format!(r#"{{"type":"user","message":{{"role":"user","content":[{result}]}}}}"#);
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let told = format!("Exit code: {}\nWall time: 0 seconds\nOutput:\n{output}", u8::from(failed));
    let codex = rollout(&[Act::Prompt], true)
        + &lines(&[item(
            json!({"type": "function_call", "call_id": "c", "name": "shell", "arguments": input.to_string()}),
        )])
        + &format!(
            r#"{{"timestamp":"","type":"response_item","payload":{{"type":"function_call_output","call_id":"c","output":{}}}}}"#,
            json!(told)
        );
    let call = json!({"type": "toolCall", "id": "c", "name": "bash", "arguments": input});
    let pi = entries(&[])
        + &lines(&[json!({"type": "message", "message": {"role": "assistant", "content": [call]}})])
        + &format!(
            r#"{{"type":"message","message":{{"role":"toolResult","toolCallId":"c","content":{},"isError":{failed}}}}}"#,
            json!(output)
        );
    let opencode = Saved::by(|path| {
        database(&[Act::Prompt, respond(1, 1)], false, path);
        let state =
            json!({"status": "completed", "input": input, "output": output, "metadata": {"exit": u8::from(failed)}});
        let content = json!([{"type": "tool", "id": "c", "name": "shell", "state": state}]).to_string();
        let update = "UPDATE session_message SET data = json_set(data, '$.content', json(?)) WHERE type = 'assistant'";
        Connection::open(path).unwrap().execute(update, [content]).unwrap();
    });
    [Saved::bytes(claude_code), Saved::bytes(codex), Saved::bytes(pi), opencode]
}

fn phases(log: &Log) -> [Phase; 3] {
    [whole(log), ledger(log), log.tail(TailExtent::RECENT, Detail::Counts).unwrap()].map(|it| Phase::of(&it.events))
}

#[test]
fn every_read_knows_whether_a_commit_was_made() {
    for (command, failed, output, is_made) in [
        ("git commit -m x | tail", false, "error: a hook's warning\n[main 1a2b3c4] x", true),
        ("git add -A; (git commit -qm x 2>&1) && git push", false, "", true),
        ("git diff --quiet || git add -A && git commit -qm x", false, "", true),
        ("git commit -qm 'Round up'; git log --oneline -1", false, "1a2b3c4 Round up", true),
        ("git commit -qm 'Round up'; git log --oneline -1", false, "1a2b3c4 Begin", false),
        ("git commit -qm wip; git log --oneline -1", false, "1a2b3c4 wip", true),
        ("git commit -m 'Round up' | tail -1; git log --oneline -1", false, "1a2b3c4 Round up", true),
        ("git commit -qF - <<EOF\nRound up\n\nWhy.\nEOF\ngit log --oneline -1", false, "1a2b3c4 Round up", true),
        ("git commit -qm 'Finish wip parser'; git log --oneline -1", false, "1a2b3c4 wip", false),
        ("git commit -qm 'Round up again'; git log --oneline -1", false, "1a2b3c4 Round up", false),
        ("git commit -m 'Round up'; git log --oneline -1", false, "a hook failed\n1a2b3c4 Round up", false),
        ("git commit -am x &", false, "", false),
        ("git add -A && git commit -m x &", false, "", false),
        ("make watch & git commit -qm x", false, "", true),
        ("git commit -m x", true, "", false),
        ("git commit -m x | tail", false, "nichts zu committen", false),
        ("make test && git commit -m x; git status", false, "1 failed", false),
        ("make test && git commit -m x\ngit status", false, "1 failed", false),
        ("make test && git commit -m x || echo failed", false, "failed", false),
        ("git diff --quiet || git commit -m x", false, "", false),
    ] {
        let phase = if is_made { Phase::Boundary(Boundary::Committed) } else { Phase::Working };
        for log in logs(command, failed, output) {
            assert_eq!(phases(&log), [phase; 3], "{} {command}", log.harness);
        }
    }
}

#[test]
fn a_commit_in_the_background_is_not_made_yet() {
    for (asked, extra) in [(true, json!({"stdout": ""})), (false, json!({"stdout": "", "backgroundTaskId": "b1"}))] {
        let input = json!({"command": "git commit -m x", "run_in_background": asked});
        let call = json!({"type": "tool_use", "id": "c", "name": "Bash", "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": "c", "content": "Command running in background"});
        let log = Saved::rows(&[
            json!({"type": "assistant", "message": {"id": "r", "content": [call]}}),
            json!({"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": extra}),
        ]);
        assert_eq!(phases(&log), [Phase::Working; 3], "{extra}");
    }
}

#[test]
fn a_slow_commit_in_codex_is_made_once_it_has_ended_well() {
    let item = |payload| json!({"type": "response_item", "payload": payload});
    let exchange = |name: &str, arguments: Value, state: &str| {
        let output = format!("Wall time: 10 seconds\nProcess {state}\nOutput:\n");
        lines(&[
            item(json!({"type": "function_call", "call_id": name, "name": name, "arguments": arguments.to_string()})),
            item(json!({"type": "function_call_output", "call_id": name, "output": output})),
        ])
    };
    let poll = |state| exchange("write_stdin", json!({"session_id": 4711, "chars": ""}), state);
    let ran = json!({"type": "exec_command_end", "call_id": "exec_command", "command": "git commit", "exit_code": 0});
    let (running, made) = ("running with session ID 4711", Phase::Boundary(Boundary::Committed));
    let start = rollout(&[Act::Prompt], true) + &exchange("exec_command", json!({"cmd": "git commit -qm x"}), running);
    for (end, phase) in [
        (String::new(), Phase::Working),
        (poll(running), Phase::Working),
        (poll("exited with code 1"), Phase::Working),
        (poll("exited with code 0"), made),
        (lines(&[json!({"type": "event_msg", "payload": ran})]), made),
    ] {
        assert_eq!(phases(&Saved::bytes(start.clone() + &end)), [phase; 3], "{end}");
    }
}
