//! Noticing when a value that a log repeats is no longer the same.

use crate::{Changed, EventKind};

/// The latest value under each key. Lines must be shown to it oldest first.
#[derive(Default)]
pub struct LatestValues(Vec<(&'static str, String)>);

impl LatestValues {
    /// An event if `key` had another value before. An empty value says nothing.
    pub fn note(&mut self, key: &'static str, value: &str, what: Changed) -> Option<EventKind> {
        match self.0.iter_mut().find(|(known, _)| *known == key) {
            _ if value.is_empty() => {}
            None => self.0.push((key, value.to_owned())),
            Some((_, latest)) if latest == value => {}
            Some((_, latest)) => {
                value.clone_into(latest);
                return Some(EventKind::Changed(what));
            }
        }
        None
    }
}
