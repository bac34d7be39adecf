//! `config.toml`. Every key is optional, and a key or value that is not understood is an error with its line.

use std::{collections::BTreeMap, fmt, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use rewarm_economics::{Advisor, Level, Override, Params, Policy, Prices};
use rewarm_session::Tokens;
use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use crate::{files, setup, store};

const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Config {
    pub advisor: Advisor,
    pub max_level: Level,
    pub units: Units,
    /// Whether a hold is a menu, where the harness has menus and can also hold in text.
    pub picker: bool,
    /// The audit names subagents that outgrow this.
    pub worker_ceiling: Tokens,
    /// An unattended run compacts on reaching this, where its harness lets rewarm do that.
    pub unattended_ceiling: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Units {
    #[default]
    Dollars,
    Relative,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    max_level: Level,
    units: Units,
    policy: Policy,
    picker: Option<bool>,
    worker_ceiling: Option<Size>,
    unattended_ceiling: Option<Size>,
    advice: AdviceTable,
    prices: BTreeMap<Spanned<String>, PriceTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AdviceTable {
    horizon: Option<Within<1, 1_000>>,
    friction: Option<Size>,
    cold_friction: Option<Size>,
    floor: Option<Size>,
    growth: Option<Size>,
    output: Option<Size>,
    reasoning_multiplier: Option<Within<1, 100>>,
    auto_compact: Option<Size>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PriceTable {
    input: Option<Dollars>,
    output: Option<Dollars>,
    read: Option<Dollars>,
    write: Option<Dollars>,
    write_1h: Option<Dollars>,
    window: Option<Size>,
    cliff: Option<Size>,
}

type Dollars = Within<0, 100_000>;

impl Config {
    pub fn load(path: &Path) -> Result<Config> {
        let text = files::text_file(path)?.unwrap_or_default();
        Config::parse(&text).with_context(|| format!("mend {}", path.display()))
    }

    fn parse(text: &str) -> Result<Config> {
        let line_of = |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let file: File = if text.is_empty() { File::default() } else { parse_file(text)? };
        let mut prices = Prices::default();
        for (model, table) in file.prices {
            let (dollars, size) = (|it: Option<Dollars>| it.map(|it| it.0), |it: Option<Size>| it.map(|it| it.0));
            let own = Override {
                input: dollars(table.input),
                output: dollars(table.output),
                read: dollars(table.read),
                write: dollars(table.write),
                write_1h: dollars(table.write_1h),
                window: size(table.window),
                cliff: size(table.cliff),
            };
            prices.set(model.get_ref(), own).map_err(|why| anyhow!("line {}: {why}", line_of(model.span().start)))?;
        }
        Ok(Config {
            advisor: Advisor { policy: file.policy, params: file.advice.params(), prices },
            max_level: file.max_level,
            units: file.units,
            picker: file.picker.unwrap_or(true),
            worker_ceiling: file.worker_ceiling.map_or(rewarm_audit::WORKER_CEILING, |size| size.0),
            unattended_ceiling: file.unattended_ceiling.map(|size| size.0),
        })
    }
}

fn parse_file(text: &str) -> Result<File> {
    // The version is looked at first, since a newer file may have keys that this release does not know.
    if let Ok(store::Version { format: newer @ 2.. }) = toml::from_str(text) {
        bail!("it has format {newer}, and this rewarm reads format {FORMAT}: upgrade rewarm");
    }
    Ok(toml::from_str(text)?)
}

/// Sets keys of the `[advice]` table, and keeps the rest of the file as it was written.
pub fn save_advice(app: &crate::app::App, keys: &[(&str, toml_edit::Value)]) -> Result<()> {
    app.config()?;
    setup::rewrite(&app.paths, &app.paths.config, |old| {
        let mut document: toml_edit::DocumentMut = old.unwrap_or(&format!("format = {FORMAT}\n")).parse()?;
        let table = document.entry("advice").or_insert_with(toml_edit::table);
        for (key, value) in keys {
            let comment = table.get(key).and_then(|item| item.as_value()).map(|old| old.decor().clone());
            let mut value = value.clone();
            *value.decor_mut() = comment.unwrap_or_default();
            table[key] = value.into();
        }
        let windows = old.is_some_and(|old| old.contains("\r\n"));
        let text = document.to_string();
        Ok(Some(if windows { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }))
    })
    .map(drop)
}

impl AdviceTable {
    fn params(&self) -> Params {
        let usual = Params::default();
        let or = |size: Option<Size>, usual: Tokens| size.map_or(usual, |size| size.0);
        Params {
            horizon: self.horizon.map_or(usual.horizon, |requests| requests.0.round() as u32),
            friction: or(self.friction, usual.friction),
            cold_friction: or(self.cold_friction, usual.cold_friction),
            floor: or(self.floor, usual.floor),
            growth: or(self.growth, usual.growth),
            output: or(self.output, usual.output),
            reasoning_multiplier: self.reasoning_multiplier.map_or(usual.reasoning_multiplier, |factor| factor.0),
            auto_compact: self.auto_compact.map(|size| size.0),
        }
    }
}

/// `105000` or `"105k"`.
#[derive(Clone, Copy)]
struct Size(Tokens);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Size, D::Error> {
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Size;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number of tokens, such as 105000 or \"105k\"")
            }

            fn visit_i64<E: de::Error>(self, count: i64) -> Result<Size, E> {
                self.visit_str(&count.to_string())
            }

            fn visit_str<E: de::Error>(self, typed: &str) -> Result<Size, E> {
                typed.parse().map(Size).map_err(E::custom)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
struct Within<const LEAST: u32, const MOST: u32>(f64);

impl<const LEAST: u32, const MOST: u32> TryFrom<f64> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let fits = (f64::from(LEAST)..=f64::from(MOST)).contains(&number);
        fits.then_some(Within(number)).ok_or_else(|| format!("expected a number from {LEAST} to {MOST}"))
    }
}
