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
    key: &'a str,
    fields: Vec<(&'a str, Lazy<'a>)>,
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
    pub fn parse_until(json: &'a str, nested: &[&str], is_last: fn(&str, &str) -> bool) -> Option<Object<'a>> {
        let mut splitter = Splitter { json, at: 0, nested, is_last };
        let object = splitter.object("", 0)?;
        splitter.peek().is_none().then_some(object)
    }

    /// The objects in an array.
    pub fn list(json: &'a str) -> Vec<Object<'a>> {
        let (mut splitter, mut found) = (Splitter { json, at: 0, nested: &[], is_last: |_, _| false }, Vec::new());
        json.starts_with('[').then(|| splitter.objects("", 1, &mut found));
        found
    }

    /// The first of these fields that is there.
    pub fn any(&self, keys: &[&str]) -> Lazy<'a> {
        keys.iter().map(|key| self[key]).find(|value| value.is_present()).unwrap_or_default()
    }

    /// Each field's decoded name, and its value.
    pub fn entries(&self) -> impl Iterator<Item = (String, Lazy<'a>)> {
        self.fields.iter().map(|(key, value)| (Lazy(&format!("\"{key}\"")).string(), *value))
    }

    pub fn child(&self, key: &'static str) -> &Object<'a> {
        static EMPTY: Object = Object { key: "", fields: Vec::new(), key_bits: 0, children: Vec::new() };
        self.children(key).next().unwrap_or(&EMPTY)
    }

    pub fn children(&self, key: &'static str) -> impl Iterator<Item = &Object<'a>> + Clone {
        self.children.iter().filter(move |child| child.key == key)
    }
}

#[inline]
fn key_bit(key: &str) -> u64 {
    1 << ((key.len() * 7 + usize::from(key.bytes().next().unwrap_or(0))) % 64)
}

impl<'a> Index<&str> for Object<'a> {
    type Output = Lazy<'a>;

    #[inline]
    fn index(&self, key: &str) -> &Lazy<'a> {
        let fields = if self.key_bits & key_bit(key) == 0 { &[][..] } else { &self.fields };
        fields.iter().find(|(name, _)| *name == key).map_or(&Lazy(""), |(_, value)| value)
    }
}

struct Splitter<'a, 'b> {
    json: &'a str,
    at: usize,
    nested: &'b [&'b str],
    is_last: fn(&str, &str) -> bool,
}

impl<'a> Splitter<'a, '_> {
    /// The next byte that is no white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.json.as_bytes().get(self.at)? {
                ..=b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn take(&mut self, byte: u8) -> Option<()> {
        (self.json.as_bytes().get(self.at) == Some(&byte) || self.peek()? == byte).then(|| self.at += 1)
    }

    fn object(&mut self, key: &'a str, depth: usize) -> Option<Object<'a>> {
        self.take(b'{')?;
        let mut object =
            Object { key, fields: Vec::with_capacity(if depth == 0 { 24 } else { 12 }), ..Object::default() };
        while self.take(b'}').is_none() {
            if !object.fields.is_empty() {
                self.take(b',')?;
            }
            self.take(b'"')?;
            let start = self.at;
            self.pass_string()?;
            let key = &self.json[start..self.at - 1];
            self.take(b':')?;
            let (first, start) = (self.peek()?, self.at);
            let is_container = matches!(first, b'{' | b'[');
            let is_last = is_container && depth == 0 && (self.is_last)(key, &self.json[start..]);
            if is_last {
                self.at = self.json.len();
            } else if is_container && depth < DEEPEST && self.nested.contains(&key) {
                self.objects(key, depth + 1, &mut object.children)?;
            } else {
                self.pass_value(first)?;
            }
            object.key_bits |= key_bit(key);
            object.fields.push((key, Lazy::of(&self.json[start..self.at])));
            if is_last {
                break;
            }
        }
        Some(object)
    }

    /// Adds an object, or each one in an array, to `found`.
    fn objects(&mut self, key: &'a str, depth: usize, found: &mut Vec<Object<'a>>) -> Option<()> {
        if self.take(b'[').is_none() {
            return self.object(key, depth).map(|object| found.push(object));
        }
        while self.take(b']').is_none() {
            match self.peek()? {
                b',' => self.at += 1,
                b'{' => found.push(self.object(key, depth)?),
                first => self.pass_value(first)?,
            }
        }
        Some(())
    }

    #[inline(always)]
    fn pass_value(&mut self, first: u8) -> Option<()> {
        match first {
            b'"' => {
                self.at += 1;
                self.pass_string()
            }
            b'{' | b'[' => self.pass_container(),
            _ => {
                let is_scalar = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+');
                let length = self.json.as_bytes()[self.at..].iter().position(|byte| !is_scalar(byte))?;
                (length > 0).then(|| self.at += length)
            }
        }
    }

    #[inline(never)]
    fn pass_container(&mut self) -> Option<()> {
        let mut depth = 0usize;
        loop {
            self.at += 1;
            match self.json.as_bytes().get(self.at - 1)? {
                b'"' => self.pass_string()?,
                b'{' | b'[' => depth += 1,
                b'}' | b']' if depth == 1 => return Some(()),
                b'}' | b']' => depth -= 1,
                _ => {}
            }
        }
    }

    /// Goes from inside a string to just after its closing quote.
    #[inline(always)]
    fn pass_string(&mut self) -> Option<()> {
        let bytes = self.json.as_bytes();
        loop {
            let quote = next_quote(bytes, self.at)?;
            self.at = quote + 1;
            if bytes[quote - 1] != b'\\' || bytes[..quote].iter().rev().take_while(|&&it| it == b'\\').count() % 2 == 0
            {
                return Some(());
            }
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
