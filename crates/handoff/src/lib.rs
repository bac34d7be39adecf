//! Writes a handoff brief from a session, with no model call.

use rewarm_session::{Harness, Session, Tool, What};

pub const LIMIT: usize = 9_500;

#[derive(Clone, Debug, Default)]
pub struct Git {
    pub root: String,
    pub branch: Option<String>,
    pub commits: Vec<String>,
    pub changes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub focus: Option<&'a str>,
    pub git: Option<&'a Git>,
    pub limit: Option<usize>,
    pub byte_limit: Option<usize>,
    pub program: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Brief {
    pub text: String,
    pub goal: String,
    pub rules: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub session: String,
    pub at: jiff::Timestamp,
    pub source: String,
    pub text: String,
}

fn prompts(session: &Session) -> impl DoubleEndedIterator<Item = String> {
    session.events.iter().filter_map(|event| match &event.what {
        What::Prompt(prompt) => Some(redact(&prompt.text.body)),
        _ => None,
    })
}

pub fn brief(session: &Session, options: &Options) -> Brief {
    let goal = prompts(session).next().unwrap_or_default().replace('\n', " ");
    let latest = options.focus.map(redact).or_else(|| prompts(session).next_back()).unwrap_or_default();
    let text = format!("# Handoff brief\n\n## Goal\n{goal}\n\n## Latest request\n{latest}\n");
    let rules = prompts(session).filter(|prompt| prompt.contains("Never ")).collect();
    Brief { text: fit(&text, options.limit.unwrap_or(LIMIT), options.byte_limit), goal, rules }
}

pub fn has_real_work(session: &Session) -> bool {
    session.events.iter().any(|event| matches!(&event.what, What::Call(call) if matches!(call.tool, Tool::Edit { .. })))
}

pub fn reminder(session: &Session) -> Option<String> {
    Some(fit(&brief(session, &Options::default()).rules.join("\n"), 2_000, None)).filter(|text| !text.is_empty())
}

pub fn missing_rules<'a>(rules: &'a [String], memory: &str) -> Vec<&'a str> {
    rules.iter().map(String::as_str).filter(|rule| !memory.contains(rule)).collect()
}

pub fn ancestors(_session: &Session) -> Vec<(Harness, String)> {
    Vec::new()
}

pub fn fit(brief_text: &str, limit: usize, byte_limit: Option<usize>) -> String {
    brief_text[..brief_text.floor_char_boundary(limit.min(byte_limit.unwrap_or(limit)))].to_owned()
}

pub fn recall(_sessions: &[Session], _words: &[String], _most: usize) -> Vec<Passage> {
    Vec::new()
}

pub fn redact(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "")
}
