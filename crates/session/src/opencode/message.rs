//! One message of either generation. 2.x keeps its parts inside it, and 1.x in a table of their own.

use super::{
    database::{Database, Generation, MessageRow, SessionRow},
    part,
};
use crate::{
    Call, Changed, Compaction, Detail, Event, EventKind, LoggedCost, Purpose, Request, Text, Tool, Usage,
    changes::LatestValues,
    json::{Lazy, Object, peek, text_of},
    tools,
    wrappers::Message,
};

const NESTED: &[&str] = &["time", "model", "tokens", "cache", "content", "state"];

pub struct MessageReader<'a> {
    pub database: &'a Database,
    pub session: &'a SessionRow,
    detail: Detail,
    values: Option<LatestValues>,
}

impl<'a> MessageReader<'a> {
    pub fn new(database: &'a Database, session: &'a SessionRow, detail: Detail) -> Self {
        MessageReader { database, session, detail, values: None }
    }

    /// For a read of all messages, oldest first.
    pub fn noting_changes(self) -> Self {
        MessageReader { values: Some(LatestValues::default()), ..self }
    }

    /// `None` if the message is damaged.
    pub fn events(&mut self, row: &MessageRow) -> rusqlite::Result<Option<Vec<Event>>> {
        let Some(message) = Object::parse(&row.data, NESTED) else { return Ok(None) };
        let is_v1 = row.generation == Generation::V1;
        let is_inline = !is_v1 && (row.kind != "assistant" || message.children("content").next().is_some());
        let stored = if is_inline { Vec::new() } else { self.database.parts(&row.id, row.generation, self.detail)? };
        let stored: Vec<Object> = stored.iter().filter_map(|part| Object::parse(part, NESTED)).collect();
        let parts: Vec<&Object> = message.children("content").chain(&stored).collect();

        let words = self.detail.keeps_words();
        let request = |purpose| request(&message, &message, row, purpose).map(|it| EventKind::Request(Box::new(it)));
        let mut events = Vec::new();
        match if is_v1 { message["role"].word() } else { &row.kind } {
            "user" if is_v1 => self.v1_prompt(&parts, row, &mut events),
            "user" => events.extend(self.prompt(message["text"].sized(true), row)),
            "assistant" if message["summary"].is_true() && succeeded(&message) => {
                let asked = self.database.parts(message["parentID"].word(), row.generation, self.detail)?.concat();
                events.extend(request(Purpose::Summary));
                events.push(EventKind::Compaction(Compaction {
                    automatic: peek(asked.as_bytes(), r#""auto""#).is_true(),
                    kept_from: peek(asked.as_bytes(), r#""tail_start_id""#).some().map(Box::from),
                    ..Compaction::default()
                }));
                events.push(EventKind::Summary(self.text(parts.iter().copied())));
            }
            "assistant" if message["summary"].is_true() => events.extend(request(Purpose::Aside)),
            "assistant" => {
                if let Some(values) = &mut self.values {
                    events.extend(values.note("generation", row.generation.messages(), Changed::Version));
                    let variant = message["variant"].or(message.child("model")["variant"]);
                    let agent = values.note("agent", message["agent"].raw(), Changed::Setting);
                    events.extend(values.note("variant", variant.raw(), Changed::Setting).or(agent));
                }
                self.response(&message, &parts, row, &mut events);
                let is_running = !message.child("time")["completed"].or(message["error"]).is_present();
                // Its usage comes only once its tools have run, but the provider has had the request.
                if is_running && !events.iter().any(|event| matches!(event, EventKind::Request(_))) {
                    events.insert(0, EventKind::CacheRenewed);
                }
                events.extend(message["error"].raw().contains("MessageAbortedError").then_some(EventKind::Interrupted));
            }
            "compaction" if message["status"].word() == "completed" => {
                events.extend(request(Purpose::Summary));
                // A copy of a migrated compaction has no counts either, but then it names no model.
                let supplied = events.is_empty() && model(&message).is_some();
                let automatic = message["reason"].word() == "auto";
                // rewarm's plugin logs one line as the summary, and its brief in place of the kept history.
                let metadata = message["metadata"].object();
                let own = metadata["rewarm"];
                let summary =
                    if own.is_present() { metadata["recent"] } else { Lazy::default() }.or(message["summary"]);
                let kept_from = metadata["keepID"].or(own.object()["keptFrom"]).some().map(Box::from);
                events.push(EventKind::Compaction(Compaction { automatic, supplied, kept_from, ..Default::default() }));
                events.push(EventKind::Summary(summary.sized(words)));
            }
            "compaction" => events.extend(request(Purpose::Aside)),
            "model-switched" => {
                events.extend(model(&message).map(EventKind::Model));
                events.extend(provider(&message).map(EventKind::Provider));
            }
            "synthetic" => events.push(part::report_or_supplied(message["text"].sized(words))),
            "system" => events.push(EventKind::Injected(message["text"].sized(words))),
            "skill" if words => {
                let name = message["name"].string();
                events.push(Call::new(row.id.to_string(), Tool::Skill { name: name.clone() }).into());
                events.push(EventKind::Skill { name, text: message["text"].sized(true) });
            }
            "shell" if words => {
                let output = message["output"].object()["output"].or(message["output"]).sized(true);
                let result = tools::result(!matches!(message["exit"].raw(), "" | "0"), output);
                let call = Call::by_person(row.id.to_string(), message["command"].string());
                events.extend(tools::with_result(vec![call], Some(result)));
            }
            "idle" if message["outcome"].word() == "interrupted" => events.push(EventKind::Interrupted),
            _ => {}
        }
        // A response has ended once it is streamed. It is complete only when its tools have run.
        let at = message.child("time").any(&["streamed", "completed"]).millisecond().unwrap_or(row.at);
        Ok(Some(events.into_iter().map(|kind| Event { at, kind, row: words.then(|| row.id[..].into()) }).collect()))
    }

    /// A message of several steps has only the last one's usage. Each step's own is in the part that ends it.
    fn response(&self, message: &Object, parts: &[&Object], row: &MessageRow, events: &mut Vec<EventKind>) {
        let ends_step = |part: &&Object| part["type"].word() == "step-finish";
        let has_steps = parts.iter().copied().filter(ends_step).count() > 1;
        let steps = if has_steps { parts.split_inclusive(ends_step).collect() } else { vec![parts] };
        for (number, step) in steps.into_iter().enumerate() {
            let billed = if has_steps { step.last().copied().filter(ends_step) } else { Some(message) };
            if let Some(mut request) = billed.and_then(|billed| request(message, billed, row, Purpose::Work)) {
                request.tools = step.iter().filter_map(|it| part::tool_name(it)).collect();
                if number > 0 {
                    (request.id, request.started) = (format!("{}#{number}", request.id), None);
                }
                events.push(EventKind::Request(Box::new(request)));
            }
            step.iter().for_each(|it| part::read(it, &self.session.folder, self.detail, events));
        }
    }

    fn text<'b>(&self, parts: impl Iterator<Item = &'b Object<'b>>) -> Text {
        text_of(parts.filter(|it| part::is_text(it)), self.detail.keeps_words())
    }

    /// `opencode run` stores an argument with spaces in quotes. In 1.x, only it makes a session that is `unwatched`.
    fn prompt(&self, text: Text, row: &MessageRow) -> impl Iterator<Item = EventKind> + use<> {
        let began_the_run =
            row.generation == Generation::V1 && row.at.duration_since(self.session.created).as_secs() < 60;
        let scripted = self.session.unwatched && (began_the_run || text.body.starts_with('"'));
        Message::new(text).events(self.session.parent.is_none() && !scripted, false, self.detail)
    }

    /// Synthetic text beside a prompt is the harness's, such as an attached file. By itself it is a plugin's.
    fn v1_prompt(&self, parts: &[&Object], row: &MessageRow, events: &mut Vec<EventKind>) {
        let texts = parts.iter().copied().filter(|it| part::is_text(it));
        let (added, typed): (Vec<&Object>, Vec<&Object>) = texts.partition(|part| part["synthetic"].is_true());
        if !typed.is_empty() {
            events.extend(self.prompt(text_of(typed.iter().copied(), true), row));
        }
        let resumes = added.iter().any(|part| part["metadata"].object()["compaction_continue"].is_present());
        let event = if resumes || !typed.is_empty() { EventKind::Injected } else { part::report_or_supplied };
        events.extend(Some(self.text(added.into_iter())).filter(|added| added.bytes > 0).map(event));
    }
}

fn model(message: &Object) -> Option<String> {
    message["modelID"].or(message.child("model").any(&["id", "modelID"])).some()
}

fn provider(message: &Object) -> Option<Box<str>> {
    message["providerID"].or(message.child("model")["providerID"]).some().map(Box::from)
}

fn succeeded(message: &Object) -> bool {
    message["finish"].is_present() && !message["error"].is_present()
}

/// `None` for one that is still running or that failed, unless it was billed.
fn request(message: &Object, billed: &Object, row: &MessageRow, purpose: Purpose) -> Option<Request> {
    let counts = billed.child("tokens");
    let [input, output, reasoning] = ["input", "output", "reasoning"].map(|key| counts[key].tokens());
    let [cache_read, cache_write] = ["read", "write"].map(|key| counts.child("cache")[key].tokens());
    // OpenCode counts reasoning beside the output.
    let usage = Usage { input, cache_read, cache_write, output: output + reasoning, reasoning, ..Usage::default() };
    (usage != Usage::default() || succeeded(message)).then(|| {
        let id = format!("{}@{}", row.id, row.at.as_millisecond());
        let total = billed["cost"].parse().filter(|total| *total > 0.0);
        Request {
            purpose,
            started: Some(row.at),
            provider: provider(message),
            logged_cost: total.map(|total| LoggedCost { total, parts: None }),
            ..Request::new(id, model(message).unwrap_or_default(), usage)
        }
    })
}
