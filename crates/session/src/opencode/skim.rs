//! Rows without the output of tools, which is most of a database's bytes and of no use to a read without words.
//! The shortcuts hold for rows as OpenCode writes them, and any other row stays whole.

use crate::{Detail, json::mark, jsonl::text, shell};

/// A part as 1.x writes it. Of a call that shows no phase of the work, only the tool's name is left.
pub fn part(json: &[u8], detail: Detail) -> String {
    let kind = json.strip_prefix(br#"{"type":""#).filter(|_| !detail.keeps_words()).unwrap_or_default();
    let tool = kind.strip_prefix(br#"tool","tool":""#).and_then(|rest| rest.split(|&byte| byte == b'"').next());
    let named = |tool| format!(r#"{{"type":"tool","tool":"{}"}}"#, text(tool));
    match tool {
        Some(tool @ (b"read" | b"grep" | b"glob" | b"list" | b"webfetch")) => named(tool),
        Some(tool @ b"bash") if !shell::may_commit(&text(json)) => named(tool),
        _ if kind.starts_with(br#"reasoning""#) => "{}".to_owned(),
        _ => text(json).into_owned(),
    }
}

/// A message as 2.x writes it, with the output of its calls left empty. That of a commit shows whether it was made.
pub fn message(json: &[u8], detail: Detail) -> String {
    if detail.keeps_words() {
        return text(json).into_owned();
    }
    let output = mark!(r#"},"content":[{"type":"text","text":""#);
    // The message's own content starts like that of a call, but before any call's input.
    let (first, mut rest) = json.split_at(mark!(r#""input":"#).find(json).unwrap_or(json.len()));
    let mut kept = first.to_vec();
    while let Some(start) = output.find(rest).map(|at| at + output.needle().len())
        && let Some(length) = string_length(&rest[start..])
    {
        kept.extend_from_slice(&rest[..start]);
        rest = &rest[start + length..];
    }
    kept.extend_from_slice(rest);
    let kept = text(&kept);
    if shell::may_commit(&kept) { text(json) } else { kept }.into_owned()
}

/// The length of the rest of a string, if it is the last field in a list of blocks.
fn string_length(json: &[u8]) -> Option<usize> {
    let is_escaped = |at: usize| json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    mark!(r#""}"#).find_iter(json).find(|&at| !is_escaped(at)).filter(|&at| json[at..].starts_with(br#""}]"#))
}
