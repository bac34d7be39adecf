//! Codex. Its terminal UI starts a daemon, which keeps the environment of the first start.
//! It compacts by itself near the end of its window: 212k is safe to report, and 250k is not.

use super::{Harness, Home, Log, Terminal};

pub struct Codex;

impl Harness for Codex {
    fn program(&self) -> &'static str {
        "codex"
    }

    fn configure(&self, home: &mut Home, url: &str) {
        home.set_env("MOCK_API_KEY", "not-a-real-key");
        let project = home.project();
        let config = format!(
            r#"approval_policy = "never"
check_for_update_on_startup = false
# Otherwise an Enter that comes soon after fast typing is taken for part of a paste.
disable_paste_burst = true
model_provider = "mock"
sandbox_mode = "danger-full-access"

[model_providers.mock]
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
name = "mock"
wire_api = "responses"

[projects.{project:?}]
trust_level = "trusted"
"#
        );
        home.write(".codex/config.toml", config);
    }

    /// Trusts newly installed hooks, as their owner would.
    fn wait_until_ready(&self, terminal: &Terminal) {
        const REVIEW: &str = "Hooks need review";
        // The input box is drawn at once, but the model is named only when the session is up.
        let started = |screen: &str| screen.contains(REVIEW) || screen.to_lowercase().contains("gpt-");
        terminal.wait_until("Codex to start", started);
        terminal.settle();
        let first = terminal.screen();
        if first.contains(REVIEW) {
            terminal.press("Down");
            terminal.wait_until("the choice to move", |screen| screen != first);
            terminal.press("Enter");
            terminal.wait_until("the review to close", |screen| !screen.contains(REVIEW));
        }
        terminal.wait_for_input();
    }

    fn working_mark(&self) -> &'static str {
        "esc to interrupt"
    }

    /// Without the flag, hooks that nobody has reviewed would be skipped and so go untested.
    fn headless_args(&self, resume: bool) -> &'static [&'static str] {
        const TRUST: &str = "--dangerously-bypass-hook-trust";
        if resume { &["exec", TRUST, "resume", "--last"] } else { &["exec", TRUST] }
    }

    fn quit_command(&self) -> &'static str {
        "/quit"
    }

    fn log(&self, home: &Home) -> Log {
        Log::Lines(home.path(".codex/sessions"))
    }
}
