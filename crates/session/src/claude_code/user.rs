//! A `user` row. Few of them are the person's words: tool results, summaries and local commands go here too.

use std::{collections::VecDeque, mem};

use super::result;
use crate::{
    Call, Detail, Event, EventKind, Prompt, Text, Tool, ToolResult,
    json::{Lazy, Object, text_of},
    jsonl::{Row, SessionFacts},
    markup::inside,
    model::PASTE_END,
    tools,
    wrappers::Message,
};

/// How a message starts that is wholly the harness's, in logs that do not say who wrote a row.
const HARNESS_TEXT: &[&str] = &[
    "<task-notification>",
    "<teammate-message",
    "Caveat: The messages below were generated",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "Tool loaded.",
    "This session is being continued from a previous conversation",
];

/// What Claude Code puts after a plan that it sends as a prompt.
const PLAN_END: &str = "If you need specific details from before";

/// Takes apart one text in the person's name. `is_typed` where the log says that they typed it.
pub fn message(text: Text, by_person: bool, is_typed: bool) -> Message {
    let is_harness_text = |text: &str| !is_typed && HARNESS_TEXT.iter().any(|it| text.trim_start().starts_with(it));
    let part = |tag| inside(&text.body, tag).unwrap_or_default();
    // A local command stays the harness's, unless its words go to the model as a prompt.
    let is_task =
        || text.body.starts_with("<command-name>/plan<") && !matches!(part("command-args").trim(), "" | "open");
    if !by_person || is_harness_text(&text.body) {
        return Message { wrappers: vec![injected(text)], ..Message::default() };
    } else if text.body.starts_with("<command-message>") || is_task() {
        let typed = ["command-name", "command-args"].map(part);
        return Message { said: text.narrowed(typed.join(" ").trim()), ..Message::default() };
    }
    let mut message = Message::new(text);
    // A reminder may stand before the harness's own text, too.
    let notifies = |it: &EventKind| matches!(it, EventKind::Injected(text) if is_harness_text(&text.body));
    if is_harness_text(&message.said.body) || message.wrappers.iter().any(notifies) {
        message.wrappers.push(EventKind::Injected(mem::take(&mut message.said)));
    }
    message
}

/// `None` where the log is too old to say.
pub fn is_person(origin: Lazy) -> Option<bool> {
    let origin = origin.object();
    origin["kind"].is_present().then(|| origin["kind"].word() == "human" || origin["asUser"].is_true())
}

/// The event for text that is not the person's. The notification of a subagent's end holds its report.
pub fn injected(text: Text) -> EventKind {
    let notification = text.body.trim_start().strip_prefix("<task-notification>");
    match notification.and_then(|it| inside(it.split_once("<result>")?.0, "task-id").zip(inside(it, "result"))) {
        Some((agent, report)) => EventKind::Report { agent: agent.to_owned(), text: text.narrowed(report) },
        None => EventKind::Injected(text),
    }
}

/// A hidden message is a skill's text only if it follows that skill's call or a slash command, which names it.
pub fn name_skills(events: &mut [Event]) {
    let mut invoked = VecDeque::new();
    for event in events {
        match &mut event.kind {
            EventKind::Request(_) | EventKind::Responded => invoked.clear(),
            EventKind::Call(call) if let Tool::Skill { name } = &call.tool => invoked.push_back(name.clone()),
            EventKind::Prompt(Prompt { text, .. }) => {
                invoked.extend(text.body.strip_prefix('/').and_then(|it| it.split_whitespace().next().map(Into::into)))
            }
            EventKind::Skill { name, text } => match invoked.pop_front() {
                Some(invoked) => *name = invoked,
                None => event.kind = EventKind::Injected(mem::take(text)),
            },
            _ => {}
        }
    }
}

pub fn read(line: &Object, row: &mut Row, facts: &mut SessionFacts, detail: Detail) {
    let Some(message) = line.children("message").next() else { return };
    let words = detail.keeps_words();
    if line["isCompactSummary"].is_true() {
        return row.push(EventKind::Summary(message["content"].sized(words)));
    }
    let by_person =
        is_person(line["origin"]).unwrap_or(line["promptSource"].word() != "system") && !line["isMeta"].is_true();
    let is_result = |block: &Object| block["type"].word() == "tool_result";
    let answers_a_call = message.children("content").any(is_result);
    let mut whole = Message::default();
    // Content that is a string stands for one block of text.
    for block in message.children("content").map(Some).chain(message["content"].is_string().then_some(None)) {
        let logged = block.map_or(message["content"], |block| block["text"]);
        let text = |keep| block.map_or_else(|| logged.sized(keep), |block| text_of([block], keep));
        let start = logged.word();
        if let Some(block) = block.filter(|block| is_result(block)) {
            let is_routine = facts.take_routine_call(block["tool_use_id"].word());
            result::read(block, line["toolUseResult"], is_routine, row, detail);
        } else if line["rowSource"].word() == "hook" && is_person(line["origin"]) != Some(true) {
            row.push(EventKind::Supplied(text(words)));
        } else if start.starts_with("[Request interrupted by user") {
            row.push(EventKind::Interrupted);
        } else if words && start.starts_with("<bash-input>") && start.ends_with("</bash-input>") {
            let command = inside(&logged.text(), "bash-input").unwrap_or_default().to_owned();
            row.push(Call::by_person(line["uuid"].string(), command).into());
        } else if words && start.starts_with("<bash-stdout>") {
            let whole = text(true);
            let output = ["bash-stdout", "bash-stderr"].map(|tag| inside(&whole.body, tag).unwrap_or_default());
            let result = tools::result(false, whole.narrowed(&output.join("\n")));
            row.push(ToolResult { call: line["parentUuid"].string(), ..result }.into());
        } else if words && line["isMeta"].is_true() && !start.starts_with(['<', '[']) {
            row.push(EventKind::Skill { name: String::new(), text: text(true) });
        } else {
            let text = ends_of_paste(logged, detail).unwrap_or_else(|| text(words || by_person));
            whole.append(self::message(text, by_person, line["promptSource"].word() == "typed"));
            model_change(logged, row);
        }
    }
    if whole.said.bytes == 0 && whole.wrappers.is_empty() {
        return;
    } else if line["planContent"].is_present()
        || (plan_in(&whole.said.body).is_some() && whole.said.body.contains(PLAN_END))
    {
        // Accepting a plan with "clear context" starts a session whose first prompt the harness writes.
        let plan = || plan_in(&whole.said.body).map_or_else(|| line["planContent"].string(), str::to_owned);
        let text = if words { plan() } else { String::new() };
        let plan = Call::new(line["uuid"].string(), Tool::Plan { text });
        row.extend(tools::with_result(vec![plan], Some(tools::result(false, Text::default()))));
        whole.said.body = "Implement the accepted plan.".to_owned();
    }
    let typed = line["promptSource"].word() != "sdk"
        && line["entrypoint"].word() != "sdk-cli"
        && !line["isSidechain"].is_true();
    // Words beside a tool result are a comment that the person added on approving the call.
    row.extend(whole.events(typed, answers_a_call, detail));
}

/// A long text without its middle, if the read allows that. A wrapper or a pasted brief has to stay whole.
fn ends_of_paste(text: Lazy, detail: Detail) -> Option<Text> {
    let may_cut = detail <= Detail::Dialogue && !text.word().starts_with(['<', '#', '[']);
    may_cut.then(|| text.ends(PASTE_END))?.filter(|_| !text.word().contains("from rewarm"))
}

/// The plan as the model was shown it, without the harness's words around it.
fn plan_in(prompt: &str) -> Option<&str> {
    let plan = prompt.strip_prefix("Implement the following plan:")?;
    Some(plan.rsplit_once(PLAN_END).map_or(plan, |(plan, _)| plan).trim())
}

/// Until the next response, only the output of `/model` shows a switch. It gives an id, or a name like `Sonnet 5.6`.
pub fn model_change(text: Lazy, row: &mut Row) {
    if !text.word().starts_with("<local-command-stdout>Set model to") {
        return;
    }
    let text =
        strip_ansi_escapes::strip_str(inside(&text.text(), "local-command-stdout").unwrap_or_default()).to_lowercase();
    let words: Vec<&str> = text.split([' ', '`', '(', ')']).filter(|word| !word.is_empty()).skip(3).collect();
    let named = |at: usize| match words.get(at + 1).filter(|next| next.starts_with(|c: char| c.is_ascii_digit())) {
        Some(version) => format!("claude-{}-{}", words[at], version.replace('.', "-")),
        None => format!("claude-{}", words[at]),
    };
    let family = |word: &&str| matches!(*word, "opus" | "sonnet" | "haiku" | "fable" | "mythos");
    let id = words.iter().find(|word| word.contains("claude-")).map(|id| (*id).to_owned());
    row.extend(id.or_else(|| words.iter().rposition(family).map(named)).map(EventKind::Model));
}
