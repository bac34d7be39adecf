//! JSON values that are decoded only when somebody needs them. Most of a log's bytes are never needed.

mod object;

use std::{borrow::Cow, fmt};

use memchr::{
    arch::all::packedpair::HeuristicFrequencyRank,
    memmem::{Finder, FinderBuilder},
};
use serde::{Deserialize, de};
use serde_json::value::RawValue;

pub use self::object::Object;
use crate::{Text, Tokens};

/// An image is billed by its area, up to about 1,600 tokens, however many bytes encode it.
const IMAGE_AS_TEXT: usize = 4_000;

/// A searcher for fixed text, built once. Quotes inside a string are escaped, so text with quotes finds only structure.
macro_rules! mark {
    ($text:literal) => {{
        static MARK: std::sync::LazyLock<memchr::memmem::Finder> =
            std::sync::LazyLock::new(|| $crate::json::finder($text));
        &*MARK
    }};
}
pub(crate) use mark;

/// `memchr` looks first for the two rarest bytes of a text, and by default takes quotes and colons to be rare. This
/// ranks the bytes that are common in logs, rarest first.
pub fn finder(text: &'static str) -> Finder<'static> {
    struct InLogs;
    impl HeuristicFrequencyRank for InLogs {
        fn rank(&self, byte: u8) -> u8 {
            br#"ywvkbg_hmfpuldc:,sinraot e""#.iter().position(|&common| common == byte).map_or(0, |at| at as u8 + 1)
        }
    }
    FinderBuilder::new().build_forward_with_ranker(InLogs, text)
}

/// Any JSON value, left as it was written. A value of an unexpected type reads as empty.
#[derive(Clone, Copy, Default)]
pub struct Lazy<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Lazy<'a> {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Lazy<'a>, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Lazy::of(raw.get()))
    }
}

impl<'a> Lazy<'a> {
    /// Text that is known to hold one value.
    #[inline]
    fn of(json: &'a str) -> Lazy<'a> {
        Lazy(if json == "null" { "" } else { json })
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    pub fn or(self, other: Lazy<'a>) -> Lazy<'a> {
        if self.is_present() { self } else { other }
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    /// A string with its escapes left in: enough for names and ids, and for a look at how a text starts.
    #[inline]
    pub fn word(self) -> &'a str {
        self.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn text(self) -> Cow<'a, str> {
        match self.word() {
            plain if memchr::memchr(b'\\', plain.as_bytes()).is_none() => Cow::Borrowed(plain),
            _ => Cow::Owned(self.parse::<Lossy>().map(|lossy| lossy.0).unwrap_or_default()),
        }
    }

    pub fn string(self) -> String {
        self.text().into_owned()
    }

    /// The string, unless it is missing or empty.
    pub fn some(self) -> Option<String> {
        (!self.word().is_empty()).then(|| self.string())
    }

    /// The size of a message's content, which is a string or a list of blocks, and its words only if `keep`.
    pub fn sized(self, keep: bool) -> Text {
        match self.is_string() {
            true => Text { bytes: self.word().len(), body: if keep { self.string() } else { String::new() } },
            false => text_of(&self.objects(), keep),
        }
    }

    /// The first and last `room` bytes or so of a string that is much longer. No escape holds a space, so it is cut
    /// there.
    pub fn ends(self, room: usize) -> Option<Text> {
        let raw = Some(self.word()).filter(|raw| raw.len() > 3 * room)?;
        let head = memchr::memrchr(b' ', &raw.as_bytes()[room / 2..room])? + room / 2;
        let tail = memchr::memchr(b' ', &raw.as_bytes()[raw.len() - room..raw.len() - room / 2])? + raw.len() - room;
        let ends = format!(r#""{}\n[…]\n{}""#, &raw[..head], &raw[tail + 1..]);
        Some(Text { bytes: raw.len(), body: Lazy(&ends).string() })
    }

    pub fn tokens(self) -> Tokens {
        Tokens(self.0.parse().unwrap_or_default())
    }

    pub fn object(self) -> Object<'a> {
        Object::parse(self.0, &[]).unwrap_or_default()
    }

    /// The objects in an array.
    pub fn objects(self) -> Vec<Object<'a>> {
        Object::list(self.0)
    }

    /// A time given in Unix milliseconds.
    pub fn millisecond(self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_millisecond(self.parse()?).ok()
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        self.is_present().then(|| serde_json::from_str(self.0).ok())?
    }
}

impl Object<'_> {
    /// [`Lazy::sized`] for a `content` that was among the nested keys.
    pub fn content(&self, keep: bool) -> Text {
        if self["content"].is_string() { self["content"].sized(keep) } else { text_of(self.children("content"), keep) }
    }
}

/// The size of these blocks of content together, and their words only if `keep`.
pub fn text_of<'a>(blocks: impl IntoIterator<Item = &'a Object<'a>>, keep: bool) -> Text {
    let mut whole = Text::default();
    for block in blocks {
        whole.append(block["text"].sized(keep));
        if matches!(block["type"].word(), "image" | "input_image" | "local_image" | "document") {
            whole.bytes += IMAGE_AS_TEXT;
        }
    }
    whole
}

/// The value of the first field named `key`, which is given in its quotes, at any depth. The JSON may be cut off.
pub fn peek<'a>(json: &'a [u8], key: &str) -> Lazy<'a> {
    let value = |at: usize| {
        let rest = json[at + key.len()..].trim_ascii_start().strip_prefix(b":")?;
        Lazy::deserialize(&mut serde_json::Deserializer::from_slice(rest)).ok()
    };
    memchr::memmem::find_iter(json, key).find_map(value).unwrap_or_default()
}

/// A string in which half a surrogate pair, which JavaScript programs write when they cut text, becomes U+FFFD.
pub struct Lossy(pub String);

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Lossy, D::Error> {
        struct Bytes;
        impl de::Visitor<'_> for Bytes {
            type Value = Lossy;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Lossy, E> {
                // serde_json hands such a half over as three bytes, each invalid.
                Ok(Lossy(match simdutf8::basic::from_utf8(bytes) {
                    Ok(text) => text.to_owned(),
                    Err(_) => String::from_utf8_lossy(bytes).replace("\u{fffd}\u{fffd}\u{fffd}", "\u{fffd}"),
                }))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}
