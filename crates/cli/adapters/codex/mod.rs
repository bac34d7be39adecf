//! Codex: command hooks, and three skills that exist so that their names can be typed.

mod events;
mod handlers;
mod skills;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rewarm_economics::Way;
use rewarm_session::Tokens;

use super::{Adapter, Checkup, Wishes, in_and_above, variable};
use crate::{app::App, paths::Paths, setup, typed};

const TRUST: &str = "Codex runs no hook until you trust it: do so at its next start, under \"Hooks need review\"";

pub struct Codex;

fn home(paths: &Paths) -> PathBuf {
    paths.named_or("CODEX_HOME", ".codex")
}

fn config(paths: &Paths) -> Option<toml::Table> {
    typed::text_file(&home(paths).join("config.toml")).ok()??.parse().ok()
}

impl Adapter for Codex {
    fn answer(&self, app: &App, event: &str) -> Result<Option<String>> {
        events::answer(app, event)
    }

    fn logs(&self, paths: &Paths) -> PathBuf {
        home(paths)
    }

    fn current_session(&self) -> Option<String> {
        variable("CODEX_THREAD_ID")
    }

    fn keys(&self, way: Way) -> Option<&'static str> {
        match way {
            Way::Continue => Some("just go on"),
            Way::Compact => Some("/compact"),
            Way::Fresh => Some("/clear"),
            Way::Handoff => Some("$handoff, then /clear"),
            Way::CompactWithBrief => None,
        }
    }

    fn sigil(&self) -> char {
        '$'
    }

    /// Codex counts four bytes as a token, and cuts the middle out of text that is over the handler's limit.
    fn brief_bytes(&self) -> Option<usize> {
        Some(handlers::CONTEXT_LIMIT * 4)
    }

    fn instruction_files(&self, paths: &Paths, folder: &Path) -> Vec<PathBuf> {
        let names = ["AGENTS.md", "AGENTS.override.md"];
        let mut files = in_and_above(folder, &names);
        files.extend(names.map(|name| home(paths).join(name)));
        files
    }

    fn auto_compaction(&self, paths: &Paths) -> Option<Tokens> {
        config(paths)?.get("model_auto_compact_token_limit")?.as_integer()?.try_into().ok().map(Tokens)
    }

    fn auto_compact_setting(&self, threshold: Tokens, _window: Option<Tokens>) -> String {
        format!("model_auto_compact_token_limit = {} in Codex's config.toml", threshold.0)
    }

    fn is_present(&self, paths: &Paths) -> bool {
        home(paths).is_dir() || setup::on_path("codex").is_some()
    }

    fn install(&self, app: &App, wishes: &Wishes) -> Result<Vec<String>> {
        let mut done = handlers::install(app, &wishes.program)?;
        done.extend(skills::install(app)?);
        done.push(if handlers::are_trusted(&app.paths) { "try $advise" } else { TRUST }.to_owned());
        Ok(done)
    }

    fn uninstall(&self, app: &App) -> Result<Vec<String>> {
        Ok([handlers::uninstall(app)?, skills::uninstall(app)?].concat())
    }

    fn checkup(&self, app: &App) -> Checkup {
        let mut checkup = handlers::checkup(app);
        checkup.never_held = "`codex exec`, subagents, and mid-turn prompts";
        checkup.outdated |= !skills::are_current(&app.paths);
        checkup.remarks.push(match handlers::are_trusted(&app.paths) {
            true => "hooks: trusted in Codex, which asks again if they are edited".to_owned(),
            false => TRUST.to_owned(),
        });
        checkup
    }
}
