//! The tags that harnesses put around text for the model. They are not XML: nothing in them is escaped.

/// What stands between the first `<tag …>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, opened) = text.split_once(&format!("<{tag}"))?.1.split_once('>')?;
    Some(opened.rsplit_once(&format!("</{tag}>"))?.0)
}

/// The value of the first attribute in the text.
pub fn first_attribute(text: &str) -> String {
    text.split('"').nth(1).unwrap_or_default().to_owned()
}
