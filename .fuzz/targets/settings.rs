//! Adding a list to any settings and removing it again changes nothing else, or is refused.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/cli/setup/settings/mod.rs"]
mod settings;

/// `settings` imports this, but the fuzzer gives it text and never a file.
mod files {
    pub fn text_file(_: &std::path::Path) -> anyhow::Result<Option<String>> {
        unreachable!()
    }
}

use serde_json::json;
use settings::{Settings, Syntax};

const LIST: &str = "/added by the fuzzer, in words that it will not guess";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let entry = json!({"command": "a \"quoted\" C:\\path"});
    for syntax in [Syntax::Json, Syntax::JsonWithTrailingCommas, Syntax::Toml] {
        _ = Settings::edit(Some(text), syntax, |settings| {
            let before = settings.value.clone();
            settings.push(LIST, entry.clone())?;
            assert_eq!(settings.value.pointer(LIST), Some(&json!([entry])));
            settings.remove(LIST)?;
            assert_eq!(settings.value, before);
            Ok(())
        });
    }
});
