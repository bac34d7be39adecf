//! OpenCode's folders and settings.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rewarm_economics::{HostSettings, UsedModel};
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Host, NEVER, Target, in_and_above, is_on, json_setting,
    layers::{Layers, system_folder, value_at},
};
use crate::{
    files, git,
    paths::{Paths, variable},
    setup,
    store::windows::{self, Limits},
};

/// Stronger first.
const CONFIG_NAMES: [&str; 2] = ["opencode.jsonc", "opencode.json"];
/// Version 2 keeps at least this much free, in a window of twice the size or more.
const LEAST_BUFFER: Tokens = Tokens(16_000);
/// Version 1 keeps this much of an input limit free.
const V1_BUFFER: Tokens = Tokens(20_000);

pub struct OpenCode;

/// OpenCode follows the XDG layout on every system.
pub fn home(paths: &Paths) -> PathBuf {
    variable("OPENCODE_CONFIG_DIR").map_or_else(|| usual_home(paths), PathBuf::from)
}

fn usual_home(paths: &Paths) -> PathBuf {
    paths.named_or("XDG_CONFIG_HOME", ".config").join("opencode")
}

pub fn data(paths: &Paths) -> PathBuf {
    paths.named_or("XDG_DATA_HOME", ".local/share").join("opencode")
}

impl Host for OpenCode {
    fn logs(&self, paths: &Paths) -> PathBuf {
        data(paths).join(variable("OPENCODE_DB").as_deref().unwrap_or("opencode.db"))
    }

    fn current_session(&self) -> Option<String> {
        variable("OPENCODE_SESSION_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let mut files = in_and_above(folder, &["AGENTS.md"]);
        files.push(home(paths).join("AGENTS.md"));
        files
    }

    fn settings_for(&self, paths: &Paths, folder: &Path, model: &UsedModel) -> HostSettings {
        let config = Config::read(paths, folder, model);
        let limits = config.limits().or(reported(paths, model));
        HostSettings { window: window(limits), auto_compaction: Some(config.rule(limits)), ..HostSettings::default() }
    }

    fn auto_compact_remark(&self, _: &Paths, _: &Target) -> Option<String> {
        Some("It compacts some way short of that input limit, to leave room for a reply.".to_owned())
    }

    /// It lowers the one model's input limit. `compaction.buffer` would count back from every model's window.
    fn auto_compact_setting(&self, paths: &Paths, target: &Target) -> Result<String> {
        let (config, model) = (Config::read(paths, target.folder, &target.model), &target.model);
        ensure!(config.is_enabled(), "auto-compaction is turned off");
        let provider = model.provider.context("the log does not name the model's provider")?;
        let listed = catalogued(paths, provider, model.id).unwrap_or_default();
        let limits = config.limits().or(reported(paths, model)).or(listed);
        let unknown = || format!("OpenCode has not told rewarm the limits of {} yet: send it one prompt", model.id);

        // An input limit in the config is the one to replace, and so is no bound.
        let input = if config.limits().input.is_some() { listed.input } else { limits.input };
        let most = window(Limits { input, ..limits }).or(target.listed_window).with_context(unknown)?;
        let rule_at = |input| config.rule(Limits { input: Some(input), context: Some(most), ..limits });
        target.fits(rule_at(most).threshold(most))?;
        let input_for = |rule: AutoCompaction| (target.threshold + rule.reserve).times(1.0 / rule.share);
        // The rule depends on the limit, so a first estimate picks it.
        let input = input_for(rule_at(input_for(rule_at(most))));

        // Within a file, version 2 lets a provider's entry in the new form replace the whole of one in the old form.
        let (key, limit) = if config.is_v1() || config.layers.get::<Value>(&["provider", provider]).is_some() {
            let (context, output) = limits.context.zip(limits.output).with_context(unknown)?;
            ("provider", json!({"context": context, "input": input, "output": output}))
        } else {
            ("providers", json!({"input": input}))
        };
        let sets_input = |file: &&PathBuf| limit_in(&layers_in([*file]), model, "input").is_some();
        let own = CONFIG_NAMES.map(|name| home(paths).join(name));
        let file = config.files.iter().find(sets_input).or(own.iter().find(|file| file.exists())).unwrap_or(&own[1]);
        Ok(json_setting(key, &json!({provider: {"models": {model.id: {"limit": limit}}}}), paths, file))
    }
}

struct Config<'a> {
    /// Strongest first.
    files: Vec<PathBuf>,
    layers: Layers,
    model: &'a UsedModel<'a>,
}

impl<'a> Config<'a> {
    fn read(paths: &Paths, folder: &Path, model: &'a UsedModel) -> Config<'a> {
        let in_folder = |folder: PathBuf| CONFIG_NAMES.map(|name| folder.join(name));
        // Version 1 stops at the top of a work tree.
        let top = git::root(folder).filter(|_| is_v1(model));
        let has_project = !is_on(variable("OPENCODE_DISABLE_PROJECT_CONFIG"));
        let project = || folder.ancestors().take_while(|it| has_project && top.is_none_or(|top| it.starts_with(top)));
        let system = system_folder("opencode", "/Library/Application Support/opencode", r"C:\ProgramData\opencode");
        let managed = in_folder(system);
        let mut files: Vec<_> = project().flat_map(|above| in_folder(above.join(".opencode"))).collect();
        files.extend(project().flat_map(|above| in_folder(above.to_owned())));
        files.extend(variable("OPENCODE_CONFIG").map(PathBuf::from));
        // Version 1 reads the usual folder beside a named one.
        let usual = Some(usual_home(paths)).filter(|usual| is_v1(model) && *usual != home(paths));
        for folder in [home(paths)].into_iter().chain(usual) {
            files.extend(in_folder(folder.clone()).into_iter().chain([folder.join("config.json")]));
        }
        let inline = variable("OPENCODE_CONFIG_CONTENT").and_then(|text| parse(&text));
        let layers = layers_in(&managed).over(Layers(Vec::from_iter(inline))).over(layers_in(&files));
        Config { files, layers, model }
    }

    fn is_v1(&self) -> bool {
        is_v1(self.model)
    }

    fn is_enabled(&self) -> bool {
        self.layers.get(&["compaction", "auto"]) != Some(false)
            && !(self.is_v1() && is_on(variable("OPENCODE_DISABLE_AUTOCOMPACT")))
    }

    fn limits(&self) -> Limits {
        let [context, input, output] = ["context", "input", "output"].map(|it| limit_in(&self.layers, self.model, it));
        Limits { context, input, output }
    }

    fn rule(&self, limits: Limits) -> AutoCompaction {
        let keeping = |reserve| AutoCompaction { reserve, ..NEVER };
        let names = ["buffer", "reserved"];
        let buffer: Option<Value> =
            self.layers.find(|it| names.iter().find_map(|name| value_at(it, &["compaction", name])));
        let tokens = buffer.as_ref().and_then(Value::as_u64).map(Tokens);
        let usual = self.model.compactor.auto;
        if !self.is_enabled() {
            return NEVER;
        } else if self.is_v1() {
            // The buffer counts only for a model with an input limit.
            let reply = limits.output.map_or(usual.reserve, |output| output.min(usual.reserve));
            return keeping(if limits.input.is_some() { tokens.unwrap_or(reply.min(V1_BUFFER)) } else { reply });
        }
        let percent =
            || buffer?.as_str()?.strip_suffix('%')?.parse::<f64>().ok().filter(|it| (0.0..100.0).contains(it));
        let window = window(limits);
        let is_small =
            |window: Tokens| window >= LEAST_BUFFER.times(2.0) && window - usual.threshold(window) < LEAST_BUFFER;
        // A buffer that would take the whole window is ignored.
        let set = tokens.filter(|&tokens| window.is_none_or(|window| tokens < window)).map(keeping);
        set.or_else(|| percent().map(|percent| AutoCompaction { share: 1.0 - percent / 100.0, ..NEVER }))
            .unwrap_or(if window.is_some_and(is_small) { keeping(LEAST_BUFFER) } else { usual })
    }
}

fn layers_in<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Layers {
    Layers(paths.into_iter().filter_map(|path| parse(&files::text_file(path).ok()??)).collect())
}

/// OpenCode fills in `{env:NAME}` before it parses, so one may stand without quotes. rewarm reads only numbers and
/// switches, and may lack a variable that OpenCode has, so any other value counts as unset.
fn parse(text: &str) -> Option<Value> {
    let is_read = |value: &String| serde_json::from_str(value).is_ok_and(|it: Value| it.is_number() || it.is_boolean());
    let filled = |piece: &str| match piece.split_once('}') {
        Some((name, rest)) => variable(name).filter(is_read).unwrap_or_else(|| "null".to_owned()) + rest,
        None => piece.to_owned(),
    };
    let mut pieces = text.split("{env:");
    setup::settings_of(&pieces.next().map(str::to_owned).into_iter().chain(pieces.map(filled)).collect::<String>())
}

/// Only version 2 lets a plugin supply a summary.
fn is_v1(model: &UsedModel) -> bool {
    !model.compactor.takes_summary
}

/// A limit of 0 means that none is known.
fn limit_in(layers: &Layers, model: &UsedModel, name: &str) -> Option<Tokens> {
    let forms: &[&str] = if is_v1(model) { &["provider"] } else { &["providers", "provider"] };
    let in_form = |layer: &Value, form| value_at(layer, &[form, model.provider?, "models", model.id, "limit", name]);
    layers.find(|layer| forms.iter().find_map(|form| in_form(layer, form))).filter(|&limit| limit > Tokens::ZERO)
}

fn window(limits: Limits) -> Option<Tokens> {
    [limits.input, limits.context].into_iter().flatten().filter(|&limit| limit > Tokens::ZERO).min()
}

fn reported(paths: &Paths, model: &UsedModel) -> Limits {
    model.provider.and_then(|it| windows::recall(paths, Harness::OpenCode, it, model.id)).unwrap_or_default()
}

/// From the catalogue that version 1 caches. It has several megabytes, so no hook reads it.
fn catalogued(paths: &Paths, provider: &str, model: &str) -> Option<Limits> {
    #[derive(Deserialize)]
    struct Provider {
        models: BTreeMap<String, Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        limit: Option<Limits>,
    }
    let cached = || paths.named_or("XDG_CACHE_HOME", ".cache").join("opencode/models.json");
    let bytes = files::small_file(&variable("OPENCODE_MODELS_PATH").map_or_else(cached, PathBuf::from)).ok()??;
    serde_json::from_slice::<BTreeMap<String, Provider>>(&bytes).ok()?.get(provider)?.models.get(model)?.limit
}
