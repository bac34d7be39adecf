//! Shortcuts past the bytes that a read has no use for, which are most of them.
//!
//! They hold for rows as Claude Code writes them, and any other row goes to the parser.

use memchr::memmem::Finder;
use serde::Deserialize;

use super::line::{Line, Message};
use crate::{
    Detail,
    json::{Lazy, mark, peek},
    jsonl::AwaitedResults,
    shell,
};

/// The harness's own fields before a row's content fit in this many bytes, unless its folder has a very long name.
const OPENING: usize = 700;

/// A tool's result that is not awaited, or a report of progress that holds no response.
pub fn is_unbilled_bulk(line: &[u8], awaited: AwaitedResults) -> bool {
    let results: [&[u8]; 2] = [br#"user","content":[{"tool_use_id":"#, br#"user","content":[{"type":"tool_result""#];
    match role(line) {
        Some(role) if role.starts_with(b"assistant") => false,
        Some(role) if results.iter().any(|start| role.starts_with(start)) => match awaited {
            AwaitedResults::Failed => mark!(r#""is_error":true"#).find(line).is_none(),
            awaited => awaited == AwaitedResults::None,
        },
        _ => is_mere_progress(line),
    }
}

fn is_mere_progress(line: &[u8]) -> bool {
    let has = |mark: &Finder| mark.find(&line[..line.len().min(OPENING)]).is_some();
    has(mark!(r#""type":"progress","data":"#))
        && !has(mark!("SessionStart:resume"))
        && mark!(r#""usage""#).find(line).is_none()
}

/// A report of progress that holds no response, which matters only as a link in the chain of rows.
pub fn progress(text: &str) -> Option<Line<'_>> {
    let (parent, _) =
        text.strip_prefix(r#"{"parentUuid":"#)?.split_at_checked(OPENING)?.0.split_once(r#","isSidechain":false,"#)?;
    if !text.ends_with('}') || !is_mere_progress(text.as_bytes()) {
        return None;
    }
    let own = &text[mark!(r#""parentToolUseID":"#).find(text.as_bytes())?..];
    let uuid = string(own, mark!(r#""uuid":""#)).filter(|_| !own.contains('{'))?;
    Some(Line { uuid, parent_uuid: Lazy::of(parent), ..Line::default() })
}

/// The line from the value of its message's `role` on.
fn role(line: &[u8]) -> Option<&[u8]> {
    Some(&line[mark!(r#""role":""#).find(&line[..line.len().min(OPENING)])? + r#""role":""#.len()..])
}

/// Whether this `toolUseResult` is that of a read, an edit or a search, which make up most of a log.
pub fn is_about_files(extra: &str) -> bool {
    let starts =
        [r#"{"type":"text","file":"#, r#"{"filePath":"#, r#"{"type":"create""#, r#"{"mode":"#, r#"{"filenames":"#];
    starts.iter().any(|start| extra.starts_with(start))
}

/// The id, the name and enough of the input to show a phase of the work, for content with at most one call. `None` if
/// the content has to be parsed.
pub fn only_call(content: &str) -> Option<Option<(&str, &str, String)>> {
    let mut calls = mark!(r#""tool_use""#).find_iter(content.as_bytes());
    if calls.next().is_none() {
        return Some(None);
    }
    let (id, rest) = content.strip_prefix(r#"[{"type":"tool_use","id":""#)?.split_once('"')?;
    let (name, rest) = rest.strip_prefix(r#","name":""#)?.split_once('"')?;
    let input = match name {
        "Edit" | "Write" => format!(r#"{{"file_path":{}}}"#, string(rest, mark!(r#""file_path":""#))?.raw()),
        "Bash" if !shell::may_commit(rest) => String::new(),
        "Read" | "Grep" | "Glob" | "Task" | "Agent" | "WebFetch" => String::new(),
        _ => return None,
    };
    calls.next().is_none().then_some(Some((id, name, input)))
}

/// A long tool result without Claude Code's own copy of the file, or the fields after it, which other rows repeat.
pub fn without_file_copy(text: &str) -> Option<String> {
    const KEY: &str = r#","toolUseResult":"#;
    let is_long_result = text.len() > 2_000 && text.ends_with('}') && !is_copy(text);
    let at = is_long_result.then(|| mark!(r#"Z","toolUseResult":"#).find(text.as_bytes())).flatten()? + r#"Z""#.len();
    is_about_files(&text[at + KEY.len()..]).then(|| [&text[..at], KEY, r#"{"filePath":""}}"#].concat())
}

fn is_copy(row: &str) -> bool {
    mark!(r#""copyOf":""#).find(&row.as_bytes()[row.len().saturating_sub(OPENING)..]).is_some()
}

/// An `assistant` row, from the fields on either side of its content.
pub fn response(text: &str, detail: Detail) -> Option<Line<'_>> {
    let bytes = text.as_bytes();
    role(bytes).filter(|role| role.starts_with(b"assistant"))?;
    let start = mark!(r#""content":["#).find(&bytes[..bytes.len().min(OPENING)])? + r#""content":"#.len();
    let ends_content = |rest: &[u8]| rest.starts_with(br#"],"stop_reason":"#) || rest.starts_with(br#"],"usage":"#);
    let end = 1 + memchr::memrchr_iter(b']', bytes).find(|&at| ends_content(&bytes[at..]))?;
    if end <= start || is_copy(text) {
        return None;
    }
    let (before, after) = (&text[..start], &text[end..]);
    let message = mark!(r#""message":{"#).find(before.as_bytes())?;
    let (outer, inner) = before.split_at(message);
    // A row that was cut off may have the next one joined to it, and a nested response has an object around it.
    let is_one_row = text.ends_with('}') && mark!(r#"{"parentUuid":"#).find(&bytes[1..]).is_none();
    if !is_one_row || !outer.starts_with(r#"{"parentUuid":"#) || outer[1..].contains('{') {
        return None;
    }
    let usage = mark!(r#""usage":"#).find(after.as_bytes())? + r#""usage":"#.len();
    let mut counts = serde_json::Deserializer::from_str(&after[usage..]).into_iter();
    let message = Message {
        id: string(inner, mark!(r#""id":""#))?,
        model: string(inner, mark!(r#""model":""#))?,
        content: Lazy::of(&text[start..end]),
        usage: Some(counts.next()?.ok()?),
        diagnostics: mark!(r#""diagnostics":{"#)
            .find(after.as_bytes())
            .map_or_else(Lazy::default, |at| peek(&after.as_bytes()[at..], r#""diagnostics""#)),
    };
    let rest = &after[usage + counts.byte_offset()..];
    let own = &rest[mark!(r#""type":"assistant","uuid":""#).find(rest.as_bytes())?..];
    let either_side = |mark: &Finder| string(outer, mark).or_else(|| string(own, mark)).unwrap_or_default();
    let is_sidechain = mark!(r#""isSidechain":true"#).find(outer.as_bytes()).is_some();
    Some(Line {
        r#type: Lazy::of(r#""assistant""#),
        uuid: string(own, mark!(r#""uuid":""#))?,
        parent_uuid: string(outer, mark!(r#"{"parentUuid":""#)).unwrap_or_default(),
        git_branch: if detail.keeps_words() { either_side(mark!(r#""gitBranch":""#)) } else { Lazy::default() },
        timestamp: string(own, mark!(r#""timestamp":""#))?,
        session_id: either_side(mark!(r#""sessionId":""#)),
        cwd: either_side(mark!(r#""cwd":""#)),
        effort: string(own, mark!(r#""effort":""#)).unwrap_or_default(),
        entrypoint: either_side(mark!(r#""entrypoint":""#)),
        is_sidechain: Lazy::of(if is_sidechain { "true" } else { "" }),
        agent_id: if is_sidechain { either_side(mark!(r#""agentId":""#)) } else { Lazy::default() },
        prompt_cache_requested: string(rest, mark!(r#""promptCacheRequested":""#)).unwrap_or_default(),
        message: Some(message),
        ..Line::default()
    })
}

/// The string whose opening quote is the last byte of `key`.
fn string<'a>(json: &'a str, key: &Finder) -> Option<Lazy<'a>> {
    let value = &json[key.find(json.as_bytes())? + key.needle().len() - 1..];
    let end = 1 + memchr::memchr2(b'"', b'\\', &value.as_bytes()[1..])?;
    match value.as_bytes()[end] {
        b'"' => Some(Lazy::of(&value[..=end])),
        _ => Lazy::deserialize(&mut serde_json::Deserializer::from_str(value)).ok(),
    }
}
