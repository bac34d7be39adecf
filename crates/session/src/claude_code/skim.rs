//! Shortcuts past the bytes that a read has no use for, which are most of them.
//!
//! They hold for rows as Claude Code writes them, and any other row is parsed whole.

use memchr::memmem::Finder;

use crate::{json::mark, jsonl::AwaitedResults};

/// The harness's own fields on either side of a row's content fit in this many bytes, unless its folder has a very
/// long name.
const MARGIN: usize = 700;

/// A tool's result that is not awaited, a report of progress that holds no response, or a common notice.
pub fn is_unbilled_bulk(line: &[u8], awaited: AwaitedResults) -> bool {
    let opening = &line[..line.len().min(MARGIN)];
    let Some(at) = mark!(r#"type":""#).find(opening) else { return false };
    let kind = &line[at + r#"type":""#.len()..];
    let is_no_resume = || mark!("SessionStart:resume").find(kind).is_none();
    if let Some(data) = kind.strip_prefix(br#"progress","data":{"#) {
        return data.starts_with(br#""message":{"type":"user""#)
            || data.starts_with(br#""type":"bash_progress""#)
            || data.starts_with(br#""type":"hook_progress""#) && is_no_resume();
    }
    let notices: [&[u8]; 8] = [
        b"mode\"",
        b"permission-mode\"",
        b"queue-operation\"",
        b"task_reminder\"",
        b"edited_text_file\"",
        b"diagnostics\"",
        br#"system","subtype":"turn_duration""#,
        br#"system","subtype":"stop_hook_summary""#,
    ];
    if notices.iter().any(|notice| kind.starts_with(notice)) || kind.starts_with(b"hook_success\"") && is_no_resume() {
        return true;
    }
    let is_result =
        |block: &[u8]| block.starts_with(br#""tool_use_id":"#) || block.starts_with(br#""type":"tool_result""#);
    kind.strip_prefix(br#"user","message":{"role":"user","content":[{"#).is_some_and(is_result)
        && match awaited {
            AwaitedResults::None => true,
            // Beside a failure, Claude Code logs a string.
            AwaitedResults::Failed => mark!(r#""toolUseResult":{"#).find(&line[..line.len().min(4 * MARGIN)]).is_some(),
            AwaitedResults::All => false,
        }
}

/// Whether this `toolUseResult` is that of a read, an edit or a search, which make up most of a log.
pub fn is_about_files(extra: &str) -> bool {
    let starts =
        [r#"{"type":"text","file":"#, r#"{"filePath":"#, r#"{"type":"create""#, r#"{"mode":"#, r#"{"filenames":"#];
    starts.iter().any(|start| extra.starts_with(start))
}

/// Whether the `toolUseResult` of a command ends with the id of a background job.
pub fn names_a_job(extra: &str) -> bool {
    mark!(r#""backgroundTaskId""#).find(ending(extra, 2 * MARGIN)).is_some()
}

/// Whether a row can end at this field: it is Claude Code's own long copy of a file or of a command's output, and
/// other rows repeat the fields after it.
pub fn is_long_copy(key: &[u8], rest: &str) -> bool {
    let has = |mark: &Finder| mark.find(ending(rest, MARGIN)).is_some();
    key == b"toolUseResult"
        && rest.len() > 2 * MARGIN
        && rest.ends_with('}')
        && (is_about_files(rest) || rest.starts_with(r#"{"stdout":"#) && !names_a_job(rest))
        && !has(mark!(r#""copyOf":""#))
        && !has(mark!(r#""uuid":""#))
}

fn ending(text: &str, bytes: usize) -> &[u8] {
    &text.as_bytes()[text.len().saturating_sub(bytes)..]
}

/// For a row of a response: its id, and whether the row holds only text or reasoning.
pub fn response(line: &[u8]) -> Option<(&[u8], bool)> {
    let role = mark!(r#""role":""#).find(&line[..line.len().min(MARGIN)])?;
    let content = line[role..].strip_prefix(br#""role":"assistant","#)?;
    let before = line[..role].strip_suffix(br#"","type":"message","#)?;
    let (before, id) = before.split_at(memchr::memrchr(b'"', before)? + 1);
    // The row's own message is its only inner object so far. A subagent's response lies deeper.
    let is_own = before.ends_with(br#""id":""#) && memchr::memchr_iter(b'{', before).count() == 2;
    is_own.then(|| (id, mark!(r#""type":"tool_use""#).find(content).is_none()))
}
