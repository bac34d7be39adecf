//! One part of a message: text, or a tool call together with its result.

use serde::Deserialize;

use crate::{
    Detail, EventKind, Tool, ToolStatus,
    content::text_of,
    json::{Lazy, peek},
    tools::{call_args, call_events, keeps_output, status, tools},
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Part<'a> {
    pub r#type: Lazy<'a>,
    pub text: Lazy<'a>,
    pub synthetic: Lazy<'a>,
    ignored: Lazy<'a>,
    metadata: Lazy<'a>,
    id: Lazy<'a>,
    #[serde(rename = "callID")]
    call_id: Lazy<'a>,
    #[serde(alias = "tool")]
    name: Lazy<'a>,
    state: Option<State<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct State<'a> {
    status: Lazy<'a>,
    input: Lazy<'a>,
    output: Lazy<'a>,
    content: Lazy<'a>,
    error: Lazy<'a>,
    metadata: Option<Metadata<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Metadata<'a> {
    exit: Lazy<'a>,
    answers: Lazy<'a>,
}

impl Part<'_> {
    /// True for a part, as 1.x writes it, that is sure to give no event. These are most of a database's bytes.
    pub fn can_skip(json: &str, detail: Detail) -> bool {
        let Some(kind) = json.strip_prefix(r#"{"type":""#) else { return false };
        let tool = kind.strip_prefix(r#"tool","tool":""#).and_then(|rest| rest.split('"').next());
        match tool.filter(|_| detail == Detail::Counts) {
            Some("read" | "grep" | "glob" | "list" | "webfetch") => true,
            Some("bash") => !json.contains("commit"),
            _ => detail == Detail::Counts && kind.starts_with(r#"reasoning""#),
        }
    }

    /// Whether this is text that the model sees.
    pub fn is_text(&self) -> bool {
        self.r#type.word() == "text" && !self.ignored.is_true()
    }

    pub fn resumes_after_compaction(&self) -> bool {
        self.metadata.raw().contains("compaction_continue")
    }

    /// Adds what this part of a response shows.
    pub fn read(&self, folder: &str, detail: Detail, events: &mut Vec<EventKind>) {
        let words = detail >= Detail::Words;
        if words && self.is_text() {
            events.push(EventKind::Reply(self.text.sized(true)));
        } else if words && self.r#type.word() == "reasoning" {
            events.extend(self.text.some().map(|text| EventKind::Thought(text.into())));
        }
        let Some(state) = self.state.as_ref().filter(|_| self.r#type.word() == "tool") else { return };
        let name = self.name.word();
        let tools = tools(name, state.input, folder);
        let call_args = call_args(&tools, state.input, detail);
        let result = (words && matches!(state.status.word(), "completed" | "error")).then(|| {
            let error = peek(state.error.raw().as_bytes(), r#""message""#).or(state.error);
            let status = state.status(&tools, &error.text());
            let keep = keeps_output(detail, name == "read", status != ToolStatus::Done);
            (status, text_of(error.or(state.output).or(state.content), keep))
        });
        events.extend(call_events(self.call_id.or(self.id).word(), tools, result, detail).into_iter().chain(call_args));
    }
}

impl State<'_> {
    fn status(&self, tools: &[Tool], error: &str) -> ToolStatus {
        let metadata = self.metadata.unwrap_or_default();
        let answers: Vec<Vec<String>> = metadata.answers.list();
        if ["The user rejected", "The user dismissed", "The user declined"].iter().any(|it| error.contains(it)) {
            let reason = error.split_once("feedback:").map_or("", |(_, reason)| reason);
            ToolStatus::Refused { reason: reason.trim().to_owned() }
        } else if let ([Tool::Ask { questions }], false) = (tools, answers.is_empty()) {
            ToolStatus::Answered(
                questions.iter().cloned().zip(answers.iter().map(|picked| picked.join(", "))).collect(),
            )
        } else {
            status(self.status.word() == "error" || !matches!(metadata.exit.raw(), "" | "0"))
        }
    }
}
