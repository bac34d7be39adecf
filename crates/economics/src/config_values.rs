//! Sizes, bounded numbers and names, as a person writes them in a config file or on the command line.

use rewarm_session::Tokens;
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, Error},
};

/// `105000` or `"105k"`.
pub fn size<'de, D: Deserializer<'de>, T: From<Tokens>>(deserializer: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a size, such as 105000 or \"105k\"")]
    enum Written {
        Count(u64),
        Text(String),
    }
    let text = match Written::deserialize(deserializer)? {
        Written::Count(count) => count.to_string(),
        Written::Text(text) => text,
    };
    let size = text.parse::<Tokens>().map(T::from);
    size.map_err(|_| D::Error::custom(format!("{text:?} is not a size: write it as 105k or 105,000")))
}

pub(crate) fn within<'de, const LEAST: u32, const MOST: u32, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<f64, D::Error> {
    let number = Some(f64::deserialize(deserializer)?).filter(|it| (f64::from(LEAST)..=f64::from(MOST)).contains(it));
    number.ok_or_else(|| D::Error::custom(format!("expected a number from {LEAST} to {MOST}")))
}

pub(crate) fn requests<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    Ok(within::<1, 1_000, D>(deserializer)?.round() as u32)
}

pub(crate) fn dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    within::<0, 100_000, D>(deserializer).map(Some)
}

/// Characters. A smaller brief would not hold its own head, and a larger one no model's window.
pub fn brief_size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    match size(deserializer)? {
        Tokens(chars @ 2_000..=2_000_000) => Ok(Some(chars as usize)),
        _ => Err(D::Error::custom("expected a number of characters from 2k to 2M")),
    }
}

/// One of a key's named values, typed on the command line.
pub fn named<T: DeserializeOwned>(typed: &str) -> Result<T, de::value::Error> {
    T::deserialize(de::value::StrDeserializer::new(&typed.trim().to_lowercase()))
}
