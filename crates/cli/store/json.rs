//! A stored JSON file. It states its format, and whatever this release cannot read in it is kept.

use std::{fs, marker::PhantomData, path::Path};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::files;

pub const FORMAT: u32 = 1;

type Fields = Map<String, Value>;

#[derive(Deserialize)]
pub struct Version {
    pub format: u32,
}

/// A file from a newer release is an error, so that nobody replaces it.
pub fn refuse_newer(json: &str, path: &Path) -> Result<()> {
    let is_newer = serde_json::from_str(json).is_ok_and(|version: Version| version.format > FORMAT);
    ensure!(!is_newer, "{} was written by a newer rewarm, and is left as it is: upgrade", path.display());
    Ok(())
}

/// What is missing or cannot be read takes its default, field by field.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    Ok(read(path)?.map(|fields| readable(&fields.unwrap_or_default()).0).unwrap_or_default())
}

/// Writes only the fields that `change` changes. A file that is left with nothing to say is removed.
pub fn edit<T: Serialize + DeserializeOwned + Default, R>(path: &Path, change: impl FnOnce(&mut T) -> R) -> Result<R> {
    let stored = read(path)?;
    let is_garbled = stored.as_ref().is_some_and(Option::is_none);
    let mut fields = stored.flatten().unwrap_or_default();
    let (mut content, unreadable) = readable::<T>(&fields);
    let before = json!(content);
    let result = change(&mut content);
    let mut changed: Fields = serde_json::from_value(json!(content))?;
    changed.retain(|name, value| before[name] != *value);
    if changed.is_empty() {
        return Ok(result);
    }
    if is_garbled || unreadable.iter().any(|name| changed.contains_key(name)) {
        let bytes = files::small_file(path)?.unwrap_or_default();
        files::replace(
            &path.with_added_extension(format!("{}.unreadable", files::digest(&bytes))),
            &bytes,
            |_| Ok(()),
        )?;
    }
    let blank = json!(T::default());
    fields.extend(changed);
    if fields.iter().all(|(name, value)| name == "format" || blank.get(name) == Some(value)) {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    } else {
        for (name, value) in blank.as_object().into_iter().flatten() {
            fields.entry(name).or_insert(value.clone());
        }
        fields.insert("format".to_owned(), FORMAT.into());
        files::replace(path, format!("{}\n", Value::Object(fields)).as_bytes(), |_| Ok(()))?;
    }
    Ok(result)
}

/// `None` for a missing file, and `Some(None)` for one that holds no JSON object.
fn read(path: &Path) -> Result<Option<Option<Fields>>> {
    let Some(text) = files::text_file(path)? else { return Ok(None) };
    refuse_newer(&text, path)?;
    Ok(Some(serde_json::from_str(&text).ok()))
}

/// The content, and the names of the fields that had to be left out of it.
fn readable<T: DeserializeOwned + Default>(fields: &Fields) -> (T, Vec<String>) {
    if let Ok(whole) = T::deserialize(fields) {
        return (whole, Vec::new());
    }
    let (good, bad): (Fields, Fields) =
        fields.clone().into_iter().partition(|(name, value)| T::deserialize(json!({name: value})).is_ok());
    (T::deserialize(good).unwrap_or_default(), bad.into_iter().map(|(name, _)| name).collect())
}

/// A list that keeps each record as it was stored, so that one which this release cannot read stays as it is.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Records<T> {
    pub stored: Vec<Value>,
    #[serde(skip)]
    kind: PhantomData<T>,
}

impl<T> Default for Records<T> {
    fn default() -> Self {
        Records { stored: Vec::new(), kind: PhantomData }
    }
}

impl<T: Serialize + DeserializeOwned> Records<T> {
    pub fn readable(&self) -> impl DoubleEndedIterator<Item = T> {
        self.stored.iter().filter_map(|record| T::deserialize(record).ok())
    }

    /// Drops the oldest records beyond the `most`.
    pub fn push(&mut self, record: &T, most: usize) {
        self.stored.push(json!(record));
        self.stored.drain(..self.stored.len().saturating_sub(most));
    }
}
