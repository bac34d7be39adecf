//! Editing JSON settings in place: order, spacing, comments and line ends stay as they were.

use anyhow::{Context, Result, anyhow, ensure};
pub use jsonc_parser::cst::{CstInputValue as Input, CstNode as Node, CstObject as Object};
use jsonc_parser::{ParseOptions, cst::CstRootNode};

/// Whether the program that reads the file takes a comma before a closing bracket.
#[derive(Clone, Copy, PartialEq)]
pub enum TrailingCommas {
    Allowed,
    Refused,
}

/// The text after `change`, or `None` if that changed nothing. No text counts as an empty object.
pub fn edit(
    text: Option<&str>,
    commas: TrailingCommas,
    change: impl FnOnce(&Object) -> Result<()>,
) -> Result<Option<String>> {
    let text = text.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    let root = parse(text, commas)?;
    let object = root.object_value_or_create().context("it holds no JSON object")?;
    let before = root.to_string();
    change(&object)?;
    let after = root.to_string();
    ensure!(parse(&after, commas).is_ok(), "rewarm cannot edit it safely; make the change by hand");
    Ok((after != before).then_some(after))
}

/// The settings as a value, for looking things up.
pub fn read(text: &str) -> Option<serde_json::Value> {
    parse(text, TrailingCommas::Allowed).ok()?.to_serde_value()
}

pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Input)>) -> Input {
    Input::Object(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// Takes the `unwanted` elements out of the list at `key`. If that empties it, the key goes too, and this says so.
pub fn remove_from_list(object: &Object, key: &str, unwanted: impl Fn(&Node) -> bool) -> bool {
    let elements = object.array_value(key).map(|list| list.elements()).unwrap_or_default();
    let (gone, kept): (Vec<Node>, Vec<Node>) = elements.into_iter().partition(unwanted);
    let emptied = !gone.is_empty() && kept.is_empty();
    gone.into_iter().for_each(Node::remove);
    object.get(key).filter(|_| emptied).map(|list| list.remove()).is_some()
}

fn parse(text: &str, commas: TrailingCommas) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: commas == TrailingCommas::Allowed,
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
