//! A message's content, which every harness writes either as a string or as a list of blocks.

use serde::Deserialize;

use crate::{Text, json::Lazy};

/// An image is billed by its area, up to about 1,600 tokens, however many bytes encode it.
const IMAGE_AS_TEXT: usize = 4_000;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Lazy<'a>,
    text: Lazy<'a>,
}

/// The size of the content, and its words only if `keep`.
pub fn text_of(content: Lazy, keep: bool) -> Text {
    if content.is_string() {
        return content.sized(keep);
    }
    let mut whole = Text::default();
    for block in content.list::<Block>() {
        append(&mut whole, block.r#type, block.text, keep);
    }
    whole
}

/// Adds one block of this `kind` to `whole`.
pub fn append(whole: &mut Text, kind: Lazy, text: Lazy, keep: bool) {
    whole.bytes += text.word().len();
    if matches!(kind.word(), "image" | "input_image" | "local_image" | "document") {
        whole.bytes += IMAGE_AS_TEXT;
    } else if keep && text.is_present() {
        whole.body += if whole.body.is_empty() { "" } else { "\n" };
        whole.body += &text.text();
    }
}
