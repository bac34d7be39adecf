//! Builds a session one event at a time.

use rewarm_handoff::{Edits, LIMIT, Options, brief, reminder};
use rewarm_session::{Call, Event, EventKind, Harness, Prompt, Session, Tool, ToolResult, ToolStatus};
use serde_json::{Value, json};

pub struct Script(pub Session);

impl Script {
    pub fn new(id: &str) -> Script {
        Script(Session { project: Some("/repo".to_owned()), ..Session::new(Harness::ClaudeCode, id) })
    }

    pub fn asking(prompt: &str) -> Script {
        let mut script = Script::new("s1");
        script.prompt(prompt);
        script
    }

    pub fn push(&mut self, kind: EventKind) -> &mut Script {
        let at = self.0.events.len();
        let time = jiff::Timestamp::from_second(1_800_000_000 + at as i64).unwrap();
        self.0.events.push(Event { row: Some(format!("row{at}").into()), ..Event::new(time, kind) });
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Script {
        self.push(EventKind::Prompt(Prompt::typed(text)))
    }

    pub fn reply(&mut self, text: &str) -> &mut Script {
        self.push(EventKind::Reply(text.into()))
    }

    pub fn call(&mut self, tool: Tool, status: ToolStatus, output: &str) -> &mut Script {
        self.call_with(tool, json!({}), status, output)
    }

    pub fn call_with(&mut self, tool: Tool, input: Value, status: ToolStatus, output: &str) -> &mut Script {
        let id = format!("call{}", self.0.events.len());
        let name = if let Tool::Other { name } = &tool { name.clone() } else { String::new() };
        self.push(Call { name, input: input.to_string(), ..Call::new(id.clone(), tool) }.into());
        self.push(ToolResult { call: id, status, output: output.into(), handle: None }.into())
    }

    pub fn run(&mut self, command: &str, status: ToolStatus, output: &str) -> &mut Script {
        self.call(Tool::Shell { command: command.to_owned(), background: false }, status, output)
    }

    pub fn read(&mut self, path: &str, text: &str) -> &mut Script {
        let numbered: String = text.lines().zip(1..).map(|(line, number)| format!("{number:6}\t{line}\n")).collect();
        self.call(Tool::Read { path: format!("/repo/{path}") }, ToolStatus::Done, &numbered)
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) -> &mut Script {
        let tool = Tool::Edit { path: format!("/repo/{path}"), whole: false };
        self.call_with(tool, json!({"old_string": old, "new_string": new}), ToolStatus::Done, "")
    }

    pub fn edit(&mut self, path: &str) -> &mut Script {
        self.replace(path, "a", "b")
    }

    pub fn given(&mut self, brief: &str) -> &mut Script {
        self.push(EventKind::Supplied(brief.into()))
    }

    /// Turns that are of no interest, to crowd the page.
    pub fn routine(&mut self, turns: usize) -> &mut Script {
        for turn in 0..turns {
            self.prompt(&format!("Now convert report number {turn} to the new call and check its totals."));
            self.edit(&format!("src/report{turn}.rs")).reply("Converted.");
        }
        self
    }

    pub fn brief(&self) -> String {
        self.sized(LIMIT)
    }

    pub fn sized(&self, size: usize) -> String {
        brief(&self.0, &Options { limit: Some(size), ..Options::default() }).text.to_string()
    }

    pub fn reminder(&self) -> Option<String> {
        reminder(&self.0, &Edits::default(), None)
    }

    /// The brief, where the logs of these earlier sessions still exist.
    pub fn after(&self, earlier: &[Session]) -> String {
        brief(&self.0, &Options { earlier, ..Options::default() }).text.to_string()
    }
}

/// The lines under the heading that starts with `heading`.
pub fn section<'a>(brief: &'a str, heading: &str) -> &'a str {
    brief.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default()
}

#[track_caller]
pub fn assert_holds(text: &str, wanted: &[&str]) {
    for wanted in wanted {
        assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, unwanted: &[&str]) {
    for unwanted in unwanted {
        assert!(!text.contains(unwanted), "{unwanted:?} is in:\n{text}");
    }
}

#[track_caller]
pub fn assert_in_order(text: &str, wanted: &[&str]) {
    assert_holds(text, wanted);
    assert!(wanted.iter().map(|wanted| text.find(wanted)).is_sorted(), "{wanted:?} are out of order in:\n{text}");
}
