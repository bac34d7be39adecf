//! Editing JSON text in place: order, spacing, comments and line ends stay as they were.

use anyhow::{Result, anyhow};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObjectProp, CstRootNode},
};
use serde_json::Value;

use super::Change;

pub fn parse(text: &str, allow_trailing_commas: bool) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options)
        .map_err(|error| anyhow!("it is not valid JSON ({error}); mend that and try again"))
}

/// The text after a change to the object or list that the keys in `path` lead to.
pub fn changed(text: &str, path: &[&str], change: Change) -> Option<String> {
    let root = parse(text, true).ok()?;
    let node = path.iter().try_fold(root.object_value_or_create()?.into(), |node: CstNode, key| child(&node, key))?;
    match change {
        Change::Set(key, value) => match property(&node, key) {
            Some(old) => old.set_value(input(value)),
            None => _ = node.as_object()?.append(key, input(value)),
        },
        Change::Push(value) => _ = node.as_array()?.append(input(value)),
        Change::Remove(key) => property(&node, key).map(CstNode::from).or_else(|| child(&node, key))?.remove(),
    }
    Some(root.to_string())
}

fn child(node: &CstNode, key: &str) -> Option<CstNode> {
    match node.as_array() {
        Some(list) => list.elements().into_iter().nth(key.parse().ok()?),
        None => property(node, key)?.value(),
    }
}

/// Where a key is written twice, the last one counts.
fn property(node: &CstNode, key: &str) -> Option<CstObjectProp> {
    let is_named = |it: &CstObjectProp| it.name().is_some_and(|name| name.decoded_value().is_ok_and(|it| it == key));
    node.as_object()?.properties().into_iter().rfind(is_named)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect()),
        // A number is written as it is given, and so is any other literal.
        literal => CstInputValue::Number(literal.to_string()),
    }
}
