//! The mock API: it records what is asked, and serves what a test has scripted.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::history::{self, Message, Signatures};
use super::wire;

/// A sentence of every summary, by which a test can follow one into later requests.
pub const SUMMARY_MARK: &str = "The mock summarised this session.";
/// The text of every thinking block.
pub const THOUGHT: &str = "The mock thought this over.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Conversation,
    Summary,
    /// Titles, token counts and whatever else a harness asks on its own account.
    Other,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub kind: Kind,
    pub path: String,
    pub body: Value,
}

impl Request {
    /// Searches the body for text as the model would read it, line breaks and quotes included.
    pub fn contains(&self, text: &str) -> bool {
        let quoted = json!(text).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }

    pub fn messages(&self) -> Vec<Message> {
        history::messages(&self.body)
    }

    /// Whether it starts with all of `earlier`, so that a cache would serve that part. Cache-control marks may move.
    pub fn extends(&self, earlier: &Request) -> bool {
        let is_kept = |key: &&str| history::unmarked(&self.body[key]) == history::unmarked(&earlier.body[key]);
        let (now, before) = (self.messages(), earlier.messages());
        ["model", "tools", "system", "instructions"].iter().all(is_kept)
            && history::blocks(&now).take(history::blocks(&before).count()).eq(history::blocks(&before))
    }
}

#[derive(Clone, Debug)]
pub enum Reply {
    Text(String),
    /// A command, run by whichever shell tool the harness offers.
    Shell(String),
    /// A call by the tool's name. Input that is a string makes one of OpenAI's free-form calls.
    Tool(String, Value),
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn shell(command: &str) -> Self {
        Self::Shell(command.to_owned())
    }

    pub fn tool(name: &str, input: Value) -> Self {
        Self::Tool(name.to_owned(), input)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ttl {
    FiveMinutes,
    OneHour,
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Uncached input.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
    /// The tier of the write. `None` grants what the request asked for.
    pub ttl: Option<Ttl>,
}

impl Usage {
    /// A warm request whose three input counts add up to `tokens`.
    pub fn context(tokens: u64) -> Self {
        Self { input: 3, cache_read: tokens - 1_003, cache_write: 1_000, output: 40, ttl: None }
    }

    pub fn ttl(self, ttl: Ttl) -> Self {
        Self { ttl: Some(ttl), ..self }
    }

    /// The same context, all of it written anew.
    pub fn cold(self) -> Self {
        Self { cache_read: 0, cache_write: self.cache_read + self.cache_write, ..self }
    }
}

impl Default for Usage {
    fn default() -> Self {
        Self::context(20_000)
    }
}

#[derive(Default)]
struct State {
    requests: Vec<Request>,
    replies: Vec<String>,
    script: VecDeque<Reply>,
    open_call: Option<String>,
    usage: Usage,
    thinks: bool,
    signatures: Signatures,
    refusals: Vec<String>,
}

pub struct Api {
    url: String,
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Api {
    pub(super) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let api = Self { url, server: Arc::clone(&server), state: Arc::default() };
        let state = Arc::clone(&api.state);
        thread::spawn(move || server.incoming_requests().for_each(|http| serve(http, &state)));
        api
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Sets the usage of replies from now on, until a summary call shrinks it to the default.
    pub fn report(&self, usage: Usage) {
        self.state().usage = usage;
    }

    /// Scripts the next reply in the conversation. Unscripted ones say "Mock reply N."
    pub fn queue(&self, reply: Reply) {
        self.state().script.push_back(reply);
    }

    /// From now on each reply in the conversation starts with a signed thinking block, in Anthropic's format.
    pub fn think(&self) {
        self.state().thinks = true;
    }

    /// Why requests got a 400. A harness may mend one and send it again, so any that are not taken fail the test.
    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.state().refusals)
    }

    pub fn all(&self) -> Vec<Request> {
        self.state().requests.clone()
    }

    pub fn requests(&self, kind: Kind) -> Vec<Request> {
        self.state().requests.iter().filter(|request| request.kind == kind).cloned().collect()
    }

    pub fn conversation(&self) -> Vec<Request> {
        self.requests(Kind::Conversation)
    }

    /// The latest request in the conversation.
    pub fn last(&self) -> Request {
        self.conversation().pop().expect("no prompt has reached the API")
    }

    /// Whether a request of any kind has carried this text.
    pub fn saw(&self, text: &str) -> bool {
        self.state().requests.iter().any(|request| request.contains(text))
    }

    /// The texts that have ended a turn.
    pub fn replies(&self) -> Vec<String> {
        self.state().replies.clone()
    }

    /// The id of the tool call that ended the latest reply, if one did.
    pub(super) fn open_call(&self) -> Option<String> {
        self.state().open_call.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.server.unblock();
        if thread::panicking() {
            let Ok(state) = self.state.lock() else { return };
            for Request { kind, path, body } in &state.requests {
                eprintln!("{kind:?} {path} {:.300}", wire::last_message(body));
            }
            state.refusals.iter().for_each(|reason| eprintln!("Refused: {reason}"));
        } else {
            assert_eq!(self.take_refusals(), [""; 0], "the API refused requests");
        }
    }
}

impl State {
    /// The status, the media type and the body.
    fn respond(&mut self, request: &Request) -> (u16, &'static str, String) {
        const JSON: &str = "application/json";
        let is_anthropic = match request.path.as_str() {
            "/v1/messages" => true,
            "/v1/responses" => false,
            "/v1/messages/count_tokens" => {
                return (200, JSON, json!({"input_tokens": request.body.to_string().len() / 4}).to_string());
            }
            _ => return (404, JSON, "{}".to_owned()),
        };
        let messages = request.messages();
        // A request may ask for stale thinking to be dropped instead.
        let is_strict = request.body["thinking"]["block_binding"]["prefix_mismatch_behavior"] != "drop_block";
        let stale = || self.signatures.stale(&messages).filter(|_| is_strict);
        if let Some(reason) = history::broken_pair(&messages, is_anthropic).or_else(stale) {
            let error = json!({"type": "error", "error": {"type": "invalid_request_error", "message": reason}});
            self.refusals.push(reason);
            return (400, JSON, error.to_string());
        }
        let (id, (reply, usage)) = (self.requests.len(), self.answer(request));
        let events = if is_anthropic {
            let signature = (self.thinks && request.kind == Kind::Conversation).then(|| self.signatures.sign(messages));
            wire::messages(request, id, signature, reply, usage)
        } else {
            wire::responses(request, id, reply, usage)
        };
        (200, "text/event-stream", events)
    }

    fn answer(&mut self, request: &Request) -> (Reply, Usage) {
        match request.kind {
            Kind::Conversation => {
                let unscripted = Reply::Text(format!("Mock reply {}.", self.replies.len() + 1));
                let reply = self.script.pop_front().unwrap_or(unscripted);
                self.open_call = Some(wire::call_id(self.requests.len()));
                if let Reply::Text(text) = &reply {
                    self.open_call = None;
                    self.replies.push(text.clone());
                }
                (reply, self.usage)
            }
            Kind::Summary => (Reply::Text(summary(request)), std::mem::take(&mut self.usage)),
            Kind::Other => (Reply::text("Untitled work"), Usage::context(1_003)),
        }
    }
}

/// OpenCode 2 asks again if a summary lacks its headings, and Claude Code if it lacks its tags.
fn summary(request: &Request) -> String {
    let rest = [
        "## Important Details",
        "## Work State\n### Completed",
        "### Active",
        "### Blocked",
        "## Next Move",
        "## Relevant Files",
    ];
    let rest = rest.join("\n- None.\n\n");
    let text = format!("## Objective\n- {SUMMARY_MARK}\n\n{rest}\n- None.");
    if wire::last_message(&request.body).contains("<summary> block") {
        return format!("<summary>\n{text}\n</summary>");
    }
    text
}

fn serve(mut http: tiny_http::Request, state: &Mutex<State>) {
    let mut bytes = Vec::new();
    let _ = http.as_reader().read_to_end(&mut bytes);
    let body = serde_json::from_slice(&bytes).unwrap_or(Value::Null);
    let path = http.url().split('?').next().unwrap_or_default().to_owned();
    let request = Request { kind: wire::classify(&path, http.headers(), &body), path, body };

    let mut state = state.lock().unwrap();
    let (status, media, text) = state.respond(&request);
    state.requests.push(request);
    drop(state);

    let media = Header::from_bytes("Content-Type", media).unwrap();
    // A harness that was interrupted has hung up, which is its right.
    let _ = http.respond(Response::from_string(text).with_status_code(status).with_header(media));
}
