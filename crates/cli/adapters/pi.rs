//! Pi: an extension that speaks the bridge's protocol.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::{AutoCompaction, Harness, Tokens};
use serde_json::Value;

use super::{Adapter, Checkup, Wishes, in_and_above, variable};
use crate::{
    app::App,
    hook::{self, bridge},
    paths::Paths,
    setup::{self, Bundle, embedded},
};

pub struct Pi;

fn home(paths: &Paths) -> PathBuf {
    paths.named_or("PI_CODING_AGENT_DIR", ".pi/agent")
}

/// The project's value, else the person's.
fn setting(paths: &Paths, pointer: &str) -> Option<Value> {
    let files = [PathBuf::from(".pi/settings.json"), home(paths).join("settings.json")];
    files.iter().find_map(|file| setup::settings_in(file)?.pointer(pointer).cloned())
}

fn bundle(paths: &Paths) -> Bundle {
    Bundle {
        folder: home(paths).join("extensions/rewarm"),
        files: &[("binary.js", embedded!("binary.js")), ("index.js", embedded!("pi/index.js"))],
        placeholder: bridge::PLACEHOLDER,
    }
}

impl Adapter for Pi {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        let call: bridge::Call = hook::parse(event)?;
        let mut visit = call.visit(app, Harness::Pi);
        visit.log.session = None;
        call.answer(&visit)?.to_json()
    }

    fn logs(&self, paths: &Paths) -> PathBuf {
        let in_settings = || Some(setting(paths, "/sessionDir")?.as_str()?.to_owned());
        match variable("PI_CODING_AGENT_SESSION_DIR").or_else(in_settings) {
            Some(named) => env::current_dir().unwrap_or_default().join(paths.expand(Path::new(&named))),
            None => home(paths).join("sessions"),
        }
    }

    fn current_session(&self) -> Option<String> {
        variable("PI_SESSION_ID")
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        bridge::keys(way)
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let names = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"];
        let mut files = in_and_above(folder, &names);
        files.extend(names.map(|name| home(paths).join(name)));
        files
    }

    fn auto_compaction_rule(&self, paths: &Paths) -> Option<AutoCompaction> {
        let is_off = setting(paths, "/compaction/enabled") == Some(Value::Bool(false));
        let reserve = if is_off { 0 } else { setting(paths, "/compaction/reserveTokens")?.as_u64()? };
        Some(AutoCompaction { reserve: Tokens(reserve), ..Harness::Pi.compactor().auto })
    }

    fn auto_compact_setting(&self, threshold: Tokens, window: Option<Tokens>) -> String {
        format!(r#""compaction": {{"reserveTokens": {}}} in Pi's settings.json"#, super::room_above(threshold, window))
    }

    fn is_present(&self, paths: &Paths) -> bool {
        // Other programs are called `pi` too, so the name on PATH proves nothing.
        home(paths).is_dir()
    }

    fn install(&self, app: &App, wishes: &Wishes) -> Result<Vec<String>> {
        let bundle = bundle(&app.paths);
        bundle.write(&wishes.program)?;
        Ok(vec![
            format!("extension written to {}", app.paths.show(&bundle.folder)),
            "it starts with your next session, or with /reload; try /advise".to_owned(),
        ])
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        setup::remove(app, &bundle(&app.paths), &home(&app.paths))
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = Checkup::of(&bundle(&app.paths), "extension", &app.paths);
        checkup.never_held = "print, JSON and RPC runs, prompts from other extensions, and mid-turn prompts";
        let ceiling = app.config().ok().and_then(|config| config.unattended_ceiling);
        checkup.remarks.extend(ceiling.map(|ceiling| format!("unattended runs compact at {ceiling} tokens")));
        checkup
    }
}
