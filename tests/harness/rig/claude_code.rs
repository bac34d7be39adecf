//! Claude Code. It asks for the five-minute cache unless `CLAUDE_CODE_PROMPT_CACHE_TTL` is `1h`.

use serde_json::json;

use super::{Harness, Home, Log, Terminal};

const KEY: &str = "not-a-real-key";

pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn configure(&self, home: &mut Home, url: &str) {
        home.set_env("ANTHROPIC_BASE_URL", url);
        home.set_env("ANTHROPIC_API_KEY", KEY);
        home.set_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        let answers = json!({
            "customApiKeyResponses": {"approved": [KEY]},
            "hasCompletedOnboarding": true,
            "hasSeenAutoDefaultNudge": true,
            "projects": {home.project().to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        home.write(".claude.json", answers);
        let permissions = json!({"allow": ["Bash", "Edit", "Read", "Write"], "defaultMode": "default"});
        home.write(".claude/settings.json", json!({"permissions": permissions}));
    }

    fn wait_until_ready(&self, terminal: &Terminal) {
        terminal.wait_for("❯");
        terminal.wait_for_input();
    }

    fn working_mark(&self) -> &'static str {
        "esc to interrupt"
    }

    fn headless_args(&self, resume: bool) -> &'static [&'static str] {
        if resume { &["--continue", "--print"] } else { &["--print"] }
    }

    fn quit_command(&self) -> &'static str {
        "/exit"
    }

    fn log(&self, home: &Home) -> Log {
        Log::Lines(home.path(".claude/projects"))
    }
}
