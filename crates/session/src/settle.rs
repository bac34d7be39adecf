//! The last step of every read: what only the events together can show, in any harness.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::{Detail, Event, EventKind, Session, Text, Tool, ToolStatus, shell};

/// A shorter id is too short to be unique among all responses.
const SHORTEST_UNIQUE_ID: usize = 8;

pub fn settle(mut session: Session, detail: Detail) -> Session {
    tell_responses_apart(&mut session.events);
    doubt_commits_without_proof(&mut session.events, detail);
    drop_changes_before_the_start(&mut session.events);
    if !detail.keeps_words() {
        keep_only_doubtful_results(&mut session.events);
    }
    session
}

/// Some relays give every response the same id, or count them anew in each session.
/// A response's time, which copies keep, then tells it from the others.
fn tell_responses_apart(events: &mut [Event]) {
    let (mut latest, mut doubtful) = (HashMap::with_capacity(events.len() / 3), BTreeSet::new());
    let ids = events.iter().enumerate().filter_map(|(place, event)| Some((place, &*event.request()?.id)));
    for (place, id) in ids.filter(|(_, id)| !id.is_empty()) {
        if let Some(earlier) = latest.insert(id, place).or(may_repeat(id).then_some(place)) {
            doubtful.extend([earlier, place]);
        }
    }
    for place in doubtful {
        if let Event { at, kind: EventKind::Request(request), .. } = &mut events[place] {
            request.id = format!("{}@{}:{}", request.id, at.as_millisecond(), request.context.0);
        }
    }
}

/// Whether the id is short, or ends in a short number as `chatcmpl-7` and `msg_000007` do.
fn may_repeat(id: &str) -> bool {
    let (name, number) = id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let own = if name.ends_with(['-', '_']) { number.trim_start_matches('0') } else { id };
    own.len() < SHORTEST_UNIQUE_ID
}

/// Before the first request there is no cache to lose.
fn drop_changes_before_the_start(events: &mut Vec<Event>) {
    let start = events.iter().position(|event| event.work().is_some()).unwrap_or(events.len());
    events.extract_if(..start, |event| matches!(event.kind, EventKind::Changed(_))).for_each(drop);
}

fn doubt_commits_without_proof(events: &mut [Event], detail: Detail) {
    let mut scripts = HashMap::default();
    for event in events {
        match &mut event.kind {
            EventKind::Call(call) => {
                if let Tool::Shell { command, background } = &call.tool
                    && shell::may_commit(command)
                {
                    let script = if detail == Detail::Counts { &call.input } else { command };
                    scripts.insert(&call.id, (script, *background, call.is_persons()));
                }
            }
            EventKind::ToolResult(result) if !scripts.is_empty() && result.status == ToolStatus::Done => {
                // Not every read has the person's own commands, and Claude Code logs no status for them.
                let is_unproven = |(script, background, is_persons): (&String, bool, bool)| {
                    // A slow command may be moved to the background, and then has a handle.
                    let has_ended = !background && result.handle.is_none();
                    (is_persons || !shell::made_its_commit(script, &result.output.body, has_ended))
                        && shell::commits(script)
                };
                if scripts.remove(&result.call).is_some_and(is_unproven) {
                    result.status = ToolStatus::NoCommitShown;
                }
            }
            _ => {}
        }
    }
}

/// Without words, a result matters only if it undoes a call that shows a phase.
fn keep_only_doubtful_results(events: &mut Vec<Event>) {
    let mut calls = HashSet::default();
    events.retain_mut(|event| {
        match &mut event.kind {
            EventKind::Call(call) if call.tool.shows_a_phase() => _ = calls.insert(call.id.clone()),
            EventKind::ToolResult(result) if result.leaves_call_unproven() && calls.contains(&result.call) => {
                result.output = Text::default()
            }
            EventKind::ToolResult(_) => return false,
            _ => {}
        }
        true
    });
}
