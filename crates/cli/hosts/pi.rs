//! Pi's folders and settings.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rewarm_economics::{HostSettings, ONE_HOUR, UsedModel};
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::{Value, json};

use super::{
    Host, NEVER, Target, in_and_above, json_setting,
    layers::{Layers, value_at},
};
use crate::{
    files,
    paths::{Paths, variable},
    setup,
    store::windows,
};

const PROJECT_SETTINGS: &str = ".pi/settings.json";
const TIER_VARIABLE: &str = "PI_CACHE_RETENTION";

pub struct Pi;

pub fn home(paths: &Paths) -> PathBuf {
    paths.named_or("PI_CODING_AGENT_DIR", ".pi/agent")
}

impl Host for Pi {
    fn logs(&self, paths: &Paths) -> PathBuf {
        let here = env::current_dir().unwrap_or_default();
        // Pi reads this one setting before it asks about trust.
        let in_settings = || Layers::json([here.join(PROJECT_SETTINGS)]).over(own_layer(paths)).get(&["sessionDir"]);
        match variable("PI_CODING_AGENT_SESSION_DIR").or_else(in_settings) {
            Some(named) => here.join(paths.expand(Path::new(&named))),
            None => home(paths).join("sessions"),
        }
    }

    fn current_session(&self) -> Option<String> {
        variable("PI_SESSION_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let names = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"];
        let mut files = in_and_above(folder, &names);
        files.extend(names.map(|name| home(paths).join(name)));
        files
    }

    fn settings_for(&self, paths: &Paths, folder: &Path, model: &UsedModel) -> HostSettings {
        let layers = layers(paths, folder);
        let reserve = reserve_for(&layers, model).or_else(|| layers.get(&["compaction", "reserveTokens"]));
        let rule = reserve.map(|reserve| AutoCompaction { reserve, ..NEVER });
        let auto_compaction = if is_enabled(&layers) { rule } else { Some(NEVER) };
        HostSettings { window: window(paths, model), auto_compaction, ..HostSettings::default() }
    }

    fn uses_listed_windows(&self) -> bool {
        false
    }

    /// The reserve is for the one model: in a smaller window it would have Pi compact at every prompt.
    fn auto_compact_setting(&self, paths: &Paths, target: &Target) -> Result<String> {
        let model = &target.model;
        ensure!(is_enabled(&layers(paths, target.folder)), "auto-compaction is turned off");
        let (key, window) = key(model).zip(window(paths, model)).with_context(|| {
            format!(
                "it counts back from its own window for {}, which rewarm learns at your next prompt there",
                model.id
            )
        })?;
        target.fits(model.compactor.auto.threshold(window))?;
        let file = match reserve_for(&project_layer(paths, target.folder), model) {
            Some(_) => target.folder.join(PROJECT_SETTINGS),
            None => home(paths).join("settings.json"),
        };
        let overrides = json!({"modelOverrides": {key: {"reserveTokens": window - target.threshold}}});
        Ok(json_setting("compaction", &overrides, paths, &file))
    }

    fn auto_compact_remark(&self, paths: &Paths, target: &Target) -> Option<String> {
        Some(format!("It counts that reserve back from the model's window of {}.", window(paths, &target.model)?))
    }

    fn cache_tier(&self, _: &Paths, _: &Path) -> Option<Duration> {
        (variable(TIER_VARIABLE)? == "long").then_some(ONE_HOUR)
    }

    fn cache_tier_setting(&self, _: &Paths, _: &Path, ttl: Duration) -> Option<String> {
        Some(match ttl == ONE_HOUR {
            true => format!("Start it with `{TIER_VARIABLE}=long` in the environment."),
            false => format!("Start it without `{TIER_VARIABLE}` in the environment."),
        })
    }
}

fn layers(paths: &Paths, folder: &Path) -> Layers {
    project_layer(paths, folder).over(own_layer(paths))
}

fn own_layer(paths: &Paths) -> Layers {
    Layers::json([home(paths).join("settings.json")])
}

/// Empty if the person has declined to trust the project. Trust for one session only leaves no record.
fn project_layer(paths: &Paths, folder: &Path) -> Layers {
    let is_trusted = |_: &PathBuf| {
        let decisions = Layers::json([home(paths).join("trust.json")]);
        let decided = folder.ancestors().find_map(|above| decisions.get(&[above.to_str()?]));
        decided.unwrap_or_else(|| own_layer(paths).get(&["defaultProjectTrust"]) != Some(json!("never")))
    };
    Layers::json(Some(folder.join(PROJECT_SETTINGS)).filter(|file| file.exists()).filter(is_trusted))
}

fn is_enabled(layers: &Layers) -> bool {
    layers.get(&["compaction", "enabled"]) != Some(false)
}

fn key(model: &UsedModel) -> Option<String> {
    Some(format!("{}/{}", model.provider?, model.id))
}

fn reserve_for(layers: &Layers, model: &UsedModel) -> Option<Tokens> {
    layers.get(&["compaction", "modelOverrides", &key(model)?, "reserveTokens"])
}

/// Pi's window for a model is often far below what the provider allows.
fn window(paths: &Paths, model: &UsedModel) -> Option<Tokens> {
    let provider = model.provider?;
    let set = Layers::json([home(paths).join("models.json")]).find(|file| {
        let entry = &file["providers"][provider];
        let overridden = value_at(entry, &["modelOverrides", model.id, "contextWindow"]);
        overridden.or_else(|| window_among(entry["models"].as_array()?, model))
    });
    set.or_else(|| windows::recall(paths, Harness::Pi, provider, model.id)?.context)
        .or_else(|| catalogued(provider, model))
}

/// From the catalogue that npm installed beside the `pi` on PATH. It has one file for each provider.
fn catalogued(provider: &str, model: &UsedModel) -> Option<Tokens> {
    let name = Path::new(provider).file_name()?.to_str()?;
    let file = format!("node_modules/@earendil-works/pi-ai/dist/providers/data/{name}.json");
    let program = setup::on_path("pi")?.canonicalize().ok()?;
    let bytes = program.ancestors().find_map(|above| files::small_file(&above.join(&file)).ok()?)?;
    let by_api: Value = serde_json::from_slice(&bytes).ok()?;
    window_among(by_api.as_object()?.values().filter_map(Value::as_object).flat_map(|api| api.values()), model)
}

/// An image or decision model may share a chat model's id.
fn window_among<'a>(entries: impl IntoIterator<Item = &'a Value>, model: &UsedModel) -> Option<Tokens> {
    let is_it = |entry: &&Value| entry["id"] == model.id && entry.get("type").is_none_or(|kind| kind == "chat");
    value_at(entries.into_iter().find(is_it)?, &["contextWindow"])
}
