//! Adding a key to any settings and removing it again changes nothing else, or is refused.
#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../crates/cli/setup/json.rs"]
mod json;

use json::TrailingCommas::{Allowed, Refused};

const KEY: &str = "added by the fuzzer, in words that it will not guess";

libfuzzer_sys::fuzz_target!(|text: &str| {
    for commas in [Allowed, Refused] {
        let added = json::edit(Some(text), commas, |settings| {
            settings.append(KEY, "a \"quoted\" C:\\path".into());
            Ok(())
        });
        let (Ok(Some(added)), Some(before)) = (added, json::read(text)) else { continue };
        assert_eq!(json::read(&added).unwrap()[KEY], "a \"quoted\" C:\\path");
        let removed = json::edit(Some(&added), commas, |settings| {
            settings.get(KEY).unwrap().remove();
            Ok(())
        });
        if let Ok(removed) = removed {
            assert_eq!(json::read(&removed.unwrap()), Some(before));
        }
    }
});
