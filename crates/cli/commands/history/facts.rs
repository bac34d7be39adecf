//! Harnesses' settings come from files, so they are read once for all the sessions of a project and a model.

use std::{
    collections::HashMap,
    ops::RangeInclusive,
    sync::{Mutex, PoisonError},
};

use rewarm_economics::HostFacts;
use rewarm_session::{Compactor, Event, Harness, Session, Tokens};

/// The harness, the project, the model and its provider.
type Key = (Harness, Option<String>, String, Option<Box<str>>);

struct Answer {
    compactor: Compactor,
    /// A context beyond the window shows that the model has a larger one, so an answer holds only up to there.
    contexts: RangeInclusive<Tokens>,
    facts: HostFacts,
}

#[derive(Default)]
pub struct KnownFacts(Mutex<HashMap<Key, Vec<Answer>>>);

impl KnownFacts {
    /// What `ask` says after these events of the session, or has said in the same circumstances.
    pub fn get_or_ask(&self, session: &Session, events: &[Event], ask: impl FnOnce() -> HostFacts) -> HostFacts {
        let Some(last) = events.iter().rev().find_map(Event::work) else { return ask() };
        let key = (session.harness, session.project.clone(), last.model.clone(), last.provider.clone());
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let holds = |it: &&Answer| it.compactor == session.compactor && it.contexts.contains(&last.context);
        if let Some(answer) = known().get(&key).into_iter().flatten().find(holds) {
            return answer.facts.clone();
        }
        let facts = ask();
        let contexts = last.context..=facts.settings.window.unwrap_or(Tokens(u64::MAX));
        if !contexts.is_empty() {
            known().entry(key).or_default().push(Answer {
                compactor: session.compactor,
                contexts,
                facts: facts.clone(),
            });
        }
        facts
    }
}

#[cfg(test)]
mod tests {
    use rewarm_economics::HostSettings;
    use rewarm_session::{EventKind, Request, Usage};

    use super::*;

    #[test]
    fn asks_again_only_for_another_project_or_a_context_that_may_have_another_window() {
        let known = KnownFacts::default();
        let cases = [
            ("a", 100, true),
            ("a", 150, false),
            ("a", 300, true),
            ("a", 400, false),
            ("a", 200, false),
            ("b", 150, true),
        ];
        for (project, context, asks) in cases {
            let session = Session { project: Some(project.to_owned()), ..Session::new(Harness::ClaudeCode, "id") };
            let request = Request::new("id", "model", Usage { input: Tokens(context), ..Usage::default() });
            let events = [Event::new(jiff::Timestamp::UNIX_EPOCH, EventKind::Request(Box::new(request)))];
            let (window, mut asked) = (Some(Tokens(if context > 200 { 1_000 } else { 200 })), false);
            let facts = known.get_or_ask(&session, &events, || {
                asked = true;
                HostFacts { settings: HostSettings { window, ..HostSettings::default() }, ..HostFacts::default() }
            });
            assert_eq!((facts.settings.window, asked), (window, asks), "{project} at {context}");
        }
    }
}
