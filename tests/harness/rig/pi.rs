//! Pi. It asks for the five-minute cache unless `PI_CACHE_RETENTION` is `long`.

use serde_json::json;

use super::{Harness, Home, Log, Terminal};

const MODEL: &str = "claude-sonnet-5-5";

pub struct Pi;

impl Harness for Pi {
    fn program(&self) -> &'static str {
        "pi"
    }

    fn configure(&self, home: &mut Home, url: &str) {
        home.set_env("PI_OFFLINE", "1");
        let provider = json!({"apiKey": "not-a-real-key", "baseUrl": url});
        home.write(".pi/agent/models.json", json!({"providers": {"anthropic": provider}}));
        let settings = json!({
            // Pi measures the text itself, and a test's few words would leave nothing to compact.
            "compaction": {"keepRecentTokens": 1},
            "defaultModel": MODEL,
            "defaultProvider": "anthropic",
        });
        home.write(".pi/agent/settings.json", settings);
    }

    fn wait_until_ready(&self, terminal: &Terminal) {
        terminal.wait_for(MODEL);
        terminal.wait_for_input();
    }

    fn working_mark(&self) -> &'static str {
        "Working"
    }

    fn headless_args(&self, resume: bool) -> &'static [&'static str] {
        if resume { &["--continue", "--print"] } else { &["--print"] }
    }

    fn quit_command(&self) -> &'static str {
        "/quit"
    }

    fn log(&self, home: &Home) -> Log {
        Log::Lines(home.path(".pi/agent/sessions"))
    }
}
