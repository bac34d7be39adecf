//! Splits a row into its fields, and looks inside none of their values.
//!
//! A log is mostly long strings of code. `serde_json` checks every escape in a string even to pass over it, which was
//! a third to a half of a read's time. This looks only for a string's end, and leaves all decoding to `serde_json`.

use std::ops::Index;

use super::Lazy;

/// Objects below this depth are left whole, which bounds the recursion.
const DEEPEST: usize = 12;

/// The fields of a JSON object, by name. A missing field reads as empty.
#[derive(Default)]
pub struct Object<'a> {
    /// The key that it stands under in its parent.
    key: &'a [u8],
    fields: Vec<(&'a [u8], Lazy<'a>)>,
    /// The `key_bit` of every field. Most look-ups are for a field that is not there.
    key_bits: u64,
    children: Vec<Object<'a>>,
}

impl<'a> Object<'a> {
    /// `None` unless the text is one whole object. The objects under the `nested` keys, at any depth and in arrays
    /// too, become children in the same pass.
    pub fn parse(json: &'a str, nested: &[&str]) -> Option<Object<'a>> {
        Object::parse_until(json, nested, |_, _| false)
    }

    /// Ends at the first field of the outermost object that `is_last` accepts, given its key and the rest of the text.
    pub fn parse_until(json: &'a str, nested: &[&str], is_last: fn(&[u8], &str) -> bool) -> Option<Object<'a>> {
        let (splitter, mut object) = (Splitter { json, nested, is_last }, Object::default());
        let end = splitter.object(0, 0, &mut object)?;
        splitter.token(end).is_none().then_some(object)
    }

    /// The objects in an array.
    pub fn list(json: &'a str) -> Vec<Object<'a>> {
        let (splitter, mut found) = (Splitter { json, nested: &[], is_last: |_, _| false }, Vec::new());
        json.starts_with('[').then(|| splitter.objects(0, b"", 1, &mut found));
        found
    }

    /// The first of these fields that is there.
    pub fn any(&self, keys: &[&str]) -> Lazy<'a> {
        keys.iter().map(|key| self[key]).find(|value| value.is_present()).unwrap_or_default()
    }

    /// Each field's decoded name, and its value.
    pub fn entries(&self) -> impl Iterator<Item = (String, Lazy<'a>)> {
        self.fields.iter().map(|(key, value)| (Lazy(&format!("\"{}\"", String::from_utf8_lossy(key))).string(), *value))
    }

    pub fn child(&self, key: &'static str) -> &Object<'a> {
        static EMPTY: Object = Object { key: b"", fields: Vec::new(), key_bits: 0, children: Vec::new() };
        self.children(key).next().unwrap_or(&EMPTY)
    }

    pub fn children(&self, key: &'static str) -> impl Iterator<Item = &Object<'a>> + Clone {
        self.children.iter().filter(move |child| child.key == key.as_bytes())
    }

    #[inline(always)]
    fn add(&mut self, key: &'a [u8], value: &'a str) {
        self.key_bits |= key_bit(key);
        self.fields.push((key, Lazy::of(value)));
    }
}

#[inline]
fn key_bit(key: &[u8]) -> u64 {
    1 << ((key.len() * 7 + usize::from(*key.first().unwrap_or(&0))) % 64)
}

impl<'a> Index<&str> for Object<'a> {
    type Output = Lazy<'a>;

    #[inline]
    fn index(&self, key: &str) -> &Lazy<'a> {
        let key = key.as_bytes();
        let fields = if self.key_bits & key_bit(key) == 0 { &[][..] } else { &self.fields };
        fields.iter().find(|(name, _)| *name == key).map_or(&Lazy(""), |(_, value)| value)
    }
}

/// Each method is given the place where something starts, and gives the place just after its end.
struct Splitter<'a, 'b> {
    json: &'a str,
    nested: &'b [&'b str],
    is_last: fn(&[u8], &str) -> bool,
}

impl<'a> Splitter<'a, '_> {
    /// The next byte that is no white space, and its place.
    #[inline(always)]
    fn token(&self, mut at: usize) -> Option<(u8, usize)> {
        loop {
            match *self.json.as_bytes().get(at)? {
                ..=b' ' => at += 1,
                byte => return Some((byte, at)),
            }
        }
    }

    #[inline(always)]
    fn take(&self, at: usize, byte: u8) -> Option<usize> {
        let is_next = self.json.as_bytes().get(at) == Some(&byte);
        if is_next { Some(at + 1) } else { self.token(at).filter(|next| next.0 == byte).map(|next| next.1 + 1) }
    }

    fn object(&self, at: usize, depth: usize, object: &mut Object<'a>) -> Option<usize> {
        let (bytes, mut at) = (self.json.as_bytes(), self.take(at, b'{')?);
        if let Some(end) = self.take(at, b'}') {
            return Some(end);
        }
        object.fields = Vec::with_capacity(if depth == 0 { 24 } else { 12 });
        loop {
            let key_start = self.take(at, b'"')?;
            let key_end = string_end(bytes, key_start)?;
            let key = bytes.get(key_start..key_end - 1)?;
            let (first, start) = self.token(self.take(key_end, b':')?)?;
            let end = match first {
                b'{' | b'[' if depth == 0 && (self.is_last)(key, &self.json[start..]) => {
                    object.add(key, &self.json[start..]);
                    return Some(bytes.len());
                }
                b'{' | b'[' if depth < DEEPEST && self.nested.iter().any(|it| it.as_bytes() == key) => {
                    self.objects(start, key, depth + 1, &mut object.children)?
                }
                _ => value_end(bytes, start)?,
            };
            object.add(key, self.json.get(start..end)?);
            match self.take(end, b',') {
                Some(next) => at = next,
                None => return self.take(end, b'}'),
            }
        }
    }

    /// Adds an object, or each one in an array, to `found`.
    fn objects(&self, at: usize, key: &'a [u8], depth: usize, found: &mut Vec<Object<'a>>) -> Option<usize> {
        let mut object = |at| self.object(at, depth, found.push_mut(Object { key, ..Object::default() }));
        let Some(mut at) = self.take(at, b'[') else { return object(at) };
        loop {
            at = match self.token(at)? {
                (b']', at) => return Some(at + 1),
                (b',', at) => at + 1,
                (b'{', at) => object(at)?,
                (_, at) => value_end(self.json.as_bytes(), at)?,
            };
        }
    }
}

#[inline(always)]
fn value_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at] {
        b'"' => string_end(bytes, at + 1),
        b'{' | b'[' => container_end(bytes, at),
        _ => {
            let is_end = |byte: &u8| matches!(byte, b',' | b'}' | b']' | ..=b'"');
            bytes[at..].iter().position(is_end).filter(|length| *length > 0).map(|length| at + length)
        }
    }
}

#[inline(never)]
fn container_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        at += 1;
        match bytes.get(at - 1)? {
            b'"' => at = string_end(bytes, at)?,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
}

/// From inside a string to just after its closing quote.
#[inline(always)]
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let quote = next_quote(bytes, at)?;
        at = quote + 1;
        if bytes[quote - 1] != b'\\' || bytes[..quote].iter().rev().take_while(|&&it| it == b'\\').count() % 2 == 0 {
            return Some(at);
        }
    }
}

/// Most strings are too short to be worth a call of `memchr`, so the first bytes are compared eight at a time.
#[inline(always)]
fn next_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    for _ in 0..5 {
        let Some(word) = bytes.get(at..at + 8) else { break };
        let differences = u64::from_le_bytes(word.try_into().ok()?) ^ (ONES * u64::from(b'"'));
        let zero_bytes = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zero_bytes != 0 {
            return Some(at + zero_bytes.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    memchr::memchr(b'"', &bytes[at..]).map(|found| at + found)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::Value;

    use super::Object;

    fn value() -> impl Strategy<Value = Value> {
        let text = || r#"[a"\\{}\[\],:é\n ]{0,60}"#;
        let scalar =
            prop_oneof![Just(Value::Null), any::<bool>().prop_map(Value::from), any::<i32>().prop_map(Value::from)];
        prop_oneof![scalar, text().prop_map(Value::from)].prop_recursive(4, 40, 5, move |inner| {
            let key = prop_oneof![Just("nested".to_owned()), text()];
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((key, inner), 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn finds_the_fields_that_serde_finds_and_refuses_a_cut_row(a in value(), b in value(), cut: prop::sample::Index) {
            let row = serde_json::json!({"nested": a, "other\"": b});
            for json in [row.to_string(), format!("{row:#}")] {
                let object = Object::parse(&json, &["nested"]).unwrap();
                let fields = object.entries().map(|(key, value)| (key, value.parse().unwrap_or(Value::Null)));
                prop_assert_eq!(&Value::from_iter(fields), &row);
                let objects = a.as_array().map_or(usize::from(a.is_object()), |all| all.iter().filter(|it| it.is_object()).count());
                prop_assert_eq!(object.children("nested").count(), objects);
                let start = &json[..json.floor_char_boundary(cut.index(json.len()))];
                prop_assert!(Object::parse(start, &["nested"]).is_none());
            }
        }
    }
}
