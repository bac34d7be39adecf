//! Settings that are spread over several files, of which the strongest that has a value decides.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    paths::variable,
    setup::{self, Settings, Syntax},
};

/// Strongest first. A file that is missing or does not parse is left out.
pub struct Layers(pub Vec<Value>);

impl Layers {
    pub fn json(files: impl IntoIterator<Item = PathBuf>) -> Layers {
        Layers(files.into_iter().filter_map(|file| setup::settings_in(&file)).collect())
    }

    pub fn toml(files: impl IntoIterator<Item = PathBuf>) -> Layers {
        Layers(files.into_iter().filter_map(|file| Some(Settings::read(&file, Syntax::Toml).ok()?.value)).collect())
    }

    /// These, with `weaker` behind them.
    pub fn over(mut self, weaker: Layers) -> Layers {
        self.0.extend(weaker.0);
        self
    }

    /// The value under these nested keys. One of the wrong type counts as unset.
    pub fn get<T: DeserializeOwned>(&self, keys: &[&str]) -> Option<T> {
        self.find(|layer| value_at(layer, keys))
    }

    pub fn find<T>(&self, read: impl FnMut(&Value) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(read)
    }
}

pub fn value_at<T: DeserializeOwned>(settings: &Value, keys: &[&str]) -> Option<T> {
    T::deserialize(keys.iter().try_fold(settings, |value, key| value.get(key))?).ok()
}

/// Where an administrator puts a harness's settings: `name` under /etc, unless this system has a place of its own.
/// `REWARM_ETC` stands in for all of them, so that tests need not meet this machine's.
pub fn system_folder(name: &str, macos: &str, windows: &str) -> PathBuf {
    match variable("REWARM_ETC") {
        Some(etc) => PathBuf::from(etc).join(name),
        None if cfg!(target_os = "macos") => macos.into(),
        None if cfg!(windows) => windows.into(),
        None => PathBuf::from("/etc").join(name),
    }
}
