//! The mock's rules, tried with requests that are written by hand and with real ones.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Api, ClaudeCode, Harness, OpenCode, Pi, Reply, Rig, THOUGHT};

/// The whole response, status line first.
fn post(api: &Api, path: &str, list: &str, items: &[&Value]) -> String {
    let body = json!({list: items, "tools": [{"name": "Bash"}]}).to_string();
    let mut stream = TcpStream::connect(api.url().trim_start_matches("http://")).unwrap();
    write!(stream, "POST {path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

fn is_refused(api: &Api, path: &str, list: &str, items: &[&Value]) -> bool {
    let is_refused = post(api, path, list, items).starts_with("HTTP/1.0 400");
    assert_eq!(api.take_refusals().len(), usize::from(is_refused));
    is_refused
}

fn user(content: Value) -> Value {
    json!({"role": "user", "content": content})
}

#[test]
fn the_mock_refuses_a_broken_pair() {
    let (api, words) = (Api::start(), user(json!("Go")));
    let refused = |items: &[&Value]| is_refused(&api, "/v1/messages", "messages", items);
    let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "a"}]});
    let result = user(json!([{"type": "tool_result", "tool_use_id": "a"}]));
    assert!(!refused(&[&words, &call, &result, &words]));
    assert!(refused(&[&words, &call, &words]) && refused(&[&words, &result]) && refused(&[&words, &call]));
    assert!(refused(&[&words, &call, &words, &result]) && refused(&[&words, &call, &result, &result]));

    let refused = |items: &[&Value]| is_refused(&api, "/v1/responses", "input", items);
    let [call, result] = ["function_call", "function_call_output"].map(|kind| json!({"type": kind, "call_id": "a"}));
    assert!(!refused(&[&words, &call, &result]));
    assert!(refused(&[&words, &call, &words]) && refused(&[&words, &result]));
}

#[test]
fn the_mock_refuses_thinking_whose_history_has_changed() {
    let api = Api::start();
    api.think();
    let marked = user(json!([{"type": "text", "text": "Go", "cache_control": {"type": "ephemeral"}}]));
    let response = post(&api, "/v1/messages", "messages", &[&marked]);
    let first = api.last();
    let signature = response.rsplit(r#""signature":""#).next().unwrap().split('"').next().unwrap();
    let thought = |signature| json!({"role": "assistant", "content": [{"type": "thinking", "signature": signature}]});
    let refused = |opening, signature| {
        is_refused(&api, "/v1/messages", "messages", &[&user(json!(opening)), &thought(signature), &user(json!("On"))])
    };
    assert!(!refused("Go", signature));
    assert!(api.last().extends(&first) && !first.extends(&api.last()));
    assert!(refused("A brief", signature) && !api.last().extends(&first));
    assert!(refused("Go", "made up"));
}

#[test]
fn the_mock_takes_back_the_thinking_that_a_harness_has_kept() {
    fn check(harness: impl Harness + 'static) {
        let rig = Rig::new(harness);
        rig.api.think();
        rig.api.queue(Reply::shell("true"));
        rig.headless("Run it");
        let [first, second] = &rig.api.conversation()[..] else { panic!("a call takes two requests") };
        assert!(second.extends(first) && second.contains(THOUGHT));
        let messages = second.messages();
        assert!(messages.iter().any(|message| message.role == "user" && message.text().contains("Run it")));
        assert!(messages.iter().any(|message| message.role == "user" && message.results().len() == 1));
    }
    check(ClaudeCode);
    check(OpenCode::V2);
    check(Pi);
}
