//! What a call's arguments say beyond the file or the command. The harnesses differ only in how they spell them.

use serde::Deserialize;

use crate::{Tool, json::Lazy};

/// In bytes. A longer value is a body of text, and names nothing.
const SHORT: usize = 160;

/// The particulars of one call.
#[derive(Clone, Debug, PartialEq)]
pub enum CallArgs {
    /// The part of a file that was read.
    Lines { first: u64, count: Option<u64> },
    /// What a command is for, in the agent's words.
    Purpose(String),
    /// The text that an edit replaced, and the text that it put there.
    Change { before: String, after: String },
    /// The short arguments of a tool that has no neutral form, in the order of their names.
    Arguments(Vec<(String, String)>),
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Input<'a> {
    offset: Lazy<'a>,
    limit: Lazy<'a>,
    description: Lazy<'a>,
    #[serde(alias = "oldString", alias = "oldText")]
    old_string: Lazy<'a>,
    #[serde(alias = "newString", alias = "newText")]
    new_string: Lazy<'a>,
    content: Lazy<'a>,
    edits: Lazy<'a>,
}

impl CallArgs {
    /// The gist of the one call that `input` led to.
    pub(crate) fn of(tool: &Tool, input: Lazy) -> Option<CallArgs> {
        let fields = || input.parse::<Input>();
        match tool {
            Tool::Read { .. } => {
                fields().and_then(|it| Some(CallArgs::Lines { first: it.offset.parse()?, count: it.limit.parse() }))
            }
            Tool::Shell { .. } => fields()?.description.some().map(CallArgs::Purpose),
            Tool::Edit { .. } => {
                let whole = fields()?;
                let mut edits: Vec<Input> = whole.edits.list();
                edits.push(whole);
                let before: Vec<_> = edits.iter().filter_map(|it| it.old_string.some()).collect();
                let after: Vec<_> = edits.iter().filter_map(|it| it.new_string.or(it.content).some()).collect();
                (!after.is_empty()).then(|| CallArgs::Change { before: before.join("\n"), after: after.join("\n") })
            }
            Tool::Other { .. } => {
                let all: std::collections::BTreeMap<String, Lazy> = input.parse()?;
                let short = all.into_iter().filter(|(_, value)| value.word().len() <= SHORT);
                let short: Vec<_> = short.filter_map(|(name, value)| Some((name, value.some()?))).collect();
                (!short.is_empty()).then_some(CallArgs::Arguments(short))
            }
            _ => None,
        }
    }
}
