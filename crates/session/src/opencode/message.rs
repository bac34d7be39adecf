//! One message of either generation. 2.x keeps its parts inside it, and 1.x in a table of their own.

use jiff::Timestamp;
use serde::Deserialize;

use super::{
    database::{Database, Described, Generation},
    history::column,
    part::Part,
};
use crate::{
    Compaction, Detail, Event, EventKind, Prompt, Purpose, Request, Text, Tokens, Usage,
    content::{append, text_of},
    json::{Lazy, count, peek},
};

/// A message as its table holds it.
pub struct Stored {
    pub id: String,
    pub at: Timestamp,
    /// Empty in 1.x.
    pub kind: String,
    pub data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Lazy<'a>,
    time: Option<Times<'a>>,
    model: Lazy<'a>,
    #[serde(rename = "modelID")]
    model_id: Lazy<'a>,
    #[serde(rename = "parentID")]
    parent_id: Lazy<'a>,
    tokens: Option<Counts>,
    content: Option<Vec<Part<'a>>>,
    text: Lazy<'a>,
    name: Lazy<'a>,
    output: Lazy<'a>,
    summary: Lazy<'a>,
    status: Lazy<'a>,
    reason: Lazy<'a>,
    outcome: Lazy<'a>,
    finish: Lazy<'a>,
    error: Lazy<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Times<'a> {
    /// When the response ended. It is complete only once its tools have run.
    streamed: Lazy<'a>,
    completed: Lazy<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(deserialize_with = "count")]
    input: Tokens,
    #[serde(deserialize_with = "count")]
    output: Tokens,
    #[serde(deserialize_with = "count")]
    reasoning: Tokens,
    cache: Option<Cached>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Cached {
    #[serde(deserialize_with = "count")]
    read: Tokens,
    #[serde(deserialize_with = "count")]
    write: Tokens,
}

impl Message<'_> {
    fn model(&self) -> Option<String> {
        let named = |key| peek(self.model.raw().as_bytes(), key);
        self.model_id.some().or_else(|| named(r#""id""#).or(named(r#""modelID""#)).some())
    }

    /// OpenCode counts reasoning beside the output.
    fn usage(&self) -> Usage {
        let Counts { input, output, reasoning, cache } = self.tokens.unwrap_or_default();
        let Cached { read, write } = cache.unwrap_or_default();
        Usage { input, cache_read: read, cache_write: write, output: output + reasoning, reasoning, ..Usage::default() }
    }

    fn succeeded(&self) -> bool {
        self.finish.is_present() && !self.error.is_present()
    }

    /// `None` for one that is still running or that failed, unless it was billed.
    fn request(&self, stored: &Stored, purpose: Purpose) -> Option<EventKind> {
        let usage = self.usage();
        (usage != Usage::default() || self.succeeded()).then(|| {
            let id = format!("{}@{}", stored.id, stored.at.as_millisecond());
            let request = Request::new(id, self.model().unwrap_or_default(), usage);
            EventKind::Request(Box::new(Request { purpose, started: Some(stored.at), ..request }))
        })
    }
}

pub struct Context<'a> {
    pub database: &'a Database,
    pub session: &'a Described,
    pub detail: Detail,
}

impl Context<'_> {
    /// `None` if the message is damaged.
    pub fn events(&self, stored: &Stored, generation: Generation) -> rusqlite::Result<Option<Vec<Event>>> {
        let Ok(mut message) = serde_json::from_str::<Message>(&stored.data) else { return Ok(None) };
        let is_inline = stored.kind != "assistant" || message.content.as_ref().is_some_and(|parts| !parts.is_empty());
        let rows =
            if generation == Generation::New && is_inline { Vec::new() } else { self.parts(&stored.id, generation)? };
        let mut parts = message.content.take().unwrap_or_default();
        parts.extend(
            rows.iter()
                .filter(|row| !Part::can_skip(row, self.detail))
                .filter_map(|row| serde_json::from_str::<Part>(row).ok()),
        );

        let words = self.detail >= Detail::Words;
        let times = message.time.unwrap_or_default();
        let at = times.streamed.or(times.completed).millisecond().unwrap_or(stored.at);
        let request = |purpose| message.request(stored, purpose);
        let mut events = Vec::new();
        match if generation == Generation::Old { message.role.word() } else { &stored.kind } {
            "user" if generation == Generation::Old => self.old_prompt(&parts, &mut events),
            "user" => events.push(self.prompt(message.text.sized(words), message.text)),
            "assistant" if message.summary.is_true() => {
                events.extend(request(if message.succeeded() { Purpose::Summary } else { Purpose::Aside }));
                if message.succeeded() {
                    let asked = self.parts(message.parent_id.word(), generation)?;
                    let automatic = asked.iter().any(|part| peek(part.as_bytes(), r#""auto""#).is_true());
                    events.push(EventKind::Compaction(Compaction { automatic, ..Compaction::default() }));
                    events.push(EventKind::Summary(self.text(parts.iter())));
                }
            }
            "assistant" => {
                events.extend(request(Purpose::Work));
                parts.iter().for_each(|part| part.read(&self.session.folder, self.detail, &mut events));
                if message.error.raw().contains("MessageAbortedError") {
                    events.push(EventKind::Interrupted);
                }
            }
            "compaction" if message.status.word() == "completed" => {
                events.extend(request(Purpose::Summary));
                // A copy of a migrated compaction has no counts either, but then it names no model.
                let supplied = events.is_empty() && message.model.is_present();
                let automatic = message.reason.word() == "auto";
                events.push(EventKind::Compaction(Compaction { automatic, supplied, ..Compaction::default() }));
                events.push(EventKind::Summary(message.summary.sized(words)));
            }
            "compaction" => events.extend(request(Purpose::Aside)),
            "model-switched" => events.extend(message.model().map(EventKind::Model)),
            "synthetic" => events.push(EventKind::Supplied(message.text.sized(words))),
            "system" => events.push(EventKind::Injected(message.text.sized(words))),
            "skill" => {
                let skill = vec![crate::Tool::Skill { name: message.name.string() }];
                events.extend(crate::tools::call_events(&stored.id, skill, None, self.detail));
                events.push(EventKind::Injected(message.text.sized(words)));
            }
            "shell" => {
                let output = peek(message.output.raw().as_bytes(), r#""output""#).or(message.output);
                events.push(EventKind::Injected(text_of(output, words)));
            }
            "idle" if message.outcome.word() == "interrupted" => events.push(EventKind::Interrupted),
            _ => {}
        }
        Ok(Some(events.into_iter().map(|kind| Event::new(at, kind)).collect()))
    }

    fn parts(&self, message: &str, generation: Generation) -> rusqlite::Result<Vec<String>> {
        let query = match generation {
            Generation::Old => "SELECT data FROM part WHERE message_id = ?1 ORDER BY id",
            Generation::New if !self.database.sql.table_exists(None, "session_part")? => return Ok(Vec::new()),
            Generation::New => "SELECT data FROM session_part WHERE message_id = ?1 ORDER BY ordinal",
        };
        self.database.sql.prepare_cached(query)?.query_map([message], |row| Ok(column(row, 0)))?.collect()
    }

    fn text<'a>(&self, parts: impl Iterator<Item = &'a Part<'a>>) -> Text {
        let mut whole = Text::default();
        for part in parts.filter(|part| part.is_text()) {
            append(&mut whole, part.r#type, part.text, self.detail >= Detail::Words);
        }
        whole
    }

    /// `opencode run` stores its argument in quotes.
    fn prompt(&self, text: Text, start: Lazy) -> EventKind {
        let scripted = self.session.unwatched && start.word().starts_with(r#"\""#);
        EventKind::Prompt(Prompt { text, typed: self.session.parent.is_none() && !scripted, mid_turn: false })
    }

    /// Synthetic text beside a prompt is the harness's, such as an attached file. By itself it is a plugin's.
    fn old_prompt(&self, parts: &[Part], events: &mut Vec<EventKind>) {
        let typed = || parts.iter().filter(|part| part.is_text() && !part.synthetic.is_true());
        let added = self.text(parts.iter().filter(|part| part.synthetic.is_true()));
        let first = typed().next();
        events.extend(first.map(|first| self.prompt(self.text(typed()), first.text)));
        if added.bytes > 0 {
            let by_harness = first.is_some() || parts.iter().any(Part::resumes_after_compaction);
            events.push(if by_harness { EventKind::Injected(added) } else { EventKind::Supplied(added) });
        }
    }
}
