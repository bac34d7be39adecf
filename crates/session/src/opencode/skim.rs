//! A shortcut past the output of tools, which is most of a database's bytes and of no use to a read without words.
//! It holds for rows as OpenCode writes them, and any other row stays whole.

use crate::{Detail, jsonl::text, shell};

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
