//! Claude Code's folders and settings.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use rewarm_economics::{FIVE_MINUTES, HostSettings, ONE_HOUR, UsedModel, canonical};
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::Value;

use super::{
    Host, NEVER, Target, in_and_above, is_on,
    layers::{Layers, system_folder},
};
use crate::{
    git,
    paths::{Paths, variable},
    setup,
};

const STANDARD_WINDOW: Tokens = Tokens(200_000);
const LONG_WINDOW: Tokens = Tokens(1_000_000);
/// These have the long window only as `MODEL[1m]`, which a response does not repeat.
const LONG_ON_REQUEST: [&str; 4] = ["claude-opus-4-6", "claude-sonnet-4-6", "claude-sonnet-4-5", "claude-sonnet-4"];
/// The least that `/autocompact` takes.
const SMALLEST_SIZE: Tokens = Tokens(100_000);
/// It keeps room for a reply of up to this size, and the margin besides.
const REPLY_ROOM: Tokens = Tokens(20_000);
const MARGIN: Tokens = Tokens(13_000);
const SIZE_VARIABLE: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const PERCENT_VARIABLE: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
const FORCE_SHORT_VARIABLE: &str = "FORCE_PROMPT_CACHING_5M";
const TIER_VARIABLE: &str = "CLAUDE_CODE_PROMPT_CACHE_TTL";
const DAYS_KEPT: u32 = 30;

pub struct ClaudeCode;

pub fn home(paths: &Paths) -> PathBuf {
    paths.named_or("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn settings_path(paths: &Paths) -> PathBuf {
    home(paths).join("settings.json")
}

pub fn settings(paths: &Paths) -> Option<Value> {
    setup::settings_in(&settings_path(paths))
}

/// After how many days it deletes a session's log.
pub fn days_kept(paths: &Paths) -> u32 {
    Settings::read(paths, &paths.home).0.get(&["cleanupPeriodDays"]).unwrap_or(DAYS_KEPT)
}

pub fn cannot_compact(paths: &Paths) -> bool {
    Settings::read(paths, &paths.home).refuses_to_compact()
}

impl Host for ClaudeCode {
    fn logs(&self, paths: &Paths) -> PathBuf {
        home(paths)
    }

    fn current_session(&self) -> Option<String> {
        variable("CLAUDE_CODE_SESSION_ID")
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let mut files = in_and_above(folder, &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md"]);
        files.push(home(paths).join("CLAUDE.md"));
        files
    }

    fn settings_for(&self, paths: &Paths, folder: &Path, model: &UsedModel) -> HostSettings {
        let settings = Settings::read(paths, folder);
        let (window, is_enabled) = (settings.window(model), settings.is_enabled());
        let rule = if is_enabled { settings.rule(model, window) } else { NEVER };
        HostSettings {
            window,
            auto_compaction: Some(rule),
            compacts_when_idle: is_enabled
                && settings.0.get(&["idleCompaction"]) != Some(false)
                && !settings.pays_by_the_token(),
            refuses_to_compact: settings.refuses_to_compact(),
        }
    }

    fn lowest_auto_compaction(&self) -> Tokens {
        SMALLEST_SIZE - REPLY_ROOM - MARGIN
    }

    fn auto_compact_setting(&self, paths: &Paths, target: &Target) -> Result<String> {
        let (settings, model) = (Settings::read(paths, target.folder), &target.model);
        ensure!(settings.is_enabled(), "auto-compact is turned off");
        for name in [SIZE_VARIABLE, PERCENT_VARIABLE] {
            ensure!(settings.variable(name).is_none(), "{name} decides where it compacts: unset that first");
        }
        let above_own = Settings(stronger_layers(paths, target.folder));
        ensure!(above_own.size(model).is_none(), "a project's or a managed autoCompactWindow goes before /autocompact");
        let reserve = settings.reply_room() + MARGIN;
        target.fits(settings.window(model).or(target.listed_window).unwrap_or(LONG_WINDOW) - reserve)?;
        let size = target.threshold + reserve;
        ensure!(size >= SMALLEST_SIZE, "it cannot be set to compact before {}", SMALLEST_SIZE - reserve);
        Ok(format!("/autocompact {}k", size.0.div_ceil(1_000)))
    }

    fn auto_compact_remark(&self, paths: &Paths, target: &Target) -> Option<String> {
        let reserve = Settings::read(paths, target.folder).reply_room() + MARGIN;
        Some(format!("It keeps {reserve} of the {} free for a reply.", target.threshold + reserve))
    }

    fn cache_tier(&self, paths: &Paths, folder: &Path) -> Option<Duration> {
        let settings = Settings::read(paths, folder);
        let named = |name: Option<String>| match name?.trim() {
            "5m" => Some(FIVE_MINUTES),
            "1h" => Some(ONE_HOUR),
            _ => None,
        };
        let switched = |name, ttl| is_on(settings.variable(name)).then_some(ttl);
        switched(FORCE_SHORT_VARIABLE, FIVE_MINUTES)
            .or(named(settings.variable(TIER_VARIABLE)))
            .or(named(settings.0.get(&["promptCacheTtl"])))
            .or(switched("ENABLE_PROMPT_CACHING_1H", ONE_HOUR))
    }

    fn cache_tier_setting(&self, paths: &Paths, folder: &Path, ttl: Duration) -> Option<String> {
        let (settings, name) = (Settings::read(paths, folder), if ttl == ONE_HOUR { "1h" } else { "5m" });
        let stronger = [
            is_on(settings.variable(FORCE_SHORT_VARIABLE)).then_some(FORCE_SHORT_VARIABLE),
            settings.variable(TIER_VARIABLE).map(|_| TIER_VARIABLE),
        ];
        let unset: String = stronger.iter().flatten().map(|variable| format!(", and unset `{variable}`")).collect();
        Some(format!("Put `\"promptCacheTtl\": \"{name}\"` in its settings.json{unset}."))
    }
}

/// The managed, local and project settings, which all go before the person's own.
fn stronger_layers(paths: &Paths, folder: &Path) -> Layers {
    let managed =
        system_folder("claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode");
    let drop_ins = fs::read_dir(managed.join("managed-settings.d")).into_iter().flatten().flatten();
    let mut files: Vec<_> = drop_ins.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort_unstable_by(|a, b| b.cmp(a));
    files.push(managed.join("managed-settings.json"));
    // Local settings belong to the whole work tree, and shared ones to the folder alone.
    files.extend(git::root(folder).into_iter().chain([folder]).map(|it| it.join(".claude/settings.local.json")));
    files.dedup();
    files.extend(Some(folder.join(".claude/settings.json")).filter(|file| *file != settings_path(paths)));
    Layers::json(files)
}

struct Settings(Layers);

impl Settings {
    fn read(paths: &Paths, folder: &Path) -> Settings {
        Settings(stronger_layers(paths, folder).over(Layers::json([settings_path(paths)])))
    }

    /// The settings' `env` block goes before the shell's environment.
    fn variable(&self, name: &str) -> Option<String> {
        let as_text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.0.get(&["env", name]).map(as_text).or_else(|| variable(name)).filter(|value| !value.is_empty())
    }

    fn tokens(&self, name: &str) -> Option<Tokens> {
        self.variable(name)?.parse().ok().filter(|&tokens| tokens > Tokens::ZERO)
    }

    fn refuses_to_compact(&self) -> bool {
        is_on(self.variable("DISABLE_COMPACT"))
    }

    fn is_enabled(&self) -> bool {
        self.0.get(&["autoCompactEnabled"]) != Some(false)
            && !is_on(self.variable("DISABLE_AUTO_COMPACT"))
            && !self.refuses_to_compact()
    }

    /// Idle compaction is for subscribers only.
    fn pays_by_the_token(&self) -> bool {
        ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"].iter().any(|name| self.variable(name).is_some())
            || ["BEDROCK", "VERTEX", "FOUNDRY"].iter().any(|it| is_on(self.variable(&format!("CLAUDE_CODE_USE_{it}"))))
            || self.0.get::<String>(&["apiKeyHelper"]).is_some()
    }

    /// `None` where it takes the model's whole window.
    fn window(&self, model: &UsedModel) -> Option<Tokens> {
        let id = canonical(model.id);
        if !id.starts_with("claude") {
            return self.tokens("CLAUDE_CODE_MAX_CONTEXT_TOKENS");
        } else if is_on(self.variable("CLAUDE_CODE_DISABLE_1M_CONTEXT")) {
            return Some(STANDARD_WINDOW);
        }
        LONG_ON_REQUEST.contains(&&*id).then(|| {
            let chosen = self.variable("ANTHROPIC_MODEL").or_else(|| self.0.get(&["model"])).unwrap_or_default();
            let family = id.split('-').nth(1).unwrap_or_default().to_uppercase();
            let usual = self.variable(&format!("ANTHROPIC_DEFAULT_{family}_MODEL")).unwrap_or_default();
            let asked_long = [model.id, &chosen, &usual].iter().any(|name| name.ends_with("[1m]") && names(name, &id));
            let is_logged = model.compactor.auto.window == Some(LONG_WINDOW) || model.context > STANDARD_WINDOW;
            if asked_long || is_logged { LONG_WINDOW } else { STANDARD_WINDOW }
        })
    }

    /// The `autoCompactWindow` in force, which is `Some(None)` for "auto". Within one file the model's own goes first.
    fn size(&self, model: &UsedModel) -> Option<Option<Tokens>> {
        let id = canonical(model.id);
        let size_in = |settings: &Value| match &settings["autoCompactWindow"] {
            auto if auto == "auto" => Some(None),
            size => size.as_u64().map(Tokens).filter(|&size| size >= SMALLEST_SIZE).map(Some),
        };
        self.0.find(|layer| {
            let models = || layer["modelSettings"].as_object().into_iter().flatten();
            let by_id = models().filter(|(name, _)| canonical(name) == id);
            let by_family = models().filter(|(name, _)| names(name, &id));
            by_id.chain(by_family).map(|(_, settings)| settings).chain([layer]).find_map(size_in)
        })
    }

    fn reply_room(&self) -> Tokens {
        self.tokens("CLAUDE_CODE_MAX_OUTPUT_TOKENS").map_or(REPLY_ROOM, |most| most.min(REPLY_ROOM))
    }

    fn rule(&self, model: &UsedModel, window: Option<Tokens>) -> AutoCompaction {
        let percent = self.variable(PERCENT_VARIABLE).and_then(|set| set.trim().parse::<f64>().ok());
        let share = percent.filter(|&percent| percent > 0.0 && percent <= 100.0).map(|percent| percent / 100.0);
        let set = self.tokens(SIZE_VARIABLE).map(|size| size.max(SMALLEST_SIZE)).or_else(|| self.size(model)?);
        // The default size gives way to a percentage, and to a window that was asked for.
        let usual = Harness::ClaudeCode.compactor().auto.window.filter(|_| share.is_none() && window.is_none());
        let plain = AutoCompaction { window: set.or(usual), share: 1.0, reserve: self.reply_room() + MARGIN };
        let lowered = share.map(|share| AutoCompaction { share, reserve: self.reply_room().times(share), ..plain });
        let window = window.unwrap_or(LONG_WINDOW);
        lowered.filter(|lowered| lowered.threshold(window) < plain.threshold(window)).unwrap_or(plain)
    }
}

/// Whether `name` means the model with this canonical id, in any spelling or by its family, as `opus` does.
fn names(name: &str, id: &str) -> bool {
    let name = canonical(name);
    name == id || id.split('-').nth(1) == Some(&name)
}
