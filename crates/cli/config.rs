//! `config.toml`. Every key is optional, and a key or value that is not understood is an error with its line.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use rewarm_economics::{
    Advisor, Autopilot, Level, Override, Params, Policy, Prices,
    config_values::{brief_size, size},
};
use rewarm_session::Tokens;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use crate::{
    files,
    paths::Paths,
    setup::{self, Settings, Syntax},
    store,
};

const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct Config {
    pub advisor: Advisor,
    pub max_level: Level,
    pub autopilot: Autopilot,
    /// The most characters in a brief.
    pub brief_size: usize,
    pub units: Units,
    /// Whether a hold is a menu, where the harness has menus and can also hold in text.
    pub picker: bool,
    /// Whether plugins show the status line, where the harness does not run `rewarm statusline` itself.
    pub countdown: bool,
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
    autopilot: Autopilot,
    #[serde(deserialize_with = "brief_size")]
    brief_size: Option<usize>,
    units: Units,
    policy: Policy,
    picker: Option<bool>,
    countdown: Option<bool>,
    #[serde(deserialize_with = "size")]
    worker_ceiling: Option<Tokens>,
    #[serde(deserialize_with = "size")]
    unattended_ceiling: Option<Tokens>,
    advice: Params,
    prices: BTreeMap<Spanned<String>, Override>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Config> {
        let text = files::text_file(path)?.unwrap_or_default();
        Config::parse(&text).with_context(|| format!("mend {}", path.display()))
    }

    fn parse(text: &str) -> Result<Config> {
        let line_of = |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let file: File = if text.is_empty() { File::default() } else { parse_file(text)? };
        let mut prices = Prices::default();
        for (model, own) in file.prices {
            prices.set(model.get_ref(), own).map_err(|why| anyhow!("line {}: {why}", line_of(model.span().start)))?;
        }
        let brief_size = file.brief_size.unwrap_or(file.advice.brief_size);
        Ok(Config {
            advisor: Advisor { policy: file.policy, params: Params { brief_size, ..file.advice }, prices },
            max_level: file.max_level,
            autopilot: file.autopilot,
            brief_size,
            units: file.units,
            countdown: file.countdown.unwrap_or(true),
            picker: file.picker.unwrap_or(true),
            worker_ceiling: file.worker_ceiling.unwrap_or(rewarm_audit::WORKER_CEILING),
            unattended_ceiling: file.unattended_ceiling,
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

/// Sets keys, each named by a pointer such as `/advice/horizon`, and keeps the rest of the file as it was written.
pub fn set(paths: &Paths, keys: impl IntoIterator<Item = (String, Value)>) -> Result<()> {
    Config::load(&paths.config)?;
    let edit = |file: &mut Settings| keys.into_iter().try_for_each(|(pointer, value)| file.set(&pointer, value));
    let empty = format!("format = {FORMAT}\n");
    setup::rewrite(paths, &paths.config, |old| Settings::edit(old.or(Some(&empty)), Syntax::Toml, edit)).map(drop)
}
