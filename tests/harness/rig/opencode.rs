//! OpenCode. Version 2 starts a service, which keeps the environment of the first start.

use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::json;

use super::{Harness, Home, Log, Terminal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenCode {
    V1,
    V2,
}

impl Harness for OpenCode {
    fn program(&self) -> &'static str {
        match self {
            Self::V1 => "opencode1",
            Self::V2 => "opencode2",
        }
    }

    fn configure(&self, home: &mut Home, url: &str) {
        home.set_env("OPENCODE_DISABLE_AUTOUPDATE", "1");
        home.set_env("OPENCODE_DISABLE_MODELS_FETCH", "1");
        let options = json!({"apiKey": "not-a-real-key", "baseURL": format!("{url}/v1")});
        // A model with a window of 1M, so that a large context does not compact by itself.
        let config = json!({
            "model": "anthropic/claude-sonnet-4-6",
            "provider": {"anthropic": {"options": options}},
        });
        home.write(".config/opencode/opencode.json", config);
        // The service has one fixed port, which tests that run side by side would fight over.
        static NEXT_PORT: AtomicU16 = AtomicU16::new(20_000);
        home.write(".config/opencode/service.json", json!({"port": NEXT_PORT.fetch_add(1, Ordering::Relaxed)}));
        if *self == Self::V1 {
            // It would stall on fetching its plugin package, unless that looks installed.
            let package = json!({"dependencies": {"@opencode-ai/plugin": "*"}});
            home.write(".config/opencode/package-lock.json", json!({"packages": {"": package}}));
            home.write(".config/opencode/package.json", package);
            home.write(".config/opencode/node_modules/.keep", "");
        }
    }

    fn wait_until_ready(&self, terminal: &Terminal) {
        // A prompt is refused until the model has loaded, and then its name is in the input box.
        terminal.wait_for("Claude ");
        terminal.wait_for_input();
    }

    fn working_mark(&self) -> &'static str {
        "esc interrupt"
    }

    fn headless_args(&self, resume: bool) -> &'static [&'static str] {
        if resume { &["run", "--continue"] } else { &["run"] }
    }

    fn quit_command(&self) -> &'static str {
        "/exit"
    }

    fn log(&self, home: &Home) -> Log {
        Log::Database(home.path(".local/share/opencode/opencode.db"))
    }
}
