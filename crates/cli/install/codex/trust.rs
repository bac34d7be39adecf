//! Codex runs a handler only once the person has trusted it. It records that in config.toml, under the handler's file
//! and place, with a hash of the handler. rewarm only reads those records.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{
    config, home,
    hooks_file::{Handler, HooksFile},
};
use crate::paths::{self, Paths};

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Given,
    Missing,
    /// The handler has changed since it was trusted.
    Outdated,
    SwitchedOff,
}

impl Trust {
    /// That of the least trusted of rewarm's handlers.
    pub fn of_own_handlers(paths: &Paths) -> Trust {
        let config = config(paths).unwrap_or_default();
        let records = config.get("hooks").and_then(|hooks| hooks.get("state"));
        let mut all = Vec::new();
        for file in HooksFile::both(paths) {
            let resolved = paths::resolved(&home(paths)).join(file.path.file_name().unwrap_or_default());
            for handler in file.handlers(paths).unwrap_or_default().iter().filter(|handler| handler.is_own()) {
                let (event, (group, place)) = (snake_case(&handler.event), handler.place);
                let keys = [&resolved, &file.path].map(|path| format!("{}:{event}:{group}:{place}", path.display()));
                let record = keys.iter().find_map(|key| records?.get(key));
                let field = |name: &str| record?.get(name);
                all.push(match field("trusted_hash").and_then(|hash| hash.as_str()) {
                    _ if field("enabled").and_then(|on| on.as_bool()) == Some(false) => Trust::SwitchedOff,
                    Some(trusted) if trusted == hash(handler) => Trust::Given,
                    Some(_) => Trust::Outdated,
                    None => Trust::Missing,
                });
            }
        }
        all.into_iter().max().unwrap_or(Trust::Missing)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Trust::Given => "hooks: trusted in Codex, which asks again if they are edited",
            Trust::Missing => {
                "Codex runs no hook until you trust it: do so at its next start, under \"Hooks need review\""
            }
            Trust::Outdated => {
                "the hooks have changed, so Codex skips them until you trust them again, under \"Hooks need review\""
            }
            Trust::SwitchedOff => "a hook of rewarm's is switched off: turn it on with /hooks in Codex",
        }
    }
}

/// Codex hashes the handler with its defaults filled in, alone in its group, as JSON with sorted keys.
fn hash(handler: &Handler) -> String {
    let mut fields = json!({"async": false, "timeout": 600});
    for (name, value) in handler.fields.as_object().into_iter().flatten() {
        fields[name] = value.clone();
    }
    let mut group = json!({"event_name": snake_case(&handler.event), "hooks": [fields]});
    if let Some(matcher) = &handler.matcher {
        group["matcher"] = matcher.clone();
    }
    group.sort_all_objects();
    Sha256::digest(group.to_string()).iter().fold("sha256:".to_owned(), |hex, byte| format!("{hex}{byte:02x}"))
}

fn snake_case(event: &str) -> String {
    let starts_word = |at: usize, letter: char| at > 0 && letter.is_ascii_uppercase();
    let spelled = |(at, letter)| starts_word(at, letter).then_some('_').into_iter().chain(char::to_lowercase(letter));
    event.char_indices().flat_map(spelled).collect()
}
