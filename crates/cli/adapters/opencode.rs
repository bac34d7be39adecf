//! OpenCode 1 and 2: one plugin that speaks the bridge's protocol. Version 2 finds it, and version 1 must be told.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rewarm_economics::Way;
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::Value;

use super::{Adapter, Checkup, Wishes, in_and_above, variable};
use crate::{
    app::App,
    hook::{
        self,
        bridge::{self, Event, Reply},
    },
    paths::Paths,
    setup::{
        self, Bundle, embedded,
        json::{self, Input, TrailingCommas},
    },
    typed,
};

/// How version 1 is told.
const ENTRY: &str = "./plugins/rewarm/tui.js";
/// Each file that may hold the entry, and its list. Version 2 copies the list to cli.json when it first starts.
const LISTS: [(&str, &str); 3] = [("tui.json", "plugin"), ("tui.jsonc", "plugin"), ("cli.json", "plugins")];

pub struct OpenCode;

/// OpenCode follows the XDG layout on every system.
fn home(paths: &Paths) -> PathBuf {
    let usual = || paths.named_or("XDG_CONFIG_HOME", ".config").join("opencode");
    variable("OPENCODE_CONFIG_DIR").map_or_else(usual, PathBuf::from)
}

fn data(paths: &Paths) -> PathBuf {
    paths.named_or("XDG_DATA_HOME", ".local/share").join("opencode")
}

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        folder: home(paths).join("plugins/rewarm"),
        files: &[
            ("binary.js", embedded!("binary.js")),
            ("v1.js", embedded!("opencode/v1.js")),
            ("v2.js", embedded!("opencode/v2.js")),
            ("flow.js", embedded!("opencode/flow.js")),
            ("tui.js", embedded!("opencode/tui.js")),
            ("index.js", embedded!("opencode/index.js")),
        ],
        placeholder: bridge::PLACEHOLDER,
    }
}

/// Where a person has both, the list in tui.jsonc is the later one.
fn tui_settings(paths: &Paths) -> PathBuf {
    Some(home(paths).join("tui.jsonc")).filter(|path| path.exists()).unwrap_or_else(|| home(paths).join("tui.json"))
}

fn with_entry(text: Option<&str>) -> Result<Option<String>> {
    json::edit(text, TrailingCommas::Allowed, |settings| {
        let list = settings.array_value_or_create("plugin").context("its \"plugin\" is not a list")?;
        if !list.elements().iter().any(|entry| entry.to_serde_value().is_some_and(|entry| entry == ENTRY)) {
            list.append(Input::String(ENTRY.to_owned()));
        }
        Ok(())
    })
}

fn without_entry(text: Option<&str>, key: &str) -> Result<Option<String>> {
    json::edit(text, TrailingCommas::Allowed, |settings| {
        json::remove_from_list(settings, key, |entry| entry.to_serde_value().is_some_and(|entry| entry == ENTRY));
        Ok(())
    })
}

impl Adapter for OpenCode {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        let call: bridge::Call = hook::parse(event)?;
        let visit = call.visit(app, Harness::OpenCode);
        // The server reports the compactions of subagents too, and nobody picks their briefs up.
        if call.event == Event::Compacting && visit.glance()?.is_some_and(|glance| glance.session.parent.is_some()) {
            return Reply::default().to_json();
        }
        call.answer(&visit)?.to_json()
    }

    fn logs(&self, paths: &Paths) -> PathBuf {
        data(paths).join(variable("OPENCODE_DB").as_deref().unwrap_or("opencode.db"))
    }

    fn current_session(&self) -> Option<String> {
        variable("OPENCODE_SESSION_ID")
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        bridge::keys(way)
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let mut files = in_and_above(folder, &["AGENTS.md"]);
        files.push(home(paths).join("AGENTS.md"));
        files
    }

    fn auto_compaction_rule(&self, paths: &Paths) -> Option<AutoCompaction> {
        let setting = |pointer: &str| {
            let names = ["opencode.jsonc", "opencode.json"];
            let mut files = names.map(PathBuf::from).into_iter().chain(names.map(|name| home(paths).join(name)));
            files.find_map(|file| setup::settings_in(&file)?.pointer(pointer).cloned())
        };
        let whole_window = AutoCompaction { window: None, share: 1.0, reserve: Tokens::ZERO };
        if setting("/compaction/auto") == Some(Value::Bool(false)) {
            return Some(whole_window);
        }
        Some(match setting("/compaction/buffer")? {
            Value::String(share) => {
                let percent = share.strip_suffix('%')?.parse::<f64>().ok().filter(|it| (0.0..100.0).contains(it))?;
                AutoCompaction { share: 1.0 - percent / 100.0, ..whole_window }
            }
            tokens => AutoCompaction { reserve: Tokens(tokens.as_u64()?), ..whole_window },
        })
    }

    fn auto_compact_setting(&self, threshold: Tokens, window: Option<Tokens>) -> String {
        // Version 1 keeps 20k of a model's input limit free.
        format!(
            r#""compaction": {{"buffer": {}}} in opencode.json (in 1.x, "input": {} in the model's "limit")"#,
            super::room_above(threshold, window),
            threshold.0 + 20_000
        )
    }

    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || data(paths).is_dir() || setup::on_path("opencode").is_some()
    }

    fn install(&self, app: &App, wishes: &Wishes) -> Result<Vec<String>> {
        let (bundle, path) = (bundle(&app.paths), tui_settings(&app.paths));
        bundle.check()?;
        let backup = setup::rewrite(app, &path, with_entry)?;
        bundle.write(&wishes.program)?;
        let mut done = vec![
            format!("plugin written to {}", app.paths.show(&bundle.folder)),
            format!("plugin listed in {}, for OpenCode 1", app.paths.show(&path)),
        ];
        done.extend(backup.map(|backup| format!("the old settings are in {}", app.paths.show(&backup))));
        done.push("it starts when you next open OpenCode; try /advise".to_owned());
        Ok(done)
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        let mut done = Vec::new();
        for (name, key) in LISTS {
            let path = home(&app.paths).join(name);
            let mentions_rewarm = typed::text_file(&path)?.is_some_and(|text| text.contains(ENTRY));
            if mentions_rewarm && setup::take_back(app, &path, |text| without_entry(text, key))? {
                done.push(format!("removed the plugin's entry from {}", app.paths.show(&path)));
            }
        }
        done.extend(setup::remove(app, &bundle(&app.paths), &home(&app.paths))?);
        Ok(done)
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), "plugin", &app.paths);
        checkup.never_held = "`opencode run`, the desktop and web apps, subagents, and queued or mid-turn prompts";
        let path = tui_settings(&app.paths);
        match typed::text_file(&path).and_then(|text| with_entry(text.as_deref())) {
            Ok(None) => {}
            Ok(Some(_)) => checkup.remarks.push(format!(
                "OpenCode 1 does not load it, since {} does not list it; `rewarm install opencode` adds that",
                app.paths.show(&path)
            )),
            Err(error) => checkup.problems.push(format!("{}: {error:#}", app.paths.show(&path))),
        }
        checkup
    }
}
