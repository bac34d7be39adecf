//! One line of a Pi session. Files from before the tree have no ids, and are one branch.

use jiff::Timestamp;

use crate::{
    Call, Changed, Compaction, CostParts, Detail, ErrorKind, Event, EventKind, Log, LoggedCost, Purpose, Request,
    Session, Tier, ToolResult, Usage,
    json::{Object, mark},
    jsonl::{AwaitedResults, Branching, Format, Row, SessionFacts, first_line},
    tools,
    wrappers::Message,
};

/// How the id of a request starts that sums the model calls of a tool, such as those of its subagents.
pub const TOOL_TOTAL: &str = "tool:";

/// The first line.
#[derive(Default)]
pub struct Header {
    pub id: Option<String>,
    pub folder: String,
    /// When the session began, if it came from another. A fork's copies keep their older times.
    pub forked: Option<Timestamp>,
}

impl Header {
    pub fn of(log: &Log) -> Result<Header, ErrorKind> {
        Ok(Header::parse(&first_line(&log.path)?).unwrap_or_default())
    }

    pub fn parse(line: &str) -> Option<Header> {
        let entry = Object::parse(line, &[])?;
        (entry["type"].word() == "session" && entry["cwd"].is_string()).then(|| Header {
            id: entry["id"].some(),
            folder: entry["cwd"].string(),
            forked: entry["timestamp"].word().parse().ok().filter(|_| entry["parentSession"].is_present()),
        })
    }

    pub fn describe(self, session: Session) -> Session {
        let folder = Some(self.folder).filter(|folder| !folder.is_empty());
        Session { id: self.id.unwrap_or(session.id), project: folder.clone(), folder, ..session }
    }
}

/// For a file whose header is lost.
pub fn is_pi(line: &str) -> bool {
    Object::parse(line, &["message"])
        .is_some_and(|entry| entry["type"].word() == "message" && entry.child("message")["timestamp"].is_present())
}

pub struct Entries<'a> {
    pub folder: &'a str,
    /// Entries that are older than this are left out.
    pub copied_before: Option<Timestamp>,
}

impl Format for Entries<'_> {
    const BRANCHING: Branching = Branching::Strict;

    fn parse(&self, line: &str, row: &mut Row, facts: &mut SessionFacts, detail: Detail) -> Option<()> {
        let entry = Object::parse(line, &["message", "content", "usage", "cost"])?;
        row.at = entry["timestamp"].word().parse().unwrap_or_default();
        let words = detail.keeps_words();
        match entry["type"].word() {
            "message" => self.message(&entry, entry.children("message").next()?, row, detail),
            "session" | "model_change" => {
                if let Some(model) = entry["modelId"].some().filter(|model| !is_router(model)) {
                    row.push(EventKind::Model(model));
                    row.extend(entry["provider"].some().map(|name| EventKind::Provider(name.into())));
                }
            }
            "compaction" => {
                side_request(&entry, &entry, Purpose::Summary, row);
                row.push(EventKind::Compaction(Compaction {
                    before: entry["tokensBefore"].parse(),
                    kept_from: entry["firstKeptEntryId"].some().map(Box::from),
                    supplied: entry["fromHook"].is_true() && row.events.is_empty(),
                    ..Compaction::default()
                }));
                row.push(EventKind::Summary(entry["summary"].sized(words)));
            }
            "branch_summary" => {
                side_request(&entry, &entry, Purpose::Aside, row);
                row.push(EventKind::BranchSummary(entry["summary"].sized(words)));
            }
            "usage" if entry["kind"].word() == "cache_warm" => side_request(&entry, &entry, Purpose::Warming, row),
            "usage" => side_request(&entry, &entry, Purpose::Aside, row),
            "session_info" => facts.title(entry["name"], true),
            "custom_message" => row.push(EventKind::Supplied(entry["content"].sized(words))),
            _ => {}
        }
        if let Some(values) = &mut facts.values {
            row.extend(values.note("thinking", entry["thinkingLevel"].raw(), Changed::Setting));
            let changes_tools = entry.child("message").any(&["toolsAdded", "toolsRemoved"]).raw().len() > "[]".len();
            row.extend(changes_tools.then_some(EventKind::Changed(Changed::Tools)));
        }
        if self.copied_before.is_some_and(|forked| row.at < forked) {
            row.events.retain(|event| matches!(event.kind, EventKind::Model(_) | EventKind::Provider(_)));
        }
        if entry["type"].word() != "session" {
            row.link(entry["id"], entry["parentId"], detail);
        }
        Some(())
    }

    fn can_skip(&self, line: &[u8], ledger: Option<AwaitedResults>) -> bool {
        ledger.is_some_and(|awaited| {
            awaited != AwaitedResults::All
                && mark!(r#""message":{"role":"toolResult""#).find(&line[..line.len().min(200)]).is_some()
                && mark!(r#""usage""#).find(line).is_none()
                && (awaited == AwaitedResults::None || mark!(r#""isError":true"#).find(line).is_none())
        })
    }
}

impl Entries<'_> {
    fn message(&self, entry: &Object, message: &Object, row: &mut Row, detail: Detail) {
        let words = detail.keeps_words();
        match message["role"].word() {
            "user" => row.extend(Message::new(message.content(true)).events(true, false, detail)),
            "assistant" => {
                response(entry, message, row);
                for block in message.children("content") {
                    if block["type"].word() == "toolCall" {
                        row.call(
                            block["id"].word(),
                            block["name"].word(),
                            block["arguments"].raw(),
                            self.folder,
                            detail,
                        );
                    } else {
                        row.extend(tools::prose(block, detail));
                    }
                }
                row.extend((message["stopReason"].word() == "aborted").then_some(EventKind::Interrupted));
            }
            "toolResult" => {
                side_request(entry, message, Purpose::Aside, row);
                if let Some(total) = row.events.last_mut().and_then(Event::request_mut) {
                    total.id.insert_str(0, TOOL_TOTAL);
                }
                let failed = message["isError"].is_true();
                let output = message.content(detail.keeps_output(message["toolName"].word() == "read" && !failed));
                let result = ToolResult { call: message["toolCallId"].string(), ..tools::result(failed, output) };
                row.push(result.into());
            }
            "bashExecution" if !message["excludeFromContext"].is_true() => {
                let call = words.then(|| Call::by_person(entry["id"].string(), message["command"].string()));
                let result =
                    tools::result(!matches!(message["exitCode"].raw(), "" | "0"), message["output"].sized(words));
                row.extend(tools::with_result(Vec::from_iter(call), Some(result)));
            }
            "custom" | "hookMessage" => row.push(EventKind::Supplied(message.content(words))),
            _ => {}
        }
    }
}

/// The request that an entry or a message was billed for. Where it names no model, the session's stands in later.
fn request(id: String, billed: &Object) -> Request {
    let [input, output, cache_read, cache_write, hour, reasoning] =
        ["input", "output", "cacheRead", "cacheWrite", "cacheWrite1h", "reasoning"]
            .map(|key| billed.child("usage")[key].tokens());
    let usage = Usage { input, cache_read, cache_write, cache_write_1h: hour.min(cache_write), output, reasoning };
    let dollars = |key: &str| billed.child("usage").child("cost")[key].parse::<f64>();
    let parts = || {
        let [cache_read, cache_write] = ["cacheRead", "cacheWrite"].map(|key| dollars(key).unwrap_or_default());
        Some(CostParts { input: dollars("input")?, output: dollars("output")?, cache_read, cache_write })
    };
    let routed = billed["responseModel"].some().filter(|_| is_router(billed["model"].word()));
    Request {
        provider: billed["provider"].some().map(Box::from),
        logged_cost: dollars("total").filter(|total| *total > 0.0).map(|total| LoggedCost { total, parts: parts() }),
        ..Request::new(id, routed.unwrap_or_else(|| billed["model"].string()), usage)
    }
}

/// A router picks a model for each request, and mostly stays with the last one. Only its name gives it away.
fn is_router(model: &str) -> bool {
    let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
    name.bytes().all(|letter| letter.is_ascii_alphabetic())
        || name.split(['-', '_', ':']).any(|word| word == "auto" || word.ends_with("router"))
}

fn response(entry: &Object, message: &Object, row: &mut Row) {
    let mut request = request(String::new(), message);
    if request.usage == Usage::default() && matches!(message["stopReason"].word(), "error" | "aborted") {
        return;
    }
    // Older files have no response id, and some servers repeat theirs.
    let name = message["responseId"].or(entry["id"]).word();
    request.id = format!("{name}@{}:{}", row.at.as_millisecond(), request.context.0);
    request.started = message["timestamp"].millisecond().filter(|started| *started <= row.at);
    let shows_tiers = message.child("usage")["cacheWrite1h"].is_present() && request.model.contains("claude");
    request.tier = if shows_tiers { request.usage.tier() } else { Tier::Unstated };
    row.push(EventKind::Request(Box::new(request)));
}

/// A billed request that is no step of the work.
fn side_request(entry: &Object, billed: &Object, purpose: Purpose, row: &mut Row) {
    let request = request(format!("{}@{}", entry["id"].word(), row.at.as_millisecond()), billed);
    if request.usage != Usage::default() {
        row.push(EventKind::Request(Box::new(Request { purpose, ..request })));
    }
}
