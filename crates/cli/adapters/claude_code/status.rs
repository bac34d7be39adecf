//! What Claude Code tells a status line. It is ahead of the log, but empty after a resume or a compaction.

use std::path::PathBuf;

use jiff::Timestamp;
use rewarm_economics::{CacheUse, ColdCause, Lifetime, Snapshot, canonical, same_model};
use rewarm_session::{Harness, Log, Tokens};
use serde::Deserialize;

use crate::times;

#[derive(Deserialize)]
pub struct Status {
    transcript_path: Option<PathBuf>,
    model: Option<Model>,
    context_window: Option<Window>,
    prompt_cache: Option<PromptCache>,
}

#[derive(Deserialize)]
struct Model {
    id: Option<String>,
}

#[derive(Deserialize)]
struct Window {
    total_input_tokens: Option<Tokens>,
    current_usage: Option<CurrentUsage>,
}

#[derive(Deserialize)]
struct CurrentUsage {
    output_tokens: Option<Tokens>,
}

#[derive(Deserialize)]
struct PromptCache {
    warm: Option<bool>,
    ttl: Option<String>,
    expires_at: Option<i64>,
}

impl Status {
    pub fn log(&self) -> Log {
        Log::new(Harness::ClaudeCode, self.transcript_path.clone().unwrap_or_default())
    }

    /// Brings the log's snapshot up to date.
    pub fn correct(&self, snapshot: &mut Snapshot) {
        let window = self.context_window.as_ref();
        let sent = window.and_then(|window| window.total_input_tokens).filter(|&sent| sent > Tokens::ZERO);
        let is_news = sent.is_some() && sent != snapshot.last.map(|last| last.context);
        if let Some(sent) = sent.filter(|_| is_news && (self.prompt_cache.is_some() || snapshot.voided.is_none())) {
            let output = window.and_then(|window| window.current_usage.as_ref()?.output_tokens).unwrap_or_default();
            (snapshot.counted, snapshot.added, snapshot.voided) = (sent + output, Tokens::ZERO, None);
        }
        let timing = || {
            let cache = self.prompt_cache.as_ref()?;
            let ttl = times::duration(cache.ttl.as_deref()?).ok()?;
            Some((ttl, Timestamp::from_second(cache.expires_at?).ok()?.checked_sub(ttl).ok()?))
        };
        if let Some((ttl, used)) = timing() {
            snapshot.lifetime = Lifetime::Expires(ttl);
            snapshot.cache_used = Some(CacheUse { started: used, ended: used });
            if sent.is_none() && snapshot.voided.is_none() {
                // A compaction whose rows are not on disk yet.
                let compactor = snapshot.compactor;
                snapshot.counted = snapshot.counted.min(snapshot.startup + compactor.summary + compactor.tail);
                snapshot.voided = Some(ColdCause::Compacted);
            }
        }
        if self.prompt_cache.as_ref().is_some_and(|cache| cache.warm == Some(false)) {
            snapshot.voided = snapshot.voided.or(Some(ColdCause::Expired));
        }
        // Behind a gateway the harness's name for a model may differ from the log's all along.
        let is_claude = |model: &str| canonical(model).starts_with("claude-");
        match self.model.as_ref().and_then(|model| model.id.as_ref()) {
            Some(model) if same_model(&snapshot.model, model) => {}
            Some(model) if snapshot.model.is_empty() || (is_news && is_claude(model)) => {
                snapshot.model.clone_from(model)
            }
            Some(model) if is_claude(model) && is_claude(&snapshot.model) => {
                snapshot.model.clone_from(model);
                snapshot.voided = snapshot.voided.or(Some(ColdCause::ModelSwitch));
            }
            _ => {}
        }
    }
}
