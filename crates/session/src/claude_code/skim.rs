//! Shortcuts past the bytes that a read has no use for, which are most of them.
//!
//! They hold for rows as Claude Code writes them, and any other row is parsed whole.

use crate::{json::mark, jsonl::AwaitedResults};

/// The harness's own fields on either side of a row's content fit in this many bytes, unless its folder has a very
/// long name.
const MARGIN: usize = 700;

/// A tool's result that is not awaited, or a report of progress that holds no response.
pub fn is_unbilled_bulk(line: &[u8], awaited: AwaitedResults) -> bool {
    let opening = &line[..line.len().min(MARGIN)];
    let Some(at) = mark!(r#"type":""#).find(opening) else { return false };
    let kind = &line[at + r#"type":""#.len()..];
    if let Some(data) = kind.strip_prefix(br#"progress","data":{"#) {
        return data.starts_with(br#""message":{"type":"user""#)
            || data.starts_with(br#""type":"bash_progress""#)
            || data.starts_with(br#""type":"hook_progress""#) && mark!("SessionStart:resume").find(data).is_none();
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

/// Whether a row can end at this field: it is Claude Code's own long copy of a file, and other rows repeat the fields
/// after it.
pub fn is_file_copy(key: &str, rest: &str) -> bool {
    let Some(ending) = rest.len().checked_sub(2 * MARGIN).map(|at| &rest.as_bytes()[at + MARGIN..]) else {
        return false;
    };
    let is_needed =
        |ending| mark!(r#""copyOf":""#).find(ending).is_some() || mark!(r#""uuid":""#).find(ending).is_some();
    key == "toolUseResult" && is_about_files(rest) && rest.ends_with('}') && !is_needed(ending)
}
