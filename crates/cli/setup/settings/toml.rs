//! Editing TOML text in place, in whichever of its forms the tables and lists are written.

use anyhow::{Result, anyhow};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, InlineTable, Item};

use super::Change;

pub fn parse(text: &str) -> Result<Value> {
    toml::from_str(text).map_err(|error| {
        let line = text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
        anyhow!("it is not valid TOML ({} on line {}); mend that and try again", error.message(), line + 1)
    })
}

/// The text after a change to the table or list that the keys in `path` lead to.
pub fn changed(text: &str, path: &[&str], change: Change) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let item = path.iter().try_fold(document.as_item_mut(), |item, key| child(item, key))?;
    let mut comments = String::new();
    match (change, item) {
        (Change::Set(key, value), item) => {
            let mut new = if item.is_table() { with_headers(inline(value)?) } else { inline(value)?.into() };
            let old = item.get_mut(key)?;
            if let (Some(old), Some(new)) = (old.as_value(), new.as_value_mut()) {
                *new.decor_mut() = old.decor().clone();
            }
            *old = new;
        }
        (Change::Push(value), Item::ArrayOfTables(list)) => list.push(with_headers(inline(value)?).into_table().ok()?),
        (Change::Push(value), item) => item.as_array_mut()?.push(inline(value)?),
        (Change::Remove(key), item) => {
            comments = comments_above(child(item, key)?);
            match item {
                Item::ArrayOfTables(list) => _ = list.remove(key.parse().ok()?),
                Item::Value(toml_edit::Value::Array(list)) => _ = list.remove(key.parse().ok()?),
                table => _ = table.as_table_like_mut()?.remove(key),
            }
        }
    }
    let new = document.to_string() + &comments;
    Some(if text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new })
}

fn child<'a>(item: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    if item.is_table_like() { item.get_mut(key) } else { item.get_mut(key.parse::<usize>().ok()?) }
}

/// The parser gives a table the comments above its header, though they may be about the table before it.
/// So they move to the end of the file when it goes.
fn comments_above(item: &Item) -> String {
    let tables = item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flatten());
    let of_table = |table: &toml_edit::Table| {
        let above = table.decor().prefix().and_then(|text| text.as_str()).filter(|text| text.contains('#'));
        table.iter().fold(above.unwrap_or_default().to_owned(), |all, (_, inner)| all + &comments_above(inner))
    };
    tables.map(of_table).collect()
}

fn inline(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(inline).collect::<Option<Array>>()?.into(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| Some((key, inline(value)?))).collect::<Option<InlineTable>>()?.into()
        }
        literal => literal.to_string().parse().ok()?,
    })
}

/// The same with each table under a `[header]` of its own, as people write them.
fn with_headers(value: toml_edit::Value) -> Item {
    let table = |fields: InlineTable| fields.into_iter().map(|(key, value)| (key, with_headers(value))).collect();
    match value {
        toml_edit::Value::InlineTable(fields) => Item::Table(table(fields)),
        toml_edit::Value::Array(items) if items.iter().all(toml_edit::Value::is_inline_table) => {
            Item::ArrayOfTables(items.iter().filter_map(|item| item.as_inline_table().cloned()).map(table).collect())
        }
        plain => plain.into(),
    }
}
